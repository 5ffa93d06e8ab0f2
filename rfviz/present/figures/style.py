"""Colours, layout and escaping shared by every figure."""

import html
from collections.abc import Iterable
from importlib.resources import files
from typing import Any

import plotly.graph_objects as go

# From Okabe and Ito's and Paul Tol's colour-blind-safe sets: those that show on white and black.
PALETTE = (
    "#0072B2", "#E69F00", "#009E73", "#CC79A7", "#56B4E9",
    "#D55E00", "#999933", "#AA4499", "#44AA99", "#8C8C8C",
)  # fmt: skip
SYMBOLS = ("circle", "square", "diamond")  # tell clusters apart once the colours repeat
MAIN, ACCENT, GREY = "#2A8AB0", "#E69F00", "#8C8C8C"
ALERT, INK = "#D7263D", "#1F2933"
FAINT = "rgba(140,140,140,0.14)"
SHADES = ("#414487", "#2A788E", "#22A884", "#7AD151", "#E8D21D")  # viridis less its extremes
BLUES = [(0, "#F3F7FA"), (0.35, "#8FC1DE"), (0.7, "#2273AE"), (1, "#0A2F5C")]
DIVERGING = [(0, "#74A9D8"), (0.5, "#F4F4F4"), (1, "#F0A04B")]  # light enough for dark text
# Plotly's default toolbar has a button that uploads the chart, with its data, to Plotly's cloud.
CONFIG = {
    "showSendToCloud": False,
    "displaylogo": False,
}
SAVE_BUTTONS = files("rfviz.present.figures").joinpath("saving.js").read_text("utf-8")


def toolbar(figure: go.Figure, selecting: bool) -> dict[str, Any]:
    """CONFIG with only the buttons that are of use. SAVE_BUTTONS adds two."""
    if any(trace.type == "scatter3d" for trace in figure.data):
        tools = ["zoom3d", "pan3d", "tableRotation", "resetCameraLastSave3d"]
    else:
        tools = ["zoom2d", "pan2d", *(["lasso2d", "select2d"] if selecting else []), "resetScale2d"]
    return {**CONFIG, "modeBarButtons": [tools]}


def colour(cluster: int) -> str:
    return PALETTE[cluster % len(PALETTE)]


def steps(k: int, axis: str) -> dict[str, Any]:
    """Colours cluster numbers on the colour axis of a marker ("c") or a heatmap ("z")."""
    scale = [((i + end) / k, colour(i)) for i in range(k) for end in (0, 1)]
    return {"colorscale": scale, f"{axis}min": -0.5, f"{axis}max": k - 0.5, "showscale": False}


def translucent(hex_colour: str, opacity: float) -> str:
    red, green, blue = bytes.fromhex(hex_colour[1:])
    return f"rgba({red},{green},{blue},{opacity})"


def plain(text: object, most: int = 80) -> str:
    """Users' text, cut to `most` characters, in a form that Plotly shows and does not interpret."""
    words = " ".join(str(text).split())
    if len(words) > most:  # the end is often what tells two long names apart
        words = f"{words[: most - most // 3 - 1]}…{words[-(most // 3) :]}"
    return html.escape(words, quote=False).replace("%", "&#37;").replace("$", "&#36;")


def plain_all(texts: Iterable[object], most: int = 80) -> list[str]:
    return [plain(text, most) for text in texts]


def named_axis(names: Iterable[object], most: int = 34, **options: Any) -> dict[str, Any]:
    """An axis of positions 0, 1, … labelled with `names`, which may repeat or look like numbers."""
    labels = plain_all(names, most)
    ticks = {"tickmode": "array", "tickvals": list(range(len(labels))), "ticktext": labels}
    return {**ticks, "showgrid": False, "zeroline": False, **options}


def rows_axis(names: Iterable[object], most: int = 34) -> dict[str, Any]:
    """A `named_axis` that reads from the top down."""
    axis = named_axis(names, most)
    return {**axis, "range": [len(axis["tickvals"]) - 0.5, -0.5]}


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
