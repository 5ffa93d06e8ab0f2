"""Each column's own scale. In its units, one high neighbour would outweigh ten low ones."""

import numpy as np

from rfviz.core.forest.column_plan import best_bend
from rfviz.core.scaling import bent_range, sample_rows, standard_scores
from rfviz.table.features import Features

SKEWED = 1.0
SCALED_ROWS = 10_000


def own_bends(features: Features) -> np.ndarray:
    """Per column, for `bent_range`; 0 unless it is a skewed number."""
    values = features.values[
        sample_rows(len(features.values), SCALED_ROWS, np.random.default_rng(0))
    ]
    numbers = [not variable.levels for variable in features.variables] & ~np.isnan(values).all(
        axis=0
    )
    scores, bends = standard_scores(values[:, numbers]), np.zeros(len(numbers))
    skewed = np.abs(np.nanmean(scores * scores * scores, axis=0)) > SKEWED
    for j in np.flatnonzero(numbers)[skewed]:
        bends[j] = best_bend(values[~np.isnan(values[:, j]), j])
    return bends


def unbent(shares: np.ndarray, known: np.ndarray, bend: float) -> np.ndarray:
    """The values at these `shares` of the `bent_range` of the `known` ones."""
    ordered = np.unique(known)
    size = np.abs(ordered).max() or 1.0
    values = np.interp(shares, bent_range(ordered, bend), ordered / size) * size
    return np.clip(values, ordered[0], ordered[-1])
