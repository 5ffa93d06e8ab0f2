import streamlit as st

from rfviz import ui
from rfviz.analysis import stages
from rfviz.present.wording import number_of_clusters, verdict
from rfviz.ui.views import clusters

VIEWS = {
    "Choose the number": clusters.choosing,
    "Split or merge": clusters.editing,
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
slider, reason = st.columns([1, 1], gap="large", vertical_alignment="center")
if len(ks := analysis.offered_ks) > 1:
    ui.setting(slider.select_slider, "Number of clusters", "n_clusters", suggestion.k, options=ks)
shortlist = number_of_clusters.shortlist(suggestion, noun).items()
reason.markdown("  \n".join(f":small[**{title}.** {ui.plain(why)}]" for title, why in shortlist))

ui.need(stages.clustering, stages.verdict, stages.names, stages.cautions, stages.drivers)
if (clustering := analysis.get(stages.clustering)).is_edited:
    slider.markdown(f"With your splits and merges, there are **{clustering.k} clusters**.")
structure = analysis.get(stages.verdict)
with finding:
    ui.answer(verdict.sentence(structure, noun, analysis.known_stability))
    ui.notes(
        verdict.evidence(structure, noun),
        verdict.borders(structure, noun),
        number_of_clusters.rival(clustering, noun),
    )
    clusters.drivers(analysis)
with ui.bar(gap="large"):
    view = ui.switch("clusters view", VIEWS)
    waiting = st.container()
with st.container():
    VIEWS[view](analysis)
ui.end_page()
ui.check_stability(waiting)
