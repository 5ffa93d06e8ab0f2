import streamlit as st

from rfviz import text, ui
from rfviz.data.overview import PREVIEW_ROWS, odd_cells, preview
from rfviz.ui import loading, shaping
from rfviz.ui.frame import ALL_THE_WAY, PAGES, preload_charts
from rfviz.ui.session import workspace

ui.page("Data")
work = workspace()
with st.container():
    loading.settle_draft()

analysis = work.analysis
if analysis is None:
    ui.answer(
        "Find the groups in a table.",
        "One row per sample or customer, one column per measurement or answer. Gaps, text and "
        "non-detects are fine. Your file is not sent anywhere else.",
    )
    loading.chooser()
    preload_charts()
    st.stop()

table, selection = analysis.get("table"), analysis.get("selection")
ui.answer(
    f"{table.name} has {text.count(table.n_rows, 'row')} and "
    f"{text.count(len(table.columns), 'column')}. "
    f"{text.count(len(selection.named('use')), 'column')} will shape the clusters."
)
with st.container():
    ui.notes([*table.notes, *selection.row_notes])
    if table.doubts:
        st.warning("  \n".join(map(ui.plain, table.doubts)))
    shaping.suspected_codes(analysis)
    if table.suggested_pivot:
        with st.container(border=True):
            st.markdown(
                "**This looks like a lab export with one row per result.** Clustering needs one "
                "row per sample. Check the columns, then convert it."
            )
            loading.pivot_step(table)

with st.container(horizontal=True, vertical_alignment="bottom"):
    if st.button(
        "Find clusters",
        type="secondary" if table.suggested_pivot else "primary",
        icon=":material/play_arrow:",
    ):
        work.start(*ALL_THE_WAY)
        st.switch_page(PAGES["Clusters"].path)
    with (
        st.popover("Load another file", key=f"another {id(table)} {id(work.draft)}"),
        st.container(width=680),
    ):
        loading.chooser()
    loading.sheet_chooser(table)
    ui.expected_wait("clustering")

view = ui.switch("Show", "data view", ["Columns", "Preview", "Rows", "How it was read"])
if view == "Columns":
    shaping.column_editor(analysis)
elif view == "Preview":
    st.caption(
        f"Values as they were understood, by row in the file, up to {PREVIEW_ROWS} rows and "
        "columns."
    )
    st.dataframe(preview(table))
elif view == "Rows":
    st.markdown(f"{len(selection.rows):,} of {text.count(table.n_rows, 'row')} are in use.")
    shaping.row_controls(analysis)
elif not work.draft:
    loading.reading_controls(table)
    if not table.suggested_pivot:
        with st.expander(
            "My file has one row per result, not per sample", expanded=bool(table.decided.pivot)
        ):
            loading.pivot_step(table)
    if len(odd := odd_cells(table)):
        st.markdown("**Cells that do not fit their column**, and count as gaps:")
        st.dataframe(odd, hide_index=True)
ui.next_step()
