"""The steps of reading a file, in order."""

from collections.abc import Collection
from dataclasses import replace
from pathlib import Path
from typing import get_args

import numpy as np
import pyarrow as pa

from rfviz.data.options import Kind, Pivot, ReadOptions
from rfviz.data.reading.codes import point_out_unfound
from rfviz.data.reading.columns import CENSORED_NOTE, ODD_NOTE, interpret
from rfviz.data.reading.delimited import read_text
from rfviz.data.reading.draft import Draft, with_unique_names
from rfviz.data.reading.flags import with_flags_applied
from rfviz.data.reading.grid import Grid
from rfviz.data.reading.layout import find_table
from rfviz.data.reading.limits import check_bytes
from rfviz.data.reading.long_format import suggest_pivot
from rfviz.data.reading.pivot import check_pivot, pivot_table
from rfviz.data.reading.remarks import Remarks, quoted
from rfviz.data.reading.typed import read_typed
from rfviz.data.reading.workbook import read_workbook
from rfviz.data.table import Source, Table
from rfviz.errors import InputError
from rfviz.text import listing

EXTENSIONS = (
    *("csv", "tsv", "tab", "txt", "dat"),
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
_NO_OVERRIDES = ReadOptions()


def load(path: str | Path) -> Source:
    """The name and bytes of the file at `path`."""
    path = Path(path)
    try:
        if path.is_dir():
            raise InputError(f"{path} is a folder. Name a file in it.")
        check_bytes(path.stat().st_size)
        return Source(path.name, path.read_bytes())
    except FileNotFoundError:
        raise InputError(f"There is no file at {path}. Check the name and the folder.") from None
    except OSError as error:
        raise InputError(f"{path} could not be opened: {error.strerror}.") from error


def read(
    source: Source, options: ReadOptions = _NO_OVERRIDES, optional_codes: Collection[str] = ()
) -> Table:
    """The table in a file. Raises `InputError` if there is none, or an option cannot apply.

    A missing code that no cell holds is pointed out, unless it is among `optional_codes`.
    """
    _check_options(options)
    check_bytes(len(source.content))
    if not source.content:
        raise InputError("The file is empty. Choose a file with a table in it.")
    remarks = Remarks()
    drafts, file_rows, options, sheets = _find_columns(source, options, remarks)
    drafts = with_unique_names(drafts, remarks)
    table = Table(source.name, (), file_rows, options, sheets)
    if options.pivot:
        table = _pivoted(table, drafts, options.pivot, remarks)
    else:
        columns, decided = interpret(drafts, file_rows, options, remarks)
        suggested = suggest_pivot(columns)
        columns = with_flags_applied(columns, remarks)
        table = replace(table, columns=tuple(columns), decided=decided, suggested_pivot=suggested)
    for name in (*options.kinds, *options.level_orders, *options.column_missing_codes):
        if all(draft.name != name for draft in drafts):
            table[name]  # raises, listing the columns there are
    point_out_unfound(options, optional_codes, remarks)
    _point_out_codes(table, remarks)
    return replace(table, notes=remarks.notes, doubts=remarks.doubts)


def _point_out_codes(table: Table, remarks: Remarks) -> None:
    """They stay numbers: -1 can be “no answer” in one question and “not ticked” in the next."""
    by_codes: dict[str, list[str]] = {}
    for column in table.columns:
        if column.suspected_codes:
            by_codes.setdefault("/".join(column.suspected_codes), []).append(column.name)
    if found := [f"{codes} in {listing(names, 4)}" for codes, names in by_codes.items()]:
        remarks.doubt(
            "Some numbers look like codes for “missing”, and count as numbers until you say so: "
            "{}.",
            "; ".join(found[:4]) + "; and others" * (len(found) > 4),
        )


def _check_options(options: ReadOptions) -> None:
    for name in ("header_row", "rows_under_header", "footer_rows"):
        if (getattr(options, name) or 0) < 0:
            raise InputError(f"The setting “{name.replace('_', ' ')}” cannot be negative.")
    if options.decimal not in (None, ".", ","):
        raise InputError(f"The decimal mark is “.” or “,”, not “{options.decimal}”.")
    for name, kind in options.kinds.items():
        if kind not in get_args(Kind):
            raise InputError(
                f"{quoted(name)} cannot be of kind “{kind}”. "
                f"The kinds are {', '.join(get_args(Kind))}."
            )
    if options.pivot:
        check_pivot(options.pivot)


def _format(source: Source) -> str:
    """By the first bytes where they tell, since files are often renamed."""
    for name, signatures in _SIGNATURES.items():
        if source.content.startswith(signatures):
            return name
    return _BY_ENDING.get(Path(source.name).suffix.lower(), "text")


def _find_columns(
    source: Source, options: ReadOptions, remarks: Remarks
) -> tuple[list[Draft], np.ndarray, ReadOptions, tuple[str, ...]]:
    file_format = _format(source)
    if options.sheet and file_format != "workbook":
        remarks.note("The file has no sheets, so the choice of a sheet was not used.")
        options = replace(options, sheet=None)
    if file_format == "text":
        grid, options = read_text(source.content, options, remarks)
        return *find_table(grid, options, remarks), ()
    options = replace(options, separator=None)
    if file_format == "workbook":
        options = replace(options, encoding=None)
        grid, options, sheets = read_workbook(source.content, options, remarks)
        return *find_table(grid, options, remarks), sheets

    drafts, encoding = read_typed(file_format, source.content, options.encoding, remarks)
    options = replace(options, encoding=encoding)
    filled = np.any([draft.cells.is_valid() for draft in drafts], axis=0)
    if not filled.any():
        raise InputError("The file has no rows of data. Choose a file with a table in it.")
    if options.transpose:
        whole = replace(options, header_row=1, footer_rows=0)
        drafts, file_rows, _ = find_table(_grid_of(drafts), whole, remarks)
    else:
        rows = np.flatnonzero(filled)
        drafts = drafts if filled.all() else [draft.take(rows) for draft in drafts]
        file_rows = rows + 1
    options = replace(options, header_row=None, rows_under_header=None, footer_rows=None)
    return drafts, file_rows, options, ()


def _grid_of(drafts: list[Draft]) -> Grid:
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


def _pivoted(table: Table, drafts: list[Draft], pivot: Pivot, remarks: Remarks) -> Table:
    options = table.decided
    kinds: dict[str, Kind] = {**options.kinds, pivot.names: "category", pivot.values: "number"}
    if pivot.limits:
        kinds[pivot.limits] = "number"
    columns, decided = interpret(drafts, table.file_rows, replace(options, kinds=kinds), remarks)
    long = replace(table, columns=tuple(columns))
    remarks.forget(ODD_NOTE, CENSORED_NOTE)  # these will be said of each analyte instead
    carried, analytes, file_rows = pivot_table(long, pivot, remarks)
    taken = [Draft(column.name, column.cells) for column in carried]
    analytes = with_unique_names([*taken, *analytes], remarks)[len(taken) :]
    columns, _ = interpret(analytes, file_rows, replace(options, missing_codes=()), remarks)
    decided = replace(decided, kinds=options.kinds)
    return replace(table, columns=(*carried, *columns), file_rows=file_rows, decided=decided)
