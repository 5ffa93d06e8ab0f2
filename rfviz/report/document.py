"""The report: one HTML file that needs nothing else, and prints on A4."""

import json
from collections.abc import Iterator
from datetime import date
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd
import plotly.graph_objects as go
from jinja2 import Environment, PackageLoader, StrictUndefined
from markupsafe import Markup
from plotly.offline import get_plotlyjs

from rfviz import text
from rfviz.cluster.maps import MAX_HEATMAP_ROWS
from rfviz.explain import context
from rfviz.figures import heatmap, maps, profiles, style
from rfviz.figures.distributions import by_group
from rfviz.pipeline import Analysis
from rfviz.report import contents
from rfviz.report.summary import Summary

WIDTH = 700  # of an A4 page's text, in CSS pixels
_TEMPLATES = Environment(
    loader=PackageLoader("rfviz.report"), autoescape=True, undefined=StrictUndefined
)


def report_html(analysis: Analysis) -> bytes:
    summary, options = contents.shareable(analysis), analysis.settings.report
    charts: list[dict[str, Any]] = []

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
        methods=contents.methods(analysis),
        command=contents.repeat_command(analysis),
        chart=chart,
        charts=charts,
        colour=style.colour,
        percent=text.percent,
        config={**style.CONFIG, "displayModeBar": False},
        plotly=Markup(get_plotlyjs()),
    )
    return page.encode()


class _Sections:
    """Built only if the template asks, so that a section left out is nowhere in the file."""

    MAP_ROWS = maps.GLANCE_POINTS
    MEDOIDS = maps.MEDOIDS
    HEATMAP_ROWS = MAX_HEATMAP_ROWS

    def __init__(self, analysis: Analysis, summary: Summary) -> None:
        self.analysis, self.summary, self.names = analysis, summary, summary.names
        self.clustering = analysis.get("clustering")
        self.single_rows = analysis.settings.report.single_rows
        self.row_names = analysis.get("row_names") if self.single_rows else None

    @cached_property
    def canvas(self) -> maps.Canvas:
        return maps.Canvas.thinned(self.analysis.get("mds"), self.clustering, self.row_names)

    def map(self) -> go.Figure:
        return maps.by_cluster(self.canvas, self.clustering, self.names, 420)

    def heatmap(self) -> go.Figure:
        return heatmap.heatmap(self.analysis.get("heatmap"), self.row_names, self.names)

    def overview(self) -> go.Figure:
        return profiles.overview(self.summary.effects, self.summary.typical, self.names)

    def key_charts(self) -> Iterator[tuple[str, go.Figure, int]]:
        """Each with its column's title and number of gaps."""
        labels, weights = self.clustering.labels, self.analysis.get("weights")
        for name in contents.key_columns(self.analysis):
            variable, values = contents.shareable_column(self.analysis, name)
            figure = by_group(
                variable, values, labels, self.names, dots=self.single_rows, weights=weights
            )
            yield variable.title, figure, int(np.isnan(self.analysis.column(name)[1]).sum())

    def thresholds(self) -> Iterator[tuple[str, pd.DataFrame]]:
        table, limits = self.analysis.get("table"), self.analysis.settings.thresholds
        for name, counts in self.analysis.get("exceedances").items():
            yield f"{table[name].title} over {limits[name]:,.10g}", counts.set_axis(self.names)

    def places(self) -> go.Figure | None:
        """A dot on the ground identifies its row."""
        names = context.coordinate_columns(self.analysis.get("suggested_roles"))
        if len(names) < 2 or self.row_names is None:
            return None
        east, north = (self.analysis.column(name) for name in names[:2])
        return profiles.in_space(east, north, self.clustering.labels, self.names, self.row_names)

    def times(self) -> go.Figure | None:
        for variable in self.analysis.get("observed").variables:
            if variable.is_date:
                days = self.analysis.column(variable.name)[1]
                return profiles.over_time(variable, days, self.clustering.labels, self.names)
        return None
