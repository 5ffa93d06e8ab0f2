"""One column across groups of rows, in its own units."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import plotly.graph_objects as go

from rfviz import text
from rfviz.assess.description.columns import level_totals, shares_of
from rfviz.core.scaling import sample_rows, skewness
from rfviz.present.figures import style
from rfviz.table.reported import Reported

MAX_LEVELS = 12
MAX_DOTS = 250  # per group


def by_group(
    column: Reported,
    labels: np.ndarray,
    names: Sequence[str],
    colours: Sequence[str] | None = None,
    *,
    dots: bool = True,
) -> go.Figure:
    """Shares for a category, boxes for a number. Gaps are left out."""
    column = column.hiding(labels < 0)  # in none of the groups
    colours = colours or [style.colour(i) for i in range(len(names))]
    if column.has_levels:
        return _shares(column, labels, names, colours)
    return _boxes(column, labels, names, colours, dots)


def _shares(
    column: Reported,
    labels: np.ndarray,
    names: Sequence[str],
    colours: Sequence[str],
) -> go.Figure:
    levels, _, totals = level_totals(column, labels, len(names), MAX_LEVELS)
    shares = shares_of(totals, 1)
    bars = [
        go.Bar(
            y=row, name=style.plain(name, 40), marker_color=colour, hovertemplate="%{x}: %{y:.0%}"
        )
        for row, name, colour in zip(shares, names, colours, strict=True)
    ]
    return style.figure(
        bars,
        xaxis=style.named_axis(levels, 22, title=style.plain(column.variable.title, 60)),
        yaxis={"title": "Share of the group", "tickformat": ".0%"},
    )


def wants_log(column: Reported) -> bool:
    variable, observed = column.variable, column.observed.values
    if variable.is_date or not len(observed) or not 0 < observed.min() < observed.max() / 20:
        return False
    return bool(skewness(observed) > max(1, abs(skewness(np.log(observed)))))


def log_ticks(values: np.ndarray) -> dict[str, Any]:
    """Plotly's own are a bare 2 and 5, or so many that they overlap."""
    low, high = np.log10([np.nanmin(values), np.nanmax(values)])
    steps = (1, 2, 5) if high - low < 2.5 else (1, 3) if high - low < 4 else (1,)
    powers = range(int(np.floor(low)), int(high) + 1, 1 + int(high - low) // 8)
    ticks = [step * 10.0**power for power in powers for step in steps]
    return {"tickvals": ticks, "ticktext": [text.number(tick) for tick in ticks]}


def _boxes(
    column: Reported,
    labels: np.ndarray,
    names: Sequence[str],
    colours: Sequence[str],
    dots: bool,
) -> go.Figure:
    """Boxes span the middle half, whiskers the 5th to the 95th percentile."""
    variable, rng, traces = column.variable, np.random.default_rng(0), []
    scale = 86_400_000 if variable.is_date else 1  # Plotly counts dates in milliseconds
    for i, colour in enumerate(colours):
        group = column.of(labels == i)
        own = group.observed.values
        if not len(own):
            continue
        marks = group.quantiles([0.05, 0.25, 0.5, 0.75, 0.95]) * scale
        parts = dict(
            zip(("lowerfence", "q1", "median", "q3", "upperfence"), marks[:, None], strict=True)
        )
        traces.append(
            go.Box(y=[i], **parts, orientation="h", line_color=colour, width=0.6, hoverinfo="skip")
        )
        if dots:
            some = own[sample_rows(len(own), MAX_DOTS, rng)]
            symbols = ["circle-open" if variable.censored_text(v) else "circle" for v in some]
            traces.append(
                go.Scatter(
                    x=some * scale,
                    y=i + rng.uniform(-0.22, 0.22, len(some)),
                    text=style.plain_all(map(variable.show, some)),
                    mode="markers",
                    marker={"color": colour, "size": 5, "opacity": 0.55, "symbol": symbols},
                    hoverinfo="text",
                )
            )
    log = wants_log(column)
    xaxis = {
        "title": style.plain(variable.title, 60) + (", log scale" if log else ""),
        "type": "date" if variable.is_date else "log" if log else "linear",
        "showgrid": True,
        "zeroline": False,
        **(log_ticks(column.values) if log else {}),
    }
    figure = style.figure(
        traces,
        style.height_for(len(names), 46),
        showlegend=False,
        xaxis=xaxis,
        yaxis=style.rows_axis(names, 38),
    )
    for bound, sign in ((variable.floor, 1), (variable.ceiling, -1)):
        if bound and (sign * bound.limit > 0 or not log):
            limits = [words for value, words in variable.limits if sign * value < bound.limit]
            side = f"{'Left' if sign > 0 else 'Right'} of this line{' (open dots)' if dots else ''}"
            figure.add_scatter(
                x=[sign * bound.limit] * 2,
                y=[-0.5, len(names) - 0.5],
                mode="lines",
                line={"dash": "dot", "color": style.GREY, "width": 1},
                name=style.plain(f"{side}: reported as {text.listing(limits, 4)}", 100),
                hoverinfo="skip",
            )
            figure.update_traces(showlegend=False, selector=lambda trace: not trace.name)
            figure.update_layout(showlegend=True)
    return figure
