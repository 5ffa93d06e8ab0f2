"""The report: one HTML file that needs nothing else, and prints on A4."""

import json
from datetime import date
from typing import Any

import plotly.graph_objects as go
from jinja2 import Environment, PackageLoader, StrictUndefined
from markupsafe import Markup
from plotly.io import templates
from plotly.offline import get_plotlyjs

from rfviz.analysis import stages
from rfviz.analysis.pipeline import Analysis
from rfviz.present.document import Document
from rfviz.present.figures import style
from rfviz.present.figures.typing import diagram
from rfviz.present.sections import parts

# Of every chart. The width is that of an A4 page's text, in CSS pixels.
_LAYOUT = {"width": 700, "font": {"family": "system-ui, sans-serif", "size": 12, "color": "#333"}}
_TEMPLATES = Environment(
    loader=PackageLoader("rfviz.present"), autoescape=True, undefined=StrictUndefined
)


def report_html(analysis: Analysis, *, with_new_rows: bool = False) -> bytes:
    """Return the report. With the new rows, a field's findings are as of those."""
    document = Document(analysis, "report", with_new_rows)
    charts: list[dict[str, Any]] = []

    def chart(figure: go.Figure | dict[str, Any], title: str) -> Markup:
        if isinstance(figure, go.Figure):
            figure = json.loads(figure.update_layout(template=None).to_json())
        figure["layout"]["meta"] = style.file_name(title or "chart")
        charts.append(figure)
        return Markup('<div class="chart" id="chart-{}" style="height:{}px"></div>').format(
            len(charts) - 1, figure["layout"]["height"]
        )

    later = f", followed by {document.get(stages.new_table).name}" if with_new_rows else ""
    byline = [document.summary.file + later, f"{date.today().day} {date.today():%B %Y}"]
    page = _TEMPLATES.get_template("report.html").render(
        title=document.title,
        byline=byline if document.outputs.applies else [*byline, document.summary.made_by],
        typed=analysis.settings.report.summary,
        parts=parts(document),
        chart=chart,
        charts=charts,
        diagram=diagram,
        look={"template": templates["plotly_white"].to_plotly_json(), **_LAYOUT},
        colour=style.colour,
        config={**style.CONFIG, "modeBarButtons": [["resetScale2d"]]},
        save_buttons=Markup(style.SAVE_BUTTONS),
        plotly=Markup(get_plotlyjs()),
    )
    return page.encode()
