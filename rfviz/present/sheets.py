"""Writing worksheets whose cells have their real types, and whose text stays text."""

import math
import re
from collections.abc import Iterable, Sequence
from datetime import datetime, time, timedelta
from functools import cache
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from xlsxwriter import Workbook

from rfviz.table.features import Variable
from rfviz.table.table import Column

Value = str | float | bool | datetime | None
SHEET_ROWS = 1_048_575  # Excel's, less our header
SHEET_COLUMNS = 16_380  # and less our own columns
SHARE = "0.0%"
MAX_TEXT = 32_767
_LARGEST = 1e308  # Excel keeps 15 digits, up to this
_EPOCH = datetime(1970, 1, 1)
_FIRST_DAY = datetime(1900, 3, 1)  # Excel miscounts the days before


class Heading(NamedTuple):
    title: str
    width: int
    number_format: str | None = None


def typed_number(value: float, words: str) -> Value:
    """Return the number, or its `words` if a spreadsheet would lose digits of it or overflow."""
    size = abs(value)
    return value if size < 1e15 or float(f"{size:.15g}") == size < _LARGEST else words


def typed_date(days: float, words: str) -> Value:
    return _EPOCH + timedelta(days) if days >= (_FIRST_DAY - _EPOCH).days else words


def typed_level(level: str) -> Value:
    """Return a code such as 1 as a number, unless that would lose a digit, as of 007 or 1.10."""
    if level.upper() in ("TRUE", "FALSE"):
        return level.upper() == "TRUE"
    is_number = re.fullmatch(r"-?(0|[1-9][0-9]*)(\.[0-9]*[1-9])?", level) and len(level) <= 15
    return float(level) if is_number else level


def typed_value(variable: Variable, value: float) -> Value:
    """Return a coded value in the type that a spreadsheet has for it."""
    if np.isnan(value) or variable.censored_text(value):
        return variable.show(value)
    if variable.levels:
        return typed_level(variable.show(value))
    return (typed_date if variable.is_date else typed_number)(value, variable.exact(value))


class SheetWriter:
    def __init__(self, book: Workbook) -> None:
        self._book = book
        self._format = cache(lambda **look: book.add_format(look))

    def named(self, name: str) -> Any:
        return self._book.get_worksheet_by_name(name) or self._book.add_worksheet(name)

    def sheet(
        self,
        name: str,
        headings: Sequence[Heading],
        rows: Iterable[Sequence[Any]] = (),
        *,
        wrap: bool = False,
    ) -> Any:
        sheet = self.named(name)
        sheet.freeze_panes(1, 0)
        for j, heading in enumerate(headings):
            self.cell(sheet, 0, j, heading.title, bold=True, bg_color="#EEF2F5", bottom=1)
            sheet.set_column(j, j, heading.width)
        usual = {"text_wrap": True, "valign": "top"} if wrap else {}
        looks = [
            usual | ({"num_format": h.number_format} if h.number_format else {}) for h in headings
        ]
        for i, row in enumerate(rows, 1):
            for j, value in enumerate(row):
                self.cell(sheet, i, j, value, **looks[j])
        return sheet

    def table(self, name: str, frame: pd.DataFrame) -> Any:
        """Write a sortable table, with its columns as wide as their text."""
        widths = frame.head(200).map(lambda cell: len(cell) if isinstance(cell, str) else 0).max()
        headings = [Heading(c, min(max(len(c) + 4, widths[c] + 1, 10), 50)) for c in frame.columns]
        cells = frame.astype(object).where(frame.notna(), None).to_numpy().tolist()
        sheet = self.sheet(name, headings, cells)
        sheet.autofilter(0, 0, len(frame), len(headings) - 1)
        return sheet

    def cell(self, sheet: Any, row: int, column: int, value: Value, **look: Any) -> None:
        """Write a value by its type. The general `write` would make formulas and links of text."""
        style = self._format(**look) if look else None
        if isinstance(value, str):
            if value:
                sheet.write_string(row, column, value[:MAX_TEXT], style)
        elif isinstance(value, bool):
            sheet.write_boolean(row, column, value, style)
        elif isinstance(value, datetime):
            look["num_format"] = "yyyy-mm-dd" if value.time() == time() else "yyyy-mm-dd hh:mm:ss"
            sheet.write_datetime(row, column, value, self._format(**look))
        elif value is not None and math.isfinite(value):
            sheet.write_number(row, column, value, style)


def typed_cells(column: Column) -> list[Value]:
    """Return the cleaned cells, each in the type that a spreadsheet has for it."""
    cells: list[Value] = list(column.shown())
    values = column.values.tolist()
    levels = cache(typed_level)
    for i in np.flatnonzero(~np.isnan(column.values) & (column.censored == 0)).tolist():
        if column.kind == "number":
            cells[i] = typed_number(values[i], str(cells[i]))
        elif column.kind == "date":
            cells[i] = typed_date(values[i], str(cells[i]))
        elif column.kind == "category":
            cells[i] = levels(cells[i])
    return cells
