"""missForest: predict each column's gaps from the other columns, in sweeps."""

import warnings
from dataclasses import dataclass
from typing import Any

import numpy as np
from scipy import sparse
from sklearn.tree import ExtraTreeClassifier, ExtraTreeRegressor

from rfviz import progress
from rfviz.data.features import Features
from rfviz.data.scaling import Standardiser, sample_rows
from rfviz.forest.grid import Grid
from rfviz.forest.trees import Tree, fit_tree, is_brief
from rfviz.impute.baseline import Change, change, fill_typical, typical_values
from rfviz.parallel import in_parallel
from rfviz.settings import MAX_FITTED_ROWS

N_TREES = 50
LEAF_SIZE = 2
MAX_SWEEPS = 10
NEGLIGIBLE = 0.01
# Bounds on the work per tree; more rows or columns than this add little.
MAX_ROWS, ROWS_PER_TREE = 20_000, 2_000
MAX_COLUMNS_PER_SPLIT = 40
NEW_ROW_SWEEPS = 4


@dataclass(frozen=True, eq=False)
class ColumnForest:
    """Predicts one column from all the others."""

    features: Features
    column: int
    trees: list[tuple[Tree, Any]]  # each with what its nodes predict

    def predict(self, rows: np.ndarray) -> np.ndarray:
        others = np.delete(rows, self.column, axis=1)
        total: Any = sum(outputs[tree.leaves(others)] for tree, outputs in self.trees)
        mean = total / len(self.trees)
        variable = self.features.variables[self.column]
        if variable.levels:
            return np.ravel(mean.argmax(axis=1)).astype(float)
        known = self.features.values[:, self.column]
        estimates = Standardiser.of(known).values(np.ravel(mean))
        return variable.snap(np.clip(estimates, np.nanmin(known), np.nanmax(known)))


def _fit_column(features: Features, rows: np.ndarray, j: int, seed: int) -> ColumnForest:
    observed = np.flatnonzero(~features.gaps[:, j])
    observed = observed[sample_rows(len(observed), MAX_ROWS, np.random.default_rng([seed, j]))]
    others, n_levels = np.delete(rows[observed], j, axis=1), np.delete(features.n_levels, j)
    target, levels = features.values[observed, j], features.variables[j].levels
    if not levels:
        target = Standardiser.of(features.values[:, j]).scores(target)
    per_split = min(max(1, (others.shape[1] + 1) // 2), MAX_COLUMNS_PER_SPLIT)

    def one_tree(rng: np.random.Generator) -> tuple[Tree, Any]:
        drawn = sample_rows(len(target), ROWS_PER_TREE, rng)
        kind = ExtraTreeClassifier if levels else ExtraTreeRegressor
        model = kind(max_features=per_split, min_samples_leaf=LEAF_SIZE)
        tree, outputs = fit_tree(model, others[drawn], target[drawn], n_levels, rng)
        if not levels:
            return tree, outputs
        # Sparse, and for leaves only: with thousands of levels, nodes × levels would not fit.
        nodes, classes = np.nonzero(outputs * (tree.column < 0)[:, None])
        cells = (nodes, model.classes_.astype(int)[classes])
        return tree, sparse.csr_array((outputs[nodes, classes], cells), (len(outputs), len(levels)))

    # The same seeds in every sweep, so that a change between sweeps is not merely new luck.
    seeds = np.random.default_rng([seed, j]).spawn(N_TREES)
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", "The number of unique classes")  # levels may be many
        trees = list(in_parallel(one_tree, seeds, 5, brief=is_brief(others)))
    return ColumnForest(features, j, trees)


def _grid(features: Features, filled: np.ndarray) -> Grid:
    rows = sample_rows(len(filled), MAX_FITTED_ROWS, np.random.default_rng(0))
    return Grid(filled[rows], features.n_levels)


def _visiting_order(features: Features) -> np.ndarray:
    return np.argsort(-features.gaps.sum(axis=0), kind="stable")


def missforest(features: Features, seed: int) -> tuple[np.ndarray, list[Change], int]:
    """The filled values, each sweep's change, and the number of the sweep that was kept."""
    filled = fill_typical(features)
    grid = _grid(features, filled)
    rows = grid.rows(filled)
    order = [j for j in _visiting_order(features) if features.gaps[:, j].any()]
    changes: list[Change] = []
    for sweep in range(1, MAX_SWEEPS + 1):
        before = filled.copy()
        for j in progress.track(f"Filling gaps, sweep {sweep}", order, len(order)):
            gaps = features.gaps[:, j]
            filled[gaps, j] = _fit_column(features, rows, j, seed).predict(rows[gaps])
            rows[gaps, j] = grid.column(filled[gaps, j], j)
        changes.append(change(features, before, filled))
        now = changes[-1]
        if not (now.numbers > NEGLIGIBLE or now.categories > NEGLIGIBLE):
            break
        if sweep > 1 and not _fell(changes[-2], now):
            return before, changes, sweep - 1
    return filled, changes, len(changes)


def _fell(earlier: Change, later: Change) -> bool:
    """By more than a tenth: a smaller fall is the noise of regrowing the trees."""
    return later.numbers < 0.9 * earlier.numbers or later.categories < 0.9 * earlier.categories


def fill_new_rows(features: Features, filled: np.ndarray, new: np.ndarray, seed: int) -> np.ndarray:
    """Fill `new` from forests on the fitted rows alone, so that no new row affects another."""
    gaps = np.isnan(new)
    result = np.where(gaps, typical_values(features), new)
    grid = _grid(features, filled)
    fitted_rows, rows = grid.rows(filled), grid.rows(result)
    order = [j for j in _visiting_order(features) if gaps[:, j].any()]
    forests = progress.each(
        "Filling the new rows' gaps", lambda j: _fit_column(features, fitted_rows, j, seed), order
    )
    for _ in range(NEW_ROW_SWEEPS):
        for j, forest in zip(order, forests, strict=True):
            result[gaps[:, j], j] = forest.predict(rows[gaps[:, j]])
            rows[gaps[:, j], j] = grid.column(result[gaps[:, j], j], j)
    return result
