"""One analyte against its background: through time at a site, and in the background itself.

The series are plain dictionaries, since a report holds hundreds and Plotly checks each slowly.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import plotly.graph_objects as go

from rfviz import text
from rfviz.fields.water.monitoring.background import Baseline
from rfviz.fields.water.monitoring.contrast import is_two_sided
from rfviz.fields.water.monitoring.sites import Sites
from rfviz.present.figures import style
from rfviz.table.table import BELOW, Column, timestamps

MOST_DRAWN = 5_000
_MARGIN_DAYS = 45
_NEAR = 3  # times the highest result; a standard drawn beyond that would flatten the results
_MOST_TICKS = 7  # of a small chart, counting those beyond its ends


@dataclass(frozen=True, eq=False)
class Panel:
    """One analyte at one site."""

    sites: Sites
    site: int
    column: Column
    title: str


def spans_decades(values: np.ndarray) -> bool:
    return bool(len(values) and 0 < values.min() < values.max() / 30)


def _limit_line(
    x: list[Any], level: float, name: str, colour: str, dash: str
) -> list[dict[str, Any]]:
    """Return a horizontal line at `level`, or no trace if that is not finite."""
    line = {"color": colour, "dash": dash, "width": 1.5}
    trace = {"x": x, "y": [float(level)] * 2, "mode": "lines", "line": line, "hoverinfo": "name"}
    return [{**trace, "name": f"{name} {text.number(level)}"}] if np.isfinite(level) else []


def _scale(traces: Sequence[dict[str, Any]], log: bool | None = None) -> dict[str, Any]:
    values = np.array([y for trace in traces for y in trace["y"]], float)
    is_log = spans_decades(values) if log is None else log
    return {"type": "log", **style.log_ticks(values)} if is_log else {}


def _traces(panel: Panel) -> tuple[list[dict[str, Any]], dict[str, Any]]:
    """Return the panel's traces, and its time axis."""
    span = slice(*np.searchsorted(panel.sites.samples.sites, [panel.site, panel.site + 1]))
    days = panel.sites.samples.days[span]
    values = panel.column.values[span]
    below = panel.column.censored[span] == BELOW
    known = np.isfinite(values)
    x: np.ndarray = np.arange(len(days)) + 1
    ends = np.array([0, len(days) + 1])
    if is_dated := not np.isnan(days).all():
        known &= ~np.isnan(days)
        ends = np.array([np.nanmin(days) - _MARGIN_DAYS, np.nanmax(days) + _MARGIN_DAYS])
        x, ends = (np.datetime_as_string(timestamps(when), "D") for when in (days, ends))
    traces = [
        {
            "x": x[shown].tolist(),
            "y": values[shown].tolist(),
            "name": name,
            "mode": mode,
            "line": {"color": style.MAIN, "width": 1.5},
            "marker": {"symbol": symbol, "size": 7, "color": style.MAIN},
        }
        for shown, name, mode, symbol in (
            (known & ~below, "detected", "lines+markers", "circle"),
            (known & below, "not detected, at its limit", "markers", "triangle-down-open"),
        )
        if shown.any()
    ]
    if baseline := panel.sites.background.by_name.get(panel.column.name):
        extremes = ("highest background", "lowest background")
        names = ("background UTL", "lower limit") if baseline.has_limit else extremes
        for level, name in zip(baseline.bounds, names, strict=True):
            traces += _limit_line(ends.tolist(), level, name, style.GREY, "dash")
    standard = panel.sites.standards.of(panel.column.name)
    for level in (x for x in standard if x < _NEAR * values[known].max(initial=0)):
        traces += _limit_line(ends.tolist(), level, "standard", style.ALERT, "dot")
    return traces, {"visible": is_dated, "range": ends.tolist()}


def series(panel: Panel) -> go.Figure:
    traces, xaxis = _traces(panel)
    yaxis = {"title": style.plain(panel.title, 40), **_scale(traces)}
    return style.figure(traces, 240, xaxis=xaxis, yaxis=yaxis, showlegend=True)


def side_by_side(panels: Sequence[Panel], n_places: int) -> dict[str, Any]:
    """Return a low row of small series, as Plotly's JSON."""
    data = []
    titles = []
    layout: dict[str, Any] = {"height": 125, "margin": {"l": 0, "r": 14, "t": 18, "b": 22}}
    small = {"tickfont": {"size": 9}, "nticks": 4, "fixedrange": True, "tickangle": 0}
    for i, panel in enumerate(panels):
        traces, xaxis = _traces(panel)
        linear = {"rangemode": "normal" if is_two_sided(panel.column) else "tozero"}
        yaxis = _scale(traces) or linear
        for ticks in {"tickvals", "ticktext"} & set(yaxis):
            yaxis[ticks] = yaxis[ticks][:: len(yaxis[ticks]) // _MOST_TICKS + 1]
        n = str(i + 1) if i else ""
        domain = [(i + 0.2) / n_places, (i + 1) / n_places]
        data += [{**trace, "xaxis": f"x{n}", "yaxis": f"y{n}"} for trace in traces]
        layout[f"xaxis{n}"] = {**xaxis, **small, "domain": domain, "anchor": f"y{n}"}
        layout[f"yaxis{n}"] = {**yaxis, **small, "anchor": f"x{n}"}
        title = {"text": style.plain(panel.title, 34), "font": {"size": 10}}
        titles.append({**style.PANEL_TITLE, **title, "x": domain[0]})
    return {"data": data, "layout": {**layout, "annotations": titles, "showlegend": False}}


def probability_plot(baseline: Baseline, title: str) -> go.Figure:
    """Draw the normal probability plot. On a log scale, a straight run is lognormal."""
    detected = baseline.data.detected
    scores = baseline.data.normal_scores if len(detected) else np.empty(0)
    step = len(scores) // MOST_DRAWN + 1
    look = {"mode": "markers", "marker": {"color": style.MAIN}}
    dots = {"x": scores[::-step], "y": detected[::-step], "name": "detected in background", **look}
    ends = [scores.min(initial=-2), scores.max(initial=2)]
    traces = [dots, *_limit_line(ends, baseline.limits.utl, "UTL", style.GREY, "dash")]
    is_log = baseline.limits.model == "lognormal" if baseline.limits.model else None
    yaxis = {"title": style.plain(title, 40), **_scale(traces, is_log)}
    xaxis = {"title": "Normal score", "zeroline": False}
    return style.figure(traces, 290, xaxis=xaxis, yaxis=yaxis, showlegend=True)
