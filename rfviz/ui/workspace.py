"""One visitor's work: the analysis, the jobs running on it, and what each page is showing."""

from collections.abc import Callable
from dataclasses import dataclass, field, replace
from typing import Any

from rfviz.data.examples import EXAMPLES
from rfviz.data.options import ReadOptions
from rfviz.data.selection import check_size
from rfviz.data.table import Source
from rfviz.errors import InputError
from rfviz.pipeline import Analysis
from rfviz.project import open_project
from rfviz.settings import Settings
from rfviz.ui.jobs import Job


@dataclass
class Draft:
    """A file, or a way of reading one, that is not yet the analysis because it may be refused."""

    source: Source
    settings: Settings
    error: str | None = None

    @property
    def is_project(self) -> bool:
        return self.source.name.lower().endswith(".rfviz")


@dataclass
class Workspace:
    analysis: Analysis | None = None
    previous: Analysis | None = None  # of another file, kept in case it was replaced by mistake
    draft: Draft | None = None
    jobs: list[Job] = field(default_factory=list)
    view: dict[Any, Any] = field(default_factory=dict)  # choices that change no result
    refusal: str | None = None  # why the last change was not made
    is_watched: Callable[[], bool] = lambda: True

    def adopt(self, analysis: Analysis) -> None:
        """Make this the analysis, and stop work that it has no use for."""
        if self.analysis is None or analysis.data is not self.analysis.data:
            self.view.clear()
            if self.analysis and (self._was_worked_on or analysis is self.previous):
                self.previous = self.analysis
            if analysis.has("forest") and analysis.get("table").suggested_pivot:
                self.decline_pivot()
        self.analysis = analysis
        for job in self.jobs:
            if not job.is_of_use_to(analysis):
                job.stop()
        self.jobs = [job for job in self.jobs if job.running]

    @property
    def _was_worked_on(self) -> bool:
        assert self.analysis
        untouched = [Settings(), *(Settings(roles=example.roles) for example in EXAMPLES)]
        return self.analysis.has("forest") or self.analysis.settings not in untouched

    def go_back(self) -> None:
        assert self.previous
        self.adopt(self.previous)

    @property
    def awaits_pivot(self) -> bool:
        """Clustering a lab export's results, in place of its samples, must be a choice."""
        suggested = self.analysis and self.analysis.get("table").suggested_pivot
        return bool(suggested) and "pivot declined" not in self.view

    def decline_pivot(self) -> None:
        self.view["pivot declined"] = True

    def change(self, how: Callable[[Analysis], Analysis]) -> None:
        """A change that is refused leaves everything as it was."""
        assert self.analysis
        try:
            changed = how(self.analysis)
            changed.get("selection")
            changed.get("weights")
        except InputError as error:
            self.refusal = str(error)
        else:
            self.adopt(changed)

    def update(self, **settings: Any) -> None:
        self.change(lambda analysis: analysis.with_settings(**settings))

    def continue_from(self, earlier: "Workspace") -> None:
        self.analysis, self.previous, self.draft = earlier.analysis, earlier.previous, earlier.draft
        self.view, self.jobs = dict(earlier.view), list(earlier.jobs)
        for job in self.jobs:
            job.watchers.append(self.is_watched)

    def offer(self, source: Source, settings: Settings | None = None) -> None:
        self.draft = Draft(source, settings or Settings())

    @property
    def read_options(self) -> ReadOptions:
        owner = self.draft or self.analysis
        assert owner
        return owner.settings.read

    def reread(self, **changes: Any) -> None:
        """Offer the refused file, or else the present one, with other reading options."""
        options = replace(self.read_options, **changes)
        if self.draft:
            self.offer(self.draft.source, replace(self.draft.settings, read=options))
        elif self.analysis and isinstance(self.analysis.data, Source):
            self.offer(self.analysis.data, replace(self.analysis.settings, read=options))

    def try_draft(self) -> None:
        """Read the draft. Only if it is a usable table does it replace the analysis."""
        draft = self.draft
        assert draft
        try:
            if draft.is_project:
                analysis = open_project(draft.source.content)
            elif self.analysis and self.analysis.data is draft.source:
                analysis = self.analysis.reread(draft.settings.read)
            else:
                analysis = Analysis(draft.source, draft.settings)
            table = analysis.get("table")
            check_size(table.n_rows, list(table.by_name))
            analysis.get("selection")
        except InputError as error:
            draft.error = str(error)
        else:
            self.draft = None
            self.adopt(analysis)

    def job_for(self, stage: str) -> Job | None:
        """The latest job that was to produce this stage, whether running, stopped or failed."""
        assert self.analysis
        return next((job for job in reversed(self.jobs) if job.serves(self.analysis, stage)), None)

    def start(self, *stages: str) -> None:
        assert self.analysis
        self.jobs = [job for job in self.jobs if job.running or not set(job.stages) & set(stages)]
        for job in self.jobs:  # a double click
            if job.running and all(job.serves(self.analysis, stage) for stage in stages):
                return
        self.jobs.append(Job(self.analysis, stages, self.is_watched))
