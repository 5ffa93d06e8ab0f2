"""Breiman's imputation: fill a gap from the rows that the forest puts nearby."""

from collections.abc import Callable
from dataclasses import replace

import numpy as np

from rfviz import progress
from rfviz.data.features import Features
from rfviz.data.scaling import Standardiser
from rfviz.data.selection import Response
from rfviz.forest.growing import Forest, Recipe, grow
from rfviz.impute.baseline import Change, change, fill_typical, typical_values

N_ROUNDS = 5
RECIPE = Recipe(method="published", n_forests=2, n_trees=100)
COLUMNS_PER_BLOCK = 100


def impute_by_proximity(
    features: Features, seed: int, response: Response | None
) -> tuple[np.ndarray, list[Change], int]:
    """The filled values, each round's change, and the number of rounds."""
    filled, incomplete = fill_typical(features), features.gaps.any(axis=1)
    changes = []

    def one_round(_: int) -> None:
        before = filled.copy()
        forest = _forest(features, filled, seed, response)
        known = features.rows(forest.fitted)
        filled[incomplete] = _refill(forest, known, features.values[incomplete], filled[incomplete])
        changes.append(change(features, before, filled))

    progress.each("Filling gaps by proximity", one_round, range(N_ROUNDS))
    return filled, changes, N_ROUNDS


def fill_new_rows(
    features: Features, filled: np.ndarray, new: np.ndarray, seed: int, response: Response | None
) -> np.ndarray:
    forest = _forest(features, filled, seed, response)
    result = np.where(np.isnan(new), typical_values(features), new)
    for _ in range(N_ROUNDS):
        result = _refill(forest, features.rows(forest.fitted), new, result)
    return result


def _forest(features: Features, filled: np.ndarray, seed: int, response: Response | None) -> Forest:
    predictors = replace(features, values=filled.copy()).without(
        response.name if response else None
    )
    return grow(predictors, RECIPE, np.random.default_rng(seed), response)


def _refill(forest: Forest, known: Features, rows: np.ndarray, current: np.ndarray) -> np.ndarray:
    """`current` with the gaps of `rows` set from the observed cells of the `known` rows."""
    proximity = forest.proximity
    predictors = np.isin(known.names, forest.features.names)
    leaves = forest.leaves(current[:, predictors])
    result = current.copy()
    columns = np.flatnonzero(np.isnan(rows).any(axis=0) & ~known.gaps.all(axis=0))
    for start in range(0, len(columns), COLUMNS_PER_BLOCK):
        block = columns[start : start + COLUMNS_PER_BLOCK]
        vectors, readers = zip(*(_terms(known, j) for j in block), strict=True)
        sums = proximity.from_others(np.hstack(vectors))(leaves)
        ends = np.cumsum([vector.shape[1] for vector in vectors])
        for j, read, part in zip(block, readers, np.split(sums, ends[:-1], axis=1), strict=True):
            weighted = np.isnan(rows[:, j]) & (part[:, 0] > 0)  # with no weight, keep the start
            result[weighted, j] = read(part[weighted].astype(float))
    return result


def _terms(known: Features, j: int) -> tuple[np.ndarray, Callable[[np.ndarray], np.ndarray]]:
    """What to sum over neighbours, weight first, and how to turn those sums into a value."""
    variable, values, observed = known.variables[j], known.values[:, j], ~known.gaps[:, j]
    if variable.levels:
        one_hot = values[:, None] == np.arange(len(variable.levels))
        return np.column_stack([observed, one_hot]), lambda sums: sums[:, 1:].argmax(axis=1)
    scale = Standardiser.of(values)

    def weighted_mean(sums: np.ndarray) -> np.ndarray:
        means = scale.values(sums[:, 1] / sums[:, 0])
        return variable.snap(np.clip(means, np.nanmin(values), np.nanmax(values)))

    return np.column_stack([observed, np.nan_to_num(scale.scores(values))]), weighted_mean
