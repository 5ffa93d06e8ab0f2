"""The leading eigenvectors of a symmetric matrix that is known only by its products."""

import warnings
from collections.abc import Callable

import numpy as np
from scipy.sparse.linalg import lobpcg

from rfviz import progress

MAX_ITERATIONS = 40
TOLERANCE = 2e-3


def leading(
    times: Callable[[np.ndarray], np.ndarray], size: int, count: int, step: str
) -> tuple[np.ndarray, np.ndarray]:
    """Eigenvalues, largest first, and their (size, count) eigenvectors with a fixed sign.

    The largest eigenvalue should be about 1.
    """
    if size <= 10 * count:
        values, vectors = np.linalg.eigh(times(np.eye(size)).astype(float))
    else:
        done = iter(np.linspace(0, 1, 10 * MAX_ITERATIONS) ** 0.3)

        def product(vectors: np.ndarray) -> np.ndarray:
            progress.report(step, next(done))
            return times(vectors).astype(float)

        # A block method, because islands repeat an eigenvalue and Lanczos can miss the repeats.
        start = np.random.default_rng(0).normal(size=(size, count))
        # It warns that the last vectors are rough, which they may be.
        with warnings.catch_warnings(action="ignore", category=UserWarning):
            values, vectors = lobpcg(product, start, tol=TOLERANCE, maxiter=MAX_ITERATIONS)
    order = np.argsort(-values)[:count]
    values, vectors = values[order], vectors[:, order]
    return values, vectors * np.where((vectors**3).sum(axis=0) < 0, -1, 1)
