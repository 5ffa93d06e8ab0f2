import streamlit as st

from rfviz import ui
from rfviz.pipeline import stages
from rfviz.report import summary, tables
from rfviz.ui.views.profiles import groups, rows

ui.page("Profiles")
analysis = ui.require_forest()
ui.need(*summary.STAGES, stages.main_map, stages.exceedances)
result = summary.summarise(analysis)
ui.answer(result.differences)
ui.caution(analysis)
ui.notes(filter(None, [*analysis.get(stages.annotations).notes, result.weighting]))
waiting = st.container()

views = {
    "Overview": groups.overview,
    "Any column": groups.any_column,
    "Compare two": groups.two_clusters,
    "One row": rows.single,
    "Lasso": rows.lasso,
}
if groups.has_context(analysis):
    views["Space and time"] = groups.space_and_time
with st.container(horizontal=True, vertical_alignment="center"):
    view = ui.switch("profiles view", list(views))
    st.space("stretch")
    groups.weight_control(analysis)
    ui.download("Rows with their clusters", "clusters.csv", tables.clusters_csv)
with st.container():
    views[view](analysis, result)
ui.end_page()
ui.check_stability(waiting)
