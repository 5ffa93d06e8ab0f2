"""Finding the table in a grid: its header, the rows under that, and where it ends."""

from dataclasses import replace

import numpy as np

from rfviz.data.options import ReadOptions
from rfviz.data.reading.draft import Draft
from rfviz.data.reading.grid import Grid
from rfviz.data.reading.header import (
    check_lengths,
    column_names,
    drafts_of,
    with_row_names_aligned,
    without_repeated_header,
)
from rfviz.data.reading.missing import means_no_number
from rfviz.data.reading.remarks import Remarks, quoted
from rfviz.data.reading.rows import Rows
from rfviz.data.reading.units import bare
from rfviz.errors import InputError
from rfviz.text import count

_MOST_ROWS_ABOVE, _MOST_ROWS_UNDER, _MOST_ROWS_BELOW = 300, 8, 100


def find_table(
    grid: Grid, options: ReadOptions, remarks: Remarks
) -> tuple[list[Draft], np.ndarray, ReadOptions]:
    """The columns, their rows' numbers in the file, and the options with the layout filled in."""
    grid = grid.without_empty_rows()
    if not len(grid):
        raise InputError("The file is empty. Choose a file with a table in it.")
    rows = Rows(grid)
    header, start = _header(rows, options, remarks)
    end = len(grid) - _footer(rows, start, options)
    options = replace(
        options,
        header_row=0 if header is None else int(grid.file_rows[header]),
        footer_rows=len(grid) - end,
    )
    _note_left_out(grid, range(start if header is None else header), "above the table", remarks)
    _note_left_out(grid, range(max(end, start), len(grid)), "below the table", remarks)
    if header is not None:
        grid = with_row_names_aligned(grid, header, end)
    if options.transpose:
        grid = grid.take(slice(start if header is None else header, max(end, 0)))
        grid = grid.transposed().without_empty_rows()
        header, start, end = 0, 1, len(grid)
        remarks.note("Rows and columns were swapped: from here on, a row is a column of the file.")
    if start >= end:
        raise _no_data()
    if grid is not rows.grid:
        rows = Rows(grid)

    under = options.rows_under_header
    if under is None:
        under = 0 if header is None else _count_under(rows, start, end)
    options = replace(options, rows_under_header=under)
    if start + under >= end:
        raise _no_data()
    names = [""] * grid.places.shape[1] if header is None else column_names(rows, header, remarks)
    units, limits = _units_and_limits(rows, range(start, start + under), end, remarks)
    body = grid.take(slice(start + under, end))
    if header is not None:
        body = without_repeated_header(body, grid.row(header), remarks)
        check_lengths(body, names, options.separator, remarks)
    drafts = drafts_of(body, names, units, limits, header is not None, remarks)
    if options.transpose and options.header_row:
        drafts[0] = replace(drafts[0], is_key=True)
    return drafts, body.file_rows, options


def _no_data() -> InputError:
    return InputError(
        "The file has no rows of data under its header. Check the file, and any settings for "
        "its header and footer rows."
    )


def _header(rows: Rows, options: ReadOptions, remarks: Remarks) -> tuple[int | None, int]:
    """The header's position, if there is one, and the position of the row after it."""
    if options.header_row == 0:
        return None, 0
    if options.header_row is not None:
        found = np.flatnonzero(rows.grid.file_rows == options.header_row)
        if not len(found):
            raise InputError(
                f"Row {options.header_row} cannot be the header: it is empty, or past the last "
                f"row ({rows.grid.file_rows[-1]}). Choose another."
            )
        return int(found[0]), int(found[0]) + 1

    top = range(min(len(rows.grid), _MOST_ROWS_ABOVE))
    first = next((row for row in top if rows.is_data(row)), None)
    if first is None or options.transpose or len(rows.grid) == 1:
        # With no numbers to go by, the first full row is the header, unless its cells recur.
        first = next((row for row in top if rows.is_wide(row)), 0)
        if first + 1 in top and rows.header_merit(first)[1] < 0.5 * rows.header_merit(first + 1)[1]:
            first += 1
        if options.transpose or not rows.repeats_body(first):
            return first, first + 1
    else:
        fewest = max(min(2, rows.width), rows.width / 3)
        above = [row for row in range(first) if rows.filled[row] >= fewest]
        named = [row for row in above if not rows.is_units(row)] or above
        best = max(named, key=rows.header_merit, default=None)
        better = best is None or rows.header_merit(first)[0] > 1.5 * rows.header_merit(best)[0]
        if better and rows.has_numbers_for_names(first):
            best = first
        if best is None:  # a title with commas and a year in it can pass for data
            best = next((row for row in top[:20] if rows.names_every_measure(row)), None)
        if best is not None:
            return best, best + 1
    remarks.doubt(
        f"Row {rows.grid.file_rows[first]} looks like data, so the columns were numbered. "
        "If it holds their names, set it as the header row."
    )
    return None, first


def _footer(rows: Rows, start: int, options: ReadOptions) -> int:
    """How many rows at the end are notes, totals or limits."""
    if options.footer_rows is not None:
        return options.footer_rows
    n_rows = len(rows.grid)
    end = n_rows
    for row in range(n_rows - 1, max(start, n_rows - _MOST_ROWS_BELOW), -1):
        summary = not options.transpose and (rows.is_total(row) or rows.is_limits(row))
        if summary or rows.is_note(row):
            end = row
        elif not options.transpose and rows.is_statistic(row):
            neighbours = [other for other in (row - 1, row + 1) if other < n_rows]
            if rows.after_gap(row) or any(map(rows.is_statistic, neighbours)):
                end = row
        elif not rows.is_loose(row):
            break
        elif rows.after_gap(row) and " " in " ".join(filter(None, rows.texts(row))):
            end = row
    return n_rows - end


def _count_under(rows: Rows, start: int, end: int) -> int:
    under_units = False
    for row in range(start, min(start + _MOST_ROWS_UNDER, end - 1)):
        if rows.is_units(row):
            under_units = True
        elif rows.is_limits(row, under_units):
            under_units = False  # so that samples without names are not taken for more limits
        elif not rows.is_about_columns(row):
            return row - start
    return max(min(_MOST_ROWS_UNDER, end - 1 - start), 0)


def _units_and_limits(
    rows: Rows, under: range, end: int, remarks: Remarks
) -> tuple[list[str], list[str]]:
    grid = rows.grid
    over = [under.start - 2] if under.start >= 2 and rows.filled[under.start - 2] > 1 else []
    units_row = next((row for row in (*under, *over) if rows.is_units(row)), None)
    beside = [*under, *range(end, min(len(grid), end + _MOST_ROWS_BELOW))]
    limits_row = next((row for row in beside if rows.is_limits(row, row in under)), None)
    found = []
    for row, what in ((units_row, "units"), (limits_row, "detection limits")):
        found.append([""] * grid.places.shape[1] if row is None else grid.row(row))
        if row is not None:
            remarks.note(f"Row {grid.file_rows[row]} gives the {what}.")
    others = [row for row in under if row not in (units_row, limits_row)]
    _note_left_out(grid, others, "under the header", remarks)
    units = [
        "" if means_no_number(bare(unit)) and unit != "nm" else bare(unit) for unit in found[0]
    ]
    return units, found[1]


def _note_left_out(grid: Grid, rows: range | list[int], where: str, remarks: Remarks) -> None:
    if rows:
        first = quoted(next(filter(None, grid.row(rows[0])), ""))
        remarks.note(
            f"Left out {count(len(rows), 'row')} {where}, "
            f"from row {grid.file_rows[rows[0]]} ({first})."
        )
