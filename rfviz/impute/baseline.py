"""The median or mode, from which every method starts, and how far a round has moved from it."""

from dataclasses import dataclass

import numpy as np

from rfviz.data.features import Features


def typical_values(features: Features) -> np.ndarray:
    """Per column, the median of a number or the mode of a category."""
    result = np.empty(len(features.variables))
    for j, variable in enumerate(features.variables):
        observed = features.values[~features.gaps[:, j], j]
        if variable.levels:
            result[j] = np.bincount(observed.astype(int)).argmax()
        else:
            result[j] = variable.snap(np.median(observed / 2, keepdims=True) * 2)[0]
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
