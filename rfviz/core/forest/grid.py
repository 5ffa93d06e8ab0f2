"""Numbers as the trees see them. This is rfviz's own.

Trees work in float32, so each number is moved to a grid of whole numbers that keeps its relative
position and gives every distinct fitted value a step of its own.
"""

import numpy as np

from rfviz.core.compiled import Doubles, DoubleTable, FloatTable, Longs, kernel
from rfviz.core.parallel import in_threads
from rfviz.core.scaling import log_scaled

STEPS = 2**23  # float32 holds every whole number up to twice this
CELLS_PER_TASK = 500_000


class SplitGrid:
    def __init__(
        self, fitted: np.ndarray, n_levels: np.ndarray, log_scales: np.ndarray | float = 0.0
    ) -> None:
        """Lay the grid over `fitted`, which is filled. Unordered levels keep their codes."""
        self._n_levels = n_levels
        self._knots = np.array(fitted.T, dtype=float, order="C")
        self._knots.sort(axis=1)
        self._steps = np.round(log_scaled(self._knots.T, log_scales).T * STEPS).astype(np.float32)
        self._steps[:, 1:] += np.cumsum(self._knots[:, 1:] > self._knots[:, :-1], axis=1)
        # A power of two scales exactly, and keeps the slopes between knots finite.
        self._sizes = 2.0 ** (np.frexp(np.abs(self._knots[:, [0, -1]]).max(axis=1))[1] - 1)
        self._knots /= self._sizes[:, None]

    def column(self, values: np.ndarray, j: int) -> np.ndarray:
        return self._placed(values[:, None], slice(j, j + 1))[:, 0]

    def rows(self, values: np.ndarray) -> np.ndarray:
        size = max(1, CELLS_PER_TASK // values.shape[1])
        parts = (values[i : i + size] for i in range(0, max(len(values), 1), size))
        return np.concatenate(list(in_threads(self._placed, parts)))

    def _placed(self, values: np.ndarray, columns: slice = slice(None)) -> np.ndarray:
        parts = self._sizes, self._knots, self._steps, self._n_levels
        return _interpolated(values.T, *(part[columns] for part in parts))


@kernel
def _interpolated(
    columns: DoubleTable, sizes: Doubles, knots: DoubleTable, steps: FloatTable, n_levels: Longs
) -> np.ndarray:
    """Interpolate as `np.interp` does, to the last digit: saved thresholds were set on that."""
    result = np.empty((columns.shape[1], len(columns)), np.float32)
    for j in range(len(columns)):
        for i in range(columns.shape[1]):
            value = max(columns[j, i] / sizes[j], knots[j, 0])
            last = 0  # a binary search for the last knot up to the value
            span = knots.shape[1]
            while span > 1:
                last += span // 2 * (knots[j, last + span // 2] <= value)
                span -= span // 2
            step = np.float64(steps[j, last])
            if last + 1 < knots.shape[1] and value > knots[j, last]:
                slope = (steps[j, last + 1] - step) / (knots[j, last + 1] - knots[j, last])
                step += slope * (value - knots[j, last])
            result[i, j] = columns[j, i] if n_levels[j] else step
    return result
