"""Getting a file in: upload, examples, and the reader's decisions with their overrides."""

from dataclasses import replace
from typing import Any, get_args

import streamlit as st

from rfviz import text
from rfviz.data.examples import EXAMPLES
from rfviz.data.options import Pivot, ReadOptions
from rfviz.data.reading import EXTENSIONS
from rfviz.data.table import Source, Table
from rfviz.settings import Settings
from rfviz.ui.session import workspace
from rfviz.ui.widgets import bound, plain, remembered

SEPARATORS = {
    ",": "Comma",
    ";": "Semicolon",
    "\t": "Tab",
    "|": "Bar",
    "space": "Space",
    "spaces": "Aligned with spaces",
}
ENCODINGS = ("utf-8", "utf-16", "cp1252", "cp1250", "cp1251", "mac-roman", "shift_jis", "gb18030")
_BY_COLUMN: dict[str, Any] = {"kinds": {}, "level_orders": {}, "column_missing_codes": {}}


def chooser() -> None:
    work = workspace()

    def uploaded() -> None:
        if file := st.session_state["upload"]:
            work.offer(Source(file.name, file.getvalue()))

    st.file_uploader(
        "Upload a table (CSV, Excel, Parquet, SPSS, Stata…), or an analysis saved as .rfviz",
        [*EXTENSIONS, "rfviz"],
        key="upload",
        on_change=uploaded,
    )
    st.markdown("Or try an example:")
    for column, example in zip(st.columns(len(EXAMPLES), border=True), EXAMPLES, strict=True):
        column.button(
            example.title,
            width="stretch",
            on_click=lambda e=example: work.offer(e.source(), Settings(roles=e.roles)),
        )
        column.caption(example.description)


def settle_draft() -> None:
    """Read a newly offered file, or say why it was refused."""
    work = workspace()
    if work.draft and not work.draft.error:
        with st.spinner(plain(f"Reading {work.draft.source.name}…"), show_time=True):
            work.try_draft()
        st.rerun()  # the sidebar was drawn for the analysis before
    if not work.draft:
        return
    kept = f" Your analysis of {work.analysis.data.name} is unchanged." if work.analysis else ""
    st.error(plain(f"{work.draft.error}{kept}"))
    if not work.draft.is_project:
        with st.expander("Try reading it another way"):
            reading_controls(None)
    st.button("Dismiss", on_click=setattr, args=(work, "draft", None))


def reading_controls(table: Table | None) -> None:
    """Shows what the reader decided for `table`. A refused file has no table, so shows them all."""
    work = workspace()
    options = work.read_options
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
            name,
            shown,
            lambda new: work.reread(**{name: new}),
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
                lambda new: _choose_sheet(new or None),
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
        "missing_codes",
        list(options.missing_codes),
        lambda new: work.reread(missing_codes=tuple(new)),
        options=list(dict.fromkeys([*options.missing_codes, *_suspected_codes(table)])),
        accept_new_options=True,
        placeholder="Type a code, such as -999",
        width=400,
    )
    bound(
        st.toggle,
        "Samples are in columns (swap rows and columns)",
        "transpose",
        options.transpose,
        lambda new: work.reread(transpose=new, pivot=None, **_BY_COLUMN),
    )
    if options != ReadOptions():
        st.button(
            "Undo all my reading choices", on_click=lambda: work.reread(**vars(ReadOptions()))
        )


def _suspected_codes(table: Table | None) -> list[str]:
    return [code for column in table.columns for code in column.suspected_codes] if table else []


def _choose_sheet(sheet: str | None) -> None:
    """Choices about one sheet's layout and columns say nothing about another's."""
    work = workspace()
    work.reread(**vars(ReadOptions(sheet=sheet, missing_codes=work.read_options.missing_codes)))


def sheet_chooser(table: Table) -> None:
    if len(table.sheets) > 1 and not workspace().draft:
        bound(
            st.selectbox,
            "Sheet",
            "sheet",
            table.decided.sheet,
            _choose_sheet,
            options=table.sheets,
            width=260,
        )


def pivot_step(table: Table) -> None:
    """Offer to pivot a table that has one row per result."""
    work = workspace()
    if pivot := table.decided.pivot:
        st.button(
            plain(f"Undo the pivot by {text.listing(pivot.keys)}"),
            on_click=lambda: work.reread(pivot=None, **_BY_COLUMN),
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
    st.button(
        "Make one row per sample",
        type="primary" if table.suggested_pivot else "secondary",
        disabled=not keys,
        on_click=lambda: work.reread(
            pivot=replace(start, keys=tuple(keys), **chosen), **_BY_COLUMN
        ),
    )
