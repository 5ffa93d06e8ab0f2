"""Proximity imputation (Breiman 2003), as in R's `rfImpute`: fill a value from the nearby rows.

Hiding each column from the trees that fill it is rfviz's own.
"""

from dataclasses import replace

import numpy as np

from rfviz.core import progress
from rfviz.core.dataset import Dataset, Guide
from rfviz.core.forest.column_shapes import log_scales_of
from rfviz.core.forest.growing import Forest, TrainingData, grow_guided, grow_refined
from rfviz.core.impute.baseline import Change, change, fill_typical
from rfviz.core.params import ForestParams
from rfviz.core.scaling import from_log_scaled, log_scaled
from rfviz.core.statistics import indicators

N_ROUNDS = 5
N_FOLDS = 5  # of the columns
PARAMS = ForestParams(n_forests=2, n_trees=50)


def impute_by_proximity(
    data: Dataset, seed: int, guide: Guide | None
) -> tuple[np.ndarray, tuple[Change, ...], int]:
    """Return the filled values, each round's change, and the number of rounds."""
    filled = fill_typical(data)

    def one_round(_: int) -> Change:
        before = filled[data.missing]
        for fold in _folds(data, data.missing):
            _refill(*_forest(data, filled, fold, seed, guide), data, data.missing & fold, filled)
        return change(data, before, filled[data.missing])

    changes = progress.each("Filling missing values by proximity", one_round, range(N_ROUNDS))
    return filled, tuple(changes), N_ROUNDS


def fill_new_rows(
    data: Dataset, filled: np.ndarray, new: np.ndarray, seed: int, guide: Guide | None
) -> np.ndarray:
    """Fill `new` from forests on the fitted rows alone, so that no new row affects another."""
    missing = np.isnan(new)
    forests = [(fold, _forest(data, filled, fold, seed, guide)) for fold in _folds(data, missing)]
    result = fill_typical(data, new)
    for fold, (forest, predictors) in forests * N_ROUNDS:
        _refill(forest, predictors, data, missing & fold, result)
    return result


def _folds(data: Dataset, missing: np.ndarray) -> list[np.ndarray]:
    """Return masks of the columns that are filled together, by trees that see none of them.

    Trees that saw a column would put a row among those that have its first guess, and keep it.
    """
    ranks = np.argsort(np.argsort(data.n_observed, kind="stable"))
    folds = (ranks % N_FOLDS == i for i in range(N_FOLDS))
    return [fold for fold in folds if missing[:, fold].any()]


def _forest(
    data: Dataset, filled: np.ndarray, hidden: np.ndarray, seed: int, guide: Guide | None
) -> tuple[Forest, np.ndarray]:
    """Grow a forest without the `hidden` columns; return it and a mask of those that it sees."""
    predictors = np.arange(data.n_columns) != (guide.column if guide else None)
    if (predictors & ~hidden).any():
        predictors &= ~hidden
    rng = np.random.default_rng(seed)
    training = TrainingData.of(replace(data, values=filled).columns(predictors), PARAMS, rng, guide)
    return (grow_guided if guide else grow_refined)(training, rng), predictors


def _refill(
    forest: Forest, predictors: np.ndarray, data: Dataset, todo: np.ndarray, filled: np.ndarray
) -> None:
    """Set the cells `todo` of `filled` from the observed cells of the forest's rows of `data`."""
    known = data.rows(forest.fitted)
    rows = todo.any(axis=1)
    missing = todo[rows]
    result = filled[rows]
    leaves = forest.leaves(forest.grid.rows(result[:, predictors]))
    needed = missing.any(axis=0) & (known.n_observed > 0)

    def weighted_sum(vectors: np.ndarray) -> np.ndarray:
        return forest.proximity.times(vectors, leaves).astype(float)

    # With no weight at all, a cell keeps the value that it has.
    for j in np.flatnonzero(needed & data.is_category).tolist():
        weights = weighted_sum(indicators(known.values[:, j], data.encodings[j].n_levels))
        reached = missing[:, j] & weights.any(axis=1)
        result[reached, j] = weights[reached].argmax(axis=1)
    if numbers := np.flatnonzero(needed & ~data.is_category).tolist():
        seen = ~known.missing[:, numbers]
        log_scales = log_scales_of(known)[numbers]
        weights = weighted_sum(seen)
        totals = weighted_sum(log_scaled(fill_typical(known)[:, numbers], log_scales) * seen)
        for i, j in enumerate(numbers):
            reached = missing[:, j] & (weights[:, i] > 0)
            means = totals[reached, i] / weights[reached, i]
            values = from_log_scaled(means, known.values[seen[:, i], j], log_scales[i])
            result[reached, j] = data.encodings[j].snap(values)
            # A few detections would lift any mean over a limit.
            for stand_in in data.encodings[j].stand_ins:
                censored = weighted_sum(known.values[:, [j]] == stand_in)[:, 0]
                result[reached & (2 * censored > weights[:, i]), j] = stand_in
    filled[rows] = result
