"""A table's columns at a glance, for the Data page and `rfviz inspect`."""

import re

import numpy as np
import pandas as pd

from rfviz.table.labels import Labels
from rfviz.table.selection import Selection
from rfviz.table.table import BELOW, Column, Table

PREVIEW_ROWS = 200
PREVIEW_COLUMNS = 200


def column_overview(table: Table, selection: Selection, labels: Labels) -> pd.DataFrame:
    shortened = {name: labels(name) for name in table.by_name if labels(name) != name}
    return pd.DataFrame(
        {
            "name": column.name,
            "label": labels.in_full[column.name] or shortened.get(column.name, ""),
            "kind": column.kind,
            "ordered": column.ordered,
            "role": selection.roles[column.name],
            "reason": selection.reasons[column.name].words,
            "missing": int(column.missing.sum()),
            "non_detects": int((column.censored == BELOW).sum()),
            "unit": column.unit,
            "examples": _examples(column),
        }
        for column in table.columns
    )


def _examples(column: Column) -> str:
    if column.ordered:
        return " < ".join(column.levels[:12])
    rows = np.flatnonzero(~column.missing[:5_000])
    first = np.sort(np.unique(column.values[rows], return_index=True)[1])[:3]
    return ", ".join(_tidy(column, rows[first]))


def _tidy(column: Column, rows: np.ndarray) -> list[str]:
    """Return the cells without the tails that a spreadsheet leaves, as in 67.12200000000001."""
    shown = column.shown(rows)
    if column.kind != "number":
        return shown
    return [re.sub(r"\d+\.\d{6,}$", lambda x: f"{float(x[0]):.10g}", cell) for cell in shown]


def preview(table: Table) -> pd.DataFrame:
    """Return the first cleaned cells as text, indexed by their row in the file."""
    rows = np.arange(min(table.n_rows, PREVIEW_ROWS))
    cells = {column.name: _tidy(column, rows) for column in table.columns[:PREVIEW_COLUMNS]}
    return pd.DataFrame(cells, index=table.file_rows[rows])


def odd_cells(table: Table) -> pd.DataFrame:
    """Return the cells that give no exact value of their column's kind."""
    cells = [(c.name, row, cell) for c in table.columns for row, cell in c.odd_cells]
    return pd.DataFrame(cells, columns=["Column", "Row in the file", "Cell"])
