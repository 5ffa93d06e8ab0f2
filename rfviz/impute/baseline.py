"""The median or mode, from which every method starts, and how far a round has moved from it."""

from dataclasses import dataclass

import numpy as np

from rfviz.data.features import Features
from rfviz.data.scaling import Standardiser, median


def typical_values(features: Features) -> np.ndarray:
    """Per column, the median of a number or the mode of a category."""
    result = np.empty(len(features.variables))
    for j, variable in enumerate(features.variables):
        observed = features.values[~features.gaps[:, j], j]
        if variable.levels:
            result[j] = np.bincount(observed.astype(int)).argmax()
        else:
            result[j] = variable.snap(np.array([median(observed)]))[0]
    return result


def fill_typical(features: Features) -> np.ndarray:
    return np.where(features.gaps, typical_values(features), features.values)


@dataclass(frozen=True)
class Change:
    """How much the filled cells moved in one round. NaN where there are none of that kind."""

    numbers: float  # root mean square, in each column's standard deviations
    categories: float  # share that changed level


def change(features: Features, before: np.ndarray, after: np.ndarray) -> Change:
    squares, switches = [], []
    for j in np.flatnonzero(features.gaps.any(axis=0)):
        old, new = before[features.gaps[:, j], j], after[features.gaps[:, j], j]
        if features.variables[j].levels:
            switches.append(old != new)
        else:
            scale = Standardiser.of(features.values[:, j])
            squares.append((scale.scores(new) - scale.scores(old)) ** 2)
    return Change(
        float(np.sqrt(np.concatenate(squares).mean())) if squares else np.nan,
        float(np.concatenate(switches).mean()) if switches else np.nan,
    )
