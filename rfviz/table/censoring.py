"""Non-detects: numbers that stand in for them, and how they compare with a threshold."""

import numpy as np

from rfviz.core.dataset import Floor
from rfviz.table.table import ABOVE, BELOW, Column

# A limit becomes the column's own if at least this many cells were reported under it or a higher
# one, and they number at least this share of the measured values that it would hide.
MIN_CELLS = 3
MIN_SHARE_OF_HIDDEN = 0.1
_ROUNDING = 1e-14  # a spreadsheet's 0.30000000000000004 is not over 0.3


def find_floor(measured: np.ndarray, limits: np.ndarray, *, common: bool) -> Floor:
    """Return the highest limit in regular use; a rare, diluted sample must not flatten a column."""
    measured = np.sort(measured)
    known = np.sort(limits[~np.isnan(limits)])
    lowest = np.concatenate([measured[:1], known[:1]])
    limit = lowest.min() if len(lowest) else 1.0
    if common and len(known):
        n_reported = len(known) - np.searchsorted(known, known)
        n_hidden = np.searchsorted(measured, known)
        regular = (n_reported >= MIN_CELLS) & (n_reported >= MIN_SHARE_OF_HIDDEN * n_hidden)
        limit = known[regular | (n_hidden == 0)].max(initial=limit)
    # Half the limit is the convention, but on a scale such as pH that would be far too remote.
    spread = measured[-1] / 2 - measured[0] / 2 if len(measured) else 0.0
    step = min((size for size in (abs(limit) / 2, spread / 2) if size > 0), default=1.0)
    stand_in = float(limit - step)
    known_values = np.concatenate([np.full(int((~(limits > limit)).sum()), stand_in), measured])
    marks = np.quantile(np.append(known_values, stand_in), np.linspace(0, 1, 41), method="lower")
    return Floor(float(limit), stand_in, tuple(np.where(marks < limit, stand_in, marks).tolist()))


def apply_floor(values: np.ndarray, below: np.ndarray, floor: Floor) -> np.ndarray:
    """Put stand-ins under the floor. `values` holds the limit, or NaN, where `below` is set."""
    diluted = below & (values > floor.limit)
    result = np.where(below | (values < floor.limit), floor.stand_in, values)
    # Under a rare high limit all that is known is "less": take the middle of what is less.
    n_less = np.searchsorted(floor.marks, values[diluted])
    result[diluted] = np.take(floor.marks, (n_less - 1) // 2)
    return result


def breaches(
    column: Column, rows: np.ndarray | slice, highest: float, lowest: float = np.nan
) -> np.ndarray:
    """Mark the results outside the limits. A non-detect under a higher limit is not counted."""
    values = column.values[rows]
    values = np.where(np.isclose(values, highest, _ROUNDING, 0), highest, values)
    censored = column.censored[rows]
    over = np.where(censored == ABOVE, values >= highest, (censored != BELOW) & (values > highest))
    return over | ((censored != ABOVE) & (values < lowest))
