"""The Piper diagram: cations in the left triangle, anions in the right, both in the diamond."""

from collections.abc import Sequence

import numpy as np
import pandas as pd
import plotly.graph_objects as go

from rfviz.core.scaling import spread_rows
from rfviz.present.figures import style

_HEIGHT, _GAP = np.sqrt(3) / 2, 0.2  # of a triangle with sides of 1; between the two triangles
_MOST_DRAWN = 1_200


def _triangle(
    right: np.ndarray, top: np.ndarray, left_edge: float
) -> tuple[np.ndarray, np.ndarray]:
    return left_edge + right + top / 2, _HEIGHT * top


def diamond(alkalis: np.ndarray, strong_acids: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Where the lines from a sample's two points meet, from its shares of Na + K and SO4 + Cl."""
    return (1 + _GAP + alkalis + strong_acids) / 2, _HEIGHT * (1 + _GAP - alkalis + strong_acids)


def _frame(steps: Sequence[float], **line: object) -> go.Scatter:
    segments = []
    for step in steps:
        rest = 1 - step
        for edge in (0, 1 + _GAP):
            for right, top in (
                ([0, rest], [step] * 2),
                ([step] * 2, [0, rest]),
                ([rest, 0], [0, rest]),
            ):
                segments.append(_triangle(np.array(right), np.array(top), edge))
        for own in (np.full(2, step), np.full(2, rest)):
            segments += [diamond(own, np.array([0, 1])), diamond(np.array([0, 1]), own)]
    x, y = (np.concatenate([[*segment[i], np.nan] for segment in segments]) for i in range(2))
    return go.Scatter(x=x, y=y, mode="lines", line=line, hoverinfo="skip", showlegend=False)


def piper(types: pd.DataFrame, names: Sequence[str]) -> go.Figure:
    """`types` has each sample's `site`, `type`, `cluster` and the ions' shares in percent."""
    traces = [
        _frame((0.2, 0.4, 0.6, 0.8), color="rgba(140,140,140,0.2)", width=1),
        _frame((0,), color=style.GREY, width=1.2),
    ]
    drawn = types.iloc[spread_rows(len(types), _MOST_DRAWN)]
    for number, own in drawn.groupby(drawn["cluster"].fillna(0)):
        na, mg, cl, so4 = (own[ion].to_numpy() / 100 for ion in ("Na", "Mg", "Cl", "SO4"))
        x, y = np.hstack(
            [_triangle(na, mg, 0), _triangle(cl, so4, 1 + _GAP), diamond(na, cl + so4)]
        )
        hover = style.plain_all(own["site"] + ": " + own["type"]) * 3
        colour = style.colour(number - 1) if number else style.GREY
        name = style.plain(names[number - 1], 40) if number else "no cluster"
        traces.append(
            go.Scatter(
                x=x,
                y=y,
                text=hover,
                name=name,
                mode="markers",
                marker={"color": colour, "size": 6, "opacity": 0.7},
                hoverinfo="text",
            )
        )
    corners = (
        ("Ca", 0, -0.07), ("Na + K", 0.9, -0.07), ("Mg", 0.38, _HEIGHT),
        ("HCO₃", 1.12 + _GAP, -0.07), ("Cl", 2 + _GAP, -0.07), ("SO₄", 1.64 + _GAP, _HEIGHT),
        ("SO₄ + Cl ↗", 0.52 + _GAP / 2, _HEIGHT * (1.6 + _GAP)),
        ("↖ Ca + Mg", 1.48 + _GAP / 2, _HEIGHT * (1.6 + _GAP)),
    )  # fmt: skip
    annotations = [{"text": words, "x": x, "y": y, "showarrow": False} for words, x, y in corners]
    hidden = {"visible": False}
    return style.figure(
        traces,
        470,
        xaxis=hidden,
        yaxis={**hidden, "scaleanchor": "x"},
        annotations=annotations,
        showlegend=True,
    )
