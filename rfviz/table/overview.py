"""A table's columns at a glance, for the Data page and `rfviz inspect`."""

import re
from itertools import accumulate

import numpy as np
import pandas as pd

from rfviz.table.labels import Labels
from rfviz.table.meanings.account import Accounts
from rfviz.table.questions.question import N_BARS, histogram
from rfviz.table.selection import Selection
from rfviz.table.table import BELOW, Column, Table

PREVIEW_ROWS = 200
PREVIEW_COLUMNS = 200
LETTERS = 30


def column_overview(
    table: Table, accounts: Accounts, selection: Selection, labels: Labels
) -> pd.DataFrame:
    shortened = {name: labels(name) for name in table.by_name if labels(name) != name}
    return pd.DataFrame(
        {
            "name": column.name,
            "label": labels.in_full[column.name] or shortened.get(column.name, ""),
            "kind": column.kind,
            "meaning": accounts[column.name].meaning,
            "evidence": accounts[column.name].evidence,
            "ordered": column.ordered,
            "role": selection.roles[column.name],
            "reason": selection.reasons[column.name].words,
            "missing": int(column.missing.sum()),
            "non_detects": int((column.censored == BELOW).sum()),
            "unit": column.unit,
        }
        for column in table.columns
    )


def sketch(column: Column) -> tuple[list[float], str]:
    """Return the heights of a small histogram, and the range or the levels that it runs over.

    The heights are roots of the counts, so that a few stray values still show.
    """
    rows = np.flatnonzero(~np.isnan(column.values))
    values = column.values[rows]
    if not len(rows) or column.kind == "text":
        return [], _fitting(list(dict.fromkeys(column.shown(rows[:N_BARS]))), ", ")
    if column.levels:
        counts = np.bincount(values.astype(int), minlength=len(column.levels))
        order = np.arange(len(counts)) if column.ordered else np.argsort(-counts, kind="stable")
        words = _fitting([column.levels[i] for i in order], " < " if column.ordered else ", ")
        return np.sqrt(counts[order[:N_BARS]]).tolist(), words
    low, high = _tidy(column, rows[[values.argmin(), values.argmax()]])
    bars = histogram("", values).heights if np.isfinite(values).any() else []
    return list(bars), low if low == high else f"{low} to {high}"


def _fitting(items: list[str], joint: str) -> str:
    """Return as many whole items as fit a cell, which would cut one ID short to read as another."""
    n_fitting = sum(length <= LETTERS for length in accumulate(len(x) + 2 for x in items[:N_BARS]))
    if items and not n_fitting:
        return f"{items[0][: LETTERS - 2]}…"
    return joint.join(items[:n_fitting] + ["…"] * (n_fitting < len(items)))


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
