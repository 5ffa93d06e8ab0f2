"""Rows without structure, for the forest to tell from the real ones."""

import numpy as np

from rfviz.settings import Reference


def synthetic_rows(
    real: np.ndarray, n_levels: np.ndarray, reference: Reference, rng: np.random.Generator
) -> np.ndarray:
    """As many rows as `real`, each column drawn independently of the others."""
    if reference == "marginal":
        return np.take_along_axis(real, rng.integers(len(real), size=real.shape), axis=0)
    rows = rng.uniform(real.min(axis=0), real.max(axis=0), real.shape).astype(real.dtype)
    for j in np.flatnonzero(n_levels):
        rows[:, j] = rng.choice(np.unique(real[:, j]), len(real))
    return rows
