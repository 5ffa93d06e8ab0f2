"""Which kind of file it is, and its columns before any is understood."""

import gzip
import io
import zlib
from dataclasses import replace
from pathlib import Path

import numpy as np
import pyarrow as pa

from rfviz.errors import InputError
from rfviz.table.options import Codebook, ReadOptions
from rfviz.table.reading.codebook import MOST_CELLS, as_codebook
from rfviz.table.reading.delimited import read_text
from rfviz.table.reading.draft import Draft
from rfviz.table.reading.exports import first_answer, known
from rfviz.table.reading.grid import Grid
from rfviz.table.reading.layout import RawTable, find_table
from rfviz.table.reading.limits import MAX_BYTES, check_bytes
from rfviz.table.reading.remarks import Remarks
from rfviz.table.reading.typed_formats import read_typed
from rfviz.table.reading.workbook import read_workbook
from rfviz.table.source import Source

EXTENSIONS = (
    *("csv", "tsv", "tab", "txt", "dat", "rdb", "gz"),
    *("xlsx", "xlsm", "xlsb", "xls", "ods"),
    *("parquet", "sav", "zsav", "dta"),
)
_SIGNATURES = {
    "workbook": (b"PK\x03\x04", b"\xd0\xcf\x11\xe0"),
    "Parquet": (b"PAR1\x15", b"PARE\x15"),
    "SPSS": (b"$FL2", b"$FL3"),
    "Stata": (b"<stata_dta>",),
}
# Not workbooks: many programs give text the ending .xls so that Excel will open it.
_BY_ENDING = {".parquet": "Parquet", ".sav": "SPSS", ".zsav": "SPSS", ".dta": "Stata"}
_PREVIEW_ROWS = 300  # rows of a Parquet file that show whether its samples are in columns


def content_of(source: Source) -> bytes:
    """Return the file's bytes, unpacked if it is packed with gzip, as GEO's files are."""
    content = source.content
    check_bytes(len(content))
    if content.startswith(b"\x1f\x8b"):
        try:
            content = gzip.GzipFile(fileobj=io.BytesIO(content)).read(MAX_BYTES + 1)
        except (OSError, EOFError, zlib.error):
            raise InputError("The packed file is damaged or was cut short.") from None
        if len(content) > MAX_BYTES:
            raise InputError(f"The file unpacks to more than the limit of {MAX_BYTES >> 20} MB.")
    if not content:
        raise InputError("The file is empty. Choose a file with a table in it.")
    return content


def _format(name: str, content: bytes) -> str:
    """Return the format, by the first bytes where they tell, since files are often renamed."""
    by_ending = _BY_ENDING.get(Path(name).suffix.lower(), "text")
    return next((f for f, start in _SIGNATURES.items() if content.startswith(start)), by_ending)


def read_codebook(source: Source) -> Codebook:
    """Read a file of labels. Which of its columns hold what is decided when it meets a table."""
    content = content_of(source)
    read = read_workbook if _format(source.name, content) == "workbook" else read_text
    grid = read(content, ReadOptions(), Remarks())[0]
    if grid.places.size > MOST_CELLS:
        raise InputError(f"{source.name} is too large for a codebook: over {MOST_CELLS:,} cells.")
    return as_codebook(source.name, grid)


def read_raw_table(
    source: Source, options: ReadOptions, remarks: Remarks, preferred_sheet: str | None
) -> RawTable:
    content = content_of(source)
    file_format = _format(source.name, content)
    if file_format == "workbook":
        options = replace(options, separator=None, encoding=None)
        grid, options, sheets, others = read_workbook(content, options, remarks, preferred_sheet)
        return replace(find_table(grid, options, remarks), sheets=sheets, codebooks=others)
    if options.sheet:
        remarks.note("The file has no sheets, so the choice of a sheet was not used.")
        options = replace(options, sheet=None)
    if file_format != "text":
        return _typed(file_format, content, replace(options, separator=None), remarks)
    grid, decided = read_text(content, options, remarks)
    guessed = decided.encoding == "cp1252" and not options.encoding and not content.isascii()
    return replace(find_table(grid, decided, remarks), guessed_encoding=guessed)


def _typed(file_format: str, content: bytes, options: ReadOptions, remarks: Remarks) -> RawTable:
    drafts, encoding = read_typed(file_format, content, options.encoding, remarks)
    filled = np.any([draft.cells.is_valid() for draft in drafts], axis=0)
    if not filled.any():
        raise InputError("The file has no rows of data. Choose a file with a table in it.")
    decided = replace(
        options, encoding=encoding, header_row=None, rows_under_header=None, footer_rows=None
    )
    if options.transpose:
        whole = replace(options, header_row=1, footer_rows=0)
        return replace(find_table(_as_sheet(drafts), whole, remarks), options=decided)
    rows = np.flatnonzero(filled)
    drafts = drafts if filled.all() else [draft.take(rows) for draft in drafts]
    samples_in_columns = False
    if file_format == "Parquet" and len(drafts) < len(rows):
        top = np.arange(min(len(rows), _PREVIEW_ROWS))
        preview = _as_sheet([draft.take(top) for draft in drafts])
        samples_in_columns = bool(first_answer(known().transposes, preview, 0, len(preview)))
    return RawTable(drafts, rows + 1, decided, samples_in_columns=samples_in_columns)


def _as_sheet(drafts: list[Draft]) -> Grid:
    """Return typed columns as a grid with a header row."""
    drafts = sorted(drafts, key=lambda draft: not draft.is_key)
    chunks = [chunk for draft in drafts for chunk in (pa.array([draft.name]), draft.cells)]
    stored = np.full((len(drafts), 1 + len(drafts[0].cells)), np.nan)
    for numbers, draft in zip(stored, drafts, strict=True):
        numbers[1:] = np.nan if draft.stored is None else draft.stored
    return Grid.of(chunks, np.full(len(drafts), stored.shape[1]), stored.ravel()).transposed()
