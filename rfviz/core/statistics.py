"""Statistics that several parts of rfviz use, each with its source where it has one."""

import numpy as np
from scipy.spatial.distance import cdist

from rfviz.core.dataset import Dataset

LEVEL = 0.05  # of significance


def q_values(p: np.ndarray) -> np.ndarray:
    """Return Benjamini and Hochberg's (1995) q-values. A NaN is no test, and stays NaN.

    SciPy has this in `stats`, which takes half a second to import.
    """
    q = np.full(len(p), np.nan)
    tested = np.flatnonzero(~np.isnan(p))
    order = tested[np.argsort(-p[tested], kind="stable")]
    q[order] = np.minimum.accumulate(p[order] * len(order) / np.arange(len(order), 0, -1))
    return q.clip(max=1)


def indicators(labels: np.ndarray, k: int | None = None) -> np.ndarray:
    """Return the one-hot coding of labels, as booleans along a new last axis of length `k`."""
    return labels[..., None] == np.arange(labels.max() + 1 if k is None else k)


def cross_table(first: np.ndarray, second: np.ndarray, k: int = 0) -> np.ndarray:
    """Count each pair of labels. The `first` labels get at least `k` rows, present or not."""
    shape = (max(k, first.max() + 1), second.max() + 1)
    return np.bincount(first * shape[1] + second, minlength=shape[0] * shape[1]).reshape(shape)


def jaccard(counts: np.ndarray) -> np.ndarray:
    """Return, per cell of a cross-table, the rows in both groups over the rows in either."""
    either = counts.sum(axis=1, keepdims=True) + counts.sum(axis=0) - counts
    return counts / np.maximum(either, 1)


def gower(rows: np.ndarray, others: np.ndarray, fitted: Dataset) -> np.ndarray:
    """Return Gower's (1971) distances between filled rows, on the ranges of `fitted`."""
    nominal = fitted.n_levels > 0
    total = np.zeros((len(rows), len(others)))
    if nominal.any():
        total += cdist(rows[:, nominal], others[:, nominal], "hamming") * nominal.sum()
    if not nominal.all():
        low, high = fitted.values[:, ~nominal].min(axis=0), fitted.values[:, ~nominal].max(axis=0)
        span = np.where(high > low, high / 2 - low / 2, 1)
        first, second = (
            (np.clip(x[:, ~nominal], low, high) / 2 - low / 2) / span for x in (rows, others)
        )
        total += cdist(first, second, "cityblock")
    return total / len(nominal)
