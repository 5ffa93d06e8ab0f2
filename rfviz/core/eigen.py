"""The leading eigenvectors of a symmetric matrix, by block Lanczos (Golub and Underwood 1977).

The matrix need be known only by its products. The pinning of signs and rotations is rfviz's own.
"""

from collections.abc import Callable

import numpy as np

from rfviz.core import progress

MAX_STEPS = 14
TOLERANCE = 2e-3
EQUAL_WITHIN = 1e-4  # well above what products in float32 can move an eigenvalue


def leading(
    times: Callable[[np.ndarray], np.ndarray], size: int, count: int, step: str
) -> tuple[np.ndarray, np.ndarray]:
    """Return the largest eigenvalues, in falling order, and their (size, count) eigenvectors.

    `times` multiplies by the matrix, whose largest eigenvalue should be about 1.
    """
    if size <= 10 * count:
        values, vectors = np.linalg.eigh(times(np.eye(size)).astype(float))
    else:
        values, vectors = _block_lanczos(times, size, count, step)
    order = np.argsort(-values)
    return values[order[:count]], _pinned(values[order], vectors[:, order], count)


def leading_of(matrix: np.ndarray, count: int, step: str) -> tuple[np.ndarray, np.ndarray]:
    """Return the largest eigenvalues and their vectors, for a matrix of any magnitude."""
    size = np.linalg.norm(matrix) or 1.0
    values, vectors = leading((matrix / size).__matmul__, len(matrix), count, step)
    return values * size, vectors


def _block_lanczos(
    times: Callable[[np.ndarray], np.ndarray], size: int, count: int, step: str
) -> tuple[np.ndarray, np.ndarray]:
    """Return the Ritz values and vectors from a random starting block; the last may be rough.

    A block, because islands repeat an eigenvalue and a single vector finds only one of them.
    """
    n_steps = min(MAX_STEPS, size // count)
    basis = np.empty((n_steps * count, size))
    projected = np.zeros((n_steps * count,) * 2)  # the matrix, within the basis
    block = np.linalg.qr(np.random.default_rng(0).normal(size=(size, count)))[0]
    for i in progress.track(step, range(n_steps), n_steps):
        new = slice(i * count, (i + 1) * count)
        known = slice((i + 1) * count)
        basis[new] = block.T
        image = times(block).astype(float)
        along = basis[known] @ image
        projected[new, known] = along.T
        residual = image - basis[known].T @ along
        values, mixes = (part[..., -count:] for part in np.linalg.eigh(projected[known, known]))
        if np.linalg.norm(residual @ mixes[new], axis=0).max() < TOLERANCE:
            break
        # Twice: once the matrix has nothing more to show, the first leaves mere rounding.
        block = np.linalg.qr(residual)[0]
        block = np.linalg.qr(block - basis[known].T @ (basis[known] @ block))[0]
    return values, basis[known].T @ mixes


def _pinned(values: np.ndarray, vectors: np.ndarray, count: int) -> np.ndarray:
    """Return the first `count` vectors, with no choice left to the processor's rounding.

    Islands give equal eigenvalues, whose vectors can be turned any way, and any vector can be
    negated. Each set is turned to face fixed directions, and each vector's long tail is positive.
    """
    fixed = np.random.default_rng(1).normal(size=(len(vectors), count))
    sets = []
    starts = np.flatnonzero(np.diff(values, prepend=np.inf) < -EQUAL_WITHIN)
    for start, stop in zip(starts, [*starts[1:], len(values)], strict=True):
        if start < count:
            equal = vectors[:, start:stop]
            sets.append(equal @ np.linalg.qr(equal.T @ fixed[:, start:stop])[0])
    pinned = np.hstack(sets)
    lean = (pinned**3 + EQUAL_WITHIN / 10 * pinned * fixed[:, : pinned.shape[1]]).sum(axis=0)
    return pinned * np.where(lean < 0, -1, 1)
