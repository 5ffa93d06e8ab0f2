"""Choosing the file of new rows, and matching its columns."""

from dataclasses import replace
from functools import partial
from typing import Any

import pandas as pd
import streamlit as st

from rfviz import ui
from rfviz.analysis import stages
from rfviz.analysis.pipeline import Analysis
from rfviz.errors import EncodingError
from rfviz.present import wave
from rfviz.table.matching import NewRows
from rfviz.table.options import ReadOptions
from rfviz.table.questions.on_reading import reading_questions
from rfviz.table.questions.question import Answer
from rfviz.table.reading import EXTENSIONS
from rfviz.table.source import Source
from rfviz.ui.views.data import asking, rereading

ABSENT = "(absent)"
IN_NEW_FILE = "In the new file"


def chooser(analysis: Analysis) -> None:
    new = analysis.new_rows
    if not (new and analysis.has(stages.new_table)):
        _uploader()
        _sheets(analysis)
        if new and (job := ui.workspace().job_for(stages.new_table)) and job.error:
            needs_encoding = isinstance(job.refusal, EncodingError)
            rereading.after_refusal(_reading(analysis, new), new.source, needs_encoding)
        return
    reading = _reading(analysis, new)
    with st.container(horizontal=True, vertical_alignment="bottom"):
        key = analysis.key(stages.new_table)  # a new key closes it
        with st.popover("Load other rows", key=key), st.container(width=680):
            _uploader()
        with st.popover("Change how it is read", key="new reading"), st.container(width=860):
            rereading.controls(reading)
        _sheets(analysis)
    asked = list(reading_questions(analysis.get(stages.new_table), new.source))
    asking.cards(asked, lambda answer: reading.change(**Answer.added(answer.reading, new.read)))


def _reading(analysis: Analysis, new: NewRows) -> rereading.Reading:
    def change(**changes: Any) -> None:
        changed = replace(new, read=replace(new.read, **changes))
        ui.workspace().change(Analysis.with_new_rows, changed)

    return rereading.Reading(analysis.peek(stages.new_table), new.read, change, "new ")


def _offer(source: Source, sheet: str | None = None) -> None:
    ui.workspace().change(Analysis.with_new_rows, NewRows(source, ReadOptions(sheet=sheet)))


def _uploader() -> None:
    ui.upload("New rows, with the same columns in any order", EXTENSIONS, "new upload", _offer)


def _sheets(analysis: Analysis) -> None:
    """Offer the sheets of the new file or, until there is one, those of the analysis's own."""
    new = analysis.new_rows
    source = new.source if new else analysis.data
    read = analysis.peek(stages.new_table) if new else None
    table = analysis.get(stages.table) if source is analysis.data else read
    if table and len(table.sheets) > 1 and isinstance(source, Source):
        ui.select(
            ui.plain(f"Or another sheet of {source.name}"),
            "new sheet",
            read.decided.sheet if read else None,
            partial(_offer, source),
            {sheet: f"Sheet: {sheet}" for sheet in table.sheets},
            placeholder="Choose a sheet",
            label_visibility="collapsed" if read else "visible",
            width=380,
        )


def _match(changes: dict[str, str]) -> None:
    def matched(analysis: Analysis) -> Analysis:
        changed = analysis.with_matches(changes)
        changed.get(stages.matched)  # refuses one column matched twice
        return changed

    ui.workspace().change(matched)
    ui.workspace().reset_editor()


def matching(analysis: Analysis) -> None:
    """Show the pairs of columns, open for as long as one is neither matched nor absent."""
    matches = analysis.get(stages.matched)
    settled = {*matches.found, *matches.confirmed}
    names = [variable.name for variable in analysis.get(stages.assigner).wanted]
    names.sort(key=lambda name: (name in settled, matches.found.get(name) == name))
    unsettled = {name: "" for name in names if name not in settled}
    chosen = [matches.found.get(name, ABSENT if name in settled else None) for name in names]
    pairs = pd.DataFrame({"Column of the analysis": names, IN_NEW_FILE: chosen})
    if matches.proposed:
        pairs["Perhaps"] = [matches.proposed.get(name, "") for name in names]

    def save(edited: dict[int, dict[str, Any]]) -> None:
        new = {names[i]: cells[IN_NEW_FILE] for i, cells in edited.items()}
        _match({name: "" if match in (ABSENT, None) else match for name, match in new.items()})

    label = f"{len(matches.found):,} of {len(names):,} columns matched"
    with st.expander(label, expanded=bool(unsettled)):
        choices = [ABSENT, *analysis.get(stages.new_table).by_name]
        ui.editor(
            pairs,
            f"pairs {analysis.key(stages.matched)}",
            save,
            most_rows=6,
            placeholder="Double-click to choose",
            disabled=list(pairs.columns.drop(IN_NEW_FILE)),
            column_config={IN_NEW_FILE: st.column_config.SelectboxColumn(options=choices)},
        )
        with st.container(horizontal=True):
            if guesses := matches.proposed:
                st.button("Accept the guesses", type="primary", on_click=_match, args=(guesses,))
            if unsettled:
                st.button("The rest are absent", on_click=_match, args=(unsettled,))


def moves(analysis: Analysis) -> None:
    table = wave.moves(analysis)
    if len(moved := table[table["moved"]].drop(columns="moved")):
        st.subheader("Changed cluster", anchor=False)
        ui.table(wave.from_to(analysis, analysis.get(stages.names)))
        st.caption("Each row is a cluster before, and each column a cluster now.")
        with st.expander("Who moved"):
            titles = {"site": "Site", "cluster_before": "Before", "cluster_now": "Now"}
            ui.table(moved.rename(columns=titles), most_rows=7)
