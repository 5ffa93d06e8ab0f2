import streamlit as st

from rfviz import ui
from rfviz.figures import clusters as figures
from rfviz.figures import maps
from rfviz.ui import cluster_views

VIEWS = {
    "Choose the number": cluster_views.choosing,
    "Do they hold?": cluster_views.holding,
    "Merge": cluster_views.merging,
    "Doubtful rows": cluster_views.doubtful,
    "Other choices": cluster_views.other_choices,
}

ui.page("Clusters")
analysis = ui.require_forest()
ui.need("mds", "structure", "suggestion", "row_names")
structure, suggestion = analysis.get("structure"), analysis.get("suggestion")
ui.answer(structure.sentence)
st.caption(ui.plain(structure.evidence))

slider, reason = st.columns([3, 2], gap="large", vertical_alignment="center")
ks = sorted({*analysis.scanned_ks, suggestion.k, analysis.settings.n_clusters or 2})
if len(ks) > 1:
    ui.setting(slider.select_slider, "Number of clusters", "n_clusters", suggestion.k, options=ks)
reason.markdown(f"**Suggested: {suggestion.k}.** {ui.plain(suggestion.reason)}")

ui.need("clustering", "names", "filled_shares")
clustering, names, row_names = map(analysis.get, ("clustering", "names", "row_names"))
left, right = st.columns([3, 2], gap="large")
with right:
    ui.switch("Map", "clusters map", list(cluster_views.MAPS))
with left:
    layout = cluster_views.chosen_map(analysis, wait=True)
    canvas = maps.Canvas(layout.thinned(clustering, maps.MAX_POINTS), row_names)
    ui.chart(maps.by_cluster(canvas, clustering, names, 400).update_layout(showlegend=False), "map")
with right:
    ui.chart(figures.sizes(clustering, names, row_names), "sizes")
with st.container():
    about = "Each dot is a row; a diamond is a medoid, its cluster's most central row."
    sampled = ui.sample_note(canvas.layout.rows, clustering.labels)
    ui.notes(
        [
            f"{about} {sampled} {analysis.get('forest').made_by}",
            *analysis.get("forest").notes,
            *clustering.notes,
        ]
    )
    if cautions := analysis.get("filled_shares").notes:
        st.warning("  \n".join(map(ui.plain, cautions)))

VIEWS[ui.switch("Show", "clusters view", list(VIEWS))](analysis)
ui.next_step()
