"""Sizes, silhouettes and stability of one set of clusters."""

from collections.abc import Sequence

import numpy as np
import pandas as pd
import plotly.graph_objects as go

from rfviz import text
from rfviz.assess.stability import DOUBTFUL, STABLE, in_words
from rfviz.present.figures import style


def sizes(shares: np.ndarray, names: Sequence[str], remarks: Sequence[str]) -> go.Figure:
    """Each bar has its name and a remark written above it, so it is the map's legend too."""
    colours = [style.colour(i) for i in range(len(names))]
    bar = go.Bar(x=shares, orientation="h", marker_color=colours, width=0.2, hoverinfo="skip")
    look = {"xanchor": "left", "yanchor": "bottom", "align": "left", "showarrow": False}
    labels = [
        go.layout.Annotation(
            look,
            x=0,
            y=i - 0.1,
            text=f"<b>{style.plain(name, 50)}</b><br>{style.plain(remark, 64)}",
            borderpad=0,
            font_size=13,
        )
        for i, (name, remark) in enumerate(zip(names, remarks, strict=True))
    ]
    hidden = {"visible": False, "fixedrange": True}
    yaxis = {**hidden, "range": [len(names) - 0.8, -0.85]}
    height = len(names) * (62 if len(names) < 6 else 52) + 15
    return style.figure(
        bar, height, xaxis=hidden, yaxis=yaxis, annotations=labels, margin={"t": 10, "b": 0, "l": 0}
    )


def silhouettes(values: np.ndarray, labels: np.ndarray, names: Sequence[str]) -> go.Figure:
    start, areas = 0, []
    for i, name in enumerate(names):
        own = np.sort(values[labels == i])[::-1]
        areas.append(
            go.Scatter(
                x=start + np.arange(len(own) + 1),
                y=np.concatenate([own, own[-1:]]),
                name=style.plain(name, 30),
                mode="lines",
                line={"color": style.colour(i), "width": 0, "shape": "hv"},
                fill="tozeroy",
                fillcolor=style.colour(i),
                hovertemplate="%{y:.3f}",
            )
        )
        start += len(own) + max(1, len(labels) // 100)
    xaxis = {"title": "Rows, from best to worst fitting in each cluster", "showticklabels": False}
    title = f"Silhouette (dotted: mean {values.mean():.2f})"
    figure = style.figure(areas, 320, xaxis=xaxis, yaxis_title=title, showlegend=False)
    return figure.add_hline(values.mean(), line={"dash": "dot", "color": style.GREY})


def stability(overlaps: np.ndarray, names: Sequence[str]) -> go.Figure:
    bar = go.Bar(
        x=overlaps,
        text=[f"{overlap:.2f}, {in_words(overlap)}" for overlap in overlaps],
        orientation="h",
        marker_color=[style.colour(i) for i in range(len(names))],
        textposition="outside",
        cliponaxis=False,
        hoverinfo="skip",
    )
    xaxis = {
        "title": "Overlap after resampling",
        "range": [0, 1.2],
        "tickvals": [0, DOUBTFUL, STABLE, 1],
        "showgrid": True,
    }
    return style.figure(
        bar, style.height_for(len(names), 32), xaxis=xaxis, yaxis=style.rows_axis(names, 40)
    )


def shares_beside(shares: pd.DataFrame, names: Sequence[str]) -> go.Figure:
    """A new batch's share in each cluster, beside the original rows'."""
    series = (
        ("original", "Original rows", style.GREY),
        ("new", "New rows", [style.colour(i) for i in range(len(names))]),
    )
    bars = [
        go.Bar(
            x=shares[column],
            text=[f"{text.percent(share)} {column}" for share in shares[column]],
            name=name,
            orientation="h",
            marker={"color": colour, "opacity": 0.5 if column == "original" else 1},
            textposition="outside",
            hoverinfo="skip",
        )
        for column, name, colour in series
    ]
    xaxis = {
        "title": "Share of the rows",
        "showticklabels": False,
        "range": [0, 1.5 * shares[["original", "new"]].max(axis=None)],
    }
    return style.figure(
        bars,
        style.height_for(len(names), 48),
        showlegend=False,
        xaxis=xaxis,
        yaxis=style.rows_axis(names, 36),
    )
