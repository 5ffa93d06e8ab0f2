"""The clusters side by side: by column, in space and over time."""

from collections.abc import Sequence

import numpy as np
import pandas as pd
import plotly.graph_objects as go

from rfviz.assess.description.context import counts_over_time
from rfviz.core.scaling import sample_by_cluster
from rfviz.present.figures import style
from rfviz.table.reported import Reported

MAX_PLACES = 1_500


def overview(effects: pd.DataFrame, typical: pd.DataFrame, names: Sequence[str]) -> go.Figure:
    """Draw columns by clusters, shaded by effect size and labelled with the typical values."""
    width = max(7, 84 // len(names))
    heatmap = go.Heatmap(
        z=effects.to_numpy(),
        text=[[style.wrapped(cell, width, 2) for cell in row] for row in typical.to_numpy()],
        hovertext=[style.plain_all(row) for row in typical.to_numpy()],
        texttemplate="%{text}" if len(names) <= 12 else None,
        textfont={"size": 11, "color": style.INK},
        zmin=-1,
        zmax=1,
        colorscale=style.DIVERGING,
        showscale=False,
        xgap=2,
        ygap=2,
        hoverinfo="y+text",
    )
    xaxis = style.named_axis(names, side="top", tickangle=0)
    xaxis["ticktext"] = [style.wrapped(name, width, 3) for name in names]
    two_lines = typical.map(len).to_numpy().max() > width
    return style.row_figure(heatmap, effects.index, 34 if two_lines else 25, 50, xaxis=xaxis)


def in_space(
    east: Reported, north: Reported, labels: np.ndarray, names: Sequence[str], row_names: np.ndarray
) -> go.Figure:
    """Map the rows on plain axes, as map tiles would tell their server where the samples are."""
    drawn = sample_by_cluster(labels, MAX_PLACES, np.random.default_rng(0))
    x, y = east.values, north.values
    dots = []
    for i, name in enumerate(names):
        rows = drawn[labels[drawn] == i]
        hover = style.plain_all(row_names[rows], 50)
        marker = {"color": style.colour(i), "size": 9, "opacity": 0.8}
        dots.append(style.named_dots(x[rows], y[rows], name, hover, **marker))
    in_degrees = np.nanmax(np.abs(y), initial=0) < 89 and np.nanmax(np.abs(x), initial=0) <= 360
    stretch = 1 / np.cos(np.radians(np.nanmax(y, initial=-89))) if in_degrees else 1
    axis = {"zeroline": False, "showgrid": True, "exponentformat": "none"}
    xaxis, yaxis = ({**axis, "title": style.plain(c.variable.title)} for c in (east, north))
    yaxis |= {"scaleanchor": "x", "scaleratio": stretch}
    return style.figure(dots, 460, xaxis=xaxis, yaxis=yaxis)


def over_time(dates: Reported, labels: np.ndarray, names: Sequence[str]) -> go.Figure:
    period, counts = counts_over_time(dates.values, labels, len(names))
    bars = [
        go.Bar(x=counts.index, y=counts[i], name=name, marker_color=style.colour(i))
        for i, name in enumerate(style.plain_all(names, 40))
    ]
    title = style.plain(dates.variable.title)
    return style.figure(bars, barmode="stack", xaxis_title=title, yaxis_title=f"Rows per {period}")
