"""Why one row is in its cluster."""

from typing import Literal

import numpy as np
import pandas as pd

from rfviz.core.forest.growing import Forest
from rfviz.table.features import Features, Variable

Reading = Literal["", "missing", "own", "other", "rare"]  # which cluster a value points to, if any
N_NEIGHBOURS = 8
MAX_COLUMNS = 200
RARE = 0.04  # of a cluster's values
CLEAR = 2.0  # a value this many times commoner in one cluster than in the other points to it


def search(row_names: np.ndarray, query: str) -> list[int]:
    """Return the rows with this name, or else with it in another case, or else containing it."""
    names = pd.Series(row_names, dtype="str")
    lower = names.str.lower()
    wanted = query.strip().lower()
    tests = (names == query.strip(), lower == wanted, lower.str.contains(wanted, regex=False))
    return next((np.flatnonzero(test).tolist() for test in tests if wanted and test.any()), [])


def neighbours(forest: Forest, filled: Features, row: int) -> tuple[np.ndarray, np.ndarray]:
    """Return the nearest rows' positions among the rows in use, and their proximities."""
    leaves = forest.leaves(forest.grid.rows(filled.values[[row]]))
    proximity = (forest.proximity.leaves == leaves).mean(axis=1)
    proximity[forest.fitted == row] = 0
    nearest = np.argsort(-proximity, kind="stable")[:N_NEIGHBOURS]
    nearest = nearest[proximity[nearest] > 0]
    return forest.fitted[nearest], proximity[nearest]


def readings(features: Features, row: int, sides: list[np.ndarray]) -> dict[str, Reading]:
    """Return what each of a row's values says, the most telling first.

    `sides` mark the rest of its own cluster, and another cluster.
    """
    evidence = [
        _reading(variable, values[row], *(values[rows & ~np.isnan(values)] for rows in sides))
        for variable, values in zip(features.variables, features.values.T, strict=True)
    ]
    order = np.argsort([-weight for _, weight in evidence], kind="stable")[:MAX_COLUMNS]
    return {features.variables[j].name: evidence[j][0] for j in order}


def _reading(
    variable: Variable, value: float, own: np.ndarray, other: np.ndarray
) -> tuple[Reading, float]:
    """Return what one value says, and its weight of evidence."""
    if np.isnan(value) or not (len(own) and len(other)):
        return "missing" if np.isnan(value) else "", 0.0
    at_home, there = (_ordinariness(variable, value, side) for side in (own, other))
    weight = float(np.log(at_home / there))
    if abs(weight) >= np.log(CLEAR):
        return "own" if weight > 0 else "other", abs(weight)
    return ("rare", 1.0) if at_home < RARE else ("", abs(weight))


def _ordinariness(variable: Variable, value: float, others: np.ndarray) -> float:
    """Return the share of `others` with this level, or twice the share that lie this far out."""
    if variable.is_nominal:
        matches = (others == value).sum()
    else:
        matches = min(2 * min((others <= value).sum(), (others >= value).sum()), len(others))
    return max(matches / len(others), RARE / 2)
