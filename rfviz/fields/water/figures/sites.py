"""Sites on the ground, and their clusters through time."""

from collections.abc import Sequence

import numpy as np
import plotly.graph_objects as go

from rfviz.fields.water.figures.series import MOST_DRAWN, wants_log
from rfviz.fields.water.monitoring.places import Places
from rfviz.fields.water.monitoring.sites import STATUSES, Sites
from rfviz.present.figures import style
from rfviz.present.figures.distributions import log_ticks
from rfviz.table.table import BELOW, Column, timestamps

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
MOST_NAMED, MOST_HISTORIES = 45, 55
_LETTER, _LINE, _LONGEST_NAME = 6.5, 14, 16  # pixels, pixels and letters


def _map(
    places: Places,
    traces: list[go.Scatter],
    names: np.ndarray,
    order: np.ndarray,
    height: int,
) -> go.Figure:
    """To true scale, on plain axes: map tiles would tell their server where the sites are."""
    x, y = places.offsets
    span = max(np.nanmax(x) - np.nanmin(x), np.nanmax(y) - np.nanmin(y)) or 1.0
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
    places: Places, sites: np.ndarray, names: np.ndarray, name: str, **marker: object
) -> go.Scatter:
    sites = sites[places.known[sites]][:MOST_DRAWN]
    x, y = places.offsets
    return go.Scatter(
        x=x[sites],
        y=y[sites],
        text=style.plain_all(names[sites], 50),
        name=style.plain(name, 40),
        mode="markers",
        marker={"size": 11 if len(x) < 300 else 6, **marker},
        hoverinfo="text+name",
    )


def by_status(places: Places, sites: Sites, names: np.ndarray, height: int = 470) -> go.Figure:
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


def by_analyte(places: Places, sites: Sites, column: Column, title: str) -> go.Figure:
    last, names = sites.samples.latest(~column.missing), sites.samples.site_names
    hover = np.array(
        [f"{n}: {v}" for n, v in zip(names, column.shown(last), strict=True)], dtype=object
    )
    values, below = column.values[last], column.censored[last] == BELOW
    detected = np.flatnonzero((last >= 0) & ~below & np.isfinite(values) & places.known)[
        :MOST_DRAWN
    ]
    own = values[detected]
    log = wants_log(own)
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


def history(sites: Sites, names: np.ndarray, clusters: Sequence[str]) -> go.Figure:
    """A square for each sample, in its cluster's colour. The most urgent sites are at the top."""
    samples, order = sites.samples, sites.table.index.to_numpy()[:MOST_HISTORIES]
    line = np.full(len(samples.site_names), -1)
    line[order] = np.arange(len(order))
    y, x = line[samples.sites], timestamps(samples.days)
    product = np.zeros(len(y), bool)
    if samples.product:
        product = (samples.product.values > 0) & (samples.product.censored != BELOW)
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
            marker={"color": colour, "size": 9, "symbol": symbol},
            hovertemplate="%{y}, %{x|%Y-%m-%d}",
        )
        for marked, name, colour, symbol in kinds
        if (shown := marked & (y >= 0)).any()
    ]
    statuses = sites.table["status"]
    titles = [f"{names[site]} · {statuses[site]}" for site in order]
    return style.figure(
        traces,
        style.height_for(len(order), 15),
        yaxis={**style.rows_axis(titles, 40), "showgrid": True, "tickfont_size": 11},
        showlegend=True,
    )
