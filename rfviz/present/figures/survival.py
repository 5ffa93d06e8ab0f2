"""Kaplan–Meier curves, over their numbers at risk."""

from collections.abc import Sequence

import numpy as np
import plotly.graph_objects as go

from rfviz.assess.description.survival import Curves
from rfviz.present.figures import style

_CURVES_HEIGHT = 320
_LINE = 19  # pixels, of the numbers at risk
_MOST_STEPS = 1_000  # that are drawn of a curve


def ticks(curves: Curves) -> np.ndarray:
    """Return four to seven round times from 0."""
    last = curves.times[-1] or 1
    power = 10 ** np.floor(np.log10(last / 7))
    step = next(x * power for x in (1, 2, 2.5, 5, 10, 20) if last / (x * power) < 7)
    return np.arange(int(last / step) + 1) * step


def drawn_steps(curves: Curves, cluster: int) -> tuple[np.ndarray, np.ndarray]:
    x, y = curves.steps(cluster)
    kept = np.unique(np.linspace(0, len(x) - 1, min(len(x), 2 * _MOST_STEPS)).round().astype(int))
    return x[kept], y[kept]


def survival_curves(curves: Curves, names: Sequence[str], time: str) -> go.Figure:
    marks = ticks(curves)
    traces = []
    for i, (name, counts) in enumerate(zip(names, curves.at_risk_at(marks), strict=True)):
        x, y = drawn_steps(curves, i)
        look = {
            "name": style.plain(name, 60),
            "line_color": style.colour(i),
            "hovertemplate": "%{y:.0%}",
        }
        traces.append(go.Scatter(x=x, y=y, mode="lines", **look))
        numbers = {
            "text": [f"{n:,}" for n in counts],
            "textfont_color": style.colour(i),
            "cliponaxis": False,
        }
        traces.append(
            go.Scatter(
                x=marks, y=[i] * len(marks), yaxis="y2", mode="text", hoverinfo="skip", **numbers
            )
        )
    lower = _LINE * len(names)
    height = _CURVES_HEIGHT + lower + 70
    reach = [-0.04 * curves.times[-1], 1.03 * curves.times[-1]]
    heading = {**style.PANEL_TITLE, "x": 0, "y": lower / height, "text": "Number at risk"}
    return style.figure(
        traces,
        height + 40,
        showlegend=False,
        annotations=[heading],
        xaxis={"title": style.plain(time), "tickvals": marks, "range": reach, "zeroline": False},
        yaxis={
            "title": "Without the event",
            "tickformat": ".0%",
            "range": [0, 1.02],
            "domain": [(lower + 70) / height, 1],
        },
        yaxis2={
            **style.rows_axis(names, 44),
            "domain": [0, lower / height],
            "fixedrange": True,
            "automargin": True,
        },
    )
