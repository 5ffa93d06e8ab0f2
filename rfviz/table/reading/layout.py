"""Finding the table in a grid: by a tool's recogniser, or else by the general guesses."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace

import numpy as np

from rfviz.errors import InputError
from rfviz.table.options import Codebook, ReadOptions
from rfviz.table.reading import exports
from rfviz.table.reading.codebook import Entry
from rfviz.table.reading.draft import Draft
from rfviz.table.reading.grid import Grid
from rfviz.table.reading.guessing import count_footer, find_header, guess_head
from rfviz.table.reading.head import Head
from rfviz.table.reading.header import (
    check_lengths,
    drafts_of,
    note_left_out,
    with_row_names_aligned,
    without_repeated_header,
)
from rfviz.table.reading.remarks import Remarks
from rfviz.table.reading.rows import Rows
from rfviz.table.reading.turning import Turn, is_lab_sheet, turned
from rfviz.text import count

_FEW_COMMENTS = 5  # these are left to the guesses, since a header and its units may be among them


@dataclass(frozen=True, eq=False)
class Found:
    drafts: list[Draft]
    file_rows: np.ndarray
    options: ReadOptions  # with what was decided filled in
    tool: str = ""
    entries: Mapping[str, Entry] = field(default_factory=dict)
    sideways: bool = False  # the samples seem to be in columns
    codebooks: Sequence[Codebook] = ()  # other sheets that may hold labels


def find_table(grid: Grid, options: ReadOptions, remarks: Remarks) -> Found:
    whole = grid = grid.without_empty_rows()
    if not len(grid):
        raise InputError("The file is empty. Choose a file with a table in it.")
    head = _recognised(grid, options)
    if not head and options.header_row is None:
        grid = grid.take(slice(_n_comments_to_skip(grid), None))
    rows = Rows(grid)
    header, start = (head.header, head.start) if head else find_header(rows, options, remarks)
    marked = head and head.end if options.footer_rows is None else None
    end = marked or len(grid) - count_footer(rows, start, options)
    options = replace(
        options,
        header_row=0 if header is None else int(grid.file_rows[header]),
        footer_rows=len(grid) - end,
    )
    top, n_skipped = start if header is None else header, len(whole) - len(grid)
    if header is not None:
        grid = with_row_names_aligned(grid, header, end)
    if options.transpose:
        grid = _unmerged(grid, remarks, down=False)
    turn = None if header is None or start >= end else turn_of(grid, header, end)
    if turn and options.transpose and not options.rows_under_header:
        drafts = turned(grid, top, turn, remarks)
        return Found(drafts, np.array(list(turn.samples)) + 1, options, turn.tool)

    note_left_out(whole, range(n_skipped + top), "above the table", remarks)
    note_left_out(grid, range(max(end, start), len(grid)), "below the table", remarks)
    if options.transpose:
        grid = grid.take(slice(top, max(end, 0))).transposed().without_empty_rows()
        head, header, start, end = None, 0, 1, len(grid)
        remarks.note("Rows and columns were swapped: from here on, a row is a column of the file.")
    if not head and start < end:
        rows = rows if grid is rows.grid else Rows(grid)
        head = guess_head(rows, header, start, end, options.rows_under_header, remarks)
    if not head or head.start >= end:
        raise InputError(
            "The file has no rows of data under its header. Check the file, and any settings for "
            "its header and footer rows."
        )
    if head.note:
        remarks.note(head.note)
    body = _unmerged(grid.take(slice(head.start, end)), remarks, down=True)
    if header is not None:
        body = without_repeated_header(body, grid.row(header), remarks)
        check_lengths(body, head.names, options.separator, remarks)
    drafts = drafts_of(body, head, remarks)
    if options.transpose and options.header_row:
        drafts[0] = replace(drafts[0], is_key=True)
    options = replace(
        options, rows_under_header=head.start - (start if header is None else header + 1)
    )
    sideways = not options.transpose and (bool(turn) or is_lab_sheet(drafts))
    return Found(drafts, body.file_rows, options, head.tool, head.entries, sideways)


def _unmerged(grid: Grid, remarks: Remarks, *, down: bool) -> Grid:
    spread = grid.with_merges_spread(down=down)
    if spread is not grid:
        n_cells = count(int((spread.places != grid.places).sum()), "blank cell")
        remarks.note(f"A merged cell holds for all its samples, which gave values to {n_cells}.")
    return spread


def _recognised(grid: Grid, options: ReadOptions) -> Head | None:
    """A tool's head, unless the user has said that the header is otherwise."""
    head = next(filter(None, (recognise(grid) for recognise in exports.HEADS)), None)
    if head is None or head.header is None:
        return None
    agrees = options.header_row in (None, grid.file_rows[head.header])
    return (
        head
        if agrees and options.rows_under_header in (None, head.start - head.header - 1)
        else None
    )


def turn_of(grid: Grid, header: int, end: int) -> Turn | None:
    return next(filter(None, (recognise(grid, header, end) for recognise in exports.TURNS)), None)


def _n_comments_to_skip(grid: Grid) -> int:
    """Rows that start with # may also be samples #1, #2…, but then no table follows them."""
    n_comments = grid.n_opening_with("#")
    following = np.count_nonzero(grid.places[n_comments : n_comments + 3], axis=1)
    is_table = len(following) == 3 and following.min() > 1
    if n_comments <= _FEW_COMMENTS or not is_table:
        return 0
    return n_comments - int(np.count_nonzero(grid.places[n_comments - 1]) == following.max())
