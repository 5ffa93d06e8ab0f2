"""Colours, layout, traces and escaping shared by every figure."""

import html
import re
import textwrap
from collections.abc import Collection, Iterable, Sequence
from importlib.resources import files
from typing import Any

import numpy as np
import plotly.graph_objects as go

from rfviz import text

# From Okabe and Ito's and Paul Tol's colour-blind-safe sets: those that show on white and black.
PALETTE = (
    "#0072B2", "#E69F00", "#009E73", "#CC79A7", "#56B4E9",
    "#D55E00", "#999933", "#AA4499", "#44AA99", "#8C8C8C",
)  # fmt: skip
SYMBOLS = ("circle", "square", "diamond")  # tell clusters apart once the colours repeat
MAIN = "#2A8AB0"
ACCENT = "#E69F00"
GREY = "#8C8C8C"
ALERT = "#D7263D"
INK = "#1F2933"
OTHERS = "#B8C0C8"  # on slides, as is the next
PLAIN = "#F6F8FA"
FAINT = "rgba(140,140,140,0.14)"
SHADES = ("#414487", "#2A788E", "#22A884", "#7AD151", "#E8D21D")  # viridis less its extremes
BLUES = [(0, "#F3F7FA"), (0.35, "#8FC1DE"), (0.7, "#2273AE"), (1, "#0A2F5C")]
DIVERGING = [(0, "#74A9D8"), (0.5, "#F4F4F4"), (1, "#F0A04B")]  # light enough for dark text
DOTTED = {"dash": "dot", "color": GREY}
HOLLOW: dict[str, Any] = {"color": GREY, "symbol": "circle-open"}
FIXED_AXIS = {"visible": False, "fixedrange": True}
CAPTION = {"xanchor": "left", "yanchor": "bottom", "showarrow": False}  # above and right of a point
PANEL_TITLE = {**CAPTION, "xref": "paper", "yref": "paper", "y": 1}
# Plotly's default toolbar has a button that uploads the chart, with its data, to Plotly's cloud.
CONFIG = {"showSendToCloud": False, "displaylogo": False}
SAVE_BUTTONS = files("rfviz.present.figures").joinpath("saving.js").read_text("utf-8")


def toolbar(figure: go.Figure, selecting: bool = False) -> dict[str, Any]:
    """Return CONFIG with only the buttons that are of use. SAVE_BUTTONS adds two."""
    if any(trace.type == "scatter3d" for trace in figure.data):
        tools = ["zoom3d", "pan3d", "tableRotation", "resetCameraLastSave3d"]
    else:
        tools = ["zoom2d", "pan2d", *(["lasso2d", "select2d"] if selecting else []), "resetScale2d"]
    return {**CONFIG, "modeBarButtons": [tools]}


def file_name(words: str) -> str:
    """Return what a chart is saved as. SAVE_BUTTONS finds it in the layout's `meta`."""
    return re.sub(r"\W+", "_", words).strip("_")[:100]


def colour(cluster: int) -> str:
    return PALETTE[cluster % len(PALETTE)]


def colours(k: int) -> list[str]:
    return [colour(i) for i in range(k)]


def discrete_scale(fills: Sequence[str], axis: str = "z") -> dict[str, Any]:
    """Return a scale that colours 0, 1, … with `fills`, for a heatmap ("z") or a marker ("c")."""
    scale = [((i + end) / len(fills), fill) for i, fill in enumerate(fills) for end in (0, 1)]
    return {"colorscale": scale, f"{axis}min": -0.5, f"{axis}max": len(fills) - 0.5}


def translucent(hex_colour: str, opacity: float) -> str:
    red, green, blue = bytes.fromhex(hex_colour[1:])
    return f"rgba({red},{green},{blue},{opacity})"


def shortened(value: object, most: int) -> str:
    """Cut text in the middle, since its end is often what tells two long names apart."""
    words = " ".join(str(value).split())
    return (
        f"{words[: most - most // 3 - 1]}…{words[-(most // 3) :]}" if len(words) > most else words
    )


def plain(value: object, most: int = 80) -> str:
    """Cut a user's text to `most` characters, and escape it so that Plotly only shows it."""
    escaped = html.escape(shortened(value, most), quote=False)
    return escaped.replace("%", "&#37;").replace("$", "&#36;")


def plain_all(texts: Iterable[object], most: int = 80) -> list[str]:
    return [plain(value, most) for value in texts]


def lines(words: str, width: int, most: int) -> list[str]:
    """Return text broken into at most so many lines, not yet escaped."""
    halves = words.replace(", ", ",\n", 1).splitlines()  # a suggested name breaks best there
    if len(words) > width >= max(map(len, halves)) and len(halves) <= most:
        return halves
    tries = (textwrap.wrap(shortened(words, n), width) for n in range(width * most, 2, -2))
    return next(broken for broken in tries if len(broken) <= most)


def wrapped(words: str, width: int, most: int) -> str:
    return "<br>".join(plain_all(lines(words, width, most)))


def boxed(escaped: str, edge: str, type_size: int) -> dict[str, Any]:
    """Return the look of a framed label, which can be read in either theme."""
    frame = {"bordercolor": edge, "borderwidth": 2, "borderpad": 2, "bgcolor": "white"}
    return {"text": escaped, "font": {"color": INK, "size": type_size}, **frame}


def named_axis(names: Iterable[object], most: int = 34, **options: Any) -> dict[str, Any]:
    """Return an axis that labels 0, 1, … with `names`, which may repeat or look like numbers."""
    labels = plain_all(names, most)
    ticks = {"tickmode": "array", "tickvals": list(range(len(labels))), "ticktext": labels}
    return {**ticks, "showgrid": False, "zeroline": False, **options}


def rows_axis(names: Collection[object], most: int = 34) -> dict[str, Any]:
    """Return a `named_axis` that reads from the top down."""
    return named_axis(names, most, range=[len(names) - 0.5, -0.5])


def log_ticks(values: np.ndarray) -> dict[str, Any]:
    """Return ticks for a log axis. Plotly's are a bare 2 and 5, or so many that they overlap."""
    low, high = np.log10([np.nanmin(values), np.nanmax(values)])
    steps = (1, 2, 5) if high - low < 2.5 else (1, 3) if high - low < 4 else (1,)
    powers = range(int(np.floor(low)), int(high) + 1, 1 + int(high - low) // 8)
    ticks = [step * 10.0**power for power in powers for step in steps]
    return {"tickvals": ticks, "ticktext": [text.number(tick) for tick in ticks]}


def dots(x: Any, y: Any, marker: dict[str, Any], **options: Any) -> go.Scatter:
    return go.Scatter(x=x, y=y, mode="markers", marker=marker, **options)


def named_dots(x: Any, y: Any, name: str, hover: list[str], **marker: Any) -> go.Scatter:
    """Return one group's dots. `hover` has each dot's text, already escaped."""
    return dots(x, y, marker, name=plain(name, 40), text=hover, hoverinfo="text+name")


def curve(x: Any, y: Any, hover: str, mode: str = "lines+markers", **options: Any) -> go.Scatter:
    """Return a chart's main line. `hover` is a template for the text of each point."""
    template = f"{hover}<extra></extra>"
    return go.Scatter(x=x, y=y, mode=mode, line_color=MAIN, hovertemplate=template, **options)


def guide(x: Any, y: Any, line: dict[str, Any], **options: Any) -> go.Scatter:
    """Return a line that shows nothing on hover."""
    return go.Scatter(x=x, y=y, mode="lines", line=line, hoverinfo="skip", **options)


def bars(x: Any, y: Any, hover: str, **options: Any) -> go.Bar:
    """Return upright bars, with `hover` as for a `curve`."""
    return go.Bar(x=x, y=y, marker_color=MAIN, hovertemplate=f"{hover}<extra></extra>", **options)


def row_bars(lengths: Any, fill: Any, **options: Any) -> go.Bar:
    """Return horizontal bars, for the rows of a `row_figure`."""
    return go.Bar(x=lengths, orientation="h", marker_color=fill, **options)


def legend_keys(names: list[str], fills: Sequence[str], size: int) -> list[go.Scatter]:
    """Return empty traces that put a heatmap's colours in the legend, under escaped `names`."""
    return [
        dots([None], [None], {"color": fill, "symbol": "square", "size": size}, name=name)
        for name, fill in zip(names, fills, strict=True)
    ]


def figure(traces: Any = None, height: int = 340, **layout: Any) -> go.Figure:
    base = {
        "height": height,
        "margin": {"l": 10, "r": 10, "t": 30, "b": 10},
        "legend": {
            "orientation": "h",
            "x": 0,
            "y": 0,
            "yref": "container",  # below, since the toolbar lies over the top
            "yanchor": "bottom",
            "traceorder": "normal",
        },
        "xaxis": {"automargin": True},
        "yaxis": {"automargin": True},
        "hoverlabel": {"namelength": -1},
    }
    return go.Figure(traces, base).update_layout(layout)


def height_for(n_rows: int, per_row: int = 24) -> int:
    return 110 + per_row * max(n_rows, 3)


def row_figure(
    traces: Any, names: Collection[object], per_row: int, most: int, **layout: Any
) -> go.Figure:
    """Return a figure with a row of `per_row` pixels for each name, cut to `most` characters."""
    return figure(traces, height_for(len(names), per_row), yaxis=rows_axis(names, most), **layout)


def to_scale(traces: Any, height: int, **layout: Any) -> go.Figure:
    """Return a figure with a legend, and hidden axes on which a unit is equally long."""
    yaxis = {"visible": False, "scaleanchor": "x"}
    return figure(traces, height, xaxis_visible=False, yaxis=yaxis, showlegend=True, **layout)
