"""Cells without a value that must not be given one.

A question may not have been asked, or a cell may say something else, such as “dry”.
"""

import re
from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from rfviz.table.reading.grid import as_mask
from rfviz.table.skips import Skip
from rfviz.table.table import Column, Table

_INAPPLICABLE = (
    r"(?i)\b(not (applicable|asked)|inapplicable|(not|n.?t) apply|unfamiliar|heard of|no opinion)\b"
    r"|^\s*(\[z\]|: ?z)\s*$"
)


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
        kept = self.unasked.get(column.name, np.False_) | self.worded.get(column.name, np.False_)
        return column.missing & ~kept
