"""The report: one HTML file that needs nothing else, and prints on A4."""

import json
from collections.abc import Iterator
from dataclasses import replace
from datetime import date
from functools import cached_property
from typing import Any

import pandas as pd
import plotly.graph_objects as go
from jinja2 import Environment, PackageLoader, StrictUndefined
from markupsafe import Markup
from plotly.io import templates
from plotly.offline import get_plotlyjs

from rfviz import text
from rfviz.analysis import stages
from rfviz.analysis.pipeline import Analysis
from rfviz.analysis.settings import ReportOptions
from rfviz.assess.description import differences, markers
from rfviz.core.maps.heatmap import MAX_HEATMAP_ROWS
from rfviz.fields.water.report import Study, sections
from rfviz.present import contents
from rfviz.present.figures import heatmap, maps, profiles, style
from rfviz.present.figures.distributions import by_group
from rfviz.present.figures.markers import marker_heatmap
from rfviz.present.figures.typing import diagram, outline
from rfviz.present.summary import Summary
from rfviz.present.typing import preparation

WIDTH = 700  # of an A4 page's text, in CSS pixels
_FONT = {"family": "system-ui, sans-serif", "size": 12, "color": "#333"}
_TEMPLATES = Environment(
    loader=PackageLoader("rfviz.present"), autoescape=True, undefined=StrictUndefined
)


def report_html(analysis: Analysis, *, with_new_rows: bool = False) -> bytes:
    """Return the report. With the new rows, its sites are judged as of those."""
    summary, options = contents.shareable(analysis), _options(analysis)
    charts: list[dict[str, Any]] = []
    withheld = contents.withheld(analysis)
    commands = contents.repeat_commands(analysis, withheld)
    study = Study(analysis, with_new_rows, options.single_rows)

    def chart(figure: go.Figure | dict[str, Any]) -> Markup:
        if isinstance(figure, go.Figure):
            figure = json.loads(figure.update_layout(template=None).to_json())
        charts.append(figure)
        return Markup('<div class="chart" id="chart-{}" style="height:{}px"></div>').format(
            len(charts) - 1, figure["layout"]["height"]
        )

    page = _TEMPLATES.get_template("report.html").render(
        title=contents.title(analysis),
        today=f"{date.today().day} {date.today():%B %Y}",
        options=options,
        summary=summary,
        cautions=contents.cautions(analysis),
        sections=_Sections(analysis, summary),
        later_file=with_new_rows and analysis.get(stages.new_table).name,
        water=sections.context(study) if analysis.is_monitoring else None,
        methods=contents.methods(analysis, withheld),
        commands=commands,
        withheld=contents.WITHHELD if contents.WITHHELD in "".join(commands.values()) else "",
        chart=chart,
        charts=charts,
        look={
            "template": templates["plotly_white"].to_plotly_json(),
            "width": WIDTH,
            "font": _FONT,
        },
        colour=style.colour,
        percent=text.percent,
        config={**style.CONFIG, "modeBarButtons": [["resetScale2d"]]},
        save_buttons=Markup(style.SAVE_BUTTONS),
        plotly=Markup(get_plotlyjs()),
    )
    return page.encode()


def _options(analysis: Analysis) -> ReportOptions:
    """A report on sites gives the clusters less room, unless its sections were chosen."""
    options = analysis.settings.report
    if not analysis.is_monitoring or set(options.sections) != set(ReportOptions.sections):
        return options
    spared = set() if options.columns else {"charts"}
    if analysis.get(stages.verdict).verdict == "none":
        spared |= {"map", "cards", "outcomes", "overview"}
    return replace(options, sections=tuple(s for s in options.sections if s not in spared))


class _Sections:
    """Built only if the template asks, so that a section left out is nowhere in the file."""

    MAP_ROWS = maps.GLANCE_POINTS
    MOST_DESCRIBED = 15
    DIFFERENCES, MARKERS = differences.MEANING, markers.MEANING
    MEDOIDS = maps.MEDOIDS
    HEATMAP_ROWS = MAX_HEATMAP_ROWS

    def __init__(self, analysis: Analysis, summary: Summary) -> None:
        self.analysis, self.summary, self.names = analysis, summary, summary.names
        self.clustering = analysis.get(stages.clustering)
        self.single_rows = analysis.settings.report.single_rows
        self.row_names = analysis.get(stages.row_names) if self.single_rows else None

    @cached_property
    def canvas(self) -> maps.Canvas:
        return maps.Canvas.thinned(
            self.analysis.get(stages.main_map), self.clustering, self.row_names
        )

    def map(self) -> go.Figure:
        return maps.by_cluster(self.canvas, self.clustering, self.names, 420)

    def heatmap(self) -> go.Figure:
        return heatmap.heatmap(self.analysis.get(stages.heatmap), self.row_names, self.names)

    def overview(self) -> go.Figure:
        return profiles.overview(self.summary.effects, self.summary.typical, self.names)

    def markers(self) -> tuple[go.Figure, pd.DataFrame] | None:
        analysis = self.analysis
        if not (found := analysis.get(stages.markers)) or not self._may_show_all:
            return None
        described = (
            analysis.get(stages.differences).tests.index
            if "outcomes" in analysis.settings.report.sections
            else []
        )
        figure = marker_heatmap(
            found,
            self.clustering.labels,
            self.names,
            analysis.get(stages.labels),
            list(map(analysis.column, described)),
            self.row_names,
        )
        return figure, markers.in_words(found, self.names, max(3, 24 // len(self.names)))

    @property
    def _may_show_all(self) -> bool:
        return self.single_rows or self.clustering.sizes.min() >= contents.FEWEST_SHOWN

    def described(self) -> pd.DataFrame:
        tested = self.analysis.get(stages.differences).tests.index
        names = tested.difference(contents.background_columns(self.analysis), sort=False)
        return contents.shareable_differences(self.analysis, names[: self.MOST_DESCRIBED])

    def typing(self) -> tuple[str, go.Figure, str, pd.DataFrame] | None:
        tool = self.analysis.get(stages.typing)
        if not tool.root.branches or self.analysis.is_monitoring:
            return None
        confusion = pd.DataFrame(
            tool.confusion, self.names, [f"Typed as {i + 1}" for i in range(tool.k)]
        )
        about = f"{tool.about} {preparation(self.analysis)}"
        return tool.finding(self.summary.noun), diagram(outline(tool, self.names)), about, confusion

    def key_charts(self) -> Iterator[tuple[str, go.Figure, int]]:
        """Each with its column's title and number of gaps."""
        for name in contents.key_columns(self.analysis):
            column = contents.shareable_column(self.analysis, name)
            figure = by_group(column, self.clustering.labels, self.names, dots=self.single_rows)
            yield column.variable.title, figure, int(self.analysis.column(name).missing.sum())

    def thresholds(self) -> Iterator[tuple[str, pd.DataFrame]]:
        table, limits = self.analysis.get(stages.table), self.analysis.settings.thresholds
        # With sites, the background table and the list of sites say the same more briefly.
        for name, counts in (
            {} if self.analysis.is_monitoring else self.analysis.get(stages.exceedances)
        ).items():
            yield f"{table[name].title} over {limits[name]:,.10g}", counts.table(self.names)

    def places(self) -> go.Figure | None:
        """A dot on the ground identifies its row."""
        names = self.analysis.get(stages.coordinates)
        if not names or self.row_names is None or self.analysis.is_monitoring:
            return None
        east, north = (self.analysis.column(name) for name in names[:2])
        return profiles.in_space(east, north, self.clustering.labels, self.names, self.row_names)

    def times(self) -> go.Figure | None:
        """Where each site was sampled once, it would show where the survey went and no change."""
        visits = self.analysis.get(stages.visits)
        if not (visits.repeated and visits.date) or self.analysis.is_monitoring:
            return None
        return profiles.over_time(
            self.analysis.column(visits.date), self.clustering.labels, self.names
        )
