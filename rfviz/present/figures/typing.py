"""The typing tree as a diagram, and what each further column adds to it."""

import textwrap
from collections.abc import Sequence
from dataclasses import dataclass

import pandas as pd
import plotly.graph_objects as go

from rfviz.assess.typing.tool import Typing
from rfviz.assess.typing.tree import Node
from rfviz.present.figures import style


@dataclass(frozen=True)
class Line:
    """The tree is drawn like an outline, so that long questions fit at any depth."""

    depth: int
    answer: str  # to the parent's question
    words: str
    cluster: int | None  # at a leaf
    parent: int | None  # its line


def outline(typing: Typing, names: Sequence[str]) -> list[Line]:
    lines: list[Line] = []

    def add(node: Node, depth: int, answer: str, parent: int | None) -> None:
        words = f"{typing.words(node.question)}?" if node.question else names[node.cluster]
        lines.append(Line(depth, answer, words, None if node.question else node.cluster, parent))
        own = len(lines) - 1
        # The shorter branch first, so that each answer is near its question.
        for branch, reply in sorted(
            zip(node.branches, ("yes", "no"), strict=False), key=lambda b: len(b[0].leaves)
        ):
            add(branch, depth + 1, reply, own)

    add(typing.root, 0, "", None)
    return lines


def diagram(lines: Sequence[Line]) -> go.Figure:
    x: list[float | None] = []
    y: list[float | None] = []
    for i, line in enumerate(lines):
        if line.parent is not None:
            x += [line.depth - 1, line.depth - 1, line.depth, None]
            y += [line.parent, i, i, None]
    words = [
        f"  <i>{line.answer}{':' if line.answer else ''}</i> "
        f"{style.plain(textwrap.shorten(line.words, 76, placeholder='…'), 76)}"
        for line in lines
    ]
    marker = {
        "color": [
            style.GREY if line.cluster is None else style.colour(line.cluster) for line in lines
        ],
        "symbol": ["circle" if line.cluster is None else "square" for line in lines],
        "size": [7 if line.cluster is None else 13 for line in lines],
        "opacity": 1,
        "line_width": 0,
    }
    traces = [
        go.Scatter(
            x=x, y=y, mode="lines", line={"color": style.GREY, "width": 1}, hoverinfo="skip"
        ),
        go.Scatter(
            x=[line.depth for line in lines],
            y=list(range(len(lines))),
            text=words,
            mode="markers+text",
            textposition="middle right",
            textfont={"size": 14},
            marker=marker,
            hoverinfo="skip",
            cliponaxis=False,
        ),
    ]
    hidden = {"visible": False, "fixedrange": True}
    deepest = max(line.depth for line in lines)
    return style.figure(
        traces,
        40 + 24 * len(lines),
        showlegend=False,
        xaxis={**hidden, "range": [-0.5, max(4 * deepest, 26)]},
        yaxis={**hidden, "range": [len(lines) - 0.5, -0.5]},
    )


def by_columns(accuracy: pd.Series) -> go.Figure:
    names = [f"{'+ ' if i else ''}{name}" for i, name in enumerate(accuracy.index)]
    bar = go.Bar(
        x=accuracy,
        orientation="h",
        marker_color=style.MAIN,
        texttemplate="%{x:.0%}",
        hoverinfo="skip",
    )
    xaxis = {
        "title": "Placed right, using the columns so far",
        "tickformat": ".0%",
        "range": [0, 1],
    }
    return style.figure(
        bar, style.height_for(len(names), 22), xaxis=xaxis, yaxis=style.rows_axis(names, 30)
    )
