import streamlit as st

from rfviz import ui
from rfviz.analysis import stages
from rfviz.present import summary, tables
from rfviz.ui.views.profiles import columns, groups, rows, typing

VIEWS = {
    "Overview": groups.overview,
    "Differences": columns.differences,
    "Any column": columns.any_column,
    "Typing tool": typing.tool,
    "One row": rows.picked,
}

ui.page("Profiles")
analysis = ui.require_forest()
ui.need(*summary.STAGES, stages.main_map, stages.exceedances)
result = summary.summarise(analysis)
ui.answer(result.differences, result.concentration and f"{result.concentration}.")
ui.caution(analysis)
ui.notes(filter(None, [*analysis.get(stages.annotations).notes, result.weighting]))
waiting = st.container()

with st.container(horizontal=True, vertical_alignment="center"):
    view = ui.switch("profiles view", list(VIEWS))
    st.space("stretch")
    groups.weight_control(analysis)
    ui.download("Rows with their clusters", "clusters.csv", tables.clusters_csv)
with st.container():
    VIEWS[view](analysis, result)
ui.end_page()
ui.check_stability(waiting)
