"""Sites on the ground, and their clusters through time."""

from collections.abc import Sequence

import numpy as np
import plotly.graph_objects as go

from rfviz.fields.water.figures.series import MOST_DRAWN, spans_decades
from rfviz.fields.water.monitoring.places import Places
from rfviz.fields.water.monitoring.sites import AFFECTED, BACKGROUND, CHECK, TOO_LITTLE, Sites
from rfviz.present.figures import style
from rfviz.table.table import BELOW, Column, timestamps

# Shapes too, for print and for colour-blind readers.
STATUS_LOOKS = {
    AFFECTED: (style.ALERT, "triangle-up"),
    CHECK: (style.ACCENT, "diamond"),
    BACKGROUND: (style.MAIN, "circle"),
    TOO_LITTLE: (style.GREY, "circle-open"),
}
MOST_HISTORIES = 55
_MOST_LABELS = 45
_LONGEST_LABEL = 16  # letters
_LETTER_WIDTH = 6.5  # pixels, as are the next two
_LINE_HEIGHT = 14
_MAP_HEIGHT = 470
_DECORATION = {"hoverinfo": "skip", "showlegend": False}


def _map(places: Places, sites: Sites, names: np.ndarray, dots: list[go.Scatter]) -> go.Figure:
    """Draw the dots to true scale on plain axes, as map tiles would give their place away."""
    x, y = places.offsets
    span = max(np.nanmax(x) - np.nanmin(x), np.nanmax(y) - np.nanmin(y)) or 1.0
    pixels = (_MAP_HEIGHT - 90) / (1.2 * span)  # in one unit of the ground
    order = sites.table.index.to_numpy()
    named = _labelled(x * pixels, y * pixels, names, order[places.known[order]][:MOST_DRAWN])
    look = {"mode": "text", "textposition": "top center", "textfont_size": 10, **_DECORATION}
    words = style.plain_all(names[named], _LONGEST_LABEL)
    labels = go.Scatter(x=x[named], y=y[named] + 0.012 * span, text=words, **look)
    bar = _scale_bar(np.nanmin(x), np.nanmin(y) - 0.07 * span, span / 4, places.unit)
    return style.to_scale([*dots, labels, bar], _MAP_HEIGHT)


def _scale_bar(left: float, y: float, longest: float, unit: str) -> go.Scatter:
    power = 10 ** np.floor(np.log10(longest))
    length = max(step * power for step in (1, 2, 5) if step * power <= longest)
    in_km = unit == "m" and length >= 1000
    words = f"{length / 1000:g} km" if in_km else f"{length:,g} {unit or 'map units'}"
    return go.Scatter(
        x=[left, left + length],
        y=[y] * 2,
        text=["", f"  {style.plain(words)}   ↑ north"],
        mode="lines+text",
        textposition="middle right",
        line={"color": style.GREY, "width": 4},
        cliponaxis=False,
        **_DECORATION,
    )


def _labelled(x: np.ndarray, y: np.ndarray, names: np.ndarray, order: np.ndarray) -> list[int]:
    """Return the sites whose names, taken in `order`, cover no earlier name."""
    half = np.array([min(len(name), _LONGEST_LABEL) for name in names]) * _LETTER_WIDTH / 2
    named: list[int] = []
    for i in order:
        beside = np.abs(x[named] - x[i]) > half[named] + half[i]
        if len(named) < _MOST_LABELS and (beside | (np.abs(y[named] - y[i]) > _LINE_HEIGHT)).all():
            named.append(i)
    return named


def _dots(
    places: Places, sites: np.ndarray, names: np.ndarray, name: str, **marker: object
) -> go.Scatter:
    sites = sites[places.known[sites]][:MOST_DRAWN]
    x, y = places.offsets
    hover = style.plain_all(names[sites], 50)
    size = 11 if len(x) < 300 else 6
    return style.named_dots(x[sites], y[sites], name, hover, size=size, **marker)


def by_status(places: Places, sites: Sites, names: np.ndarray) -> go.Figure:
    dots = [
        _dots(places, members, names, f"{status} ({len(members):,})", color=colour, symbol=symbol)
        for status, (colour, symbol) in reversed(STATUS_LOOKS.items())
        if len(members := sites.table.index[sites.table["status"] == status].to_numpy())
    ]
    return _map(places, sites, names, dots).update_layout(legend_traceorder="reversed")


def by_cluster(
    places: Places, sites: Sites, names: np.ndarray, clusters: Sequence[str]
) -> go.Figure:
    order = sites.table.index.to_numpy()
    numbers = sites.table["cluster"].fillna(0).to_numpy(int)
    dots = [
        _dots(places, order[numbers == i + 1], names, name, color=style.colour(i))
        for i, name in enumerate(clusters)
    ]
    dots.append(_dots(places, order[numbers == 0], names, "no cluster", **style.HOLLOW))
    return _map(places, sites, names, dots)


def by_analyte(places: Places, sites: Sites, column: Column, title: str) -> go.Figure:
    """Map each site's latest result."""
    last = sites.samples.latest(~column.missing)
    names = sites.samples.site_names
    hover = names + ": " + np.array(column.shown(last), dtype=object)
    values = np.where(last < 0, np.nan, column.values[last])
    below = (last >= 0) & (column.censored[last] == BELOW)
    detected = np.flatnonzero(~below & np.isfinite(values) & places.known)[:MOST_DRAWN]
    shades = values[detected]
    colorbar: dict[str, object] = {"thickness": 14}
    if spans_decades(shades):
        ticks = style.log_ticks(shades)
        colorbar |= {**ticks, "tickvals": np.log10(ticks["tickvals"])}
        shades = np.log10(shades)
    marker = {"color": shades, "colorscale": style.SHADES, "colorbar": colorbar}
    dots = [
        _dots(places, np.flatnonzero(below), hover, "not detected", **style.HOLLOW),
        _dots(places, detected, hover, f"{title}, latest", **marker),
    ]
    return _map(places, sites, names, dots)


def history(sites: Sites, names: np.ndarray, clusters: Sequence[str]) -> go.Figure:
    """Draw a square for each sample in its cluster's colour, with the most urgent site on top."""
    statuses = sites.table["status"].head(MOST_HISTORIES)
    x = timestamps(sites.samples.days)
    y = statuses.index.get_indexer(sites.samples.sites)  # -1 for a site that is not drawn
    product = sites.samples.has_product
    kinds = [
        ((sites.labels < 0) & ~product, "too few results", style.GREY, "line-ns-open"),
        *((sites.labels == i, name, style.colour(i), "square") for i, name in enumerate(clusters)),
        (product, "free product", style.ALERT, "triangle-up"),
    ]
    traces = []
    for marked, name, colour, symbol in kinds:
        if (shown := marked & (y >= 0)).any():
            marker = {"color": colour, "size": 9, "symbol": symbol}
            hover = {"name": style.plain(name, 40), "hovertemplate": "%{y}, %{x|%Y-%m-%d}"}
            traces.append(style.dots(x[shown], y[shown], marker, **hover))
    titles = [f"{names[site]} · {status}" for site, status in statuses.items()]
    figure = style.row_figure(traces, titles, 15, 40, showlegend=True)
    return figure.update_yaxes(showgrid=True, tickfont_size=11)
