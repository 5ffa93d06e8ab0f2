"""k-means from given starts (Lloyd 1982)."""

from collections.abc import Sequence

import numpy as np

from rfviz.core.compiled import Doubles, FloatTable, Longs, kernel

MAX_ROUNDS = 20


def kmeans(
    points: np.ndarray, weights: np.ndarray, starts: Sequence[np.ndarray]
) -> list[tuple[np.ndarray, float]]:
    """Return the labels reached from each start and their cost, cheapest first. None is empty."""
    distinct = {start.tobytes(): start for start in starts}.values()
    axes = np.ascontiguousarray(points.T, np.float32)
    reached = [_lloyd(axes, weights, start, start.max() + 1, True) for start in distinct]
    return sorted(reached, key=lambda result: float(f"{result[1]:.6g}"))


def kmeans_cells(points: np.ndarray, start: np.ndarray) -> np.ndarray:
    """Return the labels that k-means reaches from the `start`, less any that it empties."""
    labels = _lloyd(points.T, np.ones(len(points)), start, start.max() + 1, False)[0]
    return np.unique(labels, return_inverse=True)[1]


@kernel
def _lloyd(
    axes: FloatTable, weights: Doubles, start: Longs, k: int, keep_all: bool
) -> tuple[np.ndarray, float]:
    """Return the labels and their cost. The points come axis by axis, to be measured in bulk."""
    n_rows = len(start)
    labels = np.full(n_rows, -1)
    nearest = start.copy()
    sums = np.zeros((k, len(axes)))
    totals = np.zeros(k)  # of the weights
    sizes = np.zeros(k, np.int64)
    least = np.empty(n_rows, np.float32)
    distances = np.empty(n_rows, np.float32)
    cost = 0.0
    for _ in range(MAX_ROUNDS):
        earlier = (labels if labels[0] >= 0 else start).copy()
        n_moved = 0
        for i in range(n_rows):
            if nearest[i] != labels[i]:
                for c, sign in ((labels[i], -1), (nearest[i], 1)):
                    if c >= 0:
                        sizes[c] += sign
                        totals[c] += sign * weights[i]
                        for axis in range(len(axes)):
                            sums[c, axis] += sign * weights[i] * axes[axis, i]
                labels[i] = nearest[i]
                n_moved += 1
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
