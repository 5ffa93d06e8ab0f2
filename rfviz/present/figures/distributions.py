"""One column across groups of rows, in its own units."""

from collections.abc import Sequence

import numpy as np
import plotly.graph_objects as go

from rfviz import text
from rfviz.assess.description.columns import level_totals, shares_of
from rfviz.core.scaling import sample_rows, skewness
from rfviz.present.figures import style
from rfviz.table.reported import Reported

MAX_LEVELS = 12
MAX_DOTS = 250  # per group
_MILLISECONDS_A_DAY = 86_400_000  # Plotly counts dates in milliseconds
_BOX = {"lowerfence": 0.05, "q1": 0.25, "median": 0.5, "q3": 0.75, "upperfence": 0.95}  # quantiles


def by_group(
    column: Reported,
    labels: np.ndarray,
    names: Sequence[str],
    colours: Sequence[str] | None = None,
    *,
    dots: bool = True,
) -> go.Figure:
    """Draw shares for a category, and box plots for a number. Missing values are left out."""
    column = column.hiding(labels < 0)  # in none of the groups
    colours = colours or style.colours(len(names))
    if column.has_levels:
        return _shares(column, labels, names, colours)
    return _boxes(column, labels, names, colours, dots)


def _shares(
    column: Reported, labels: np.ndarray, names: Sequence[str], colours: Sequence[str]
) -> go.Figure:
    levels, _, totals = level_totals(column, labels, len(names), MAX_LEVELS)
    hover = "%{x}: %{y:.0%}"
    bars = [
        go.Bar(y=shares, name=style.plain(name, 40), marker_color=colour, hovertemplate=hover)
        for shares, name, colour in zip(shares_of(totals, 1), names, colours, strict=True)
    ]
    xaxis = style.named_axis(levels, 22, title=style.plain(column.variable.title, 60))
    yaxis = {"title": "Share of the group", "tickformat": ".0%"}
    return style.figure(bars, xaxis=xaxis, yaxis=yaxis)


def wants_log(column: Reported) -> bool:
    """Return whether the values span a wide range, and are less skewed on logarithms."""
    observed = column.observed.values
    if column.variable.is_date or not len(observed) or not 0 < observed.min() < observed.max() / 20:
        return False
    return bool(skewness(observed) > max(1, abs(skewness(np.log(observed)))))


def _boxes(
    column: Reported, labels: np.ndarray, names: Sequence[str], colours: Sequence[str], dots: bool
) -> go.Figure:
    variable = column.variable
    scale = _MILLISECONDS_A_DAY if variable.is_date else 1
    rng = np.random.default_rng(0)
    traces = []
    for i, colour in enumerate(colours):
        group = column.of(labels == i)
        if not len(observed := group.observed.values):
            continue
        box = dict(zip(_BOX, group.quantiles(list(_BOX.values()))[:, None] * scale, strict=True))
        look = {"orientation": "h", "line_color": colour, "width": 0.6, "hoverinfo": "skip"}
        traces.append(go.Box(y=[i], **box, **look))
        if dots:
            drawn = observed[sample_rows(len(observed), MAX_DOTS, rng)]
            y = i + rng.uniform(-0.22, 0.22, len(drawn))
            symbols = ["circle-open" if variable.censored_text(v) else "circle" for v in drawn]
            marker = {"color": colour, "size": 5, "opacity": 0.55, "symbol": symbols}
            hover = style.plain_all(map(variable.show, drawn))
            traces.append(style.dots(drawn * scale, y, marker, text=hover, hoverinfo="text"))
    log = wants_log(column)
    xaxis = {
        "title": style.plain(variable.title, 60) + (", log scale" if log else ""),
        "type": "date" if variable.is_date else "log" if log else "linear",
        "showgrid": True,
        "zeroline": False,
        **(style.log_ticks(column.values) if log else {}),
    }
    figure = style.row_figure(traces, names, 46, 38, xaxis=xaxis, showlegend=False)
    for bound, sign in ((variable.floor, 1), (variable.ceiling, -1)):
        if bound and (sign * bound.limit > 0 or not log):
            limits = [words for value, words in variable.limits if sign * value < bound.limit]
            side = f"{'Left' if sign > 0 else 'Right'} of this line{' (open dots)' if dots else ''}"
            name = style.plain(f"{side}: reported as {text.listing(limits, 4)}", 100)
            ends = ([sign * bound.limit] * 2, [-0.5, len(names) - 0.5])
            figure.add_trace(style.guide(*ends, {**style.DOTTED, "width": 1}, name=name))
            figure.update_traces(showlegend=False, selector=lambda trace: not trace.name)
            figure.update_layout(showlegend=True)
    return figure
