import streamlit as st

from rfviz import ui
from rfviz.analysis import stages
from rfviz.present import summary, tables
from rfviz.ui.views import profiles

VIEWS = {
    "Overview": profiles.overview,
    "Differences": profiles.differences,
    "Any column": profiles.any_column,
    "Typing tool": profiles.typing_tool,
}

ui.page("Profiles")
analysis = ui.require_forest()
ui.need(*summary.STAGES, stages.exceedances)
result = summary.summarise(analysis)
ui.answer(result.differences, result.concentration and f"{result.concentration}.")
ui.caution(analysis)
ui.notes(*analysis.get(stages.annotations).notes, result.weighting)
waiting = st.container()

with ui.bar():
    views = VIEWS | ({"Survival": profiles.survival} if result.survival else {})
    view = ui.switch("profiles view", views)
    st.space("stretch")
    profiles.amount_control(analysis)
    profiles.weight_control(analysis)
    ui.download("Rows with their clusters", "clusters.csv", tables.clusters_csv)
with st.container():
    views[view](analysis, result)
ui.end_page()
ui.check_stability(waiting)
