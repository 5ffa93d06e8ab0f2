"""The leading eigenvectors of a symmetric matrix that is known only by its products."""

from collections.abc import Callable

import numpy as np
from scipy.linalg import eigh
from scipy.sparse.linalg import LinearOperator, eigsh

from rfviz import progress

DENSE_UP_TO = 400


def leading(
    times: Callable[[np.ndarray], np.ndarray], size: int, count: int, step: str
) -> tuple[np.ndarray, np.ndarray]:
    """Eigenvalues, largest first, and their (size, count) eigenvectors with a fixed sign."""
    count = min(count, size)
    if size <= max(DENSE_UP_TO, 2 * count):
        values, vectors = eigh(times(np.eye(size)).astype(float))
    else:

        def product(vector: np.ndarray) -> np.ndarray:
            progress.report(step)
            return times(vector.reshape(size, -1))

        operator = LinearOperator((size, size), product, dtype=float)
        start = np.random.default_rng(0).normal(size=size)
        values, vectors = eigsh(operator, count, which="LA", v0=start, tol=1e-4, rng=0)
    order = np.argsort(-values)[:count]
    values, vectors = values[order], vectors[:, order]
    return values, vectors * np.where((vectors**3).sum(axis=0) < 0, -1, 1)
