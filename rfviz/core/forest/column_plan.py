"""How the refined method treats each column: its scale, how often it is shown, its reference.

This is rfviz's own.
"""

from dataclasses import dataclass

import numpy as np
from scipy.special import digamma, entr

from rfviz.core.dataset import Dataset
from rfviz.core.scaling import (
    log_scaled,
    sample_rows,
    sorted_quantile,
    spread_rows,
    standard_scores,
    unit_range,
)

LOG_MARGIN = 0.15  # nats per value by which a log-like scale must fit better than the linear one
FULL_LINK = 0.3  # a column this correlated with the others is shown to every tree
FULL_BUNCHING = 0.1  # and so is one whose values are this bunched, in nats
LEAST_SHOWN = 0.1
NEAR_COPY = (0.8, 0.9)  # between these correlations, a column comes to count as a copy
CROWD = 4.5  # copies; and at least a tenth of the columns
COMPARED_ROWS = 2_000  # enough for a correlation
COMPARED_COLUMNS = 200  # a crowd of copies shows in a sample, so a wide table needs no K × K
LEAST_LOG_SCALE = 0.01  # as good as linear
_STEPS = np.linspace(0, 1, 16)  # the scales tried rise by equal factors
FEWEST_DISTINCT = 20  # values, by which to judge their bunching
SKEWED = 1.0  # skewness, beyond which an imputer looks for a log-like scale
SKEWNESS_ROWS = 10_000


@dataclass(frozen=True, eq=False)
class ColumnPlan:
    """The treatment of the columns, as arrays of shape (n_columns,)."""

    log_scales: np.ndarray  # see `log_scaled`; 0 is the linear scale
    shown: np.ndarray  # share of the trees that see the column
    uniform: np.ndarray  # share of its synthetic values that are drawn evenly over its range


def plain_plan(n_columns: int) -> ColumnPlan:
    return ColumnPlan(np.zeros(n_columns), np.ones(n_columns), np.zeros(n_columns))


def plan_columns(data: Dataset, rng: np.random.Generator) -> ColumnPlan:
    rows = sample_rows(len(data.values), COMPARED_ROWS, rng)
    scaled = data.values[rows]
    log_scales = np.zeros(data.n_columns)
    numbers = data.n_levels == 0
    log_scales[numbers] = [best_log_scale(data.values[:, j]) for j in np.flatnonzero(numbers)]
    scaled[:, numbers] = log_scaled(data.values[:, numbers], log_scales[numbers])[rows]
    shown, uniform = plan_scaled(scaled, data.n_levels)
    # Columns with gaps of their own are alike because of the groups, and keep their weight.
    smooth = numbers & (uniform < 0.5)
    crowding = np.ones(len(shown))
    crowding[smooth] = _crowding(scaled[:, smooth], rng)
    # Only columns with something to show gain on the crowd; noise must not.
    kept = np.interp(shown, (LEAST_SHOWN, 2 * LEAST_SHOWN), (1 / crowding.max(), 1))
    shown *= np.where(crowding > 1, 1 / crowding, kept)
    return ColumnPlan(log_scales, shown / shown.max(), uniform)


def _crowding(values: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """Return what to divide each column by, so that a crowd of near-copies weighs as two."""
    scores = standard_scores(values)
    others = sample_rows(values.shape[1], COMPARED_COLUMNS, rng)
    correlations = np.abs(scores.T @ scores[:, others]) / len(values)
    counts = np.interp(correlations, NEAR_COPY, (0, 1)).sum(axis=1).round(6)
    crowded = counts > max(CROWD, len(others) / 10)
    return np.where(crowded, counts * values.shape[1] / max(len(others), 1) / 2, 1)


def plan_scaled(scaled: np.ndarray, n_levels: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Return `shown` and `uniform`. A column reveals groups by its links, or by its own gaps."""
    columns = zip(scaled.T, n_levels, strict=True)
    bunching = np.array([0.0 if levels else bunching_score(column) for column, levels in columns])
    shown = np.clip(np.maximum(link_scores(scaled, n_levels) / FULL_LINK, bunching), LEAST_SHOWN, 1)
    return shown / shown.max(), bunching / 2


def best_log_scale(values: np.ndarray) -> float:
    """Return the log-like scale on which the distinct values best fit one or two bell curves."""
    shares = unit_range(values)
    centred = shares - shares.mean()
    direction = 1 if (centred * centred * centred).sum() > -1e-9 * len(values) else -1
    distinct = np.unique(shares if direction > 0 else 1 - shares)  # a heap at a limit counts once
    if len(distinct) < 3:
        return 0.0
    greatest = 1 / max(sorted_quantile(distinct[1:], 0.01), 1e-100)
    log_scales = LEAST_LOG_SCALE * (greatest / LEAST_LOG_SCALE) ** _STEPS
    logged = np.log1p(log_scales[:, None] * distinct)
    means = logged.sum(axis=1) / len(distinct)
    logged -= means[:, None]
    total = (logged * logged).sum(axis=1, keepdims=True) / len(distinct)
    # Allowing two bells keeps a small, remote group from passing for a long tail.
    below = np.arange(1, len(distinct)) / len(distinct)
    between = (logged.cumsum(axis=1)[:, :-1] / len(distinct)) ** 2 / (below * (1 - below))
    two = np.maximum(total - between, total / 1000) * np.exp(2 * (entr(below) + entr(1 - below)))
    likelihood = -np.log(np.minimum(two.min(axis=1), total[:, 0])) / 2
    likelihood -= means - np.log(log_scales)  # the Jacobian
    better = likelihood.max() - likelihood[0] > LOG_MARGIN
    return direction * float(log_scales[likelihood.argmax()]) if better else 0.0


def log_scales_of(data: Dataset) -> np.ndarray:
    """Return the log-like scale of each skewed column of numbers, and 0 for the others.

    Imputers average on these, where one high neighbour cannot outweigh ten low ones.
    """
    values = data.values[spread_rows(len(data.values), SKEWNESS_ROWS)]
    numbers = ~data.is_category & ~np.isnan(values).all(axis=0)
    scores = standard_scores(values[:, numbers])
    skewed = np.abs(np.nanmean(scores * scores * scores, axis=0)) > SKEWED
    log_scales = np.zeros(data.n_columns)
    for j in np.flatnonzero(numbers)[skewed]:
        log_scales[j] = best_log_scale(values[~np.isnan(values[:, j]), j])
    return log_scales


def bunching_score(values: np.ndarray) -> float:
    """Return, from 0 to 1, how much lower the distinct values' entropy is than an even spread's."""
    distinct = np.unique(values)
    if len(distinct) >= FEWEST_DISTINCT:
        # Scattered outliers leave gaps too, so only values with close company count.
        span = max(3, len(distinct) // 100)
        reach = 2 * (sorted_quantile(distinct, 0.75) - sorted_quantile(distinct, 0.25))
        close = distinct[span:] - distinct[:-span] <= reach
        distinct = distinct[np.convolve(close, np.ones(span + 1)) > 0]
    n = len(distinct)
    if n < FEWEST_DISTINCT:
        return 0.0
    entropy = np.log(n * (distinct[3:] - distinct[:-3])).mean() - digamma(3)
    excess = np.log(12 * max(distinct.var(), 1e-300)) / 2 - entropy - 2 / np.sqrt(n)
    return float(np.clip(excess / FULL_BUNCHING, 0, 1))


def link_scores(values: np.ndarray, n_levels: np.ndarray) -> np.ndarray:
    """Return the root of each column's summed squared correlations with others, beyond chance."""
    n_rows, n_columns = values.shape
    blocks = []
    freedom = np.ones(n_columns)
    for j, column in enumerate(values.T):
        if n_levels[j]:
            block = column[:, None] == np.unique(column)
            freedom[j] = max(block.shape[1] - 1, 1)
            block = (block - block.mean(axis=0)) / np.sqrt(block.sum(axis=0))
        else:
            block = (column - column.mean())[:, None] / max(column.std() * np.sqrt(n_rows), 1e-12)
        blocks.append(block / freedom[j] ** 0.25)
    h = np.hstack(blocks)
    # Whichever square matrix is the smaller, so that a wide table never needs K × K.
    squares = ((h.T @ h) ** 2 if h.shape[1] < n_rows else h @ h.T @ h * h).sum(axis=0)
    owner = np.repeat(np.arange(n_columns), [block.shape[1] for block in blocks])
    root = np.sqrt(freedom)
    chance = root * (root.sum() - root) / (n_rows - 1) + 2 * np.sqrt(2 * n_columns) / n_rows
    return np.sqrt(np.maximum(np.bincount(owner, squares) - 1 - chance, 0))
