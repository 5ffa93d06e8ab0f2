import streamlit as st

from rfviz import ui
from rfviz.analysis import stages
from rfviz.present.wording import drivers, number_of_clusters, verdict
from rfviz.ui.views import clusters

VIEWS = {
    "Choose the number": clusters.choosing,
    "Merge": clusters.merging,
    "Do they hold?": clusters.holding,
    "Doubtful rows": clusters.doubtful,
    "Against a known column": clusters.known_column,
}

ui.page("Clusters")
analysis = ui.require_forest()
ui.need(stages.main_map, stages.suggestion, stages.row_names)
suggestion = analysis.get(stages.suggestion)
finding = st.container()

noun = analysis.get(stages.noun)
slider, reason = st.columns([3, 2], gap="large", vertical_alignment="center")
if len(ks := analysis.offered_ks) > 1:
    ui.setting(slider.select_slider, "Number of clusters", "n_clusters", suggestion.k, options=ks)
why = number_of_clusters.reason(suggestion, noun)
reason.markdown(f"**Suggested: {suggestion.k}.** {ui.plain(why)}")
if alternatives := number_of_clusters.alternatives(suggestion, noun):
    reason.caption("  \n".join(map(ui.plain, alternatives)))

ui.need(stages.clustering, stages.verdict, stages.names, stages.cautions, stages.drivers)
structure = analysis.get(stages.verdict)
with finding:
    ui.answer(verdict.sentence(structure, noun))
    evidence = f"{verdict.evidence(structure, noun)} {verdict.borders(structure)}"
    ui.notes(evidence, drivers.all_clear(analysis.get(stages.drivers)))
    clusters.drivers(analysis)
with ui.bar(gap="large"):
    view = ui.switch("clusters view", VIEWS)
    waiting = st.container()
with st.container():
    VIEWS[view](analysis)
ui.end_page()
ui.check_stability(waiting)
