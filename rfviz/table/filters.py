"""Keeping or leaving out rows by their values."""

import re
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass
from datetime import date

import numpy as np

from rfviz import text
from rfviz.errors import InputError
from rfviz.table.options import ByName
from rfviz.table.reading.levels import level_finder
from rfviz.table.table import ABOVE, BELOW, Column, Table

EMPTY = "(empty)"  # stands for a missing value among a filter's values
_END = r"\d{4}-\d\d-\d\d|[+-]?\d+(?:\.\d+)?(?:e[+-]?\d+)?"
_RANGE = re.compile(rf"(?!\.\.$)({_END})?\.\.({_END})?")  # 18..65, or with one end open


@dataclass(frozen=True)
class Filtered:
    """What one filter did."""

    column: str
    keep: bool
    values: tuple[str, ...]
    n_left_out: int

    def in_words(self, *, withheld: bool) -> str:
        rows = text.count(self.n_left_out, "row")
        if withheld:
            return f"Left out {rows} by {self.column}; the values are withheld."
        verb = "is not" if self.keep else "is"
        values = " or ".join(map(_in_words, self.values))
        return f"Left out {rows} where {self.column} {verb} {values}."


def filter_values(column: Column) -> np.ndarray:
    """Return each row's value as a filter names it."""
    shown = np.array(column.shown(), dtype=object)
    return np.where(shown == "", EMPTY, shown)


def range_ends(value: str) -> tuple[str, str] | None:
    """Return the ends of a value that is a range. An open one is empty."""
    return (found[1] or "", found[2] or "") if (found := _RANGE.fullmatch(value)) else None


def _in_words(value: str) -> str:
    if not (ends := range_ends(value)):
        return value
    low, high = ends
    more = "later" if low.count("-") == 2 else "more"
    return (
        f"from {low} to {high}" if low and high else f"{low} or {more}" if low else f"up to {high}"
    )


def _within(column: Column, value: str) -> np.ndarray | None:
    """Return the rows that are known to lie in a range, or None if the value is not one."""
    if column.kind not in ("number", "date") or not (ends := range_ends(value)):
        return None
    is_date = column.kind == "date"
    low = high = np.nan
    with suppress(ValueError):
        low, high = (
            float((date.fromisoformat(end) - date(1970, 1, 1)).days if is_date else end)
            if end
            else far
            for end, far in zip(ends, (-np.inf, np.inf), strict=True)
        )
    if not low <= high:
        kind, example = ("dates", "2020-01-01..2020-12-31") if is_date else ("numbers", "18..65")
        raise InputError(
            f"A range of “{column.name}” takes {kind}, the lower first, as in {example}, and not "
            f"“{value}”."
        )
    values = np.floor(column.values) if is_date else column.values  # whatever the time of day
    # A result such as <0.5 lies anywhere from 0 to its limit.
    least = np.where(column.censored == BELOW, 0, values)
    most = np.where(column.censored == ABOVE, np.inf, values)
    return (least >= low) & (np.nan_to_num(most, nan=np.inf, posinf=np.inf) <= high)


def occurring(column: Column, values: Iterable[str]) -> tuple[str, ...]:
    find = level_finder(dict.fromkeys(filter_values(column)))

    def occurs(value: str) -> bool:
        with suppress(InputError):
            rows = _within(column, value)
            return find(value) is not None if rows is None else bool(rows.any())
        return False

    return tuple(filter(occurs, values))


def filter_rows(
    table: Table, keep_only: ByName, leave_out: ByName
) -> tuple[np.ndarray, tuple[Filtered, ...]]:
    """Return a mask of the rows that pass every filter, and what each filter did."""
    kept = np.ones(table.n_rows, dtype=bool)
    done = []
    for filters, keep in ((keep_only, True), (leave_out, False)):
        for name, values in filters.items():
            dropped = kept & (matching(table[name], values) != keep)
            kept &= ~dropped
            done.append(Filtered(name, keep, tuple(values), int(dropped.sum())))
    return kept, tuple(done)


def matching(column: Column, values: Iterable[str]) -> np.ndarray:
    """Return the rows that have any of the values, or lie in any that is a range."""
    ranges = {value: _within(column, value) for value in values}
    masks = [rows for rows in ranges.values() if rows is not None]
    if levels := [value for value, rows in ranges.items() if rows is None]:
        masks.append(_having(column, levels))
    return np.any([np.zeros(len(column.values), bool), *masks], axis=0)


def _having(column: Column, values: Iterable[str]) -> np.ndarray:
    shown = filter_values(column)
    present = dict.fromkeys(shown)
    find = level_finder(present)
    wanted = set()
    for value in values:
        if (level := find(value)) is None:
            raise InputError(
                f"No row has “{value}” in “{column.name}”, so no rows can be picked by it. "
                f"Its values are {text.listing(present, most=10)}."
            )
        wanted.add(level)
    return np.array([value in wanted for value in shown], dtype=bool)
