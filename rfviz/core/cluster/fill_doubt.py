"""How much of a row's confidence is owed to the values that were filled in? This is rfviz's own.

Each missing value is filled again, many times, with what similar rows really had there. Similar
means in the values that the row has, so one filled value cannot vouch for another.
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

N_DRAWS = 20
TREES_PER_DRAW = 16
N_DONORS = 1_000
FEWEST_CANDIDATES = 25  # among which one draw takes the nearest
RESTS_BELOW = 0.8  # of the confidence that the filled row would have
CELLS_AT_ONCE = 200_000

Placed = TypeVar("Placed", bound=Placement)


@dataclass(frozen=True, eq=False)
class FillDoubt:
    forest: Forest
    fitted_missing: np.ndarray  # (n_fitted, n_columns)
    fitted_probabilities: np.ndarray  # (n_fitted, k) as if nothing had been filled

    @cached_property
    def _donors(self) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """The donors' values and missing cells by column, and each column's weight."""
        rows = np.random.default_rng(0).permutation(len(self.fitted_missing))[:N_DONORS]
        forest = self.forest
        table = forest.table[rows]
        # Two rows differ by twice the variance of a number, on average, and by 1 in a category.
        spread = np.where(forest.data.n_levels > 0, 0.5, table.var(axis=0, dtype=float))
        weights = np.divide(forest.plan.shown**2, spread, np.zeros(len(spread)), where=spread > 0)
        missing = np.ascontiguousarray(self.fitted_missing[rows].T, np.uint8)
        return np.ascontiguousarray(table.T), missing, weights

    def applied(self, placed: Placed, filled: np.ndarray, missing: np.ndarray) -> Placed:
        """Lower the probabilities of `placed`, the `filled` rows. No row changes its cluster."""
        incomplete = np.flatnonzero(missing.any(axis=1))
        size = max(100, CELLS_AT_ONCE // missing.shape[1])
        probabilities = placed.probabilities.copy()
        on_fills = np.zeros(len(missing), dtype=bool)

        def doubt(start: int) -> None:
            rows = incomplete[start : start + size]
            shift = self._shift(self.forest.grid.rows(filled[rows]), missing[rows])
            fell = shift[np.arange(len(rows)), placed.labels[rows]] < 0
            rows = rows[fell]
            labels = placed.labels[rows]
            after = probabilities[rows] + shift[fell]
            confidence = after[np.arange(len(rows)), labels]
            on_fills[rows] = confidence < RESTS_BELOW * probabilities[rows, labels]
            probabilities[rows] = as_probabilities(after)

        starts = range(0, len(incomplete), size)
        progress.each("Weighing the filled values", doubt, starts, in_threads)
        return replace(placed, probabilities=probabilities, on_fills=on_fills)

    def _shift(self, table: np.ndarray, missing: np.ndarray) -> np.ndarray:
        """Return the (n_rows, k) mean change in the probabilities. Each draw has its own trees."""
        forest = self.forest
        table = np.asfortranarray(table)
        draws = _drawn(table, missing, missing.sum(), forest.data.n_levels, *self._donors)
        n_trees = forest.oob_curves.size  # those that see the columns
        each = min(TREES_PER_DRAW, n_trees)
        firsts = np.linspace(0, n_trees - each, N_DRAWS, dtype=int)
        cells = np.nonzero(missing)
        redrawn = table.copy(order="F")
        shift = np.zeros((len(table), self.fitted_probabilities.shape[1]))
        for first, values in zip(firsts, draws, strict=True):
            redrawn[cells] = values
            trees = range(first, first + each)
            proximity = Proximity(forest.proximity.leaves[:, first : first + each])
            before, after = (
                proximity.times(self.fitted_probabilities, forest.trees.leaves(rows, trees).T)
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
    missing: ByteTable,
    n_cells: int,
    n_levels: Longs,
    donors: FloatTable,
    lacking: ByteTable,
    weights: Floats,
) -> np.ndarray:
    """Return (N_DRAWS, n_cells) values. A draw takes the nearest of its stretch of the donors."""
    n_donors = donors.shape[1]
    cell = 0
    result = np.empty((N_DRAWS, n_cells), np.float32)
    distances = np.empty(n_donors, np.float32)
    stretch = max(n_donors // N_DRAWS, min(n_donors // 3, FEWEST_CANDIDATES))
    for i in range(len(table)):
        for d in range(n_donors):
            distances[d] = 0
        for j in range(len(weights)):
            value = table[i, j]
            most = np.float32(1 if n_levels[j] else np.inf)
            for d in range(0 if missing[i, j] else n_donors):
                distances[d] += weights[j] * min((donors[j, d] - value) ** 2, most)
        for j in range(len(weights)):
            for draw in range(N_DRAWS if missing[i, j] else 0):
                d = draw * n_donors // N_DRAWS
                n_seen = 0
                least = np.inf
                result[draw, cell] = table[i, j]
                while n_seen < stretch or (least == np.inf and n_seen < n_donors):
                    if distances[d] < least and not lacking[j, d]:
                        least = distances[d]
                        result[draw, cell] = donors[j, d]
                    d = d + 1 if d + 1 < n_donors else 0
                    n_seen += 1
            cell += missing[i, j] > 0
    return result
