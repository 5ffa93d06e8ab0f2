import streamlit as st

from rfviz import ui
from rfviz.report import tables
from rfviz.ui import gap_views

ui.page("Missing values")
analysis = ui.require_table()
ui.need("missingness", "features")
missing = analysis.get("missingness")
ui.answer(*missing.finding)

filled = False
if missing.n_gaps:
    with st.container():
        filled = gap_views.filling(analysis)

if views := gap_views.available(analysis, filled=filled):
    with st.container(horizontal=True, vertical_alignment="center"):
        view = ui.switch("missing view", list(views))
        if filled:
            ui.download("Filled table", "filled.csv", tables.filled_csv)
    with st.container():
        views[view](analysis)

ui.notes([*analysis.get("selection").gap_notes, *analysis.get("features").notes])
gap_views.settings(analysis)
ui.end_page()
