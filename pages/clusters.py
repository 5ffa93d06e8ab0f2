from collections.abc import Callable
from functools import partial

import streamlit as st

from rfviz import ui
from rfviz.analysis import stages
from rfviz.analysis.pipeline import Analysis
from rfviz.present.wording import number_of_clusters, verdict
from rfviz.ui.views.clusters import choosing, holding, solutions, workbench
from rfviz.ui.views.data import asking

VIEWS: dict[str, Callable[..., None]] = {
    "Map": partial(workbench.draw, key="clusters picture", pictures=["MDS", "UMAP", "Heatmap"]),
    "How many?": choosing.how_many,
    "Do they hold?": holding.draw,
    "Solutions": solutions.draw,
}
NEEDS = (*workbench.NEEDS, stages.drivers)


def draw(analysis: Analysis) -> None:
    noun = analysis.get(stages.noun)
    with st.container(gap="xsmall"):
        found = analysis.get(stages.verdict)
        ui.answer(verdict.sentence(found, noun, analysis.known_stability, analysis.get(stages.who)))
        ui.notes(number_of_clusters.rival(analysis.get(stages.clustering), noun))
        holding.drivers(analysis)
        asking.reminder(analysis)
        holding.unapplied(analysis)
    with ui.bar(gap="xsmall"):
        view = ui.switch("clusters view", VIEWS)
        st.space("stretch")
        choosing.control(analysis)
    with st.container():
        VIEWS[view](analysis)


ui.page("Clusters")
analysis = ui.require_forest()
ui.need(stages.main_map, stages.suggestion, *NEEDS)
ui.fragment(draw, *NEEDS)(analysis)
waiting = st.container()
ui.end_page()
ui.head_start(stages.umap_2d)
ui.head_start_each_k(*NEEDS)
ui.check_stability(waiting)
