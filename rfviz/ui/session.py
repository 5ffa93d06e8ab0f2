"""Finds the workspace of the visitor whose page is being drawn."""

import streamlit as st
from streamlit import runtime
from streamlit.runtime.scriptrunner import get_script_run_ctx

from rfviz.pipeline import Analysis
from rfviz.ui.workspace import Workspace


def workspace() -> Workspace:
    if "workspace" not in st.session_state:
        st.session_state["workspace"] = Workspace()
        context = get_script_run_ctx()
        if context and runtime.exists():
            server, session_id = runtime.get_instance(), context.session_id
            st.session_state["workspace"].is_watched = lambda: server.is_active_session(session_id)
    return st.session_state["workspace"]


def analysis() -> Analysis:
    """For code that runs only once a page's guard has passed."""
    current = workspace().analysis
    assert current
    return current
