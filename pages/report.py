from dataclasses import replace
from functools import partial
from typing import Any

import streamlit as st

from rfviz import ui
from rfviz.report import contents, summary, tables
from rfviz.report.deck import deck_pptx
from rfviz.report.document import report_html
from rfviz.report.workbook import fits_a_workbook, workbook_xlsx
from rfviz.ui.session import workspace
from rfviz.ui.widgets import bound

SECTIONS = {
    "map": "Map",
    "cards": "Cluster cards",
    "outcomes": "Described columns",
    "overview": "What separates them",
    "charts": "Key charts",
    "context": "Space and time",
    "heatmap": "Proximity heatmap",
    "methods": "Methods",
}

ui.page("Report")
analysis = ui.require_forest()
ui.need(*summary.STAGES, "mds", "heatmap", "resamples", "stability")
result, options = summary.summarise(analysis), analysis.settings.report
ui.answer(result.finding[0], " ".join(result.finding[1:]))
ui.caution(analysis)


def option(widget: Any, label: str, name: str, **more: Any) -> None:
    def save(new: Any) -> None:
        value: Any = tuple(new) if isinstance(new, list) else new
        workspace().change(
            lambda a: a.with_settings(report=replace(a.settings.report, **{name: value}))
        )

    current = getattr(options, name)
    shown = [item for item in current if item in more["options"]] if "options" in more else current
    bound(widget, label, f"report {name}", shown, save, **more)


left, right = st.columns([3, 2], gap="large")
with left:
    option(st.text_input, "Title", "title", placeholder=contents.title(analysis), max_chars=120)
    option(
        st.text_area,
        "Your summary",
        "summary",
        placeholder="Optional: what this means, and what to do.",
    )
    option(
        st.pills,
        "Sections",
        "sections",
        options=list(SECTIONS),
        format_func=SECTIONS.get,
        selection_mode="multi",
        wrap=True,
    )
    option(
        st.multiselect,
        "Key charts",
        "columns",
        options=list(analysis.get("profiles").effects.index),
        placeholder="The most telling columns",
    )
    option(
        st.toggle,
        "Show single rows, their IDs and their locations",
        "single_rows",
        help="Off: the report and deck hold no IDs, not even on hover.",
    )
with right, st.container(border=True):
    st.markdown("**To present**")
    ui.download(
        "Report (HTML; prints to PDF)",
        "report.html",
        lambda: report_html(analysis),
        type="primary",
        width="stretch",
    )
    ui.download("Slides (PowerPoint)", "deck.pptx", lambda: deck_pptx(analysis), width="stretch")
    st.markdown("**To work with** :gray[(these hold single rows)]")
    fits = fits_a_workbook(analysis)
    ui.download(
        "Workbook (Excel)" if fits else "Too large for a workbook",
        "workbook.xlsx",
        lambda: workbook_xlsx(analysis),
        width="stretch",
        disabled=not fits,
    )
    with st.container(horizontal=True):
        ui.download(
            "Rows",
            "clusters.csv",
            lambda: tables.to_csv(tables.clustered_rows(analysis)),
            width="stretch",
        )
        ui.download(
            "Map", "map.csv", lambda: tables.to_csv(tables.map_rows(analysis)), width="stretch"
        )
        ui.download(
            "Proximities", "proximity.csv", lambda: tables.proximity_csv(analysis), width="stretch"
        )
    if sampled := ui.sample_note(analysis.get("forest").fitted, analysis.get("clustering").labels):
        st.caption(f"Map and proximities: {sampled.lower()}")

st.subheader("To repeat this analysis", anchor=False)
st.code(contents.repeat_command(analysis), "bash", wrap_lines=True)
with st.expander("Methods, as the report gives them"):
    for heading, paragraph in contents.methods(analysis).items():
        st.markdown(f"**{heading}.** {ui.plain(paragraph)}")
    if source := contents.source_file(analysis):
        st.download_button(
            "The file that was analysed",
            partial(bytes, source.content),
            source.name,
            on_click="ignore",
        )
