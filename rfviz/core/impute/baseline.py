"""The median or mode, from which every imputer starts, and how far a round has moved the values.

The two measures of change are after Stekhoven and Bühlmann (2012).
"""

from dataclasses import dataclass

import numpy as np

from rfviz.core.dataset import Dataset


def fill_typical(data: Dataset, new: np.ndarray | None = None) -> np.ndarray:
    """Fill the data, or else `new` rows, with its median of a number or mode of a category."""
    counts = data.n_observed
    ordered = np.sort(data.values, axis=0)  # missing values come last
    low, high = np.take_along_axis(ordered, np.array([(counts - 1) // 2, counts // 2]), axis=0)
    typical = np.where(low == high, low, low / 2 + high / 2)
    for j, encoding in enumerate(data.encodings):
        if encoding.n_levels:
            typical[j] = np.bincount(ordered[: counts[j], j].astype(int)).argmax()
        elif low[j] != high[j]:
            typical[j] = encoding.snap(typical[[j]])[0]
    values = data.values if new is None else new
    return np.where(np.isnan(values), typical, values)


@dataclass(frozen=True)
class Change:
    """How much the filled cells moved in one round. NaN where there are none of that kind."""

    numbers: float  # root mean square, in each column's standard deviations
    categories: float  # share that changed level


def change(data: Dataset, old: np.ndarray, new: np.ndarray) -> Change:
    """Measure the change between two sets of values for the missing cells, in row order."""
    columns = np.nonzero(data.missing)[1]
    is_category = data.is_category[columns]
    size = data.standardiser.magnitude[columns]
    moves = ((new / size - old / size) / data.standardiser.deviation[columns])[~is_category]
    switches = (old != new)[is_category]
    return Change(
        float(np.sqrt(np.mean(moves**2))) if len(moves) else np.nan,
        float(switches.mean()) if len(switches) else np.nan,
    )
