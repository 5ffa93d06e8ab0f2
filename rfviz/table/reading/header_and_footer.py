"""Finding a table's header and footer, in a layout that no recogniser knows."""

import re
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

import numpy as np

from rfviz.errors import InputError
from rfviz.table.options import ReadOptions
from rfviz.table.reading.codebook import CodebookEntry
from rfviz.table.reading.grid import Grid
from rfviz.table.reading.missing import means_no_number
from rfviz.table.reading.names import tidy_name
from rfviz.table.reading.remarks import Remarks, quoted
from rfviz.table.reading.row_types import RowTypes
from rfviz.table.reading.units import bare
from rfviz.text import count

_MOST_ROWS_ABOVE = 300  # that are searched for the first row of data
_MOST_ROWS_UNDER = 8  # of units, limits and labels, between the header and the data
_MOST_ROWS_BELOW = 100  # of notes and totals
_MOST_TITLE_ROWS = 20
_CLEARLY_MORE = 1.5  # times the names that the row above gives, for numbers to be the header
_NEARLY = 0.8
_LABEL_WORDS = 2  # on average; a row of single words is more often of methods or groups


@dataclass(frozen=True)
class HeaderLayout:
    """Where a table's header and data are, and what the header says of each column.

    Positions are in a grid without empty rows. The sequences go by column, and may be short.
    """

    header: int | None
    start: int  # the first row of data
    names: Sequence[str]
    labels: Sequence[str] = ()
    units: Sequence[str] = ()
    limits: Sequence[str] = ()
    end: int | None = None  # after the last row of data, if the layout marks it
    entries: Mapping[str, CodebookEntry] = field(default_factory=dict)  # by column or analyte
    tool: str = ""
    note: str = ""  # what was made of the rows around the header


def find_header(rows: RowTypes, options: ReadOptions, remarks: Remarks) -> tuple[int | None, int]:
    """Return the header's position, if there is one, and the position of the row after it."""
    if options.header_row == 0:
        return None, 0
    top = range(min(len(rows.grid), _MOST_ROWS_ABOVE))
    first = next(filter(rows.is_data, top), None)
    header: int | None
    if options.header_row is not None:
        header = int(np.searchsorted(rows.grid.file_rows, options.header_row))
        if options.header_row not in rows.grid.file_rows:
            raise InputError(
                f"Row {options.header_row} cannot be the header: it is empty, or past the last "
                f"row ({rows.grid.file_rows[-1]}). Choose another."
            )
    elif first is None or options.transpose or len(rows.grid) == 1:
        first = _first_full_row(rows, top)
        header = first if options.transpose or not rows.repeats_body(first) else None
    elif first + 1 in top and rows.measured.sum() > 2 and rows.names_every_measure(first + 1):
        header = first + 1  # the row before only numbered the columns
    else:
        header = _over_the_data(rows, first)
        if header is None:  # a title with commas and a year in it can pass for data
            header = next(filter(rows.names_every_measure, top[:_MOST_TITLE_ROWS]), None)
    if header is not None:
        return header, header + 1
    number = rows.grid.file_rows[first]
    remarks.ask("header", "", f"Row {number} looks like data, so the columns were numbered.")
    return None, first or 0


def _first_full_row(rows: RowTypes, top: range) -> int:
    """Return the first row that spans the table, unless it only names groups of columns."""
    first = next(filter(rows.is_wide, top), 0)
    n_names = rows.header_merit(first)[1]
    return first + (first + 1 in top and 2 * n_names < rows.header_merit(first + 1)[1])


def _over_the_data(rows: RowTypes, first: int) -> int | None:
    """Return the row above the data that names most columns, unless the `first` is the header."""
    fewest = max(min(2, rows.width), rows.width / 3)
    above = [row for row in range(first) if rows.filled[row] >= fewest]
    named = [row for row in above if not rows.is_units(row)] or above
    best = max(named, key=rows.header_merit, default=None)
    if best is not None:  # of a header that is given again in other languages, the first
        enough = _NEARLY * rows.header_merit(best)[0]
        alike = (row for row in named if (rows.types(row) == rows.types(best)).all())
        best = next(row for row in alike if rows.header_merit(row)[0] >= enough)
    n_named = -1 if best is None else rows.header_merit(best)[0]
    better = rows.header_merit(first)[0] > _CLEARLY_MORE * n_named
    return first if better and rows.has_numbers_for_names(first) else best


def count_footer(rows: RowTypes, start: int, options: ReadOptions) -> int:
    """Return how many rows at the end are notes, totals or limits."""
    if options.footer_rows is not None:
        return options.footer_rows
    end = n_rows = len(rows.grid)
    for row in range(n_rows - 1, max(start, n_rows - _MOST_ROWS_BELOW), -1):
        summary = not options.transpose and (rows.is_total(row) or rows.is_limits(row))
        if summary or rows.is_note(row):
            end = row
        elif not options.transpose and rows.is_statistic(row):
            neighbours = [other for other in (row - 1, row + 1) if other < n_rows]
            if rows.after_empty_row(row) or any(map(rows.is_statistic, neighbours)):
                end = row
        elif not rows.is_loose(row):
            break
        elif rows.after_empty_row(row) and " " in " ".join(filter(None, rows.texts(row))):
            end = row
    return n_rows - end


def _count_under(rows: RowTypes, start: int, end: int) -> int:
    """Return how many rows of units, limits and labels lie between the header and the data."""
    under_units = False
    n_under = 0
    for row in range(start, min(start + _MOST_ROWS_UNDER, end - 1)):
        if rows.is_units(row):
            under_units = True
        elif rows.is_limits(row, under_units):
            under_units = False  # so that samples without names are not taken for more limits
        elif not rows.is_about_columns(row):
            if rows.is_loose(row):
                continue  # it is part of the header only if more of that follows
            break
        n_under = row + 1 - start
    return n_under


def guess_header_layout(
    rows: RowTypes, header: int | None, start: int, end: int, n_under: int | None, remarks: Remarks
) -> HeaderLayout:
    """Return the columns' names, and the labels, units and limits in the rows around them."""
    grid = rows.grid
    if n_under is None:
        n_under = 0 if header is None else _count_under(rows, start, end)
    under = range(start, min(start + n_under, end))
    over = [start - 2] if start >= 2 and rows.filled[start - 2] > 1 else []
    beside = [*under, *range(end, min(len(grid), end + _MOST_ROWS_BELOW))]
    units = next(filter(rows.is_units, (*under, *over)), None)
    limits = next((row for row in beside if rows.is_limits(row, row in under)), None)
    labels = next(
        (r for r in under if r not in (units, limits) and _are_labels(rows, r, header)), None
    )
    about = {"columns' labels": labels, "units": units, "detection limits": limits}
    for what, row in about.items():
        if row is not None:
            remarks.note(f"Row {grid.file_rows[row]} gives the {what}.")
    others = [row for row in under if row not in about.values()]
    note_left_out(grid, others, "under the header", remarks)
    names = [""] * grid.places.shape[1] if header is None else _column_names(rows, header, remarks)
    if units is not None:  # a column without a unit may have its name in that row
        names = [name or tidy_name(cell) for name, cell in zip(names, grid.row(units), strict=True)]
    label_row, unit_row, limit_row = ([] if r is None else grid.row(r) for r in about.values())
    unit_row = [
        "" if u in names or (means_no_number(bare(u)) and u != "nm") else bare(u) for u in unit_row
    ]
    return HeaderLayout(header, start + n_under, names, label_row, unit_row, limit_row)


def _are_labels(rows: RowTypes, row: int, header: int | None) -> bool:
    texts = [text for text in rows.texts(row) if any(map(str.isalpha, text))]
    n_words = sum(len(re.findall(r"[^\W\d_]{2,}", text)) for text in texts)
    names = [] if header is None else rows.grid.row(header)
    are_codes = sum(bool(re.fullmatch(r"[A-Z]+\d+", name)) for name in names) > 0.8 * rows.width
    return len(set(texts)) > 0.8 * rows.width and (
        are_codes or n_words >= _LABEL_WORDS * len(texts)
    )


def _column_names(rows: RowTypes, header: int, remarks: Remarks) -> list[str]:
    """Return the header's cells, completed from a row of group names above it."""
    names = [tidy_name(name) for name in rows.grid.row(header)]
    if header == 0 or rows.filled[header - 1] < (4 if rows.after_empty_row(header) else 2):
        return names
    times = Counter(names)
    group = ""
    higher = header - 1 - (header > 1 and rows.filled[header - 2] > 3)
    for i, (near, far) in enumerate(zip(*map(rows.grid.row, (header - 1, higher)), strict=True)):
        above = near or far
        group = tidy_name(above) or group
        if (not names[i] and above) or (names[i] and times[names[i]] > 1 and group):
            names[i] = f"{group} {names[i]}".strip()
            remarks.note("Names were completed from the row above the header: {}.", names[i])
    return names


def note_left_out(grid: Grid, rows: range | list[int], where: str, remarks: Remarks) -> None:
    if rows:
        first = quoted(next(filter(None, grid.row(rows[0])), ""))
        remarks.note(
            f"Left out {count(len(rows), 'row')} {where}, "
            f"from row {grid.file_rows[rows[0]]} ({first})."
        )
