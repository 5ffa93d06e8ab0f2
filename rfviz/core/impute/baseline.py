"""The median or mode, from which every method starts, and how far a round has moved from it."""

from dataclasses import dataclass

import numpy as np

from rfviz.table.features import Features


def typical_values(features: Features) -> np.ndarray:
    """Per column, the median of a number or the mode of a category."""
    ordered, counts = np.sort(features.values, axis=0), features.n_observed  # gaps come last
    low, high = np.take_along_axis(ordered, np.array([(counts - 1) // 2, counts // 2]), axis=0)
    result = np.where(low == high, low, low / 2 + high / 2)
    for j, variable in enumerate(features.variables):
        if variable.levels:
            result[j] = np.bincount(ordered[: counts[j], j].astype(int)).argmax()
        elif low[j] != high[j]:
            result[j] = variable.snap(result[[j]])[0]
    return result


def fill_typical(features: Features) -> np.ndarray:
    return np.where(features.gaps, typical_values(features), features.values)


@dataclass(frozen=True)
class Change:
    """How much the filled cells moved in one round. NaN where there are none of that kind."""

    numbers: float  # root mean square, in each column's standard deviations
    categories: float  # share that changed level


def change(features: Features, old: np.ndarray, new: np.ndarray) -> Change:
    """Between two sets of values for the gaps, in row order."""
    is_category = np.array([bool(variable.levels) for variable in features.variables])
    columns, scale = np.nonzero(features.gaps)[1], features.standardiser
    size = scale.magnitude[columns]
    moves = ((new / size - old / size) / scale.deviation[columns])[~is_category[columns]]
    switches = (old != new)[is_category[columns]]
    return Change(
        float(np.sqrt(np.mean(moves**2))) if len(moves) else np.nan,
        float(switches.mean()) if len(switches) else np.nan,
    )
