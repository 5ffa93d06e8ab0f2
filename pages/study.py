import streamlit as st

from rfviz import ui
from rfviz.analysis import stages
from rfviz.fields import FIELDS

# A deep link can come before there is a table, or for a table of another field.
field = next((f for f in (ui.field_at_work(), *FIELDS) if f.extension.page), None)
if not (field and field.extension.page):
    st.switch_page(ui.page_named("Data").path)
ui.page(field.extension.page.title)
analysis = ui.require_forest()
outputs = field.outputs(analysis)
if not outputs.applies:
    st.info(f"This page is for {field.described_as}. The kind of study is set on the Data page.")
    ui.link("Data")
    st.stop()
ui.need(stages.names, *outputs.needs())
ui.headline(outputs)
field.extension.draw_page(analysis)
ui.end_page()
