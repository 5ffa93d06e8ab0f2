import streamlit as st

from rfviz import ui
from rfviz.analysis import stages
from rfviz.present.wording.method import forest_finding, forest_notes
from rfviz.ui.views import forest as forest_views

ui.page("Forest")
analysis = ui.require_table()
finding = st.container()
forest_views.settings(analysis)

controls, picture = st.columns([1, 3], gap="large")
with controls:
    forest_views.size()
with picture:
    is_grown = ui.on_request("Grow the forests", stages.forest, stages.diagnostics)

if not is_grown:
    with finding:
        ui.answer(
            "Random forests find out which rows resemble each other.",
            "Their decision trees learn to tell your rows from made-up ones. Rows that the trees "
            "treat alike are similar.",
        )
    st.stop()

forest = analysis.get(stages.forest)
with finding:
    ui.answer(*forest_finding(analysis.get(stages.diagnostics), forest))
with picture:
    views = forest_views.available(analysis)
    views[ui.switch("forest view", views)](analysis)
ui.notes(*analysis.get(stages.filling).by_the_imputer, *forest_notes(forest))
ui.end_page()
with controls:
    forest_views.rows_moved(analysis)
