import streamlit as st

from rfviz import ui
from rfviz.ui import check_views, cluster_views

VIEWS = {
    "Choose the number": cluster_views.choosing,
    "How they split": cluster_views.splitting,
    "Merge": cluster_views.merging,
    "Do they hold?": check_views.holding,
    "Doubtful rows": check_views.doubtful,
    "Against a known column": check_views.known_column,
    "Other methods": check_views.other_choices,
}

ui.page("Clusters")
analysis = ui.require_forest()
ui.need("mds", "structure", "suggestion", "row_names")
structure, suggestion = analysis.get("structure"), analysis.get("suggestion")
ui.answer(structure.sentence)
st.caption(ui.plain(structure.evidence))

slider, reason = st.columns([3, 2], gap="large", vertical_alignment="center")
if len(ks := analysis.offered_ks) > 1:
    ui.setting(slider.select_slider, "Number of clusters", "n_clusters", suggestion.k, options=ks)
reason.markdown(f"**Suggested: {suggestion.k}.** {ui.plain(suggestion.reason)}")

ui.need("clustering", "names", "filled_shares")
clustering = analysis.get("clustering")
with st.container():
    cluster_views.overview(analysis)
    ui.notes([*analysis.get("forest").notes, *clustering.notes])
    if cautions := analysis.get("filled_shares").notes:
        st.warning("  \n".join(map(ui.plain, cautions)))

view = ui.switch("clusters view", list(VIEWS))
with st.container():
    VIEWS[view](analysis)
ui.end_page()
