import streamlit as st

from rfviz import ui
from rfviz.analysis import stages
from rfviz.present import tables
from rfviz.ui.views import missing_values

ui.page("Missing values")
analysis = ui.require_table()
ui.need(stages.missingness, stages.missing_summary, stages.features)
account = analysis.get(stages.missing_summary)
ui.answer(*account.finding)

filled = False
if account.n_to_fill:
    with st.container():
        filled = missing_values.filling(analysis)

if views := missing_values.available(analysis, filled=filled):
    with ui.bar():
        view = ui.switch("missing view", views)
        if filled or (account.total("computed") and not account.n_to_fill):
            ui.download("Filled table", "filled.csv", tables.filled_csv)
    with st.container():
        views[view](analysis)

ui.notes(*analysis.get(stages.selection).missing_notes, *analysis.get(stages.features).notes)
missing_values.settings(analysis)
ui.end_page()
