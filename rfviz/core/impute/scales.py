"""Each column's own scale. In its units, one high neighbour would outweigh ten low ones."""

import numpy as np

from rfviz.core.dataset import Dataset
from rfviz.core.forest.column_plan import best_log_scale
from rfviz.core.scaling import log_scaled, sample_rows, standard_scores

SKEWED = 1.0
SCALED_ROWS = 10_000


def log_scales_of(data: Dataset) -> np.ndarray:
    """Per column, for `log_scaled`; 0 unless it is a skewed number."""
    values = data.values[sample_rows(len(data.values), SCALED_ROWS, np.random.default_rng(0))]
    numbers = ~data.is_category & ~np.isnan(values).all(axis=0)
    scores, log_scales = standard_scores(values[:, numbers]), np.zeros(len(numbers))
    skewed = np.abs(np.nanmean(scores * scores * scores, axis=0)) > SKEWED
    for j in np.flatnonzero(numbers)[skewed]:
        log_scales[j] = best_log_scale(values[~np.isnan(values[:, j]), j])
    return log_scales


def from_log_scaled(shares: np.ndarray, known: np.ndarray, bend: float) -> np.ndarray:
    """The values at these `shares` of the `log_scaled` of the `known` ones."""
    ordered = np.unique(known)
    size = np.abs(ordered).max() or 1.0
    values = np.interp(shares, log_scaled(ordered, bend), ordered / size) * size
    return np.clip(values, ordered[0], ordered[-1])
