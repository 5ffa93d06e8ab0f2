"""Cells without a value that must not be given one.

A question may not have been asked, or a cell may say something else, such as “dry”.
"""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
from scipy import special

from rfviz.data.reading.grid import as_mask
from rfviz.data.scaling import spread_rows
from rfviz.data.table import Column, Table

_INAPPLICABLE = (
    r"(?i)\b(not (applicable|asked)|inapplicable|(not|n.?t) apply|unfamiliar|heard of)\b"
    r"|^\s*(\[z\]|: ?z)\s*$"
)
_MOST_ANSWERS = 12  # of a question that decides whether another is asked
_MOST_COLUMNS, _MOST_ROWS = 1_000, 10_000
_FEWEST_BLANKS = 5
_COMMON_ZERO = 0.01  # of the rows; a rarer 0 is only the low end of an amount
_BLANK = 0.97  # of those who gave an answer: on paper, a few answer what they were told to skip
_LUCK = 1e-3  # the most chance that any answer explains any column's blanks by accident
_EXPLAINED = 0.5  # of a column's blanks, at least


@dataclass(frozen=True, eq=False)
class Skip:
    """The rows in which a column was not asked, and the column that chiefly decided it."""

    rows: np.ndarray  # a mask over the table's rows
    decided_by: str


def find_skips(columns: Sequence[Column], deciding: Sequence[Column]) -> dict[str, Skip]:
    """Return, for each column whose blanks follow from answers in `deciding`, where they do."""
    blank = [c for c in columns if _FEWEST_BLANKS <= c.missing.sum() < len(c.values)]
    if not blank or len(columns) > _MOST_COLUMNS:
        return {}
    rows = spread_rows(len(blank[0].values), _MOST_ROWS)
    answers = [(column, value) for column in deciding for value in _answers(column, rows)]
    if not answers:
        return {}
    gave = np.array([column.values[rows] == value for column, value in answers])
    blanks = np.array([column.missing[rows] for column in blank])
    # Counts up to _MOST_ROWS are exact in float32, in any order.
    both, n_gave = blanks.astype(np.float32) @ gave.T.astype(np.float32), gave.sum(axis=1)
    n_blank = blanks.sum(axis=1, keepdims=True)
    chance = special.bdtrc(both.astype(int) - 1, n_gave, n_blank / len(rows))
    explains, is_clear = both >= _BLANK * n_gave, chance < _LUCK / both.size
    owners, skips = np.array([column.name for column, _ in answers], object), {}
    for i in np.flatnonzero((explains & is_clear).any(axis=1)):
        clear = explains[i] & is_clear[i]
        # Once a question is seen to decide, its rare answers count too.
        own = np.flatnonzero(explains[i] & np.isin(owners, owners[clear]))
        skipped = np.any([answers[j][0].values == answers[j][1] for j in own], axis=0)
        skipped &= blank[i].missing
        if skipped.sum() >= _EXPLAINED * blank[i].missing.sum():
            chief = pd.Series(both[i, own]).groupby(owners[own], sort=False).sum().idxmax()
            skips[blank[i].name] = Skip(skipped, str(chief))
    return skips


def _answers(column: Column, rows: np.ndarray) -> list[float]:
    """Return the values that may rule out a later question: any of a few, or an amount of 0."""
    values = pd.unique(column.values[rows][~np.isnan(column.values[rows])]).tolist()
    if len(values) <= _MOST_ANSWERS:
        return values
    is_common = column.kind == "number" and np.mean(column.values[rows] == 0) >= _COMMON_ZERO
    return [0.0] if is_common else []


def worded_cells(column: Column, file_rows: np.ndarray) -> np.ndarray:
    """Return a mask of the cells that give no exact value, and yet say something."""
    worded = np.isin(file_rows, [row for row, _ in column.odd_cells])
    if column.missing.sum() > column.cells.null_count:
        codes = [code for code, words in column.value_labels if re.search(_INAPPLICABLE, words)]
        cells = column.cells.filter(column.missing)
        said = pc.or_(
            pc.match_substring_regex(cells, _INAPPLICABLE),
            pc.is_in(cells, pa.array(codes, pa.string())),
        )
        worded[column.missing] |= as_mask(said)
    return worded


@dataclass(frozen=True, eq=False)
class Unfillable:
    """By column, masks over the table's rows. A column with no such cell is left out."""

    unasked: Mapping[str, np.ndarray]
    worded: Mapping[str, np.ndarray]

    @classmethod
    def of(cls, table: Table, skips: Mapping[str, Skip]) -> "Unfillable":
        candidates = (c for c in table.columns if c.odd_cells or c.missing.any())
        worded = {column.name: worded_cells(column, table.file_rows) for column in candidates}
        return cls(
            {name: skip.rows & ~worded[name] for name, skip in skips.items()},
            {name: cells for name, cells in worded.items() if cells.any()},
        )

    def gaps_to_fill(self, column: Column) -> np.ndarray:
        """Return a mask of the column's cells that may be filled."""
        kept = self.unasked.get(column.name, False) | self.worded.get(column.name, np.False_)
        return column.missing & ~kept
