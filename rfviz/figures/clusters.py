"""Sizes, silhouettes and scores over k."""

from collections.abc import Sequence

import numpy as np
import pandas as pd
import plotly.graph_objects as go

from rfviz import text
from rfviz.cluster.agreement import cross_table
from rfviz.cluster.clustering import Clustering
from rfviz.cluster.maps import Map, sample_by_cluster
from rfviz.cluster.stability import DOUBTFUL, STABLE, in_words
from rfviz.figures import style

MAX_SMALL_MAPS = 8
SMALL_MAP_ROWS = 300
BAR = 0.09  # half the width of a bar in the flow diagram


def sizes(clustering: Clustering, names: Sequence[str], row_names: np.ndarray) -> go.Figure:
    """Each bar has its name, size and medoid written above it, so it is the map's legend too."""
    colours = [style.colour(i) for i in range(clustering.k)]
    bar = go.Bar(
        x=clustering.sizes, orientation="h", marker_color=colours, width=0.2, hoverinfo="skip"
    )
    labels = [
        {
            "text": f"<b>{style.plain(name, 50)}</b><br>{text.count(size, 'row')} "
            f"({text.percent(share)}) · medoid {style.plain(medoid, 24)}",
            **{"x": 0, "y": i - 0.1, "xanchor": "left", "yanchor": "bottom", "align": "left"},
            **{"showarrow": False, "borderpad": 0, "font": {"size": 12}},
        }
        for i, (name, size, share, medoid) in enumerate(
            zip(
                names,
                clustering.sizes,
                clustering.shares,
                row_names[clustering.medoids],
                strict=True,
            )
        )
    ]
    hidden = {"visible": False, "fixedrange": True}
    yaxis = {**hidden, "range": [clustering.k - 0.8, -0.85]}
    height = clustering.k * (62 if clustering.k < 7 else 50) + 15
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
    figure = style.figure(areas, 320, xaxis=xaxis, yaxis_title="Silhouette", showlegend=False)
    return figure.add_hline(
        values.mean(),
        line={"dash": "dot", "color": style.GREY},
        annotation_text=f"mean {values.mean():.3f}",
        annotation_position="top left",
    )


def over_k(scores: pd.Series, title: str, chosen: int) -> go.Figure:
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
    return style.figure(line, 250, xaxis=xaxis, yaxis_title=title)


def small_maps(
    layout: Map, fitted: np.ndarray, labels: dict[int, np.ndarray], chosen: int
) -> go.Figure:
    """The same map under each k. `labels` are for the `fitted` rows."""
    ks = [k for k in labels if k <= MAX_SMALL_MAPS]
    labels = {k: labels[k][np.searchsorted(fitted, layout.rows)] for k in ks}
    rows = sample_by_cluster(labels[ks[-1]], SMALL_MAP_ROWS, np.random.default_rng(0))
    x, y = layout.coordinates[rows, :2].T
    figure, width = (
        style.figure(height=190, showlegend=False, margin={"l": 2, "r": 2, "b": 2}),
        1 / (MAX_SMALL_MAPS - 1),
    )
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
        frame = {"color": style.ACCENT, "width": 2} if k == chosen else {"color": style.FAINT}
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
        next_order = np.argsort(
            tops @ counts / counts.sum(axis=0), kind="stable"
        )  # fewest crossings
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
        yaxis=style.rows_axis(names, 30),
    )
