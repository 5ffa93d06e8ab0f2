"""Sizes, silhouettes, borders and stability of one set of clusters."""

from collections.abc import Sequence

import numpy as np
import pandas as pd
import plotly.graph_objects as go

from rfviz import text
from rfviz.assess.stability import DOUBTFUL, STABLE
from rfviz.core.cluster.valleys import Valley
from rfviz.present.figures import style
from rfviz.present.wording.stability import in_words

_TEXT = {"textposition": "outside", "hoverinfo": "skip"}  # for a bar whose own text says all
OUTERMOST = 0.005  # of a cluster's rows go into the end bar, or they would squeeze the picture
LOPSIDED = 10  # times as many rows


def sizes(shares: np.ndarray, names: Sequence[str], remarks: Sequence[str]) -> go.Figure:
    """Draw a bar for each cluster under its name and a remark, which is the map's legend too."""
    bar = style.row_bars(shares, style.colours(len(names)), width=0.2, hoverinfo="skip")
    look = {**style.CAPTION, "x": 0, "align": "left", "borderpad": 0, "font": {"size": 13}}
    captions = [
        {**look, "y": i - 0.1, "text": f"<b>{name}</b><br>{style.plain(remark, 64)}"}
        for i, (name, remark) in enumerate(zip(style.plain_all(names, 50), remarks, strict=True))
    ]
    yaxis = {**style.FIXED_AXIS, "range": [len(names) - 0.8, -0.85]}
    height = len(names) * (62 if len(names) < 6 else 52) + 15
    figure = style.figure(bar, height, xaxis=style.FIXED_AXIS, yaxis=yaxis, annotations=captions)
    return figure.update_layout(margin={"t": 10, "b": 0, "l": 0})


def silhouettes(values: np.ndarray, labels: np.ndarray, names: Sequence[str]) -> go.Figure:
    start = 0
    areas = []
    for i, name in enumerate(names):
        widths = np.sort(values[labels == i])[::-1]
        areas.append(
            go.Scatter(
                x=start + np.arange(len(widths) + 1),
                y=np.concatenate([widths, widths[-1:]]),
                name=style.plain(name, 30),
                mode="lines",
                line={"color": style.colour(i), "width": 0, "shape": "hv"},
                fill="tozeroy",
                fillcolor=style.colour(i),
                hovertemplate="%{y:.3f}",
            )
        )
        start += len(widths) + max(1, len(labels) // 100)
    xaxis = {"title": "Rows, from best to worst fitting in each cluster", "showticklabels": False}
    title = f"Silhouette (dotted: mean {values.mean():.2f})"
    figure = style.figure(areas, 320, xaxis=xaxis, yaxis_title=title, showlegend=False)
    return figure.add_hline(values.mean(), line=style.DOTTED)


def border(valley: Valley, clusters: Sequence[int], names: Sequence[str], rows: str) -> go.Figure:
    """Draw two clusters' rows along the line that best tells them apart."""
    sides = valley.first, valley.second
    low = np.quantile(valley.first, OUTERMOST)
    high = np.quantile(valley.second, 1 - OUTERMOST)
    n_bins = int(np.clip(2 * np.sqrt(min(map(len, sides))), 15, 50))
    edges = np.linspace(min(low, -0.1), max(high, 1.1), n_bins + 1)
    bars = [
        go.Bar(
            x=(edges[:-1] + edges[1:]) / 2,
            y=np.histogram(positions.clip(edges[0], edges[-1]), edges)[0],
            name=style.plain(names[i], 40),
            marker_color=style.colour(i),
            hovertemplate="%{y}",
        )
        for i, positions in zip(clusters, sides, strict=True)
    ]
    centres = {"tickvals": [0, 1], "ticktext": [f"Centre of {i + 1}" for i in clusters]}
    figure = style.figure(bars, 300, xaxis=centres, barmode="stack", bargap=0.05)
    is_lopsided = max(map(len, sides)) > LOPSIDED * min(map(len, sides))
    if is_lopsided:  # or the small cluster would not show
        top = 2 * min(bar.y.max() for bar in bars)
        return figure.update_yaxes(title=f"{rows.capitalize()} (cut off at {top})", range=[0, top])
    return figure.update_yaxes(title=rows.capitalize())


def stability(overlaps: np.ndarray, names: Sequence[str]) -> go.Figure:
    words = [f"{overlap:.2f}, {in_words(overlap)}" for overlap in overlaps]
    bar = style.row_bars(overlaps, style.colours(len(names)), text=words, cliponaxis=False, **_TEXT)
    ticks = {"range": [0, 1.2], "tickvals": [0, DOUBTFUL, STABLE, 1], "showgrid": True}
    return style.row_figure(bar, names, 32, 40, xaxis=ticks, xaxis_title="Overlap after resampling")


def shares_beside(shares: pd.DataFrame, names: Sequence[str]) -> go.Figure:
    """Draw each cluster's share of the new rows beside its share of the original ones."""
    bars = []
    series = (("original", style.GREY, 0.5), ("new", style.colours(len(names)), 1))
    for column, fill, opacity in series:
        words = [f"{text.percent(share)} {column}" for share in shares[column]]
        look = {"name": f"{column.capitalize()} rows", "marker_opacity": opacity, **_TEXT}
        bars.append(style.row_bars(shares[column], fill, text=words, **look))
    widest = 1.5 * shares[["original", "new"]].max(axis=None)
    xaxis = {"title": "Share of the rows", "showticklabels": False, "range": [0, widest]}
    return style.row_figure(bars, names, 48, 36, xaxis=xaxis, showlegend=False)
