"""The Report page's choices and downloads."""

from functools import partial
from typing import Any

import streamlit as st

from rfviz import ui
from rfviz.analysis import stages
from rfviz.analysis.pipeline import Analysis
from rfviz.analysis.settings import SECTIONS
from rfviz.present import tables
from rfviz.present.command import command_lines, repeat_words
from rfviz.present.deck import deck_pptx
from rfviz.present.document import Document
from rfviz.present.outputs import outputs_of
from rfviz.present.report import report_html
from rfviz.present.sections import methods
from rfviz.present.sections.worksheets import rows_fit
from rfviz.present.workbook import workbook_xlsx
from rfviz.table.source import Source

_REPORT = "Report (HTML; prints to PDF)"
_SLIDES = "Slides (PowerPoint)"
_COPY_HTML = "<button>Copy the command</button>"
_COPY_CSS = """button {
  font: inherit; color: inherit; background: none; cursor: pointer; padding: 0.3rem 0.75rem;
  border: 1px solid var(--st-border-color); border-radius: var(--st-button-radius);
}"""
_COPY_JS = """
export default function ({ data, parentElement }) {
  const button = parentElement.querySelector("button");
  button.textContent = "Copy the command";
  button.onclick = async () => {
    try {
      await navigator.clipboard.writeText(data);
      button.textContent = "Copied";
    } catch {
      button.textContent = "This browser does not allow it. Select the text above instead.";
    }
  };
}
"""


def _option(analysis: Analysis, widget: ui.Widget, label: str, name: str, **more: Any) -> None:
    def save(new: Any) -> None:
        ui.workspace().change(Analysis.with_report, **{name: new})

    shown = getattr(analysis.settings.report, name)
    if "options" in more:
        shown = [item for item in shown if item in more["options"]]
    ui.bound(widget, label, f"report {name}", shown, save, **more)


def options(analysis: Analysis) -> None:
    option = partial(_option, analysis)
    usual = Document(analysis, "page").default_title
    option(st.text_input, "Title", "title", placeholder=usual, max_chars=120)
    hint = "Optional: what this means, and what to do."
    option(st.text_area, "Your summary", "summary", placeholder=hint)
    with st.expander("Sections and charts", key="report sections open"):
        if note := outputs_of(analysis).sections_note:
            st.caption(note)
        option(
            st.pills,
            "Sections",
            "sections",
            options=SECTIONS,
            selection_mode="multi",
            help="The slides follow these too: they have all but the key charts and the heatmap.",
            wrap=True,
        )
        option(
            st.multiselect,
            "Key charts",
            "columns",
            options=ui.titled(analysis.get(stages.profiles).effects.index),
            placeholder="The most telling columns",
        )


def with_or_without_names(
    analysis: Analysis, label: str, ending: str, build: ui.Build, after: str = "", **look: Any
) -> None:
    """Offer a document, and ask at that moment whether it may name what it is about."""

    def built(named: bool, present: Analysis) -> bytes:
        return build(present.with_report(single_rows=named))

    many = ui.plain(outputs_of(analysis).things_to_name())
    with st.popover(label, icon=":material/download:", width="stretch", **look):
        st.markdown(f"May its readers see the names of the {many}? A regulator needs them.")
        for words, named in (("Yes, name them", True), ("No, number them", False)):
            ui.download(words, ending, partial(built, named), after=after, key=f"{ending} {named}")


def downloads(analysis: Analysis) -> None:
    offer = partial(ui.download, width="stretch")
    st.markdown("**To present**")
    if outputs_of(analysis).things_to_name():
        with_or_without_names(analysis, _REPORT, "report.html", report_html, type="primary")
        with_or_without_names(analysis, _SLIDES, "deck.pptx", deck_pptx)
    else:
        _option(
            analysis,
            st.toggle,
            ui.plain(f"Name the {analysis.get(stages.noun).many}"),
            "single_rows",
            help="Off: the report and slides hold no names, IDs or coordinates, not even on hover.",
        )
        offer(_REPORT, "report.html", report_html, type="primary")
        offer(_SLIDES, "deck.pptx", deck_pptx)
    st.markdown("**To work with** :gray[(these hold single rows)]")
    label = "Workbook (Excel)" if rows_fit(analysis) else "Workbook (Excel), without the rows"
    offer(label, "workbook.xlsx", workbook_xlsx)
    with st.container(horizontal=True):
        offer("Rows", "clusters.csv", tables.clusters_csv)
        if analysis.get(stages.adjustment).changed_columns:
            offer("Adjusted values", tables.PREPARED, tables.prepared_csv)
        offer("Differences", "differences.csv", tables.differences_csv)
        if analysis.get(stages.survival_curves):
            offer("Survival", "survival.csv", tables.survival_csv)
        offer("Map", "map.csv", tables.map_csv)
        offer("Proximities", "proximity.csv", tables.proximity_csv)
    ui.notes(ui.sample_note(analysis.get(stages.forest).fitted, "Map and proximities: shows"))


def _command(line: str) -> None:
    """Show a command with our own copy button, as disabling exports removes Streamlit's."""
    st.code(line, None, wrap_lines=True)
    copier = st.components.v2.component("rfviz_copy", html=_COPY_HTML, css=_COPY_CSS, js=_COPY_JS)
    copier(data=line, key="copy the command")


def repeating(analysis: Analysis) -> None:
    with st.expander("Methods, and the command that repeats this analysis"):
        ui.show_blocks(methods.steps(Document(analysis, "page")))
        commands = command_lines(repeat_words(analysis))
        shell = ui.switch("shell", commands) if len(commands) > 1 else next(iter(commands))
        _command(commands[shell])
        if isinstance(source := analysis.data, Source):
            content = partial(bytes, source.content)
            st.download_button(
                "The file that was analysed", content, source.name, on_click="ignore"
            )
