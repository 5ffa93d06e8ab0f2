"""The workspace of the visitor whose page is being drawn."""

import threading
from asyncio import Future
from collections.abc import Callable
from functools import cache
from typing import cast

import streamlit as st
from streamlit import runtime
from streamlit.runtime.scriptrunner import get_script_run_ctx

from rfviz.analysis.pipeline import Analysis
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


def _connection() -> tuple[Callable[[], bool], Callable[[], None]]:
    """Return a test that this session's tab is still there, and a thread-safe way to end it."""
    context = get_script_run_ctx()
    if not (context and runtime.exists()):
        return lambda: True, lambda: None
    server = runtime.get_instance()

    def close() -> None:
        loop = cast("Future[None]", server.stopped).get_loop()
        loop.call_soon_threadsafe(server.close_session, context.session_id)

    return lambda: server.is_active_session(context.session_id), close


def workspace() -> Workspace:
    if "workspace" not in st.session_state:
        is_connected, close = _connection()
        st.session_state["workspace"] = work = Workspace(is_watched=is_connected)
        st.session_state["secret"] = _visitors().register(work, is_connected, close)
    return st.session_state["workspace"]


def resume() -> None:
    """Take over what this tab was working on before a reload."""
    work = workspace()

    def take_over() -> None:
        st.session_state["resumed"] = True
        earlier = _visitors().reclaim(str(st.session_state["tab"].get("earlier")))
        if earlier and work.analysis is None:
            work.continue_from(earlier)
        elif work.analysis is None:
            work.notice = (
                "rfviz was restarted, or this tab was away for long, so nothing is open. To go on "
                "with an analysis that you saved, upload its .rfviz file on the Data page."
            )

    data = {"secret": st.session_state.get("secret"), "settled": "resumed" in st.session_state}
    swap = st.components.v2.component("rfviz_tab", js=_SWAP_SECRET)
    swap(data=data, key="tab", on_earlier_change=take_over, height=0)


def analysis() -> Analysis:
    """Return the present analysis. A page's guard must have passed."""
    current = workspace().analysis
    assert current
    return current
