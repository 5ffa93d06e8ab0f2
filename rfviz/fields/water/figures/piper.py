"""The Piper diagram: cations in the left triangle, anions in the right, both in the diamond."""

from collections.abc import Sequence

import numpy as np
import pandas as pd
import plotly.graph_objects as go

from rfviz.core.scaling import spread_rows
from rfviz.present.figures import style

_HEIGHT = np.sqrt(3) / 2  # of a triangle with sides of 1
_SPACE = 0.2  # between the two triangles
_RIGHT = 1 + _SPACE  # where the right one starts
_MOST_DRAWN = 1_200


def _triangle(right: np.ndarray, top: np.ndarray, left: float) -> tuple[np.ndarray, np.ndarray]:
    """Project the shares of two corners into the triangle whose base starts at `left`."""
    return left + right + top / 2, _HEIGHT * top


def diamond(alkalis: np.ndarray, strong_acids: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Project the shares of Na + K and of SO4 + Cl into the diamond."""
    return (_RIGHT + alkalis + strong_acids) / 2, _HEIGHT * (_RIGHT - alkalis + strong_acids)


def _frame(steps: Sequence[float], **line: object) -> go.Scatter:
    """Return the grid lines at these shares, in both triangles and in the diamond."""
    segments = []
    for step in steps:
        rest = 1 - step
        lines = np.array([([0, rest], [step] * 2), ([step] * 2, [0, rest]), ([rest, 0], [0, rest])])
        segments += [_triangle(right, top, left) for left in (0, _RIGHT) for right, top in lines]
        for share in (np.full(2, step), np.full(2, rest)):
            segments += [diamond(share, np.array([0, 1])), diamond(np.array([0, 1]), share)]
    x, y = (np.concatenate([[*segment[i], np.nan] for segment in segments]) for i in range(2))
    return style.guide(x, y, line, showlegend=False)


def piper(types: pd.DataFrame, names: Sequence[str]) -> go.Figure:
    """Draw `types`, which has each sample's `site`, `type`, `cluster` and ions in percent."""
    traces = [
        _frame((0.2, 0.4, 0.6, 0.8), color="rgba(140,140,140,0.2)", width=1),
        _frame((0,), color=style.GREY, width=1.2),
    ]
    drawn = types.iloc[spread_rows(len(types), _MOST_DRAWN)]
    for number, rows in drawn.groupby(drawn["cluster"].fillna(0)):
        na, mg, cl, so4 = (rows[ion].to_numpy() / 100 for ion in ("Na", "Mg", "Cl", "SO4"))
        points = [_triangle(na, mg, 0), _triangle(cl, so4, _RIGHT), diamond(na, cl + so4)]
        x, y = np.hstack(points)
        hover = style.plain_all(rows["site"] + ": " + rows["type"]) * 3
        colour = style.colour(number - 1) if number else style.GREY
        name = style.plain(names[number - 1], 40) if number else "no cluster"
        marker = {"color": colour, "size": 6, "opacity": 0.7}
        traces.append(style.dots(x, y, marker, text=hover, name=name, hoverinfo="text"))
    corners = (
        ("Ca", 0, -0.07), ("Na + K", 0.9, -0.07), ("Mg", 0.38, _HEIGHT),
        ("HCO₃", 1.12 + _SPACE, -0.07), ("Cl", 2 + _SPACE, -0.07), ("SO₄", 1.64 + _SPACE, _HEIGHT),
        ("SO₄ + Cl ↗", 0.52 + _SPACE / 2, _HEIGHT * (1.6 + _SPACE)),
        ("↖ Ca + Mg", 1.48 + _SPACE / 2, _HEIGHT * (1.6 + _SPACE)),
    )  # fmt: skip
    annotations = [{"text": words, "x": x, "y": y, "showarrow": False} for words, x, y in corners]
    return style.to_scale(traces, 470, annotations=annotations)
