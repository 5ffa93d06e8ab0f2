"""The report: one HTML file that needs nothing else, and prints on A4."""

import json
from collections.abc import Iterator
from datetime import date
from functools import cached_property
from typing import Any

import pandas as pd
import plotly.graph_objects as go
from jinja2 import Environment, PackageLoader, StrictUndefined
from markupsafe import Markup
from plotly.offline import get_plotlyjs

from rfviz import text
from rfviz.explain import differences, markers
from rfviz.figures import heatmap, maps, profiles, sites, style
from rfviz.figures.distributions import by_group
from rfviz.figures.markers import marker_heatmap
from rfviz.figures.piper import piper
from rfviz.figures.typing import diagram, outline
from rfviz.maps.heatmap import MAX_HEATMAP_ROWS
from rfviz.monitoring.background import CAUTIONS
from rfviz.pipeline import Analysis, stages
from rfviz.report import contents
from rfviz.report.monitoring import STATUS_MEANING, Monitoring
from rfviz.report.summary import Summary
from rfviz.report.typing import preparation

WIDTH = 700  # of an A4 page's text, in CSS pixels
_TEMPLATES = Environment(
    loader=PackageLoader("rfviz.report"), autoescape=True, undefined=StrictUndefined
)


def report_html(analysis: Analysis) -> bytes:
    summary, options = contents.shareable(analysis), analysis.settings.report
    charts: list[dict[str, Any]] = []
    withheld = contents.withheld(analysis)

    def chart(figure: go.Figure) -> Markup:
        figure.update_layout(
            template="plotly_white",
            width=WIDTH,
            font={"family": "system-ui, sans-serif", "size": 12, "color": "#333"},
        )
        charts.append(json.loads(figure.to_json()))
        return Markup('<div class="chart" id="chart-{}" style="height:{}px"></div>').format(
            len(charts) - 1, figure.layout.height
        )

    page = _TEMPLATES.get_template("report.html").render(
        title=contents.title(analysis),
        today=f"{date.today().day} {date.today():%B %Y}",
        options=options,
        summary=summary,
        cautions=contents.cautions(analysis),
        sections=_Sections(analysis, summary),
        water=_Water(analysis) if analysis.is_monitoring else None,
        methods=contents.methods(analysis, withheld),
        commands=contents.repeat_commands(analysis, withheld),
        withheld=withheld and contents.WITHHELD,
        chart=chart,
        charts=charts,
        colour=style.colour,
        percent=text.percent,
        config={**style.CONFIG, "modeBarButtons": [["resetScale2d"]]},
        save_buttons=Markup(style.SAVE_BUTTONS),
        plotly=Markup(get_plotlyjs()),
    )
    return page.encode()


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
        names = self.analysis.get(stages.differences).tests.index[: self.MOST_DESCRIBED]
        return contents.shareable_differences(self.analysis, names)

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
            yield column.variable.title, figure, int(self.analysis.column(name).gaps.sum())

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


class _Water(Monitoring):
    """The sections for a regulator. Sites are named only if single rows may be shown."""

    MOST_LISTED, MOST_ITEMS = 150, 6
    STATUS_MEANING, CAUTIONS = STATUS_MEANING, CAUTIONS

    @property
    def named(self) -> bool:
        return self.analysis.settings.report.single_rows

    def counts(self) -> pd.DataFrame:
        table = self.analysis.get(stages.sites).table
        counts = table.groupby(["status", "reason"], sort=False).size().reset_index()
        return counts.set_axis(["Status", "Why", self.noun.many.capitalize()], axis=1)

    def urgent(self) -> pd.DataFrame:
        table = self.sites_in_words.query("Status != 'background'").drop(
            columns=["Rising", "Falling"], errors="ignore"
        )
        table = table.rename(columns={"Latest cluster": "Cluster"}).loc[:, lambda own: own.any()]
        if "Cluster" in table:
            table["Cluster"] = table["Cluster"].str.partition(".")[0]
        for title in table.columns.intersection(["Outside standard", "Over background"]):
            table[title] = [
                text.listing(cell.split("; "), self.MOST_ITEMS) for cell in table[title]
            ]
        return table

    def map(self) -> go.Figure | None:
        places = self.analysis.get(stages.places)
        names = self.analysis.get(stages.samples).site_names if self.named else None
        return places and sites.by_status(places, self.analysis.get(stages.sites), names)

    def history(self) -> go.Figure | None:
        visits, samples = self.analysis.get(stages.visits), self.analysis.get(stages.samples)
        if not (visits.repeated and visits.date and self.named):
            return None
        return sites.history(
            samples, self.analysis.get(stages.sites), self.analysis.get(stages.names)
        )

    def piper(self) -> tuple[go.Figure, str] | None:
        found, table = self.analysis.get(stages.water_types), self.water_types
        if not found or table is None:
            return None
        return piper(table, self.analysis.get(stages.names), named=self.named), found.finding
