"""Breiman's imputation: fill a gap from the rows that the forest puts nearby."""

from dataclasses import replace

import numpy as np

from rfviz.core import progress
from rfviz.core.forest.growing import Forest, Recipe, grow
from rfviz.core.impute.baseline import Change, change, fill_typical, typical_values
from rfviz.core.impute.scales import own_bends, unbent
from rfviz.core.scaling import bent_range
from rfviz.table.features import Features
from rfviz.table.selection import Response

N_ROUNDS, N_FOLDS = 5, 5
RECIPE = Recipe(n_forests=2, n_trees=50)


def impute_by_proximity(
    features: Features, seed: int, response: Response | None
) -> tuple[np.ndarray, list[Change], int]:
    """The filled values, each round's change, and the number of rounds."""
    filled, changes = fill_typical(features), []

    def one_round(_: int) -> None:
        before = filled[features.gaps]
        for fold in _folds(features, features.gaps):
            forest = _forest(features, filled, fold, seed, response)
            _refill(forest, features.rows(forest.fitted), features.gaps & fold, filled)
        changes.append(change(features, before, filled[features.gaps]))

    progress.each("Filling gaps by proximity", one_round, range(N_ROUNDS))
    return filled, changes, N_ROUNDS


def fill_new_rows(
    features: Features, filled: np.ndarray, new: np.ndarray, seed: int, response: Response | None
) -> np.ndarray:
    gaps = np.isnan(new)
    folds = _folds(features, gaps)
    forests = [_forest(features, filled, fold, seed, response) for fold in folds]
    result = np.where(gaps, typical_values(features), new)
    for fold, forest in list(zip(folds, forests, strict=True)) * N_ROUNDS:
        _refill(forest, features.rows(forest.fitted), gaps & fold, result)
    return result


def _folds(features: Features, gaps: np.ndarray) -> list[np.ndarray]:
    """Return masks of the columns that are filled together, by trees that see none of them.

    Trees that saw a column would put a row among those that have its first guess, and keep it.
    """
    by_gaps = np.argsort(np.argsort(features.n_observed, kind="stable"))
    folds = (by_gaps % N_FOLDS == i for i in range(N_FOLDS))
    return [fold for fold in folds if gaps[:, fold].any()]


def _forest(
    features: Features, filled: np.ndarray, hidden: np.ndarray, seed: int, response: Response | None
) -> Forest:
    shown = np.array(features.names) != (response.name if response else None)
    predictors = replace(features, values=filled).columns(
        shown & ~hidden if (shown & ~hidden).any() else shown
    )
    return grow(predictors, RECIPE, np.random.default_rng(seed), response)


def _refill(forest: Forest, known: Features, todo: np.ndarray, filled: np.ndarray) -> None:
    """Set the cells `todo` of `filled` from the observed cells of the `known` rows."""
    rows, shaping = todo.any(axis=1), set(forest.features.names)
    gaps, result = todo[rows], filled[rows]
    leaves = forest.leaves(forest.grid.rows(result[:, [name in shaping for name in known.names]]))
    needed = np.flatnonzero(gaps.any(axis=0) & (known.n_observed > 0))
    numbers = [j for j in needed if not known.variables[j].levels]

    def summed(vectors: np.ndarray) -> np.ndarray:
        """Over the known rows, weighted by proximity."""
        return forest.proximity.times(vectors, leaves).astype(float)

    # With no weight at all, a gap keeps the value it has.
    for j in (j for j in needed if known.variables[j].levels):
        weights = summed(known.values[:, [j]] == np.arange(len(known.variables[j].levels)))
        reached = gaps[:, j] & weights.any(axis=1)
        result[reached, j] = weights[reached].argmax(axis=1)
    if numbers:
        seen, bends = ~known.gaps[:, numbers], own_bends(known)[numbers]
        shares = bent_range(fill_typical(known)[:, numbers], bends)
        weights, totals = summed(seen), summed(shares * seen)
        for i, j in enumerate(numbers):
            reached = gaps[:, j] & (weights[:, i] > 0)
            means = totals[reached, i] / weights[reached, i]
            values = unbent(means, known.values[seen[:, i], j], bends[i])
            result[reached, j] = known.variables[j].snap(values)
            # A few detections would lift any mean over a limit.
            for stand_in in known.variables[j].stand_ins:
                heaped = summed(known.values[:, [j]] == stand_in)[:, 0]
                result[reached & (2 * heaped > weights[:, i]), j] = stand_in
    filled[rows] = result
