import streamlit as st

from rfviz import ui
from rfviz.analysis import stages
from rfviz.fields.water.report import STAGES, Study, caveats, findings
from rfviz.fields.water.views import choosing, looking

ui.page("Sites")
analysis = ui.require_forest()
if not analysis.is_monitoring:
    st.info("This page is for water or soil chemistry. The kind of study is set on the Data page.")
    ui.link("Data")
    st.stop()
ui.need(stages.names, *STAGES)
study = Study(analysis)
ui.answer(findings.headline(study), " ".join(findings.findings(study, in_brief=True)))
with st.container():
    for doubt in caveats.doubts(study):
        st.warning(ui.plain(doubt))
    choosing.questions(study)

views = looking.available(study)
with st.container(horizontal=True, vertical_alignment="center"):
    view = ui.switch("sites view", list(views))
    st.space("stretch")
    choosing.controls(study)
with st.container():
    views[view](study)
ui.end_page()
