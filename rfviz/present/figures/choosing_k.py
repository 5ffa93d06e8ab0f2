"""How the clusters change with their number."""

import numpy as np
import pandas as pd
import plotly.graph_objects as go

from rfviz import text
from rfviz.core.maps.layout import Map, sample_by_cluster
from rfviz.core.statistics import cross_table
from rfviz.present.figures import style

MAX_SMALL_MAPS = 8
SMALL_MAP_ROWS = 300
SCORE_HEIGHT = 220
BAR = 0.09  # half the width of a bar in the flow diagram


def over_k(scores: pd.Series, title: str, chosen: int | None) -> go.Figure:
    line = go.Scatter(
        x=scores.index,
        y=scores,
        mode="lines+markers",
        line_color=style.MAIN,
        marker={
            "size": np.where(scores.index == chosen, 13, 7),
            "color": [style.ACCENT if k == chosen else style.MAIN for k in scores.index],
            "opacity": 1,
        },
        hovertemplate="%{x} clusters: %{y:.3f}<extra></extra>",
    )
    xaxis = {"title": "Number of clusters", "dtick": 1 + len(scores) // 15}
    return style.figure(line, SCORE_HEIGHT, xaxis=xaxis, yaxis_title=title)


def mark_merged(figure: go.Figure, k: int, score: float) -> None:
    """The merged clusters' own score, beside the curve of those asked for directly."""
    figure.update_traces(name="Without merging").add_scatter(
        x=[k],
        y=[score],
        name="Your merged clusters",
        mode="markers",
        marker={"size": 13, "color": style.ACCENT, "symbol": "diamond"},
        hovertemplate="%{x} merged clusters: %{y:.3f}<extra></extra>",
    )


def small_maps(layout: Map, fitted: np.ndarray, labels: dict[int, np.ndarray]) -> go.Figure:
    """The same map under each k. `labels` are for the `fitted` rows.

    The chosen k is not marked, so that the browser need not redraw these when the slider moves.
    """
    ks = [k for k in labels if k <= MAX_SMALL_MAPS]
    labels = {k: labels[k][np.searchsorted(fitted, layout.rows)] for k in ks}
    rows = sample_by_cluster(labels[ks[-1]], SMALL_MAP_ROWS, np.random.default_rng(0))
    x, y = layout.coordinates[rows, :2].T
    figure = style.figure(height=190, showlegend=False, margin={"l": 2, "r": 2, "b": 2})
    width = 1 / (MAX_SMALL_MAPS - 1)
    for i, k in enumerate(ks):
        marker = {
            "color": labels[k][rows] % len(style.PALETTE),
            "size": 4,
            "opacity": 0.8,
            **style.steps(len(style.PALETTE), "c"),
        }
        figure.add_scatter(
            x=x,
            y=y,
            mode="markers",
            marker=marker,
            xaxis=f"x{i + 1}",
            yaxis=f"y{i + 1}",
            hoverinfo="skip",
        )
        left, right = i * width + 0.004, (i + 1) * width - 0.004
        hidden = {"visible": False, "fixedrange": True}
        figure.update_layout(
            {f"xaxis{i + 1}": {**hidden, "domain": [left, right]}, f"yaxis{i + 1}": hidden}
        )
        frame = {"color": style.FAINT}
        figure.add_shape(
            type="rect", xref="paper", yref="paper", x0=left, x1=right, y0=0, y1=1, line=frame
        )
        figure.add_annotation(
            text=f"{k} clusters",
            xref="paper",
            yref="paper",
            x=left,
            y=1,
            xanchor="left",
            yanchor="bottom",
            showarrow=False,
        )
    return figure


def flow(labels: dict[int, np.ndarray]) -> go.Figure:
    """Each cluster as a bar, and each band as the rows that go from one cluster to the next."""
    ks = [k for k in labels if k <= MAX_SMALL_MAPS]
    figure = style.figure(height=360, showlegend=False)
    order, curve = np.arange(2), (1 - np.cos(np.linspace(0, np.pi, 12))) / 2
    tops = _bars(figure, labels[2], order, 2)
    for k in ks[1:]:
        counts = cross_table(labels[k - 1], labels[k]) / len(labels[k])
        origins = tops @ counts / counts.sum(axis=0)  # ordered by these, the bands cross least
        next_order = np.argsort(origins, kind="stable")
        next_tops = _bars(figure, labels[k], next_order, k)
        leaving, arriving = tops.copy(), next_tops.copy()
        x = np.linspace(k - 1 + BAR, k - BAR, len(curve))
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
        order, tops = next_order, next_tops
    return figure.update_layout(
        barmode="overlay",
        xaxis={"title": "Number of clusters", "dtick": 1, "showgrid": False},
        yaxis={"visible": False, "autorange": "reversed"},
    )


def _bars(figure: go.Figure, labels: np.ndarray, order: np.ndarray, k: int) -> np.ndarray:
    """Draw one k's clusters from the top down in `order`, and return where each starts."""
    shares, tops = np.bincount(labels) / len(labels), np.zeros(k)
    tops[order] = np.cumsum(shares[order]) - shares[order] + 0.02 * (np.arange(k) - k / 2)
    figure.add_bar(
        x=[k] * k,
        y=shares,
        base=tops,
        width=2 * BAR,
        marker_color=[style.colour(i) for i in range(k)],
        text=np.arange(1, k + 1),
        textposition="inside",
        insidetextanchor="middle",
        textangle=0,
        hovertext=[
            f"Cluster {i + 1} of {k}: {text.percent(share)}" for i, share in enumerate(shares)
        ],
        hoverinfo="text",
    )
    return tops
