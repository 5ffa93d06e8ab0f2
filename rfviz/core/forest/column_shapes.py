"""The shape of each column by itself: its log-like scale, and how bunched its values are.

Both go by the distinct values, so that a heap at a limit counts once. This is rfviz's own.
"""

from collections.abc import Callable

import numpy as np
from scipy.special import digamma, entr

from rfviz.core.dataset import Dataset
from rfviz.core.parallel import in_threads
from rfviz.core.scaling import sorted_quantile, spread_rows, standard_scores, unit_range

LOG_MARGIN = 0.15  # nats per value by which a log-like scale must fit better than the linear one
LEAST_LOG_SCALE = 0.01  # as good as linear
FULL_BUNCHING = 0.1  # in nats; a column that is so bunched is shown to every tree
FEWEST_DISTINCT = 20  # values, by which to judge their bunching
SKEWED = 1.0  # skewness, beyond which an imputer looks for a log-like scale
SKEWNESS_ROWS = 10_000
CELLS_PER_TASK = 10_000  # so that the work stays in the processor's cache
_STEPS = np.linspace(0, 1, 16)  # the scales tried rise by equal factors


def _on_distinct(
    score: Callable[[np.ndarray], np.ndarray], columns: np.ndarray, fewest: int
) -> np.ndarray:
    """Score (n_columns, n_rows) by their sorted distinct values; 0 with too few of those.

    Columns with equally many are scored together, since a wide table has thousands.
    """
    ordered = np.sort(columns, axis=1)
    is_new = np.diff(ordered, axis=1, prepend=-np.inf) > 0  # which NaN is not
    counts = is_new.sum(axis=1)
    blocks = []
    for count in np.unique(counts[counts >= fewest]):
        alike = np.flatnonzero(counts == count)
        blocks += np.array_split(alike, min(len(alike), 1 + len(alike) * count // CELLS_PER_TASK))
    result = np.zeros(len(columns))
    tables = (ordered[block][is_new[block]].reshape(len(block), -1) for block in blocks)
    mapper = in_threads if columns.size > 10 * CELLS_PER_TASK else map
    for block, scores in zip(blocks, mapper(score, tables), strict=True):
        result[block] = scores
    return result


def best_log_scales(values: np.ndarray) -> np.ndarray:
    """Return the scale on which each column best fits one or two bell curves. NaN is ignored."""
    shares = unit_range(values)
    centred = shares - np.nanmean(shares, axis=0)
    skews = np.nanmean(centred * centred * centred, axis=0)
    directions = np.where(skews > -1e-9, 1, -1)
    turned = np.where(directions > 0, shares, 1 - shares)
    return directions * _on_distinct(_likeliest_scales, turned.T, 3)


def _likeliest_scales(distinct: np.ndarray) -> np.ndarray:
    n_columns, n = distinct.shape
    greatest = 1 / np.maximum(sorted_quantile(distinct[:, 1:], 0.01), 1e-100)
    log_scales = LEAST_LOG_SCALE * (greatest[:, None] / LEAST_LOG_SCALE) ** _STEPS
    logged = np.log1p(log_scales[:, :, None] * distinct[:, None])
    means = logged.mean(axis=2)
    logged -= means[:, :, None]
    total = (logged * logged).mean(axis=2, keepdims=True)
    # Allowing two bells keeps a small, remote group from passing for a long tail.
    below = np.arange(1, n) / n
    between = logged.cumsum(axis=2)[:, :, :-1] ** 2 / (n * n * below * (1 - below))
    two = np.maximum(total - between, total / 1000) * np.exp(2 * (entr(below) + entr(1 - below)))
    likelihood = -np.log(np.minimum(two.min(axis=2), total[:, :, 0])) / 2
    likelihood -= means - np.log(log_scales)  # the Jacobian
    is_better = likelihood.max(axis=1) - likelihood[:, 0] > LOG_MARGIN
    return is_better * log_scales[np.arange(n_columns), likelihood.argmax(axis=1)]


def log_scales_of(data: Dataset) -> np.ndarray:
    """Return the log-like scale of each skewed column of numbers, and 0 for the others.

    Imputers average on these, where one high neighbour cannot outweigh ten low ones.
    """
    values = data.values[spread_rows(len(data.values), SKEWNESS_ROWS)]
    numbers = np.flatnonzero(~data.is_category & ~np.isnan(values).all(axis=0))
    scores = standard_scores(values[:, numbers])
    skewed = numbers[np.abs(np.nanmean(scores * scores * scores, axis=0)) > SKEWED]
    log_scales = np.zeros(data.n_columns)
    log_scales[skewed] = best_log_scales(values[:, skewed])
    return log_scales


def bunching_scores(values: np.ndarray) -> np.ndarray:
    """Return, from 0 to 1, how much lower each column's entropy is than an even spread's."""
    return _on_distinct(_bunching_in_company, values.T, FEWEST_DISTINCT)


def _bunching_in_company(distinct: np.ndarray) -> np.ndarray:
    """Scattered outliers leave gaps too, so only values with close company count."""
    span = max(3, distinct.shape[1] // 100)
    reach = 2 * (sorted_quantile(distinct, 0.75) - sorted_quantile(distinct, 0.25))
    close = distinct[:, span:] - distinct[:, :-span] <= reach[:, None]
    has_company = np.zeros(distinct.shape, bool)
    for shift in range(span + 1):
        has_company[:, shift : shift + close.shape[1]] |= close
    return _on_distinct(_bunching, np.where(has_company, distinct, np.nan), FEWEST_DISTINCT)


def _bunching(distinct: np.ndarray) -> np.ndarray:
    n = distinct.shape[1]
    entropy = np.log(n * (distinct[:, 3:] - distinct[:, :-3])).mean(axis=1) - digamma(3)
    excess = np.log(12 * np.maximum(distinct.var(axis=1), 1e-300)) / 2 - entropy - 2 / np.sqrt(n)
    return np.clip(excess / FULL_BUNCHING, 0, 1)
