"""Every default, range and size limit of an analysis. Limits on files are with the reader."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from datetime import date
from numbers import Integral
from typing import Literal, get_args

from rfviz.core.params import Dissimilarity, ForestParams, Imputer, Method, Reference
from rfviz.errors import InputError
from rfviz.table.options import ReadOptions, Role

FieldName = Literal["general", "water", "survey", "omics"]
Normalisation = Literal["none", "quotient"]
Operation = Literal["sum", "mean", "ratio"]
RowKind = Literal["same_answer", "repeated", "incomplete"]

ROW_ORDER = "(row order)"  # stands for a column, in `level_by`
MIN_ROWS = 10
MIN_COLUMNS = 2
# Fitted rows × trees. Each costs about 20 bytes while the analysis runs.
MAX_LEAF_ENTRIES = 120_000_000
MAX_GUIDE_LEVELS = 50
USUAL_MAX_K = 10
# A row is nearly empty below this share of the columns, if a well-filled row has twice as many.
SPARSE_ROW_SHARE = 0.3
# A column missing in more than this share of the rows in use is described, not clustered on.
THIN_SHARE = 2 / 3

RANGES = {
    "n_forests": ("The number of forests", 1, 100),
    "n_trees": ("The number of trees per forest", 5, 5_000),
    "max_features": ("The number of columns per split", 1, 100_000),
    "leaf_size": ("The leaf size", 1, 1_000),
    "seed": ("The seed", 0, 2**32 - 1),
    "n_clusters": ("The number of clusters", 2, 1_000_000),
    "max_qc_variation": ("The variation allowed among QC samples, in percent,", 0, 1_000),
    "max_k": ("The largest number of clusters", 3, 50),
}
CHOICES = {
    "field": get_args(FieldName),
    "normalise": get_args(Normalisation),
    "method": get_args(Method),
    "reference": get_args(Reference),
    "imputer": get_args(Imputer),
    "dissimilarity": get_args(Dissimilarity),
}


Section = Literal[
    "map", "cards", "outcomes", "overview", "charts", "context", "typing", "heatmap", "methods"
]


@dataclass(frozen=True)
class ReportOptions:
    title: str = ""
    summary: str = ""
    sections: tuple[Section, ...] = tuple(name for name in get_args(Section) if name != "heatmap")
    columns: tuple[str, ...] = ()  # to chart; the most telling ones if empty
    single_rows: bool = False


@dataclass(frozen=True)
class Derived:
    """A column made from others."""

    name: str
    operation: Operation
    columns: tuple[str, ...]


@dataclass(frozen=True)
class Settings:
    """All that the user can choose. `None` leaves the choice to rfviz, which reports it."""

    read: ReadOptions = field(default_factory=ReadOptions)
    roles: Mapping[str, Role] = field(default_factory=dict)  # overrides of the suggested roles
    keep_only: Mapping[str, tuple[str, ...]] = field(default_factory=dict)  # column: its values
    leave_out: Mapping[str, tuple[str, ...]] = field(default_factory=dict)
    keep_sparse_rows: bool = False
    common_limits: bool = True

    imputer: Imputer | None = None
    impute_response: str | None = None

    method: Method = ForestParams.method
    n_forests: int = ForestParams.n_forests
    n_trees: int = ForestParams.n_trees
    reference: Reference = ForestParams.reference
    max_features: int | None = None
    leaf_size: int = ForestParams.leaf_size
    guide: str | None = None
    dissimilarity: Dissimilarity = "sqrt"
    seed: int = 0

    n_clusters: int | None = None
    max_k: int | None = None  # without it, USUAL_MAX_K are compared and more may be suggested
    # These three are kept by a partition's fingerprint, with one entry per cluster.
    merges: Mapping[str, tuple[int, ...]] = field(default_factory=dict)
    names: Mapping[str, tuple[str, ...]] = field(default_factory=dict)
    comments: Mapping[str, tuple[str, ...]] = field(default_factory=dict)

    labels: Mapping[str, str] = field(default_factory=dict)  # by column, in place of the file's
    weight: str | None = None
    thresholds: Mapping[str, float] = field(default_factory=dict)
    report: ReportOptions = field(default_factory=ReportOptions)
    # For new rows: by fitted name, the new file's name, or "" if the file at hand has none.
    matches: Mapping[str, str] = field(default_factory=dict)

    typing_columns: tuple[str, ...] = ()  # all those in use if empty
    row_word: str = ""  # in the plural
    site: str | None = None  # for these three, "" means that there is none
    date: str | None = None
    level_by: str | None = None  # a batch, a date or ROW_ORDER, whose differences are taken out
    coordinates: tuple[str, ...] | None = None  # eastward and northward; () if there are none
    # By a partition's fingerprint, the clusters that are background, counted from 0.
    background: Mapping[str, tuple[int, ...]] = field(default_factory=dict)
    # By column, the values that mark background. None uses a column that plainly does.
    background_where: Mapping[str, tuple[str, ...]] | None = None
    background_dates: tuple[str, str] = ("", "")  # the first and last, as 2024-01-31 or empty
    site_names: Mapping[str, str] = field(default_factory=dict)  # by spelling, the site it means
    lower_thresholds: Mapping[str, float] = field(default_factory=dict)  # as pH has
    ion_shares: bool = False
    keep_codes: bool = False  # such as -1 on a scale from 1 to 5
    keep_qc_rows: bool = False  # and any others that the field leaves out
    drop_rows: tuple[RowKind, ...] = ()
    derived: tuple[Derived, ...] = ()
    normalise: Normalisation | None = None
    max_qc_variation: int | None = None  # 0 keeps every column
    field: FieldName | None = None  # last, since it hides the function of that name

    def __post_init__(self) -> None:
        for name, (label, low, high) in RANGES.items():
            value = getattr(self, name)
            if self._is_set(name) and not (
                isinstance(value, Integral) and low <= int(value) <= high
            ):
                raise InputError(
                    f"{label} must be a whole number from {low:,} to {high:,}, not {value!r}."
                )
        for name, allowed in CHOICES.items():
            if self._is_set(name):
                _check_choice(name, getattr(self, name), allowed)
        _check_dates(*self.background_dates)
        for column, role in self.roles.items():
            _check_choice(f"role of “{column}”", role, get_args(Role))

    @property
    def in_effect(self) -> "Settings":
        """With the defaults in place of those that belong to a choice which was not made."""
        applies = {
            "impute_response": self.imputer == "proximity",
            "dissimilarity": self.method == "published",
            "reference": self.guide is None,
        }
        return replace(self, **{n: getattr(Settings, n) for n, on in applies.items() if not on})

    def _is_set(self, name: str) -> bool:
        """False only for a setting that may be left to rfviz, and is."""
        return getattr(self, name) is not None or getattr(Settings, name) is not None


def most_compared(max_k: int | None) -> int:
    """Return the largest number of clusters that is scanned and resampled."""
    return max_k or USUAL_MAX_K


def _check_dates(first: str, last: str) -> None:
    for day in filter(None, (first, last)):
        try:
            is_plain = date.fromisoformat(day).isoformat() == day
        except ValueError:
            is_plain = False
        if not is_plain:
            raise InputError(f"Write the background's dates as 2024-01-31, not as “{day}”.")
    if last and first > last:
        raise InputError(f"The background's first date, {first}, is after its last, {last}.")


def _check_choice(name: str, value: object, allowed: tuple[str, ...]) -> None:
    if value not in allowed:
        raise InputError(f"The {name} must be one of {', '.join(allowed)}, not {value!r}.")
