"""Editing the columns' kinds and roles, and choosing the rows."""

from collections.abc import Callable
from datetime import date
from functools import partial
from typing import Any, cast, get_args

import pandas as pd
import streamlit as st
from streamlit.column_config import BarChartColumn, NumberColumn, SelectboxColumn, TextColumn

from rfviz import text, ui
from rfviz.analysis import stages
from rfviz.analysis.pipeline import Analysis
from rfviz.table.filters import filter_values, range_ends
from rfviz.table.options import Kind, Meaning, Role
from rfviz.table.overview import column_overview, sketch
from rfviz.table.reading import read_codebook
from rfviz.table.reading.codebook import listed_codes
from rfviz.table.reading.missing_codes import parse_codes
from rfviz.table.reading.scales import opts_out
from rfviz.table.table import Column

ROLE_HELP = (
    "**use** shapes the clusters · **describe** is only shown in profiles, as suits an outcome · "
    "**id** names the rows · **ignore** is only kept in downloads"
)
EDITABLE = ("label", "meaning", "role", "kind", "codes")
FILTERS = {"keep_only": "Keep only", "leave_out": "Leave out"}
MAX_LISTED_VALUES = 500


def column_editor(analysis: Analysis) -> None:
    table = analysis.get(stages.table)
    selection = analysis.get(stages.selection)
    made = partial(
        column_overview,
        table,
        analysis.get(stages.accounts),
        selection,
        analysis.get(stages.labels),
    )
    overview = ui.last_made(
        "columns", (analysis.key(stages.selection), analysis.key(stages.labels)), made
    )
    sketches = ui.last_made(
        "sketches", analysis.key(stages.table), lambda: list(map(sketch, table.columns))
    )
    overview = overview.assign(
        bars=[bars for bars, _ in sketches], values=[words for _, words in sketches]
    )
    overview["reason"] = overview["reason"].mask(overview["reason"] == "", overview["evidence"])
    codes = analysis.settings.read.column_missing_codes
    overview["codes"] = ["; ".join(codes.get(name, ())) for name in table.by_name]
    empty = [name for name in ("unit", "non_detects") if not overview[name].astype(bool).any()]
    width = min(max(map(ui.text_width, overview["name"])), 260)
    config = {
        "name": TextColumn("Column", width=max(width, 90), pinned=True),
        "bars": BarChartColumn("Shape", width=100, y_min=0, help="Rare values are enlarged."),
        "values": TextColumn("Values", width=200),
        "meaning": SelectboxColumn("Meaning", width=105, options=get_args(Meaning), required=True),
        "role": SelectboxColumn("Role", width=80, options=get_args(Role), required=True),
        "reason": TextColumn("Why", width=235),
        "missing": NumberColumn("Missing", format="localized"),
        "kind": SelectboxColumn("Read as", width=80, options=get_args(Kind), required=True),
        "unit": "Unit",
        "non_detects": NumberColumn("Non-detects", format="localized"),
        "label": TextColumn(
            "Label",
            width=320 if overview["label"].any() else 70,
            help="What pages, reports and slides call the column. Data files keep its name.",
        ),
        "codes": TextColumn(
            "Missing codes", help="Values that mean “missing” in this column, such as: -99, -98"
        ),
    }
    st.caption(f"Double-click a meaning or a role to change it: {ROLE_HELP}.")
    ui.editor(
        overview,
        f"columns {id(table)}",  # it outlasts a change of role, and so does the scroll position
        partial(_apply_edits, overview),
        most_rows=12,
        disabled=[name for name in config if name not in EDITABLE],
        column_order=[name for name in config if name not in empty],
        column_config=config,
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
    work = ui.workspace()
    assert work.analysis
    changes: dict[str, dict[str, Any]] = {field: {} for field in EDITABLE}
    for position, cells in edited.items():
        row = overview.iloc[position]
        for field, value in cells.items():
            if (value or "") != row[field]:
                changes[field][row["name"]] = value or ""
    if changes["label"]:
        work.update(labels={**work.analysis.settings.labels, **changes["label"]})
    if meanings := changes["meaning"]:  # the role then follows from it
        roles = {n: r for n, r in work.analysis.settings.roles.items() if n not in meanings}
        work.update(meanings={**work.analysis.settings.meanings, **meanings}, roles=roles)
    if changes["role"]:
        work.update(roles={**work.analysis.settings.roles, **changes["role"]})
    if (kinds := changes["kind"]) or changes["codes"]:
        table = work.analysis.get(stages.table)
        options = work.analysis.settings.read
        codes = {n: parse_codes(typed, table[n].levels) for n, typed in changes["codes"].items()}
        work.reread(
            kinds={**options.kinds, **kinds},
            column_missing_codes={**options.column_missing_codes, **codes},
            level_orders={k: v for k, v in options.level_orders.items() if k not in kinds},
        )
    if kinds or meanings or changes["codes"] or work.refusal:
        work.reset_editor()


def _codebook(analysis: Analysis) -> None:
    reread = ui.workspace().reread
    ui.upload(
        "A codebook: each column's name, its label, and any codes, as in 1=Never; 2=Often",
        ["csv", "tsv", "txt", "xlsx", "xls", "ods"],
        "codebook",
        lambda source: reread(codebook=read_codebook(source)),
    )
    if codebook := analysis.settings.read.codebook:
        st.button(ui.plain(f"Stop using {codebook.name}"), on_click=lambda: reread(codebook=None))


def _value_labels(analysis: Analysis) -> None:
    table = analysis.get(stages.table)
    label = "Or say what one column's codes mean"
    name = ui.pick(label, "coded column", ui.titled(table.by_name), placeholder="Choose a column")
    example = "1=Never; 2=Often"

    def save(typed: str) -> None:
        if (codes := listed_codes(typed.strip())) or not typed.strip():
            ui.workspace().reread(value_labels={**analysis.settings.read.value_labels, name: codes})
        else:
            ui.workspace().refusal = f"Write each code with its meaning, as in {example}."

    if name:
        listed = "; ".join(f"{code}={words}" for code, words in table[name].value_labels)
        ui.bound(st.text_input, "Its codes", f"codes {name}", listed, save, placeholder=example)


def _bulk_roles(analysis: Analysis) -> None:
    lists, buttons = ui.beside_list(480)
    options = ui.titled(analysis.get(stages.table).by_name)
    with lists:
        part = ui.remembered(st.text_input, "For all whose name has", "bulk part", "")
        names = ui.pick_several("And for these columns", "bulk columns", options)
        names = [*names, *(name for name in options if part and part.casefold() in name.casefold())]
        if part:
            ui.notes(f"{text.count(len(set(names)), 'column')}: {text.listing(names, 4)}")

    def apply(role: Role) -> None:
        ui.workspace().update(roles={**analysis.settings.roles, **dict.fromkeys(names, role)})
        ui.workspace().view.update({"bulk columns": [], "bulk part": ""})
        ui.workspace().reset_editor()

    for role in get_args(Role):
        buttons.button(role, on_click=apply, args=(role,), disabled=not names, width=100)


def _level_order(analysis: Analysis, names: list[str]) -> None:
    lists, buttons = ui.beside_list(520)
    with lists:
        name = ui.pick("Column", "ordered column", ui.titled(names))
        column = analysis.get(stages.table)[name]
        start = column.levels if column.ordered else ()
        label = "Pick every level, lowest first"
        order = ui.pick_several(label, f"order {name}", column.levels, start)
    others = {k: v for k, v in analysis.settings.read.level_orders.items() if k != name}
    reread = ui.workspace().reread
    with buttons:
        st.button(
            "Use this order",
            disabled=len(order) < 2 or not all(map(opts_out, set(column.levels) - set(order))),
            help="Also for every other column with these levels. “Don't know” may be left out.",
            on_click=lambda: reread(level_orders={**others, name: tuple(order)}),
        )
        if column.ordered:
            kinds = {**analysis.settings.read.kinds, name: "category"}
            st.button("Remove the order", on_click=lambda: reread(level_orders=others, kinds=kinds))


def row_controls(analysis: Analysis) -> None:
    n_rows = analysis.get(stages.table).n_rows
    selection = analysis.get(stages.selection)
    st.markdown(f"{len(selection.rows):,} of {text.count(n_rows, 'row')} are in use.")
    if selection.n_sparse:
        label = f"Also cluster the {text.count(selection.n_sparse, 'row')} with almost no values"
        about = "Nearly all their values would be filled in, so they tend to form a false cluster."
        ui.setting(st.toggle, label, "keep_sparse_rows", help=about)
    dropped = analysis.settings.drop_rows
    suspect = (*selection.suspect, *selection.suspect_kept)
    if by_field := [odd.in_words for odd in suspect if odd.cause not in dropped]:
        label = ui.plain(f"Also cluster the {text.listing(by_field)}")
        ui.setting(st.toggle, label, "keep_qc_rows")
    for odd in (odd for odd in selection.suspect if odd.cause in dropped):
        others = tuple(kind for kind in dropped if kind != odd.cause)
        bring_back = partial(ui.workspace().update, drop_rows=others)
        st.button(f"Bring back the {odd.in_words}", on_click=bring_back)
    _filters(analysis)


def _filters(analysis: Analysis) -> None:
    table = analysis.get(stages.table)
    update = ui.workspace().update
    left, *places = st.columns(3)
    with left:
        names = list(table.by_name)
        name = ui.pick("Filter the rows by", "filter column", names, placeholder="Choose a column")

    def save(field: str, values: tuple[str, ...]) -> None:
        filters = {**getattr(analysis.settings, field), name: values}
        update(**{field: {column: kept for column, kept in filters.items() if kept}})

    if name:
        commonest = pd.Series(filter_values(table[name])).value_counts().index[:MAX_LISTED_VALUES]
        for place, (field, label) in zip(places, FILTERS.items(), strict=True):
            chosen = getattr(analysis.settings, field).get(name, ())
            values = sorted({*commonest, *chosen})
            with place:
                if table[name].kind in ("number", "date"):
                    _range(table[name], label, chosen, partial(save, field))
                    label += " these values"
                key = f"{field} {name}"
                ui.select(label, key, chosen, partial(save, field), values, accept_new_options=True)
    if analysis.settings.keep_only or analysis.settings.leave_out:
        left.button("Remove all filters", on_click=lambda: update(keep_only={}, leave_out={}))


def _range(
    column: Column, label: str, chosen: tuple[str, ...], save: Callable[[tuple[str, ...]], None]
) -> None:
    """Offer the two ends of a range, which is one of a filter's values."""
    ends = next(filter(None, map(range_ends, chosen)), ("", ""))
    others = tuple(value for value in chosen if not range_ends(value))

    def save_end(i: int, new: object) -> None:
        typed = "" if new is None else str(new).removesuffix(".0")
        value = "..".join(typed if j == i else end for j, end in enumerate(ends))
        save(others if value == ".." else (*others, value))

    look: dict[str, Any] = {"format": "%g", "step": 1.0, "placeholder": "Any"}
    widget, read = cast(Any, (st.number_input, float))
    if column.kind == "date":
        look = {"min_value": date.min, "max_value": date.max, "format": "YYYY-MM-DD"}
        widget, read = st.date_input, date.fromisoformat
    with ui.bar(wrap=False):
        for i, title in enumerate((f"{label} from", "to")):
            key = f"{label} {i} {column.name}"
            ui.bound(
                widget, title, key, read(ends[i]) if ends[i] else None, partial(save_end, i), **look
            )
