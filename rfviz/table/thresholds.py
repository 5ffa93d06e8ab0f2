"""Comparing results with a threshold, when some are known only to lie beyond a limit."""

import numpy as np

from rfviz.table.table import ABOVE, BELOW, Column

_ROUNDING = 1e-14  # a spreadsheet's 0.30000000000000004 is not over 0.3


def breaches(
    column: Column, rows: np.ndarray | slice, highest: float, lowest: float = np.nan
) -> np.ndarray:
    """Mark the results outside the limits. A non-detect under a higher limit is not counted."""
    values = column.values[rows]
    values = np.where(np.isclose(values, highest, _ROUNDING, 0), highest, values)
    censored = column.censored[rows]
    over = np.where(censored == ABOVE, values >= highest, (censored != BELOW) & (values > highest))
    return over | ((censored != ABOVE) & (values < lowest))
