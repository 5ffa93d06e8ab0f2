"""How the clusters change with their number."""

import numpy as np
import pandas as pd
import plotly.graph_objects as go

from rfviz import text
from rfviz.core.maps.layout import Map
from rfviz.core.scaling import sample_by_cluster
from rfviz.core.statistics import cross_table
from rfviz.present.figures import style

_MAX_K = 8  # of the small maps and the flow diagram
_SMALL_MAP_ROWS = 300
SCORE_HEIGHT = 220
_HALF_BAR = 0.09  # in the flow diagram, where one k is 1 from the next


def over_k(scores: pd.Series, title: str, chosen: int | None) -> go.Figure:
    fills = [style.ACCENT if k == chosen else style.MAIN for k in scores.index]
    marker = {"size": np.where(scores.index == chosen, 13, 7), "color": fills, "opacity": 1}
    line = style.curve(scores.index, scores, "%{x} clusters: %{y:.3f}", marker=marker)
    xaxis = {"title": "Number of clusters", "dtick": 1 + len(scores) // 15}
    return style.figure(line, SCORE_HEIGHT, xaxis=xaxis, yaxis_title=title)


def mark_edited(figure: go.Figure, k: int, score: float) -> None:
    """Add the score of split or merged clusters to the curve of the method's own."""
    figure.update_traces(name="As the method cuts").add_scatter(
        x=[k],
        y=[score],
        name="Your clusters",
        mode="markers",
        marker={"size": 13, "color": style.ACCENT, "symbol": "diamond"},
        hovertemplate="Your %{x} clusters: %{y:.3f}<extra></extra>",
    )


def small_maps(layout: Map, fitted: np.ndarray, labels: dict[int, np.ndarray]) -> go.Figure:
    """Draw the same map for each k. `labels` are for the `fitted` rows.

    The chosen k is not marked, so that the browser need not redraw these when the slider moves.
    """
    ks = [k for k in labels if k <= _MAX_K]
    labels = {k: labels[k][np.searchsorted(fitted, layout.rows)] for k in ks}
    rows = sample_by_cluster(labels[ks[-1]], _SMALL_MAP_ROWS, np.random.default_rng(0))
    x, y = layout.coordinates[rows, :2].T
    figure = style.figure(height=190, showlegend=False, margin={"l": 2, "r": 2, "b": 2})
    width = 1 / (_MAX_K - 1)
    look = style.discrete_scale(style.PALETTE, "c") | {"showscale": False, "opacity": 0.8}
    for n, k in enumerate(ks, 1):
        marker = {"color": labels[k][rows] % len(style.PALETTE), "size": 4, **look}
        figure.add_trace(style.dots(x, y, marker, xaxis=f"x{n}", yaxis=f"y{n}", hoverinfo="skip"))
        left, right = (n - 1) * width + 0.004, n * width - 0.004
        xaxis = {**style.FIXED_AXIS, "domain": [left, right]}
        figure.update_layout({f"xaxis{n}": xaxis, f"yaxis{n}": style.FIXED_AXIS})
        frame = {"xref": "paper", "yref": "paper", "x0": left, "x1": right, "y0": 0, "y1": 1}
        figure.add_shape(type="rect", line_color=style.FAINT, **frame)
        figure.add_annotation(text=f"{k} clusters", x=left, **style.PANEL_TITLE)
    return figure


def flow(labels: dict[int, np.ndarray]) -> go.Figure:
    """Draw an alluvial diagram of the rows that go from each k's clusters to the next k's."""
    ks = [k for k in labels if k <= _MAX_K]
    figure = style.figure(height=360, showlegend=False)
    curve = (1 - np.cos(np.linspace(0, np.pi, 12))) / 2
    order = np.arange(2)
    tops = _bars(figure, labels[2], order, 2)
    for k in ks[1:]:
        counts = cross_table(labels[k - 1], labels[k]) / len(labels[k])
        origins = tops @ counts / counts.sum(axis=0)  # ordered by these, the bands cross least
        next_order = np.argsort(origins, kind="stable")
        next_tops = _bars(figure, labels[k], next_order, k)
        leaving = tops.copy()
        arriving = next_tops.copy()
        x = np.linspace(k - 1 + _HALF_BAR, k - _HALF_BAR, len(curve))
        for i, j in ((i, j) for i in order for j in next_order if counts[i, j]):
            edge = leaving[i] + (arriving[j] - leaving[i]) * curve
            figure.add_scatter(
                x=[*x, *x[::-1]],
                y=[*edge, *(edge + counts[i, j])[::-1]],
                fill="toself",
                mode="none",
                fillcolor=style.translucent(style.colour(j), 0.35),
                text=f"{text.percent(counts[i, j])} of the rows go from cluster {i + 1} to {j + 1}",
                hoverinfo="text",
            )
            leaving[i] += counts[i, j]
            arriving[j] += counts[i, j]
        order = next_order
        tops = next_tops
    return figure.update_layout(
        barmode="overlay",
        xaxis={"title": "Number of clusters", "dtick": 1, "showgrid": False},
        yaxis={"visible": False, "autorange": "reversed"},
    )


def _bars(figure: go.Figure, labels: np.ndarray, order: np.ndarray, k: int) -> np.ndarray:
    """Draw one k's clusters from the top down in `order`, and return where each starts."""
    shares = np.bincount(labels) / len(labels)
    tops = np.zeros(k)
    tops[order] = np.cumsum(shares[order]) - shares[order] + 0.02 * (np.arange(k) - k / 2)
    figure.add_bar(
        x=[k] * k,
        y=shares,
        base=tops,
        width=2 * _HALF_BAR,
        marker_color=style.colours(k),
        text=np.arange(1, k + 1),
        textposition="inside",
        insidetextanchor="middle",
        textangle=0,
        hovertext=[f"Cluster {i} of {k}: {text.percent(x)}" for i, x in enumerate(shares, 1)],
        hoverinfo="text",
    )
    return tops
