"""What the user can decide about reading a file. `None` leaves the decision to the reader."""

from collections.abc import Mapping
from dataclasses import dataclass, field, fields, replace
from typing import Any, Literal, NamedTuple

Kind = Literal["number", "category", "date", "text"]
Role = Literal["use", "describe", "id", "ignore"]
# What the file's layout shows a column to be: derived by the user; an analyte of a pivot; a gene or
# protein; a fact
# about the sample; a survey tool's record of the session; a yes-or-no option; or a list of those.
Part = Literal["", "derived", "result", "measurement", "annotation", "paradata", "option", "list"]


@dataclass(frozen=True)
class Pivot:
    """How to turn one row per result into one row per sample."""

    keys: tuple[str, ...]  # the columns that together name a sample
    names: str  # the column that names the analyte
    values: str
    units: str | None = None
    flags: str | None = None  # a column that marks non-detects, such as "<" or "U"
    repeats: Literal["mean", "max", "first", "last"] = "mean"
    limits: str | None = None  # a column of detection limits, for non-detects that give none
    limit_units: str | None = None
    splits: tuple[str, ...] | None = None  # columns that tell an analyte's results apart

    @property
    def columns(self) -> set[str]:
        """All those that it names."""
        optional = (self.units, self.flags, self.limits, self.limit_units, *(self.splits or ()))
        return {*self.keys, self.names, self.values, *filter(None, optional)}


@dataclass(frozen=True)
class Codebook:
    """The cells of a file or a sheet that says what the columns and their codes mean."""

    name: str
    rows: tuple[tuple[str, ...], ...]


class Layout(NamedTuple):
    """The options that decide which columns there are. Each can undo the point of later ones."""

    sheet: str | None
    encoding: str | None
    separator: str | None
    transpose: bool
    header_row: int | None
    pivot: Pivot | None

    def has_the_rows_of(self, other: "Layout") -> bool:
        """Whether a row's number in the file means the same sample under both."""
        ours, theirs = ((a.sheet, a.transpose, a.pivot and a.pivot.keys) for a in (self, other))
        return ours == theirs


@dataclass(frozen=True)
class ReadOptions:
    """Overrides of the reader's decisions."""

    sheet: str | None = None
    encoding: str | None = None
    separator: str | None = None
    header_row: int | None = None  # counted from 1, as in the file; 0 if there is no header
    rows_under_header: int | None = None  # units and detection limits, not data
    footer_rows: int | None = None
    decimal: Literal[".", ","] | None = None
    day_first: bool | None = None
    missing_codes: tuple[str, ...] = ()
    column_missing_codes: Mapping[str, tuple[str, ...]] = field(default_factory=dict)
    kinds: Mapping[str, Kind] = field(default_factory=dict)
    level_orders: Mapping[str, tuple[str, ...]] = field(default_factory=dict)
    pivot: Pivot | None = None
    transpose: bool | None = None
    codebook: Codebook | None = None
    value_labels: Mapping[str, Mapping[str, str]] = field(default_factory=dict)  # by column, code

    @property
    def layout(self) -> Layout:
        layout = Layout(*(getattr(self, name) for name in Layout._fields))
        return layout._replace(transpose=bool(self.transpose))

    @property
    def general(self) -> "ReadOptions":
        """Without those that name columns."""
        return replace(self, **{name: {} for name in BY_COLUMN})  # type: ignore[arg-type]


BY_COLUMN = ("kinds", "level_orders", "column_missing_codes", "value_labels")


def by_field(instance: Any) -> dict[str, Any]:
    """A dataclass's values. `vars` lacks those that a decoder left at their default."""
    return {field.name: getattr(instance, field.name) for field in fields(instance)}
