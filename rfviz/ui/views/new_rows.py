"""Choosing the file of new rows, and matching its columns."""

from dataclasses import replace
from typing import Any

import pandas as pd
import streamlit as st

from rfviz.analysis import stages
from rfviz.analysis.pipeline import Analysis
from rfviz.errors import EncodingError
from rfviz.present.csv_text import to_csv
from rfviz.table.matching import NewRows
from rfviz.table.options import ReadOptions
from rfviz.table.reading import EXTENSIONS
from rfviz.table.table import Source
from rfviz.ui.session import workspace
from rfviz.ui.views.data import rereading
from rfviz.ui.widgets import bound, download, plain

ABSENT = "(absent)"


def chooser(analysis: Analysis) -> None:
    new = analysis.new_rows
    if not (new and analysis.has(stages.new_table)):
        _uploader()
        _sheets(analysis)
        job = new and workspace().job_for(stages.new_table)
        if new and job and job.error:
            if isinstance(job.refusal, EncodingError):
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


def _match(changes: dict[str, str]) -> None:
    def matched(analysis: Analysis) -> Analysis:
        changed = analysis.with_matches(changes)
        changed.get(stages.matched)  # refuses one column matched twice
        return changed

    workspace().change(matched)
    workspace().reset_editor()


def matching(analysis: Analysis) -> None:
    """Every pair in one table, open for as long as a column is neither matched nor absent."""
    matches, wanted = analysis.get(stages.matched), analysis.get(stages.assigner).wanted
    settled = {*matches.found, *matches.confirmed}
    names = sorted(
        (v.name for v in wanted), key=lambda n: (n in settled, matches.found.get(n) == n)
    )
    open_ones = [name for name in names if name not in settled]
    table = pd.DataFrame(
        {
            "ours": names,
            "theirs": [matches.found.get(n, ABSENT if n in settled else None) for n in names],
            "guess": [matches.proposed.get(name, "") for name in names],
        }
    )
    key = f"pairs {analysis.key(stages.matched)} {workspace().view.get('editor resets', 0)}"

    def edited() -> None:
        cells = st.session_state[key]["edited_rows"].items()
        _match(
            {
                names[int(i)]: "" if new["theirs"] in (ABSENT, None) else new["theirs"]
                for i, new in cells
            }
        )

    with st.expander(
        f"{len(matches.found):,} of {len(names):,} columns matched", expanded=bool(open_ones)
    ):
        choices = [ABSENT, *analysis.get(stages.new_table).by_name]
        st.data_editor(
            table if matches.proposed else table.drop(columns="guess"),
            key=key,
            on_change=edited,
            hide_index=True,
            height=min(33 * len(table) + 36, 234),
            placeholder="Double-click to choose",
            disabled=["ours", "guess"],
            column_config={
                "ours": "Column of the analysis",
                "theirs": st.column_config.SelectboxColumn("In the new file", options=choices),
                "guess": "Perhaps",
            },
        )
        with st.container(horizontal=True):
            if matches.proposed:
                st.button(
                    "Accept the guesses", type="primary", on_click=_match, args=(matches.proposed,)
                )
            if open_ones:
                st.button(
                    "The rest are absent", on_click=_match, args=(dict.fromkeys(open_ones, ""),)
                )


def moves(analysis: Analysis) -> None:
    found = analysis.get(stages.moves)
    if len(moved := found[found["moved"]].drop(columns="moved")):
        st.subheader("Changed cluster", anchor=False)
        st.dataframe(
            moved.rename(columns=lambda name: name.replace("_", " ").capitalize()),
            hide_index=True,
            width="content",
            height=min(33 * len(moved) + 36, 267),
        )
        download(
            "Download",
            "moves.csv",
            lambda _: to_csv(found),
            after=analysis.get(stages.new_table).name,
        )
