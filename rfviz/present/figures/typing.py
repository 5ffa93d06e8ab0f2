"""The typing tree as a diagram, and what each further column adds to it."""

import textwrap
from collections.abc import Sequence
from dataclasses import dataclass

import pandas as pd
import plotly.graph_objects as go

from rfviz.assess.typing.tool import Typing
from rfviz.assess.typing.tree import Node
from rfviz.present.figures import style
from rfviz.present.wording.typing import condition


@dataclass(frozen=True)
class Line:
    """A node of the tree, which is drawn as an outline so that long questions fit at any depth."""

    depth: int
    answer: str  # to the parent's question
    words: str
    cluster: int | None  # at a leaf
    parent: int | None  # its line


def outline(typing: Typing, names: Sequence[str]) -> list[Line]:
    lines: list[Line] = []

    def add(node: Node, depth: int, answer: str, parent: int | None) -> None:
        words = f"{condition(typing, node.question)}?" if node.question else names[node.cluster]
        lines.append(Line(depth, answer, words, None if node.question else node.cluster, parent))
        position = len(lines) - 1
        branches = zip(node.branches, ("yes", "no"), strict=False)
        # The shorter branch first, so that each answer is near its question.
        for branch, reply in sorted(branches, key=lambda pair: len(pair[0].leaves)):
            add(branch, depth + 1, reply, position)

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
    clusters = [line.cluster for line in lines]
    marker = {
        "color": [style.GREY if i is None else style.colour(i) for i in clusters],
        "symbol": ["circle" if i is None else "square" for i in clusters],
        "size": [7 if i is None else 13 for i in clusters],
        "opacity": 1,
        "line_width": 0,
    }
    nodes = go.Scatter(
        x=[line.depth for line in lines],
        y=list(range(len(lines))),
        text=words,
        mode="markers+text",
        textposition="middle right",
        textfont={"size": 14},
        marker=marker,
        hoverinfo="skip",
        cliponaxis=False,
    )
    traces = [style.guide(x, y, {"color": style.GREY, "width": 1}), nodes]
    xaxis = {**style.FIXED_AXIS, "range": [-0.5, max(4 * max(nodes.x), 26)]}
    yaxis = {**style.FIXED_AXIS, "range": [len(lines) - 0.5, -0.5]}
    return style.figure(traces, 40 + 24 * len(lines), showlegend=False, xaxis=xaxis, yaxis=yaxis)


def by_columns(accuracy: pd.Series) -> go.Figure:
    """Draw the typing tool's accuracy as each column is added."""
    names = [f"{'+ ' if i else ''}{name}" for i, name in enumerate(accuracy.index)]
    bar = style.row_bars(accuracy, style.MAIN, texttemplate="%{x:.0%}", hoverinfo="skip")
    title = "Placed right, using the columns so far"
    xaxis = {"title": title, "tickformat": ".0%", "range": [0, 1]}
    yaxis = style.rows_axis(names) | {"ticktext": [style.wrapped(name, 26, 2) for name in names]}
    return style.figure(bar, style.height_for(len(names), 34), xaxis=xaxis, yaxis=yaxis)
