"""Why one row is in its cluster."""

import numpy as np
import pandas as pd

from rfviz.data.features import Features, Variable
from rfviz.explain.profiles import typical
from rfviz.explain.traits import quantiles
from rfviz.forest.growing import Forest

N_NEIGHBOURS = 8
MAX_MATCHES = 200
RARE = 0.04
CLEAR = 2.0  # a value this many times commoner in one cluster than in the other points to it


def search(row_names: np.ndarray, query: str) -> list[int]:
    """Rows whose name contains `query`, exact matches first."""
    names, wanted = pd.Series(row_names, dtype="str").str.lower(), query.strip().lower()
    exact = (names == wanted).to_numpy()
    partial = names.str.contains(wanted, regex=False).to_numpy() & ~exact
    return np.concatenate([np.flatnonzero(exact), np.flatnonzero(partial)])[:MAX_MATCHES].tolist()


def neighbours(forest: Forest, filled: Features, row: int) -> tuple[np.ndarray, np.ndarray]:
    """The nearest rows' positions among the rows in use, and their proximities."""
    leaves = forest.leaves(filled.select(forest.features.names).values[[row]])
    proximity = (forest.proximity.leaves == leaves).mean(axis=1)
    proximity[forest.fitted == row] = 0
    nearest = np.argsort(-proximity, kind="stable")[:N_NEIGHBOURS]
    nearest = nearest[proximity[nearest] > 0]
    return forest.fitted[nearest], proximity[nearest]


def evidence(observed: Features, labels: np.ndarray, row: int, other: int) -> pd.DataFrame:
    """The row's values beside its own cluster's and cluster `other`'s, most telling first."""
    own = labels == labels[row]
    own[row] = False
    lines = []
    for variable, values in zip(observed.variables, observed.values.T, strict=True):
        value = values[row]
        sides = [values[rows & ~np.isnan(values)] for rows in (own, labels == other)]
        weight, reading = 0.0, "missing, so filled in" if np.isnan(value) else ""
        if not np.isnan(value) and all(map(len, sides)):
            at_home, there = (_ordinariness(variable, value, side) for side in sides)
            weight = float(np.log(at_home / there))
            if at_home < RARE:
                reading = "unusual for its cluster"
            if abs(weight) >= np.log(CLEAR):
                reading = "pulls it to its cluster" if weight > 0 else "points to the other"
        usual = [_usual(variable, side) for side in sides]
        lines.append((variable.title, variable.show(value), *usual, reading, weight))
    table = pd.DataFrame(lines, columns=["column", "value", "own", "other", "reading", "weight"])
    telling = table.pop("weight").abs().where(table["reading"] != "unusual for its cluster", 1)
    return table.loc[telling.sort_values(ascending=False, kind="stable").index]


def _ordinariness(variable: Variable, value: float, others: np.ndarray) -> float:
    """The share of `others` with this level, or twice the share that lie this far out."""
    if variable.is_nominal:
        matches = (others == value).sum()
    else:
        matches = min(2 * min((others <= value).sum(), (others >= value).sum()), len(others))
    return max(matches / len(others), RARE / 2)


def _usual(variable: Variable, values: np.ndarray) -> str:
    if variable.is_nominal or not len(values):
        return typical(variable, values)
    low, high = map(variable.show, quantiles(values, [0.05, 0.95]))
    return low if low == high else f"{low} to {high}"
