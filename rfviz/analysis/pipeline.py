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
from rfviz.analysis.carrying import Membership, merge_plan
from rfviz.analysis.settings import Settings, most_compared
from rfviz.analysis.staging import STAGES, Lazy, Shelf, Slot, Stage
from rfviz.assess.drivers import Driver
from rfviz.assess.scan import scanned_ks
from rfviz.core import progress
from rfviz.core.parallel import threads
from rfviz.errors import InputError
from rfviz.present.wording.method import notes_on
from rfviz.present.wording.refusals import refusals_in_words
from rfviz.table.matching import NewRows
from rfviz.table.options import by_field
from rfviz.table.reported import Reported
from rfviz.table.table import Source, Table

Result = TypeVar("Result")
WORTH_GIVING_BACK = 50 * 2**20  # bytes held; for less, it takes longer than most stages do
NOTED_ELSEWHERE = (
    stages.as_read,
    stages.computed,
    stages.prepared,
    stages.missing_summary,
    stages.filled,
    stages.parts,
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
        self.set_aside: Mapping[str, Any] = {}  # by setting, choices about columns that are gone
        self._shelf = Shelf()
        self._cells: dict[Stage[Any], Slot] = {}
        for stage in sorted(results or (), key=list(STAGES.values()).index):
            self._shelf.give(self._cell(stage), (results or {})[stage])

    @property
    def choices(self) -> dict[str, Any]:
        """All that stages can depend on, beside the data and each other."""
        others = {
            name: getattr(self, name) for name in ("new_rows", "merged_before", "named_before")
        }
        return (
            by_field(self.settings.in_effect)
            | others
            | {"field_options": self.settings.field_options}
        )

    def _cell(self, stage: Stage[Any]) -> Slot:
        if stage not in self._cells:
            choices = self.choices
            inputs = [choices["seed" if n == "rng" else n] for n in stage.inputs if n != "data"]
            inputs += [self.get(s) if s.by_result else self.key(s) for s in stage.upstream]
            key = hashlib.sha256(repr((stage, inputs)).encode()).hexdigest()
            self._cells[stage] = self._shelf.cell(stage, key)
        return self._cells[stage]

    def get(self, stage: Stage[Result]) -> Result:
        """A stage's result, computing it and what it needs."""
        cell = self._cell(stage)
        with cell.lock:
            if not cell.ready:
                with threads(self.n_jobs), refusals_in_words():
                    cell.value = self._compute(stage)
                cell.size = costs.bytes_held(self.peek(stages.as_read), self.settings)
                self._shelf.keep(stage, cell, costs.room_for_undoing)
                if cell.size > WORTH_GIVING_BACK:
                    memory.give_back()
        return cell.value

    def _compute(self, stage: Stage[Result]) -> Result:
        needs = [
            Lazy(partial(self.get, need), partial(self.has, need))
            if need.name in stage.lazy
            else self.get(need)
            for need in stage.upstream
        ]
        inputs = self.choices | {"data": self.data, "rng": stage.rng(self.settings.seed)}
        return stage.compute(*needs, **{name: inputs[name] for name in stage.inputs})

    @contextmanager
    def meanwhile(self, *later: Stage[Any], gently: bool = False) -> Iterator[None]:
        """Compute stages that are needed later beside the block, since neither fills every core.

        It is silent, and stops if the block fails. Its own failure shows when it is asked for.
        """
        failed, beside = threading.Event(), copy(self)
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
        return self._cell(stage).ready

    def peek(self, stage: Stage[Result]) -> Result | None:
        """A stage's result if it has been computed."""
        return self._cell(stage).value if self.has(stage) else None

    def key(self, stage: Stage[Any]) -> str:
        """Equal for two analyses of one table exactly when they share this stage's result."""
        return self._cell(stage).key

    def forget_other_versions(self) -> None:
        """Free the results that were kept only for undoing a change."""
        self._shelf.keep_only({self._cell(stage) for stage in list(STAGES.values())})

    def with_settings(self, **changes: Any) -> "Analysis":
        """With no changes, a copy that keeps no result alive by itself."""
        changed = copy(self)
        changed.settings, changed._cells = replace(self.settings, **changes), {}
        return changed

    def with_report(self, **changes: Any) -> "Analysis":
        return self.with_settings(report=replace(self.settings.report, **changes))

    def with_remedy(self, driver: Driver) -> "Analysis":
        """Return a copy with the driver's changes added to the roles and rows chosen already."""
        roles = {**self.settings.roles, **driver.changes.get("roles", {})}
        dropped = dict.fromkeys([*self.settings.drop_rows, *driver.changes.get("drop_rows", ())])
        return self.with_settings(**{**driver.changes, "roles": roles, "drop_rows": tuple(dropped)})

    def with_new_rows(self, new_rows: NewRows) -> "Analysis":
        """A copy whose assignment is of these rows. That the last file lacked a column is moot."""
        matches = {ours: theirs for ours, theirs in self.settings.matches.items() if theirs}
        changed = self.with_settings(matches=matches)
        changed.new_rows = new_rows
        return changed

    def with_matches(self, matches: Mapping[str, str]) -> "Analysis":
        return self.with_settings(matches={**self.settings.matches, **matches})

    def merged(self, sets: Sequence[Sequence[int]]) -> "Analysis":
        """With each set of PAM's clusters, counted from 0, made one. No sets undoes merging."""
        parts = Membership.of(self.get(stages.parts), self.get(stages.in_use))
        plan = merge_plan(self.get(stages.parts).k, sets)
        changed = self.with_settings(merges={**self.settings.merges, parts.fingerprint: plan})
        changed.merged_before = parts.added_to(self.merged_before)
        return changed

    def annotated(
        self, field: Literal["names", "comments"], cluster: int, words: str
    ) -> "Analysis":
        """With a name or a comment for one of the present clusters, counted from 0."""
        written, k = self.get(stages.annotations), self.get(stages.clustering).k
        if not 0 <= cluster < k:
            raise InputError(f"There is no cluster {cluster + 1}; they go from 1 to {k}.")
        texts = {"names": list(written.names), "comments": list(written.comments)}
        texts[field][cluster] = words.strip()
        return self._written(texts["names"], texts["comments"])

    def _written(self, names: Sequence[str], comments: Sequence[str]) -> "Analysis":
        present = Membership.of(self.get(stages.clustering), self.get(stages.in_use))
        changed = self.with_settings(
            names={**self.settings.names, present.fingerprint: tuple(names)},
            comments={**self.settings.comments, present.fingerprint: tuple(comments)},
        )
        changed.named_before = present.added_to(self.named_before)
        return changed

    def settled(self) -> "Analysis":
        """With the merges, names and notes on show as these clusters' own, carried over or not."""
        clustering, written = self.get(stages.clustering), self.get(stages.annotations)
        merged = clustering.k < clustering.n_parts
        settled = self.merged(clustering.parts_of_each) if merged else self
        if any(written.names + written.comments):
            return settled._written(written.names, written.comments)
        return settled

    @property
    def offered_ks(self) -> list[int]:
        """The numbers of clusters to choose among."""
        scanned = scanned_ks(self.get(stages.forest), most_compared(self.settings.max_k))
        suggested = self.get(stages.suggestion)
        return sorted({*scanned, suggested.k, *suggested.others, self.settings.n_clusters or 2})

    @property
    def known_stability(self) -> np.ndarray | None:
        """Each cluster's, unless that would mean waiting for more forests."""
        covered = self.get(stages.clustering).n_parts <= most_compared(self.settings.max_k)
        quick = self.has(stages.resamples_at_k) or (covered and self.has(stages.resamples))
        return self.get(stages.stability) if quick else None

    def column(self, name: str) -> Reported:
        """Any column's values in the rows in use, as people should see them."""
        return self.get(stages.reported)[name]

    def notes(self) -> list[str]:
        """All that was decided or changed on the user's behalf, in the stages run so far."""
        results = [
            self.peek(stage) for stage in list(STAGES.values()) if stage not in NOTED_ELSEWHERE
        ]
        notes = [note for result in results for note in notes_on(result)]
        return list(dict.fromkeys([*self.get(stages.table).doubts, *notes]))
