"""What the reader decided about a file, and what it asks."""

import streamlit as st

from rfviz import text
from rfviz.analysis import stages
from rfviz.analysis.pipeline import Analysis
from rfviz.table.overview import PREVIEW_ROWS, odd_cells, preview
from rfviz.table.table import Source, Table
from rfviz.ui.session import workspace
from rfviz.ui.views.data import rereading
from rfviz.ui.widgets import answer, bound, listed_notes, plain


def _reading(analysis: Analysis) -> rereading.Reading:
    return rereading.Reading(analysis.get(stages.table), analysis.settings.read, workspace().reread)


def reshaping(analysis: Analysis) -> None:
    """For a table whose rows are not its samples."""
    table, work = analysis.get(stages.table), workspace()
    if table.suggested_pivot:
        answer(
            f"{table.name} looks like a lab export: {table.n_rows:,} results, one in each row.",
            "Clustering needs one row per sample. Check the columns below, then convert it.",
        )
        with st.container(border=True):
            rereading.pivot_step(_reading(analysis), table, work.decline_reshaping)
        return
    answer(
        f"{table.name} seems to have its samples in columns.",
        f"Its {table.n_rows:,} rows look like what was measured, such as genes or analytes. To "
        "find groups of samples, turn the table: only the samples' columns are kept.",
    )
    with st.container(horizontal=True):
        st.button(
            "Make one row per sample",
            type="primary",
            on_click=work.reread,
            kwargs={"transpose": True},
        )
        st.button("Keep the rows as they are", on_click=work.decline_reshaping)


def decisions(analysis: Analysis) -> None:
    """All that was done on the analyst's behalf, a line each."""
    selection = analysis.get(stages.selection)
    lines = [
        *analysis.get(stages.table).notes,
        *analysis.get(stages.field).notes,
        *analysis.get(stages.visits).notes,
        *selection.row_notes(),
        *selection.follow_up_notes,
        *analysis.get(stages.adjustment).notes,
    ]
    if unused := analysis.get(stages.labels).of(selection.named("ignore")):
        lines.append(f"Not used at all: {text.listing(unused, 4)}. The table below says why.")
    listed_notes(lines)


def doubts(analysis: Analysis) -> None:
    """Where the file was ambiguous. Numbers such as -999 may be real, so they are only offered."""
    table = analysis.get(stages.table)
    if table.doubts:
        st.warning("  \n".join(map(plain, table.doubts)))
    if table.guessed_encoding and isinstance(analysis.data, Source):
        rereading.encoding_chooser(_reading(analysis), analysis.data)
    rereading.split_question(_reading(analysis))
    if not (found := {c.name: c.suspected_codes for c in table.columns if c.suspected_codes}):
        return
    known = analysis.settings.read.column_missing_codes
    merged = {**known, **{name: (*known.get(name, ()), *codes) for name, codes in found.items()}}
    listed = text.listing(dict.fromkeys(rereading.suspected_codes(table)))
    st.button(
        plain(f"Treat {listed} as missing in {text.count(len(found), 'column')}"),
        on_click=lambda: workspace().reread(column_missing_codes=merged),
    )


def cells(table: Table) -> None:
    st.dataframe(preview(table))
    st.caption(
        f"Values as they were understood, by row in the file, up to {PREVIEW_ROWS} rows and "
        "columns."
    )
    if len(odd := odd_cells(table)):
        st.markdown("**Cells that give no exact value.** The filled table keeps them as they are:")
        st.dataframe(odd, hide_index=True, width="content")


def overrides(analysis: Analysis) -> None:
    rereading.controls(_reading(analysis))
    if (table := analysis.get(stages.table)).suggested_pivot and not workspace().awaits_reshaping:
        rereading.pivot_step(_reading(analysis), table)


def sheet_chooser(table: Table) -> None:
    if len(table.sheets) > 1:
        bound(
            st.selectbox,
            "Sheet",
            "sheet",
            table.decided.sheet,
            lambda sheet: workspace().reread(sheet=sheet),
            options=table.sheets,
            format_func="Sheet: {}".format,
            label_visibility="collapsed",
            width=320,
        )
