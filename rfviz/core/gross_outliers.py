"""Gross outliers: the few rows whose values lie far beyond all others, as after a slip of units.

Random thresholds and principal components follow a column's range, so one such row would blind
them. The test is on the spacings at a column's ends, as Dixon's (1950) is. The rest is rfviz's own.
"""

import numpy as np

from rfviz.core.dataset import Dataset
from rfviz.core.scaling import spread_rows

FEWEST_SOUGHT = 5  # at each end of a column; or 1% of the rows, if that is more
MOST_SOUGHT = 25  # more that lie together are a group
ROWS_PER_OUTLIER = 10  # at least, since in a small table a few remote rows are a group too
# The empty stretch before a value, in ranges of the values that precede it.
FAR_IN_ONE = 3.0
FAR_IN_MANY = 0.5
MANY = 1 / 3  # of the columns of numbers, and at least `FEWEST_COLUMNS`
FEWEST_COLUMNS = 3
COLUMNS_PER_CELL = 100  # among so many, one far value does no harm and comes by chance
MOST_COLUMNS = 1_000  # the rules ask for shares of the columns, which a sample shows


def gross_outliers(data: Dataset) -> dict[int, int]:
    """Return the outlying rows, the most remote first, each with the column in which it is so."""
    n_rows = len(data.values)
    numbers = np.flatnonzero(~data.is_category)
    numbers = numbers[spread_rows(len(numbers), MOST_COLUMNS)]
    most = n_rows // ROWS_PER_OUTLIER
    sought = min(np.clip(n_rows // 100, FEWEST_SOUGHT, MOST_SOUGHT), most)
    if not (sought and len(numbers)):
        return {}
    remoteness = np.zeros(n_rows)
    farthest = np.zeros(n_rows, int)
    n_far, n_apart = np.zeros((2, n_rows), int)
    for j in numbers:
        values = data.values[:, j]
        # An amount that is a thousand times too small is far from the others only as a ratio.
        ratios = values if (values < 0).any() else np.log(np.where(values > 0, values, np.nan))
        by_ratio = _spacings(ratios, sought)
        spacings = np.maximum(_spacings(values, sought), by_ratio)
        n_far += spacings > FAR_IN_ONE
        n_apart += by_ratio > FAR_IN_MANY
        farthest[spacings > remoteness] = j
        remoteness = np.maximum(remoteness, spacings)
    in_one = n_far * COLUMNS_PER_CELL >= len(numbers)
    in_many = n_apart >= max(FEWEST_COLUMNS, MANY * len(numbers))
    rows = np.flatnonzero(in_one | in_many)
    rows = rows[np.argsort(-remoteness[rows], kind="stable")[:most]]
    return dict(zip(rows.tolist(), farthest[rows].tolist(), strict=True))


def _spacings(values: np.ndarray, count: int) -> np.ndarray:
    """Return the widest spacing that sets apart each of the `count` values at either end."""
    result = np.zeros(len(values))
    known = np.flatnonzero(~np.isnan(values))
    if len(known) < 4 * count:
        return result
    halves = values / 2  # so that no difference overflows
    parted = known[np.argpartition(halves[known], [count, len(known) - count - 1])]
    for sign, order in ((1, parted), (-1, parted[::-1])):
        outer = order[-count - 1 :]
        outer = outer[np.argsort(sign * halves[outer], kind="stable")]
        above = sign * (halves[outer] - halves[order[count]])
        if above[0] > 0:  # where the other values are all the same, nothing says what is far
            with np.errstate(over="ignore"):
                result[outer[1:]] = np.maximum.accumulate(np.diff(above) / above[:-1])
    return result
