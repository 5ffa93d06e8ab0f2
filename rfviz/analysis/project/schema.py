"""What analysis.json holds, as described in docs/project-format.md.

The format has names of its own: those of the classes here, of the settings, and those in `NAMES`.
Renaming a class changes nothing in it, and renaming an attribute only its entry in `NAMES`. A new
name needs a default. To drop or reinterpret one, add a step to `migrations`.
"""

import dataclasses
from dataclasses import dataclass, fields, is_dataclass
from functools import cache
from types import UnionType
from typing import Any, get_args, get_type_hints

import numpy as np

from rfviz.analysis import stages
from rfviz.analysis.carrying import Membership
from rfviz.analysis.project.old_rules import OldClassifier, OldRule
from rfviz.analysis.settings import Settings
from rfviz.analysis.solutions import Solution
from rfviz.assess.stability import Resample
from rfviz.assess.structure.borders import Layout
from rfviz.assess.structure.suggestion import Suggestion
from rfviz.assess.structure.verdict import Structure
from rfviz.core.cluster.reassignment import Reassignment
from rfviz.core.cluster.space import Partition
from rfviz.core.dataset import Floor
from rfviz.core.forest.column_plan import ColumnPlan
from rfviz.core.forest.mixtures import Mixtures
from rfviz.core.maps.layout import Map
from rfviz.core.params import ForestParams, Imputer
from rfviz.table.features import Variable
from rfviz.table.filters import Filtered
from rfviz.table.options import Kind, Pivot, ReadOptions
from rfviz.table.preparation.adjusting import Adjustment
from rfviz.table.preparation.batch_correction import BatchCorrection
from rfviz.table.preparation.codes import Codes
from rfviz.table.preparation.expression import LogScale
from rfviz.table.preparation.quotient import Quotient
from rfviz.table.preparation.shares import Composition, Term
from rfviz.table.reasons import Reason
from rfviz.table.roles import SuggestedRole
from rfviz.table.rules import FieldChoice
from rfviz.table.selection import Response, Selection
from rfviz.table.sums import Sum
from rfviz.table.suspect_rows import SuspectRows
from rfviz.table.table import ColumnInfo, OpenPoint, RollUp


@dataclass(frozen=True)
class SavedColumn(ColumnInfo):
    kind: Kind
    odd_cells: tuple[tuple[int, str], ...]
    suspected_codes: tuple[str, ...]


@dataclass
class SavedTable:
    name: str
    columns: list[SavedColumn]
    values: np.ndarray  # (n_columns, n_rows)
    censored: np.ndarray
    file_rows: np.ndarray
    decided: ReadOptions
    sheets: tuple[str, ...]
    suggested_pivot: Pivot | None
    notes: tuple[str, ...]
    doubts: tuple[str, ...]
    suggested_transpose: bool = False
    split_by: tuple[str, ...] = ()
    tool: str = ""
    open_points: tuple[OpenPoint, ...] = ()
    suggested_roll_up: str = ""
    roll_up: RollUp | None = None
    key_notes: tuple[str, ...] = ()
    unmatched: tuple[str, ...] = ()


@dataclass
class SavedImputation:
    imputer: Imputer
    seed: int
    response: Response | None
    variables: tuple[Variable, ...]
    variable_notes: tuple[str, ...]
    values: np.ndarray  # (n_rows_in_use, n_variables), filled
    changes: np.ndarray  # (n_rounds, 2)
    kept_round: int


@dataclass
class SavedForest:
    """The trees end to end. Only a node that splits has a threshold and a right child."""

    recipe: ForestParams
    plan: ColumnPlan
    fitted: np.ndarray
    guide: Response | None
    n_nodes: np.ndarray  # (n_trees,)
    column: np.ndarray  # per node
    threshold: np.ndarray  # per split
    to_right: np.ndarray  # per split, how many nodes further on its right child is
    level_orders: np.ndarray  # (n_trees, levels of all the shuffled columns)
    oob_curves: np.ndarray
    oob_votes: np.ndarray
    mixtures: Mixtures = dataclasses.field(default_factory=Mixtures)


@dataclass
class SavedSplit:
    cluster: int
    vectors: np.ndarray | None  # of its own rows
    halves: Partition


@dataclass
class SavedClusters:
    vectors: np.ndarray | None  # the refined method's eigenvectors
    scored_rows: np.ndarray
    partitions: dict[int, Partition]
    labels: np.ndarray  # before splitting and merging
    probabilities: np.ndarray
    splits: list[SavedSplit] = dataclasses.field(default_factory=list)
    old_rules: dict[int, OldRule] = dataclasses.field(default_factory=dict)  # only in migrating


@dataclass
class SavedAnalysis:
    settings: Settings
    table: SavedTable
    suggested_roles: dict[str, SuggestedRole]
    selection: Selection
    imputation: SavedImputation
    forest: SavedForest
    structure: Structure
    suggestion: Suggestion
    clusters: SavedClusters
    codes: Codes = dataclasses.field(default_factory=dict)
    compositions: tuple[Composition, ...] = ()
    sums: tuple[Sum, ...] = ()
    adjustment: Adjustment = dataclasses.field(default_factory=Adjustment)
    field: FieldChoice = dataclasses.field(default_factory=FieldChoice)
    replicates: str = ""
    mds: Map | None = None
    umap_2d: Map | None = None
    umap_3d: Map | None = None
    resamples: list[Resample] | None = None
    resamples_at_k: list[Resample] | None = None
    solutions: tuple[Solution, ...] = ()
    old_rivals: dict[str, np.ndarray] = dataclasses.field(default_factory=dict)  # only in migrating


# By class, the names that it is saved under. `name=attribute` is for an attribute called otherwise.
NAMES: dict[type, str] = {
    SavedColumn: "name kind levels ordered unit odd_cells suspected_codes is_key part label "
    "value_labels full_name",
    FieldChoice: "name reason is_chosen",
    OpenPoint: "topic columns sentence",
    RollUp: "by date order priced totals per_order means constants shares uses_shares last_day",
    SuggestedRole: "role reason",
    Reason: "cause share original formula detail",
    Selection: "roles reasons rows n_sparse sparse_kept filtered odd=suspect odd_kept=suspect_kept",
    Filtered: "column keep values n_left_out",
    SuspectRows: "cause rows column",
    Composition: "parts note",
    Term: "column factor is_major",
    Sum: "parts total whole signed",
    Adjustment: "division levelling divided_unasked levelled_unasked logs at_the_floor "
    "less_variable n_kept",
    LogScale: "kind columns summed usual floor",
    Quotient: "columns reference",
    BatchCorrection: "by levels edges columns logged offsets",
    Response: "name classes levels",
    Variable: "name title unit levels ordered is_date decimals extremes floor ceiling",
    Floor: "limit stand_in marks",
    ForestParams: "method n_forests n_trees reference max_features leaf_size",
    ColumnPlan: "bends=log_scales shown uniform",
    Mixtures: "loadings blends",
    Partition: "medoids labels cost rule=reassignment source rival_share n_tied n_by_gower "
    "n_isolated",
    Reassignment: "centres owners slopes offsets closeness needed middle reach",
    OldRule: "anchors owners by_proximity by_values",
    OldClassifier: "slopes offsets allowed",
    Map: "name rows coordinates axis_shares",
    Structure: "verdict basis close separation n_groups column errors n_judged "
    "is_sampled sites layout misses_groups",
    Layout: "touching dips gaps in_categories too_small",
    Suggestion: "k reason eigengaps others close peaks",
    Resample: "rows labels",
    Solution: "name settings members suggested_names columns stability is_edited",
    Membership: "fingerprint layout file_rows labels",
}

# What a saved `Variable` leaves to the table's column of its name.
OF_THE_COLUMN = ("label", "value_labels", "part", "is_key", "full_name")

# The stages whose result is saved as it is; the optional ones only if they were computed.
_REARRANGED = "settings table imputation forest clusters replicates solutions old_rivals"
_FIELDS = [entry for entry in fields(SavedAnalysis) if entry.name not in _REARRANGED.split()]
OPTIONAL = [getattr(stages, entry.name) for entry in _FIELDS if entry.default is None]
AS_THEY_ARE = [getattr(stages, entry.name) for entry in _FIELDS if entry.default is not None]


_is_class = cache(is_dataclass)


@cache
def saved_names(kind: Any) -> list[tuple[str, str, Any]]:
    """Return a dataclass's names in the file, each with its attribute and that one's type."""
    hints = get_type_hints(kind)
    types = {field.name: hints[field.name] for field in fields(kind)}
    entries = NAMES[kind].split() if kind in NAMES else types
    pairs = [(entry.partition("=")[0], entry.rpartition("=")[2]) for entry in entries]
    return [(name, attribute, types[attribute]) for name, attribute in pairs]


@cache
def _differs(kind: Any) -> bool:
    """Return whether anything within this type is saved under another name, or is not saved."""
    if not _is_class(kind):
        return any(map(_differs, get_args(kind)))
    names = saved_names(kind)
    is_renamed = any(name != attribute or _differs(inner) for name, attribute, inner in names)
    return is_renamed or len(names) < len(fields(kind))


def translated(value: Any, kind: Any, *, saving: bool) -> Any:
    """Return the plain JSON of a `kind` under the file's names if `saving`, or else under ours."""
    if value is None or not _differs(kind):
        return value
    if _is_class(kind):
        result = {}
        for name, attribute, inner in saved_names(kind):
            source, target = (attribute, name) if saving else (name, attribute)
            if source in value:
                result[target] = translated(value[source], inner, saving=saving)
        return result
    inner = next(filter(_differs, get_args(kind)))
    if isinstance(kind, UnionType):
        return translated(value, inner, saving=saving)
    if isinstance(value, dict):
        return {key: translated(item, inner, saving=saving) for key, item in value.items()}
    return [translated(item, inner, saving=saving) for item in value]
