"""Joining a second table by ID. Every row of the first stays, once and in its place."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd
import pyarrow as pa

from rfviz import text
from rfviz.errors import InputError
from rfviz.table.reading.grid import factorize
from rfviz.table.reading.limits import check_shape
from rfviz.table.reading.names import squeezed
from rfviz.table.table import Column, Table
from rfviz.table.visits import site_key

_MOST_TRIED = 40  # columns of each table
_TRIED_IDS = 300
_DISTINCT = 0.5  # of the second table's rows, for a column to be tried as its ID
_LEAST_MATCHED = 0.25  # of the IDs, for a key that nobody named


@dataclass(frozen=True, eq=False)
class _Ids:
    column: Column
    codes: np.ndarray  # per row, a position in `texts`, or -1
    texts: list[str]

    @classmethod
    def of(cls, column: Column) -> "_Ids":
        return cls(column, *factorize(column.texts()))

    def positions(self, wanted: Sequence[str], *, loosely: bool) -> np.ndarray:
        """Return each wanted ID's place in `texts`, or -1. A loose match must be the only one."""
        found = pd.Index(self.texts, dtype=object).get_indexer(list(wanted))
        if loosely and len(lost := np.flatnonzero(found < 0)):
            keys = pd.Series(map(_loose, self.texts), dtype=object).drop_duplicates(keep=False)
            spare = {key: i for i, key in keys.drop(found[found >= 0], errors="ignore").items()}
            found[lost] = [spare.get(_loose(wanted[i]), -1) for i in lost.tolist()]
        return found


def _loose(name: str) -> str:
    """Return one key for S-01 and s1, and for 12-A and the X12.A that R makes of it."""
    return site_key(re.sub(r"^X(?=\d)", "", name))


def joined(table: Table, second: Table, on: str | None, *, are_new_rows: bool = False) -> Table:
    """Return the table with the second's columns, which are about its rows and only described."""
    if not (keys := _keys(table, second, on)):
        if are_new_rows:
            return table
        which = (
            f"“{on}” matches no IDs of the other table" if on else "No column has the IDs of both"
        )
        advice = "Both need a column of the same IDs; name it if their spellings differ."
        if not table.decided.transpose:
            advice += " If the IDs head the first table's columns, transpose it."
        raise InputError(f"{second.name} cannot be joined to {table.name}. {which}. {advice}")
    ours, theirs = keys
    positions = theirs.positions(ours.texts, loosely=True)
    rows = np.append(_row_of_each(second, theirs, positions), -1)[np.append(positions, -1)][
        ours.codes
    ]
    added = [_taken(c, rows) for c in second.columns if c is not theirs.column]
    if are_new_rows:
        added = [column for column in added if column.name not in table.by_name]
    added = [
        replace(c, name=f"{c.name} ({second.name})") if c.name in table.by_name else c
        for c in added
    ]
    check_shape(table.n_rows, len(table.columns) + len(added))
    lacking = [ours.texts[i] for i in np.flatnonzero(positions < 0)]
    unused = [theirs.texts[i] for i in np.setdiff1d(np.arange(len(theirs.texts)), positions)]
    note = (
        f"{second.name} was joined by “{theirs.column.name}”: {(rows >= 0).sum():,} of the "
        f"{table.n_rows:,} rows have a match, and {len(unused) or 'none'} of its IDs went unused."
    )
    on_reading = second.notes[len(second.sheets) < 2 :]  # the first only names the format
    lists = {f"Not in {second.name}": lacking, f"Only in {second.name}": unused}
    return replace(
        table,
        columns=(*table.columns, *added),
        notes=(*table.notes, note, *(f"{second.name}: {words}" for words in on_reading)),
        key_notes=(*table.key_notes, note),
        doubts=(*table.doubts, *(f"{second.name}: {words}" for words in second.doubts)),
        unmatched=tuple(f"{where}: {text.listing(ids, 8)}." for where, ids in lists.items() if ids),
    )


def _keys(table: Table, second: Table, on: str | None) -> tuple[_Ids, _Ids] | None:
    """Return the two columns that share most IDs. Plain numbers must share their name too."""

    def tried(of: Table) -> list[_Ids]:
        if on in of.by_name:
            return [_Ids.of(of[on])]
        columns = [
            c for c in of.columns if c.levels or (c.may_be_whole and c.part != "measurement")
        ]
        return list(map(_Ids.of, columns[:_MOST_TRIED]))

    if on and on not in table.by_name and on not in second.by_name:
        return None
    merits = {}
    mine = tried(table)
    for theirs in tried(second):
        for ours in mine if on or len(theirs.texts) > _DISTINCT * second.n_rows else ():
            is_same = squeezed(ours.column.name) == squeezed(theirs.column.name)
            if on or is_same or ours.column.levels or ours.column.is_key:
                some = ours.texts[:: len(ours.texts) // _TRIED_IDS + 1]
                is_likely = is_same or bool(on) or len(theirs.texts) < 5_000
                share = (theirs.positions(some, loosely=is_likely) >= 0).sum() / max(len(some), 1)
                if share > (0 if on or is_same else _LEAST_MATCHED):
                    merits[ours, theirs] = (round(share * len(ours.texts)), is_same)
    return max(merits, key=merits.__getitem__, default=None)


def _row_of_each(second: Table, ids: _Ids, wanted: np.ndarray) -> np.ndarray:
    """Return the row of each ID. Refuse a wanted one whose rows disagree."""
    known = np.flatnonzero(ids.codes >= 0)
    first = known[np.unique(ids.codes[known], return_index=True)[1]]
    again = known[(first[ids.codes[known]] != known) & np.isin(ids.codes[known], wanted)]
    for column in second.columns if len(again) else ():
        earlier = first[ids.codes[again]]
        if len(differ := np.flatnonzero(np.not_equal(column.shown(again), column.shown(earlier)))):
            a, b = earlier[differ[0]], again[differ[0]]
            raise InputError(
                f"{second.name} has “{ids.texts[ids.codes[a]]}” in rows {second.file_rows[a]} and "
                f"{second.file_rows[b]}, which differ in “{column.name}”. It needs one row for "
                f"each {ids.column.name}."
            )
    return first


def _taken(column: Column, rows: np.ndarray) -> Column:
    return replace(
        column,
        cells=column.cells.take(pa.array(rows, mask=rows < 0)),
        values=np.where(rows < 0, np.nan, column.values[rows]),
        censored=column.censored[rows] * (rows >= 0),
        odd_cells=(),
        is_key=False,
        part="annotation",
    )
