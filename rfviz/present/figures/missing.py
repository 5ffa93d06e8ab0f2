"""Gaps, and how well they were filled."""

import numpy as np
import plotly.graph_objects as go

from rfviz.assess.accuracy import ColumnAccuracy
from rfviz.core.impute.imputation import Imputation
from rfviz.present.figures import style
from rfviz.present.figures.distributions import by_group
from rfviz.table.features import Features
from rfviz.table.labels import Labels
from rfviz.table.missingness import LEFT_EMPTY, NOT_MISSING, GapAccount, Missingness
from rfviz.table.reported import Reported

MAX_BARS = 18  # with their axis, they fit the first screen


def by_column(account: GapAccount, labels: Labels) -> go.Figure:
    columns = account.affected.head(MAX_BARS)
    kinds = (
        ("Gaps to fill", columns["to_fill"], style.MAIN),
        ("Computed from a total", columns["computed"], style.colour(2)),
        ("Gaps left empty", columns[LEFT_EMPTY].sum(axis=1), style.GREY),
        ("Not asked, or in words", columns[NOT_MISSING].sum(axis=1), style.colour(3)),
        ("Known only by a limit", columns["limits"], style.ACCENT),
    )
    bars = [
        go.Bar(
            x=counts / account.n_rows,
            customdata=counts,
            name=name,
            orientation="h",
            marker_color=colour,
            hovertemplate="%{customdata:,} cells, %{x:.1%}",
        )
        for name, counts, colour in kinds
        if counts.any()
    ]
    # A handful of gaps should look like a handful.
    widest = max(0.1, 1.02 * columns.sum(axis=1).max() / account.n_rows)
    return style.figure(
        bars,
        style.height_for(len(columns), 24 if len(columns) < 12 else 19),
        barmode="stack",
        showlegend=True,
        xaxis={"title": "Share of rows", "tickformat": ".0%", "range": [0, widest]},
        yaxis=style.rows_axis(labels.of(columns.index), 50),
    )


def by_row(missing: Missingness) -> go.Figure:
    counts = np.bincount(missing.row_gaps)
    bar = go.Bar(
        x=np.arange(len(counts)) / missing.n_columns,
        y=counts,
        marker_color=style.MAIN,
        texttemplate="%{y:,}" if len(counts) <= 15 else None,
        textposition="outside",
        cliponaxis=False,
        hovertemplate="%{y:,} rows lack %{x:.0%} of their values<extra></extra>",
    )
    xaxis = {"title": "Share of a row's values that are missing", "tickformat": ".0%"}
    if len(counts) <= 15:
        xaxis["tickvals"] = bar.x
    return style.figure(bar, xaxis=xaxis, yaxis_title="Rows")


def pattern(missing: Missingness) -> go.Figure:
    cells = missing.pattern
    colours = (style.FAINT, style.MAIN, style.ACCENT)
    heatmap = go.Heatmap(
        z=cells.to_numpy(),
        text=np.repeat(np.array(style.plain_all(cells.index, 30))[:, None], cells.shape[1], axis=1),
        zmin=-0.5,
        zmax=2.5,
        colorscale=[((i + end) / 3, colour) for i, colour in enumerate(colours) for end in (0, 1)],
        colorbar={
            "tickvals": [0, 1, 2],
            "ticktext": ["Value", "Gap", "Only a limit"],
            "len": 0.35,
            "thickness": 14,
        },
        xgap=1,
        hovertemplate="%{text}<br>%{x}<extra></extra>",
    )
    yaxis = {"autorange": "reversed", "showticklabels": False, "showgrid": False, "zeroline": False}
    return style.figure(
        heatmap,
        480,
        xaxis=style.named_axis(cells.columns, 24),
        yaxis={**yaxis, "title": "Rows, those with the same gaps together"},
    )


def together(missing: Missingness) -> go.Figure:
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
    return style.figure(
        heatmap,
        style.height_for(len(shares)) + 90,
        xaxis=style.named_axis(shares.columns, 24),
        yaxis=style.rows_axis(shares.index),
    )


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
    figure = style.figure(
        lines,
        showlegend=True,
        xaxis={"title": "Round", "dtick": 1},
        yaxis={"title": "Change in the filled values", "rangemode": "tozero"},
    )
    return figure.add_vline(
        imputation.kept_round, line={"dash": "dot", "color": style.GREY}, annotation_text="kept"
    )


def filled_beside_observed(
    imputation: Imputation[Features], column: Reported, gaps: np.ndarray
) -> go.Figure:
    """`gaps` marks the rows whose estimate went into the filled table."""
    shown = gaps | ~column.missing
    filled = column.filled(*imputation.filled.column(column.variable.name)).of(shown)
    was_gap = column.missing[shown]
    groups = [f"Observed ({(~was_gap).sum():,})", f"Filled ({was_gap.sum():,})"]
    return by_group(filled, was_gap.astype(int), groups, [style.GREY, style.MAIN])


def hidden_against_estimated(column: ColumnAccuracy) -> go.Figure:
    """For a number: each hidden value against what was filled in its place."""
    ends = [column.true.min(), column.true.max()]
    diagonal = go.Scatter(
        x=ends, y=ends, mode="lines", line={"dash": "dot", "color": style.GREY}, hoverinfo="skip"
    )
    points = go.Scatter(
        x=column.true,
        y=column.estimated,
        mode="markers",
        marker={"color": style.MAIN, "opacity": 0.7},
        text=style.plain_all(
            f"true {column.variable.show(true)}, filled {column.variable.show(estimate)}"
            for true, estimate in zip(column.true, column.estimated, strict=True)
        ),
        hoverinfo="text",
    )
    title = f"True value of {style.plain(column.variable.title, 40)}"
    return style.figure(
        [diagonal, points], showlegend=False, xaxis_title=title, yaxis_title="Filled value"
    )
