"""How much of a row's confidence is owed to the values that were filled in?

Each gap is filled again, many times, with what similar rows really had there. Similar means in the
values that the row has, so one filled value cannot vouch for another.
"""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import TypeVar

import numpy as np

from rfviz.core import progress
from rfviz.core.cluster.space import Placement, as_probabilities
from rfviz.core.compiled import ByteTable, Floats, FloatTable, Longs, kernel
from rfviz.core.forest.growing import Forest
from rfviz.core.forest.proximity import Proximity
from rfviz.core.parallel import in_threads

N_DRAWS, TREES_PER_DRAW = 20, 16
N_DONORS, FEWEST_CANDIDATES = 1_000, 25  # in all, and among which one draw takes the nearest
RESTS_BELOW = 0.8  # of the confidence that the filled row would have
CELLS_AT_ONCE = 200_000

Placed = TypeVar("Placed", bound=Placement)


@dataclass(frozen=True, eq=False)
class FillDoubt:
    forest: Forest
    fitted_gaps: np.ndarray  # (n_fitted, n_columns)
    fitted_probabilities: np.ndarray  # (n_fitted, k) as if nothing had been filled

    @cached_property
    def _donors(self) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """Their values and gaps column by column, and each column's weight in a distance."""
        rows = np.random.default_rng(0).permutation(len(self.fitted_gaps))[:N_DONORS]
        table, forest = self.forest.table[rows], self.forest
        # Two rows differ by twice the variance of a number, on average, and by 1 in a category.
        spread = np.where(forest.data.n_levels > 0, 0.5, table.var(axis=0, dtype=float))
        weights = np.divide(forest.plan.shown**2, spread, np.zeros(len(spread)), where=spread > 0)
        gaps = np.ascontiguousarray(self.fitted_gaps[rows].T, np.uint8)
        return np.ascontiguousarray(table.T), gaps, weights

    def applied(self, placed: Placed, filled: np.ndarray, gaps: np.ndarray) -> Placed:
        """`placed`, which is of the `filled` rows, with the doubt. No row changes its cluster."""
        incomplete, size = (
            np.flatnonzero(gaps.any(axis=1)),
            max(100, CELLS_AT_ONCE // gaps.shape[1]),
        )
        probabilities, on_fills = placed.probabilities.copy(), np.zeros(len(gaps), dtype=bool)

        def doubt(start: int) -> None:
            rows = incomplete[start : start + size]
            shift = self._shift(self.forest.grid.rows(filled[rows]), gaps[rows])
            fell = shift[np.arange(len(rows)), placed.labels[rows]] < 0
            rows, labels = rows[fell], placed.labels[rows[fell]]
            before, after = probabilities[rows], probabilities[rows] + shift[fell]
            own = np.arange(len(rows)), labels
            on_fills[rows] = after[own] < RESTS_BELOW * before[own]
            probabilities[rows] = as_probabilities(after, labels)

        starts = range(0, len(incomplete), size)
        progress.each("Weighing the filled values", doubt, starts, in_threads)
        return replace(placed, probabilities=probabilities, on_fills=on_fills)

    def _shift(self, table: np.ndarray, gaps: np.ndarray) -> np.ndarray:
        """(n_rows, k) the mean change in the probabilities. Each draw has its own few trees."""
        forest, table = self.forest, np.asfortranarray(table)
        donors, lacking, weights = self._donors
        draws = _drawn(table, gaps, forest.data.n_levels, donors, lacking, weights)
        n_trees = forest.oob_curves.size  # those that see the columns
        each, cells, redrawn = min(TREES_PER_DRAW, n_trees), np.nonzero(gaps), table.copy(order="F")
        shift = np.zeros((len(table), self.fitted_probabilities.shape[1]))
        for first, values in zip(
            np.linspace(0, n_trees - each, N_DRAWS, dtype=int), draws, strict=True
        ):
            trees, redrawn[cells] = range(first, first + each), values
            ours = Proximity(forest.proximity.leaves[:, first : first + each])
            before, after = (
                ours.times(self.fitted_probabilities, forest.trees.leaves(rows, trees).T)
                for rows in (table, redrawn)
            )
            met = before.any(axis=1) & after.any(axis=1)
            shift[met] += _shares(after[met]) - _shares(before[met])
        return shift / N_DRAWS


def _shares(sums: np.ndarray) -> np.ndarray:
    return sums / sums.cumsum(axis=1)[:, -1:]


@kernel
def _drawn(
    table: FloatTable,
    gaps: ByteTable,
    n_levels: Longs,
    donors: FloatTable,
    lacking: ByteTable,
    weights: Floats,
) -> np.ndarray:
    """(N_DRAWS, n_gaps). Each draw has its own stretch of the donors, and takes the nearest."""
    n_gaps, n_donors = 0, donors.shape[1]
    for i in range(len(gaps)):
        for j in range(len(weights)):
            n_gaps += gaps[i, j] > 0
    result, distances, gap = (
        np.empty((N_DRAWS, n_gaps), np.float32),
        np.empty(n_donors, np.float32),
        0,
    )
    stretch = max(n_donors // N_DRAWS, min(n_donors // 3, FEWEST_CANDIDATES))
    for i in range(len(table)):
        for d in range(n_donors):
            distances[d] = 0
        for j in range(len(weights)):
            most, value = np.float32(1 if n_levels[j] else np.inf), table[i, j]
            for d in range(0 if gaps[i, j] else n_donors):
                distances[d] += weights[j] * min((donors[j, d] - value) ** 2, most)
        for j in range(len(weights)):
            for draw in range(N_DRAWS if gaps[i, j] else 0):
                d, n_seen, least = draw * n_donors // N_DRAWS, 0, np.inf
                result[draw, gap] = table[i, j]
                while n_seen < stretch or (least == np.inf and n_seen < n_donors):
                    if distances[d] < least and not lacking[j, d]:
                        least, result[draw, gap] = distances[d], donors[j, d]
                    d, n_seen = (d + 1 if d + 1 < n_donors else 0), n_seen + 1
            gap += gaps[i, j] > 0
    return result
