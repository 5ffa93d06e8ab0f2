import streamlit as st

from rfviz import ui
from rfviz.report import summary, tables
from rfviz.ui import profile_views, row_views

ui.page("Profiles")
analysis = ui.require_forest()
ui.need(*summary.STAGES, "mds", "exceedances")
result = summary.summarise(analysis)
ui.answer(result.differences)
ui.caution(analysis)

views = {
    "Overview": profile_views.overview,
    "Any column": profile_views.any_column,
    "Compare two": profile_views.two_clusters,
    "One row": row_views.single,
    "Lasso": row_views.lasso,
}
if profile_views.has_context(analysis):
    views["Space and time"] = profile_views.space_and_time
with st.container(horizontal=True, vertical_alignment="center"):
    view = ui.switch("profiles view", list(views))
    st.space("stretch")
    profile_views.weight_control(analysis)
    ui.download("Rows with their clusters", "clusters.csv", tables.clusters_csv)
with st.container():
    views[view](analysis, result)
ui.end_page()
