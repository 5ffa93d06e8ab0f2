import streamlit as st

from rfviz import text, ui
from rfviz.analysis import stages
from rfviz.ui.views.data import asking, preparing, reading, reshaping, shaping

ui.page("Data")
work = ui.workspace()
with st.container():
    reading.settle_offer()
analysis = work.analysis

if analysis is None:
    ui.answer(
        "Find the groups in a table.",
        "One row per sample or customer, one column per measurement or answer. Missing values, "
        "text and non-detects are fine. Your file is not sent anywhere else.",
    )
    reading.chooser()
    st.stop()

table = analysis.get(stages.table)
if work.awaits_reshaping:
    reshaping.proposal(analysis)
else:
    ui.answer(
        f"{table.name} {'gives' if table.roll_up else 'has'} {text.count(table.n_rows, 'row')} and "
        f"{text.count(len(table.columns), 'column')}.",
        preparing.plan(analysis),
    )
    reading.decisions(analysis)
    preparing.undoing(analysis)
    reshaping.summaries(analysis)
with st.container():
    asking.on_the_table(analysis)

with ui.bar():
    if not work.awaits_reshaping:
        if st.button("Find clusters", type="primary", icon=":material/play_arrow:"):
            ui.find_clusters()
            st.switch_page(ui.page_named("Clusters").path)
        preparing.field_chooser(analysis)
    reading.sheet_chooser(table)
    st.space("stretch")
    if not work.awaits_reshaping:
        reshaping.second_table(analysis)
    reading.other_files(table)

views = ["Preview"] if work.awaits_reshaping else ["Columns", "Preview", "Rows", "Prepare"]
controls = ui.bar()
with controls:
    view = ui.switch("data view", [*views, "Change how it is read"])
if view == "Columns":
    with controls:
        shaping.column_tools(analysis)
    shaping.column_editor(analysis)
elif view == "Preview":
    reading.cells(table, analysis.get(stages.selection).named("id"))
elif view == "Rows":
    shaping.row_controls(analysis)
    reshaping.one_row_per(analysis)
elif view == "Prepare":
    preparing.controls(analysis)
else:
    reading.overrides(analysis)

if not work.awaits_reshaping:
    ui.end_page()
    ui.head_start(stages.evidence)
