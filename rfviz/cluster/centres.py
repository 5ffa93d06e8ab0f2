"""k-means from given starts, and the consensus of several partitions."""

from collections.abc import Sequence

import numpy as np

from rfviz.compiled import Doubles, FloatTable, Longs, kernel
from rfviz.forest.proximity import digests

MAX_ROUNDS = 20


def settled(points: np.ndarray, weights: np.ndarray, starts: Sequence[np.ndarray]) -> np.ndarray:
    """The tightest labels that k-means reaches from any of the `starts`, with no cluster empty."""
    distinct = {start.tobytes(): start for start in starts}.values()
    reached = [_lloyd(points, weights, start, start.max() + 1, True) for start in distinct]
    return min(reached, key=lambda result: float(f"{result[1]:.6g}"))[0]


def settled_cells(points: np.ndarray, start: np.ndarray) -> np.ndarray:
    """The labels after k-means from the `start`, less any that it empties."""
    labels = _lloyd(points, np.ones(len(points)), start, start.max() + 1, False)[0]
    return np.unique(labels, return_inverse=True)[1]


def consensus(partitions: Sequence[np.ndarray]) -> np.ndarray:
    """The labels that agree best with all of these, which have the same number of clusters."""
    votes = np.column_stack(partitions).astype(np.uint32)
    _, first, kind = np.unique(digests(votes), return_index=True, return_inverse=True)
    votes = votes[first]
    points = (votes[:, :, None] == np.arange(votes.max() + 1)).reshape(len(votes), -1)
    return settled(points, np.bincount(kind), list(votes.T))[kind]


@kernel
def _lloyd(
    points: FloatTable, weights: Doubles, start: Longs, k: int, keep_all: bool
) -> tuple[np.ndarray, float]:
    labels, (n_rows, n_axes), cost = start.copy(), points.shape, 0.0
    distances = np.empty(k)
    for _ in range(MAX_ROUNDS):
        centres, totals = np.zeros((n_axes, k)), np.zeros(k)
        for i in range(n_rows):
            totals[labels[i]] += weights[i]
            for axis in range(n_axes):
                centres[axis, labels[i]] += weights[i] * points[i, axis]
        for axis in range(n_axes):
            for c in range(k):
                centres[axis, c] = centres[axis, c] / totals[c] if totals[c] else np.inf
        moved, sizes, cost, n_moved = np.empty(n_rows, np.int64), np.zeros(k, np.int64), 0.0, 0
        for i in range(n_rows):
            for c in range(k):
                distances[c] = 0
            for axis in range(n_axes):
                for c in range(k):
                    distances[c] += (points[i, axis] - centres[axis, c]) ** 2
            best = labels[i]
            cost += weights[i] * distances[best]
            for c in range(k):
                best = c if distances[c] < distances[best] else best
            moved[i] = best
            sizes[best] += 1
            n_moved += best != labels[i]
        if n_moved == 0 or (keep_all and sizes.min() == 0):
            break
        labels = moved
    return labels, cost
