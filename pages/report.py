import streamlit as st

from rfviz import ui
from rfviz.analysis import stages
from rfviz.present import summary
from rfviz.present.figures import clusters
from rfviz.present.outputs import outputs_of
from rfviz.present.wording import stability
from rfviz.ui.views import report

ui.page("Report")
analysis = ui.require_forest()
outputs = outputs_of(analysis)
ui.need(*summary.STAGES, *outputs.needs())
finding = st.container()
left, right = st.columns([3, 2], gap="large")

with right, st.container(border=True):
    if checked := ui.ready(stages.main_map, stages.heatmap, stages.resamples, stages.stability):
        report.downloads(analysis)
    else:
        st.caption("The report states each cluster's stability, so that is checked first.")

result = summary.summarise(analysis)
with finding:
    if outputs.applies:
        ui.headline(outputs)
        if outputs.questions() and (page := ui.field_at_work().extension.page):
            still = f"A question on the {page.title} page is still open, and the report says so"
            ui.link(page.title, still)
    else:
        ui.answer(
            f"A report and slides on {result.k} clusters of {result.noun.count(result.rows_used)}.",
            result.in_brief,
        )
        ui.caution(analysis)
with left:
    remarks = [f"{card.size_text} · {card.stability_text}" for card in result.clusters]
    ui.chart(clusters.sizes(result.shares, result.names, remarks), "sizes")
    carried = analysis.get(stages.annotations).notes
    ui.notes(result.weighting, stability.MEANING, *carried)
    report.options(analysis)

if checked:
    report.repeating(analysis)
    ui.end_page()
