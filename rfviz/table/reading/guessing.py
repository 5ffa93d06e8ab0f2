"""The head and the end of a table in a layout that no recogniser knows."""

import re

from rfviz.errors import InputError
from rfviz.table.options import ReadOptions
from rfviz.table.reading.head import Head
from rfviz.table.reading.header import column_names, note_left_out
from rfviz.table.reading.missing import means_no_number
from rfviz.table.reading.remarks import Remarks
from rfviz.table.reading.rows import Rows
from rfviz.table.reading.units import bare

_MOST_ROWS_ABOVE, _MOST_ROWS_UNDER, _MOST_ROWS_BELOW = 300, 8, 100
_MOST_TITLE_ROWS = 20
_CLEARLY_MORE = 1.5  # times the names that the row above gives, for numbers to be the header
_LABEL_WORDS = 2  # on average; a row of single words is more often of methods or groups


def find_header(rows: Rows, options: ReadOptions, remarks: Remarks) -> tuple[int | None, int]:
    """The header's position, if there is one, and the position of the row after it."""
    if options.header_row == 0:
        return None, 0
    top = range(min(len(rows.grid), _MOST_ROWS_ABOVE))
    first = next((row for row in top if rows.is_data(row)), None)
    header: int | None
    if options.header_row is not None:
        header = _as_given(rows, options.header_row)
    elif first is None or options.transpose or len(rows.grid) == 1:
        first = _first_full_row(rows, top)
        header = first if options.transpose or not rows.repeats_body(first) else None
    else:
        header = _over_the_data(rows, first)
        header = _under_a_title(rows, top) if header is None else header
    if header is not None:
        return header, header + 1
    remarks.doubt(
        f"Row {rows.grid.file_rows[first]} looks like data, so the columns were numbered. "
        "If it holds their names, set it as the header row."
    )
    return None, first or 0


def _as_given(rows: Rows, file_row: int) -> int:
    (found,) = (rows.grid.file_rows == file_row).nonzero()
    if not len(found):
        raise InputError(
            f"Row {file_row} cannot be the header: it is empty, or past the last "
            f"row ({rows.grid.file_rows[-1]}). Choose another."
        )
    return int(found[0])


def _first_full_row(rows: Rows, top: range) -> int:
    """For when there are no numbers to go by. A row of group names has under half as many."""
    first = next((row for row in top if rows.is_wide(row)), 0)
    of_groups = (
        first + 1 in top and 2 * rows.header_merit(first)[1] < rows.header_merit(first + 1)[1]
    )
    return first + of_groups


def _over_the_data(rows: Rows, first: int) -> int | None:
    """The row above the `first` of data that names most columns, or that row if it is of years."""
    fewest = max(min(2, rows.width), rows.width / 3)
    above = [row for row in range(first) if rows.filled[row] >= fewest]
    named = [row for row in above if not rows.is_units(row)] or above
    best = max(named, key=rows.header_merit, default=None)
    better = (
        best is None or rows.header_merit(first)[0] > _CLEARLY_MORE * rows.header_merit(best)[0]
    )
    return first if better and rows.has_numbers_for_names(first) else best


def _under_a_title(rows: Rows, top: range) -> int | None:
    """A title with commas and a year in it can pass for data."""
    return next((row for row in top[:_MOST_TITLE_ROWS] if rows.names_every_measure(row)), None)


def count_footer(rows: Rows, start: int, options: ReadOptions) -> int:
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


def guess_head(
    rows: Rows, header: int | None, start: int, end: int, n_under: int | None, remarks: Remarks
) -> Head:
    """The names, and what the rows around them hold."""
    grid = rows.grid
    if n_under is None:
        n_under = 0 if header is None else _count_under(rows, start, end)
    under = range(start, min(start + n_under, end))
    over = [start - 2] if start >= 2 and rows.filled[start - 2] > 1 else []
    beside = [*under, *range(end, min(len(grid), end + _MOST_ROWS_BELOW))]
    units = next((row for row in (*under, *over) if rows.is_units(row)), None)
    limits = next((row for row in beside if rows.is_limits(row, row in under)), None)
    labels = next((r for r in under if r not in (units, limits) and _are_labels(rows, r)), None)
    cells = []
    for row, what in ((labels, "columns' labels"), (units, "units"), (limits, "detection limits")):
        cells.append([] if row is None else grid.row(row))
        if row is not None:
            remarks.note(f"Row {grid.file_rows[row]} gives the {what}.")
    others = [row for row in under if row not in (units, limits, labels)]
    note_left_out(grid, others, "under the header", remarks)
    return Head(
        header,
        start + n_under,
        [""] * grid.places.shape[1] if header is None else column_names(rows, header, remarks),
        cells[0],
        ["" if means_no_number(bare(unit)) and unit != "nm" else bare(unit) for unit in cells[1]],
        cells[2],
    )


def _are_labels(rows: Rows, row: int) -> bool:
    texts = [text for text in rows.texts(row) if any(map(str.isalpha, text))]
    n_words = sum(len(re.findall(r"[^\W\d_]{2,}", text)) for text in texts)
    return len(set(texts)) > 0.8 * rows.width and n_words >= _LABEL_WORDS * len(texts)
