"""Which rows and columns of a table take part."""

import math
from collections.abc import Collection, Mapping
from dataclasses import dataclass

import numpy as np
import pandas as pd

from rfviz import text
from rfviz.data.options import Role
from rfviz.data.roles import (
    CONSTANT,
    COORDINATE,
    MOST_MISSING,
    NEVER_DETECTED,
    OUTCOME,
    SURVEY_WEIGHT,
    Suggestion,
)
from rfviz.data.table import Column, Table
from rfviz.errors import InputError
from rfviz.settings import MAX_GUIDE_LEVELS, MIN_COLUMNS, MIN_ROWS, SPARSE_ROW_SHARE, THIN_SHARE

Filters = Mapping[str, tuple[str, ...]]
CHOSEN = "your choice"
EMPTY = "(empty)"  # stands for a gap among a filter's values


@dataclass(frozen=True, eq=False)
class Selection:
    roles: dict[str, Role]
    reasons: dict[str, str]
    rows: np.ndarray  # positions in the table of the rows in use
    n_sparse: int  # nearly empty rows, whether or not they are kept
    row_notes: tuple[str, ...]

    @property
    def notes(self) -> tuple[str, ...]:
        unused = [f"{n} ({self.reasons[n]})" for n, role in self.roles.items() if role != "use"]
        listed = f"Not used to form clusters: {text.listing(unused, most=12)}."
        return (*self.row_notes, listed) if unused else self.row_notes

    @property
    def in_words(self) -> str:
        rows, columns = len(self.rows), len(self.named("use"))
        return (
            f"The clusters will use {text.count(rows, 'row')} and {text.count(columns, 'column')}."
        )

    @property
    def gap_notes(self) -> tuple[str, ...]:
        """What was left out, or set aside, for its gaps."""
        thin = [f"{n} ({why})" for n, why in self.reasons.items() if why.startswith("missing in")]
        listed = (
            f"Too incomplete to cluster on, so not filled or counted here: {text.listing(thin, 4)}."
        )
        return (*self.row_notes, listed) if thin else self.row_notes

    @property
    def flat(self) -> list[str]:
        """Left out for never varying; in a new row, another value would be news."""
        return [name for name, why in self.reasons.items() if why in (NEVER_DETECTED, CONSTANT)]

    def outcomes(self, table: Table) -> list[str]:
        """Described as results in their own right, unlike dates, coordinates and repeats."""
        chosen = [n for n in self.named("describe") if self.reasons[n] in (CHOSEN, OUTCOME)]
        return [name for name in chosen if table[name].kind != "text"]

    def named(self, *roles: Role) -> list[str]:
        return [name for name, role in self.roles.items() if role in roles]


def select(
    table: Table,
    suggested: Mapping[str, Suggestion],
    *,
    roles: Mapping[str, Role],
    keep_only: Filters,
    leave_out: Filters,
    keep_sparse_rows: bool,
) -> Selection:
    """Apply the user's roles and filters over the suggested ones."""
    final = {name: suggestion.role for name, suggestion in suggested.items()}
    reasons = {name: suggestion.reason for name, suggestion in suggested.items()}
    for name, role in roles.items():
        differs = final[table[name].name] != role
        if differs or (role == "describe" and reasons[name] not in (COORDINATE, SURVEY_WEIGHT)):
            final[name], reasons[name] = role, CHOSEN

    filtered, notes = _filter_rows(table, keep_only, leave_out)
    if not filtered.any():
        raise InputError("The row filters leave no rows. Remove one of them.")

    # Setting a column aside changes which rows are nearly empty, and so the other columns' gaps.
    set_aside: set[str] = set()
    while True:
        used = [c for c in table.columns if final[c.name] == "use" and c.name not in set_aside]
        sparse = _nearly_empty(used, filtered)
        kept = filtered if keep_sparse_rows else filtered & ~sparse
        if not (found := _mostly_missing(used, kept, roles)):
            break
        set_aside |= found

    for column in table.columns:
        name, share = column.name, column.missing[kept].mean()
        if share == 1 and final[name] in ("use", "describe"):
            final[name], reasons[name] = "ignore", "empty in the rows in use"
        elif name in set_aside:
            final[name] = "describe"
            reasons[name] = f"missing in {text.percent(share)} of the rows in use"
    if sparse.any() and not keep_sparse_rows:
        notes.append(
            f"Left out {text.count(sparse.sum(), 'row')} with almost no values in the columns in "
            "use. Downloads keep every row."
        )
    return Selection(final, reasons, np.flatnonzero(kept), int(sparse.sum()), tuple(notes))


def _mostly_missing(used: list[Column], kept: np.ndarray, chosen: Collection[str]) -> set[str]:
    """Their filled values would only echo the other columns, and pass for evidence."""
    shares = {column.name: column.missing[kept].mean() for column in used}
    if empty := {name for name, share in shares.items() if share == 1}:
        return empty
    thin = {name for name, share in shares.items() if share > THIN_SHARE and name not in chosen}
    n_full = sum(share < 1 - THIN_SHARE for share in shares.values())
    if n_full < max(MIN_COLUMNS, len(used) / 2):
        # Gaps are the rule here, as where each person gets a part of the questions.
        return {name for name in thin if shares[name] > MOST_MISSING}
    return thin


def row_names(table: Table, id_columns: list[str], rows: np.ndarray) -> np.ndarray:
    """What to call each of `rows`: its ID or a pivot's keys, or else its row in the file."""
    labels = [name for name in id_columns if table[name].kind != "number"]  # not row numbers
    id_columns = labels or id_columns or [column.name for column in table.columns if column.is_key]
    ids = [table[name].shown(rows) for name in id_columns[:2]]
    names = (" · ".join(filter(None, parts)) for parts in zip(*ids, [""] * len(rows), strict=True))
    numbers = table.file_rows[rows]
    return np.array([a or f"Row {b}" for a, b in zip(names, numbers, strict=True)], dtype=object)


def filter_values(column: Column) -> np.ndarray:
    """Each row's value as a filter names it."""
    shown = np.array(column.shown(np.arange(len(column.values))), dtype=object)
    return np.where(shown == "", EMPTY, shown)


def _filter_rows(
    table: Table, keep_only: Filters, leave_out: Filters
) -> tuple[np.ndarray, list[str]]:
    kept = np.ones(table.n_rows, dtype=bool)
    notes = []
    for filters, keep in ((keep_only, True), (leave_out, False)):
        for name, values in filters.items():
            dropped = kept & (_matches(table[name], values) != keep)
            kept &= ~dropped
            notes.append(
                f"Left out {text.count(dropped.sum(), 'row')} where {name} "
                f"{'is not' if keep else 'is'} {' or '.join(values)}."
            )
    return kept, notes


def _matches(column: Column, values: tuple[str, ...]) -> np.ndarray:
    shown = filter_values(column)
    present = {value.casefold(): value for value in dict.fromkeys(shown)}
    wanted = set()
    for value in values:
        if value.strip().casefold() not in present:
            raise InputError(
                f"No row has “{value}” in “{column.name}”. "
                f"Its values are {text.listing(present.values(), most=10)}."
            )
        wanted.add(present[value.strip().casefold()])
    return np.array([value in wanted for value in shown], dtype=bool)


def _nearly_empty(used: list[Column], kept: np.ndarray) -> np.ndarray:
    """Judged against well-filled rows, so that a survey's skipped blocks do not count."""
    if not used:
        return np.zeros_like(kept)
    observed = np.zeros(len(kept), dtype=int)
    for column in used:
        observed += ~column.missing
    sparse = kept & (observed < fewest_values(observed[kept], len(used)))
    return sparse & observed[kept].any()  # if all are empty, it is the columns that are at fault


def fewest_values(observed: np.ndarray, n_columns: int) -> int:
    """That a row needs, given how many each row has."""
    well_filled = np.quantile(observed, 0.9)
    return max(1, min(int(well_filled // 2) + 1, math.ceil(SPARSE_ROW_SHARE * n_columns)))


def check_size(n_rows: int, columns: list[str]) -> None:
    """Refuse a table too small to cluster."""
    if len(columns) < MIN_COLUMNS:
        found = f"only “{columns[0]}” is" if columns else "none is"
        raise InputError(
            f"Finding groups takes at least {MIN_COLUMNS} columns whose values vary, and {found} "
            "in use. Check the separator and the columns' roles, or load a wider table."
        )
    if n_rows < MIN_ROWS:
        raise InputError(
            f"Finding groups takes at least {MIN_ROWS} rows, and there "
            f"{'is' if n_rows == 1 else 'are'} only {n_rows} in use. Load a longer table."
        )


@dataclass(frozen=True, eq=False)
class Response:
    """A complete categorical column, as classes for a forest to learn."""

    name: str
    classes: np.ndarray  # (n_rows,), counted from 0
    levels: tuple[str, ...]

    def of_rows(self, rows: np.ndarray) -> "Response":
        return Response(self.name, self.classes[rows], self.levels)


def response(column: Column, rows: np.ndarray) -> Response:
    gaps = np.isnan(column.values[rows])
    if gaps.any():
        raise InputError(
            f"“{column.name}” has no value in {text.count(gaps.sum(), 'row')}, so it cannot "
            "guide a forest. Choose a complete column, or filter those rows out."
        )
    _, first, classes = np.unique(column.values[rows], return_index=True, return_inverse=True)
    if not 2 <= len(first) <= MAX_GUIDE_LEVELS:
        raise InputError(
            f"“{column.name}” has {text.count(len(first), 'different value')}. A column that "
            f"guides a forest needs from 2 to {MAX_GUIDE_LEVELS}."
        )
    return Response(column.name, classes, tuple(column.shown(rows[first])))


def possible_responses(table: Table, selection: Selection, *, complete: bool = True) -> list[str]:
    """Categories, and numbers with few enough values to be codes."""
    names = []
    for name in selection.named("use", "describe"):
        values = table[name].values[selection.rows]
        most = MAX_GUIDE_LEVELS if table[name].levels else 10
        gaps = np.isnan(values)
        if not (complete and gaps.any()) and 2 <= len(pd.unique(values[~gaps])) <= most:
            names.append(name)
    return names
