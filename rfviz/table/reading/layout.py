"""Finding the table in a grid: by a tool's recogniser, or else by the general guesses."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from itertools import zip_longest

import numpy as np
import pyarrow.compute as pc

from rfviz.errors import InputError
from rfviz.table.options import Codebook, ReadOptions
from rfviz.table.reading.codebook import CodebookEntry
from rfviz.table.reading.draft import Draft
from rfviz.table.reading.exports import first_answer, known
from rfviz.table.reading.grid import Grid, as_mask, trimmed
from rfviz.table.reading.header_and_footer import (
    HeaderLayout,
    count_footer,
    find_header,
    guess_header_layout,
    note_left_out,
)
from rfviz.table.reading.limits import check_shape
from rfviz.table.reading.names import tidy_name
from rfviz.table.reading.remarks import Remarks, quoted
from rfviz.table.reading.row_types import RowTypes
from rfviz.table.reading.transposing import is_lab_sheet, transposed_drafts
from rfviz.text import count

_FEW_COMMENTS = 5  # these are left to the guesses, since a header and its units may be among them


@dataclass(frozen=True, eq=False)
class RawTable:
    """A file's table as drafts, before any column is understood."""

    drafts: list[Draft]
    file_rows: np.ndarray
    options: ReadOptions  # with what was decided filled in
    tool: str = ""
    entries: Mapping[str, CodebookEntry] = field(default_factory=dict)
    samples_in_columns: bool = False
    codebooks: Sequence[Codebook] = ()  # other sheets that may hold labels
    sheets: tuple[str, ...] = ()
    guessed_encoding: bool = False


def find_table(grid: Grid, options: ReadOptions, remarks: Remarks) -> RawTable:
    """Return the table in a grid, without the titles, units, totals and notes around it."""
    whole = grid = grid.without_empty_rows()
    if not len(grid):
        raise InputError("The file is empty. Choose a file with a table in it.")
    layout = _recognised(grid, options)
    if not layout and options.header_row is None:
        grid = grid.take(slice(_n_comments_to_skip(grid), None))
    rows = RowTypes(grid)
    header, start = (layout.header, layout.start) if layout else find_header(rows, options, remarks)
    marked = layout and layout.end if options.footer_rows is None else None
    end = marked or len(grid) - count_footer(rows, start, options)
    header_row = 0 if header is None else int(grid.file_rows[header])
    options = replace(options, header_row=header_row, footer_rows=len(grid) - end)
    top = start if header is None else header
    if header is not None:
        grid = _with_row_names_aligned(grid, header, end)
    if options.transpose:
        grid = _unmerged(grid, remarks, down=False)
    has_body = header is not None and start < end
    plan = first_answer(known().transposes, grid, header, end) if has_body else None
    if plan and options.transpose and not options.rows_under_header:
        drafts = transposed_drafts(grid, top, plan, remarks)
        return RawTable(drafts, np.array(list(plan.samples)) + 1, options, plan.tool)

    note_left_out(whole, range(len(whole) - len(grid) + top), "above the table", remarks)
    note_left_out(grid, range(max(end, start), len(grid)), "below the table", remarks)
    if options.transpose:
        grid = grid.take(slice(top, max(end, 0))).transposed()
        check_shape(*grid.places.shape)
        grid = grid.without_empty_rows()
        layout = None
        header = 0
        start, end = 1, len(grid)
        remarks.note("Rows and columns were swapped: from here on, a row is a column of the file.")
    if not layout and start < end:
        rows = rows if grid is rows.grid else RowTypes(grid)
        layout = guess_header_layout(rows, header, start, end, options.rows_under_header, remarks)
    if not layout or layout.start >= end:
        raise InputError(
            "The file has no rows of data under its header. Check the file, and any settings for "
            "its header and footer rows."
        )
    if layout.note:
        remarks.note(layout.note)
    body = _unmerged(grid.take(slice(layout.start, end)), remarks, down=True)
    if header is not None:
        body = _without_repeated_header(body, grid.row(header), remarks)
        _check_lengths(body, layout.names, options.separator, remarks)
    drafts = _drafts_of(body, layout, remarks)
    if options.transpose and options.header_row:
        drafts[0] = replace(drafts[0], is_key=True)
    n_under = layout.start - (start if header is None else header + 1)
    options = replace(options, rows_under_header=n_under)
    in_columns = not options.transpose and (bool(plan) or is_lab_sheet(drafts))
    return RawTable(drafts, body.file_rows, options, layout.tool, layout.entries, in_columns)


def _unmerged(grid: Grid, remarks: Remarks, *, down: bool) -> Grid:
    spread = grid.with_merges_spread(down=down)
    if spread is not grid:
        n_cells = count(int((spread.places != grid.places).sum()), "blank cell")
        remarks.note(f"A merged cell holds for all its samples, which gave values to {n_cells}.")
    return spread


def _recognised(grid: Grid, options: ReadOptions) -> HeaderLayout | None:
    """Return the header layout of a known tool, unless the user has set the header otherwise."""
    layout = first_answer(known().headers, grid)
    if layout is None or layout.header is None:
        return None
    same_row = options.header_row in (None, grid.file_rows[layout.header])
    same_depth = options.rows_under_header in (None, layout.start - layout.header - 1)
    return layout if same_row and same_depth else None


def _n_comments_to_skip(grid: Grid) -> int:
    """Count the opening rows of # comments. If they are samples #1, #2…, no table follows."""
    n_comments = grid.n_opening_with("#")
    following = np.count_nonzero(grid.places[n_comments : n_comments + 3], axis=1)
    is_table = len(following) == 3 and following.min() > 1
    if n_comments <= _FEW_COMMENTS or not is_table:
        return 0
    return n_comments - int(np.count_nonzero(grid.places[n_comments - 1]) == following.max())


def _with_row_names_aligned(grid: Grid, header: int, end: int) -> Grid:
    """Shift a header that is one cell short, as R writes none over its row names."""
    if grid.lengths is None or header + 1 >= end:
        return grid
    length = grid.lengths[header]
    body = slice(header + 1, end)
    are_longer = (grid.lengths[body] == length + 1).all() and grid.places[body, length].any()
    if not are_longer or len(grid.at(body, 0).unique()) < end - header - 1:
        return grid
    places = grid.places.copy()
    places[header] = np.roll(places[header], 1)
    return replace(grid, places=places)


def _without_repeated_header(body: Grid, header: list[str], remarks: Remarks) -> Grid:
    """Drop copies of the header, which files bring along when they are pasted together."""
    named = [i for i, name in enumerate(header) if name][:10]
    copies = np.arange(len(body))
    for i in named:
        copies = copies[as_mask(pc.equal(trimmed(body.at(copies, i)), header[i]))]
    if len(named) < 2 or len(copies) in (0, len(body)):
        return body
    remarks.note("Left out a copy of the header in row {}.", *body.file_rows[copies])
    return body.take(np.setdiff1d(np.arange(len(body)), copies))


def _check_lengths(
    body: Grid, names: Sequence[str], separator: str | None, remarks: Remarks
) -> None:
    """Point out lines with too many or too few cells, whose values may be in wrong columns."""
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
    if len(short := body.file_rows[body.lengths < width]):
        say = remarks.doubt if separator in (" ", "  ") else remarks.note
        say("Cells are lacking in row {}; the last columns were left empty.", *short)


def _drafts_of(body: Grid, layout: HeaderLayout, remarks: Remarks) -> list[Draft]:
    drafts: list[Draft] = []
    has_header = layout.header is not None
    about = (layout.names, layout.labels, layout.units, layout.limits)
    columns = zip_longest(body.places.max(axis=0), *about, fillvalue="")
    for i, (filled, name, label, unit, limit) in enumerate(columns):
        if not name and not filled:
            continue
        places = np.ascontiguousarray(body.places[:, i])
        cells = body.cells.take(places)
        key = has_header and not name and not drafts and len(cells.unique()) == len(cells)
        if not name:
            name = f"Column {len(drafts) + 1}"
            if has_header:
                remarks.note("Columns without a name were given one: {}.", quoted(name))
        stored = None if body.stored is None else body.stored[places]
        name = tidy_name(name)
        drafts.append(Draft(name, cells, stored, limit=limit, unit=unit, label=label, is_key=key))
    return drafts
