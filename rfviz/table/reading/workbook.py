"""Excel and OpenDocument workbooks, from bytes to the grid of one sheet."""

import io
import re
import zipfile
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from datetime import timedelta
from decimal import Decimal
from itertools import islice
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import python_calamine as calamine
from python_calamine import CalamineSheet, CalamineWorkbook
from xlsxwriter.utility import xl_rowcol_to_cell

from rfviz.errors import InputError
from rfviz.table.options import Codebook, ReadOptions
from rfviz.table.reading import limits
from rfviz.table.reading.codebook import as_codebook
from rfviz.table.reading.dates import clock_text
from rfviz.table.reading.grid import Grid
from rfviz.table.reading.remarks import Remarks, quoted
from rfviz.table.reading.xlsx import details_of, spans_more_than
from rfviz.text import count, listing

_CODEBOOK = re.compile(
    r"code ?book|dictionary|label|variables|legend|\bkey\b|data ?map|questions", re.I
)
_CODEBOOK_CELLS = 100_000  # a larger sheet is data
_MOST_SHEETS = 12  # that are tried as codebooks


def read_workbook(
    content: bytes, options: ReadOptions, remarks: Remarks, preferred: str | None = None
) -> tuple[Grid, ReadOptions, tuple[str, ...], list[Codebook]]:
    """Return the grid, the options with its sheet, the sheets' names, and any possible codebooks.

    A sheet that is only `preferred` need not be there: sheets are often named after their date.
    """
    try:
        if content.startswith(b"PK"):
            with zipfile.ZipFile(io.BytesIO(content)) as archive:
                limits.check_unpacked(sum(part.file_size for part in archive.infolist()))
        book = CalamineWorkbook.from_filelike(io.BytesIO(content))
        names = tuple(book.sheet_names)
        if wanted := options.sheet or (preferred if preferred in names else None):
            sheet = _named_sheet(book, content, wanted)
        else:
            sheet = _data_sheet(book, content)
        grid = _as_shown(sheet, content, remarks)
        others = _possible_codebooks(book, content, sheet.name)
    except (InputError, KeyboardInterrupt, SystemExit):
        raise
    except BaseException as error:  # a panic in the Rust library is not an Exception
        is_encrypted = "EncryptedPackage".encode("utf-16-le") in content
        if is_encrypted or isinstance(error, calamine.PasswordError):
            message = "The workbook is password-protected. Save a copy without the password."
            raise InputError(message) from error
        if "limit exceeded" in str(error):
            raise _too_wide("The sheet") from error
        raise InputError(
            "The file is damaged, or is an archive or a document rather than a workbook. "
            "Open it in a spreadsheet program and save the table again."
        ) from error
    of_many = f", one of {len(names)}" if len(names) > 1 else ""
    remarks.note(f"Read the sheet “{sheet.name}”{of_many}.")
    return grid, replace(options, sheet=sheet.name), names, others


def _too_wide(sheet: str) -> InputError:
    return InputError(
        f"{sheet} spans more than the limit of {limits.MAX_SHEET_CELLS:,} cells. "
        "Delete any stray cell far from the table, or save the table as CSV."
    )


def _load(book: CalamineWorkbook, content: bytes, name: str) -> CalamineSheet:
    if not spans_more_than(limits.MAX_SHEET_CELLS, content, name):
        try:
            sheet = book.get_sheet_by_name(name, load_merged_cells=True)
        except calamine.MergedCellsNotSupported:  # OpenDocument
            sheet = book.get_sheet_by_name(name, load_merged_cells=False)
        if sheet.height * sheet.width <= limits.MAX_SHEET_CELLS:
            return sheet
    raise _too_wide(f"The sheet {quoted(name)}")


def _named_sheet(book: CalamineWorkbook, content: bytes, wanted: str) -> CalamineSheet:
    names = book.sheet_names
    alike = [name for name in names if name.strip().casefold() == wanted.strip().casefold()]
    if not alike:
        raise InputError(
            f"There is no sheet named {quoted(wanted)}. "
            f"The sheets are {listing([quoted(name) for name in names], most=20)}."
        )
    sheet = _load(book, content, wanted if wanted in names else alike[0])
    if not sheet.height:
        raise InputError(f"The sheet {quoted(sheet.name)} is empty. Choose another.")
    return sheet


def _data_sheet(book: CalamineWorkbook, content: bytes) -> CalamineSheet:
    """Return the first visible sheet with a table of numbers, or else the fullest."""
    sheets = [s for s in book.sheets_metadata if s.typ == calamine.SheetTypeEnum.WorkSheet]
    visible = [s for s in sheets if s.visible == calamine.SheetVisibleEnum.Visible]
    fullest = None
    most = 0
    of_data = [s for s in visible if not _CODEBOOK.search(s.name)]
    for metadata in of_data or visible or sheets:
        sheet = _load(book, content, metadata.name)
        rows = list(islice(sheet.iter_rows(), 200)) if sheet.height else []
        if sum(sum(type(cell) in (int, float) for cell in row) >= 2 for row in rows) >= 8:
            return sheet
        filled = sum(cell != "" for row in rows for cell in row)
        if filled > most:
            fullest = sheet
            most = filled
    if fullest is None:
        raise InputError("The workbook is empty. Choose a file with a table in it.")
    return fullest


def _possible_codebooks(book: CalamineWorkbook, content: bytes, used: str) -> list[Codebook]:
    """Return the other sheets that are small and mostly words, those with a telling name first."""
    codebooks = []
    sheets = [s.name for s in book.sheets_metadata if s.typ == calamine.SheetTypeEnum.WorkSheet]
    for name in sorted(sheets, key=lambda name: not _CODEBOOK.search(name))[:_MOST_SHEETS]:
        if name == used or spans_more_than(_CODEBOOK_CELLS, content, name):
            continue
        sheet = book.get_sheet_by_name(name, load_merged_cells=False)
        if sheet.height and sheet.height * sheet.width <= _CODEBOOK_CELLS:
            grid = _grid(sheet)
            assert grid.stored is not None
            if np.isfinite(grid.stored).sum() < 0.6 * np.count_nonzero(grid.places):
                codebooks.append(as_codebook(name, grid))
    return codebooks


def _grid(sheet: CalamineSheet) -> Grid:
    chunks = []
    stored = []
    lengths: list[int] = []
    rows = sheet.iter_rows(preserve_errors=True, empty_as_none=True)
    while batch := list(islice(rows, 100_000 // sheet.width + 1)):
        cells: list[Any] = [cell for row in batch for cell in row]
        chunks.append(pa.array(list(map(_text, cells)), pa.string()))
        stored.append(np.array([c if type(c) in (int, float) else _hours(c) for c in cells], float))
        lengths += map(len, batch)
    limits.check_shape(len(lengths), max(lengths))
    return Grid.of(chunks, np.array(lengths), np.concatenate(stored))


def _as_shown(sheet: CalamineSheet, content: bytes, remarks: Remarks) -> Grid:
    """Return the sheet's grid, with what its formats, formulas and merged cells say."""
    grid = _grid(sheet)
    percentages, uncalculated, hidden_rows = details_of(content, sheet.name)
    assert grid.stored is not None and sheet.start
    corner = np.array([0, sheet.start[1]])  # the library skips empty columns at the left

    def inside(positions: Sequence[tuple[int, int]]) -> tuple[np.ndarray, ...]:
        cells = np.array(positions, int).reshape(-1, 2) - corner
        return tuple(cells[((cells >= 0) & (cells < grid.places.shape)).all(axis=1)].T)

    if uncalculated:
        grid.places[inside(uncalculated)] = 0
        remarks.doubt(
            "Formulas that were never calculated have no value, and were read as missing: {}. To "
            "have their values, open the workbook in Excel and save it.",
            *(xl_rowcol_to_cell(*position) for position in uncalculated),
        )
    shares = np.zeros(len(grid.stored), bool)
    shares[grid.places[inside(percentages)]] = True
    if (shares := shares & np.isfinite(grid.stored)).any():
        remarks.note("Cells in a percent format were read as they are shown, so 50% is 50.")
        shown = [f"{Decimal(repr(x)).scaleb(2):f}" for x in grid.stored[shares].tolist()]
        grid.stored[shares] = np.array(shown, float)
        texts = pc.binary_join_element_wise(pa.array(shown), "%", "")
        grid = replace(grid, cells=pc.replace_with_mask(grid.cells, shares, texts))
    if n_hidden := int(grid.places[np.isin(grid.file_rows, hidden_rows)].any(axis=1).sum()):
        remarks.doubt(
            f"The sheet has {count(n_hidden, 'hidden row')}, as a filter leaves. Hidden rows were "
            "read like the others; if they do not belong, filter them out here too."
        )
    with suppress(calamine.MergedCellsNotSupported):
        merges = np.array(sheet.merged_cell_ranges, int).reshape(-1, 2, 2)
        grid = replace(grid, merges=merges - corner)
    return grid


def _hours(cell: Any) -> float:
    return cell.total_seconds() / 3_600 if type(cell) is timedelta else np.nan


def _text(cell: Any) -> str | None:
    """Return a cell as a spreadsheet shows it."""
    if cell is None or isinstance(cell, str):
        return cell
    if isinstance(cell, float):
        return repr(cell).removesuffix(".0")
    if isinstance(cell, timedelta):
        return clock_text(cell.total_seconds())
    if isinstance(cell, calamine.CellError):
        return cell.value
    return str(cell).upper() if isinstance(cell, bool) else str(cell)
