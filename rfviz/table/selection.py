"""Which rows and columns of a table take part."""

import hashlib
import math
from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
import pandas as pd

from rfviz import text
from rfviz.core.dataset import Guide
from rfviz.errors import InputError
from rfviz.table.filters import Filtered, filter_rows, matching
from rfviz.table.meanings.account import Accounts
from rfviz.table.options import ByName, Layout, Role, RowKind
from rfviz.table.reasons import Cause, Reason, Reasons
from rfviz.table.reshaping.rolling_up import TENURE
from rfviz.table.roles import MOST_MISSING
from rfviz.table.rules import FieldChoice, Roles
from rfviz.table.suspect_rows import SuspectRows, find_suspect_rows
from rfviz.table.table import Column, Table
from rfviz.table.unfillable import Skip

MIN_ROWS = 10
MIN_COLUMNS = 2
MAX_GUIDE_LEVELS = 50
# A row is nearly empty below this share of the columns, if a well-filled row has twice as many.
SPARSE_ROW_SHARE = 0.3
# A column missing in more than this share of the rows in use is described, not clustered on.
THIN_SHARE = 2 / 3
_SHORT_LIST = 60  # characters
_MOST_UNASKED = (0.1, 0.5)  # of the rows, to cluster on a column; the second if few would remain
FLAT = (Cause.NEVER_DETECTED, Cause.CONSTANT)
_IDENTIFYING = (Cause.SERIAL, Cause.SITE, Cause.SHARED_ID, Cause.SAMPLE_KEY, Cause.CODE)
_RESULTS = (
    Cause.CHOSEN,
    Cause.OUTCOME,
    Cause.MAYBE_OUTCOME,
    Cause.BACKGROUND,
    Cause.NO_ITEM,
    Cause.NO_RATING,
    Cause.ANNOTATION,
)
_INCIDENTAL = (Cause.SURVEY_WEIGHT, Cause.COORDINATE, Cause.TIMESTAMP, Cause.SURVIVAL)


@dataclass(frozen=True, eq=False)
class Selection:
    roles: dict[str, Role]
    reasons: Reasons
    rows: np.ndarray  # positions in the table of the rows in use
    n_sparse: int  # nearly empty rows, whether or not they are kept
    sparse_kept: bool
    filtered: tuple[Filtered, ...]
    suspect: tuple[SuspectRows, ...] = ()  # left out
    suspect_kept: tuple[SuspectRows, ...] = ()  # the field would have left these out

    def row_notes(self, withheld: Collection[str] = ()) -> list[str]:
        """Say which rows were left out, without the values of filters on `withheld` columns."""
        notes = [done.in_words(withheld=done.column in withheld) for done in self.filtered]
        notes += [f"Left out {group.in_words}." for group in self.suspect]
        if self.n_sparse and not self.sparse_kept:
            notes.append(
                f"Left out {text.count(self.n_sparse, 'row')} with almost no values in the "
                "columns in use. Downloads keep every row."
            )
        return notes

    @property
    def notes(self) -> list[str]:
        unused = self._listed(self.named("describe", "id", "ignore"), 12)
        return self.row_notes() + ([f"Not used to form clusters: {unused}."] if unused else [])

    def plan(self, label: Callable[[str], str], noun: text.Noun, measured: str) -> str:
        """Say what will be clustered on, and what only described."""

        def some(names: list[str], word: str) -> str:
            listed = text.listing(map(label, names[:20]), 20)
            if len(listed) <= _SHORT_LIST or len(names) < 3:
                return listed
            return f"{text.count(len(names), word)}, such as {text.listing(map(label, names[:2]))}"

        used = some(self.named("use"), measured) or "nothing"
        described = some(self.named("describe"), "column")
        sentence = f"{noun.count(len(self.rows))} will be clustered on {used}."
        return sentence + (f" Only described: {described}." if self.named("describe") else "")

    @property
    def missing_notes(self) -> list[str]:
        """Notes on what was left out, or set aside, for its missing values."""
        thin = self._listed(self.because(Cause.MOSTLY_MISSING, Cause.MOSTLY_MISSING_IN_USE), 4)
        too_thin = [f"Too incomplete to cluster on: {thin}."] if thin else []
        return [*self.row_notes(), *too_thin, *self.follow_up_notes]

    @property
    def follow_up_notes(self) -> list[str]:
        """Notes on the columns that were not asked of everyone, for the first few causes."""
        by_cause: dict[str, list[str]] = {}
        for name in self.because(Cause.FOLLOW_UP):
            by_cause.setdefault(self.reasons[name].words, []).append(name)
        notes = [
            f"Not clustered on, being {words}: {text.listing(names, 3)}."
            for words, names in list(by_cause.items())[:3]
        ]
        advice = "To cluster on such columns, filter out the rows in which they are blank."
        return [*notes, advice] if notes else []

    def _listed(self, names: list[str], most: int) -> str:
        return text.listing((f"{name} ({self.reasons[name].words})" for name in names), most)

    def outcomes(self, table: Table) -> list[str]:
        """Return the described columns that are results, unlike dates, coordinates and repeats."""
        chosen = self.because(*_RESULTS)
        # For anyone who came once, a log's tenure is the recency that shaped the clusters.
        chosen = [name for name in chosen if not (table.roll_up and name == TENURE)]
        return [n for n in chosen if self.roles[n] == "describe" and table[n].kind != "text"]

    def testable(self, table: Table) -> list[str]:
        """Return the described columns whose differences between clusters could mean something."""
        moot = set(self.because(*_IDENTIFYING, *_INCIDENTAL, Cause.REPEAT, Cause.BANDS))
        names = [name for name in self.named("describe") if name not in moot]
        return [name for name in names if table[name].kind in ("number", "category")]

    def counted(self, table: Table) -> np.ndarray:
        """Return the rows whose results count, also those with too few values to be clustered."""
        kept = np.ones(table.n_rows, dtype=bool)
        for group in self.suspect:
            kept[group.rows] &= group.cause == "incomplete"
        for done in self.filtered:
            kept &= matching(table[done.column], done.values) == done.keep
        return np.flatnonzero(kept)

    def why_left_out(self, table: Table) -> np.ndarray:
        """Return the reason in words for every row of the table, or "" for a row in use."""
        why = np.full(table.n_rows, "left out: almost no values", dtype=object)
        for group in self.suspect:
            why[group.rows] = f"left out: {group.remark}"
        for done in self.filtered:
            dropped = matching(table[done.column], done.values) != done.keep
            why[dropped] = f"left out: the filter on {done.column}"
        why[self.rows] = ""
        return why

    def named(self, *roles: Role) -> list[str]:
        return [name for name, role in self.roles.items() if role in roles]

    def because(self, *causes: Cause) -> list[str]:
        return [name for name, reason in self.reasons.items() if reason.cause in causes]


@dataclass(frozen=True, eq=False, repr=False)
class InUse:
    """All of a table that can shape the clusters. Its `repr` is the same when they would be."""

    columns: tuple[Column, ...]
    rows: np.ndarray
    file_rows: np.ndarray  # of those rows
    layout: Layout

    @classmethod
    def of(cls, prepared: Table, selection: Selection) -> "InUse":
        columns = tuple(prepared[name] for name in selection.named("use"))
        rows = selection.rows
        return cls(columns, rows, prepared.file_rows[rows], prepared.decided.layout)

    @cached_property
    def has_missing(self) -> bool:
        return any(column.missing[self.rows].any() for column in self.columns)

    @cached_property
    def _digest(self) -> str:
        digest = hashlib.sha256(repr((self.columns, self.layout)).encode())
        digest.update(np.concatenate([self.rows, self.file_rows], dtype=np.int64).data)
        return digest.hexdigest()

    def __repr__(self) -> str:
        return self._digest


def select(
    computed: Table,
    field: FieldChoice,
    accounts: Accounts,
    suggested_roles: Roles,
    skips: dict[str, Skip],
    roles: Mapping[str, Role],
    keep_only: ByName,
    leave_out: ByName,
    keep_sparse_rows: bool,
    keep_qc_rows: bool,
    drop_rows: Sequence[RowKind],
) -> Selection:
    """Apply the user's roles and filters over the suggested ones."""
    final = {name: suggestion.role for name, suggestion in suggested_roles.items()}
    reasons = {name: suggestion.reason for name, suggestion in suggested_roles.items()}
    for name, role in roles.items():
        cause = reasons[computed[name].name].cause
        # Choosing what was suggested still makes an outcome of a column, or stops watching it.
        outcome = role == "describe" and cause not in _INCIDENTAL
        if final[name] != role or outcome or cause in FLAT:
            final[name] = role
            reasons[name] = Reason(Cause.CHOSEN)

    filtered, filters = filter_rows(computed, keep_only, leave_out)
    if not filtered.any():
        raise InputError("The row filters leave no rows. Remove one of them.")
    used = [column for column in computed.columns if final[column.name] == "use"]
    by_field = field.rules.suspect_rows(computed, used)
    by_choice = [find_suspect_rows(kind, used, accounts) for kind in drop_rows]
    suspect, suspect_kept = (
        tuple(replace(o, rows=o.rows[filtered[o.rows]]) for o in kind if filtered[o.rows].any())
        for kind in ((by_choice, by_field) if keep_qc_rows else (by_field + by_choice, []))
    )
    for group in suspect:
        filtered[group.rows] = False
    if not filtered.any():
        raise InputError(f"No rows are left without the {suspect[-1].in_words}.")

    # Setting a column aside changes which rows are nearly empty, and so what the others lack.
    set_aside: Reasons = {}
    while True:
        used = [c for c in computed.columns if final[c.name] == "use" and c.name not in set_aside]
        sparse = _nearly_empty(used, filtered)
        kept = filtered if keep_sparse_rows else filtered & ~sparse
        more = _follow_ups(used, kept, roles, skips) or _mostly_missing(used, kept, roles)
        if not more:
            break
        set_aside |= more

    for name, column in computed.by_name.items():
        share = float(column.missing[kept].mean())
        if share == 1 and final[name] in ("use", "describe"):
            final[name] = "ignore"
            reasons[name] = Reason(Cause.EMPTY_IN_USE)
        elif name in set_aside:
            final[name] = "describe"
            reasons[name] = replace(set_aside[name], share=share)
    for name, skip in skips.items():
        if reasons[name].cause is Cause.MOSTLY_MISSING and skip.rows.mean() > THIN_SHARE:
            reasons[name] = Reason(Cause.FOLLOW_UP, original=skip.where)
    rows = np.flatnonzero(kept)
    n_sparse = int(sparse.sum())
    return Selection(
        final, reasons, rows, n_sparse, keep_sparse_rows, filters, suspect, suspect_kept
    )


def _follow_ups(
    used: list[Column], kept: np.ndarray, chosen: Collection[str], skips: Mapping[str, Skip]
) -> Reasons:
    """Return the columns that many were not asked: any value would make those rows alike."""
    free = [column for column in used if column.name in skips and column.name not in chosen]
    unasked = {column.name: skips[column.name].rows[kept].mean() for column in free}
    questions = {column.name for column in used if column.part != "option"}
    for most in _MOST_UNASKED:
        names = [name for name, share in unasked.items() if share > most]
        # Where each person gets only a part of the questions, there is nothing else to go by.
        is_enough = len(questions.difference(names)) >= len(questions) / 3
        if is_enough and len(used) - len(names) >= MIN_COLUMNS:
            return {name: Reason(Cause.FOLLOW_UP, original=skips[name].where) for name in names}
    return {}


def _mostly_missing(used: list[Column], kept: np.ndarray, chosen: Collection[str]) -> Reasons:
    """Return the columns whose filled values would only echo the others, and pass for evidence."""
    shares = {column.name: column.missing[kept].mean() for column in used}
    n_full = sum(share < 1 - THIN_SHARE for share in shares.values())
    # Missing values may be the rule, as where each person gets a part of the questions.
    most = MOST_MISSING if n_full < max(MIN_COLUMNS, len(used) / 2) else THIN_SHARE
    empty = [name for name, share in shares.items() if share == 1]
    thin = [name for name, share in shares.items() if share > most and name not in chosen]
    return dict.fromkeys(empty or thin, Reason(Cause.MOSTLY_MISSING_IN_USE))


def names_of_rows(table: Table, id_columns: list[str], rows: np.ndarray) -> np.ndarray:
    """Return what to call each row: its ID or a pivot's keys, or else its row in the file."""
    keys = [column.name for column in table.columns if column.is_key]
    labels = [name for name in id_columns if table[name].kind != "number"]  # not row numbers
    id_columns = keys if len(keys) > 2 else labels or id_columns or keys
    ids = [table[name].shown(rows) for name in id_columns[:2]]
    names = [
        " · ".join(filter(None, dict.fromkeys(parts))) or f"Row {number}"
        for number, *parts in zip(table.file_rows[rows], *ids, strict=True)
    ]
    return np.array(names, dtype=object)


def _nearly_empty(used: list[Column], kept: np.ndarray) -> np.ndarray:
    """Mark the rows with few values beside well-filled ones, so skipped blocks do not count."""
    if not used:
        return np.zeros_like(kept)
    observed = np.sum([~column.missing for column in used], axis=0)
    sparse = kept & (observed < fewest_values(observed[kept], len(used)))
    return sparse & observed[kept].any()  # if all are empty, it is the columns that are at fault


def fewest_values(observed: np.ndarray, n_columns: int) -> int:
    """Return the fewest observed values that a row needs, given how many each row has."""
    well_filled = np.quantile(observed, 0.9)
    return max(1, min(int(well_filled // 2) + 1, math.ceil(SPARSE_ROW_SHARE * n_columns)))


def check_size(n_rows: int, columns: list[str]) -> None:
    """Refuse a table too small to cluster."""
    if len(columns) < MIN_COLUMNS:
        found = f"only “{columns[0]}” is" if columns else "none is"
        raise InputError(
            f"Finding groups takes at least {MIN_COLUMNS} columns whose values vary, and {found} "
            "in use. Check the separator and the columns' roles, or load a wider table."
        )
    if n_rows < MIN_ROWS:
        raise InputError(
            f"Finding groups takes at least {MIN_ROWS} rows, and there "
            f"{'is' if n_rows == 1 else 'are'} only {n_rows} in use. Load a longer table."
        )


@dataclass(frozen=True, eq=False)
class Response:
    """A complete categorical column, as classes for a forest to learn."""

    name: str
    classes: np.ndarray  # (n_rows,), counted from 0
    levels: tuple[str, ...]

    def of_rows(self, rows: np.ndarray) -> "Response":
        return Response(self.name, self.classes[rows], self.levels)

    def as_guide(self, names: Sequence[str] = ()) -> Guide:
        """Return the classes alone. `names` are those of the columns that they help to fill."""
        column = names.index(self.name) if self.name in names else None
        return Guide(self.classes, len(self.levels), column)


def response(column: Column, rows: np.ndarray, guided: str) -> Response:
    """Return a column as classes. `guided` says, in a refusal, what it was to guide."""
    if n_missing := np.isnan(column.values[rows]).sum():
        raise InputError(
            f"“{column.name}” has no value in {text.count(n_missing, 'row')}, so it cannot "
            f"guide {guided}. Choose a complete column or none, or filter those rows out."
        )
    _, first, classes = np.unique(column.values[rows], return_index=True, return_inverse=True)
    if not 2 <= len(first) <= MAX_GUIDE_LEVELS:
        raise InputError(
            f"“{column.name}” has {text.count(len(first), 'different value')}. A column that "
            f"guides {guided} needs from 2 to {MAX_GUIDE_LEVELS}."
        )
    return Response(column.name, classes, tuple(column.shown(rows[first])))


def possible_responses(table: Table, selection: Selection, *, complete: bool = True) -> list[str]:
    """Return the categories, and the numbers with few enough values to be codes."""
    names = []
    for name in selection.named("use", "describe"):
        values = table[name].values[selection.rows]
        most = MAX_GUIDE_LEVELS if table[name].levels else 10
        missing = np.isnan(values)
        if not (complete and missing.any()) and 2 <= len(pd.unique(values[~missing])) <= most:
            names.append(name)
    return names
