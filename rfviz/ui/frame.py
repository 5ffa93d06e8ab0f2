"""How every page starts: its heading, and its guards against being visited too early."""

from collections.abc import Callable
from functools import wraps
from importlib.resources import files
from typing import Any

import plotly.graph_objects as go
import streamlit as st

from rfviz.analysis import stages
from rfviz.analysis.pipeline import Analysis
from rfviz.analysis.staging import Stage
from rfviz.core import compiled
from rfviz.present.figures.style import SAVE_BUTTONS
from rfviz.present.wording import verdict
from rfviz.ui.navigation import link, page_named, presented_pages, start_sidebar
from rfviz.ui.session import workspace
from rfviz.ui.waiting import is_started, need
from rfviz.ui.widgets import bar, flag, is_presenting, plain, remembered

_STYLE, _PRESENTING = (
    f"<style>{files('rfviz.ui').joinpath(name).read_text('utf-8')}</style>"
    for name in ("page.css", "presenting.css")
)
Draw = Callable[..., None]
_BLANK = go.Figure(go.Scatter(x=[0]), {"height": 10, "template": {}})


def page(title: str) -> None:
    """Start a page. Every page must, as a deep link does not run app.py first."""
    st.set_page_config(f"{title} · rfviz", "🌲", layout="wide", initial_sidebar_state=240)
    compiled.prepare()  # `streamlit run` has no earlier moment for it
    if st.session_state.get("page") != title:
        st.session_state.update(page=title, touched=None)
    start_sidebar()
    saving = f"{SAVE_BUTTONS}\nexport default function () {{ addSaveButtons(); }}"
    with st.sidebar:
        st.components.v2.component("rfviz_saving", js=saving)(key="saving", height=0)
        with st.container(key="preload"):  # Plotly takes seconds to load, and linked charts need it
            st.plotly_chart(_BLANK)
    work = workspace()
    has_results = bool(work.analysis and work.analysis.has(stages.forest))
    st.session_state["can present"] = can_present = has_results and page_named(title).is_presented
    st.html(_STYLE + _PRESENTING * is_presenting())
    with bar():
        st.title(title, anchor=False, width="content")
        st.caption(page_named(title).question, width="content")
        st.space("stretch")
        with bar(width="content"):
            for other in presented_pages() if is_presenting() else ():
                st.page_link(other.path, label=other.title)
        if can_present:
            remembered(st.toggle, "Present", "present", False)
    notice = st.container()  # always there, so that nothing below shifts
    if work.refusal:
        notice.error(plain(f"{work.refusal} Nothing was changed."))
        work.refusal = None
    if work.notice:
        notice.info(plain(work.notice))
        work.notice = None


def fragment(draw: Draw, *needed: Stage[Any]) -> Draw:
    """Return `draw` as a part that is redrawn alone, unless the rest of the page must follow."""

    @st.fragment
    @wraps(draw)
    def redraw(drawn_for: Analysis, *args: Any, **kwargs: Any) -> None:
        work = workspace()
        present = work.analysis
        assert present
        is_minor = present is drawn_for or (
            st.session_state["offers undoing"]
            and present.key(stages.forest) == drawn_for.key(stages.forest)
            and all(map(present.has, needed))
            and present.known_stability is not None
        )
        if work.refusal or work.notice or not is_minor:
            st.rerun()
        draw(present, *args, **kwargs)

    return redraw


def caution(analysis: Analysis) -> None:
    """Repeat the verdict on a later page, unless it is that there are groups."""
    if sentence := verdict.caution(analysis.get(stages.verdict)):
        flag(sentence)


def find_clusters() -> None:
    workspace().start(stages.forest, stages.main_map, stages.suggestion, stages.verdict)


def require_table() -> Analysis:
    work = workspace()
    if work.analysis is None or work.awaits_reshaping:
        st.info(
            "This page needs a table with one row per sample. Convert yours on the Data page first."
            if work.awaits_reshaping
            else "This page needs a table. Upload a file or pick an example first."
        )
        link("Data")
        st.stop()
    return work.analysis


def require_forest() -> Analysis:
    analysis = require_table()
    if not is_started(stages.forest):
        st.info("This page needs forests, and none have been grown for the present settings.")
        with bar():
            st.button("Grow them now", type="primary", on_click=find_clusters)
            link("Forest", "Choose the settings on the Forest page")
        st.stop()
    need(stages.forest)
    return analysis
