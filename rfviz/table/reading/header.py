"""Matching a header's cells to the columns under it."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from itertools import zip_longest

import numpy as np
import pyarrow.compute as pc

from rfviz.table.reading.draft import Draft, tidy_name
from rfviz.table.reading.grid import Grid, as_mask, trimmed
from rfviz.table.reading.head import Head
from rfviz.table.reading.remarks import Remarks, quoted
from rfviz.table.reading.rows import Rows
from rfviz.text import count


def with_row_names_aligned(grid: Grid, header: int, end: int) -> Grid:
    """R writes no header cell over its row names, so the header is one cell short."""
    if grid.lengths is None or header + 1 >= end:
        return grid
    length, body = grid.lengths[header], grid.places[header + 1 : end]
    if not (grid.lengths[header + 1 : end] == length + 1).all() or not body[:, length].any():
        return grid
    if len(grid.cells.take(body[:, 0]).unique()) < len(body):
        return grid
    places = grid.places.copy()
    places[header] = np.roll(places[header], 1)
    return replace(grid, places=places)


def column_names(rows: Rows, header: int, remarks: Remarks) -> list[str]:
    """The header's cells, completed from a row of group names above it."""
    names = [tidy_name(name) for name in rows.grid.row(header)]
    if header == 0 or rows.after_gap(header) or rows.filled[header - 1] < 2:
        return names
    times, group = Counter(names), ""
    for i, above in enumerate(rows.grid.row(header - 1)):
        group = tidy_name(above) or group
        if (not names[i] and above) or (names[i] and times[names[i]] > 1 and group):
            names[i] = f"{group} {names[i]}".strip()
            remarks.note("Names were completed from the row above the header: {}.", names[i])
    return names


def without_repeated_header(body: Grid, header: list[str], remarks: Remarks) -> Grid:
    """Files that were pasted together bring their headers along."""
    named = [i for i, name in enumerate(header) if name][:10]
    copies = np.arange(len(body))
    for i in named:
        cells = trimmed(body.cells.take(body.places[copies, i]))
        copies = copies[as_mask(pc.equal(cells, header[i]))]
    if len(named) < 2 or len(copies) in (0, len(body)):
        return body
    remarks.note("Left out a copy of the header in row {}.", *body.file_rows[copies])
    return body.take(np.setdiff1d(np.arange(len(body)), copies))


def check_lengths(
    body: Grid, names: Sequence[str], separator: str | None, remarks: Remarks
) -> None:
    """A line with too many or too few cells may have its values in the wrong columns."""
    if body.lengths is None:
        return
    width = max((i + 1 for i, name in enumerate(names) if name), default=0)
    long = body.places[:, width:].any(axis=1) & (body.lengths > np.median(body.lengths))
    if long.any():
        remarks.doubt(
            "There are more cells than the header has in row {}. If a separator is part of a "
            "value there, put the value in quotes: the cells after it are in the wrong columns.",
            *body.file_rows[long],
        )
    short = body.lengths < width
    if short.any():
        say = remarks.doubt if separator in (" ", "  ") else remarks.note
        say(
            "Cells are lacking in row {}; the last columns were left empty.", *body.file_rows[short]
        )


def drafts_of(body: Grid, head: Head, remarks: Remarks) -> list[Draft]:
    drafts: list[Draft] = []
    has_header, about = head.header is not None, (head.names, head.labels, head.units, head.limits)
    columns = zip_longest(body.places.max(axis=0), *about, fillvalue="")
    for i, (filled, name, label, unit, limit) in enumerate(columns):
        if not name and not filled:
            continue
        places = np.ascontiguousarray(body.places[:, i])
        cells = body.cells.take(places)
        row_names = has_header and not name and not drafts and len(cells.unique()) == len(cells)
        if not name:
            name = f"Column {len(drafts) + 1}"
            if has_header:
                remarks.note("Columns without a name were given one: {}.", quoted(name))
        stored = None if body.stored is None else body.stored[places]
        drafts.append(
            Draft(
                tidy_name(name),
                cells,
                stored,
                unit=unit,
                limit=limit,
                is_key=row_names,
                label=label,
            )
        )
    return drafts


def note_left_out(grid: Grid, rows: range | list[int], where: str, remarks: Remarks) -> None:
    if rows:
        first = quoted(next(filter(None, grid.row(rows[0])), ""))
        remarks.note(
            f"Left out {count(len(rows), 'row')} {where}, "
            f"from row {grid.file_rows[rows[0]]} ({first})."
        )
