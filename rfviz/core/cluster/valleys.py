"""Do the rows thin out between two sets, or is their border a cut through one cloud?

The sets are seen along the line that best tells them apart. This is rfviz's own.
"""

from typing import Literal

import numpy as np
from scipy.special import bdtr

from rfviz.core.scaling import sorted_quantile

BorderKind = Literal["cut", "dip", "gap"]

FEWEST_ROWS = 10  # fewer are outliers, not a group
N_FOLDS = 4  # each is placed on the line that the others give
N_STEPS = 6  # between the sets' nearer quartiles; every run of them is tested
LEVEL = 0.01  # for each run; together they err under 5% of the time, as the tests measure
NEARLY_EMPTY = 0.1  # of the density of the sparser set
REMOTE = (3.5, 5.0)  # standard deviations; the halves of an even cloud are 3.5 apart
_RUNS = np.triu_indices(N_STEPS + 1, 1)  # the first and last edge of each


class Valley:
    """Two sets of points on their discriminant, and the stretches between their middle halves."""

    def __init__(self, first: np.ndarray, second: np.ndarray) -> None:
        self.first, self.second = map(np.sort, _along_discriminant(first, second))
        low, start = (sorted_quantile(self.first, share) for share in (0.25, 0.75))
        stop, high = (sorted_quantile(self.second, share) for share in (0.25, 0.75))
        edges = np.linspace(start, max(start, stop), N_STEPS + 1)
        left, right = _RUNS
        beyond = len(first) - self.first.searchsorted(edges, "right")
        before = self.second.searchsorted(edges)
        self._inside = beyond[left] - beyond[right] + before[right] - before[left]
        # With the rows on a stretch's wrong side too, so that only the border itself can be empty.
        self._counts = beyond[left] + before[right]
        # Each stretch is compared with the middle half of either set.
        self._halves = np.array([len(first), len(second)]) // 2
        lengths = edges[right] - edges[left]
        self._widths = lengths[:, None] / np.maximum([start - low, high - stop], 1e-9)
        self._expected = (self._widths * self._halves).min(axis=1)

    def is_thinner(self, share: float, spare: int = 0) -> bool:
        """Return whether a stretch, with `spare` more rows, is under this `share` as dense."""
        return bool((self._inside + spare < share * self._expected).any())

    def p_values(self, share: float) -> np.ndarray:
        """Test, by the binomial, that each stretch is under this `share` as dense as both sets."""
        odds = share * self._widths
        counts = self._counts[:, None]
        return bdtr(counts, counts + self._halves, odds / (odds + 1)).max(axis=1)

    def dips(self, level: float = LEVEL) -> bool:
        """Return whether the rows thin out.

        A small, remote set has too few rows for the test. The farther it is, the less is asked.
        """
        luck = 1 + FEWEST_ROWS / (len(self.first) + len(self.second))  # a few rows part by chance
        spread = luck * max(self.first.std(), self.second.std(), 1e-9)
        share = np.interp((self.second.mean() - self.first.mean()) / spread, REMOTE, (0, 1))
        return self.is_thinner(share, spare=1) or bool((self.p_values(1) < level).any())

    def kind(self, level: float = LEVEL) -> BorderKind:
        is_empty = self._counts < NEARLY_EMPTY * self._expected
        if (is_empty & (self.p_values(0.5) < level)).any():
            return "gap"
        return "dip" if self.dips(level) else "cut"


def _along_discriminant(*sets: np.ndarray) -> list[np.ndarray]:
    """Project two sets on Fisher's discriminant, on which their means are at 0 and 1.

    With few rows per axis, a line fitted to any two sets parts them, so each fold of the rows is
    placed on the line of the other folds.
    """
    sizes, (origins, ends), scatters = zip(*map(_without_each_fold, sets), strict=True)
    n_rows = np.add(*sizes)[:, None, None]
    spreads = np.add(*scatters) / n_rows
    ridges = 2 * np.trace(spreads, axis1=1, axis2=2)[:, None, None] / n_rows + 1e-9
    steps = (ends - origins)[:, :, None]
    lines = np.linalg.solve(spreads + ridges * np.eye(origins.shape[1]), steps)
    lines = (lines / np.maximum(steps.mT @ lines, 1e-9))[:, :, 0]
    offsets = (origins * lines).sum(axis=1)
    on_every_line = [points @ lines.T - offsets for points in sets]
    return [x[np.arange(len(x)), np.arange(len(x)) % N_FOLDS] for x in on_every_line]


def _without_each_fold(points: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Return, per fold left out, the other rows' number, mean, and scatter matrix."""
    n_rows, n_axes = points.shape
    centre = points.mean(axis=0, dtype=float)
    padded = np.zeros((n_rows + -n_rows % N_FOLDS, n_axes))
    padded[:n_rows] = points - centre
    folds = padded.reshape(-1, N_FOLDS, n_axes).swapaxes(0, 1)
    sizes = n_rows - (n_rows - np.arange(N_FOLDS) + N_FOLDS - 1) // N_FOLDS
    shifts = -folds.sum(axis=1) / sizes[:, None]
    squares = folds.mT @ folds
    about_mean = squares.sum(axis=0) - squares - np.einsum("f,fa,fb->fab", sizes, shifts, shifts)
    return sizes, centre + shifts, about_mean
