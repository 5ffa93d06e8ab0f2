import streamlit as st

from rfviz import text, ui
from rfviz.figures import clusters as figures
from rfviz.figures import maps

ui.page("Clusters")
analysis = ui.require_forest()
ui.need("mds", "scan", "suggested_k", "row_names")
scan, suggested, row_names = (analysis.get(stage) for stage in ("scan", "suggested_k", "row_names"))

finding = st.container()
ui.setting(
    st.select_slider,
    "Number of clusters",
    "n_clusters",
    suggested,
    options=scan.scores.index,
    width=520,
)
ui.need("clustering", "names")
clustering, names = analysis.get("clustering"), analysis.get("names")
with finding:
    ui.answer(
        f"{clustering.k} clusters, of {text.listing(f'{n:,}' for n in clustering.sizes)} rows."
    )
left, right = st.columns([3, 2], gap="large")
with left:
    ui.chart(
        maps.by_cluster(maps.Canvas(analysis.get("mds"), row_names), clustering, names, 430), "map"
    )
with right:
    ui.chart(figures.sizes(clustering, names), "sizes")
    st.dataframe({"Cluster": names, "Medoid (most central row)": row_names[clustering.medoids]})
ui.notes([*clustering.notes, analysis.get("forest").made_by])
ui.chart(figures.silhouettes(clustering, names), "silhouettes")
left, right = st.columns(2)
with left:
    ui.chart(figures.over_k(scan.scores["cost"], "Cost", clustering.k), "cost")
with right:
    ui.chart(figures.over_k(scan.scores["silhouette"], "Silhouette", clustering.k), "silhouette")
ui.next_step()
