import streamlit as st

from rfviz import ui
from rfviz.pipeline import stages
from rfviz.report import monitoring
from rfviz.ui.views import sites

ui.page("Sites")
analysis = ui.require_forest()
if not analysis.is_monitoring:
    st.info("This page is for water or soil chemistry. The kind of study is set on the Data page.")
    ui.link("Data")
    st.stop()
ui.need(stages.verdict, stages.names, *monitoring.STAGES)
found = monitoring.Monitoring(analysis)
ui.answer(found.headline, " ".join(found.findings))
ui.caution(analysis)

views = sites.available(analysis)
with st.container(horizontal=True, vertical_alignment="center"):
    view = ui.switch("sites view", list(views))
    st.space("stretch")
    sites.choices(analysis)
with st.container():
    views[view](analysis, found)
ui.end_page()
