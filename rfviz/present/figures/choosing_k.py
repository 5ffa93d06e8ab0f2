"""How the clusters change with their number, and from one solution to another."""

from collections.abc import Mapping, Sequence
from itertools import pairwise

import numpy as np
import pandas as pd
import plotly.graph_objects as go

from rfviz import text
from rfviz.assess.agreement import Grouping
from rfviz.core.statistics import cross_table, jaccard
from rfviz.present.figures import style
from rfviz.present.wording.stability import in_words

SCORE_HEIGHT = 220
MOST_LEVELS = 10  # clusters, at the foot of the tree
_LEVEL_HEIGHT = 92
_LETTERS = 150  # that fit across the tree
_UNCHANGED = 0.9  # Jaccard overlap with the cluster of the same number on the level above
_LEAST_FLOW = 0.1  # of a cluster's rows must come from another, for a line between them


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


def tree(
    levels: Mapping[int, Grouping], stability: Mapping[int, np.ndarray], chosen: int | None
) -> go.Figure:
    """Draw the clusters of each k in a row, joined to those of the last by the rows they share."""
    ks = [k for k in levels if k <= MOST_LEVELS]
    places = {2: np.array([0.25, 0.75])}
    branches = []
    unchanged = set()
    for above, k in pairwise(ks):
        counts = cross_table(levels[above].labels, levels[k].labels)
        origins = places[above] @ counts / counts.sum(axis=0)  # in this order, lines cross least
        places[k] = (np.argsort(np.argsort(origins, kind="stable")) + 0.5) / k
        unchanged |= {(k, i) for i in np.flatnonzero(jaccard(counts).diagonal() >= _UNCHANGED)}
        for i, j in np.argwhere(counts >= _LEAST_FLOW * counts.sum(axis=0)):
            width = 1 + 22 * counts[i, j] / counts.sum()
            line = {"color": style.translucent(style.colour(j), 0.6), "width": width}
            branches.append(style.guide([places[above][i], places[k][j]], [above, k], line))
    nodes = []
    for k in ks:
        shares = levels[k].sizes / len(levels[k].labels)
        for i, name in enumerate(levels[k].names):
            is_repeated = k != chosen and (k, i) in unchanged
            title = f"{i + 1}. " if is_repeated else style.wrapped(name, _LETTERS // k, 3) + "<br>"
            holds = _coloured(stability[k][i]) if k in stability else ""
            words = f"{title}<b>{text.percent(shares[i])}</b>{holds}"
            look = style.boxed(words, style.colour(i), 12 if k < 7 else 11)
            nodes.append({"x": places[k][i], "y": k, "showarrow": False, **look})
    fills = [style.translucent(style.ACCENT, 0.25 * (k == chosen)) for k in ks]
    hover = "Click for %{y} clusters<extra></extra>"
    rows = style.row_bars([1] * len(ks), fills, y=ks, width=0.96, hovertemplate=hover)
    yaxis = {"title": "Number of clusters", "dtick": 1, "range": [ks[-1] + 0.5, 1.5]}
    return style.figure(
        [rows, *branches],
        40 + _LEVEL_HEIGHT * len(ks),
        xaxis={**style.FIXED_AXIS, "range": [0, 1]},
        yaxis={**yaxis, "showgrid": False, "fixedrange": True},
        annotations=nodes,
        showlegend=False,
        dragmode=False,
    )


def _coloured(overlap: float) -> str:
    shade = {"stable": style.INK, "uncertain": "#A15C00", "unstable": style.ALERT}
    return f' · <span style="color:{shade[in_words(overlap)]}">{overlap:.2f}</span>'


def who_goes_where(
    counts: np.ndarray, left: Sequence[tuple[str, str]], right: Sequence[tuple[str, str]]
) -> go.Figure:
    """Draw a band for the rows that each cluster on the left shares with each on the right."""
    sources, targets = np.nonzero(counts)
    node = {
        "label": ["<br>".join(style.plain_all(lines, 36)) for lines in (*left, *right)],
        "color": [*style.colours(len(left)), *style.colours(len(right))],
        "line_width": 0,
        "pad": 32,
        "hoverinfo": "none",
    }
    link = {
        "source": sources,
        "target": len(left) + targets,
        "value": counts[sources, targets],
        "color": [style.translucent(style.colour(j), 0.3) for j in targets.tolist()],
        "hovertemplate": "%{value:,} go from %{source.label}<br>to %{target.label}<extra></extra>",
    }
    type_ = {"size": 13, "shadow": "none"}
    bands = go.Sankey(node=node, link=link, arrangement="fixed", valueformat=",", textfont=type_)
    return style.figure(bands, max(380, 52 * max(counts.shape)), margin_t=24)
