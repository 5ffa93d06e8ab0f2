"""What a study of sites adds to the documents, the files and the command."""

from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import cached_property
from typing import Any

from rfviz.analysis.pipeline import Analysis
from rfviz.analysis.settings import ReportOptions, Settings
from rfviz.analysis.staging import Stage
from rfviz.errors import InputError
from rfviz.fields.water import WATER, choices, stages
from rfviz.fields.water.choices import settings_of
from rfviz.fields.water.monitoring.standards import read_standards
from rfviz.fields.water.report import Study, caveats, files, findings, sections
from rfviz.fields.water.settings import SiteFlags
from rfviz.present.blocks import Part
from rfviz.present.document import Document, Medium
from rfviz.present.outputs import OpenQuestion, Outputs
from rfviz.present.sections import columns, typing, worksheets
from rfviz.present.sections.registry import Section
from rfviz.table.reading import load

# The sites' own sections say the same more briefly, or it is of no use for wells.
_REPLACED = (columns.thresholds, columns.space_and_time, typing.tree, typing.tree_slide)


class WaterOutputs(Outputs):
    subject = "Background and status"
    sections_note = (
        "Until you change these, a report on sites leaves out the key charts, and the clusters' "
        "map and profiles if there is no structure."
    )

    @cached_property
    def study(self) -> Study:
        return Study(self.analysis, self.with_new_rows, self.named)

    @property
    def applies(self) -> bool:
        """Whether there are sites and a background to report on."""
        settings = settings_of(self.analysis)
        chosen = settings.background_where or any(settings.background.values())
        wanted = self.analysis.get(stages.field).name == WATER.name or bool(chosen)
        return wanted and any(c.kind == "number" for c in self.analysis.get(stages.in_use).columns)

    def needs(self) -> list[Stage[Any]]:
        judged = stages.next_sites if self.with_new_rows else stages.sites
        return [stages.background, stages.trends, judged, stages.places]

    def sections(self, general: list[Section], document: Document) -> list[Section]:
        def section(build: Callable[[Study], Iterator[Part]], medium: Medium) -> Section:
            return Section(lambda _: build(self.study), media=(medium,))

        spared = self._spared() if document.medium == "report" else set()
        kept = [one for one in general if one.build not in _REPLACED and one.switch not in spared]
        first_sheet = [one.build for one in kept].index(worksheets.first_sheet)
        kept.insert(first_sheet + 1, section(sections.sheets, "workbook"))
        return [section(sections.report, "report"), section(sections.slide, "deck"), *kept]

    def _spared(self) -> set[str]:
        """Return what a report on sites does without, unless its sections were chosen."""
        options = self.analysis.settings.report
        if set(options.sections) != set(ReportOptions.sections):
            return set()
        spared = set() if options.columns else {"charts"}
        if self.analysis.get(stages.verdict).verdict == "none":
            spared |= {"map", "cards", "outcomes", "overview"}
        return spared

    def findings(self, *, in_brief: bool = False) -> list[str]:
        return [findings.headline(self.study), *findings.findings(self.study, in_brief=in_brief)]

    def on_the_clusters(self) -> list[str]:
        return findings.cluster_check(self.study)

    def caveats(self) -> list[str]:
        return [*caveats.doubts(self.study), *caveats.set_aside(self.study)]

    def questions(self) -> list[OpenQuestion]:
        return caveats.questions(self.study)

    def methods(self) -> dict[str, list[str]]:
        return caveats.methods(replace(self.study, with_new_rows=False))

    def defining_columns(self) -> list[str]:
        return list(self.analysis.get(stages.background).choice.where)

    def identifying_columns(self) -> set[str]:
        return {self.analysis.get(stages.visits).site}

    def needed_columns(self) -> set[str]:
        return {column.name for column in self.analysis.get(stages.samples).columns}

    def things_to_name(self) -> str:
        return self.study.noun.many

    def files(self) -> list[str]:
        return files.applying(self.study)

    def file(self, name: str) -> bytes:
        return files.content(name, self.study)

    def repeated(self, settings: Settings) -> tuple[Settings, Any]:
        fingerprint = self.analysis.get(stages.clustering).fingerprint
        clusters = settings_of(self.analysis).background.get(fingerprint, ())
        unset: dict[str, Any] = {"background_where": None} if clusters else {}
        return replace(settings, **unset), SiteFlags(background=tuple(i + 1 for i in clusters))

    def before_run(self, flags: SiteFlags) -> tuple[Analysis, list[str]]:
        analysis = self.analysis
        if settings_of(analysis).background_where is not None and flags.background:
            raise InputError(
                "Give the background by --background-where or by --background, not both."
            )
        notes = []
        if flags.standards:  # a threshold on the command line comes before the file's
            lines = choices.lines_in(load(flags.standards))
            standards = read_standards(lines, analysis.get(stages.table).columns)
            notes = list(standards.notes)
            analysis = analysis.with_settings(
                thresholds={**standards.highest, **analysis.settings.thresholds},
                lower_thresholds={**standards.lowest, **analysis.settings.lower_thresholds},
            )
        choices.check_background(analysis)
        return analysis, notes

    def will_apply(self, flags: SiteFlags) -> bool:
        return self.applies or bool(flags.background)

    def after_clustering(self, flags: SiteFlags) -> Analysis:
        clusters = [number - 1 for number in flags.background]
        return choices.with_background(self.analysis, clusters) if clusters else self.analysis
