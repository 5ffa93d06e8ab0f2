"""What the reader decided about a file, and the controls that override it."""

from dataclasses import replace
from typing import Any, get_args

import streamlit as st

from rfviz import text
from rfviz.data.options import Pivot, ReadOptions, by_field
from rfviz.data.overview import PREVIEW_ROWS, odd_cells, preview
from rfviz.data.reading.codes import separate
from rfviz.data.selection import Selection
from rfviz.data.table import Table
from rfviz.pipeline import Analysis, stages
from rfviz.ui.session import workspace
from rfviz.ui.widgets import bound, listed_notes, plain, remembered

SEPARATORS = {
    ",": "Comma",
    ";": "Semicolon",
    "\t": "Tab",
    "|": "Bar",
    "space": "Space",
    "spaces": "Aligned with spaces",
}
ENCODINGS = (
    "utf-8",
    "utf-16",
    "cp1252",
    "cp1250",
    "cp1251",
    "cp1253",
    "cp1254",
    "mac-roman",
    "shift_jis",
    "gb18030",
)


def decisions(table: Table, selection: Selection) -> None:
    """All that was done on the analyst's behalf, a line each."""
    lines = [*table.notes, *selection.row_notes()]
    if unused := selection.named("describe", "id", "ignore"):
        lines.append(f"Not clustered on: {text.listing(unused, 8)}. The table below says why.")
    listed_notes(lines)


def doubts(analysis: Analysis) -> None:
    """Where the file was ambiguous. Numbers such as -999 may be real, so they are only offered."""
    table = analysis.get(stages.table)
    if table.doubts:
        st.warning("  \n".join(map(plain, table.doubts)))
    if not (found := {c.name: c.suspected_codes for c in table.columns if c.suspected_codes}):
        return
    known = analysis.settings.read.column_missing_codes
    merged = {**known, **{name: (*known.get(name, ()), *codes) for name, codes in found.items()}}
    listed = text.listing(dict.fromkeys(_suspected_codes(table)))
    st.button(
        plain(f"Treat {listed} as missing in {text.count(len(found), 'column')}"),
        on_click=lambda: workspace().reread(column_missing_codes=merged),
    )


def cells(table: Table) -> None:
    st.dataframe(preview(table))
    st.caption(
        f"Values as they were understood, by row in the file, up to {PREVIEW_ROWS} rows and "
        "columns."
    )
    if len(odd := odd_cells(table)):
        st.markdown("**Cells that do not fit their column**, and count as gaps:")
        st.dataframe(odd, hide_index=True, width="content")


def overrides(analysis: Analysis) -> None:
    table = analysis.get(stages.table)
    reading_controls(table, analysis.settings.read)
    if not workspace().awaits_pivot:
        label = "My file has one row per result, not per sample"
        with st.expander(label, expanded=bool(table.decided.pivot)):
            pivot_step(table)


def reading_controls(table: Table | None, options: ReadOptions) -> None:
    """Shows what the reader decided for `table`. A refused file has no table, so shows them all."""
    read_with, prefix = (workspace().reread, "") if table else (workspace().retry, "refused ")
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
                "sheet name",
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
            options=ENCODINGS,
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
        lambda new: read_with(missing_codes=tuple(part for code in new for part in separate(code))),
        options=list(dict.fromkeys([*options.missing_codes, *_suspected_codes(table)])),
        accept_new_options=True,
        placeholder="Type a code, such as -999",
        width=400,
    )
    bound(
        st.toggle,
        "Samples are in columns (swap rows and columns)",
        f"{prefix}transpose",
        options.transpose,
        lambda new: read_with(transpose=new),
    )
    if options != ReadOptions():
        st.button(
            "Undo all my reading choices",
            key=f"{prefix}undo reading",
            on_click=lambda: read_with(**by_field(ReadOptions())),
        )


def _suspected_codes(table: Table | None) -> list[str]:
    return [code for column in table.columns for code in column.suspected_codes] if table else []


def sheet_chooser(table: Table) -> None:
    if len(table.sheets) > 1:
        bound(
            st.selectbox,
            "Sheet",
            "sheet",
            table.decided.sheet,
            lambda sheet: workspace().reread(sheet=sheet),
            options=table.sheets,
            format_func="Sheet: {}".format,
            label_visibility="collapsed",
            width=320,
        )


def pivot_step(table: Table) -> None:
    """Offer to pivot a table that has one row per result."""
    work = workspace()
    if pivot := table.decided.pivot:
        st.button(
            plain(f"Undo: one row per {text.listing(pivot.keys)}"),
            on_click=lambda: work.reread(pivot=None),
        )
        return
    names = list(table.by_name)
    start = table.suggested_pivot or Pivot(tuple(names[:1]), names[1], names[-1])
    keys = remembered(
        st.multiselect, "A sample is named by", "pivot keys", list(start.keys), options=names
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
            f"pivot {name}",
            getattr(start, name),
            options=choices,
            format_func=lambda n: n or "None",
            placeholder="None",
        )
    repeats = get_args(Pivot.__annotations__["repeats"])
    chosen["repeats"] = remembered(
        last.selectbox,
        "Of repeated results, keep",
        "pivot repeats",
        start.repeats,
        options=repeats,
        format_func="the {}".format,
    )
    chosen_pivot = replace(start, keys=tuple(keys), **chosen)
    with st.container(horizontal=True):
        st.button(
            "Make one row per sample",
            type="primary" if work.awaits_pivot else "secondary",
            disabled=not keys,
            on_click=lambda: work.reread(pivot=chosen_pivot),
        )
        if work.awaits_pivot:
            st.button("Keep the rows as they are", on_click=work.decline_pivot)
