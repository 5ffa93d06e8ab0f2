"""An analysis: a table, the user's choices, and whatever has been computed from them."""

import hashlib
import threading
from collections.abc import Iterator, Mapping, Sequence
from concurrent.futures import CancelledError, ThreadPoolExecutor
from contextlib import contextmanager
from contextvars import copy_context
from copy import copy
from dataclasses import replace
from functools import partial
from typing import Any, Literal, TypeVar

import numpy as np

from rfviz.analysis import costs, memory, stages
from rfviz.analysis.carrying import Annotations, Membership, merge_plan
from rfviz.analysis.settings import Settings
from rfviz.analysis.solutions import MOST_KEPT, Solution
from rfviz.analysis.staging import STAGES, Lazy, Shelf, Slot, Stage
from rfviz.assess.drivers import Driver
from rfviz.assess.picking import Picked, isolation
from rfviz.assess.structure.suggestion import scanned_ks
from rfviz.core import progress
from rfviz.core.parallel import threads
from rfviz.errors import InputError
from rfviz.present.wording.method import notes_on
from rfviz.present.wording.refusals import refusals_in_words
from rfviz.table.matching import NewRows
from rfviz.table.options import by_field
from rfviz.table.reported import Reported
from rfviz.table.source import Source
from rfviz.table.table import Table

Result = TypeVar("Result")
WORTH_GIVING_BACK = 50 * 2**20  # bytes held; for less, it takes longer than most stages do
LEAST_OVERLAP = 0.5  # a cluster that shares less with the picked rows is another group
NOTED_ELSEWHERE = (
    stages.as_read,
    stages.computed,
    stages.candidates,
    stages.prepared,
    stages.missing_summary,
    stages.filled,
    stages.parts,
    stages.divided,
    stages.merged,
    stages.new_table,
    stages.assignment,
)


class Analysis:
    """One table under one set of settings. Stages are computed when first asked for.

    Every change gives a copy, which finds the results that the change does not touch.

    Parameters
    ----------
    data : Source or Table
        A file, or a table that has been read already.
    settings : Settings, optional
    n_jobs : int, default=-1
        Threads; -1 uses every core. It never changes a result.
    results : mapping, optional
        Stages' results that are known already, as from a project file.
    """

    def __init__(
        self,
        data: Source | Table,
        settings: Settings | None = None,
        n_jobs: int | None = -1,
        results: Mapping[Stage[Any], Any] | None = None,
    ) -> None:
        self.data = data
        self.settings = settings or Settings()
        self.n_jobs = n_jobs
        self.new_rows: NewRows | None = None
        # The clusters that merges, and names or notes, were given to; the latest first.
        self.merged_before: tuple[Membership, ...] = ()
        self.named_before: tuple[Membership, ...] = ()
        self.solutions: tuple[Solution, ...] = ()
        self.set_aside: Mapping[str, Any] = {}  # by setting, choices about columns that are gone
        self._shelf = Shelf()
        self._slots: dict[Stage[Any], Slot] = {}
        self._choices: dict[str, Any] = {}
        for stage in sorted(results or (), key=list(STAGES.values()).index):
            self._shelf.give(self._slot(stage), (results or {})[stage])

    @property
    def choices(self) -> dict[str, Any]:
        """All that stages can depend on, beside the data and each other."""
        if not self._choices:
            self._choices = by_field(self.settings.in_effect) | {
                "field_options": self.settings.field_options,
                "new_rows": self.new_rows,
                "merged_before": self.merged_before,
                "named_before": self.named_before,
            }
        return self._choices

    def _slot(self, stage: Stage[Any]) -> Slot:
        if stage not in self._slots:
            names = ["seed" if name == "rng" else name for name in stage.inputs if name != "data"]
            inputs = [self.choices[name] for name in names]
            inputs += [self.get(s) if s.by_result else self.key(s) for s in stage.upstream]
            key = hashlib.sha256(repr((stage, inputs)).encode()).hexdigest()
            self._slots[stage] = self._shelf.slot(stage, key)
        return self._slots[stage]

    def get(self, stage: Stage[Result]) -> Result:
        """Return a stage's result, computing it and what it needs."""
        slot = self._slot(stage)
        with slot.lock:
            if not slot.ready:
                with threads(self.n_jobs), refusals_in_words():
                    slot.value = self._compute(stage)
                slot.size = costs.bytes_held(self.peek(stages.as_read), self.settings)
                self._shelf.keep(stage, slot, costs.room_for_undoing)
                if slot.size > WORTH_GIVING_BACK:
                    memory.give_back()
        return slot.value

    def _compute(self, stage: Stage[Result]) -> Result:
        inputs = self.choices | {"data": self.data, "rng": stage.rng(self.settings.seed)}
        needs = {name: inputs[name] for name in stage.inputs}
        for need in stage.upstream:
            lazy = Lazy(partial(self.get, need), partial(self.has, need))
            needs[need.name] = lazy if need.name in stage.lazy else self.get(need)
        return stage.compute(**needs)

    @contextmanager
    def meanwhile(self, *later: Stage[Any], gently: bool = False) -> Iterator[None]:
        """Compute stages that are needed later beside the block, since neither fills every core.

        It is silent, and stops if the block fails. Its own failure shows when it is asked for.
        """
        failed = threading.Event()
        beside = copy(self)
        if gently:  # on one thread, so that it lasts until the block's own work has idle cores
            beside.n_jobs = 1

        def listen(_step: str, _share: float) -> None:
            if failed.is_set():
                raise CancelledError

        def compute() -> None:
            with progress.listening(listen):
                for stage in later:
                    beside.get(stage)

        with ThreadPoolExecutor(1, "rfviz worker") as pool:
            if self.n_jobs not in (1, None):
                pool.submit(copy_context().run, compute)
            try:
                yield
            except BaseException:
                failed.set()
                raise

    def has(self, stage: Stage[Any]) -> bool:
        return self._slot(stage).ready

    def peek(self, stage: Stage[Result]) -> Result | None:
        """Return a stage's result if it has been computed."""
        return self._slot(stage).value if self.has(stage) else None

    def key(self, stage: Stage[Any]) -> str:
        """Return a key that two analyses of one table share exactly when they share the result."""
        return self._slot(stage).key

    def forget_other_versions(self) -> None:
        """Free the results that were kept only for undoing a change."""
        self._shelf.keep_only({self._slot(stage) for stage in list(STAGES.values())})

    def with_settings(self, **changes: Any) -> "Analysis":
        """Return a changed copy. Until it is used, it keeps no result alive by itself."""
        changed = copy(self)
        changed.settings = replace(self.settings, **changes)
        changed._slots = {}
        changed._choices = {}
        return changed

    def with_report(self, **changes: Any) -> "Analysis":
        return self.with_settings(report=replace(self.settings.report, **changes))

    def with_remedy(self, driver: Driver) -> "Analysis":
        """Return a copy with the driver's changes added to the roles and rows chosen already."""
        roles = {**self.settings.roles, **driver.changes.get("roles", {})}
        dropped = dict.fromkeys([*self.settings.drop_rows, *driver.changes.get("drop_rows", ())])
        return self.with_settings(**{**driver.changes, "roles": roles, "drop_rows": tuple(dropped)})

    def with_new_rows(self, new_rows: NewRows) -> "Analysis":
        """Return a copy that assigns these rows, forgetting which columns the last file lacked."""
        matches = {fitted: new for fitted, new in self.settings.matches.items() if new}
        changed = self.with_settings(matches=matches)
        changed.new_rows = new_rows
        return changed

    def with_matches(self, matches: Mapping[str, str]) -> "Analysis":
        return self.with_settings(matches={**self.settings.matches, **matches})

    def with_k(self, k: int | None) -> "Analysis":
        """Return a copy with the method's own `k` clusters, neither split nor merged."""
        changed = self.with_settings(n_clusters=k, splits={}, merges={})
        changed.merged_before = ()
        return changed

    def split(self, *parts: int) -> "Analysis":
        """Return a copy in which these clusters, from 0 and before merging, are each cut in two."""
        clustering = self.get(stages.clustering)
        splits = {self.get(stages.parts).fingerprint: (*clustering.split_from, *parts)}
        changed = self.with_settings(splits={**self.settings.splits, **splits})
        changed.get(stages.divided)  # so that a refusal comes now
        return changed.merged(clustering.parts_of_each) if clustering.is_merged else changed

    def halved(self, cluster: int) -> "Analysis":
        """Return a copy in which one of the present clusters, merged or not, is cut in two."""
        clustering = self.get(stages.clustering)
        if len(parts := clustering.parts_of([cluster])) == 1:
            return self.split(*parts)
        fitted = self.get(stages.forest).fitted
        halves = clustering.fitted_labels
        if split := self.get(stages.splitter)(halves, cluster):
            halves = split.relabelled(halves)
        every = np.arange(len(clustering.labels))
        among = np.isin(every, fitted) & (clustering.labels == cluster)
        return self.split_off(Picked(np.isin(every, fitted[halves == clustering.k]), among))

    def split_off(self, picked: Picked) -> "Analysis":
        """Return a copy with a cluster as like the picked rows as splits and merges can make it."""
        clustering = self.get(stages.clustering)
        found = isolation(
            picked, clustering, self.get(stages.forest).fitted, self.get(stages.splitter)
        )
        if found.overlap < LEAST_OVERLAP:
            raise InputError("The forests find no border around these rows.")
        owners = clustering.merged_into.tolist()
        for part in found.splits:
            owners.append(owners[part])
        owners = [-1 if part in found.parts else owner for part, owner in enumerate(owners)]
        sets = [np.flatnonzero(np.equal(owners, owner)).tolist() for owner in set(owners)]
        if sorted(sets) == sorted(clustering.parts_of_each):
            raise InputError("The cluster that holds these rows is the closest that can be cut.")
        return self.split(*found.splits).merged(sets)

    def merged(self, sets: Sequence[Sequence[int]]) -> "Analysis":
        """Return a copy in which each set of unmerged clusters, from 0, is one, and only those."""
        parts = Membership.of(self.get(stages.divided), self.get(stages.in_use))
        plan = merge_plan(self.get(stages.divided).k, sets)
        changed = self.with_settings(merges={**self.settings.merges, parts.fingerprint: plan})
        changed.merged_before = parts.added_to(self.merged_before)
        return changed

    def annotated(
        self, field: Literal["names", "comments"], cluster: int, words: str
    ) -> "Analysis":
        """Return a copy with a name or a comment for one of the present clusters, from 0."""
        written = self.get(stages.annotations)
        texts = list(getattr(written, field))
        if not 0 <= cluster < len(texts):
            raise InputError(f"There is no cluster {cluster + 1}; they go from 1 to {len(texts)}.")
        texts[cluster] = words.strip()
        return self._with_annotations(replace(written, **{str(field): tuple(texts)}))

    def _with_annotations(self, written: Annotations) -> "Analysis":
        present = Membership.of(self.get(stages.clustering), self.get(stages.in_use))
        changed = self.with_settings(
            names={**self.settings.names, present.fingerprint: written.names},
            comments={**self.settings.comments, present.fingerprint: written.comments},
        )
        changed.named_before = present.added_to(self.named_before)
        return changed

    def settled(self) -> "Analysis":
        """Return a copy in which carried merges, names and notes are these clusters' own."""
        clustering = self.get(stages.clustering)
        written = self.get(stages.annotations)
        own = self.merged(clustering.parts_of_each) if clustering.is_merged else self
        return own._with_annotations(written) if any(written.names + written.comments) else own

    def as_solution(self, name: str) -> Solution:
        """Return the present clusters, with their stability if that is known."""
        return Solution(
            name,
            self.settled().settings,
            Membership.of(self.get(stages.clustering), self.get(stages.in_use)),
            tuple(self.get(stages.suggested_names)),
            tuple(self.get(stages.shaping).names),
            self.known_stability,
            self.get(stages.clustering).is_edited,
        )

    def keeping(self, name: str) -> "Analysis":
        """Return a copy that has the present clusters among its solutions."""
        name = " ".join(name.split())
        if len(self.solutions) >= MOST_KEPT:
            raise InputError(f"{MOST_KEPT} solutions are kept already. Remove one first.")
        if name in (kept.name for kept in self.solutions):
            raise InputError(f"A solution is called “{name}” already.")
        self.get(stages.stability)
        return self.settled().with_solutions(*self.solutions, self.as_solution(name))

    def with_solutions(self, *solutions: Solution) -> "Analysis":
        changed = self.with_settings()
        changed.solutions = solutions
        return changed

    @property
    def offered_ks(self) -> list[int]:
        """The numbers of clusters to choose among."""
        scanned = scanned_ks(self.get(stages.forest), self.get(stages.compared_ks))
        suggested = self.get(stages.suggestion)
        return sorted({*scanned, *suggested.shortlist, self.settings.n_clusters or 2})

    @property
    def known_stability(self) -> np.ndarray | None:
        """Each cluster's stability, unless that would mean waiting for more forests."""
        clustering = self.get(stages.clustering)
        covered = clustering.n_parts in self.get(stages.compared_ks) and not clustering.split_from
        quick = self.has(stages.resamples_at_k) or (covered and self.has(stages.resamples))
        return self.get(stages.stability) if quick else None

    def column(self, name: str) -> Reported:
        """Return any column's values in the rows in use, as people should see them."""
        return self.get(stages.reported)[name]

    def notes(self) -> list[str]:
        """Return all that was decided or changed on the user's behalf, in the stages run so far."""
        noted = [stage for stage in list(STAGES.values()) if stage not in NOTED_ELSEWHERE]
        notes = [note for stage in noted for note in notes_on(self.peek(stage))]
        return list(dict.fromkeys([*self.get(stages.table).doubts, *notes]))
