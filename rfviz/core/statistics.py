"""Allowing for the number of tests."""

import numpy as np

LEVEL = 0.05


def q_values(p: np.ndarray) -> np.ndarray:
    """Benjamini and Hochberg's, among the tests that were made: a NaN stays one.

    SciPy has this in `stats`, which takes half a second to import.
    """
    q, tested = np.full(len(p), np.nan), np.flatnonzero(~np.isnan(p))
    order = tested[np.argsort(-p[tested], kind="stable")]
    q[order] = np.minimum.accumulate(p[order] * len(order) / np.arange(len(order), 0, -1)).clip(
        max=1
    )
    return q
