"""The controls that override the reader, for the first file and for new rows alike."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Any, get_args

import streamlit as st

from rfviz import text
from rfviz.table.options import Pivot, ReadOptions, by_field
from rfviz.table.reading.delimited import LIKELY_ENCODINGS, encoding_previews
from rfviz.table.reading.formats import content_of
from rfviz.table.reading.missing_codes import split_codes
from rfviz.table.table import Source, Table
from rfviz.ui.widgets import bound, plain, remembered

SEPARATORS = {
    ",": "Comma",
    ";": "Semicolon",
    "\t": "Tab",
    "|": "Bar",
    "space": "Space",
    "spaces": "Aligned with spaces",
}


@dataclass(frozen=True)
class Reading:
    """A file as it is read now, and how to have it read otherwise."""

    table: Table | None  # None for a file that was refused
    options: ReadOptions
    change: Callable[..., None]
    prefix: str = ""  # of its widgets' keys


def encoding_chooser(reading: Reading, source: Source) -> None:
    """No detector can tell code pages apart in a short table, but a person can at a glance."""
    found = encoding_previews(content_of(source))
    if not found:
        return
    st.markdown("**Which of these reads correctly?**")
    with st.container(horizontal=True):
        for encoding, words in found.items():
            st.button(
                plain(words),
                key=f"{reading.prefix}as {encoding}",
                help=LIKELY_ENCODINGS[encoding],
                on_click=reading.change,
                kwargs={"encoding": encoding},
            )


def split_question(reading: Reading) -> None:
    """Answers the doubt on whether repeated results are different things."""
    table = reading.table
    if not (table and table.unclear_splits and (pivot := table.decided.pivot)):
        return
    unclear, clear = (
        table.unclear_splits,
        [n for n in table.split_by if n not in table.unclear_splits],
    )
    with st.container(horizontal=True):
        for label, splits in (
            (f"Different things: keep them apart by {text.listing(unclear)}", (*clear, *unclear)),
            ("Repeats of one thing: combine them", tuple(clear)),
        ):
            changed = {"pivot": replace(pivot, splits=splits)}
            st.button(
                plain(label), key=reading.prefix + label, on_click=reading.change, kwargs=changed
            )


def controls(reading: Reading) -> None:
    """Shows what the reader decided. A refused file has no table, so shows them all."""
    table, options, read_with, prefix = (
        reading.table,
        reading.options,
        reading.change,
        reading.prefix,
    )
    decided = table.decided if table else options

    def control(widget: Any, label: str, name: str, **more: Any) -> None:
        current = getattr(options, name)
        shown = getattr(decided, name) if current is None else current
        if table and shown is None:
            return  # it does not apply to this kind of file
        if "options" in more:
            more["options"] = list(
                dict.fromkeys([*more["options"], *([] if shown is None else [shown])])
            )
        bound(
            widget,
            label,
            prefix + name,
            shown,
            lambda new: read_with(**{name: new}),
            width=190,
            placeholder="Automatic",
            **more,
        )

    with st.container(horizontal=True):
        if not table:
            bound(
                st.text_input,
                "Sheet",
                f"{prefix}sheet name",
                options.sheet or "",
                lambda new: read_with(sheet=new or None),
                width=190,
            )
        control(
            st.selectbox,
            "Separator",
            "separator",
            options=SEPARATORS,
            format_func=lambda s: SEPARATORS.get(s, s),
            accept_new_options=True,
        )
        control(
            st.selectbox,
            "Text encoding",
            "encoding",
            options=LIKELY_ENCODINGS,
            format_func=lambda e: f"{e}, {LIKELY_ENCODINGS[e]}" if e in LIKELY_ENCODINGS else e,
            accept_new_options=True,
            help="Change it if letters such as µ or é look wrong.",
        )
        control(
            st.selectbox,
            "Decimal mark",
            "decimal",
            options=".,",
            format_func={".": "Point: 1,234.5", ",": "Comma: 1.234,5"}.get,
        )
        control(
            st.selectbox,
            "01/02/2024 means",
            "day_first",
            options=(True, False),
            format_func={True: "1 February", False: "January 2"}.get,
        )
        control(
            st.number_input,
            "Row with the names",
            "header_row",
            min_value=0,
            help="0 if the columns have no names.",
        )
        control(
            st.number_input,
            "Rows of units or limits",
            "rows_under_header",
            min_value=0,
            help="Directly under the names.",
        )
        control(st.number_input, "Rows of notes at the end", "footer_rows", min_value=0)
    bound(
        st.multiselect,
        "Codes that mean “missing” in every column",
        f"{prefix}missing_codes",
        list(options.missing_codes),
        lambda new: read_with(
            missing_codes=tuple(part for code in new for part in split_codes(code))
        ),
        options=list(dict.fromkeys([*options.missing_codes, *suspected_codes(table)])),
        accept_new_options=True,
        placeholder="Type a code, such as -999",
        width=400,
    )
    bound(
        st.toggle,
        "Samples are in columns (swap rows and columns)",
        f"{prefix}transpose",
        bool(decided.transpose),
        lambda new: read_with(transpose=new),
    )
    if options != ReadOptions():
        st.button(
            "Undo all my reading choices",
            key=f"{prefix}undo reading",
            on_click=lambda: read_with(**by_field(ReadOptions())),
        )
    if table and len(table.columns) > 2 and not table.suggested_pivot:
        label = "My file has one row per result, not per sample"
        with st.expander(label, expanded=bool(table.decided.pivot)):
            pivot_step(reading, table)


def suspected_codes(table: Table | None) -> list[str]:
    return [code for column in table.columns for code in column.suspected_codes] if table else []


def pivot_step(reading: Reading, table: Table, decline: Callable[[], None] | None = None) -> None:
    """Offer to pivot a table that has one row per result."""
    prefix = reading.prefix
    if pivot := table.decided.pivot:
        st.button(
            plain(f"Undo: one row per {text.listing(pivot.keys)}"),
            on_click=lambda: reading.change(pivot=None),
            disabled=not reading.options.pivot,
        )
        return
    names = list(table.by_name)
    start = table.suggested_pivot or Pivot(tuple(names[:1]), names[1], names[-1])
    keys = remembered(
        st.multiselect,
        "A sample is named by",
        f"{prefix}pivot keys",
        list(start.keys),
        options=names,
    )
    chosen: dict[str, Any] = {}
    fields = (
        ("names", "Analyte"),
        ("values", "Result"),
        ("units", "Unit"),
        ("flags", "Non-detect flag"),
        ("limits", "Detection limit"),
    )
    *columns, last = st.columns(len(fields) + 1)
    for column, (name, label) in zip(columns, fields, strict=True):
        choices = names if name in ("names", "values") else [None, *names]
        chosen[name] = remembered(
            column.selectbox,
            label,
            f"{prefix}pivot {name}",
            getattr(start, name),
            options=choices,
            format_func=lambda n: n or "None",
            placeholder="None",
        )
    repeats = get_args(Pivot.__annotations__["repeats"])
    chosen["repeats"] = remembered(
        last.selectbox,
        "Of repeated results, keep",
        f"{prefix}pivot repeats",
        start.repeats,
        options=repeats,
        format_func="the {}".format,
    )
    limit_units = start.limit_units if chosen["limits"] == start.limits else None
    chosen_pivot = replace(start, keys=tuple(keys), limit_units=limit_units, **chosen)
    with st.container(horizontal=True):
        st.button(
            "Make one row per sample",
            type="primary" if decline else "secondary",
            disabled=not keys,
            on_click=lambda: reading.change(pivot=chosen_pivot),
        )
        if decline:
            st.button("Keep the rows as they are", on_click=decline)
