"""Choosing the file of new rows, and matching its columns."""

from dataclasses import replace

import streamlit as st

from rfviz import text
from rfviz.data.matching import NewRows
from rfviz.data.options import ReadOptions
from rfviz.data.reading import EXTENSIONS
from rfviz.data.table import Source
from rfviz.pipeline import Analysis
from rfviz.ui.session import workspace
from rfviz.ui.widgets import bound, plain, remembered


def _match(new: NewRows, ours: str, theirs: str) -> None:
    changed = replace(new, matches={**new.matches, ours: theirs})
    workspace().change(lambda analysis: analysis.with_new_rows(changed))


def chooser(analysis: Analysis) -> None:
    def offer(source: Source, sheet: str | None = None) -> None:
        workspace().change(lambda a: a.with_new_rows(NewRows(source, ReadOptions(sheet=sheet))))

    def uploaded() -> None:
        if file := st.session_state["new upload"]:
            offer(Source(file.name, file.getvalue()))

    st.file_uploader(
        "New rows, with the same columns in any order",
        list(EXTENSIONS),
        key="new upload",
        on_change=uploaded,
    )
    table, new = analysis.get("table"), analysis.new_rows
    source, sheets, sheet = analysis.data, table.sheets, None
    if new and new.source is not source:
        read = analysis.peek("new_table")
        source, sheets = new.source, read.sheets if read else ()
    if new and analysis.has("new_table"):
        sheet = analysis.get("new_table").decided.sheet
    if len(sheets) > 1 and isinstance(source, Source):
        label = plain(f"{'Sheet' if new else 'Or another sheet'} of {source.name}")
        bound(
            st.selectbox,
            label,
            "new sheet",
            sheet,
            lambda chosen: offer(source, chosen),
            options=sheets,
            placeholder="Choose a sheet",
            width=380,
        )


def matching(analysis: Analysis) -> None:
    """Proposals to confirm, and a way to match any other column."""
    assigner, table, new = analysis.get("assigner"), analysis.get("new_table"), analysis.new_rows
    assert new
    matches = assigner.match(table, new.matches)
    if matches.proposed:
        with st.container(border=True):
            st.markdown(
                "**These columns may have been renamed.** They are not used until you confirm."
            )
            for ours, theirs in matches.proposed.items():
                with st.container(horizontal=True, vertical_alignment="center"):
                    st.markdown(plain(f"Is “{theirs}” the same as “{ours}”?"), width=420)
                    for label, value in (("Yes", theirs), ("No", "")):
                        st.button(
                            label,
                            key=f"{label} {ours}",
                            on_click=_match,
                            args=(new, ours, value),
                        )
    names = sorted((v.name for v in assigner.watched), key=lambda name: name in matches.found)
    with st.expander(
        f"Columns: {len(matches.found):,} of {text.count(len(names), 'column')} matched by name"
    ):
        left, right = st.columns(2)
        ours = remembered(
            left.selectbox, "Column of the analysis", "matched column", names[0], options=names
        )
        bound(
            right.selectbox,
            "is, in the new file",
            f"match {ours}",
            matches.found.get(ours, ""),
            lambda theirs: _match(new, ours, theirs),
            options=["", *table.by_name],
            format_func=lambda name: name or "Absent",
        )
