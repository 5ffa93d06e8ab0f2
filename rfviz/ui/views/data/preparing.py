"""The field, and the preparation that is saved with the analysis."""

from typing import Any, get_args

import streamlit as st

from rfviz import text
from rfviz.analysis import stages
from rfviz.analysis.pipeline import Analysis
from rfviz.fields import FIELDS, field_named
from rfviz.present.outputs import outputs_of
from rfviz.table.options import ROW_ORDER, Derived, Operation
from rfviz.ui.session import workspace
from rfviz.ui.widgets import bound, plain, remembered, setting

MAX_LISTED_COLUMNS = 2_000


def plan(analysis: Analysis) -> str:
    measured = analysis.get(stages.field).rules.measured
    label, noun = analysis.get(stages.labels), analysis.get(stages.noun)
    return analysis.get(stages.selection).plan(label, noun, measured)


def field_chooser(analysis: Analysis) -> None:
    setting(
        st.selectbox,
        "Kind of study",
        "field",
        analysis.get(stages.field).name,
        options=[field.name for field in FIELDS],
        format_func=lambda name: f"Study: {field_named(name).title}",
        label_visibility="collapsed",
        width=190,
    )


def undoing(analysis: Analysis) -> None:
    """One click against each thing that was done to the values or the rows unasked."""
    selection, adjustment = analysis.get(stages.selection), analysis.get(stages.adjustment)
    offers: dict[str, dict[str, Any]] = {}
    if analysis.get(stages.codes):
        offers["Keep the codes as numbers"] = {"keep_codes": True}
    if n_odd := sum(
        len(o.rows) for o in selection.suspect if o.cause not in analysis.settings.drop_rows
    ):
        offers[f"Use the {text.count(n_odd, 'row')} left out"] = {"keep_qc_rows": True}
    if adjustment.divided_unasked:
        offers["Keep the levels"] = {"normalise": "none"}
    if adjustment.levelled_unasked:
        offers["Keep the batches' differences"] = {"level_by": ""}
    with st.container(horizontal=True, gap="medium"):
        for label, changes in offers.items():
            st.button(
                label,
                type="tertiary",
                icon=":material/undo:",
                on_click=workspace().update,
                kwargs=changes,
            )


def controls(analysis: Analysis) -> None:
    study, values, derived = st.columns(3, gap="large")
    with study:
        _study(analysis)
    with values:
        _values(analysis)
    with derived:
        _derived(analysis)


def _column_setting(
    analysis: Analysis, label: str, name: str, shown: str, names: list[str], **more: Any
) -> None:
    titles = analysis.get(stages.labels)
    options = list(dict.fromkeys(["", *names[:MAX_LISTED_COLUMNS], shown]))
    setting(
        st.selectbox,
        label,
        name,
        shown,
        options=options,
        format_func=lambda n: titles.with_name(n) or "None",
        **more,
    )


def _study(analysis: Analysis) -> None:
    table, visits = analysis.get(stages.table), analysis.get(stages.visits)
    setting(
        st.text_input,
        "The rows are",
        "row_word",
        placeholder=analysis.get(stages.noun).many,
        max_chars=30,
    )
    _column_setting(
        analysis,
        "Site or person sampled",
        "site",
        visits.site,
        list(table.by_name),
        help="Repeated samples of one site count once in the verdict and the resampling.",
    )
    if dates := [column.name for column in table.columns if column.kind == "date"]:
        _column_setting(analysis, "Sampling date", "date", visits.date, dates)
    if outputs_of(analysis).applies or analysis.get(stages.coordinates):
        bound(
            st.multiselect,
            "Coordinates: eastward, then northward",
            "coordinates",
            list(analysis.settings.coordinates or analysis.get(stages.coordinates)),
            lambda new: workspace().update(coordinates=tuple(new)),
            options=[column.name for column in table.columns if column.kind == "number"],
            max_selections=2,
        )


def _values(analysis: Analysis) -> None:
    adjustment, work = analysis.get(stages.adjustment), workspace()
    bound(
        st.toggle,
        "Compare shapes, not levels",
        "normalise",
        bool(adjustment.division.columns),
        lambda on: work.update(normalise="quotient" if on else "none"),
        help="Divides each row by its median ratio to the median row (quotient normalisation). "
        "This removes dilution or size, and whatever real difference raises every column.",
    )
    if analysis.settings.keep_codes or analysis.get(stages.codes):
        setting(st.toggle, "Keep codes outside a scale as numbers", "keep_codes")
    _column_setting(
        analysis,
        "Take out the differences by",
        "level_by",
        adjustment.levelling.by,
        [ROW_ORDER, *analysis.get(stages.selection).named("describe")],
        help="Gives every batch, site or stretch of time the same mean in each column.",
    )
    for field in FIELDS:
        field.extension.draw_preparation(analysis)


def _derived(analysis: Analysis) -> None:
    work, settings, table = workspace(), analysis.settings, analysis.get(stages.table)
    for recipe in settings.derived:
        st.button(
            plain(f"Remove {recipe.name}"),
            type="tertiary",
            icon=":material/close:",
            on_click=work.change_columns,
            kwargs={"derived": tuple(other for other in settings.derived if other != recipe)},
        )
    operation = remembered(
        st.selectbox, "Add a column that is the", "operation", "sum", options=get_args(Operation)
    )
    parts = remembered(
        st.multiselect,
        "of (the first over the second)" if operation == "ratio" else "of",
        "derived from",
        [],
        options=[column.name for column in table.columns if column.kind == "number"],
        format_func=analysis.get(stages.labels).with_name,
    )
    with st.container(horizontal=True, vertical_alignment="bottom"):
        usual = (
            " / ".join(parts)
            if operation == "ratio"
            else {"sum": "Total", "mean": "Mean"}[operation]
        )
        remembered(st.text_input, "and is called", "derived name", "", placeholder=usual)

        def add() -> None:
            name = st.session_state["derived name"].strip() or usual
            work.update(derived=(*settings.derived, Derived(name, operation, tuple(parts))))
            if not work.refusal:
                work.view.update({"derived from": [], "derived name": ""})

        st.button("Add", disabled=len(parts) < 2, on_click=add)
