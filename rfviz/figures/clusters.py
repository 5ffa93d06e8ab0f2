"""Sizes, silhouettes and scores over k."""

from collections.abc import Sequence

import numpy as np
import pandas as pd
import plotly.graph_objects as go

from rfviz import text
from rfviz.cluster.clustering import Clustering
from rfviz.figures import style


def sizes(clustering: Clustering, names: Sequence[str]) -> go.Figure:
    bar = go.Bar(
        x=clustering.sizes,
        text=[
            f"{n:,} ({text.percent(s)})"
            for n, s in zip(clustering.sizes, clustering.shares, strict=True)
        ],
        orientation="h",
        marker_color=[style.colour(i) for i in range(clustering.k)],
        textposition="outside",
        cliponaxis=False,
        hoverinfo="skip",
    )
    xaxis = {"title": "Rows", "range": [0, 1.45 * clustering.sizes.max()], "showticklabels": False}
    return style.figure(
        bar, style.height_for(clustering.k, 30), xaxis=xaxis, yaxis=style.rows_axis(names, 26)
    )


def silhouettes(clustering: Clustering, names: Sequence[str]) -> go.Figure:
    labels, start, areas = clustering.labels[clustering.scored_rows], 0, []
    for i, name in enumerate(names):
        own = np.sort(clustering.silhouette[labels == i])[::-1]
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
    figure = style.figure(areas, 320, xaxis=xaxis, yaxis_title="Silhouette")
    return figure.add_hline(
        clustering.mean_silhouette,
        line={"dash": "dot", "color": style.GREY},
        annotation_text=f"mean {clustering.mean_silhouette:.3f}",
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
