"""Choosing the file of new rows, and matching its columns."""

from dataclasses import replace
from typing import Any

import streamlit as st

from rfviz.data.matching import NewRows
from rfviz.data.options import ReadOptions
from rfviz.data.reading import EXTENSIONS
from rfviz.data.table import Source
from rfviz.pipeline import Analysis, stages
from rfviz.ui.session import workspace
from rfviz.ui.views.data import rereading
from rfviz.ui.widgets import bound, plain, remembered


def chooser(analysis: Analysis) -> None:
    new = analysis.new_rows
    if not (new and analysis.has(stages.new_table)):
        _uploader()
        _sheets(analysis)
        job = new and workspace().job_for(stages.new_table)
        if new and job and job.error:
            if job.needs_encoding:
                rereading.encoding_chooser(_reading(analysis, new), new.source)
            with st.expander("Try reading it another way"):
                rereading.controls(_reading(analysis, new))
        return
    reading = _reading(analysis, new)
    with st.container(horizontal=True, vertical_alignment="bottom"):
        # A new key closes it.
        with (
            st.popover("Load other rows", key=analysis.key(stages.new_table)),
            st.container(width=680),
        ):
            _uploader()
        _matching(analysis)
        with st.popover("Change how it is read", key="new reading"), st.container(width=860):
            rereading.controls(reading)
        _sheets(analysis)
    if analysis.get(stages.new_table).guessed_encoding:
        rereading.encoding_chooser(reading, new.source)
    rereading.split_question(reading)


def _reading(analysis: Analysis, new: NewRows) -> rereading.Reading:
    def change(**changes: Any) -> None:
        changed = replace(new, read=replace(new.read, **changes))
        workspace().change(lambda a: a.with_new_rows(changed))

    return rereading.Reading(analysis.peek(stages.new_table), new.read, change, "new ")


def _offer(source: Source, sheet: str | None = None) -> None:
    workspace().change(lambda a: a.with_new_rows(NewRows(source, ReadOptions(sheet=sheet))))


def _uploader() -> None:
    def uploaded() -> None:
        if file := st.session_state["new upload"]:
            _offer(Source(file.name, file.getvalue()))

    label = "New rows, with the same columns in any order"
    st.file_uploader(label, list(EXTENSIONS), key="new upload", on_change=uploaded)


def _sheets(analysis: Analysis) -> None:
    """Of the new file, or until there is one, of the analysis's own."""
    new = analysis.new_rows
    source = new.source if new else analysis.data
    read = analysis.peek(stages.new_table) if new else None
    table = analysis.get(stages.table) if source is analysis.data else read
    if table and len(table.sheets) > 1 and isinstance(source, Source):
        bound(
            st.selectbox,
            plain(f"Or another sheet of {source.name}"),
            "new sheet",
            read.decided.sheet if read else None,
            lambda chosen: _offer(source, chosen),
            options=table.sheets,
            format_func="Sheet: {}".format,
            placeholder="Choose a sheet",
            label_visibility="collapsed" if read else "visible",
            width=380,
        )


def _match(ours: str, theirs: str) -> None:
    workspace().change(lambda analysis: analysis.with_matches({ours: theirs}))


def proposals(analysis: Analysis) -> None:
    if not (proposed := analysis.get(stages.matched).proposed):
        return
    with st.container(border=True, gap="xsmall"):
        st.markdown("**These columns may have been renamed.** They are not used until you confirm.")
        for ours, theirs in proposed.items():
            with st.container(horizontal=True, vertical_alignment="center"):
                st.markdown(plain(f"Is “{theirs}” the same as “{ours}”?"), width=420)
                for label, value in (("Yes", theirs), ("No", "")):
                    st.button(label, key=f"{label} {ours}", on_click=_match, args=(ours, value))


def _matching(analysis: Analysis) -> None:
    found = analysis.get(stages.matched).found
    names = sorted((v.name for v in analysis.get(stages.assigner).wanted), key=found.__contains__)
    label = f"{len(found):,} of {len(names):,} columns matched"
    with st.popover(label, key="matching"), st.container(width=360):
        ours = remembered(
            st.selectbox, "Column of the analysis", "matched column", names[0], options=names
        )
        bound(
            st.selectbox,
            "is, in the new file",
            f"match {ours}",
            found.get(ours, ""),
            lambda theirs: _match(ours, theirs),
            options=["", *analysis.get(stages.new_table).by_name],
            format_func=lambda name: name or "Absent",
        )
