"""Getting a file in: an upload, an example, or the analysis before."""

import streamlit as st

from rfviz.data.examples import EXAMPLES
from rfviz.data.reading import EXTENSIONS
from rfviz.data.table import Source, Table
from rfviz.settings import Settings
from rfviz.ui.reading import reading_controls
from rfviz.ui.session import workspace
from rfviz.ui.widgets import plain


def chooser() -> None:
    work = workspace()

    def uploaded() -> None:
        if file := st.session_state["upload"]:
            work.offer(Source(file.name, file.getvalue()))

    st.file_uploader(
        "Upload a table (CSV, Excel, Parquet, SPSS, Stata…), or an analysis saved as .rfviz",
        [*EXTENSIONS, "rfviz"],
        key="upload",
        on_change=uploaded,
    )
    st.markdown("Or try an example:")
    for column, example in zip(st.columns(len(EXAMPLES), border=True), EXAMPLES, strict=True):
        column.button(
            example.title,
            width="stretch",
            on_click=lambda e=example: work.offer(e.source(), Settings(roles=e.roles)),
        )
        column.caption(example.description)


def other_files(table: Table) -> None:
    work = workspace()
    if work.previous:
        st.button(
            plain(f"Back to {work.previous.data.name}"),
            type="tertiary",
            icon=":material/undo:",
            help="Its clusters, names and notes are kept until you replace this analysis too.",
            key=f"back {id(work.previous)}",  # so that a double click does not go there and back
            on_click=work.go_back,
        )
    # A new key closes it.
    with (
        st.popover("Load another file", key=f"another {id(table)} {id(work.draft)}"),
        st.container(width=680),
    ):
        chooser()


def settle_draft() -> None:
    """Read a newly offered file, or say why it was refused."""
    work = workspace()
    if work.draft and not work.draft.error:
        with st.spinner(plain(f"Reading {work.draft.source.name}…"), show_time=True):
            work.try_draft()
        st.rerun()  # the sidebar was drawn for the analysis before
    if not work.draft:
        return
    kept = f" Your analysis of {work.analysis.data.name} is unchanged." if work.analysis else ""
    st.error(plain(f"{work.draft.error}{kept}"))
    if not work.draft.is_project:
        with st.expander("Try reading it another way"):
            reading_controls(None)
    st.button("Dismiss", on_click=setattr, args=(work, "draft", None))
