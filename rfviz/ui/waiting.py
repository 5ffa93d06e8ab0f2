"""Starting the stages that a page needs, and showing their progress."""

from typing import Any

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from rfviz import text
from rfviz.analysis import stages
from rfviz.analysis.settings import USUAL_MAX_K
from rfviz.analysis.staging import Stage
from rfviz.errors import UnmatchedError
from rfviz.ui.jobs import Job
from rfviz.ui.navigation import update_sidebar
from rfviz.ui.session import analysis, workspace
from rfviz.ui.widgets import plain

QUICK_SECONDS = 0.8  # work that ends sooner shows no progress bar
HEAD_START_CELLS = 2_000_000  # on a larger table it would slow the page that is being read


def _is_small() -> bool:
    used = analysis().get(stages.in_use)
    return len(used.rows) * len(used.columns) <= HEAD_START_CELLS


def head_start(stage: Stage[Any]) -> None:
    """Start work that is likely to be asked for, while the analyst is reading."""
    if not is_started(stage) and _is_small():
        workspace().start(stage)


def head_start_each_k(*wanted: Stage[Any]) -> None:
    """Compute the stages for the other numbers of clusters too, the nearest first, and once."""
    work = workspace()
    current = analysis()
    if _is_small() and work.view.get("each k") != (key := current.key(stages.partitions)):
        work.view["each k"] = key
        k = current.get(stages.clustering).k
        nearest = sorted(current.offered_ks, key=lambda other: abs(other - k))[:USUAL_MAX_K]
        work.jobs.append(Job(current, wanted, work.is_watched, list(map(current.with_k, nearest))))


def need(*wanted: Stage[Any]) -> None:
    """Stop the page here until the stages are computed."""
    if not ready(*wanted):
        st.session_state["touched"] = None  # the browser forgets the widgets that are not reached
        update_sidebar()
        st.stop()


def is_started(stage: Stage[Any]) -> bool:
    return analysis().has(stage) or workspace().job_for(stage) is not None


def check_stability(slot: DeltaGenerator) -> None:
    """Compute the stability and redraw. It ends a page, so that the clusters come first."""
    if analysis().known_stability is None or not analysis().has(stages.resamples):
        with slot:
            if ready(stages.resamples, stages.stability):
                st.rerun()


def on_request(label: str, *wanted: Stage[Any]) -> bool:
    """Return whether the stages are computed. Until they are started, offer a button for it."""
    if is_started(wanted[0]):
        return ready(*wanted)
    st.button(label, type="primary", on_click=workspace().start, args=wanted)
    return False


def ready(*wanted: Stage[Any]) -> bool:
    """Return whether the stages are computed. If not, start them and show their progress."""
    work = workspace()
    current = analysis()
    slot = st.empty()
    while pending := [stage for stage in wanted if not current.has(stage)]:
        if not work.job_for(pending[0]):
            work.start(*pending)
        if not (job := work.job_for(pending[0])):
            st.rerun()  # a newer run of the page has changed the analysis meanwhile
        awaited = [stage for stage in pending if job.serves(current, stage)]
        job.wait_for(awaited, QUICK_SECONDS)
        if job.running and not all(map(current.has, awaited)):
            with slot.container():
                _progress(job, awaited)
            return False
        if not current.has(pending[0]):
            with slot.container():
                if isinstance(job.refusal, UnmatchedError):  # a question, and no failure
                    st.info(plain(job.refusal))
                    return False
                if job.error:
                    st.error(plain(job.error))
                else:
                    st.info("Stopped before it finished.")
                again = f"again {pending[0]}"
                st.button("Try again", key=again, on_click=work.start, args=job.stages)
            return False
    return True


@st.fragment(run_every=0.4)
def _progress(job: Job, wanted: list[Stage[Any]]) -> None:
    if not job.running or all(map(job.analysis.has, wanted)):
        st.rerun()
    left = job.seconds_left
    wait = "" if left is None else f", about {text.duration(left)} left"
    with st.container(horizontal=True, vertical_alignment="bottom"):
        st.progress(min(job.share, 1.0), f"{job.step}{wait}…")
        st.button("Cancel", key=f"cancel {wanted[0]}", on_click=job.stop)
