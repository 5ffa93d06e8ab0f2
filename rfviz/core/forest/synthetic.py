"""Rows without structure, for the forest to tell from the real ones."""

import numpy as np

CELLS_PER_BLOCK = 200_000


def synthetic_rows(
    real: np.ndarray, n_levels: np.ndarray, uniform: np.ndarray, rng: np.random.Generator
) -> np.ndarray:
    """As many rows as `real`, each column drawn independently of the others.

    `uniform` is each column's share of values drawn evenly over its range or levels. The others
    are drawn from its own values, which is the marginal reference.
    """
    rows, (n_rows, width) = np.empty_like(real), real.shape
    for block in np.array_split(rows, 1 + real.size // CELLS_PER_BLOCK):
        block[:] = real.take(rng.integers(n_rows, size=block.shape) * width + np.arange(width))
    for j in np.flatnonzero(uniform):
        even, values = rng.random(len(real)) < uniform[j], real[:, j]
        rows[even, j] = (
            rng.choice(np.unique(values), even.sum())
            if n_levels[j]
            else rng.uniform(values.min(), values.max(), even.sum())
        )
    return rows
