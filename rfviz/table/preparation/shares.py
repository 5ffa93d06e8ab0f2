"""Columns as shares of their total, once each is in a common unit."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace

import numpy as np

from rfviz.table.table import BELOW, Column


@dataclass(frozen=True)
class Term:
    column: str
    factor: float  # from the column's unit to the common one
    is_major: bool = True  # a minor one that was not measured counts as none

    def amounts(self, columns: Mapping[str, Column]) -> np.ndarray:
        """Return the column in the common unit. A non-detect counts as none."""
        values = np.full(len(next(iter(columns.values())).values), np.nan)
        if column := columns.get(self.column):
            values = np.where(column.censored == BELOW, 0, column.values.clip(0, 1e100))
        return values * self.factor if self.is_major else np.nan_to_num(values * self.factor)


@dataclass(frozen=True)
class Composition:
    """Parts that add up to 100%. Each becomes a column, and is the sum of its terms."""

    parts: dict[str, tuple[Term, ...]]
    note: str = ""  # says that they were added

    @property
    def sources(self) -> list[str]:
        return [term.column for terms in self.parts.values() for term in terms]

    def amounts(self, columns: Mapping[str, Column]) -> dict[str, np.ndarray]:
        parts = self.parts.items()
        return {name: np.sum([t.amounts(columns) for t in terms], axis=0) for name, terms in parts}

    def percentages(self, columns: Mapping[str, Column]) -> dict[str, np.ndarray]:
        amounts = self.amounts(columns)
        total = np.sum(list(amounts.values()), axis=0)
        return {name: 100 * x / np.where(total > 0, total, np.nan) for name, x in amounts.items()}


def share_columns(
    compositions: Iterable[Composition], columns: Mapping[str, Column]
) -> dict[str, Column]:
    """Return a column for each part of the compositions."""
    result = {}
    for composition in compositions if columns else ():
        for name, shares in composition.percentages(columns).items():
            flags = np.zeros(len(shares), np.int8)
            column = Column(name, "number", None, shares.round(2), flags, unit="%", part="derived")
            result[name] = replace(column, cells=column.texts())
    return result
