"""Breiman's imputation: fill a gap from the rows that the forest puts nearby."""

from dataclasses import replace

import numpy as np

from rfviz import progress
from rfviz.data.features import Features
from rfviz.data.scaling import bent_range
from rfviz.data.selection import Response
from rfviz.forest.growing import Forest, Recipe, grow
from rfviz.impute.baseline import Change, change, fill_typical, typical_values
from rfviz.impute.scales import own_bends, unbent

N_ROUNDS = 5
RECIPE = Recipe(n_forests=2, n_trees=100)


def impute_by_proximity(
    features: Features, seed: int, response: Response | None
) -> tuple[np.ndarray, list[Change], int]:
    """The filled values, each round's change, and the number of rounds."""
    filled, incomplete = fill_typical(features), features.gaps.any(axis=1)
    changes = []

    def one_round(_: int) -> None:
        before = filled[features.gaps]
        forest = _forest(features, filled, seed, response)
        known = features.rows(forest.fitted)
        filled[incomplete] = _refill(forest, known, features.values[incomplete], filled[incomplete])
        changes.append(change(features, before, filled[features.gaps]))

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
    shaping = set(forest.features.names)
    leaves = forest.leaves(forest.grid.rows(current[:, [name in shaping for name in known.names]]))
    gaps, result = np.isnan(rows), current.copy()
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
    return result
