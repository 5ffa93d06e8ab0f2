"""Getting a file in, and what was decided about it."""

from functools import partial

import streamlit as st
from streamlit.column_config import TextColumn

from rfviz import text, ui
from rfviz.analysis import stages
from rfviz.analysis.pipeline import Analysis
from rfviz.analysis.project import save_project
from rfviz.analysis.settings import Settings
from rfviz.table.examples import all_examples
from rfviz.table.overview import PREVIEW_ROWS, odd_cells, preview
from rfviz.table.reading import EXTENSIONS
from rfviz.table.source import Source
from rfviz.table.table import Table
from rfviz.ui.history import History
from rfviz.ui.views.data import rereading
from rfviz.ui.workspace import MAX_EARLIER_FILES

_FEW_NOTES = 4


def chooser() -> None:
    work = ui.workspace()
    label = "Upload a table (CSV, Excel, Parquet, SPSS, Stata…), or an analysis saved as .rfviz"
    ui.upload(label, [*EXTENSIONS, "rfviz"], "upload", work.offer)
    st.markdown("Or try an example:")
    examples = all_examples()
    for column, example in zip(st.columns(len(examples), border=True), examples, strict=True):
        column.button(
            example.title,
            width="stretch",
            on_click=lambda e=example: work.offer(e.source(), Settings(roles=e.roles)),
        )
        column.caption(example.description)


def other_files(table: Table) -> None:
    work = ui.workspace()
    for history in work.earlier[:1]:
        _back_to(history)
    key = f"another {id(table)} {id(work.offered)}"  # a new key closes it
    with st.popover("Load another file", key=key), st.container(width=680):
        chooser()
        for history in work.earlier[1:]:
            _back_to(history)


def _back_to(history: History) -> None:
    ui.quiet_button(
        f"Back to {history.present.data.name}",
        "arrow_back",
        partial(ui.workspace().switch_to, history),
        help="Its choices, clusters, names and notes are as you left them.",
        key=f"back {id(history)}",  # so that a double click does not go there and back
    )


def _make_room(oldest: History, new: Source) -> None:
    work = ui.workspace()
    name = oldest.present.data.name
    warning = (
        f"rfviz keeps {MAX_EARLIER_FILES + 1} analyses open. To open {new.name}, it must close "
        f"the one of {name}. Save that first if you will need it again."
    )
    st.warning(ui.plain(warning))
    with st.container(horizontal=True):
        ui.download(
            ui.plain(f"Save the analysis of {name}"),
            "analysis.rfviz",
            lambda _: save_project(oldest.present),
            after=name,
            type="primary",
        )
        st.button("Close it and go on", on_click=work.close, args=(oldest,))
        st.button("Cancel", key="keep all open", on_click=setattr, args=(work, "offered", None))


def settle_offer() -> None:
    """Read a newly offered file, or say why it was refused."""
    work = ui.workspace()
    if work.offered and (oldest := work.crowded_out):
        _make_room(oldest, work.offered.source)
        return
    if work.offered and not work.offered.error:
        with st.spinner(ui.plain(f"Reading {work.offered.source.name}…"), show_time=True):
            work.try_offer()
        st.rerun()  # the sidebar was drawn for the analysis before
    if not work.offered:
        return
    kept = f" Your analysis of {work.analysis.data.name} is unchanged." if work.analysis else ""
    st.error(ui.plain(f"{work.offered.error}{kept}"))
    if not work.offered.is_project:
        reading = rereading.Reading(None, work.offered.settings.read, work.retry, "refused ")
        rereading.after_refusal(reading, work.offered.source, work.offered.needs_encoding)
    st.button("Dismiss", on_click=setattr, args=(work, "offered", None))


def decisions(analysis: Analysis) -> None:
    """Say what was done to the rows and values. How the file was read is a click away."""
    selection = analysis.get(stages.selection)
    table = analysis.get(stages.table)
    n_read = len(analysis.get(stages.as_read).notes)
    changes = [*table.key_notes, *table.notes[n_read:], *selection.row_notes()]
    changes += [*selection.follow_up_notes, *analysis.get(stages.adjustment).notes]
    lines = [note for note in table.notes if note not in changes]
    lines += [*analysis.get(stages.field).notes, *analysis.get(stages.visits).notes]
    if unused := analysis.get(stages.labels).of(selection.named("ignore")):
        lines.append(f"Not used at all: {text.listing(unused, 4)}. The table below says why.")
    if len(lines) + len(changes) <= _FEW_NOTES:
        changes, lines = [*lines, *changes], []
    ui.listed_notes(changes)
    if lines:
        with st.expander(f"How the file was read: {text.count(len(lines), 'note')}"):
            st.markdown("\n".join(f"- {ui.plain(line)}" for line in lines))


def cells(table: Table, ids: list[str]) -> None:
    shown = preview(table)
    widths = {name: max(map(ui.text_width, [name, *shown[name]])) for name in ids if name in shown}
    pinned = {
        name: TextColumn(pinned=True, width=min(w, 260)) for name, w in list(widths.items())[:2]
    }
    st.dataframe(shown, column_config=pinned)
    st.caption(
        f"Values as they were understood, by row in the file, up to {PREVIEW_ROWS} rows and "
        "columns."
    )
    if len(odd := odd_cells(table)):
        st.markdown("**Cells that give no exact value.** The filled table keeps them as they are:")
        ui.table(odd, width="content")


def overrides(analysis: Analysis) -> None:
    rereading.controls(rereading.of_analysis(analysis))
    table = analysis.get(stages.table)
    if table.suggested_pivot and not ui.workspace().awaits_reshaping:
        rereading.pivot_step(rereading.of_analysis(analysis), table)


def sheet_chooser(table: Table) -> None:
    if len(table.sheets) > 1:
        ui.select(
            "Sheet",
            "sheet",
            table.decided.sheet,
            lambda sheet: ui.workspace().reread(sheet=sheet),
            {sheet: f"Sheet: {sheet}" for sheet in table.sheets},
            label_visibility="collapsed",
            width=320,
        )
