"""A file as read: its columns, their values, and what was decided on the way."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pyarrow as pa

from rfviz.data.options import Kind, Pivot, ReadOptions
from rfviz.errors import InputError

BELOW, ABOVE = -1, 1


@dataclass(frozen=True)
class Source:
    """The name and bytes of a file."""

    name: str
    content: bytes


@dataclass(frozen=True, eq=False)
class Column:
    """One column, both as given and as understood.

    `values` holds numbers, days since 1970 for dates, and positions in `levels` for categories
    and text. It is NaN for a gap. For a censored cell it is the limit, or NaN if none is known.
    """

    name: str
    kind: Kind
    cells: pa.Array  # (n_rows,) text as given, null where empty
    values: np.ndarray  # (n_rows,) float64
    censored: np.ndarray  # (n_rows,) int8: BELOW, ABOVE or 0
    levels: tuple[str, ...] = ()
    ordered: bool = False  # whether the order of `levels` means something
    unit: str = ""
    odd_cells: tuple[tuple[int, str], ...] = ()  # (row in the file, text), read as gaps
    suspected_codes: tuple[str, ...] = ()  # numbers that look like codes for "missing"

    @cached_property
    def missing(self) -> np.ndarray:
        """Where the gaps are. A censored cell is not a gap."""
        return np.isnan(self.values) & (self.censored == 0)

    @property
    def title(self) -> str:
        """The name with its unit, for axes and headings."""
        return f"{self.name} ({self.unit})" if self.unit not in self.name else self.name


@dataclass(frozen=True, eq=False)
class Table:
    """Every data row of a file, in the file's order. Column names are unique."""

    name: str
    columns: tuple[Column, ...]
    file_rows: np.ndarray  # (n_rows,) each row's number in the file, counted from 1
    decided: ReadOptions  # the options with the reader's own decisions filled in
    sheets: tuple[str, ...] = ()
    suggested_pivot: Pivot | None = None  # set when the table looks like a long lab export
    notes: tuple[str, ...] = ()  # how the file was read, in plain sentences
    doubts: tuple[str, ...] = ()  # where the file was ambiguous, and what was assumed

    @property
    def n_rows(self) -> int:
        return len(self.file_rows)

    @cached_property
    def by_name(self) -> dict[str, Column]:
        return {column.name: column for column in self.columns}

    def __getitem__(self, name: str) -> Column:
        if name not in self.by_name:
            names = ", ".join(column.name for column in self.columns[:12])
            more = ", …" if len(self.columns) > 12 else ""
            raise InputError(f"There is no column named “{name}”. The columns are {names}{more}.")
        return self.by_name[name]
