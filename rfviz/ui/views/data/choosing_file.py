"""Getting a file in: an upload, an example, or the analysis before."""

import streamlit as st

from rfviz.analysis.project import save_project
from rfviz.analysis.settings import Settings
from rfviz.table.examples import all_examples
from rfviz.table.reading import EXTENSIONS
from rfviz.table.table import Source, Table
from rfviz.ui.history import History
from rfviz.ui.session import workspace
from rfviz.ui.views.data import rereading
from rfviz.ui.widgets import download, plain
from rfviz.ui.workspace import MAX_EARLIER_FILES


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
    for column, example in zip(
        st.columns(len(all_examples()), border=True), all_examples(), strict=True
    ):
        column.button(
            example.title,
            width="stretch",
            on_click=lambda e=example: work.offer(e.source(), Settings(roles=e.roles)),
        )
        column.caption(example.description)


def other_files(table: Table) -> None:
    work = workspace()
    for history in work.earlier[:1]:
        _back_to(history)
    # A new key closes it.
    with (
        st.popover("Load another file", key=f"another {id(table)} {id(work.offered)}"),
        st.container(width=680),
    ):
        chooser()
        for history in work.earlier[1:]:
            _back_to(history)


def _back_to(history: History) -> None:
    st.button(
        plain(f"Back to {history.present.data.name}"),
        type="tertiary",
        icon=":material/arrow_back:",
        help="Its choices, clusters, names and notes are as you left them.",
        key=f"back {id(history)}",  # so that a double click does not go there and back
        on_click=workspace().switch_to,
        args=(history,),
    )


def _make_room(oldest: History, new: Source) -> None:
    work, name = workspace(), oldest.present.data.name
    st.warning(
        plain(
            f"rfviz keeps {MAX_EARLIER_FILES + 1} analyses open. To open {new.name}, it must close "
            f"the one of {name}. Save that first if you will need it again."
        )
    )
    with st.container(horizontal=True):
        download(
            plain(f"Save the analysis of {name}"),
            "analysis.rfviz",
            lambda _: save_project(oldest.present),
            after=name,
            type="primary",
        )
        st.button("Close it and go on", on_click=work.close, args=(oldest,))
        st.button("Cancel", key="keep all open", on_click=setattr, args=(work, "offered", None))


def settle_offer() -> None:
    """Read a newly offered file, or say why it was refused."""
    work = workspace()
    if work.offered and (oldest := work.crowded_out):
        _make_room(oldest, work.offered.source)
        return
    if work.offered and not work.offered.error:
        with st.spinner(plain(f"Reading {work.offered.source.name}…"), show_time=True):
            work.try_offer()
        st.rerun()  # the sidebar was drawn for the analysis before
    if not work.offered:
        return
    kept = f" Your analysis of {work.analysis.data.name} is unchanged." if work.analysis else ""
    st.error(plain(f"{work.offered.error}{kept}"))
    if not work.offered.is_project:
        reading = rereading.Reading(None, work.offered.settings.read, work.retry, "refused ")
        if work.offered.needs_encoding:
            rereading.encoding_chooser(reading, work.offered.source)
        with st.expander("Try reading it another way"):
            rereading.controls(reading)
    st.button("Dismiss", on_click=setattr, args=(work, "offered", None))
