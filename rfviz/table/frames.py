"""Tables to and from pandas."""

from collections.abc import Mapping
from dataclasses import fields, replace
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from rfviz.errors import InputError
from rfviz.table.loading import read
from rfviz.table.options import Pivot, ReadOptions
from rfviz.table.preparation.codes import codes_doubt
from rfviz.table.reading import load, read_codebook
from rfviz.table.reading.columns import interpret
from rfviz.table.reading.draft import Draft, with_unique_names
from rfviz.table.reading.remarks import Remarks
from rfviz.table.reading.typed_formats import draft_of
from rfviz.table.table import Column, Table, timestamps


def read_table(path: str | Path, **options: Any) -> pd.DataFrame:
    """Read a table from a file as a laboratory, a survey or a spreadsheet saved it.

    The header, separator, decimal mark and each column's kind are found from the file. Every
    decision can be overridden; an option that is left out is decided by the reader.

    Parameters
    ----------
    path : str or pathlib.Path
        A text (CSV, TSV), Excel, OpenDocument, Parquet, SPSS or Stata file.
    sheet : str, optional
        The sheet of a workbook. By default, the first that holds a table.
    encoding : str, optional
        The encoding of a text, SPSS or Stata file, such as ``"cp1250"``.
    separator : str, optional
        One character, ``"tab"``, ``"space"``, or ``"spaces"`` for runs of two or more.
    header_row : int, optional
        The row of column names, counted from 1; 0 if there is none.
    rows_under_header : int, optional
        How many rows under the header hold units, detection limits or other non-data.
    footer_rows : int, optional
        How many non-empty rows at the end are not data.
    decimal : {".", ","}, optional
        The decimal mark in cells that can be read either way, such as ``1,234``.
    day_first : bool, optional
        Whether ``01/02/2024`` is the first of February.
    missing_codes : list of str or numbers, default=()
        Values that mean "missing" in every column.
    column_missing_codes : dict of str to list, default={}
        Values that mean "missing" in one column.
    kinds : dict of str to {"number", "category", "date", "text"}, default={}
        The kind of each column named.
    level_orders : dict of str to list, default={}
        The levels of a category, from lowest to highest.
    pivot : dict, optional
        Turns one row per result into one row per sample. ``keys`` lists the columns that name a
        sample, ``names`` is the column of analytes and ``values`` that of results. Optional:
        the columns ``units``, ``flags``, ``limits`` and ``limit_units``; ``splits``, the columns
        that tell an analyte's results apart; and ``repeats``, which is one of ``"mean"`` (the
        default), ``"max"``, ``"first"`` and ``"last"``.
    transpose : bool, default=False
        Whether the samples are in the file's columns.
    codebook : str or pathlib.Path, optional
        A file that gives the columns' labels, and what their codes mean.
    value_labels : dict of str to dict, default={}
        By column, what each of its codes means.
    join : str or pathlib.Path, optional
        A second table, such as a sample sheet, whose columns are added to the rows with its IDs.
    join_on : str, optional
        The column of IDs, in either table.
    one_row_per : str, optional
        Sums up a log of transactions by this column, such as the customer's ID.

    Returns
    -------
    pandas.DataFrame of shape (n_rows, n_columns)
        Numbers are float64, categories are categoricals, dates are datetime64 and text is str.
        A column with non-detects has dtype object: floats, and text such as ``"<0.01"``.
        ``attrs["units"]`` and ``attrs["labels"]`` map names to units and labels. ``attrs["notes"]``
        says how the file was read and where it was ambiguous.

    Raises
    ------
    InputError
        If the file holds no readable table, is past a size limit, or an option cannot apply.

    Examples
    --------
    >>> frame = read_table("wells.xlsx", sheet="2024", missing_codes=[-999])  # doctest: +SKIP
    >>> frame["Arsenic"].tolist()  # doctest: +SKIP
    [3.2, '<0.5', nan]
    """
    return to_frame(read(load(path), _read_options(options)))


def _read_options(keywords: dict[str, Any]) -> ReadOptions:
    known = [field.name for field in fields(ReadOptions)]
    for name in keywords.keys() - known:
        raise InputError(f"There is no option named “{name}”. The options are {', '.join(known)}.")
    options = ReadOptions(**keywords)
    pivot: Any = options.pivot
    if isinstance(pivot, Mapping):
        lists = {n: _strings(pivot[n]) for n in ("keys", "splits") if pivot.get(n) is not None}
        pivot = Pivot(**{"keys": (), **pivot, **lists})
    return replace(
        options,
        missing_codes=_strings(options.missing_codes),
        column_missing_codes={k: _strings(v) for k, v in options.column_missing_codes.items()},
        level_orders={name: _strings(order) for name, order in options.level_orders.items()},
        pivot=pivot,
        codebook=read_codebook(load(keywords["codebook"])) if keywords.get("codebook") else None,
        join=load(keywords["join"]) if keywords.get("join") else None,
    )


def _strings(values: Any) -> tuple[str, ...]:
    return tuple(map(str, [values] if np.isscalar(values) else values))


def from_frame(frame: pd.DataFrame, name: str = "table") -> Table:
    """Return a table of every row and column of a DataFrame, in order."""
    attrs = frame.attrs
    frame = frame.copy(deep=False)
    frame.attrs = {}  # pandas would copy them for every column
    drafts = [_draft(str(label), series, attrs) for label, series in frame.items()]
    remarks = Remarks()
    rows = np.arange(len(frame)) + 1
    columns, decided = interpret(with_unique_names(drafts, remarks), rows, ReadOptions(), remarks)
    return Table(name, tuple(columns), rows, decided, notes=remarks.notes, doubts=remarks.doubts)


def _draft(name: str, series: pd.Series, attrs: Mapping[Any, Any]) -> Draft:
    draft = draft_of(name, series)
    kind = "number" if series.dtype.kind in "iufm" else draft.kind
    return replace(
        draft,
        kind=kind or attrs.get("kinds", {}).get(name),
        unit=attrs.get("units", {}).get(name, draft.unit),
        part=attrs.get("parts", {}).get(name, ""),
        is_key=name in attrs.get("keys", ()),
    )


def to_frame(table: Table) -> pd.DataFrame:
    """Return the table's values. What a dtype cannot say is in `attrs`, for `from_frame`."""
    columns = table.columns
    frame = pd.DataFrame({column.name: _series(column) for column in columns})
    frame.attrs = {
        "units": {c.name: c.unit for c in columns if c.unit},
        "labels": {c.name: c.label for c in columns if c.label},
        "parts": {c.name: c.part for c in columns if c.part},
        "notes": [*table.notes, *table.doubts, *codes_doubt(table)],
        "kinds": {c.name: c.kind for c in columns if c.kind == "text" or c.censored.any()},
        "keys": [c.name for c in columns if c.is_key],
    }
    return frame


def _series(column: Column) -> Any:
    if column.kind == "date":
        return timestamps(column.values)
    if column.kind == "text":
        return pd.array(column.texts(), dtype="str")
    if column.kind == "category":
        codes = np.nan_to_num(column.values, nan=-1).astype(int)
        levels = pd.Index(column.levels, dtype="str")
        return pd.Categorical.from_codes(codes, levels, column.ordered)
    rows = np.flatnonzero(column.censored)
    if not len(rows):
        return column.values
    cells = column.values.astype(object)
    cells[rows] = column.shown(rows)
    return pd.Series(cells, dtype=object)
