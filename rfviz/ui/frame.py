"""What every page has: the sidebar, its guards, progress, and the link to the next page."""

from dataclasses import dataclass
from typing import Literal

import plotly.graph_objects as go
import streamlit as st

from rfviz import text
from rfviz.costs import WORTH_SAYING_SECONDS
from rfviz.pipeline import Analysis
from rfviz.project import save_project
from rfviz.ui.jobs import Job
from rfviz.ui.session import resume, workspace
from rfviz.ui.widgets import chart, download, plain

QUICK_SECONDS = 0.8  # work that ends sooner shows no progress bar
ALL_THE_WAY = ("forest", "mds", "structure", "suggestion", "clustering")


@dataclass(frozen=True)
class Page:
    path: str
    question: str
    done_with: str  # the stage whose result ticks the page off


PAGES = {
    "Data": Page("pages/data.py", "What did I load, and which columns count?", "selection"),
    "Missing values": Page(
        "pages/missing_values.py", "What is missing, and how well was it filled?", "imputation"
    ),
    "Forest": Page(
        "pages/forest.py", "Did the forests learn anything, and are there enough trees?", "forest"
    ),
    "Proximity": Page("pages/proximity.py", "Which rows resemble each other?", "mds"),
    "Clusters": Page(
        "pages/clusters.py", "Are there groups, how many, and do they hold?", "clustering"
    ),
    "Profiles": Page("pages/profiles.py", "What is each group, in the data's own units?", "rules"),
    "New rows": Page(
        "pages/new_rows.py", "Where do new samples belong, and is any unusual?", "assignment"
    ),
    "Report": Page("pages/report.py", "What do I hand over?", "stability"),
}


def page(title: str) -> None:
    """Starts every page: a deep link does not run app.py first."""
    st.set_page_config(f"{title} · rfviz", "🌲", layout="wide", initial_sidebar_state=230)
    st.session_state["page"] = title
    st.sidebar.markdown("## rfviz", anchors=False)
    st.session_state["sidebar"] = st.sidebar.empty()
    draw_sidebar()
    with st.sidebar:
        _save_button()
        resume()
    with st.container(horizontal=True, vertical_alignment="bottom"):
        st.title(title, anchor=False, width="content")
        st.caption(PAGES[title].question)
    notice, work = st.container(), workspace()  # always there, so that nothing below shifts
    if work.refusal:
        notice.error(plain(f"{work.refusal} Nothing was changed."))
        work.refusal = None


def draw_sidebar() -> None:
    """Called again whenever a page has changed what is done."""
    analysis = workspace().analysis
    with st.session_state["sidebar"].container():
        done = [bool(analysis and analysis.has(target.done_with)) for target in PAGES.values()]
        following = max((i + 1 for i, is_done in enumerate(done) if is_done), default=0)
        for i, (title, target) in enumerate(PAGES.items()):
            waiting = "arrow_circle_right" if i == following else "radio_button_unchecked"
            icon = "check_circle" if done[i] else waiting
            st.page_link(target.path, label=title, icon=f":material/{icon}:", width="stretch")
        if analysis:
            selection = analysis.get("selection")
            rows, columns = len(selection.rows), len(selection.named("use"))
            st.caption(
                f"**{plain(analysis.data.name)}**  \n"
                f"{text.count(rows, 'row')} × {text.count(columns, 'column')}"
            )


def _save_button() -> None:
    """Shown once there are forests; saving computes whatever is left."""
    work, slot = workspace(), st.container()
    analysis = work.analysis
    if analysis and analysis.has("forest"):
        with slot:
            download(
                "Save analysis", "analysis.rfviz", lambda: save_project(analysis), width="stretch"
            )
            st.caption("The saved file contains all your rows.")


def expected_wait(stage: Literal["imputation", "clustering"]) -> None:
    """Said before a long run is started."""
    analysis = workspace().analysis
    if analysis and (seconds := analysis.expected_seconds(stage)) >= WORTH_SAYING_SECONDS:
        st.caption(f"This takes about {text.duration(seconds)}.", width="content")


def preload_charts() -> None:
    """The browser takes seconds to load Plotly, so let it do so while the analyst is reading."""
    with st.sidebar.container(key="preload"):
        st.html(
            "<style>.st-key-preload { visibility: hidden; height: 0; overflow: hidden }</style>"
        )
        chart(go.Figure(go.Scatter(x=[0], y=[0]), {"height": 10}), "preloaded")


def caution(analysis: Analysis) -> None:
    """Every page after the verdict repeats it, unless it is that there are groups."""
    if sentence := analysis.get("structure").caution:
        st.markdown(f":orange[:material/info:] {plain(sentence)}")


def link(title: str, label: str | None = None) -> None:
    st.page_link(
        PAGES[title].path, label=label or f"Go to {title}", icon=":material/arrow_forward:"
    )


def next_step() -> None:
    titles = list(PAGES)
    following = titles[titles.index(st.session_state["page"]) + 1]
    st.divider()
    link(following, f"**Next: {following}.** {PAGES[following].question}")


def require_table() -> Analysis:
    analysis = workspace().analysis
    if analysis is None:
        st.info("This page needs a table. Upload a file or pick an example first.")
        link("Data")
        st.stop()
    return analysis


def require_forest() -> Analysis:
    analysis = require_table()
    if not (analysis.has("forest") or workspace().job_for("forest")):
        st.info("This page needs forests, and none have been grown for the present settings.")
        with st.container(horizontal=True, vertical_alignment="center"):
            st.button("Grow them now", type="primary", on_click=workspace().start, args=ALL_THE_WAY)
            expected_wait("clustering")
            link("Forest", "Choose the settings on the Forest page")
        st.stop()
    need("forest")
    return analysis


def need(*stages: str) -> None:
    """Stop the page here until the stages are computed."""
    if not ready(*stages):
        st.stop()


def on_request(label: str, *stages: str, primary: bool = True) -> bool:
    """Like `ready`, for work that starts only when the user asks."""
    work = workspace()
    assert work.analysis
    if work.analysis.has(stages[0]) or work.job_for(stages[0]):
        return ready(*stages)
    st.button(label, type="primary" if primary else "secondary", on_click=work.start, args=stages)
    return False


def ready(*stages: str) -> bool:
    """Whether the stages are computed. If not, starts them and shows their progress."""
    work, slot = workspace(), st.container()
    assert work.analysis
    while pending := [stage for stage in stages if not work.analysis.has(stage)]:
        if not work.job_for(pending[0]):
            work.start(*pending)
        job = work.job_for(pending[0])
        assert job
        awaited = [stage for stage in pending if job.serves(work.analysis, stage)]
        job.wait_for(awaited, QUICK_SECONDS)
        if job.running and not all(map(work.analysis.has, awaited)):
            with slot:
                _progress(job, awaited)
            return False
        if not work.analysis.has(pending[0]):
            if job.error:
                slot.error(plain(job.error))
            else:
                slot.info("Stopped before it finished.")
            slot.button(
                "Try again", key=f"again {pending[0]}", on_click=work.start, args=job.stages
            )
            return False
        draw_sidebar()
    return True


@st.fragment(run_every=0.4)
def _progress(job: Job, stages: list[str]) -> None:
    if not job.running or all(map(job.analysis.has, stages)):
        st.rerun()
    left = job.seconds_left
    wait = "" if left is None else f", about {text.duration(left)} left"
    with st.container(horizontal=True, vertical_alignment="bottom"):
        st.progress(min(job.share, 1.0), f"{job.step}{wait}…")
        st.button("Cancel", key=f"cancel {stages[0]}", on_click=job.stop)
