"""Heatmaps of the rows, ordered by cluster: against each other, and against their markers."""

from collections.abc import Iterable, Sequence
from itertools import cycle

import numpy as np
import pandas as pd
import plotly.graph_objects as go

from rfviz.assess.description.markers import Markers
from rfviz.core.forest.proximity import dissimilarity
from rfviz.core.maps.heatmap import Heatmap
from rfviz.core.params import Dissimilarity
from rfviz.present.figures import style
from rfviz.table.labels import Labels
from rfviz.table.reported import Reported

_MOST_STRIPS = 4
_MOST_LEVELS = 6  # of a category that gets a strip; more would crowd the legend
_ROW_HEIGHT = 13
_AT_THE_RIGHT = {"orientation": "v", "x": 1.01, "y": 1, "yref": "paper", "yanchor": "top"}
SCORE_REACH = 2.2  # normal scores
SCORE_TICKS = {-1.645: "5", 0: "50", 1.645: "95"}  # as percentiles
SCORE_SHADES = [(0, "#2166AC"), (0.5, "#F7F7F7"), (1, "#B35806")]
_RANKS = ("#E6E6E6", "#333333")
# Unlike the clusters' colours, so that no level is taken for a cluster.
_LEVELS = (
    "#332288", "#DDCC77", "#882255", "#88CCEE", "#117733", "#BBBBBB",
    "#661100", "#EE99AA", "#000000", "#99DDCC", "#AA7744", "#6699CC",
)  # fmt: skip


def heatmap(
    result: Heatmap,
    row_names: np.ndarray | None,
    names: Sequence[str],
    kind: Dissimilarity | None = None,
    height: int = 500,
) -> go.Figure:
    """Draw the proximity matrix or, given a `kind`, that dissimilarity, edged with the clusters."""
    n_rows = len(result.rows)
    # Most proximities are small, so the scale ends where nearly all of them do.
    ends = np.array([0, max(np.quantile(result.proximity[np.triu_indices(n_rows, 1)], 0.98), 0.01)])
    title = "Dissimilarity" if kind else "Proximity"
    scale = style.BLUES
    if kind:
        ends = dissimilarity(ends, kind)[::-1]
        scale = [(1 - position, colour) for position, colour in reversed(scale)]
    ticks = [f"{value:.2f}" for value in (ends[0], ends.mean(), ends[1])]
    if ends[0] > 0 if kind else ends[1] < 1:
        ticks[0 if kind else -1] += " or less" if kind else " or more"
    labels = _distinct(range(n_rows) if row_names is None else row_names[result.rows])
    pair = "" if row_names is None else "%{y} and %{x}<br>"
    matrix = go.Heatmap(
        z=dissimilarity(result.proximity, kind) if kind else result.proximity,
        x=labels,
        y=labels,
        zmin=ends[0],
        zmax=ends[1],
        colorscale=scale,
        colorbar={
            "title": {"text": title, "side": "right"},
            "orientation": "h",  # beside the cells, it would leave a phone little room
            "thickness": 10,
            "len": 300,
            "lenmode": "pixels",
            "x": 0.03,
            "xanchor": "left",
            "y": 1,
            "yanchor": "bottom",
            "ticktext": ticks,
            "tickvals": [ends[0], ends.mean(), ends[1]],
        },
        hovertemplate=pair + title + " %{z:.3f}<extra></extra>",
    )
    colours = style.colours(len(names))
    strip = {**style.discrete_scale(colours), "showscale": False, "hoverinfo": "skip"}
    traces = [
        matrix,
        go.Heatmap(z=result.labels[None, :], x=labels, yaxis="y2", **strip),
        go.Heatmap(z=result.labels[:, None], y=labels, xaxis="x2", **strip),
        *style.legend_keys([style.wrapped(name, 22, 2) for name in names], colours, 11),
    ]
    rows = {"type": "category", "visible": False}
    return style.figure(
        traces,
        height,
        xaxis={**rows, "domain": [0.03, 1], "range": [-0.5, n_rows - 0.5]},
        yaxis={**rows, "domain": [0, 0.965], "range": [n_rows - 0.5, -0.5]},
        xaxis2={**style.FIXED_AXIS, "domain": [0, 0.022]},
        yaxis2={**style.FIXED_AXIS, "domain": [0.973, 1]},
        legend={**_AT_THE_RIGHT, "itemclick": False, "itemdoubleclick": False},
    )


def selectable(figure: go.Figure, rows: np.ndarray) -> go.Figure:
    """Give a `heatmap` a hidden dot for each row, on the diagonal, for a box to select."""
    matrix = figure.data[0].update(meta=rows.tolist())  # for a click
    marker = {"color": style.ALERT, "symbol": "square", "size": 5, "opacity": 0}
    look = {"customdata": rows, "hoverinfo": "skip", "showlegend": False}
    unseen = {"unselected_marker_opacity": 0, "selected_marker_opacity": 1}
    figure.add_trace(style.dots(matrix.x, matrix.y, marker, **look, **unseen))
    return figure


def _distinct(names: Iterable[object]) -> list[str]:
    """Number the repeats of a name, which a category axis would draw on top of each other."""
    seen: dict[str, int] = {}
    result = []
    for name in style.plain_all(names, 40):
        seen[name] = seen.get(name, 0) + 1
        result.append(name if seen[name] == 1 else f"{name} ({seen[name]})")
    return result


def marker_heatmap(
    markers: Markers,
    labels: np.ndarray,
    names: Sequence[str],
    label: Labels,
    described: Sequence[Reported],
    row_names: np.ndarray | None,
) -> go.Figure:
    """Draw the rows by their markers, under strips for the clusters and the described columns."""
    rows = markers.rows
    strips = [c for c in described if len(c.variable.levels) <= _MOST_LEVELS][:_MOST_STRIPS]
    top = len(strips) + 1.5  # of the markers, which begin half a line under the strips
    hover: dict[str, object] = {"hoverinfo": "y+z"}
    if row_names is not None:
        words = [style.plain_all(row_names[rows], 30)] * len(markers.drawn)
        hover = {"hoverinfo": "y+z+text", "text": words}
    colorbar = {
        "title": {"text": "Percentile", "side": "right"},
        "thickness": 12,
        "len": 0.25,
        "y": 0,
        "yanchor": "bottom",
        "tickvals": list(SCORE_TICKS),
        "ticktext": list(SCORE_TICKS.values()),
    }
    scale = {
        "zmin": -SCORE_REACH,
        "zmax": SCORE_REACH,
        "colorscale": SCORE_SHADES,
        "colorbar": colorbar,
    }
    traces = [go.Heatmap(z=markers.scores.round(1), y0=top, dy=1, **scale, **hover)]
    traces += _strip(0, labels[rows], style.colours(len(names)), names)
    unused = cycle(_LEVELS)
    for line, column in enumerate(strips, 1):
        levels = column.variable.levels
        keys = [f"{column.variable.bare_name}: {key}" for key in levels or ("lowest", "highest")]
        if levels:
            traces += _strip(line, column.values[rows], [next(unused) for _ in levels], keys)
        else:
            ranks = pd.Series(column.values[rows]).rank().to_numpy()
            traces += _strip(line, ranks, _RANKS, keys, blended=True)
    titles = ["Cluster", *(c.variable.bare_name for c in strips), *label.of(markers.drawn)]
    places = [*range(len(strips) + 1), *(top + np.arange(len(markers.drawn)))]
    xaxis = {"visible": False, "range": [-0.5, len(rows) - 0.5]}
    yaxis = style.named_axis(
        titles, 24, tickvals=places, range=[places[-1] + 0.5, -0.5], tickfont_size=10
    )
    legend = {**_AT_THE_RIGHT, "itemclick": False, "font_size": 11}
    height = max(60 + _ROW_HEIGHT * len(titles), 420)
    return style.figure(traces, height, xaxis=xaxis, yaxis=yaxis, legend=legend)


def _strip(
    line: int, values: np.ndarray, fills: Sequence[str], keys: Sequence[str], blended: bool = False
) -> list[go.Heatmap | go.Scatter]:
    """Return one annotation strip of the heatmap, and its keys for the legend."""
    scale = {"colorscale": list(enumerate(fills))} if blended else style.discrete_scale(fills)
    edges = [line - 0.45, line + 0.45]
    strip = go.Heatmap(z=values[None, :], y=edges, showscale=False, hoverinfo="skip", **scale)
    return [strip, *style.legend_keys([style.wrapped(key, 28, 3) for key in keys], fills, 10)]
