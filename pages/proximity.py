import streamlit as st

from rfviz import text, ui
from rfviz.analysis import stages
from rfviz.present.figures import maps as figures
from rfviz.present.figures.heatmap import heatmap as heatmap_figure

ABOUT = {
    "MDS map": "MDS (multidimensional scaling) puts rows together if their neighbours' neighbours "
    "are the same. The clusters play no part in it, so a gap here is a gap in the proximity.",
    "Classical MDS": "This is the published picture, of the strongest contrasts only; other "
    "clusters may lie on top of each other. Its axes hold {share} of the differences.",
    "UMAP": "UMAP keeps neighbours together. The sizes of its islands and the gaps between them "
    "mean little.",
}

ui.page("Proximity")
analysis = ui.require_forest()
ui.need(stages.verdict, stages.names, stages.heatmap, stages.main_map, stages.row_names)
clustering = analysis.get(stages.clustering)
names = analysis.get(stages.names)
heatmap = analysis.get(stages.heatmap)
row_names = analysis.get(stages.row_names)

ui.answer(
    f"Rows of one cluster have a proximity of {text.percent(heatmap.within)} on average; rows of "
    f"different clusters, {text.percent(heatmap.between)}.",
    "The proximity of two rows is the share of the trees that cannot tell them apart.",
)
ui.caution(analysis)

controls = ui.bar()
with controls:
    view = ui.switch("proximity view", ["Heatmap", "MDS map", "Classical MDS", "UMAP"])
if view == "Heatmap":
    with controls:
        measure = ui.switch("heatmap measure", ["Proximity", "Dissimilarity"])
    kind = analysis.settings.in_effect.dissimilarity if measure == "Dissimilarity" else None
    ui.chart(heatmap_figure(heatmap, row_names, names, kind), "heatmap", width=760)
    st.caption(
        "Each row against every other, in the order of the coloured strip. Dark squares on the "
        "diagonal are groups of rows that resemble each other. "
        + ("Dissimilarity is the opposite of proximity. " if kind else "")
        + ui.sample_note(heatmap.rows)
    )
else:
    with controls:
        n_axes = {"2-D": 2, "3-D": 3}[ui.switch("map axes", ["2-D", "3-D"])]
        columns = ui.titled(["", *analysis.get(stages.table).by_name], "cluster")
        titles = {name: f"Colour by {title}" for name, title in columns.items()}
        colour = ui.pick("Colour by", "map colour", titles, label_visibility="collapsed", width=300)
    umap = stages.umap_2d if n_axes == 2 else stages.umap_3d
    stage = {"MDS map": stages.main_map, "Classical MDS": stages.mds, "UMAP": umap}[view]
    if ui.ready(stage):
        layout = analysis.get(stage)
        canvas = figures.Canvas(layout, row_names, n_axes)
        if colour:
            ui.chart(figures.by_column(canvas, analysis.column(colour)), "map")
        else:
            ui.chart(figures.by_cluster(canvas, clustering, names), "map")
        about = ABOUT[view].format(share=text.percent(layout.share(n_axes)))
        sampled = ui.sample_note(layout.rows)
        st.caption(f"{canvas.about} {'' if colour else figures.MEDOIDS} {about} {sampled}")
ui.end_page()
