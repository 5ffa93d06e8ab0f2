"""What the user can decide about reading a file. `None` leaves the decision to the reader."""

from collections.abc import Mapping
from dataclasses import dataclass, field, fields, replace
from pathlib import Path
from typing import Annotated, Any, Literal, NamedTuple, get_args

from rfviz.errors import InputError
from rfviz.forms import ByColumn, ColumnName, Form, Pairs, Several, Switch, Uses, forms_of
from rfviz.table.source import Source

Kind = Literal["number", "category", "date", "text"]
Role = Literal["use", "describe", "id", "ignore"]
Meaning = Literal[
    "measurement", "count", "amount", "rate", "scale", "yes or no", "category",
    "outcome", "place", "date", "batch", "record", "weight", "code", "text", "identifier",
]  # fmt: skip
RowKind = Literal["same_answer", "repeated", "incomplete"]
Normalisation = Literal["none", "quotient", "counts", "array", "log2"]
Operation = Literal["sum", "mean", "ratio"]
Repeats = Literal["mean", "max", "first", "last"]
ByName = Mapping[str, tuple[str, ...]]
# What the file's layout shows a column to be: derived by the user, a result of a pivot, a gene or
# protein, a fact about the sample, a tool's record of a session, a yes-or-no option, their list, or
# a summary of a customer's lines.
Part = Literal[
    "", "derived", "result", "measurement", "annotation", "paradata", "option", "list", "summary"
]

ROW_ORDER = "(row order)"  # stands for a column, where the rows are levelled by their order


@dataclass(frozen=True)
class Derived:
    """A column made from others."""

    name: str
    operation: Operation
    columns: tuple[str, ...]


@dataclass(frozen=True)
class Pivot:
    """How to turn one row per result into one row per sample."""

    keys: Annotated[tuple[str, ...], Several("--pivot-keys", "the columns that name a sample")]
    names: Annotated[str, ColumnName("--pivot-names", "the column that names the analyte")]
    values: Annotated[str, ColumnName("--pivot-values", "the column of results")]
    units: Annotated[str | None, ColumnName("--pivot-units")] = None
    flags: Annotated[
        str | None, ColumnName("--pivot-flags", "the column that marks non-detects")
    ] = None
    repeats: Annotated[Repeats, Form("--pivot-repeats")] = "mean"
    limits: Annotated[
        str | None, ColumnName("--pivot-limits", "the column of detection limits")
    ] = None
    limit_units: Annotated[str | None, ColumnName("--pivot-limit-units", "their unit")] = None
    splits: Annotated[
        tuple[str, ...] | None,
        Several(
            "--pivot-splits", "keep an analyte's results apart by these columns only", nargs="*"
        ),
    ] = None

    @property
    def columns(self) -> set[str]:
        """The columns that it names."""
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
    one_row_per: str | None = None
    join: Source | None = None

    def has_the_rows_of(self, other: "Layout") -> bool:
        """Return whether a row's number in the file means the same sample under both."""
        ours, theirs = (
            (a.sheet, a.transpose, a.pivot and a.pivot.keys, a.one_row_per) for a in (self, other)
        )
        return ours == theirs


class _Separator(Form):
    def spell(self, value: Any) -> Uses:
        return super().spell("tab" if value == "\t" else value)


class _MissingCodes(Several):
    def options(self) -> dict[str, Any]:
        return {"action": "append"}

    def spell(self, value: Any) -> Uses:
        return [use for code in value for use in Form.spell(self, code)]


class _Summarised(ColumnName):
    """The value "" says that the rows are to stay as they are."""

    def arguments(self) -> dict[str, dict[str, Any]]:
        declined = {"action": "store_const", "const": "", "help": "cluster a log's lines"}
        return {**super().arguments(), self.flag.replace("--", "--no-"): declined}

    def spell(self, value: Any) -> Uses:
        return super().spell(value) if value else [[self.flag.replace("--", "--no-")]]


class _File(Form):
    def spell(self, value: Any) -> Uses:
        return super().spell(value.name)


class _ValueLabels(ByColumn):
    def parse(self, given: Any) -> Any:
        return {column: dict(map(self._pair, words)) for column, *words in given}

    def _pair(self, word: str) -> tuple[str, str]:
        code, _, meaning = word.partition("=")
        if not meaning:
            raise InputError(
                f"{self.flag} takes a column, then pairs such as 1=Never, not “{word}”."
            )
        return code.strip(), meaning.strip()

    def spell(self, value: Any) -> Uses:
        return super().spell({name: [*map("=".join, v.items())] for name, v in value.items()})


@dataclass(frozen=True)
class ReadOptions:
    """Overrides of the reader's decisions."""

    sheet: Annotated[str | None, Form("--sheet", metavar="NAME")] = None
    encoding: Annotated[str | None, Form("--encoding", "such as cp1252", metavar="NAME")] = None
    separator: Annotated[
        str | None, _Separator("--separator", "or tab, space, spaces", metavar="CHAR")
    ] = None
    header_row: Annotated[
        int | None, Form("--header-row", "row with the column names; 0 for none", type=int)
    ] = None
    rows_under_header: Annotated[
        int | None, Form("--rows-under-header", "rows of units or detection limits", type=int)
    ] = None
    footer_rows: Annotated[
        int | None, Form("--footer-rows", "rows of notes under the data", type=int)
    ] = None
    decimal: Annotated[
        Literal[".", ","] | None, Form("--decimal", "decimal mark: . or ,", metavar="CHAR")
    ] = None
    day_first: Annotated[
        bool | None, Switch("--day-first", "01/02/2024 is 1 February", opposite="--month-first")
    ] = None
    missing_codes: Annotated[
        tuple[str, ...], _MissingCodes("--missing-code", "as --missing-code=-1", metavar="CODE")
    ] = ()
    column_missing_codes: Annotated[
        ByName,
        ByColumn(
            "--column-missing-code", "missing codes for one column", about="the missing codes of"
        ),
    ] = field(default_factory=dict)
    kinds: Annotated[
        Mapping[str, Kind],
        Pairs("--kind", ", ".join(get_args(Kind)), metavar=("COL", "KIND"), about="the kind of"),
    ] = field(default_factory=dict)
    level_orders: Annotated[
        ByName,
        ByColumn(
            "--order",
            "a category's levels, lowest first",
            metavar=("COL", "LEVEL"),
            about="the order of",
        ),
    ] = field(default_factory=dict)
    pivot: Pivot | None = None
    transpose: Annotated[
        bool | None, Switch("--transpose", "samples are in columns", opposite="--no-transpose")
    ] = None
    codebook: Annotated[
        Codebook | None,
        _File("--labels", "a codebook of names, labels and codes", type=Path),
    ] = None
    value_labels: Annotated[
        Mapping[str, Mapping[str, str]],
        _ValueLabels("--value-labels", metavar=("COL", "CODE=TEXT"), about="the value labels of"),
    ] = field(default_factory=dict)
    join: Annotated[
        Source | None, _File("--join", "a second table, such as a sample sheet", type=Path)
    ] = None
    join_on: Annotated[str | None, Form("--join-on", "the column of IDs, in either table")] = None
    one_row_per: Annotated[
        str | None,
        _Summarised("--one-row-per", "sum up a log by this column, such as the customer"),
    ] = None

    @property
    def layout(self) -> Layout:
        layout = Layout(*(getattr(self, name) for name in Layout._fields))
        return layout._replace(transpose=bool(self.transpose), one_row_per=self.one_row_per or None)

    @property
    def general(self) -> "ReadOptions":
        """These options without those that name columns."""
        return replace(self, **{name: {} for name in BY_COLUMN})  # type: ignore[arg-type]


BY_COLUMN = tuple(name for name, form in forms_of(ReadOptions).items() if form.about)


def by_field(instance: Any) -> dict[str, Any]:
    """Return a dataclass's values. `vars` lacks those that a decoder left at their default."""
    return {field.name: getattr(instance, field.name) for field in fields(instance)}
