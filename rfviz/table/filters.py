"""Keeping or leaving out rows by their values."""

from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np

from rfviz import text
from rfviz.errors import InputError
from rfviz.table.options import ByName
from rfviz.table.reading.levels import level_finder
from rfviz.table.table import Column, Table

EMPTY = "(empty)"  # stands for a missing value among a filter's values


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
        return f"Left out {rows} where {self.column} {verb} {' or '.join(self.values)}."


def filter_values(column: Column) -> np.ndarray:
    """Return each row's value as a filter names it."""
    shown = np.array(column.shown(), dtype=object)
    return np.where(shown == "", EMPTY, shown)


def occurring(column: Column, values: Iterable[str]) -> tuple[str, ...]:
    find = level_finder(dict.fromkeys(filter_values(column)))
    return tuple(value for value in values if find(value) is not None)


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
