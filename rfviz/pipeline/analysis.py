"""An analysis: a table, the user's choices, and whatever has been computed from them."""

from collections.abc import Mapping, Sequence
from copy import copy
from dataclasses import replace
from typing import Any, Literal

import numpy as np

from rfviz import costs
from rfviz.cluster.clustering import merge_plan
from rfviz.cluster.ladder import scanned_ks
from rfviz.data.features import Variable, encode
from rfviz.data.matching import NewRows
from rfviz.data.options import ReadOptions
from rfviz.data.table import Source, Table
from rfviz.errors import InputError
from rfviz.parallel import threads
from rfviz.pipeline.stages import STAGES
from rfviz.pipeline.staging import Inputs, Shelf
from rfviz.settings import Settings

NOTED_ELSEWHERE = ("parts", "new_table", "assignment")


class Analysis:
    """One table under one set of settings. Stages are computed when first asked for.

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
        results: Mapping[str, Any] | None = None,
    ) -> None:
        self.data = data
        self.settings = settings or Settings()
        self.n_jobs = n_jobs
        self.new_rows: NewRows | None = None
        self._shelf = Shelf()
        self._cells = self._shelf.cells(STAGES, self.choices, {})
        for name, result in (results or {}).items():
            self._cells[name].value = result

    @property
    def choices(self) -> dict[str, Any]:
        """All that stages can depend on, beside the table and each other."""
        new = self.new_rows
        about_new = {"new_file": new and (new.source, new.read), "matches": new and new.matches}
        return vars(self.settings) | about_new

    def with_settings(self, **changes: Any) -> "Analysis":
        """A copy that keeps the results which the changes do not touch."""
        return self._changed(replace(self.settings, **changes), self.new_rows)

    def with_new_rows(self, new_rows: NewRows) -> "Analysis":
        """A copy whose stage "assignment" gives these rows to the clusters."""
        return self._changed(self.settings, new_rows)

    def _changed(self, settings: Settings, new_rows: NewRows | None) -> "Analysis":
        changed = copy(self)
        changed.settings, changed.new_rows = settings, new_rows
        changed._cells = self._shelf.cells(STAGES, changed.choices, self._cells)
        return changed

    def reread(self, options: ReadOptions) -> "Analysis":
        """Read the file another way, dropping the settings of columns that are then gone."""
        changed = self.with_settings(read=options)
        present, settings = changed.get("table").by_name, self.settings
        changes: dict[str, Any] = {}
        for name in ("roles", "keep_only", "leave_out", "thresholds"):
            changes[name] = {k: v for k, v in getattr(settings, name).items() if k in present}
        for name in ("guide", "impute_response", "weight"):
            changes[name] = getattr(settings, name) if getattr(settings, name) in present else None
        return changed.with_settings(**changes)

    def merged(self, sets: Sequence[Sequence[int]]) -> "Analysis":
        """With each set of PAM's clusters, counted from 0, made one. No sets undoes merging."""
        parts = self.get("parts")
        merges = {k: v for k, v in self.settings.merges.items() if k != parts.fingerprint}
        if sets:
            merges[parts.fingerprint] = merge_plan(parts.k, sets)
        return self.with_settings(merges=merges)

    def annotated(
        self, field: Literal["names", "comments"], cluster: int, words: str
    ) -> "Analysis":
        """With a name or a comment for one of the present clusters, counted from 0."""
        clustering, known = self.get("clustering"), getattr(self.settings, field)
        if not 0 <= cluster < clustering.k:
            raise InputError(
                f"There is no cluster {cluster + 1}; they go from 1 to {clustering.k}."
            )
        entries = list(known.get(clustering.fingerprint, [""] * clustering.k))
        entries[cluster] = words.strip()
        return self.with_settings(**{field: {**known, clustering.fingerprint: tuple(entries)}})

    def get(self, name: str) -> Any:
        """A stage's result, computing it and what it needs."""
        cell = self._cells[name]
        with cell.lock:
            if not cell.ready:
                with threads(self.n_jobs):
                    cell.value = STAGES[name].compute(
                        Inputs(name, STAGES[name], self.get, {**self.choices, "data": self.data})
                    )
        return cell.value

    def has(self, name: str) -> bool:
        return self._cells[name].ready

    def peek(self, name: str) -> Any:
        """A stage's result if it has been computed, otherwise None."""
        return self._cells[name].value if self.has(name) else None

    def key(self, name: str) -> str:
        """Equal for two analyses of one table exactly when they share this stage's result."""
        return self._cells[name].key

    @property
    def offered_ks(self) -> list[int]:
        """The numbers of clusters to choose among."""
        scanned = scanned_ks(self.get("forest"), self.settings.max_k)
        return sorted({*scanned, self.get("suggestion").k, self.settings.n_clusters or 2})

    def column(self, name: str) -> tuple[Variable, np.ndarray]:
        """Any column's observed values in the rows in use."""
        columns, rows = [self.get("table")[name]], self.get("selection").rows
        return encode(columns, rows, common_limits=self.settings.common_limits).column(name)

    def expected_seconds(self, stage: Literal["imputation", "clustering"]) -> float:
        """Roughly, for what has not been computed yet."""
        selection, table = self.get("selection"), self.get("table")
        used = [table[name] for name in selection.named("use")]
        n_incomplete = sum(column.missing[selection.rows].any() for column in used)
        shape = costs.Shape(len(selection.rows), len(used), n_incomplete)
        seconds = 0 if self.has("imputation") else costs.filling_seconds(shape, self.settings)
        if stage == "clustering" and not self.has("forest"):
            seconds += costs.clustering_seconds(shape, self.settings)
        return seconds

    def notes(self) -> list[str]:
        """All that was decided or changed on the user's behalf, in the stages run so far."""
        results = [self.peek(name) for name in STAGES if name not in NOTED_ELSEWHERE]
        notes = [note for result in results for note in getattr(result, "notes", ())]
        return list(dict.fromkeys([*self.get("table").doubts, *notes]))
