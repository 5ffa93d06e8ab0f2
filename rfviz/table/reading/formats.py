"""Which kind of file it is, and its columns before any is understood."""

import gzip
import io
import zlib
from dataclasses import replace
from pathlib import Path

import numpy as np
import pyarrow as pa

from rfviz.errors import InputError
from rfviz.table.options import ReadOptions
from rfviz.table.reading.delimited import read_text
from rfviz.table.reading.draft import Draft
from rfviz.table.reading.grid import Grid
from rfviz.table.reading.layout import Found, find_table, turn_of
from rfviz.table.reading.limits import MAX_BYTES, check_bytes
from rfviz.table.reading.remarks import Remarks
from rfviz.table.reading.typed import read_typed
from rfviz.table.reading.workbook import read_workbook
from rfviz.table.table import Source, Table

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
_GLANCE = 300  # rows of a Parquet file that show whether its samples are in columns


def content_of(source: Source) -> bytes:
    """Unpacked, if it is packed with gzip, as GEO's files are."""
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
    """By the first bytes where they tell, since files are often renamed."""
    for kind, signatures in _SIGNATURES.items():
        if content.startswith(signatures):
            return kind
    return _BY_ENDING.get(Path(name).suffix.lower(), "text")


def grid_of(source: Source) -> Grid:
    """The cells of a text file, or of a workbook's main sheet."""
    content = content_of(source)
    read = read_workbook if _format(source.name, content) == "workbook" else read_text
    return read(content, ReadOptions(), Remarks())[0]


def find_columns(
    source: Source, options: ReadOptions, remarks: Remarks, preferred_sheet: str | None
) -> tuple[Found, Table]:
    """What was found, and a table that has yet to get its columns."""
    content = content_of(source)
    file_format, guessed = _format(source.name, content), False
    sheets: tuple[str, ...] = ()
    if options.sheet and file_format != "workbook":
        remarks.note("The file has no sheets, so the choice of a sheet was not used.")
        options = replace(options, sheet=None)
    if file_format == "text":
        grid, decided = read_text(content, options, remarks)
        guessed = decided.encoding == "cp1252" and not options.encoding and not content.isascii()
        found = find_table(grid, decided, remarks)
    elif file_format == "workbook":
        options = replace(options, separator=None, encoding=None)
        grid, options, sheets, others = read_workbook(content, options, remarks, preferred_sheet)
        found = replace(find_table(grid, options, remarks), codebooks=others)
    else:
        found = _typed(file_format, content, replace(options, separator=None), remarks)
    table = Table(source.name, (), found.file_rows, found.options, sheets)
    return found, replace(table, suggested_transpose=found.sideways, guessed_encoding=guessed)


def _typed(file_format: str, content: bytes, options: ReadOptions, remarks: Remarks) -> Found:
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
    sideways = False
    if file_format == "Parquet" and len(drafts) < len(rows):
        glance = _as_sheet([draft.take(np.arange(min(len(rows), _GLANCE))) for draft in drafts])
        sideways = bool(turn_of(glance, 0, len(glance)))
    return Found(drafts, rows + 1, decided, sideways=sideways)


def _as_sheet(drafts: list[Draft]) -> Grid:
    """Typed columns as a sheet with a header row."""
    drafts = sorted(drafts, key=lambda draft: not draft.is_key)
    n_rows = len(drafts[0].cells)
    chunks, stored = [], []
    for draft in drafts:
        chunks += [pa.array([draft.name]), draft.cells]
        stored += [
            np.array([np.nan]),
            np.full(n_rows, np.nan) if draft.stored is None else draft.stored,
        ]
    return Grid.of_columns(chunks, len(drafts), np.concatenate(stored))
