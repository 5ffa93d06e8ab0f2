"""The field, and the preparation that is saved with the analysis."""

from functools import partial
from typing import Any, get_args

import streamlit as st

from rfviz import text, ui
from rfviz.analysis import stages
from rfviz.analysis.pipeline import Analysis
from rfviz.fields import FIELDS
from rfviz.present.outputs import outputs_of
from rfviz.table.options import ROW_ORDER, Derived, Kind, Operation
from rfviz.table.rules import WIDE_FROM

MAX_LISTED_COLUMNS = 2_000
NORMALISATIONS = {
    "none": "No",
    "quotient": "Compare shapes, not levels",
    "counts": "Counts: log counts per million",
    "array": "Intensities: same total, and logarithms",
    "log2": "No: they are log2 already",
}


def plan(analysis: Analysis) -> str:
    measured = analysis.get(stages.field).rules.measured
    noun = analysis.get(stages.noun)
    return analysis.get(stages.selection).plan(analysis.get(stages.labels), noun, measured)


def field_chooser(analysis: Analysis) -> None:
    ui.setting(
        st.selectbox,
        "Kind of study",
        "field",
        analysis.get(stages.field).name,
        options={field.name: f"Study: {field.title}" for field in FIELDS},
        label_visibility="collapsed",
        width=190,
    )


def undoing(analysis: Analysis) -> None:
    """Offer a button against each thing that was done to the values or the rows unasked."""

    def offer(label: str, **changes: Any) -> None:
        ui.quiet_button(label, "undo", partial(ui.workspace().update, **changes))

    suspect = analysis.get(stages.selection).suspect
    with st.container(horizontal=True, gap="medium"):
        if analysis.get(stages.codes):
            offer("Keep the codes as numbers", keep_codes=True)
        if n_odd := sum(len(o.rows) for o in suspect if o.cause not in analysis.settings.drop_rows):
            offer(f"Use the {text.count(n_odd, 'row')} left out", keep_qc_rows=True)
        if analysis.get(stages.adjustment).divided_unasked:
            offer("Keep the levels", normalise="none")
        if analysis.get(stages.adjustment).logs.changed and not analysis.settings.normalise:
            offer("Use the values as they are", normalise="none", most_variable=0)
        if analysis.get(stages.adjustment).levelled_unasked:
            offer("Keep the batches' differences", level_by="")


def controls(analysis: Analysis) -> None:
    for column, draw in zip(st.columns(3, gap="large"), (_study, _values, _derived), strict=True):
        with column:
            draw(analysis)


def _column_setting(label: str, name: str, shown: str, names: list[str], **look: Any) -> None:
    options = ui.titled(["", *names[:MAX_LISTED_COLUMNS], shown], "None")
    ui.setting(st.selectbox, label, name, shown, options=options, **look)


def _of_kind(analysis: Analysis, kind: Kind) -> list[str]:
    return [column.name for column in analysis.get(stages.table).columns if column.kind == kind]


def _study(analysis: Analysis) -> None:
    visits = analysis.get(stages.visits)
    usual = analysis.get(stages.noun).many
    ui.setting(st.text_input, "The rows are", "row_word", placeholder=usual, max_chars=30)
    _column_setting(
        "Site or person sampled",
        "site",
        visits.site,
        list(analysis.get(stages.table).by_name),
        help="Repeated samples of one site count once in the verdict and the resampling.",
    )
    if dates := _of_kind(analysis, "date"):
        _column_setting("Sampling date", "date", visits.date, dates)
    _survival(analysis)
    if visits.replicates or analysis.settings.replicates is not None:
        _column_setting(
            "IDs that show replicates",
            "replicates",
            visits.replicates,
            [*_of_kind(analysis, "text"), *_of_kind(analysis, "category")],
        )
    if outputs_of(analysis).applies or analysis.get(stages.coordinates):
        ui.select(
            "Coordinates: eastward, then northward",
            "coordinates",
            analysis.settings.coordinates or analysis.get(stages.coordinates),
            lambda new: ui.workspace().update(coordinates=new),
            _of_kind(analysis, "number"),
            max_selections=2,
        )


def _survival(analysis: Analysis) -> None:
    work = ui.workspace()
    chosen = next(((s.time, s.event) for s in analysis.get(stages.survivals)), ())

    def save(names: tuple[str, ...]) -> None:
        work.view["half a survival"] = names if len(names) == 1 else None
        if len(names) != 1:
            work.update(survival=names, event_value=None)

    ui.select(
        "Survival: the follow-up time, then its event",
        "survival",
        work.view.get("half a survival") or chosen,
        save,
        [c.name for c in analysis.get(stages.table).columns if c.part != "measurement"][
            :MAX_LISTED_COLUMNS
        ],
        max_selections=2,
        placeholder="None",
    )


def _values(analysis: Analysis) -> None:
    adjustment = analysis.get(stages.adjustment)
    ui.setting(
        st.selectbox,
        "Normalise",
        "normalise",
        adjustment.normalisation,
        options=NORMALISATIONS,
        help="Comparing shapes divides each row by its median ratio to the median row. That "
        "removes dilution or size, and whatever real difference raises every column.",
    )
    if len(analysis.get(stages.candidates).named("use")) >= WIDE_FROM:
        kept = adjustment.n_kept if adjustment.less_variable else 0
        ui.setting(
            st.number_input, "Keep the most variable (0 for all)", "most_variable", kept, step=100
        )
    if analysis.settings.keep_codes or analysis.get(stages.codes):
        ui.setting(st.toggle, "Keep codes outside a scale as numbers", "keep_codes")
    _column_setting(
        "Take out the differences by",
        "level_by",
        adjustment.levelling.by,
        [ROW_ORDER, *analysis.get(stages.selection).named("describe")],
        help="Gives every batch, site or stretch of time the same mean in each column.",
    )
    for field in FIELDS:
        field.extension.draw_preparation(analysis)


def _derived(analysis: Analysis) -> None:
    work = ui.workspace()
    derived = analysis.settings.derived
    for column in derived:
        others = tuple(other for other in derived if other != column)
        remove = partial(work.change_columns, derived=others)
        ui.quiet_button(f"Remove {column.name}", "close", remove)
    operation = ui.pick("Add a column that is the", "operation", get_args(Operation))
    label = "of (the first over the second)" if operation == "ratio" else "of"
    lists, buttons = ui.beside_list()
    with lists:
        parts = ui.pick_several(label, "derived from", ui.titled(_of_kind(analysis, "number")))
    usual = {"sum": "Total", "mean": "Mean", "ratio": " / ".join(parts)}[operation]

    def add() -> None:
        name = st.session_state["derived name"].strip() or usual
        work.update(derived=(*derived, Derived(name, operation, tuple(parts))))
        if not work.refusal:
            work.view.update({"derived from": [], "derived name": ""})

    with lists:
        ui.remembered(st.text_input, "and is called", "derived name", "", placeholder=usual)
    buttons.button("Add", disabled=len(parts) < 2, on_click=add)
