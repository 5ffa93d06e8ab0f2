import streamlit as st

from rfviz import ui
from rfviz.analysis import stages
from rfviz.assess import stability
from rfviz.fields.water.report import STAGES, Study, caveats, findings
from rfviz.present import summary
from rfviz.present.figures import clusters
from rfviz.ui.views import report

ui.page("Report")
analysis = ui.require_forest()
ui.need(*summary.STAGES, *(STAGES if analysis.is_monitoring else ()))
finding = st.container()
left, right = st.columns([3, 2], gap="large")

with right, st.container(border=True):
    if checked := ui.ready(stages.main_map, stages.heatmap, stages.resamples, stages.stability):
        report.downloads(analysis)
    else:
        st.caption("The report states each cluster's stability, so that is checked first.")

result = summary.summarise(analysis)
with finding:
    if analysis.is_monitoring:
        study = Study(analysis)
        ui.answer(findings.headline(study), " ".join(findings.findings(study, in_brief=True)))
        if caveats.questions(study):
            ui.link("Sites", "A question on the Sites page is still open, and the report says so")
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
    ui.notes(filter(None, [result.weighting, stability.MEANING, *carried]))
    report.options(analysis)

if checked:
    report.repeating(analysis)
    ui.end_page()
