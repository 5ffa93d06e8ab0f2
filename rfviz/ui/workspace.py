"""One visitor's work: their files' analyses, the jobs running, and what each page is showing."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from copy import copy
from dataclasses import dataclass, replace
from typing import Any

from rfviz.analysis import costs, stages
from rfviz.analysis.pipeline import Analysis
from rfviz.analysis.project import open_project
from rfviz.analysis.rereading import reread, without_columns
from rfviz.analysis.settings import Settings
from rfviz.analysis.staging import Stage
from rfviz.errors import EncodingError, InputError
from rfviz.table.options import Layout, ReadOptions
from rfviz.table.selection import check_size
from rfviz.table.source import Source
from rfviz.ui.history import History
from rfviz.ui.jobs import Job

MAX_EARLIER_FILES = 3


@dataclass
class Offer:
    """A file, or a way of reading one, that is not yet the analysis because it may be refused."""

    source: Source
    settings: Settings
    start: Analysis | None = None  # the version of the present file's analysis to read again
    error: str | None = None
    needs_encoding: bool = False

    @property
    def is_project(self) -> bool:
        return self.source.name.lower().endswith(".rfviz")


class Workspace:
    def __init__(
        self, analysis: Analysis | None = None, is_watched: Callable[[], bool] = lambda: True
    ) -> None:
        self.history = History(analysis, analysis.settings) if analysis else None
        self.earlier: list[History] = []  # of other files, the latest first
        self.offered: Offer | None = None
        self.jobs: list[Job] = []
        self.refusal: str | None = None  # why the last change was not made
        self.notice: str | None = None  # what the last change brought with it
        self.is_watched = is_watched

    @property
    def analysis(self) -> Analysis | None:
        return self.history.present if self.history else None

    @property
    def view(self) -> dict[Any, Any]:
        return self.history.view if self.history else {}

    @contextmanager
    def noting_refusal(self) -> Iterator[None]:
        """Keep the message of an `InputError` for the page to show, in place of raising it."""
        try:
            yield
        except InputError as error:
            self.refusal = str(error)

    def change(self, how: Callable[..., Analysis], /, *args: Any, **kwargs: Any) -> None:
        """Go on with `how(analysis, *args, **kwargs)`. A refusal leaves everything as it was."""
        assert self.history
        with self.noting_refusal():
            changed = how(self.history.present, *args, **kwargs)
            changed.get(stages.prepared)
            changed.get(stages.weights)
            changed.get(stages.amount_column)
            self.history.change_to(changed)
            self._stop_useless_jobs()

    def update(self, **settings: Any) -> None:
        self.change(Analysis.with_settings, **settings)

    def change_columns(self, **settings: Any) -> None:
        """Apply settings that may take derived columns away, and say which choices go too."""

        def narrowed(analysis: Analysis) -> Analysis:
            changed, self.notice = without_columns(analysis, **settings)
            return changed

        self.change(narrowed)

    def undo(self) -> None:
        if self.history and self.history.steps:
            self.history.undo()
            self.reset_editor()
            self._stop_useless_jobs()

    def reset_editor(self) -> None:
        """Drop the edits that an editor lays over its table, as they may have been overridden."""
        self.view["editor resets"] = self.view.get("editor resets", 0) + 1

    def switch_to(self, history: History) -> None:
        """Go to another file. The one that is left waits, and its work resumes on return."""
        self.close(history)
        if self.history and self.history is not history:
            running = (stage for job in self.jobs if job.running for stage in job.stages)
            self.history.interrupted = tuple(dict.fromkeys(running))
            self.earlier.insert(0, self.history)
        self.earlier = [other for other in self.earlier if other.was_worked_on]
        for other in self.earlier:
            other.present.forget_other_versions()
        self.history = history
        self._stop_useless_jobs()
        if history.interrupted:
            self.start(*history.interrupted)
            history.interrupted = ()

    @property
    def crowded_out(self) -> History | None:
        """The work that must be closed before the file on offer can be opened."""
        if not (self.history and self.offered) or self.offered.start or self._returning():
            return None
        is_full = len(self.earlier) >= MAX_EARLIER_FILES and self.history.was_worked_on
        return self.earlier[-1] if is_full else None

    def close(self, history: History) -> None:
        self.earlier = [other for other in self.earlier if other is not history]

    def _returning(self) -> History | None:
        offered = self.offered and self.offered.source
        return next((h for h in self.earlier if h.present.data == offered), None)

    def _stop_useless_jobs(self) -> None:
        assert self.analysis
        for job in self.jobs:
            if not job.is_of_use_to(self.analysis):
                job.stop()
        self.jobs = [job for job in self.jobs if job.running]

    @property
    def awaits_reshaping(self) -> bool:
        """Whether the rows seem to be results or genes, and the analyst has not yet kept them."""
        if not (self.analysis and self.analysis.get(stages.table).needs_reshaping):
            return False
        return "reshaping declined" not in self.view

    def decline_reshaping(self) -> None:
        self.view["reshaping declined"] = True

    def shed(self) -> None:
        """Keep only the results on show, while the visitor is away."""
        if self.analysis:
            self.analysis.forget_other_versions()

    @property
    def bytes_held(self) -> int:
        analyses = [history.present for history in (self.history, *self.earlier) if history]
        return sum(costs.bytes_held(a.peek(stages.as_read), a.settings) for a in analyses)

    def continue_from(self, other: "Workspace") -> None:
        """Take over another workspace, as a copy: a duplicated tab goes its own way from here."""

        def copied(history: History) -> History:
            parts = {name: copy(getattr(history, name)) for name in ("steps", "by_layout", "view")}
            return replace(history, **parts)

        self.history = other.history and copied(other.history)
        self.earlier = list(map(copied, other.earlier))
        self.offered = other.offered
        self.jobs = list(other.jobs)
        for job in self.jobs:
            job.watchers.append(self.is_watched)

    def offer(self, source: Source, settings: Settings | None = None) -> None:
        self.offered = Offer(source, settings or Settings())

    def retry(self, **changes: Any) -> None:
        """Offer what was refused again, with other reading options."""
        if offer := self.offered:
            settings = replace(offer.settings, read=replace(offer.settings.read, **changes))
            self.offered = replace(offer, settings=settings, error=None)

    def reread(self, **changes: Any) -> None:
        """Offer the present file with other reading options.

        Each sheet or layout keeps its own choices: going back to one finds them as they were left.
        """
        assert self.history
        start = self.history.present
        option = next(iter(changes))
        if not isinstance(source := start.data, Source):
            return
        options = replace(start.settings.read, **changes)
        if len(changes) == 1 and option in Layout._fields:
            if earlier := self.history.last_read_with(option, changes[option]):
                start = earlier
                options = earlier.settings.read
            elif option == "sheet":  # how one is laid out says nothing about another
                options = ReadOptions(options.sheet, missing_codes=options.missing_codes)
            elif option == "transpose":
                options = replace(options, pivot=None)
        self.offered = Offer(source, replace(start.settings, read=options), start)

    def try_offer(self) -> None:
        """Read what is offered. Only if it is a usable table does it replace the analysis."""
        offer = self.offered
        set_aside = ""
        assert offer
        if (returning := self._returning()) and not offer.start:
            self.offered = None
            self.notice = "Your earlier choices for this file are back."
            self.switch_to(returning)
            return
        try:
            if offer.is_project:
                analysis = open_project(offer.source.content)
            elif offer.start:
                analysis, set_aside = reread(offer.start, offer.settings.read)
            else:
                analysis = Analysis(offer.source, offer.settings)
            table = analysis.get(stages.table)
            if not table.needs_reshaping:
                check_size(table.n_rows, list(table.by_name))
            analysis.get(stages.selection)
        except InputError as error:
            offer.error = str(error)
            offer.needs_encoding = isinstance(error, EncodingError)
            return
        self.offered = None
        self.notice = set_aside
        if offer.start:
            self.change(lambda _: analysis)
        else:
            self.switch_to(History(analysis, analysis.settings))
            if offer.is_project and table.needs_reshaping:
                self.decline_reshaping()

    def job_for(self, stage: Stage[Any]) -> Job | None:
        """Return the latest job for this stage, whether it is running, stopped or failed."""
        assert self.analysis
        return next((job for job in reversed(self.jobs) if job.serves(self.analysis, stage)), None)

    def start(self, *wanted: Stage[Any]) -> None:
        assert self.analysis
        self.jobs = [job for job in self.jobs if job.running or not set(job.stages) & set(wanted)]
        for job in self.jobs:  # a double click
            if job.running and all(job.serves(self.analysis, stage) for stage in wanted):
                return
        self.jobs.append(Job(self.analysis, wanted, self.is_watched))
