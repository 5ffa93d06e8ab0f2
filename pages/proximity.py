import streamlit as st

from rfviz import text, ui
from rfviz.figures import maps as figures
from rfviz.figures.heatmap import heatmap as heatmap_figure
from rfviz.pipeline import stages

ui.page("Proximity")
analysis = ui.require_forest()
ui.need(
    stages.structure, stages.clustering, stages.names, stages.heatmap, stages.mds, stages.row_names
)
clustering, names = analysis.get(stages.clustering), analysis.get(stages.names)
heatmap, row_names = analysis.get(stages.heatmap), analysis.get(stages.row_names)

ui.answer(
    f"Rows of one cluster have a proximity of {text.percent(heatmap.within)} on average; rows of "
    f"different clusters, {text.percent(heatmap.between)}.",
    "The proximity of two rows is the share of the trees that cannot tell them apart.",
)
ui.caution(analysis)

controls = st.container(horizontal=True, vertical_alignment="center")
with controls:
    view = ui.switch("proximity view", ["Heatmap", "MDS map", "UMAP"])
if view == "Heatmap":
    with controls:
        measure = ui.switch("heatmap measure", ["Proximity", "Dissimilarity"])
    kind = analysis.settings.in_effect.dissimilarity if measure == "Dissimilarity" else None
    ui.chart(heatmap_figure(heatmap, row_names, names, kind), "heatmap", width=760)
    st.caption(
        "Each row against every other, in the order of the coloured strip. Dark squares on the "
        "diagonal are groups of rows that resemble each other. "
        + ("Dissimilarity is the opposite of proximity. " if kind else "")
        + ui.sample_note(heatmap.rows, clustering.labels)
    )
else:
    with controls:
        n_axes = {"2-D": 2, "3-D": 3}[ui.switch("map axes", ["2-D", "3-D"])]
        colour = ui.remembered(
            st.selectbox,
            "Colour by",
            "map colour",
            "",
            options=["", *analysis.get(stages.table).by_name],
            format_func=lambda name: f"Colour by {name or 'cluster'}",
            label_visibility="collapsed",
            width=300,
        )
    stage = stages.mds if view == "MDS map" else {2: stages.umap_2d, 3: stages.umap_3d}[n_axes]
    if ui.ready(stage):
        layout = analysis.get(stage)
        canvas = figures.Canvas(layout, row_names, n_axes)
        if colour:
            ui.chart(figures.by_column(canvas, analysis.column(colour)), "map")
        else:
            ui.chart(figures.by_cluster(canvas, clustering, names), "map")
        about = f"{canvas.about} {'' if colour else figures.MEDOIDS} " + (
            "MDS (multidimensional scaling) draws the broad layout. Its axes hold "
            f"{text.percent(layout.share(n_axes))} of the differences; a low share is normal, "
            "since most are between near neighbours. "
            if stage is stages.mds
            else "UMAP keeps neighbours together. The sizes of its islands and the gaps between "
            "them mean little. "
        )
        st.caption(about + ui.sample_note(layout.rows, clustering.labels))
ui.end_page()
