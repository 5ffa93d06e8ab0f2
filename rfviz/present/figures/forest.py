"""What the forests learned."""

import numpy as np
import plotly.graph_objects as go

from rfviz.assess.diagnostics import SETTLED, Diagnostics
from rfviz.core.forest.growing import Forest
from rfviz.present.figures import style
from rfviz.table.labels import Labels

MAX_BARS = 20
_MAX_POINTS = 200
_DOTTED = {**style.DOTTED, "width": 1}


def _with_chance_line(figure: go.Figure, diagnostics: Diagnostics) -> go.Figure:
    figure.update_yaxes(title="Out-of-bag error", tickformat=".0%", rangemode="tozero")
    return figure.add_hline(diagnostics.chance_error, line=_DOTTED, annotation_text="guessing")


def error_by_forest(forest: Forest, diagnostics: Diagnostics) -> go.Figure:
    errors = forest.oob_curves[:, -1]
    bar = style.bars(np.arange(1, len(errors) + 1), errors, "Forest %{x}: %{y:.1%}")
    xaxis = {"title": "Forest", "dtick": 1 + len(errors) // 15}
    return _with_chance_line(style.figure(bar, 300, xaxis=xaxis), diagnostics)


def error_by_trees(forest: Forest, diagnostics: Diagnostics) -> go.Figure:
    steps = np.unique(np.linspace(1, forest.params.n_trees, _MAX_POINTS).astype(int))
    curves = forest.oob_curves[:, steps - 1]
    faint = {"color": style.translucent(style.MAIN, 0.25), "width": 1}
    lines = [style.guide(steps, curve, faint) for curve in curves]
    mean = style.curve(steps, curves.mean(axis=0), "%{x} trees: %{y:.1%}", "lines", line_width=3)
    figure = style.figure([*lines, mean], 300, showlegend=False, xaxis_title="Trees in a forest")
    return _with_chance_line(figure, diagnostics)


def settling(diagnostics: Diagnostics) -> go.Figure:
    """Draw the agreement of two independent runs against the number of trees."""
    curve = diagnostics.settling
    marker = {"size": 8, "symbol": ["circle"] * (len(curve) - 1) + ["circle-open"]}
    line = style.curve(curve.index, curve, "%{x:,} trees: %{y:.3f}", marker=marker)
    xaxis = {"title": "Trees in all", "type": "log", "tickvals": curve.index, "tickformat": ","}
    yaxis = {"title": "Agreement of two runs", "range": [0, 1.05]}
    return style.figure(line, 300, xaxis=xaxis, yaxis=yaxis).add_hline(
        SETTLED, line=_DOTTED, annotation_text="enough", annotation_position="bottom right"
    )


def importance(diagnostics: Diagnostics, labels: Labels) -> go.Figure:
    """Draw the columns of highest permutation importance, with two standard errors."""
    top = diagnostics.importance.head(MAX_BARS) * 100
    errors = {"array": 2 * top["standard_error"], "color": style.GREY, "thickness": 1}
    hover = "%{y}: %{x:.1f} points<extra></extra>"
    bar = style.row_bars(top["mean"], style.MAIN, error_x=errors, hovertemplate=hover)
    title = "Rise in error when the column is shuffled (percentage points)"
    per_row = 30 if len(top) < 12 else 19
    return style.row_figure(bar, labels.of(top.index), per_row, 50, xaxis_title=title)
