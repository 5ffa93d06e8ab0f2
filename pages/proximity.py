from rfviz import text, ui
from rfviz.analysis import stages
from rfviz.ui.views.clusters import workbench

ui.page("Proximity")
analysis = ui.require_forest()
ui.need(stages.heatmap, stages.main_map, *workbench.NEEDS)
heatmap = analysis.get(stages.heatmap)

ui.answer(
    f"Rows of one cluster have a proximity of {text.percent(heatmap.within)} on average; rows of "
    f"different clusters, {text.percent(heatmap.between)}.",
    "The proximity of two rows is the share of the trees that cannot tell them apart.",
)
ui.caution(analysis)
pictures = ["Heatmap", "MDS", "Classical MDS", "UMAP"]
workbench.draw(analysis, "proximity view", pictures, in_full=True)
ui.end_page()
ui.head_start(stages.umap_2d)
