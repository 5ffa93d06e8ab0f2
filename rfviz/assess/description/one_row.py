"""Why one row is in its cluster."""

import numpy as np
import pandas as pd

from rfviz.core.forest.growing import Forest
from rfviz.table.features import Features, Variable
from rfviz.table.reported import Reported, ReportedTable

N_NEIGHBOURS = 8
MAX_MATCHES = 200
MAX_COLUMNS = 200
RARE = 0.04
CLEAR = 2.0  # a value this many times commoner in one cluster than in the other points to it


def search(row_names: np.ndarray, query: str) -> list[int]:
    """Rows whose name contains `query`: first those that it spells exactly, then but for case."""
    names, wanted = pd.Series(row_names, dtype="str"), query.strip()
    lower = names.str.lower()
    tests = (
        names == wanted,
        lower == wanted.lower(),
        lower.str.contains(wanted.lower(), regex=False),
    )
    return pd.unique(np.concatenate([np.flatnonzero(test) for test in tests]))[
        :MAX_MATCHES
    ].tolist()


def neighbours(forest: Forest, filled: Features, row: int) -> tuple[np.ndarray, np.ndarray]:
    """The nearest rows' positions among the rows in use, and their proximities."""
    leaves = forest.leaves(forest.grid.rows(filled.values[[row]]))
    proximity = (forest.proximity.leaves == leaves).mean(axis=1)
    proximity[forest.fitted == row] = 0
    nearest = np.argsort(-proximity, kind="stable")[:N_NEIGHBOURS]
    nearest = nearest[proximity[nearest] > 0]
    return forest.fitted[nearest], proximity[nearest]


def evidence(
    features: Features, shown: ReportedTable, labels: np.ndarray, row: int, other: int
) -> pd.DataFrame:
    """The row's values beside its own cluster's and cluster `other`'s, most telling first."""
    own = labels == labels[row]
    own[row] = False
    sides = (own, labels == other)
    readings = [
        _reading(variable, values[row], *(values[rows & ~np.isnan(values)] for rows in sides))
        for variable, values in zip(features.variables, features.values.T, strict=True)
    ]
    lines = []
    for j in np.argsort([-telling for _, telling in readings], kind="stable")[:MAX_COLUMNS]:
        column = shown[features.names[j]]
        value, usual = (
            column.variable.show(column.values[row]),
            (_usual(column.of(s)) for s in sides),
        )
        lines.append((column.variable.title, value, *usual, readings[j][0]))
    return pd.DataFrame(lines, columns=["column", "value", "own", "other", "reading"])


def _reading(
    variable: Variable, value: float, own: np.ndarray, other: np.ndarray
) -> tuple[str, float]:
    """What one value says, and how telling it is."""
    if np.isnan(value):
        return "missing, so filled in", 0.0
    if not (len(own) and len(other)):
        return "", 0.0
    at_home, there = (_ordinariness(variable, value, side) for side in (own, other))
    weight = float(np.log(at_home / there))
    if abs(weight) >= np.log(CLEAR):
        return "pulls it to its cluster" if weight > 0 else "points to the other", abs(weight)
    return ("unusual for its cluster", 1.0) if at_home < RARE else ("", abs(weight))


def _ordinariness(variable: Variable, value: float, others: np.ndarray) -> float:
    """The share of `others` with this level, or twice the share that lie this far out."""
    if variable.is_nominal:
        matches = (others == value).sum()
    else:
        matches = min(2 * min((others <= value).sum(), (others >= value).sum()), len(others))
    return max(matches / len(others), RARE / 2)


def _usual(column: Reported) -> str:
    if column.variable.is_nominal:
        return column.typical
    low, high = map(column.variable.show, column.quantiles([0.05, 0.95]))
    return low if low == high else f"{low} to {high}"
