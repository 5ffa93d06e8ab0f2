"""All that the user can choose, each declared once. `None` leaves the choice to rfviz."""

from collections.abc import Mapping
from dataclasses import dataclass, field, fields, make_dataclass, replace
from typing import TYPE_CHECKING, Annotated, Any, get_args

from rfviz.core.params import Dissimilarity, ForestParams, Imputer, Method, Reference
from rfviz.errors import InputError
from rfviz.fields import FIELDS
from rfviz.forms import (
    ColumnName,
    ColumnOrNone,
    Declared,
    Form,
    Pairs,
    Present,
    Repeated,
    RowsWhere,
    Several,
    Switch,
    Uses,
    Whole,
    number,
)
from rfviz.table.options import (
    ROW_ORDER,
    ByName,
    Derived,
    Meaning,
    Normalisation,
    Operation,
    ReadOptions,
    Role,
    RowKind,
)

# The sections of the report and deck that can be switched off, with their labels.
SECTIONS = {
    "map": "Map",
    "cards": "Cluster cards",
    "outcomes": "Described columns",
    "overview": "What separates them",
    "charts": "Key charts",
    "context": "Space and time",
    "typing": "Typing tree",
    "heatmap": "Proximity heatmap",
    "alternatives": "Solutions considered",
    "methods": "Methods",
}
# Fitted rows × trees. Each costs about 20 bytes while the analysis runs.
MAX_LEAF_ENTRIES = 120_000_000
USUAL_MAX_K = 10
_USUAL = ForestParams()

_ROLE_FLAGS: dict[Role, tuple[str, str]] = {
    "ignore": ("--exclude", "leave these columns out"),
    "describe": ("--describe", "show these columns in profiles, without clustering on them"),
    "use": ("--use", "cluster on these columns, whatever is suggested"),
    "id": ("--id", "name the rows by these columns"),
}


class _Roles(Pairs):
    """A flag for each role. A column that is given two has the later of `_ROLE_FLAGS`."""

    def arguments(self) -> dict[str, dict[str, Any]]:
        shared = {"nargs": "+", "action": "extend", "metavar": "COL"}
        return {
            flag: {**shared, "help": words, "type": lambda name, role=role: (name.strip(), role)}
            for role, (flag, words) in _ROLE_FLAGS.items()
        }

    def parse(self, given: Any) -> Any:
        return dict(sorted(given, key=lambda pair: list(_ROLE_FLAGS).index(pair[1])))

    def spell(self, value: Any) -> Uses:
        uses = (
            [flag, *(n for n in value if value[n] == r)] for r, (flag, _) in _ROLE_FLAGS.items()
        )
        return [use for use in uses if len(use) > 1]


class _Derivations(Repeated):
    def parse(self, given: Any) -> Any:
        if any(len(words) < 4 or words[1] not in get_args(Operation) for words in given):
            needed = "a name, then sum, mean or ratio, then two or more columns"
            raise InputError(f"{self.flag} takes {needed}.")
        return tuple(Derived(name, operation, tuple(parts)) for name, operation, *parts in given)

    def spell(self, value: Any) -> Uses:
        return super().spell((new.name, new.operation, *new.columns) for new in value)


@dataclass(frozen=True, kw_only=True)
class _TwoColumns(Several):
    """Two columns that go together, or none."""

    nargs: str | int = "*"

    joined = Form.joined

    def parse(self, given: Any) -> Any:
        if len(given) not in (0, 2):
            raise InputError(f"{self.flag} takes two columns ({self.help}), or none.")
        return tuple(given)

    def split(self, value: Any, table: Present) -> tuple[Any, Any, list[str]]:
        return (value, None, []) if all(map(table.column, value)) else (None, value, [self.about])


@dataclass(frozen=True, kw_only=True)
class _Limits(Pairs):
    metavar: tuple[str, ...] = ("COL", "LIMIT")
    about: str = "the threshold for"

    def parse(self, given: Any) -> Any:
        return {name: number(word, self.flag) for name, word in given}


def _can_be_asked(column: Any) -> bool:
    from rfviz.assess.typing.questions import can_be_asked  # loads NumPy, which --help must not

    return can_be_asked(column)


@dataclass(frozen=True, kw_only=True)
class MethodSettings:
    """How missing values are filled, the forests grown and the clusters cut."""

    n_clusters: Annotated[
        int | None, Whole("--k", "number of clusters", 2, 1_000_000, "the suggested one")
    ] = None
    max_k: Annotated[
        int | None,
        Whole("--max-k", "largest number of clusters", 3, 50, f"{USUAL_MAX_K} are compared"),
    ] = None
    method: Annotated[Method, Form("--method", "clustering method", always=True)] = _USUAL.method
    n_forests: Annotated[int, Whole("--forests", "number of forests", 1, 100)] = _USUAL.n_forests
    n_trees: Annotated[int, Whole("--trees", "number of trees per forest", 5, 5_000)] = (
        _USUAL.n_trees
    )
    reference: Annotated[Reference, Form("--reference", "how synthetic rows are drawn")] = (
        _USUAL.reference
    )
    max_features: Annotated[
        int | None,
        Whole(
            "--columns-per-split",
            "number of columns per split",
            1,
            100_000,
            "the square root of those in use",
        ),
    ] = None
    leaf_size: Annotated[int, Whole("--leaf-size", "leaf size in rows", 1, 1_000)] = (
        _USUAL.leaf_size
    )
    dissimilarity: Annotated[
        Dissimilarity, Form("--dissimilarity", "published method: sqrt(1 - q), or R's 1 - q")
    ] = "sqrt"
    guide: Annotated[
        str | None,
        ColumnName(
            "--guide", "train the forests on this known column", about="guiding the forests by"
        ),
    ] = None
    imputer: Annotated[
        Imputer | None, Form("--imputer", "how missing values are filled; missforest if not given")
    ] = None
    impute_response: Annotated[
        str | None,
        ColumnName(
            "--impute-response",
            "known column for --imputer proximity",
            about="guiding the filling by",
        ),
    ] = None
    seed: Annotated[int, Whole("--seed", "seed", 0, 2**32 - 1, always=True)] = 0


@dataclass(frozen=True, kw_only=True)
class TableSettings:
    """Which rows and columns take part, and how they are prepared. `rfviz inspect` takes these."""

    row_word: Annotated[
        str, Form("--row-word", "what to call the rows, in the plural", metavar="WORD")
    ] = ""
    site: Annotated[
        str | None,
        ColumnOrNone("--site", "the column that names a site or person", about="the sites in"),
    ] = None
    date: Annotated[
        str | None, ColumnOrNone("--date", "the column of sampling dates", about="the dates in")
    ] = None
    coordinates: Annotated[
        tuple[str, ...] | None,
        _TwoColumns("--coordinates", "eastward, then northward", about="the coordinates"),
    ] = None
    survival: Annotated[
        tuple[str, ...] | None,
        _TwoColumns("--survival", "a follow-up time, then its event", about="the survival"),
    ] = None
    event_value: Annotated[
        str | None,
        Form("--event-value", "the value that marks the event in --survival", metavar="VALUE"),
    ] = None
    replicates: Annotated[
        str | None,
        ColumnOrNone(
            "--replicates",
            "IDs that replicates share, or share the stem of",
            about="the replicates in",
        ),
    ] = None
    meanings: Annotated[
        Mapping[str, Meaning],
        Pairs(
            "--meaning",
            ", ".join(get_args(Meaning)),
            metavar=("COL", "MEANING"),
            about="the meaning of",
        ),
    ] = field(default_factory=dict)
    normalise: Annotated[
        Normalisation | None,
        Form(
            "--normalise",
            "quotient divides out what raises all of a row's values; counts and array take "
            "logarithms too; log2 says that the values are logarithms",
        ),
    ] = None
    most_variable: Annotated[
        int | None,
        Whole(
            "--most-variable",
            "number of features to keep (0 for all)",
            0,
            60_000,
            "the field's usual one",
        ),
    ] = None
    level_by: Annotated[
        str | None,
        ColumnOrNone(
            "--level-by",
            f"take out the differences by this column or by '{ROW_ORDER}'",
            about="levelling by",
            others=(ROW_ORDER,),
        ),
    ] = None
    derived: Annotated[
        tuple[Derived, ...],
        _Derivations(
            "--derive", "add a column made from others", metavar=("NAME sum|mean|ratio COL", "COL")
        ),
    ] = ()
    keep_codes: Annotated[
        bool, Switch("--keep-codes", "keep codes such as -1 or 99 as numbers")
    ] = False
    common_limits: Annotated[
        bool, Switch("--separate-limits", "tell apart values under a detection limit", sets=False)
    ] = True
    roles: Annotated[Mapping[str, Role], _Roles("--exclude", about="the role of")] = field(
        default_factory=dict
    )
    labels: Annotated[
        Mapping[str, str],
        Pairs("--label", "what to call a column", metavar=("COL", "TEXT"), about="the label of"),
    ] = field(default_factory=dict)
    keep_only: Annotated[
        ByName,
        RowsWhere("--keep-only", "use only these rows; 18..65 is a range", about="the filter on"),
    ] = field(default_factory=dict)
    leave_out: Annotated[
        ByName, RowsWhere("--leave-out", "leave these rows out", about="the filter on")
    ] = field(default_factory=dict)
    drop_rows: Annotated[tuple[RowKind, ...], Several("--drop-rows", "leave these out")] = ()
    keep_qc_rows: Annotated[
        bool, Switch("--keep-qc-rows", "use blanks, QC samples and refusers too")
    ] = False
    keep_sparse_rows: Annotated[
        bool, Switch("--keep-sparse-rows", "use rows with almost no values too")
    ] = False
    # Last, since it hides the function of that name.
    field: Annotated[
        str | None,
        Form(
            "--field",
            "the kind of study, which sets the defaults; guessed if not given",
            choices=tuple(known.name for known in FIELDS),
        ),
    ] = None


@dataclass(frozen=True, kw_only=True)
class ProfileSettings:
    """How the clusters are described."""

    weight: Annotated[
        str | None,
        ColumnName("--weight", "sampling weights, for shares and totals", about="weighting by"),
    ] = None
    amount: Annotated[
        str | None,
        ColumnOrNone(
            "--amount", "the column whose shares of the total are given", about="the amount"
        ),
    ] = None
    thresholds: Annotated[
        Mapping[str, float], _Limits("--threshold", "count the rows over this")
    ] = field(default_factory=dict)
    lower_thresholds: Annotated[
        Mapping[str, float], _Limits("--lower-threshold", "and under this, as for pH")
    ] = field(default_factory=dict)
    typing_columns: Annotated[
        tuple[str, ...],
        Several(
            "--typing-columns",
            "the only columns that the typing tree may use",
            usable=_can_be_asked,
            about="typing by",
        ),
    ] = ()


@dataclass(frozen=True)
class ReportOptions:
    title: Annotated[str, Form("--title", "of the report and deck", metavar="TITLE")] = ""
    summary: Annotated[
        str, Form("--summary", "your own words, at the top of the report", metavar="TEXT")
    ] = ""
    sections: Annotated[
        tuple[str, ...], Several("--sections", nargs="*", choices=tuple(SECTIONS))
    ] = tuple(name for name in SECTIONS if name not in ("heatmap", "alternatives"))
    columns: Annotated[tuple[str, ...], Several("--chart", "columns to chart in the report")] = ()
    single_rows: Annotated[
        bool, Switch("--single-rows", "let the report and deck show single rows and IDs")
    ] = False


@dataclass(frozen=True)
class ClusterFlags:
    """What `rfviz run` does to the clusters once they are there. They count from 1."""

    split: Annotated[
        tuple[tuple[int, ...], ...],
        Repeated(
            "--split",
            "cut this cluster in two, before any merging; the smaller part gets the next number",
            nargs=1,
            type=int,
            metavar="N",
        ),
    ] = ()
    merge: Annotated[
        tuple[tuple[int, ...], ...], Repeated("--merge", "make these clusters one", type=int)
    ] = ()
    names: Annotated[
        Mapping[str, str],
        Pairs("--name", "name a cluster, by its number after merging", metavar=("N", "NAME")),
    ] = field(default_factory=dict)
    comments: Annotated[
        Mapping[str, str],
        Pairs("--note", "your own words on a cluster's card", metavar=("N", "TEXT")),
    ] = field(default_factory=dict)


def _combined(groups: list[type]) -> Any:
    return make_dataclass("FieldSettings", [], bases=tuple(dict.fromkeys(groups)), frozen=True)


FIELD_TABLE_SETTINGS = _combined([known.table_settings for known in FIELDS])
FIELD_RESULT_SETTINGS = _combined([known.result_settings for known in FIELDS])
if TYPE_CHECKING:  # mypy then lets nobody outside a field read that field's settings
    _OfFields = Declared
else:
    _OfFields = _combined([FIELD_RESULT_SETTINGS, FIELD_TABLE_SETTINGS, Declared])


@dataclass(frozen=True, kw_only=True)
class Settings(ProfileSettings, _OfFields, TableSettings, MethodSettings):
    """All the settings of an analysis, the fields' own among them."""

    read: ReadOptions = field(default_factory=ReadOptions)
    report: ReportOptions = field(default_factory=ReportOptions)
    # These four are kept by the clusters' fingerprint. All but the first have an entry for each.
    splits: Mapping[str, tuple[int, ...]] = field(default_factory=dict)  # the clusters, in turn
    merges: Mapping[str, tuple[int, ...]] = field(default_factory=dict)
    names: ByName = field(default_factory=dict)
    comments: ByName = field(default_factory=dict)
    # For new rows: by fitted name, the new file's name, or "" if the file at hand has none.
    matches: Mapping[str, str] = field(default_factory=dict)

    @property
    def in_effect(self) -> "Settings":
        """These settings, with the default for each that belongs to a choice which was not made."""
        applies = {
            "impute_response": self.imputer == "proximity",
            "dissimilarity": self.method == "published",
            "reference": self.guide is None,
        }
        return replace(self, **{n: getattr(Settings, n) for n, on in applies.items() if not on})

    @property
    def field_options(self) -> dict[str, Any]:
        """The fields' settings that change the table."""
        return {option.name: getattr(self, option.name) for option in fields(FIELD_TABLE_SETTINGS)}


def most_compared(max_k: int | None) -> int:
    """Return the largest number of clusters that is scanned and resampled."""
    return max_k or USUAL_MAX_K
