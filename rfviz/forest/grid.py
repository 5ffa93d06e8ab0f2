"""Numbers as the trees see them.

Trees work in float32 and ignore differences under 1e-7, so each number is moved to a grid of whole
numbers that keeps its relative position and gives every distinct fitted value a step of its own.
"""

import numpy as np

from rfviz.data.scaling import bent_range

STEPS = 2**23  # float32 holds every whole number up to twice this


class Grid:
    def __init__(
        self, fitted: np.ndarray, n_levels: np.ndarray, bends: np.ndarray | float = 0.0
    ) -> None:
        """`fitted` has no gaps. Columns with unordered levels keep their codes."""
        knots = np.sort(fitted, axis=0)
        rank = np.cumsum(np.vstack([0 * knots[:1], knots[1:] > knots[:-1]]), axis=0)
        self._steps = np.ascontiguousarray((np.round(bent_range(knots, bends) * STEPS) + rank).T)
        # A power of two scales exactly, and keeps the slopes between knots finite.
        self._sizes = 2.0 ** (np.frexp(np.abs(knots).max(axis=0))[1] - 1)
        self._ends, self._knots = knots[[0, -1]].T, np.ascontiguousarray((knots / self._sizes).T)
        self._n_levels = n_levels

    def column(self, values: np.ndarray, j: int) -> np.ndarray:
        if self._n_levels[j]:
            return values
        inside = np.minimum(np.maximum(values, self._ends[j, 0]), self._ends[j, 1])
        return np.interp(inside / self._sizes[j], self._knots[j], self._steps[j])

    def rows(self, values: np.ndarray) -> np.ndarray:
        result = np.empty(values.shape, dtype=np.float32)
        for j in range(values.shape[1]):
            result[:, j] = self.column(values[:, j], j)
        return result
