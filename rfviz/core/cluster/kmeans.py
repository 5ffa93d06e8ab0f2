"""k-means from given starts, and the consensus of several partitions."""

from collections.abc import Sequence

import numpy as np

from rfviz.core.compiled import Doubles, FloatTable, Longs, kernel
from rfviz.core.forest.proximity import digests

MAX_ROUNDS = 20


def kmeans(points: np.ndarray, weights: np.ndarray, starts: Sequence[np.ndarray]) -> np.ndarray:
    """The tightest labels that k-means reaches from any of the `starts`, with no cluster empty."""
    distinct = {start.tobytes(): start for start in starts}.values()
    axes = np.ascontiguousarray(points.T, np.float32)
    reached = [_lloyd(axes, weights, start, start.max() + 1, True) for start in distinct]
    return min(reached, key=lambda result: float(f"{result[1]:.6g}"))[0]


def kmeans_cells(points: np.ndarray, start: np.ndarray) -> np.ndarray:
    """The labels after k-means from the `start`, less any that it empties."""
    labels = _lloyd(points.T, np.ones(len(points)), start, start.max() + 1, False)[0]
    return np.unique(labels, return_inverse=True)[1]


def consensus(partitions: Sequence[np.ndarray]) -> np.ndarray:
    """The labels that agree best with all of these, which have the same number of clusters."""
    votes = np.column_stack(partitions).astype(np.uint32)
    _, first, kind = np.unique(digests(votes), return_index=True, return_inverse=True)
    votes = votes[first]
    points = (votes[:, :, None] == np.arange(votes.max() + 1)).reshape(len(votes), -1)
    return kmeans(points, np.bincount(kind), list(votes.T))[kind]


@kernel
def _lloyd(
    axes: FloatTable, weights: Doubles, start: Longs, k: int, keep_all: bool
) -> tuple[np.ndarray, float]:
    """The points come axis by axis, so that the processor measures many of them at once."""
    n_rows, cost = len(start), 0.0
    labels, nearest = np.full(n_rows, -1), start.copy()
    sums, totals, sizes = np.zeros((k, len(axes))), np.zeros(k), np.zeros(k, np.int64)
    least, distances = np.empty(n_rows, np.float32), np.empty(n_rows, np.float32)
    for _ in range(MAX_ROUNDS):
        earlier, n_moved = (labels if labels[0] >= 0 else start).copy(), 0
        for i in range(n_rows):
            if nearest[i] != labels[i]:
                for c, sign in ((labels[i], -1), (nearest[i], 1)):
                    if c >= 0:
                        sizes[c] += sign
                        totals[c] += sign * weights[i]
                        for axis in range(len(axes)):
                            sums[c, axis] += sign * weights[i] * axes[axis, i]
                labels[i], n_moved = nearest[i], n_moved + 1
        if keep_all and sizes.min() == 0:
            return earlier, cost
        if n_moved == 0:
            break
        for i in range(n_rows):
            least[i] = np.inf
        for c in range(k):
            for i in range(n_rows):
                distances[i] = 0 if sizes[c] else np.inf
            for axis in range(len(axes) if sizes[c] else 0):
                centre = np.float32(sums[c, axis] / totals[c])
                for i in range(n_rows):
                    distances[i] += (axes[axis, i] - centre) * (axes[axis, i] - centre)
            for i in range(n_rows):
                nearest[i] = c if distances[i] < least[i] else nearest[i]
                least[i] = min(distances[i], least[i])
        cost = 0.0
        for i in range(n_rows):
            cost += weights[i] * least[i]
    return labels, cost
