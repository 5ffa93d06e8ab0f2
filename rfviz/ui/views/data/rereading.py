"""The controls that override the reader, for the first file and for new rows alike."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial
from itertools import chain
from typing import Any, get_args

import streamlit as st

from rfviz import text, ui
from rfviz.analysis import stages
from rfviz.analysis.pipeline import Analysis
from rfviz.table.options import Pivot, ReadOptions, Repeats, by_field
from rfviz.table.questions.on_reading import encoding_answers
from rfviz.table.reading.delimited import LIKELY_ENCODINGS
from rfviz.table.reading.missing_codes import split_codes
from rfviz.table.source import Source
from rfviz.table.table import Table

SEPARATORS = {
    ",": "Comma",
    ";": "Semicolon",
    "\t": "Tab",
    "|": "Bar",
    "space": "Space",
    "spaces": "Aligned with spaces",
}
DECIMAL_MARKS = {".": "Point: 1,234.5", ",": "Comma: 1.234,5"}
DAY_FIRST = {True: "1 February", False: "January 2"}
PIVOT_COLUMNS = {
    "names": "Analyte",
    "values": "Result",
    "units": "Unit",
    "flags": "Non-detect flag",
    "limits": "Detection limit",
}


@dataclass(frozen=True)
class Reading:
    """A file as it is read now, and how to have it read otherwise."""

    table: Table | None  # None for a file that was refused
    options: ReadOptions
    change: Callable[..., None]
    prefix: str = ""  # of its widgets' keys

    def button(self, label: str, key: str, **changes: Any) -> None:
        """Offer to read the file with these changes."""
        change = partial(self.change, **changes)
        st.button(ui.plain(label), key=self.prefix + key, on_click=change)


def of_analysis(analysis: Analysis) -> Reading:
    return Reading(analysis.get(stages.table), analysis.settings.read, ui.workspace().reread)


def after_refusal(reading: Reading, source: Source, needs_encoding: bool) -> None:
    if needs_encoding and (answers := encoding_answers(source)):
        st.markdown("**Which of these reads correctly?**")
        with st.container(horizontal=True):
            for answer in answers:
                reading.button(answer.label, answer.label, **answer.reading)
    with st.expander("Try reading it another way"):
        controls(reading)


def controls(reading: Reading) -> None:
    """Show what the reader decided, to be changed. A refused file gets every control."""
    table = reading.table
    options = reading.options
    decided = table.decided if table else options

    def control(widget: ui.Widget, label: str, name: str, **look: Any) -> None:
        def save(new: Any) -> None:
            reading.change(**{name: new})

        chosen = getattr(options, name)
        shown = getattr(decided, name) if chosen is None else chosen
        if shown is not None or not table:  # or it does not apply to this kind of file
            key = reading.prefix + name
            ui.bound(widget, label, key, shown, save, width=190, placeholder="Automatic", **look)

    choice = partial(control, st.selectbox)
    count = partial(control, st.number_input, min_value=0)
    with st.container(horizontal=True):
        if not table:
            ui.bound(
                st.text_input,
                "Sheet",
                f"{reading.prefix}sheet name",
                options.sheet or "",
                lambda new: reading.change(sheet=new or None),
                width=190,
            )
        choice("Separator", "separator", options=SEPARATORS, accept_new_options=True)
        choice(
            "Text encoding",
            "encoding",
            options={name: f"{name}, {about}" for name, about in LIKELY_ENCODINGS.items()},
            accept_new_options=True,
            help="Change it if letters such as µ or é look wrong.",
        )
        choice("Decimal mark", "decimal", options=DECIMAL_MARKS)
        choice("01/02/2024 means", "day_first", options=DAY_FIRST)
        count("Row with the names", "header_row", help="0 if the columns have no names.")
        count("Rows of units or limits", "rows_under_header", help="Directly under the names.")
        count("Rows of notes at the end", "footer_rows")
    ui.select(
        "Codes that mean “missing” in every column",
        f"{reading.prefix}missing_codes",
        options.missing_codes,
        lambda new: reading.change(missing_codes=tuple(chain(*map(split_codes, new)))),
        [*options.missing_codes, *suspected_codes(table)],
        accept_new_options=True,
        placeholder="Type a code, such as -999",
        width=400,
    )
    ui.bound(
        st.toggle,
        "Samples are in columns (swap rows and columns)",
        f"{reading.prefix}transpose",
        bool(decided.transpose),
        lambda new: reading.change(transpose=new),
    )
    if options != ReadOptions():
        reading.button("Undo all my reading choices", "undo reading", **by_field(ReadOptions()))
    if table and len(table.columns) > 2 and not table.suggested_pivot:
        label = "My file has one row per result, not per sample"
        with st.expander(label, expanded=bool(table.decided.pivot)):
            pivot_step(reading, table)


def suspected_codes(table: Table | None) -> list[str]:
    return [code for column in table.columns for code in column.suspected_codes] if table else []


def pivot_step(reading: Reading, table: Table, decline: Callable[[], None] | None = None) -> None:
    """Offer to pivot a table that has one row per result."""
    if pivot := table.decided.pivot:
        st.button(
            ui.plain(f"Undo: one row per {text.listing(pivot.keys)}"),
            on_click=lambda: reading.change(pivot=None),
            disabled=not reading.options.pivot,
        )
        return
    names = list(table.by_name)
    start = table.suggested_pivot or Pivot(tuple(names[:1]), names[1], names[-1])
    lists, buttons = ui.beside_list()
    with lists:
        key = f"{reading.prefix}pivot keys"
        keys = ui.pick_several("A sample is named by", key, names, start.keys)
    chosen: dict[str, Any] = {}
    places = iter(lists.columns(len(PIVOT_COLUMNS) + 1))

    def choose(name: str, label: str, **look: Any) -> None:
        key = f"{reading.prefix}pivot {name}"
        chosen[name] = ui.remembered(
            next(places).selectbox, label, key, getattr(start, name), **look
        )

    for name, label in PIVOT_COLUMNS.items():
        choices = names if name in ("names", "values") else [None, *names]
        choose(name, label, options=choices, format_func=lambda n: n or "None", placeholder="None")
    repeats = get_args(Repeats)
    choose("repeats", "Of repeated results, keep", options=repeats, format_func="the {}".format)
    limit_units = start.limit_units if chosen["limits"] == start.limits else None
    chosen_pivot = replace(start, keys=tuple(keys), limit_units=limit_units, **chosen)
    with buttons:
        st.button(
            "Make one row per sample",
            type="primary" if decline else "secondary",
            disabled=not keys,
            on_click=lambda: reading.change(pivot=chosen_pivot),
        )
        if decline:
            st.button("Keep the rows as they are", on_click=decline)
