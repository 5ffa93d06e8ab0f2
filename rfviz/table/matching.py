"""Reading a new file as the fitted one was read, and finding the fitted columns in it by name."""

import re
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from difflib import SequenceMatcher
from itertools import product

import numpy as np
import pandas as pd

from rfviz.errors import InputError
from rfviz.table import vocabulary
from rfviz.table.features import Variable, encode_as
from rfviz.table.loading import read
from rfviz.table.options import Kind, ReadOptions, by_field
from rfviz.table.reading import units
from rfviz.table.reading.columns import interpret
from rfviz.table.reading.draft import Draft
from rfviz.table.reading.levels import level_finder
from rfviz.table.reading.names import level_key, squeezed
from rfviz.table.reading.remarks import Remarks
from rfviz.table.source import Source
from rfviz.table.table import Column, Table
from rfviz.text import letters

_SIMILAR = 0.75  # by difflib's ratio, for a match to be proposed
_MOST_PAIRS = 250_000


@dataclass(frozen=True)
class NewRows:
    """A file to assign, with the user's choices about it."""

    source: Source
    read: ReadOptions = field(default_factory=ReadOptions)


def same_columns(names: Iterable[str], table: Table) -> dict[str, str]:
    """Map the names that the table has, in any case or spacing, to its spelling of them."""
    present = {squeezed(name): name for name in table.by_name}
    return {name: present[squeezed(name)] for name in names if squeezed(name) in present}


def read_like(new: NewRows, stored: ReadOptions, fitted: Table) -> Table:
    """Read a file with the stored choices, as far as they apply, and its own on top."""
    overrides = {k: v for k, v in by_field(new.read).items() if v != getattr(ReadOptions(), k)}
    # The reader takes these from the fitted table itself, where the new file allows.
    general = replace(stored.general, sheet=None, pivot=None, codebook=None)
    codes = (*stored.missing_codes, *new.read.missing_codes)
    like = replace(fitted, decided=replace(fitted.decided, sheet=stored.sheet))
    return read(new.source, replace(replace(general, **overrides), missing_codes=codes), like)


@dataclass(frozen=True)
class Matches:
    """The new file's columns, by the name of the fitted column."""

    found: dict[str, str]
    proposed: dict[str, str]  # not used until the user confirms
    confirmed: frozenset[str]


def _unpunctuated(name: str) -> str:
    """Drop the punctuation, but keep Q1.1 from Q11, and "Sales %" from "Sales"."""
    kept = re.sub(r"(?<=\d)[\W_]+(?=\d)", "#", name.casefold())
    return re.sub(r"[^\w%#<>$€£]|_", "", kept) or name


def match_columns(
    wanted: Sequence[Variable], table: Table, chosen: Mapping[str, str], others: Sequence[str] = ()
) -> Matches:
    """Find the wanted columns in a table, by ever looser spellings of their names.

    `chosen` are the user's matches, which may have been made for another file or for a column that
    is no longer wanted. `others` are fitted columns that are not needed.
    """
    names = {variable.name for variable in wanted}
    present = {"": "", **same_columns(chosen.values(), table), **{n: n for n in table.by_name}}
    chosen = {old: present[new] for old, new in chosen.items() if old in names and new in present}
    found = {old: new for old, new in chosen.items() if new}
    for new, times in Counter(found.values()).items():
        if times > 1:
            both = " and ".join(f"“{old}”" for old in found if found[old] == new)
            raise InputError(f"The new file's “{new}” cannot be both {both}. Match it to one.")
    absent = [variable for variable in wanted if variable.name not in chosen]
    spare = [c for c in table.columns if c.name not in found.values() and c.name not in others]
    for spelling in (
        lambda c: c.name,
        lambda c: squeezed(c.name),
        lambda c: squeezed(c.bare_name),
        lambda c: _unpunctuated(c.bare_name),
        lambda c: vocabulary.measurand(c.name, c.unit) or c.name,
    ):
        sides: dict[str, tuple[list[str], list[str]]] = {}
        for variable in absent:
            sides.setdefault(spelling(variable), ([], []))[0].append(variable.name)
        for column in spare:
            sides.setdefault(spelling(column), ([], []))[1].append(column.name)
        found |= {old[0]: new[0] for old, new in sides.values() if len(old) == len(new) == 1}
        taken = set(found.values())
        spare = [column for column in spare if column.name not in taken]
        absent = [variable for variable in absent if variable.name not in found]
    return Matches(found, _propose(absent, spare), frozenset(chosen))


def _propose(absent: Sequence[Variable], spare: Sequence[Column]) -> dict[str, str]:
    if len(absent) * len(spare) > _MOST_PAIRS:
        return {}
    sides = ([(c.name, letters(c.bare_name)) for c in side] for side in (absent, spare))
    pairs = [(SequenceMatcher(None, a, b).ratio(), x, y) for (x, a), (y, b) in product(*sides)]
    proposed: dict[str, str] = {}
    for ratio, old, new in sorted(pairs, reverse=True):
        if ratio >= _SIMILAR and old not in proposed and new not in proposed.values():
            proposed[old] = new
    return proposed


@dataclass(frozen=True, eq=False)
class NewValues:
    values: np.ndarray  # (n_rows, n_wanted) coded as the fitted rows are; NaN if missing
    columns: dict[int, Column]  # by position among the wanted, in the fitted units
    unseen: dict[int, np.ndarray]  # the rows whose level the analysis has not seen


def conformed(
    wanted: Sequence[Variable], table: Table, matches: Matches
) -> tuple[dict[str, Column], list[str]]:
    """Return the new columns with their fitted names, kinds and units, and notes on the changes."""
    columns = {}
    remarks = Remarks()
    for variable in wanted:
        if (name := matches.found.get(variable.name)) is None:
            continue
        if name != variable.name:
            remarks.note("Matched by name: {}.", f"“{name}” to “{variable.name}”")
        confirmed = variable.name in matches.confirmed
        if column := _conform(table[name], variable, table, confirmed, remarks):
            columns[variable.name] = replace(column, name=variable.name, unit=variable.unit)
    return columns, list(remarks.notes)


def encode_new(watched: Sequence[Variable], named: Mapping[str, Column], n_rows: int) -> NewValues:
    values = np.full((n_rows, len(watched)), np.nan)
    columns = {}
    unseen = {}
    for j, variable in enumerate(watched):
        if column := named.get(variable.name):
            columns[j] = column
            values[:, j] = encode_as(variable, column, np.arange(n_rows))
            if (strange := np.isnan(values[:, j]) & ~column.missing).any():
                unseen[j] = strange
    return NewValues(values, columns, unseen)


def _conform(
    column: Column, variable: Variable, table: Table, confirmed: bool, remarks: Remarks
) -> Column | None:
    """Return the column in the fitted kind and unit, or None if its unit cannot be trusted."""
    if variable.levels and column.kind == "number":  # codes, such as 1.0 or 01, read as numbers
        return _as_levels(column, variable)
    if len(set(map(level_key, variable.levels))) < len(variable.levels):
        # Levels such as Aa and AA were kept apart, and the reader has just merged them.
        draft = Draft(column.name, column.cells, missing=column.missing, kind="category")
        return interpret([draft], table.file_rows, ReadOptions(), remarks)[0][0]
    if variable.levels:
        return column
    kind: Kind = "date" if variable.is_date else "number"
    if column.kind != kind:  # a few rows can look like another kind
        draft = Draft(column.name, column.cells, missing=column.missing, unit=column.unit)
        options = ReadOptions(kinds={column.name: kind})
        try:
            (column,), _ = interpret([draft], table.file_rows, options, remarks)
        except InputError:  # no cell fits, as when the only new well was "dry"
            remarks.note(f"Read as missing, because no cell is a {kind}: {{}}.", column.name)
            return _recast(column, kind, np.full(table.n_rows, np.nan))
    # A name such as arsenic_ugl has its unit too.
    unit, fitted_unit = (c.unit or vocabulary.unit_in(c.name) for c in (column, variable))
    if {unit, fitted_unit} == {"%", ""}:
        return _as_fitted_share(column, variable, -2 if unit else 2, remarks)
    if not unit or not fitted_unit:
        return column
    values = units.converted(column.values, unit, fitted_unit)
    change = f"{variable.name} from {unit} to {fitted_unit}"
    if values is None and not confirmed:
        remarks.note(
            "Not used, because the unit cannot be converted; match the column yourself to take "
            "its numbers as they are: {}.",
            change,
        )
        return None
    if values is None:
        remarks.note("As you matched them, numbers were taken without converting: {}.", change)
        return column
    if units.power_between(unit, fitted_unit) != 0:
        remarks.note("Units were converted: {}.", change)
    return replace(column, values=values)


def _as_fitted_share(column: Column, variable: Variable, power: int, remarks: Remarks) -> Column:
    """Read 48% as 0.48, or the reverse, if that brings more values into the fitted range."""
    low, high = variable.extremes
    shifted = units.scaled(column.values, power)
    n_as_given, n_shifted = (((low <= v) & (v <= high)).sum() for v in (column.values, shifted))
    if n_shifted <= n_as_given:
        return column
    remarks.note("Percentages and shares of 1 were brought to the fitted scale in {}.", column.name)
    return replace(column, values=shifted)


def _as_levels(column: Column, variable: Variable) -> Column:
    numbers = pd.to_numeric(pd.Series(variable.levels), errors="coerce")
    spelled = dict(zip(numbers, variable.levels, strict=True))
    find = level_finder(variable.levels)
    cells = zip(column.cells.fill_null("").to_pylist(), column.values, column.shown(), strict=True)
    answers = [find(cell) or (spelled.get(x, shown) if shown else None) for cell, x, shown in cells]
    codes, levels = pd.factorize(pd.Series(answers))
    return _recast(column, "category", np.where(codes < 0, np.nan, codes), tuple(levels))


def _recast(column: Column, kind: Kind, values: np.ndarray, levels: tuple[str, ...] = ()) -> Column:
    return replace(column, kind=kind, values=values, levels=levels, censored=0 * column.censored)
