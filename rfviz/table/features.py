"""Columns as a `Dataset` of finite numbers, with the names and units that read them back."""

import re
import sys
from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import compress
from typing import Any, Self

import numpy as np
import pandas as pd

from rfviz import text
from rfviz.core.dataset import WHOLE_FROM, Dataset, Encoding, Floor
from rfviz.table.censoring import apply_floor, find_floor
from rfviz.table.reading.levels import level_finder
from rfviz.table.table import ABOVE, BELOW, Column, ColumnInfo

MAX_DECIMALS = 6


@dataclass(frozen=True)
class Variable(ColumnInfo):
    """How one column is coded. Its `levels` are those in use, in the order of their codes."""

    title: str = ""
    is_date: bool = False
    decimals: int | None = None  # None if there are more than MAX_DECIMALS
    extremes: tuple[float, float] = (0.0, 0.0)  # a little beyond all finite values
    floor: Floor | None = None
    ceiling: Floor | None = None  # the floor of the negated values

    @property
    def is_nominal(self) -> bool:
        return bool(self.levels) and not self.ordered

    @property
    def is_year(self) -> bool:
        named = re.search(r"(?i)year|yr\b|jahr|ann[ée]e|año", self.name)
        earliest, latest = (1_000, 3_000) if named else (1_850, 2_080)
        low, high = self.extremes
        return self.decimals == 0 and not self.unit and earliest < low < high < latest

    @property
    def encoding(self) -> Encoding:
        return Encoding(len(self.levels), self.ordered, self.decimals, self.floor, self.ceiling)

    @property
    def bounds(self) -> list[tuple[int, Floor]]:
        """The floor with a sign of 1 and the ceiling with -1. Their cells are censored `-sign`."""
        return [(sign, bound) for sign, bound in ((1, self.floor), (-1, self.ceiling)) if bound]

    def show_with_unit(self, value: float) -> str:
        return f"{self.show(value)} {self.unit}".strip()

    def censored_text(self, value: float) -> str | None:
        """Return text such as `<0.01` for a value that only stands in for a non-detect."""
        if self.floor and value < self.floor.limit:
            return f"<{self.floor.limit:.10g}"
        if self.ceiling and -value < self.ceiling.limit:
            return f">{-self.ceiling.limit:.10g}"
        return None

    def show(self, value: float) -> str:
        """Return a value as text for reading, not for export: long numbers are rounded."""
        if np.isnan(value):
            return ""
        if self.levels:
            return self.levels[int(value)]
        if self.is_date:
            return str(np.datetime64(int(value), "D"))
        return self.censored_text(value) or (f"{value:.6g}" if self.is_year else text.number(value))

    def exact(self, value: float) -> str:
        """Return a value as text with all its digits, for export."""
        if self.levels or self.is_date or self.censored_text(value):
            return self.show(value)
        return repr(float(value) + 0.0).removesuffix(".0")


@dataclass(frozen=True, eq=False)
class Features(Dataset):
    """The rows and columns in use, with their names."""

    variables: tuple[Variable, ...]
    notes: tuple[str, ...] = ()

    @classmethod
    def of(
        cls, variables: Sequence[Variable], values: np.ndarray, notes: tuple[str, ...] = ()
    ) -> "Features":
        return cls(values, tuple(v.encoding for v in variables), tuple(variables), notes)

    @cached_property
    def names(self) -> list[str]:
        return [variable.name for variable in self.variables]

    def columns(self, keep: Sequence[bool] | np.ndarray) -> Self:
        return replace(super().columns(keep), variables=tuple(compress(self.variables, keep)))

    def beside(self, other: "Features") -> "Features":
        values = np.hstack([self.values, other.values]) if other.variables else self.values
        return Features.of(self.variables + other.variables, values)

    def column(self, name: str) -> tuple[Variable, np.ndarray]:
        j = self.names.index(name)
        return self.variables[j], self.values[:, j]

    def select(self, names: Collection[str]) -> "Features":
        """Return the columns named, in their present order."""
        wanted = set(names)
        keep = [name in wanted for name in self.names]
        return self if all(keep) else self.columns(keep)

    def without(self, name: str | None) -> "Features":
        return self.select([other for other in self.names if other != name])


def encode(columns: Sequence[Column], rows: np.ndarray, *, common_limits: bool = True) -> Features:
    """Return these rows of the columns as numbers, with how each column was coded."""
    values = np.empty((len(rows), len(columns)), order="F")
    variables = []
    merged = []
    for j, column in enumerate(columns):
        variable = _describe(column, rows, common_limits)
        values[:, j] = encode_as(variable, column, rows)
        variables.append(variable)
        for sign, bound in variable.bounds:
            if n_hidden := int((sign * column.exact_values(rows) < bound.limit).sum()):
                shown = variable.show(sign * bound.stand_in)
                merged.append(f"{text.count(n_hidden, 'value')} of {column.name} as {shown}")
    note = (
        "So that detection limits cannot form clusters, the forests see "
        f"{text.listing(merged, most=12)}. Profiles show the values as reported."
    )
    return Features.of(variables, values, (note,) if merged else ())


def encode_as(variable: Variable, column: Column, rows: np.ndarray) -> np.ndarray:
    """Code a column as `variable` says. A level that it does not know is missing."""
    if variable.levels:
        find = level_finder(variable.levels)
        code: dict[str | None, int] = {level: i for i, level in enumerate(variable.levels)}
        _, first, inverse = np.unique(column.values[rows], return_index=True, return_inverse=True)
        codes = [code.get(find(level), np.nan) for level in column.shown(rows[first])]
        return np.array(codes, dtype=float)[inverse]
    values = _finite(column.values[rows], variable.extremes)
    low, high = variable.extremes
    for sign, bound, extreme in ((1, variable.floor, low), (-1, variable.ceiling, high)):
        beyond = column.censored[rows] == -sign
        if bound:
            values = sign * apply_floor(sign * values, beyond, bound)
        elif beyond.any():  # new rows have the column's first such cells
            halfway = values - sign * np.minimum(np.abs(values), np.abs(values - extreme)) / 2
            values = np.where(beyond, np.nan_to_num(halfway, nan=extreme), values)
    return values


def _describe(column: Column, rows: np.ndarray, common_limits: bool) -> Variable:
    info: dict[str, Any] = column.info() | {"title": column.title, "is_date": column.kind == "date"}
    values = column.values[rows]
    if column.levels or _is_yes_or_no(column):
        # Coded in order of appearance, so that respelling a level cannot change a result.
        seen = pd.unique(values[~np.isnan(values)]).astype(int)
        names = column.levels or ("0", "1")
        info["levels"] = tuple(names[i] for i in (np.sort(seen) if column.ordered else seen))
        return Variable(**info)
    extremes = _extremes(values[np.isfinite(values)])
    values = _finite(values, extremes)
    measured = values[column.exact[rows]]
    below, above = (values[column.censored[rows] == side] for side in (BELOW, ABOVE))
    return Variable(
        **info,
        decimals=decimals_of(measured),
        extremes=extremes,
        floor=find_floor(measured, below, common=common_limits) if len(below) else None,
        ceiling=find_floor(-measured, -above, common=common_limits) if len(above) else None,
    )


def _is_yes_or_no(column: Column) -> bool:
    """Return whether a column is all 0 and 1: a category in a file, and so in a DataFrame too."""
    values = column.observed
    both = len(values) and values.min() == 0 and values.max() == 1
    return bool(both and not column.censored.any() and np.isin(values, (0, 1)).all())


def _extremes(finite: np.ndarray) -> tuple[float, float]:
    low, high = (float(finite.min()), float(finite.max())) if len(finite) else (0.0, 0.0)
    margin = high / 10 - low / 10 or abs(high) / 10 or 1.0
    return max(low - margin, -sys.float_info.max), min(high + margin, sys.float_info.max)


def _finite(values: np.ndarray, extremes: tuple[float, float]) -> np.ndarray:
    return np.where(np.isinf(values), np.where(values < 0, *extremes), values)


def decimals_of(values: np.ndarray) -> int | None:
    """Return the decimals that the values need, or None if it is over MAX_DECIMALS."""
    small = values[np.abs(values) < WHOLE_FROM]
    return next((d for d in range(MAX_DECIMALS + 1) if (small.round(d) == small).all()), None)
