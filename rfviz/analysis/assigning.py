"""Giving new rows to the clusters of an analysis."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from rfviz import text
from rfviz.assess.unusual import Fences, fences, resemble_nothing
from rfviz.core.cluster.clustering import Clustering, merge_placement
from rfviz.core.cluster.fill_doubt import FillDoubt
from rfviz.core.cluster.space import Placement, Space
from rfviz.core.impute.imputation import Imputation
from rfviz.errors import InputError, UnmatchedError
from rfviz.present.wording.doubts import range_seen
from rfviz.present.wording.method import IMPUTER_NAMES, remark_notes
from rfviz.table.features import Features, Variable, encode
from rfviz.table.matching import Matches, NewValues, conformed, encode_new, match_columns
from rfviz.table.preparation.steps import Preparation
from rfviz.table.selection import fewest_values
from rfviz.table.suspect_rows import SuspectRows
from rfviz.table.table import BELOW, Table

MOST_UNMATCHED = 0.25  # of all that separates the clusters
MAX_NAMED = 5  # columns in one row's flag
RESEMBLES_NOTHING = "resembles none of the original rows"
TOO_FEW_VALUES = "too few values to assign"


@dataclass(frozen=True, eq=False)
class Assignment(Placement):
    """Labels and probabilities are for `rows`; `unusual` is for every row of the table."""

    table: Table
    rows: np.ndarray
    filled: np.ndarray  # those rows as the forests see them
    unusual: np.ndarray  # text; empty for an ordinary row
    mismatches: tuple[str, ...]  # how the table differed from the fitted one, and what was done
    routine: tuple[str, ...]

    @property
    def notes(self) -> tuple[str, ...]:
        return (*self.table.doubts, *self.mismatches, *self.table.notes, *self.routine)

    @property
    def flagged(self) -> np.ndarray:
        """Among `rows`."""
        return self.unusual[self.rows] != ""

    @property
    def finding(self) -> str:
        n_rows, n_flagged = len(self.rows), int(self.flagged.sum())
        rows = text.count(self.table.n_rows, "new row")
        if n_rows < self.table.n_rows:
            rows = f"{n_rows:,} of the {rows}"
        flagged = f"{n_flagged:,} are" if n_flagged > 1 else f"{n_flagged or 'None'} is"
        return (
            f"{rows} from {self.table.name} now {'has' if n_rows == 1 else 'have'} a cluster. "
            f"{flagged} flagged as unusual."
        )

    def shares_beside(self, clustering: Clustering) -> pd.DataFrame:
        counts = np.bincount(self.labels, minlength=clustering.k)
        return pd.DataFrame(
            {
                "original": clustering.shares,
                "new": counts / max(len(self.rows), 1),
                "rows": counts,
                "flagged": np.bincount(self.labels[self.flagged], minlength=clustering.k),
            }
        )


@dataclass(frozen=True, eq=False)
class Assigner:
    """All that new rows need of an analysis. Each row's cluster depends on that row alone."""

    imputation: Imputation[Features]
    watched: tuple[Variable, ...]  # the columns in use, then those left out for never varying
    shaping: list[str]  # the names of those that the forests see
    other_names: tuple[str, ...]
    batch_labels: dict[int, float]  # by position among the watched, the value they always had
    fences: Fences
    space: Space
    clustering: Clustering
    doubt: FillDoubt
    preparation: Preparation
    wanted: tuple[Variable, ...]  # from a new file: the watched, and what they are prepared from

    @classmethod
    def of(
        cls,
        table: Table,
        watched: Features,
        shaping: list[str],
        imputation: Imputation[Features],
        space: Space,
        clustering: Clustering,
        doubt: FillDoubt,
        preparation: Preparation,
    ) -> "Assigner":
        summed = [name for own in preparation.sums for name in own.columns]
        names = [s for name in (*watched.names, *summed) for s in preparation.sources(name)]
        names = list(filter(None, dict.fromkeys([*names, preparation.batch_column])))
        known = {variable.name: variable for variable in watched.variables}
        more = encode([table[name] for name in names if name not in known], np.arange(table.n_rows))
        known |= {variable.name: variable for variable in more.variables}
        wanted, others = (
            tuple(known[name] for name in names),
            tuple(table.by_name.keys() - set(names)),
        )
        limits = fences(watched, clustering.labels, clustering.k)
        batches = _batch_labels(watched)
        return cls(
            imputation,
            watched.variables,
            shaping,
            others,
            batches,
            limits,
            space,
            clustering,
            doubt,
            preparation,
            wanted,
        )

    def match(self, table: Table, chosen: Mapping[str, str]) -> Matches:
        """`chosen` maps a fitted column to the new table's, or to "" for none."""
        return match_columns(self.wanted, table, chosen, self.other_names)

    def check_key_columns(
        self, table: Table, matches: Matches, weights: Mapping[str, float]
    ) -> None:
        """`weights` say how much each column in use separates the clusters."""
        settled = {*matches.found, *matches.confirmed}
        unmatched = [n for n in weights if not settled.issuperset(self.preparation.sources(n))]
        taken = {*matches.found.values(), *self.other_names}
        may_be_renamed = any(c.kind == "number" and c.name not in taken for c in table.columns)
        key = [name for name in unmatched if weights[name] >= max(weights.values()) / 2]
        is_much = sum(weights[name] for name in unmatched) > MOST_UNMATCHED * sum(weights.values())
        if (key and may_be_renamed) or is_much:
            guesses = [f"“{theirs}” may be “{ours}”. " for ours, theirs in matches.proposed.items()]
            raise UnmatchedError(
                "No result is given while columns that separate the clusters are unmatched: "
                f"{text.listing(key or unmatched)}. {''.join(guesses[:5])}Match each, or "
                "mark it as absent."
            )

    def assign(self, table: Table, matches: Matches, odd: Sequence[SuspectRows] = ()) -> Assignment:
        """The `odd` rows get no cluster."""
        columns, matched = conformed(self.wanted, table, matches)
        columns, unprepared = self.preparation.applied(columns, table.n_rows)
        new = encode_new(self.watched, columns, table.n_rows)
        used = self.imputation.observed
        shapes = np.isin(used.names, self.shaping)
        new, notes = self._without_batch_labels(new)
        mismatches = (
            *matched,
            *unprepared,
            *self._unseen_notes(new),
            *self._absence_notes(new, matches),
        )

        values = new.values[:, : len(shapes)]
        present = sum(~c.missing for j, c in new.columns.items() if j < len(shapes))
        rows = np.flatnonzero(present >= fewest_values((~used.missing).sum(axis=1), len(shapes)))
        unusual = np.full(table.n_rows, TOO_FEW_VALUES, dtype=object)
        if len(rows) < table.n_rows:
            notes.append(f"{text.count(table.n_rows - len(rows), 'row')} had {TOO_FEW_VALUES}.")
        for found in odd:
            rows, unusual[found.rows] = np.setdiff1d(rows, found.rows), found.remark
            notes += [f"Left out {found.in_words}."] if len(found.rows) else []
        notes += self.preparation.adjustment.notes
        if not len(rows):
            empty = np.empty((0, self.clustering.k))
            return Assignment(
                rows, empty, table, rows, values[rows][:, shapes], unusual, mismatches, tuple(notes)
            )
        if n_missing := int(np.isnan(values[rows][:, shapes]).sum()):
            notes.append(
                f"Filled {text.count(n_missing, 'gap')} with "
                f"{IMPUTER_NAMES[self.imputation.imputer]}, learned from the original rows."
            )
        filled = self.imputation.fill(values[rows])[:, shapes]
        placed = self.space.place(self.clustering.partition, self.space.locate(filled))
        placed = merge_placement(placed, self.clustering.merged_into)
        placed = self.doubt.applied(placed, filled, np.isnan(values[rows][:, shapes]))
        unusual[rows] = self._flags(new, rows, placed.labels, filled)
        return Assignment(
            placed.labels,
            placed.probabilities,
            table,
            rows,
            filled,
            unusual,
            mismatches,
            (*notes, *remark_notes(placed)),
            on_fills=placed.on_fills,
        )

    def _without_batch_labels(self, new: NewValues) -> tuple[NewValues, list[str]]:
        """A year or a round that changed for most rows is said once, and is no row's fault."""
        values, unseen, notes = new.values.copy(), dict(new.unseen), []
        for j, usual in self.batch_labels.items():
            if (column := new.columns.get(j)) is None:
                continue
            changed = ~column.missing & (values[:, j] != usual)
            if 2 * changed.sum() > (~column.missing).sum():
                values[:, j] = usual
                unseen.pop(j, None)
                now = text.listing(dict.fromkeys(column.shown(changed)), 3)
                notes.append(
                    f"{column.name} is now {now}, and was always {self.watched[j].exact(usual)}. "
                    "It is taken for a label of the batch, so no row is flagged for it."
                )
        return replace(new, values=values, unseen=unseen), notes

    def _unseen_notes(self, new: NewValues) -> list[str]:
        found = [
            f"{text.listing(dict.fromkeys(new.columns[j].shown(rows)), 3)} in "
            f"{self.watched[j].name}"
            for j, rows in new.unseen.items()
        ]
        listed = f"Levels not seen before were treated as gaps: {text.listing(found, 5)}."
        return [listed] if found else []

    def _absence_notes(self, new: NewValues, matches: Matches) -> list[str]:
        present = {self.watched[j].name for j in new.columns}
        absent = [name for name in self.shaping if name not in present]
        guesses = [f"“{theirs}” may be “{ours}”" for ours, theirs in matches.proposed.items()]
        advice = [f"Not matched until you confirm it: {text.listing(guesses)}."] if guesses else []
        if 2 * len(absent) > len(self.shaping):
            lack = (
                f"The new table lacks {len(absent):,} of the {len(self.shaping):,} columns that "
                f"shaped the clusters: {text.listing(absent)}. Match the renamed ones, or check "
                "that it is the right file and sheet."
            )
            raise InputError(" ".join([lack, *advice]))
        filled = [f"Absent, so filled in from the other columns: {text.listing(absent, 12)}."]
        return [*(filled if absent else []), *advice]

    def _flags(
        self, new: NewValues, rows: np.ndarray, labels: np.ndarray, filled: np.ndarray
    ) -> list[str]:
        reasons: list[list[str]] = [[] for _ in rows]
        values = new.values[rows]
        for j, column in new.columns.items():
            if not self.watched[j].levels and j not in self.batch_labels:
                # Coding folds infinities, and all that is beyond a limit, into one value.
                measured = np.where(column.censored[rows], np.nan, column.values[rows])
                folded = (measured > np.maximum(values[:, j], 0)) | (
                    measured < np.minimum(values[:, j], 0)
                )
                values[folded, j] = measured[folded]
        outside = self.fences.outside(values, labels)
        for j in np.flatnonzero(outside.any(axis=0)).tolist():
            variable, column, hit = self.watched[j], new.columns[j], np.flatnonzero(outside[:, j])
            for i, shown in zip(hit, column.shown(rows[hit]), strict=True):
                # "Less than" a high limit is no evidence of a high value.
                is_limit = column.censored[rows[i]] == BELOW
                if not (is_limit and values[i, j] > self.fences.seen[1, labels[i], j]):
                    usual = range_seen(self.fences, variable, labels[i], j)
                    reasons[i].append(f"{variable.name} is {shown} ({usual})")
        for j, strange in new.unseen.items():
            hit = np.flatnonzero(strange[rows])
            for i, shown in zip(hit, new.columns[j].shown(rows[hit]), strict=True):
                reasons[i].append(f"{self.watched[j].name} is “{shown}” (not seen before)")
        remote = resemble_nothing(self.space.forest.data, filled)
        flags = []
        for found, is_remote in zip(reasons, remote, strict=True):
            more = [f"and {len(found) - MAX_NAMED:,} more"] * (len(found) > MAX_NAMED)
            flags.append(
                "; ".join([*[RESEMBLES_NOTHING] * int(is_remote), *found[:MAX_NAMED], *more])
            )
        return flags


def _batch_labels(watched: Features) -> dict[int, float]:
    """Columns with one value, unless it has a unit, or is a non-detect or a zero: an analyte."""
    low, high = np.fmin.reduce(watched.values), np.fmax.reduce(watched.values)
    return {
        j: float(low[j])
        for j, variable in enumerate(watched.variables)
        if low[j] == high[j]
        and (variable.levels or not (variable.unit or variable.floor or low[j] == 0))
    }
