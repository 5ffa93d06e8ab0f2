"""Editing the columns' kinds and roles, and choosing the rows."""

from typing import Any, get_args

import pandas as pd
import streamlit as st

from rfviz import text
from rfviz.analysis import stages
from rfviz.analysis.pipeline import Analysis
from rfviz.errors import InputError
from rfviz.table.filters import filter_values
from rfviz.table.options import Kind, Role
from rfviz.table.overview import column_overview
from rfviz.table.reading import read_codebook
from rfviz.table.reading.codebook import listed_codes
from rfviz.table.reading.missing_codes import parse_codes
from rfviz.table.reading.scales import opts_out
from rfviz.table.table import Source
from rfviz.ui.session import workspace
from rfviz.ui.widgets import bound, plain, remembered, setting

ROLE_HELP = (
    "**use** shapes the clusters · **describe** is only shown in profiles, as suits an outcome · "
    "**id** names the rows · **ignore** is only kept in downloads"
)
MAX_LISTED_VALUES = 500


def column_editor(analysis: Analysis) -> None:
    table, options = analysis.get(stages.table), analysis.settings.read
    overview = column_overview(table, analysis.get(stages.selection), analysis.get(stages.labels))
    overview["codes"] = [
        "; ".join(options.column_missing_codes.get(name, ())) for name in table.by_name
    ]
    # The key lasts as long as the reading, so that changing a role keeps the scroll position.
    key = f"columns {id(table)} {workspace().view.get('editor resets', 0)}"
    st.caption(f"Double-click a label or a role to change it: {ROLE_HELP}.")
    config = st.column_config
    optional = [name for name in ("unit", "non_detects") if overview[name].astype(bool).any()]
    st.data_editor(
        overview,
        key=key,
        on_change=lambda: _apply_edits(overview, st.session_state[key]["edited_rows"]),
        hide_index=True,
        height=min(33 * len(overview) + 36, 432),
        disabled=["name", "reason", "missing", "non_detects", "unit", "examples"],
        column_order=[
            "name",
            "label",
            "kind",
            "role",
            "reason",
            "missing",
            *optional,
            "examples",
            "codes",
        ],
        column_config={
            "name": config.TextColumn(
                "Column", width=160 if overview["name"].str.len().max() > 45 else None
            ),
            "label": config.TextColumn(
                "Label",
                width=320 if overview["label"].any() else 70,
                help="What pages, reports and slides call the column. Data files keep its name.",
            ),
            "kind": config.SelectboxColumn("Kind", options=get_args(Kind), required=True),
            "role": config.SelectboxColumn("Role", options=get_args(Role), required=True),
            "reason": config.TextColumn("Why", width=245),
            "missing": config.NumberColumn("Gaps", format="localized"),
            "non_detects": config.NumberColumn("Non-detects", format="localized"),
            "unit": "Unit",
            "examples": config.TextColumn("First values", width=200),
            "codes": config.TextColumn(
                "Missing codes",
                help="Values that mean “missing” in this column, such as: -99, -98",
            ),
        },
    )


def column_tools(analysis: Analysis) -> None:
    table = analysis.get(stages.table)
    st.space("stretch")
    with st.popover("Labels", type="tertiary"), st.container(width=420):
        _codebook(analysis)
        _value_labels(analysis)
    with st.popover("Set the role of several columns", type="tertiary"):
        _bulk_roles(analysis)
    if names := [c.name for c in table.columns if c.kind == "category" and 2 < len(c.levels) <= 30]:
        with st.popover("Order a category's levels", type="tertiary"):
            _level_order(analysis, names)


def _apply_edits(overview: pd.DataFrame, edited: dict[int, dict[str, Any]]) -> None:
    work = workspace()
    assert work.analysis
    changes: dict[str, dict[str, Any]] = {"label": {}, "role": {}, "kind": {}, "codes": {}}
    for position, cells in edited.items():
        row = overview.iloc[int(position)]
        for field, value in cells.items():
            if (value or "") != row[field]:
                changes[field][row["name"]] = value or ""
    if changes["label"]:
        work.update(labels={**work.analysis.settings.labels, **changes["label"]})
    if changes["role"]:
        work.update(roles={**work.analysis.settings.roles, **changes["role"]})
    if changes["kind"] or changes["codes"]:
        table, options = work.analysis.get(stages.table), work.analysis.settings.read
        codes = {n: parse_codes(typed, table[n].levels) for n, typed in changes["codes"].items()}
        work.reread(
            kinds={**options.kinds, **changes["kind"]},
            column_missing_codes={**options.column_missing_codes, **codes},
            level_orders={
                k: v for k, v in options.level_orders.items() if k not in changes["kind"]
            },
        )
    if changes["kind"] or changes["codes"] or work.refusal:
        work.reset_editor()


def _codebook(analysis: Analysis) -> None:
    work = workspace()

    def uploaded() -> None:
        if file := st.session_state["codebook"]:
            try:
                work.reread(codebook=read_codebook(Source(file.name, file.getvalue())))
            except InputError as error:
                work.refusal = str(error)

    st.file_uploader(
        "A codebook: each column's name, its label, and any codes, as in 1=Never; 2=Often",
        ["csv", "tsv", "txt", "xlsx", "xls", "ods"],
        key="codebook",
        on_change=uploaded,
    )
    if codebook := analysis.settings.read.codebook:
        st.button(
            plain(f"Stop using {codebook.name}"), on_click=work.reread, kwargs={"codebook": None}
        )


def _value_labels(analysis: Analysis) -> None:
    table, known, work = (
        analysis.get(stages.table),
        analysis.settings.read.value_labels,
        workspace(),
    )
    name = remembered(
        st.selectbox,
        "Or say what one column's codes mean",
        "coded column",
        None,
        options=list(table.by_name),
        format_func=analysis.get(stages.labels).with_name,
        placeholder="Choose a column",
    )

    def save(typed: str) -> None:
        if (codes := listed_codes(typed.strip())) or not typed.strip():
            work.reread(value_labels={**known, name: codes})
        else:
            work.refusal = "Write each code with its meaning, as in 1=Never; 2=Often."

    if name:
        listed = "; ".join(f"{code}={words}" for code, words in table[name].value_labels)
        bound(
            st.text_input,
            "Its codes",
            f"codes {name}",
            listed,
            save,
            placeholder="1=Never; 2=Often",
        )


def _bulk_roles(analysis: Analysis) -> None:
    buttons = st.container(horizontal=True)  # above the list, which opens downwards
    names = remembered(
        st.multiselect,
        "Columns to give that role",
        "bulk columns",
        [],
        options=list(analysis.get(stages.table).by_name),
        format_func=analysis.get(stages.labels).with_name,
        width=360,
    )

    def apply(role: Role) -> None:
        workspace().update(roles={**analysis.settings.roles, **dict.fromkeys(names, role)})
        workspace().view.pop("bulk columns", None)
        workspace().reset_editor()

    with buttons:
        for role in get_args(Role):
            st.button(role, on_click=apply, args=(role,), disabled=not names)


def _level_order(analysis: Analysis, names: list[str]) -> None:
    name = remembered(
        st.selectbox,
        "Column",
        "ordered column",
        names[0],
        options=names,
        format_func=analysis.get(stages.labels).with_name,
        width=360,
    )
    column, work = analysis.get(stages.table)[name], workspace()
    start = list(column.levels) if column.ordered else []
    order = remembered(
        st.multiselect,
        "Pick every level, lowest first",
        f"order {column.name}",
        start,
        options=column.levels,
        width=360,
    )
    others = {k: v for k, v in analysis.settings.read.level_orders.items() if k != column.name}
    with st.container(horizontal=True):
        st.button(
            "Use this order",
            disabled=len(order) < 2 or not all(map(opts_out, set(column.levels) - set(order))),
            help="Also for every other column with these levels. “Don't know” may be left out.",
            on_click=lambda: work.reread(level_orders={**others, column.name: tuple(order)}),
        )
        if column.ordered:
            kinds = {**analysis.settings.read.kinds, name: "category"}
            st.button(
                "Remove the order", on_click=lambda: work.reread(level_orders=others, kinds=kinds)
            )


def row_controls(analysis: Analysis) -> None:
    table, work = analysis.get(stages.table), workspace()
    n_used = len(analysis.get(stages.selection).rows)
    st.markdown(f"{n_used:,} of {text.count(table.n_rows, 'row')} are in use.")
    if n_sparse := analysis.get(stages.selection).n_sparse:
        label = f"Also cluster the {text.count(n_sparse, 'row')} with almost no values"
        setting(
            st.toggle,
            label,
            "keep_sparse_rows",
            help="Nearly all their values would be filled in, so they tend to form a false "
            "cluster.",
        )
    selection, dropped = analysis.get(stages.selection), analysis.settings.drop_rows
    if by_field := [
        o for o in (*selection.suspect, *selection.suspect_kept) if o.cause not in dropped
    ]:
        listed = text.listing(odd.in_words for odd in by_field)
        setting(st.toggle, plain(f"Also cluster the {listed}"), "keep_qc_rows")
    for odd in (odd for odd in selection.suspect if odd.cause in dropped):
        others = tuple(kind for kind in dropped if kind != odd.cause)
        st.button(
            f"Bring back the {odd.in_words}", on_click=work.update, kwargs={"drop_rows": others}
        )
    left, middle, right = st.columns(3)
    name = remembered(
        left.selectbox,
        "Filter the rows by",
        "filter column",
        None,
        options=list(table.by_name),
        placeholder="Choose a column",
    )
    if name:
        commonest = pd.Series(filter_values(table[name])).value_counts().index[:MAX_LISTED_VALUES]
        for column, field, label in (
            (middle, "keep_only", "Keep only"),
            (right, "leave_out", "Leave out"),
        ):
            filters = getattr(analysis.settings, field)

            def save(values: list[str], field: str = field, filters: Any = filters) -> None:
                work.update(
                    **{field: {k: v for k, v in {**filters, name: tuple(values)}.items() if v}}
                )

            chosen = list(filters.get(name, ()))
            bound(
                column.multiselect,
                label,
                f"{field} {name}",
                chosen,
                save,
                options=sorted({*commonest, *chosen}),
                accept_new_options=True,
            )
    if analysis.settings.keep_only or analysis.settings.leave_out:
        st.button("Remove all filters", on_click=lambda: work.update(keep_only={}, leave_out={}))
