"""Columns as a matrix of finite numbers and gaps, with what is needed to read them back."""

import re
import sys
from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
import pandas as pd

from rfviz import text
from rfviz.core.parallel import in_threads
from rfviz.core.scaling import Standardiser, sample_rows
from rfviz.table.censoring import Floor, apply_floor, find_floor
from rfviz.table.reading.levels import level_finder
from rfviz.table.table import ABOVE, BELOW, Column

MAX_DECIMALS = 6
_CELLS_PER_BLOCK = 500_000
_WHOLE_FROM = 1e15  # larger floats are whole already, and would overflow when rounded


def without_unit(name: str, unit: str) -> str:
    """`EC` for `EC [µS/cm]`."""
    return (unit and re.sub(rf"\s*[(\[]{re.escape(unit)}[)\]]$", "", name)) or name


@dataclass(frozen=True)
class Variable:
    """How one column is coded."""

    name: str
    title: str
    unit: str = ""
    levels: tuple[str, ...] = ()  # by code; empty for a number
    ordered: bool = False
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
        return (
            self.decimals == 0
            and not self.unit
            and earliest < self.extremes[0] < self.extremes[1] < latest
        )

    @property
    def bare_name(self) -> str:
        return without_unit(self.name, self.unit)

    @property
    def stand_ins(self) -> list[float]:
        """The values that stand for a result beyond a limit."""
        bounds = ((1, self.floor), (-1, self.ceiling))
        return [sign * bound.stand_in for sign, bound in bounds if bound]

    def show_with_unit(self, value: float) -> str:
        return f"{self.show(value)} {self.unit}".strip()

    def censored_text(self, value: float) -> str | None:
        """`<0.01` for a value that only stands in for a non-detect."""
        if self.floor and value < self.floor.limit:
            return f"<{self.floor.limit:.10g}"
        if self.ceiling and -value < self.ceiling.limit:
            return f">{-self.ceiling.limit:.10g}"
        return None

    def show(self, value: float) -> str:
        """A value for reading, not for export: long numbers are rounded."""
        if np.isnan(value):
            return ""
        if self.levels:
            return self.levels[int(value)]
        if self.is_date:
            return str(np.datetime64(int(value), "D"))
        return self.censored_text(value) or (f"{value:.6g}" if self.is_year else text.number(value))

    def exact(self, value: float) -> str:
        """A value with all its digits, for export."""
        if self.levels or self.is_date or self.censored_text(value):
            return self.show(value)
        return repr(float(value) + 0.0).removesuffix(".0")

    def snap(self, values: np.ndarray) -> np.ndarray:
        """Round estimates to values that the column could hold."""
        if self.floor:
            values = np.where(values < self.floor.limit, self.floor.stand_in, values)
        if self.ceiling:
            values = np.where(-values < self.ceiling.limit, -self.ceiling.stand_in, values)
        if self.decimals is None:
            return values
        exact = (values[:, None] == self.stand_ins).any(axis=1)
        return np.where(exact, values, _rounded(values, self.decimals))


@dataclass(frozen=True, eq=False)
class Features:
    """The rows and columns in use."""

    variables: tuple[Variable, ...]
    values: np.ndarray  # (n_rows, n_columns) float64, NaN for a gap
    notes: tuple[str, ...] = ()

    @cached_property
    def gaps(self) -> np.ndarray:
        return np.isnan(self.values)

    @property
    def n_observed(self) -> np.ndarray:
        return (~self.gaps).sum(axis=0)

    @cached_property
    def standardiser(self) -> Standardiser:
        return Standardiser.of(self.values)

    @cached_property
    def ranks(self) -> np.ndarray:
        """Within each column, from 1; 0 for a gap."""

        def ranked(block: np.ndarray) -> np.ndarray:
            return pd.DataFrame(block).rank().fillna(0).to_numpy(np.float32)

        n_blocks = min(self.values.shape[1], self.values.size // _CELLS_PER_BLOCK) or 1
        return np.hstack(list(in_threads(ranked, np.array_split(self.values, n_blocks, axis=1))))

    @cached_property
    def names(self) -> list[str]:
        return [variable.name for variable in self.variables]

    @cached_property
    def n_levels(self) -> np.ndarray:
        """Per column, the number of unordered levels; 0 where values have an order."""
        return np.array([len(v.levels) if v.is_nominal else 0 for v in self.variables], dtype=int)

    def rows(self, rows: np.ndarray) -> "Features":
        return replace(self, values=self.values[rows])

    def sample(self, most: int, rng: np.random.Generator) -> tuple[np.ndarray, "Features"]:
        """Up to `most` rows at random, with their positions; all of them are not copied."""
        rows = sample_rows(len(self.values), most, rng)
        return rows, self if len(rows) == len(self.values) else self.rows(rows)

    def columns(self, keep: Sequence[bool] | np.ndarray) -> "Features":
        variables = tuple(v for v, kept in zip(self.variables, keep, strict=True) if kept)
        return replace(self, variables=variables, values=self.values[:, np.asarray(keep, bool)])

    def beside(self, other: "Features") -> "Features":
        values = np.hstack([self.values, other.values]) if other.variables else self.values
        return Features(self.variables + other.variables, values)

    def column(self, name: str) -> tuple[Variable, np.ndarray]:
        j = self.names.index(name)
        return self.variables[j], self.values[:, j]

    def select(self, names: Collection[str]) -> "Features":
        """The columns named, in their present order."""
        wanted = set(names)
        keep = [name in wanted for name in self.names]
        return self if all(keep) else self.columns(keep)

    def without(self, name: str | None) -> "Features":
        return self.select([other for other in self.names if other != name])


def encode(columns: Sequence[Column], rows: np.ndarray, *, common_limits: bool = True) -> Features:
    """Code `rows` of the columns."""
    values = np.empty((len(rows), len(columns)), order="F")
    variables, merged = [], []
    for j, column in enumerate(columns):
        variable = _describe(column, rows, common_limits)
        values[:, j] = encode_as(variable, column, rows)
        variables.append(variable)
        measured = column.values[rows][column.censored[rows] == 0]
        for bound, sign in ((variable.floor, 1), (variable.ceiling, -1)):
            if bound and (n_hidden := int((sign * measured < bound.limit).sum())):
                shown = variable.show(sign * bound.stand_in)
                merged.append(f"{text.count(n_hidden, 'value')} of {column.name} as {shown}")
    notes = (
        "So that detection limits cannot form clusters, the forests see "
        f"{text.listing(merged, most=12)}. Profiles show the values as reported.",
    )
    return Features(tuple(variables), values, notes if merged else ())


def encode_as(variable: Variable, column: Column, rows: np.ndarray) -> np.ndarray:
    """Code a column as `variable` says. A level that it does not know is a gap."""
    if variable.levels:
        find = level_finder(variable.levels)
        code: dict[str | None, int] = {level: i for i, level in enumerate(variable.levels)}
        _, first, inverse = np.unique(column.values[rows], return_index=True, return_inverse=True)
        codes = [code.get(find(level), np.nan) for level in column.shown(rows[first])]
        return np.array(codes, dtype=float)[inverse]
    values, censored = _finite(column.values[rows], variable.extremes), column.censored[rows]
    sides = ((1, BELOW, variable.floor), (-1, ABOVE, variable.ceiling))
    for (sign, side, bound), extreme in zip(sides, variable.extremes, strict=True):
        if bound:
            values = sign * apply_floor(sign * values, censored == side, bound)
        elif (first := censored == side).any():  # the first such cells, in new rows
            halfway = values - sign * np.minimum(np.abs(values), np.abs(values - extreme)) / 2
            values = np.where(first, np.nan_to_num(halfway, nan=extreme), values)
    return values


def _describe(column: Column, rows: np.ndarray, common_limits: bool) -> Variable:
    variable = Variable(column.name, column.title, column.unit, is_date=column.kind == "date")
    values, censored = column.values[rows], column.censored[rows]
    if column.levels or _is_yes_or_no(column):
        # Coded in order of appearance, so that respelling a level cannot change a result.
        seen = pd.unique(values[~np.isnan(values)]).astype(int)
        names = column.levels or ("0", "1")
        levels = tuple(names[i] for i in (np.sort(seen) if column.ordered else seen))
        return replace(variable, levels=levels, ordered=column.ordered)
    extremes = _extremes(values[np.isfinite(values)])
    values = _finite(values, extremes)
    measured = values[(censored == 0) & ~np.isnan(values)]
    below, above = values[censored == BELOW], values[censored == ABOVE]
    return replace(
        variable,
        decimals=decimals_of(measured),
        extremes=extremes,
        floor=find_floor(measured, below, common=common_limits) if len(below) else None,
        ceiling=find_floor(-measured, -above, common=common_limits) if len(above) else None,
    )


def _is_yes_or_no(column: Column) -> bool:
    """Zeros and ones are a category in a file, so they are one in a DataFrame too."""
    values = column.values[~column.missing]
    both = len(values) and values.min() == 0 and values.max() == 1
    return bool(both and not column.censored.any() and np.isin(values, (0, 1)).all())


def _extremes(finite: np.ndarray) -> tuple[float, float]:
    low, high = (float(finite.min()), float(finite.max())) if len(finite) else (0.0, 0.0)
    margin = high / 10 - low / 10 or abs(high) / 10 or 1.0
    return max(low - margin, -sys.float_info.max), min(high + margin, sys.float_info.max)


def _finite(values: np.ndarray, extremes: tuple[float, float]) -> np.ndarray:
    return np.where(np.isinf(values), np.where(values < 0, *extremes), values)


def _rounded(values: np.ndarray, decimals: int) -> np.ndarray:
    small = np.abs(values) < _WHOLE_FROM
    return np.where(small, np.round(np.where(small, values, 0), decimals), values)


def decimals_of(values: np.ndarray) -> int | None:
    """Return the decimals that the values need, or None if it is over MAX_DECIMALS."""
    small = values[np.abs(values) < _WHOLE_FROM]
    return next((d for d in range(MAX_DECIMALS + 1) if (small.round(d) == small).all()), None)
