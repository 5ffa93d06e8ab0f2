"""A chart whose rows can be clicked and drawn around.

`st.plotly_chart` builds a chart anew whenever it changes, which loses the zoom and takes three
times as long, and it takes no click while its lasso is out.
"""

from collections.abc import Callable, Hashable
from importlib.resources import files
from typing import Any

import numpy as np
import plotly.graph_objects as go
import streamlit as st
from plotly.io.json import to_json_plotly

from rfviz.present.figures.style import toolbar
from rfviz.ui.widgets import chart_name, last_made, type_size

_SCRIPT = files("rfviz.ui").joinpath("linked.js").read_text("utf-8")
_CLEAR = "rgba(0,0,0,0)"


def _spec(figure: go.Figure, name: str, view: str) -> dict[str, Any]:
    content = figure.to_plotly_json()
    for trace, original in zip(content["data"], figure.data, strict=True):
        if trace.pop("customdata", None) is not None:
            trace["rows"] = original.customdata
    content["layout"] |= {
        "template": {},
        "meta": chart_name(name),
        "uirevision": view,
        "font": {"family": "Source Sans, sans-serif", "size": type_size()},
        "paper_bgcolor": _CLEAR,
        "plot_bgcolor": _CLEAR,
        "modebar": {"bgcolor": _CLEAR, "color": "#808495", "activecolor": "#2A8AB0"},
    }
    return {"figure": to_json_plotly(content), "config": toolbar(figure, selecting=True)}


def linked_chart(
    build: Callable[[], go.Figure],
    name: str,
    made_from: Hashable,
    view: str,
    picked: np.ndarray,
    on_event: Callable[[dict[str, Any]], None],
) -> None:
    """Draw the figure, which is built only if `made_from` changed. One `view` keeps its zoom."""
    mount = st.components.v2.component(
        "rfviz_linked", html='<div class="linked"></div>', js=_SCRIPT, isolate_styles=False
    )
    spec = last_made("figure", (made_from, type_size()), lambda: _spec(build(), name, view))
    with st.container(gap=None):
        mount(data=spec, key="figure")
        mount(
            data={"picked": picked.tolist()},
            key="picked",
            on_event_change=lambda: on_event(st.session_state["picked"]["event"] or {}),
            height=0,
        )
