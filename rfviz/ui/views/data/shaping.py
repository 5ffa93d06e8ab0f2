"""Editing the columns' kinds and roles, and choosing the rows."""

from typing import Any, get_args

import pandas as pd
import streamlit as st

from rfviz import text
from rfviz.data.filters import filter_values
from rfviz.data.options import Kind, Role
from rfviz.data.overview import column_overview
from rfviz.data.reading.codes import typed_codes
from rfviz.pipeline import Analysis, stages
from rfviz.ui.session import workspace
from rfviz.ui.widgets import bound, remembered, setting

ROLE_HELP = (
    "**use** shapes the clusters · **describe** is only shown in profiles, as suits an outcome · "
    "**id** names the rows · **ignore** is only kept in downloads"
)
MAX_LISTED_VALUES = 500


def column_editor(analysis: Analysis) -> None:
    table, options = analysis.get(stages.table), analysis.settings.read
    overview = column_overview(table, analysis.get(stages.selection))
    overview["codes"] = [
        "; ".join(options.column_missing_codes.get(name, ())) for name in table.by_name
    ]
    # The key lasts as long as the reading, so that changing a role keeps the scroll position.
    key = f"columns {id(table)} {workspace().view.get('editor resets', 0)}"
    st.caption(f"Double-click a role to change it: {ROLE_HELP}.")
    config = st.column_config
    optional = [name for name in ("unit", "non_detects") if overview[name].astype(bool).any()]
    st.data_editor(
        overview,
        key=key,
        on_change=lambda: _apply_edits(overview, st.session_state[key]["edited_rows"]),
        hide_index=True,
        height=min(33 * len(overview) + 36, 432),
        disabled=["name", "reason", "missing", "non_detects", "unit", "examples"],
        column_order=["name", "kind", "role", "reason", "missing", *optional, "examples", "codes"],
        column_config={
            "name": "Column",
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
    with st.popover("Set the role of several columns", type="tertiary"):
        _bulk_roles(analysis)
    if names := [c.name for c in table.columns if c.kind == "category" and 2 < len(c.levels) <= 30]:
        with st.popover("Order a category's levels", type="tertiary"):
            _level_order(analysis, names)


def _apply_edits(overview: pd.DataFrame, edited: dict[int, dict[str, Any]]) -> None:
    work = workspace()
    assert work.analysis
    changes: dict[str, dict[str, Any]] = {"role": {}, "kind": {}, "codes": {}}
    for position, cells in edited.items():
        row = overview.iloc[int(position)]
        for field, value in cells.items():
            if (value or "") != row[field]:
                changes[field][row["name"]] = value or ""
    if changes["role"]:
        work.update(roles={**work.analysis.settings.roles, **changes["role"]})
    if changes["kind"] or changes["codes"]:
        table, options = work.analysis.get(stages.table), work.analysis.settings.read
        codes = {n: typed_codes(typed, table[n].levels) for n, typed in changes["codes"].items()}
        work.reread(
            kinds={**options.kinds, **changes["kind"]},
            column_missing_codes={**options.column_missing_codes, **codes},
            level_orders={
                k: v for k, v in options.level_orders.items() if k not in changes["kind"]
            },
        )
    if changes["kind"] or changes["codes"] or work.refusal:
        work.reset_editor()


def _bulk_roles(analysis: Analysis) -> None:
    names = remembered(
        st.multiselect,
        "Columns",
        "bulk columns",
        [],
        options=list(analysis.get(stages.table).by_name),
        width=360,
    )

    def apply(role: Role) -> None:
        workspace().update(roles={**analysis.settings.roles, **dict.fromkeys(names, role)})
        workspace().view.pop("bulk columns", None)
        workspace().reset_editor()

    with st.container(horizontal=True):
        for role in get_args(Role):
            st.button(role, on_click=apply, args=(role,), disabled=not names)


def _level_order(analysis: Analysis, names: list[str]) -> None:
    name = remembered(st.selectbox, "Column", "ordered column", names[0], options=names, width=360)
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
            disabled=len(order) < len(column.levels),
            on_click=lambda: work.reread(level_orders={**others, column.name: tuple(order)}),
        )
        if column.name in analysis.settings.read.level_orders:
            st.button("Remove the order", on_click=lambda: work.reread(level_orders=others))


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
