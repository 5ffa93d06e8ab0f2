"""One file's analysis, with the versions of it that the analyst can go back to."""

from dataclasses import dataclass, field
from operator import attrgetter
from typing import Any

from rfviz.analysis import stages
from rfviz.analysis.pipeline import Analysis
from rfviz.analysis.settings import Settings
from rfviz.analysis.staging import Stage
from rfviz.table.options import Layout

MAX_STEPS = 100


@dataclass(eq=False)
class History:
    """An analysis and its earlier versions, which hold settings and keep no result alive."""

    present: Analysis
    started_as: Settings
    steps: list[Analysis] = field(default_factory=list)
    by_layout: dict[Layout, Analysis] = field(default_factory=dict)  # the latest comes last
    view: dict[Any, Any] = field(default_factory=dict)  # choices that change no result
    interrupted: tuple[Stage[Any], ...] = ()  # by a change of file

    def change_to(self, analysis: Analysis) -> None:
        chosen = attrgetter("settings", "new_rows", "solutions")
        if chosen(analysis) != chosen(self.present):
            self.steps = [*self.steps, self.present.with_settings()][-MAX_STEPS:]
        self._show(analysis)

    def undo(self) -> None:
        self._show(self.steps.pop().with_settings())

    def _show(self, analysis: Analysis) -> None:
        layout = self.present.get(stages.table).decided.layout
        self.by_layout.pop(layout, None)
        self.by_layout[layout] = self.present.with_settings()
        self.present = analysis

    def last_read_with(self, option: str, value: object) -> Analysis | None:
        """Return the analysis as last left with this `Layout` option, and the same earlier ones."""
        now = self.present.get(stages.table).decided.layout
        wanted = (*now[: Layout._fields.index(option)], value)
        versions = [a for layout, a in self.by_layout.items() if layout[: len(wanted)] == wanted]
        return versions[-1].with_settings() if versions and now[: len(wanted)] != wanted else None

    def last_grown_otherwise(self) -> Analysis | None:
        """Return the latest version that clustered the same rows and columns by other forests."""
        for step in reversed(self.steps):
            earlier = step.with_settings()
            if earlier.key(stages.in_use) != self.present.key(stages.in_use):
                break
            is_other = earlier.key(stages.forest) != self.present.key(stages.forest)
            if is_other and earlier.has(stages.parts):
                return earlier
        return None

    @property
    def was_worked_on(self) -> bool:
        changed = self.present.settings != self.started_as
        return changed or stages.forest in self.interrupted or self.present.has(stages.forest)
