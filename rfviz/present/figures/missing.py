"""Missing values, and how well they were filled."""

import numpy as np
import plotly.graph_objects as go

from rfviz.assess.accuracy import ColumnAccuracy
from rfviz.core.impute.imputation import Imputation
from rfviz.present.figures import style
from rfviz.present.figures.distributions import by_group
from rfviz.table.features import Features
from rfviz.table.labels import Labels
from rfviz.table.missingness import LEFT_EMPTY, NOT_MISSING, Missingness, MissingSummary
from rfviz.table.reported import Reported

MAX_BARS = 18  # with their axis, they fit the first screen
_MAX_LABELLED = 15  # bars that have room for their own number and tick


def by_column(account: MissingSummary, labels: Labels) -> go.Figure:
    columns = account.affected.head(MAX_BARS)
    kinds = (
        ("Missing, to fill", columns["to_fill"], style.MAIN),
        ("Computed from a total", columns["computed"], style.colour(2)),
        ("Missing, left empty", columns[LEFT_EMPTY].sum(axis=1), style.GREY),
        ("Not asked, or in words", columns[NOT_MISSING].sum(axis=1), style.colour(3)),
        ("Known only by a limit", columns["limits"], style.ACCENT),
    )
    hover = {"hovertemplate": "%{customdata:,} cells, %{x:.1%}"}
    bars = [
        style.row_bars(counts / account.n_rows, colour, customdata=counts, name=name, **hover)
        for name, counts, colour in kinds
        if counts.any()
    ]
    # A handful of missing values should look like a handful.
    widest = max(0.1, 1.02 * columns.sum(axis=1).max() / account.n_rows)
    xaxis = {"title": "Share of rows", "tickformat": ".0%", "range": [0, widest]}
    names = labels.of(columns.index)
    per_row = 24 if len(names) < 12 else 19
    return style.row_figure(bars, names, per_row, 50, xaxis=xaxis, barmode="stack", showlegend=True)


def by_row(missing: Missingness) -> go.Figure:
    counts = np.bincount(missing.n_missing_by_row)
    shares = np.arange(len(counts)) / missing.n_columns
    bar = style.bars(shares, counts, "%{y:,} rows lack %{x:.0%} of their values")
    xaxis = {"title": "Share of a row's values that are missing", "tickformat": ".0%"}
    if len(counts) <= _MAX_LABELLED:
        bar.update(texttemplate="%{y:,}", textposition="outside", cliponaxis=False)
        xaxis["tickvals"] = bar.x
    return style.figure(bar, xaxis=xaxis, yaxis_title="Rows")


def pattern(missing: Missingness) -> go.Figure:
    """Draw the missingness matrix, in which each cell is a value, missing or only a limit."""
    cells = missing.pattern
    kinds = {"tickvals": [0, 1, 2], "ticktext": ["Value", "Missing", "Only a limit"]}
    heatmap = go.Heatmap(
        z=cells.to_numpy(),
        text=np.repeat(np.array(style.plain_all(cells.index, 30))[:, None], cells.shape[1], axis=1),
        **style.discrete_scale((style.FAINT, style.MAIN, style.ACCENT)),
        colorbar={**kinds, "len": 0.35, "thickness": 14},
        xgap=1,
        hovertemplate="%{text}<br>%{x}<extra></extra>",
    )
    yaxis = {"autorange": "reversed", "showticklabels": False, "showgrid": False, "zeroline": False}
    yaxis["title"] = "Rows, those missing the same values together"
    return style.figure(heatmap, 480, xaxis=style.named_axis(cells.columns, 24), yaxis=yaxis)


def together(missing: Missingness) -> go.Figure:
    """Draw how often each pair of columns is missing together."""
    shares = missing.together
    heatmap = go.Heatmap(
        z=shares.to_numpy(),
        zmin=0,
        zmax=1,
        colorscale=style.BLUES,
        colorbar={"tickformat": ".0%", "thickness": 14},
        texttemplate="%{z:.0%}" if len(shares) <= 14 else None,
        xgap=1,
        ygap=1,
        hovertemplate="%{y} and %{x}: %{z:.0%}<extra></extra>",
    )
    axes = {"xaxis": style.named_axis(shares.columns, 24), "yaxis": style.rows_axis(shares.index)}
    return style.figure(heatmap, style.height_for(len(shares)) + 90, **axes)


def convergence(imputation: Imputation[Features]) -> go.Figure:
    rounds = list(range(1, len(imputation.changes) + 1))
    series = (
        ("Numbers (in standard deviations)", [c.numbers for c in imputation.changes], style.MAIN),
        ("Categories (share changed)", [c.categories for c in imputation.changes], style.ACCENT),
    )
    lines = [
        go.Scatter(x=rounds, y=moves, name=name, line_color=colour, mode="lines+markers")
        for name, moves, colour in series
        if not np.isnan(moves).all()
    ]
    yaxis = {"title": "Change in the filled values", "rangemode": "tozero"}
    figure = style.figure(lines, showlegend=True, xaxis={"title": "Round", "dtick": 1}, yaxis=yaxis)
    return figure.add_vline(imputation.kept_round, line=style.DOTTED, annotation_text="kept")


def filled_beside_observed(
    imputation: Imputation[Features], column: Reported, imputed: np.ndarray
) -> go.Figure:
    """Compare a column's observed values with those filled in the rows marked as `imputed`."""
    shown = imputed | ~column.missing
    filled = column.filled(*imputation.filled.column(column.variable.name)).of(shown)
    missing = column.missing[shown]
    groups = [f"Observed ({(~missing).sum():,})", f"Filled ({missing.sum():,})"]
    return by_group(filled, missing.astype(int), groups, [style.GREY, style.MAIN])


def hidden_against_estimated(column: ColumnAccuracy) -> go.Figure:
    """Plot each held-out number against the value that was filled in its place."""
    ends = [column.true.min(), column.true.max()]
    hover = style.plain_all(
        f"true {column.variable.show(true)}, filled {column.variable.show(estimate)}"
        for true, estimate in zip(column.true, column.estimated, strict=True)
    )
    marker = {"color": style.MAIN, "opacity": 0.7}
    dots = style.dots(column.true, column.estimated, marker, text=hover, hoverinfo="text")
    traces = [style.guide(ends, ends, style.DOTTED), dots]
    title = f"True value of {style.plain(column.variable.title, 40)}"
    return style.figure(traces, showlegend=False, xaxis_title=title, yaxis_title="Filled value")
