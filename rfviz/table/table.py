"""A file as read: its columns, their values, and what was decided on the way."""

import hashlib
import re
from collections.abc import Sequence
from dataclasses import KW_ONLY, dataclass, field, fields, replace
from functools import cached_property
from typing import Any, Literal

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from rfviz.errors import InputError
from rfviz.table.options import ByName, Kind, Part, Pivot, ReadOptions

Topic = Literal["header", "decimal", "dates", "words", "none", "na", "encoding", "splits"]
BELOW = -1  # the side of its limit on which a censored value lies
ABOVE = 1
MICROS_PER_DAY = 86_400_000_000
_TOP_CODE = r"\d.*(\+|\b(plus|or|and)\b)|at least|>=|≥"


@dataclass(frozen=True, eq=False)
class ColumnInfo:
    """What describes a column, apart from its cells. Every form of a column extends this."""

    name: str
    _: KW_ONLY
    unit: str = ""
    levels: tuple[str, ...] = ()  # of a category or text; empty for numbers and dates
    ordered: bool = False  # whether the order of `levels` means something
    label: str = ""  # what the file or a codebook says that the column is
    value_labels: tuple[tuple[str, str], ...] = ()  # (code, what it means)
    part: Part = ""  # what the file's layout shows it to be
    is_key: bool = False  # it names the rows: a pivot's key, or row names
    full_name: str = ""  # of an analyte, with all that qualifies it: "Iron, Dissolved"

    @property
    def title(self) -> str:
        """The name with its unit, for axes and headings."""
        return with_unit(self.name, self.unit)

    @property
    def bare_name(self) -> str:
        return without_unit(self.name, self.unit)

    def info(self) -> dict[str, Any]:
        """Return the fields of `ColumnInfo`, as keywords for another form of this column."""
        return {name: getattr(self, name) for name in _INFO_FIELDS}


_INFO_FIELDS = tuple(field.name for field in fields(ColumnInfo))


@dataclass(frozen=True, eq=False)
class Column(ColumnInfo):
    """One column, both as given and as understood.

    `values` holds numbers, days since 1970 for dates, and positions in `levels` for categories
    and text. It is NaN for a missing value. For a censored cell it is the limit, or NaN if none is
    known.
    """

    kind: Kind
    cells: pa.Array  # (n_rows,) text as given, null where empty
    values: np.ndarray  # (n_rows,) float64
    censored: np.ndarray  # (n_rows,) int8: BELOW, ABOVE or 0
    odd_cells: tuple[tuple[int, str], ...] = ()  # (row in the file, text): no exact value
    suspected_codes: tuple[str, ...] = ()  # numbers that look like codes for "missing"

    @cached_property
    def missing(self) -> np.ndarray:
        """Mask of the missing values. A censored cell is not missing."""
        return np.isnan(self.values) & (self.censored == 0)

    @property
    def exact(self) -> np.ndarray:
        """Mask of the cells that have a value and are not censored."""
        return ~np.isnan(self.values) & (self.censored == 0)

    @property
    def observed(self) -> np.ndarray:
        """The values that are not missing."""
        return self.values[~self.missing]

    def exact_values(self, rows: np.ndarray | slice = slice(None)) -> np.ndarray:
        """Return the values of these rows, with NaN for a censored cell."""
        return np.where(self.censored[rows], np.nan, self.values[rows])

    @property
    def may_be_whole(self) -> bool:
        """Whether the first value is whole, which spares most measurements a closer look."""
        return self.kind == "number" and not float(self.values[0]) % 1 > 0

    @cached_property
    def digest(self) -> str:
        """A hash that is equal for columns that mean the same, however they were read."""
        about = (self.name, self.kind, self.levels, self.ordered, self.unit)
        digest = hashlib.sha256(repr(about).encode())
        for array in (self.values, self.censored):
            digest.update(np.ascontiguousarray(array).data)
        return digest.hexdigest()

    def __repr__(self) -> str:
        return f"Column({self.name!r}, {self.digest})"

    def take(self, rows: np.ndarray) -> "Column":
        """Return the column with only these row positions."""
        cells = self.cells.take(rows)
        return replace(self, cells=cells, values=self.values[rows], censored=self.censored[rows])

    def shown(self, rows: np.ndarray | Sequence[int] | slice = slice(None)) -> list[str]:
        """Return the cleaned text of the cells at these row positions, or "" where missing."""
        return self.texts(rows).fill_null("").to_pylist()

    def texts(self, rows: np.ndarray | Sequence[int] | slice = slice(None)) -> pa.Array:
        """Return the cleaned text of these rows as an Arrow array, with null where missing."""
        picked = rows if isinstance(rows, slice | np.ndarray) else np.array(rows, dtype=np.intp)
        values = self.values[picked]
        censored = self.censored[picked]
        if self.kind == "date":
            return date_texts(values, with_time=self._has_times)
        if self.kind != "number":
            positions = pa.array(values, from_pandas=True).cast(pa.int64())
            return pa.array(self.levels, pa.string()).take(positions)
        texts = number_texts(values)
        for side, sign, no_limit in ((BELOW, "<", "ND"), (ABOVE, ">", ">LOQ")):
            if (censored == side).any():
                parts = (texts, "+") if side == ABOVE and self._is_top_coded else (sign, texts)
                marked = pc.binary_join_element_wise(*parts, "").fill_null(no_limit)
                texts = pc.if_else(censored == side, marked, texts)
        return texts

    @cached_property
    def _is_top_coded(self) -> bool:
        """Whether the upper limit is itself included, as in 80+."""
        cells = self.cells.filter(self.censored == ABOVE)
        return pc.match_substring_regex(cells, _TOP_CODE, ignore_case=True).true_count > 0

    @cached_property
    def _has_times(self) -> bool:
        return bool((self.values > np.floor(self.values)).any())


@dataclass(frozen=True)
class RollUp:
    """How the lines of a log become one row each. All but the last three name its columns."""

    by: str
    date: str = ""
    order: str = ""
    priced: tuple[str, ...] = ()  # a quantity and a price, whose product is the spend
    totals: tuple[str, ...] = ()  # the main amount comes first
    per_order: tuple[str, ...] = ()  # those of them that every line of an order repeats
    means: tuple[str, ...] = ()
    constants: tuple[str, ...] = ()
    shares: ByName = field(default_factory=dict)  # by column, its levels
    uses_shares: bool = True  # whether those of the first column are clustered on
    last_day: float = 0.0


@dataclass(frozen=True)
class OpenPoint:
    """A doubt of the reader's that one of its options would settle."""

    topic: Topic
    columns: tuple[str, ...]
    sentence: str  # as it stands among the doubts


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
    suggested_transpose: bool = False  # the samples seem to be in columns
    split_by: tuple[str, ...] = ()  # the columns that kept an analyte's results apart in a pivot
    tool: str = ""  # whose export this is, if that was recognised
    open_points: tuple[OpenPoint, ...] = ()
    suggested_roll_up: str = ""  # the column of customers, if it is plainly a log
    roll_up: RollUp | None = None
    key_notes: tuple[str, ...] = ()  # those of the notes that say how it was reshaped
    unmatched: tuple[str, ...] = ()  # sentences with the IDs that a join could not match

    @property
    def n_rows(self) -> int:
        return len(self.file_rows)

    @property
    def needs_reshaping(self) -> bool:
        """Whether its rows seem to be something other than samples."""
        return bool(self.suggested_pivot or self.suggested_transpose or self.suggested_roll_up)

    @cached_property
    def by_name(self) -> dict[str, Column]:
        return {column.name: column for column in self.columns}

    def __getitem__(self, name: str) -> Column:
        if name not in self.by_name:
            names = ", ".join(column.name for column in self.columns[:12])
            more = ", …" if len(self.columns) > 12 else ""
            raise InputError(f"There is no column named “{name}”. The columns are {names}{more}.")
        return self.by_name[name]


def with_unit(name: str, unit: str) -> str:
    named = not unit or re.search(rf"[\W_]{re.escape(unit)}\W*$", name)
    return name if named else f"{name} ({unit})"


def without_unit(name: str, unit: str) -> str:
    """Return a name without its unit: `EC` for `EC [µS/cm]`."""
    return (unit and re.sub(rf"\s*[(\[（［]{re.escape(unit)}[)\]）］]$", "", name)) or name


def number_texts(values: np.ndarray) -> pa.Array:
    """Return the shortest text that reads back as each number, and null for NaN."""
    texts = pa.array(values, from_pandas=True).cast(pa.string())
    # Arrow writes 1e+10 and up with an exponent, which would disguise long IDs.
    long_whole = (np.abs(values) >= 1e9) & (np.abs(values) < 2**53) & (values == np.floor(values))
    if long_whole.any():
        digits = pa.array(np.where(long_whole, values, 0).astype(np.int64)).cast(pa.string())
        texts = pc.if_else(long_whole, digits, texts)
    return texts


def timestamps(days: np.ndarray) -> np.ndarray:
    """Return days since 1970 as datetime64, to the microsecond, and NaT for NaN."""
    known = np.isfinite(days)
    whole, fraction = np.divmod(np.where(known, days, 0), 1)
    micros = whole.astype(np.int64) * MICROS_PER_DAY
    micros += np.rint(fraction * MICROS_PER_DAY).astype(np.int64)
    return np.where(known, micros.astype("datetime64[us]"), np.datetime64("NaT", "us"))


def date_texts(days: np.ndarray, with_time: bool) -> pa.Array:
    """Return ISO dates, with no more digits of a second than they need, and null for NaN."""
    texts = pa.array(timestamps(days), from_pandas=True).cast(pa.string())
    needless = r"\.?0*$" if with_time else " .*"
    return pc.replace_substring_regex(texts, needless, "", max_replacements=1)
