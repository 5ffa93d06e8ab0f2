"""The median or mode, from which every method starts, and how far a round has moved from it."""

from dataclasses import dataclass

import numpy as np

from rfviz.core.dataset import Dataset


def typical_values(data: Dataset) -> np.ndarray:
    """Per column, the median of a number or the mode of a category."""
    ordered, counts = np.sort(data.values, axis=0), data.n_observed  # gaps come last
    low, high = np.take_along_axis(ordered, np.array([(counts - 1) // 2, counts // 2]), axis=0)
    result = np.where(low == high, low, low / 2 + high / 2)
    for j, encoding in enumerate(data.encodings):
        if encoding.n_levels:
            result[j] = np.bincount(ordered[: counts[j], j].astype(int)).argmax()
        elif low[j] != high[j]:
            result[j] = encoding.snap(result[[j]])[0]
    return result


def fill_typical(data: Dataset) -> np.ndarray:
    return np.where(data.missing, typical_values(data), data.values)


@dataclass(frozen=True)
class Change:
    """How much the filled cells moved in one round. NaN where there are none of that kind."""

    numbers: float  # root mean square, in each column's standard deviations
    categories: float  # share that changed level


def change(data: Dataset, old: np.ndarray, new: np.ndarray) -> Change:
    """Between two sets of values for the gaps, in row order."""
    is_category = data.is_category
    columns, scale = np.nonzero(data.missing)[1], data.standardiser
    size = scale.magnitude[columns]
    moves = ((new / size - old / size) / scale.deviation[columns])[~is_category[columns]]
    switches = (old != new)[is_category[columns]]
    return Change(
        float(np.sqrt(np.mean(moves**2))) if len(moves) else np.nan,
        float(switches.mean()) if len(switches) else np.nan,
    )
