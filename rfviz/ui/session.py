"""Finds the workspace of the visitor whose page is being drawn."""

import threading
from collections.abc import Callable
from functools import cache

import streamlit as st
from streamlit import runtime
from streamlit.runtime.scriptrunner import get_script_run_ctx

from rfviz.pipeline import Analysis
from rfviz.ui.visitors import Visitors
from rfviz.ui.workspace import Workspace

# sessionStorage outlives a reload but belongs to one tab, and unlike a link it cannot be shared.
_SWAP_SECRET = """
export default function ({ data, setStateValue }) {
  const earlier = sessionStorage.getItem("rfviz");
  if (earlier && earlier !== data.secret && !data.settled) setStateValue("earlier", earlier);
  else sessionStorage.setItem("rfviz", data.secret);
}
"""


@cache
def _visitors() -> Visitors:
    visitors = Visitors()
    threading.Thread(target=visitors.sweep_forever, daemon=True).start()
    return visitors


def _connection() -> Callable[[], bool]:
    context = get_script_run_ctx()
    if not (context and runtime.exists()):
        return lambda: True
    server, session_id = runtime.get_instance(), context.session_id
    return lambda: server.is_active_session(session_id)


def workspace() -> Workspace:
    if "workspace" not in st.session_state:
        st.session_state["workspace"] = work = Workspace(is_watched=_connection())
        st.session_state["secret"] = _visitors().register(work, work.is_watched)
    return st.session_state["workspace"]


def resume() -> None:
    """After a reload, take over what this tab was working on."""
    work = workspace()

    def take_over() -> None:
        st.session_state["resumed"] = True
        earlier = _visitors().reclaim(str(st.session_state["tab"].get("earlier")))
        if earlier and work.analysis is None:
            work.continue_from(earlier)

    data = {"secret": st.session_state.get("secret"), "settled": "resumed" in st.session_state}
    swap = st.components.v2.component("rfviz_tab", js=_SWAP_SECRET)
    swap(data=data, key="tab", on_earlier_change=take_over, height=0)


def analysis() -> Analysis:
    """For code that runs only once a page's guard has passed."""
    current = workspace().analysis
    assert current
    return current
