"""The leading eigenvectors of a symmetric matrix that is known only by its products."""

import warnings
from collections.abc import Callable

import numpy as np
from scipy.sparse.linalg import lobpcg

from rfviz import progress

MAX_ITERATIONS = 40
TOLERANCE = 2e-3
EQUAL_WITHIN = 1e-4  # well above what products in float32 can move an eigenvalue


def leading(
    times: Callable[[np.ndarray], np.ndarray], size: int, count: int, step: str
) -> tuple[np.ndarray, np.ndarray]:
    """Eigenvalues, largest first, and their (size, count) eigenvectors.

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
    order = np.argsort(-values)
    return values[order[:count]], _pinned(values[order], vectors[:, order], count)


def _pinned(values: np.ndarray, vectors: np.ndarray, count: int) -> np.ndarray:
    """The first `count` vectors, with no choice left to the processor's rounding.

    Islands give equal eigenvalues, whose vectors can be turned any way, and any vector can be
    negated. Each set is turned to face fixed directions, and each vector's long tail is positive.
    """
    fixed, sets = np.random.default_rng(1).normal(size=(len(vectors), count)), []
    starts = np.flatnonzero(np.diff(values, prepend=np.inf) < -EQUAL_WITHIN)
    for start, stop in zip(starts, [*starts[1:], len(values)], strict=True):
        if start < count:
            equal = vectors[:, start:stop]
            sets.append(equal @ np.linalg.qr(equal.T @ fixed[:, start:stop])[0])
    pinned = np.hstack(sets)
    lean = (pinned**3 + EQUAL_WITHIN / 10 * pinned * fixed[:, : pinned.shape[1]]).sum(axis=0)
    return pinned * np.where(lean < 0, -1, 1)
