"""Giving new rows to the clusters of an analysis."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from rfviz import text
from rfviz.assess.description.profiles import effects
from rfviz.assess.unusual import fences, resemble_nothing
from rfviz.core.cluster.clustering import Clustering, merge_placement
from rfviz.core.cluster.fill_doubt import FillDoubt
from rfviz.core.cluster.partitions import PartitionsByK
from rfviz.core.cluster.space import Placement
from rfviz.core.cluster.splitting import Split
from rfviz.core.impute.imputation import Imputation
from rfviz.errors import InputError, UnmatchedError
from rfviz.present.wording.doubts import range_seen
from rfviz.present.wording.method import IMPUTER_NAMES, remark_notes
from rfviz.table.features import Features, encode
from rfviz.table.matching import Matches, NewValues, conformed, encode_new, match_columns
from rfviz.table.preparation.steps import Preparation
from rfviz.table.selection import FLAT, Selection, fewest_values
from rfviz.table.suspect_rows import SuspectRows
from rfviz.table.table import BELOW, Column, Table

MOST_UNMATCHED = 0.25  # of all that separates the clusters
MAX_NAMED = 5  # columns in one row's flag

# The sentences about new rows.
TOO_FEW_VALUES = "too few values to assign"
RESEMBLES_NOTHING = "resembles none of the original rows"
FILLED = "Filled {} with {}, learned from the original rows."
UNSEEN_LEVELS = "Levels not seen before were treated as missing: {}."
ABSENT = "Absent, so filled in from the other columns: {}."
UNCONFIRMED = "Not matched until you confirm it: {}."
BATCH_LABEL = (
    "{} is now {}, and was always {}. It is taken for a label of the batch, so no row is flagged "
    "for it."
)
UNMATCHED = (
    "No result is given while columns that separate the clusters are unmatched: {}. {}Match each, "
    "or mark it as absent."
)
LACKS_MOST = (
    "The new table lacks {:,} of the {:,} columns that shaped the clusters: {}. Match the renamed "
    "ones, or check that it is the right file and sheet."
)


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
        """Whether each of `rows` is unusual."""
        return self.unusual[self.rows] != ""

    @property
    def finding(self) -> str:
        n_rows = len(self.rows)
        n_flagged = int(self.flagged.sum())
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


class Assigner:
    """All that new rows need of an analysis. Each row's cluster depends on that row alone."""

    def __init__(
        self,
        table: Table,
        selection: Selection,
        preparation: Preparation,
        features: Features,
        shaping: Features,
        imputation: Imputation[Features],
        partitions: PartitionsByK,
        splits: tuple[Split, ...],
        clustering: Clustering,
        fill_doubt: FillDoubt,
    ) -> None:
        self.preparation = preparation
        self.shaping = shaping.names
        self.imputation = imputation
        self.space = partitions.space
        self.splits = splits
        self.clustering = clustering
        self.fill_doubt = fill_doubt
        # In a column that was left out for never varying, another value would be news.
        flat = encode([table[name] for name in selection.because(*FLAT)], selection.rows)
        watched = features.beside(flat.columns(flat.n_observed > 0))
        self.watched = watched.variables
        self.fences = fences(watched, clustering.labels, clustering.k)
        self.batch_labels = _batch_labels(watched)
        # A new file should have the watched columns, or those that they are prepared from.
        needed = (*watched.names, *preparation.also_needed)
        names = list(dict.fromkeys(s for name in needed for s in preparation.sources(name)))
        logged = set(preparation.adjustment.logs.changed)
        known = {v.name: v for v in watched.variables if v.name not in logged}
        more = encode([table[name] for name in names if name not in known], np.arange(table.n_rows))
        known |= {variable.name: variable for variable in more.variables}
        self.wanted = tuple(known[name] for name in names)
        self.other_names = tuple(table.by_name.keys() - set(names))

    def match(self, table: Table, chosen: Mapping[str, str]) -> Matches:
        """Match the columns. `chosen` maps a fitted one to the new table's, or to "" for none."""
        return match_columns(self.wanted, table, chosen, self.other_names)

    def check_key_columns(self, table: Table, matches: Matches, features: Features) -> None:
        """Refuse a table that lacks those of the `features` which separate the clusters most."""
        sizes = (effects(features, self.clustering.labels, self.clustering.k) ** 2).mean(axis=1)
        weights = dict(zip(features.names, sizes, strict=True))
        settled = {*matches.found, *matches.confirmed}
        unmatched = [n for n in weights if not settled.issuperset(self.preparation.sources(n))]
        taken = {*matches.found.values(), *self.other_names}
        may_be_renamed = any(c.kind == "number" and c.name not in taken for c in table.columns)
        key = [name for name in unmatched if weights[name] >= max(weights.values()) / 2]
        is_much = sum(weights[name] for name in unmatched) > MOST_UNMATCHED * sum(weights.values())
        if (key and may_be_renamed) or is_much:
            guesses = "".join(f"{guess}. " for guess in _guesses(matches)[:5])
            raise UnmatchedError(UNMATCHED.format(text.listing(key or unmatched), guesses))

    def assign(
        self, table: Table, matches: Matches, suspect: Sequence[SuspectRows] = ()
    ) -> Assignment:
        """Give each row a cluster, but for the `suspect` ones and those with too few values."""
        columns, matched = conformed(self.wanted, table, matches)
        columns, unprepared = self.preparation.applied(columns, table.n_rows)
        new, notes = self._without_batch_labels(encode_new(self.watched, columns, table.n_rows))
        mismatches = (*matched, *unprepared, *self._mismatches(new, matches))

        used = self.imputation.observed
        shapes = np.isin(used.names, self.shaping)
        present = sum(~c.missing for j, c in new.columns.items() if j < len(shapes))
        rows = np.flatnonzero(present >= fewest_values((~used.missing).sum(axis=1), len(shapes)))
        unusual = np.full(table.n_rows, TOO_FEW_VALUES, dtype=object)
        if len(rows) < table.n_rows:
            notes.append(f"{text.count(table.n_rows - len(rows), 'row')} had {TOO_FEW_VALUES}.")
        for kind in suspect:
            rows = np.setdiff1d(rows, kind.rows)
            unusual[kind.rows] = kind.remark
            notes += [f"Left out {kind.in_words}."] if len(kind.rows) else []
        notes += self.preparation.adjustment.notes

        values = new.values[rows, : len(shapes)]
        missing = np.isnan(values[:, shapes])
        if n_missing := int(missing.sum()):
            imputer = IMPUTER_NAMES[self.imputation.imputer]
            notes.append(FILLED.format(text.count(n_missing, "missing value"), imputer))
        filled = (self.imputation.fill(values) if len(rows) else values)[:, shapes]
        placed = Placement(rows, np.empty((0, self.clustering.k)))
        if len(rows):
            placed = self.space.place(self.clustering.partition, self.space.locate(filled))
            for split in self.splits:
                placed = split.applied(placed, split.place(filled[placed.labels == split.cluster]))
            placed = merge_placement(placed, self.clustering, self.clustering.merged_into)
            placed = self.fill_doubt.applied(placed, filled, missing)
            unusual[rows] = self._flags(new, rows, placed.labels, filled)
            notes += remark_notes(placed)
        return Assignment(
            placed.labels,
            placed.probabilities,
            table,
            rows,
            filled,
            unusual,
            mismatches,
            tuple(notes),
            on_fills=placed.on_fills,
        )

    def _without_batch_labels(self, new: NewValues) -> tuple[NewValues, list[str]]:
        """Reset a year or a round that changed for most rows. It is noted once, and flags none."""
        new = replace(new, values=new.values.copy(), unseen=dict(new.unseen))
        notes = []
        for j, usual in self.batch_labels.items():
            if (column := new.columns.get(j)) is None:
                continue
            changed = ~column.missing & (new.values[:, j] != usual)
            if 2 * changed.sum() > (~column.missing).sum():
                new.values[:, j] = usual
                new.unseen.pop(j, None)
                now = _some_values(column, changed)
                notes.append(BATCH_LABEL.format(column.name, now, self.watched[j].exact(usual)))
        return new, notes

    def _mismatches(self, new: NewValues, matches: Matches) -> list[str]:
        """Return notes on new levels and absent columns. Refuse a table that lacks most columns."""
        unseen = [
            f"{_some_values(new.columns[j], rows)} in {self.watched[j].name}"
            for j, rows in new.unseen.items()
        ]
        present = {self.watched[j].name for j in new.columns}
        absent = [name for name in self.shaping if name not in present]
        advice = _listed(UNCONFIRMED, _guesses(matches), 6)
        if 2 * len(absent) > len(self.shaping):
            lack = LACKS_MOST.format(len(absent), len(self.shaping), text.listing(absent))
            raise InputError(" ".join([lack, *advice]))
        return [*_listed(UNSEEN_LEVELS, unseen, 5), *_listed(ABSENT, absent, 12), *advice]

    def _flags(
        self, new: NewValues, rows: np.ndarray, labels: np.ndarray, filled: np.ndarray
    ) -> list[str]:
        """Return why each row is unlike its cluster, or else an empty string."""
        reasons: list[list[str]] = [[] for _ in rows]
        values = new.values[rows]
        for j, column in new.columns.items():
            if not self.watched[j].levels and j not in self.batch_labels:
                # Coding folds infinities, and all that is beyond a limit, into one value.
                measured = np.where(column.censored[rows], np.nan, column.values[rows])
                coded = values[:, j]
                folded = (measured > np.maximum(coded, 0)) | (measured < np.minimum(coded, 0))
                values[folded, j] = measured[folded]
        outside = self.fences.outside(values, labels)
        for j in np.flatnonzero(outside.any(axis=0)).tolist():
            hit = np.flatnonzero(outside[:, j])
            for i, shown in zip(hit, new.columns[j].shown(rows[hit]), strict=True):
                # "Less than" a high limit is no evidence of a high value.
                is_limit = new.columns[j].censored[rows[i]] == BELOW
                if not (is_limit and values[i, j] > self.fences.seen[1, labels[i], j]):
                    usual = range_seen(self.fences, self.watched[j], labels[i], j)
                    reasons[i].append(f"{self.watched[j].name} is {shown} ({usual})")
        for j, strange in new.unseen.items():
            hit = np.flatnonzero(strange[rows])
            for i, shown in zip(hit, new.columns[j].shown(rows[hit]), strict=True):
                reasons[i].append(f"{self.watched[j].name} is “{shown}” (not seen before)")
        return list(map(_flag, reasons, resemble_nothing(self.space.forest.data, filled)))


def _batch_labels(watched: Features) -> dict[int, float]:
    """Return each constant column's value, but for an analyte's: a zero, non-detect or amount."""
    low, high = np.fmin.reduce(watched.values), np.fmax.reduce(watched.values)
    return {
        j: float(low[j])
        for j, variable in enumerate(watched.variables)
        if low[j] == high[j]
        and (variable.levels or not (variable.unit or variable.floor or low[j] == 0))
    }


def _flag(reasons: list[str], is_remote: bool) -> str:
    remote = [RESEMBLES_NOTHING] if is_remote else []
    more = [f"and {len(reasons) - MAX_NAMED:,} more"] if len(reasons) > MAX_NAMED else []
    return "; ".join([*remote, *reasons[:MAX_NAMED], *more])


def _guesses(matches: Matches) -> list[str]:
    return [f"“{new}” may be “{fitted}”" for fitted, new in matches.proposed.items()]


def _some_values(column: Column, rows: np.ndarray) -> str:
    return text.listing(dict.fromkeys(column.shown(rows)), 3)


def _listed(sentence: str, items: list[str], most: int) -> list[str]:
    return [sentence.format(text.listing(items, most))] if items else []
