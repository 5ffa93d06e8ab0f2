"""How every page starts: its heading, and its guards against being visited too early."""

import streamlit as st

from rfviz.analysis import stages
from rfviz.analysis.pipeline import Analysis
from rfviz.core import compiled
from rfviz.present.figures.style import SAVE_BUTTONS
from rfviz.present.wording import verdict
from rfviz.ui.navigation import link, page_named, start_sidebar
from rfviz.ui.session import workspace
from rfviz.ui.waiting import is_started, need
from rfviz.ui.widgets import bar, flag, plain

# What the theme cannot set. Captions explain the terms, and Streamlit's are too faint for that.
_STYLE = """<style>
[data-testid=stCaptionContainer] { opacity: 0.78 }
[data-testid=stMainBlockContainer] { padding-left: 3.5rem; padding-right: 3.5rem }
.st-key-notes ul { columns: 2; column-gap: 2rem }
.st-key-notes li { break-inside: avoid; margin-top: 0 }
.st-key-preload { visibility: hidden; height: 0; overflow: hidden }
</style>"""


def page(title: str) -> None:
    """Start a page. Every page must, as a deep link does not run app.py first."""
    st.set_page_config(f"{title} · rfviz", "🌲", layout="wide", initial_sidebar_state=240)
    st.html(_STYLE)
    compiled.prepare()  # `streamlit run` has no earlier moment for it
    if st.session_state.get("page") != title:
        st.session_state.update(page=title, touched=None)
    start_sidebar()
    saving = f"{SAVE_BUTTONS}\nexport default function () {{ addSaveButtons(); }}"
    with st.sidebar:
        st.components.v2.component("rfviz_saving", js=saving)(key="saving", height=0)
    with st.container(horizontal=True, vertical_alignment="bottom"):
        st.title(title, anchor=False, width="content")
        st.caption(page_named(title).question)
    work = workspace()
    notice = st.container()  # always there, so that nothing below shifts
    if work.refusal:
        notice.error(plain(f"{work.refusal} Nothing was changed."))
        work.refusal = None
    if work.notice:
        notice.info(plain(work.notice))
        work.notice = None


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
