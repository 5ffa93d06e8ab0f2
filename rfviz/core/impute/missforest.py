"""missForest (Stekhoven and Bühlmann 2012): predict each column from the others, in sweeps.

The kind of tree, the order of the columns and the limits on the work are rfviz's own.
"""

from dataclasses import dataclass
from functools import cached_property, partial
from itertools import groupby

import numpy as np

from rfviz.core import progress
from rfviz.core.dataset import Dataset
from rfviz.core.forest.batches import mapper_for
from rfviz.core.forest.column_plan import log_scales_of
from rfviz.core.forest.extra_trees import predict
from rfviz.core.forest.grid import SplitGrid
from rfviz.core.forest.splitmix import seeds_from
from rfviz.core.forest.task import Task, TreeParams
from rfviz.core.impute.baseline import Change, change, fill_typical, typical_values
from rfviz.core.impute.predictors import choose_predictors
from rfviz.core.parallel import in_threads
from rfviz.core.params import MAX_FITTED_ROWS
from rfviz.core.scaling import from_log_scaled, log_scaled, sample_rows, spread_rows

MAX_SWEEPS = 10
NEW_ROW_SWEEPS = 4  # a fixed number, so that no new row affects another
NEGLIGIBLE = 0.01  # as a `Change`
TRAINING_ROWS = 20_000  # more add little
ROWS_PER_TREE = 2_000
# Beyond so many incomplete columns, each gets fewer trees, with larger leaves to make up for it.
FULL_EFFORT_COLUMNS = 150
MOST_TREES = 50
FEWEST_TREES = 10
ROWS_PER_ESTIMATE = 100  # trees × leaf size
MAX_REFITS = 1_500  # of single columns after the first sweep
WORTH_REFITTING = 0.01  # of the rows: fewer cells than that cannot sway another column's forest
TREES_PER_TASK = 25
N_WAVES = 32  # per sweep, at least; the columns of one wave are predicted side by side


@dataclass(frozen=True, eq=False)
class ColumnImputer:
    """Predicts any column from others, with forests on the rows in which it was observed."""

    data: Dataset
    seed: int
    start: np.ndarray  # the data, filled somehow

    @cached_property
    def grid(self) -> SplitGrid:
        rows = spread_rows(len(self.start), MAX_FITTED_ROWS)
        return SplitGrid(self.start[rows], self.data.n_levels, self.log_scales)

    @cached_property
    def log_scales(self) -> np.ndarray:
        return log_scales_of(self.data)

    @cached_property
    def order(self) -> np.ndarray:
        """The columns, with the most missing first."""
        return np.argsort(-self.data.missing.sum(axis=0), kind="stable")

    def most_missing_first(self, cells: np.ndarray) -> np.ndarray:
        """Return the columns that have any of the `cells`, in `order`."""
        return self.order[np.count_nonzero(cells, axis=0)[self.order] > 0]

    @cached_property
    def n_trees(self) -> int:
        n_incomplete = int(self.data.missing.any(axis=0).sum())
        share = min(1, FULL_EFFORT_COLUMNS / max(n_incomplete, 1)) ** 0.5
        return max(FEWEST_TREES, round(MOST_TREES * share))

    def estimate(
        self, j: int, predictors: np.ndarray, fitted: np.ndarray, wanted: np.ndarray
    ) -> np.ndarray:
        """Predict column `j` of some rows from their `wanted` predictors, each row alone."""
        encoding = self.data.encodings[j]
        # The same seeds in every sweep, so that a change between sweeps is not merely new luck.
        rng = np.random.default_rng([self.seed, j])
        observed = np.flatnonzero(~self.data.missing[:, j])
        observed = observed[sample_rows(len(observed), TRAINING_ROWS, rng)]
        known = self.data.values[observed, j]
        if len(fitted) > TRAINING_ROWS:  # the cut that leaves less to copy comes first
            table = fitted[observed].take(predictors, 1)
        else:
            table = fitted.T.take(predictors, 0).T.take(observed, 0)

        def predictions(table: np.ndarray, target: np.ndarray) -> np.ndarray:
            """Grow a forest, and return its (n_trees, n_wanted) predictions."""
            task = Task(table, self.data.n_levels[predictors], target, np.ones(len(predictors)))
            seeds = seeds_from(rng, self.n_trees)
            leaf_size = min(ROWS_PER_ESTIMATE // self.n_trees, max(2, len(table) // 10))
            params = TreeParams(ROWS_PER_TREE, False, (len(predictors) + 1) // 2, leaf_size)
            batches = [seeds[i : i + TREES_PER_TASK] for i in range(0, len(seeds), TREES_PER_TASK)]
            mapper = mapper_for(table.size) if len(batches) > 1 else map
            return np.concatenate(list(mapper(partial(predict, task, params, wanted), batches)))

        if encoding.n_levels > 2:
            return _commonest(predictions(table, known.astype(int)))
        # First whether it is a non-detect, since a few detections would lift any mean over a limit.
        result = np.full(len(wanted), np.nan)
        for stand_in in encoding.stand_ins:
            if 0 < (censored := known == stand_in).sum() < len(known):
                voted = _mean(predictions(table, censored * 1.0)) > 0.5
                result[np.isnan(result) & voted] = stand_in
                table, known = table[~censored], known[~censored]
        if log_scale := self.log_scales[j]:
            shares = _mean(predictions(table, log_scaled(known, log_scale)))
            amount = from_log_scaled(shares, known, log_scale)
        else:
            low, high = known.min(), known.max()
            size = max(-low, high) or 1.0
            amount = _mean(predictions(table, known / size)) * size
            amount = np.minimum(np.maximum(amount, low), high)
        # With two levels, the amount is the share of the second.
        amount = amount.round() if encoding.n_levels else encoding.snap(amount)
        return np.where(np.isnan(result), amount, result)

    def sweep(
        self,
        step: str,
        predictors: dict[int, np.ndarray],
        todo: np.ndarray,
        fitted: np.ndarray,
        values: np.ndarray,
        rows: np.ndarray,
    ) -> None:
        """Estimate the cells `todo` again, in `values` and in their `rows` on the grid."""

        def estimate(j: int) -> np.ndarray:
            wanted = rows.T.take(predictors[j], 0).T[todo[:, j]]
            return self.estimate(j, predictors[j], fitted, wanted)

        columns = self.most_missing_first(todo).tolist()
        size = max(1, len(self.order) // N_WAVES)
        wave_of = np.argsort(self.order) // size
        waves = [list(wave) for _, wave in groupby(columns, wave_of.__getitem__)]
        for wave in progress.track(step, waves, len(waves)):
            for j, estimates in zip(wave, list(in_threads(estimate, wave)), strict=True):
                values[todo[:, j], j] = estimates
                rows[todo[:, j], j] = self.grid.column(estimates, j)


def _mean(outputs: np.ndarray) -> np.ndarray:
    return outputs.cumsum(axis=0)[-1] / len(outputs)  # in order, for any number of rows


def _commonest(votes: np.ndarray) -> np.ndarray:
    """Return each row's commonest of (n_trees, n_rows) `votes`; in a tie, the earliest tree's."""
    support = sum((votes == vote for vote in votes), np.zeros(votes.shape, np.uint8))
    return votes[support.argmax(axis=0), np.arange(votes.shape[1])].astype(float)


def missforest(data: Dataset, seed: int) -> tuple[np.ndarray, tuple[Change, ...], int]:
    """Return the filled values, each sweep's change, and the number of the sweep that was kept."""
    filled = fill_typical(data)
    missing = data.missing
    imputer = ColumnImputer(data, seed, filled)
    rows = np.asfortranarray(imputer.grid.rows(filled))
    predictors = choose_predictors(data, np.flatnonzero(missing.any(axis=0)))
    # Only a row with several missing values was predicted from any that a sweep has improved.
    repeated = missing & (missing.sum(axis=1, keepdims=True) > 1)
    repeated &= repeated.mean(axis=0) >= WORTH_REFITTING
    todo = missing
    refits_left = MAX_REFITS
    changes = []
    for sweep in range(1, MAX_SWEEPS + 1):
        before = filled[missing]
        step = f"Filling missing values, sweep {sweep}"
        imputer.sweep(step, predictors, todo, rows, filled, rows)
        changes.append(now := change(data, before, filled[missing]))
        if not (now.numbers > NEGLIGIBLE or now.categories > NEGLIGIBLE):
            break
        if sweep > 1 and not _fell(changes[-2], now):
            filled[missing] = before
            return filled, tuple(changes), sweep - 1
        columns = imputer.most_missing_first(repeated)[:refits_left]
        if not len(columns):
            break
        todo = repeated & np.isin(np.arange(data.n_columns), columns)
        refits_left -= len(columns)
    return filled, tuple(changes), len(changes)


def _fell(earlier: Change, later: Change) -> bool:
    """Return whether a change fell by over a tenth; less is the noise of regrowing the trees."""
    return later.numbers < 0.9 * earlier.numbers or later.categories < 0.9 * earlier.categories


def fill_new_rows(data: Dataset, filled: np.ndarray, new: np.ndarray, seed: int) -> np.ndarray:
    """Fill `new` from forests on the fitted rows alone, so that no new row affects another."""
    imputer = ColumnImputer(data, seed, filled)
    missing = np.isnan(new)
    result = np.where(missing, typical_values(data), new)
    fitted = np.asfortranarray(imputer.grid.rows(filled))
    rows = imputer.grid.rows(result)
    predictors = choose_predictors(data, np.flatnonzero(missing.any(axis=0)))
    repeated = missing & (missing.sum(axis=1, keepdims=True) > 1)
    n_sweeps = min(NEW_ROW_SWEEPS, 1 + MAX_REFITS // missing.shape[1])
    for todo in [missing] + [repeated] * (n_sweeps - 1):
        step = "Filling the new rows' missing values"
        imputer.sweep(step, predictors, todo, fitted, result, rows)
    return result
