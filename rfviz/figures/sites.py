"""Sites on the ground and through time, and one analyte against its background."""

from collections.abc import Sequence

import numpy as np
import plotly.graph_objects as go

from rfviz import text
from rfviz.data.table import BELOW, Column, timestamps
from rfviz.figures import style
from rfviz.figures.distributions import log_ticks
from rfviz.monitoring.background import Baseline
from rfviz.monitoring.places import Places
from rfviz.monitoring.samples import Samples
from rfviz.monitoring.sites import STATUSES, Sites

# Shapes too, for print and for colour-blind readers.
STATUS_LOOKS = dict(
    zip(
        STATUSES,
        (
            (style.ALERT, "triangle-up"),
            (style.ACCENT, "diamond"),
            (style.MAIN, "circle"),
            (style.GREY, "circle-open"),
        ),
        strict=True,
    )
)
MOST_NAMED, MOST_DRAWN, MOST_HISTORIES = 45, 5_000, 60
_LETTER, _LINE, _LONGEST_NAME = 6.5, 14, 16  # pixels, pixels and letters


def _map(
    places: Places,
    traces: list[go.Scatter],
    names: np.ndarray | None,
    order: np.ndarray,
    height: int,
) -> go.Figure:
    """To true scale, on plain axes: map tiles would tell their server where the sites are."""
    x, y = places.offsets
    span = max(np.nanmax(x) - np.nanmin(x), np.nanmax(y) - np.nanmin(y)) or 1.0
    if names is not None:
        pixels = (height - 90) / (1.2 * span)  # in one unit of the ground
        named = _with_room(x * pixels, y * pixels, names, order[places.known[order]][:MOST_DRAWN])
        traces.append(
            go.Scatter(
                x=x[named],
                y=y[named] + 0.012 * span,
                text=style.plain_all(names[named], _LONGEST_NAME),
                mode="text",
                textposition="top center",
                textfont_size=10,
                hoverinfo="skip",
                showlegend=False,
            )
        )
    power = 10 ** np.floor(np.log10(span / 4))
    length = max(step * power for step in (1, 2, 5) if step * power <= span / 4)
    words = (
        f"{length / 1000:g} km"
        if places.unit == "m" and length >= 1000
        else f"{length:,g} {places.unit or 'map units'}"
    )
    left, bottom = np.nanmin(x), np.nanmin(y) - 0.07 * span
    traces.append(
        go.Scatter(
            x=[left, left + length],
            y=[bottom] * 2,
            text=["", f"  {style.plain(words)}   ↑ north"],
            mode="lines+text",
            textposition="middle right",
            line={"color": style.GREY, "width": 4},
            hoverinfo="skip",
            showlegend=False,
            cliponaxis=False,
        )
    )
    hidden = {"visible": False}
    return style.figure(
        traces, height, xaxis=hidden, yaxis={**hidden, "scaleanchor": "x"}, showlegend=True
    )


def _with_room(x: np.ndarray, y: np.ndarray, names: np.ndarray, order: np.ndarray) -> list[int]:
    """The sites whose names, taken in `order`, cover no earlier name."""
    half = np.array([min(len(name), _LONGEST_NAME) for name in names]) * _LETTER / 2
    named: list[int] = []
    for i in order:
        beside = np.abs(x[named] - x[i]) > half[named] + half[i]
        if len(named) < MOST_NAMED and (beside | (np.abs(y[named] - y[i]) > _LINE)).all():
            named.append(i)
    return named


def _dots(
    places: Places, sites: np.ndarray, names: np.ndarray | None, name: str, **marker: object
) -> go.Scatter:
    sites = sites[places.known[sites]][:MOST_DRAWN]
    x, y = places.offsets
    hover = None if names is None else style.plain_all(names[sites], 50)
    return go.Scatter(
        x=x[sites],
        y=y[sites],
        text=hover,
        name=style.plain(name, 40),
        mode="markers",
        marker={"size": 11 if len(x) < 300 else 6, **marker},
        hoverinfo="name" if names is None else "text+name",
    )


def by_status(
    places: Places, sites: Sites, names: np.ndarray | None, height: int = 470
) -> go.Figure:
    order, statuses = sites.table.index.to_numpy(), sites.table["status"].to_numpy()
    traces = [
        _dots(
            places,
            order[statuses == status],
            names,
            f"{status} ({sites.count(status):,})",
            color=colour,
            symbol=symbol,
        )
        for status, (colour, symbol) in reversed(STATUS_LOOKS.items())
        if sites.count(status)
    ]
    return _map(places, traces, names, order, height).update_layout(legend_traceorder="reversed")


def by_cluster(
    places: Places, sites: Sites, names: np.ndarray, clusters: Sequence[str]
) -> go.Figure:
    order, numbers = sites.table.index.to_numpy(), sites.table["cluster"].fillna(0).to_numpy(int)
    traces = [
        _dots(places, order[numbers == i + 1], names, name, color=style.colour(i))
        for i, name in enumerate(clusters)
    ]
    traces.append(
        _dots(
            places, order[numbers == 0], names, "no cluster", color=style.GREY, symbol="circle-open"
        )
    )
    return _map(places, traces, names, order, 470)


def by_analyte(
    places: Places, sites: Sites, samples: Samples, column: Column, title: str
) -> go.Figure:
    last = samples.latest(~column.missing[samples.rows])
    rows, names = samples.rows[last], samples.site_names
    hover = np.array(
        [f"{n}: {v}" for n, v in zip(names, column.shown(rows), strict=True)], dtype=object
    )
    values, below = column.values[rows], column.censored[rows] == BELOW
    detected = np.flatnonzero((last >= 0) & ~below & np.isfinite(values) & places.known)[
        :MOST_DRAWN
    ]
    own = values[detected]
    log = _wants_log(own)
    ticks = log_ticks(own) if log else {}
    colorbar = {
        "thickness": 14,
        **ticks,
        **({"tickvals": np.log10(ticks["tickvals"])} if log else {}),
    }
    traces = [
        _dots(
            places,
            np.flatnonzero((last >= 0) & below),
            hover,
            "not detected",
            color=style.GREY,
            symbol="circle-open",
        ),
        _dots(
            places,
            detected,
            hover,
            f"{title}, latest",
            color=np.log10(own) if log else own,
            colorscale=style.SHADES,
            colorbar=colorbar,
        ),
    ]
    return _map(places, traces, names, sites.table.index.to_numpy(), 470)


def _wants_log(values: np.ndarray) -> bool:
    return bool(len(values) and 0 < values.min() < values.max() / 30)


def history(
    samples: Samples, sites: Sites, clusters: Sequence[str], *, named: bool = True
) -> go.Figure:
    """A square for each sample, in its cluster's colour. The most urgent sites are at the top."""
    order = sites.table.index.to_numpy()[:MOST_HISTORIES]
    line = np.full(len(samples.site_names), -1)
    line[order] = np.arange(len(order))
    y, x = line[samples.sites], timestamps(samples.days)
    product = (
        np.zeros(len(y), bool)
        if samples.product is None
        else samples.product.values[samples.rows] > 0
    )
    kinds = [((sites.labels < 0) & ~product, "too few results", style.GREY, "line-ns-open")]
    kinds += [
        (sites.labels == i, name, style.colour(i), "square") for i, name in enumerate(clusters)
    ]
    kinds.append((product, "free product", style.ALERT, "triangle-up"))
    traces = [
        go.Scatter(
            x=x[shown],
            y=y[shown],
            name=style.plain(name, 40),
            mode="markers",
            marker={
                "color": colour,
                "size": 9,
                "symbol": np.where(sites.firm | (symbol != "square"), symbol, "square-open")[shown],
            },
            hovertemplate="%{y}, %{x|%Y-%m-%d}",
        )
        for marked, name, colour, symbol in kinds
        if (shown := marked & (y >= 0)).any()
    ]
    names = samples.site_names[order] if named else sites.table["status"].to_numpy()[: len(order)]
    return style.figure(
        traces,
        style.height_for(len(order), 15),
        yaxis={**style.rows_axis(names, 24), "showgrid": True, "tickfont_size": 11},
        showlegend=True,
    )


def _level(
    figure: go.Figure, x: Sequence[object], level: float, name: str, colour: str, dash: str
) -> None:
    if np.isfinite(level):
        figure.add_scatter(
            x=x,
            y=[level] * 2,
            name=f"{name} {text.number(float(f'{level:.3g}'))}",
            mode="lines",
            line={"color": colour, "dash": dash, "width": 1.5},
            hoverinfo="skip",
        )


def _with_scale(figure: go.Figure, title: str, log: bool | None = None) -> go.Figure:
    values = np.concatenate([np.asarray(trace.y, float) for trace in figure.data] or [np.empty(0)])
    values = values[np.isfinite(values)]
    log = _wants_log(values) if log is None else log
    scale = {"type": "log", **log_ticks(values)} if log else {}
    return figure.update_layout(showlegend=True, yaxis={"title": style.plain(title, 40), **scale})


def series(
    samples: Samples,
    site: int,
    column: Column,
    title: str,
    baseline: Baseline | None,
    standard: float,
) -> go.Figure:
    span = samples.spans[site]
    rows, days = samples.rows[span], samples.days[span]
    dated = not np.isnan(days).all()
    x = timestamps(days) if dated else np.arange(len(rows)) + 1
    below, known = column.censored[rows] == BELOW, np.isfinite(column.values[rows])
    traces = [
        go.Scatter(
            x=x[shown],
            y=column.values[rows][shown],
            name=name,
            mode=mode,
            line_color=style.MAIN,
            marker={"symbol": symbol, "size": 8},
        )
        for shown, name, mode, symbol in (
            (known & ~below, "detected", "lines+markers", "circle"),
            (known & below, "not detected, at its limit", "markers", "triangle-down-open"),
        )
        if shown.any()
    ]
    figure = style.figure(traces, 240, xaxis={"visible": dated})
    margin = np.array([-30, 30])
    ends = (
        timestamps(np.array([np.nanmin(days), np.nanmax(days)]) + margin)
        if dated
        else [0, len(rows) + 1]
    )
    for level, name in (
        ((baseline.limits.utl, "background UTL"), (baseline.lower, "lower limit"))
        if baseline
        else ()
    ):
        _level(figure, list(ends), level, name, style.GREY, "dash")
    _level(figure, list(ends), standard, "standard", style.ALERT, "dot")
    return _with_scale(figure, title)


def probability_plot(baseline: Baseline, title: str) -> go.Figure:
    """A straight run of dots fits the normal model, or on a log scale the lognormal one."""
    data = baseline.data
    scores = data.normal_scores if len(data.detected) else np.empty(0)
    step = len(scores) // MOST_DRAWN + 1
    dots = go.Scatter(
        x=scores[::-step],
        y=data.detected[::-step],
        mode="markers",
        name="detected in background",
        marker_color=style.MAIN,
    )
    figure = style.figure(dots, 290, xaxis={"title": "Normal score", "zeroline": False})
    _level(
        figure,
        [scores.min(initial=-2), scores.max(initial=2)],
        baseline.limits.utl,
        "UTL",
        style.GREY,
        "dash",
    )
    return _with_scale(
        figure,
        title,
        True if baseline.limits.model == "lognormal" else False if baseline.limits.model else None,
    )
