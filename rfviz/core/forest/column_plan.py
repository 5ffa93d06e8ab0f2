"""How the refined method treats each column: its scale, how often it is shown, its reference.

This is rfviz's own.
"""

from dataclasses import dataclass

import numpy as np

from rfviz.core.dataset import Dataset
from rfviz.core.forest.column_shapes import best_log_scales, bunching_scores
from rfviz.core.scaling import (
    log_scaled,
    sample_rows,
    standard_scores,
)

FULL_LINK = 0.3  # a column this correlated with the others is shown to every tree
LEAST_SHOWN = 0.1
NEAR_COPY = (0.8, 0.9)  # between these correlations, a column comes to count as a copy
CROWD = 4.5  # copies; and at least a tenth of the columns
COMPARED_ROWS = 2_000  # enough for a correlation
COMPARED_COLUMNS = 200  # a crowd of copies shows in a sample, so a wide table needs no K × K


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
    log_scales[numbers] = best_log_scales(data.values[:, numbers])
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
    bunching = np.zeros(len(n_levels))
    bunching[n_levels == 0] = bunching_scores(scaled[:, n_levels == 0])
    shown = np.clip(np.maximum(link_scores(scaled, n_levels) / FULL_LINK, bunching), LEAST_SHOWN, 1)
    return shown / shown.max(), bunching / 2


def link_scores(values: np.ndarray, n_levels: np.ndarray) -> np.ndarray:
    """Return the root of each column's summed squared correlations with others, beyond chance."""
    n_rows, n_columns = values.shape
    spreads = np.maximum(values.std(axis=0) * np.sqrt(n_rows), 1e-12)
    blocks = list(((values - values.mean(axis=0)) / spreads).T[:, :, None])
    freedom = np.ones(n_columns)
    for j in np.flatnonzero(n_levels):
        block = values[:, [j]] == np.unique(values[:, j])
        freedom[j] = max(block.shape[1] - 1, 1)
        blocks[j] = (block - block.mean(axis=0)) / np.sqrt(block.sum(axis=0)) / freedom[j] ** 0.25
    h = np.vstack([block.T for block in blocks]).T
    # Whichever square matrix is the smaller, so that a wide table never needs K × K.
    squares = ((h.T @ h) ** 2 if h.shape[1] < n_rows else h @ h.T @ h * h).sum(axis=0)
    owner = np.repeat(np.arange(n_columns), [block.shape[1] for block in blocks])
    root = np.sqrt(freedom)
    chance = root * (root.sum() - root) / (n_rows - 1) + 2 * np.sqrt(2 * n_columns) / n_rows
    return np.sqrt(np.maximum(np.bincount(owner, squares) - 1 - chance, 0))
