"""The Profiles page's views: whole clusters, columns, the typing tool and single rows."""

import html
from functools import partial

import numpy as np
import streamlit as st
from streamlit.column_config import TextColumn

from rfviz import text, ui
from rfviz.analysis import stages
from rfviz.analysis.pipeline import Analysis
from rfviz.assess.description import columns, context, one_row, profiles
from rfviz.assess.typing.questions import can_be_asked
from rfviz.present import tables
from rfviz.present.blocks import Text
from rfviz.present.document import Document
from rfviz.present.figures import maps
from rfviz.present.figures.distributions import MAX_DOTS, by_group
from rfviz.present.figures.typing import by_columns
from rfviz.present.sections import columns as sections
from rfviz.present.sections.clusters import card_part
from rfviz.present.sections.typing import confusion, tree_part
from rfviz.present.summary import Card, Summary
from rfviz.present.typing import table_for_sql, typing_sql
from rfviz.present.wording import stability
from rfviz.present.wording.differences import MEANING, difference_table
from rfviz.present.wording.doubts import far_out, row_evidence
from rfviz.present.wording.outcomes import exceedance_table, outcome_table, percentile_table
from rfviz.present.wording.traits import describe
from rfviz.ui.views import CONFIDENCE

CARDS_PER_ROW = 3
MOST_SHOWN = 150  # columns
# In pixels, for the table of differences on a laptop.
SHARED_WIDTH = 820  # of the first column and the clusters
FIRST_WIDTH = 330  # at most
LETTER_WIDTH = 6


def overview(analysis: Analysis, summary: Summary) -> None:
    per_row = 2 if summary.k in (2, 4) else CARDS_PER_ROW
    for start in range(0, summary.k, per_row):
        cards = summary.clusters[start : start + per_row]
        for column, card in zip(st.columns(per_row), cards, strict=False):
            with column.container(border=True, height="stretch", gap="xsmall"):
                _card(analysis, summary, card)
    if analysis.known_stability is not None:
        ui.notes("After each cluster's size comes its stability.", stability.MEANING)

    document = Document(analysis, "page")
    ui.show(sections.overview(document))
    if not document.outputs.applies:  # the field's own page has those
        ui.show(sections.space_and_time(document))


def _card(analysis: Analysis, summary: Summary, card: Card) -> None:
    part = card_part(summary, card)
    look = f"border-left: 6px solid {part.accent}; padding-left: 10px; font-weight: 600"
    st.html(f'<div style="{look}">{html.escape(part.title)}</div>')
    ui.notes(part.subtitle)
    ui.show_blocks(part.blocks)

    i = card.number - 1
    key = f"{analysis.get(stages.clustering).fingerprint} {i}"
    annotate = partial(ui.workspace().change, Analysis.annotated)
    # Not a popover: Escape would close it and discard what had been typed.
    with st.expander("Rename or annotate", icon=":material/edit:", type="compact"):
        ui.bound(
            st.text_input,
            "Name",
            f"name {key}",
            analysis.get(stages.annotations).names[i],
            partial(annotate, "names", i),
            placeholder=analysis.get(stages.suggested_names)[i],
            max_chars=60,
        )
        ui.bound(
            st.text_area, "Note", f"note {key}", card.comment, partial(annotate, "comments", i)
        )


def weight_control(analysis: Analysis) -> None:
    """Offer a survey weight, if a described column could be one."""
    table = analysis.get(stages.table)
    likely = context.weight_columns(analysis.get(stages.suggested_roles))
    outcomes = analysis.get(stages.selection).outcomes(table)
    numbers = [name for name in outcomes if table[name].kind == "number"]
    possible = filter(analysis.get(stages.field).rules.may_be_weight, numbers)
    current = analysis.settings.weight or ""
    if titles := {name: f"Weighted by {name}" for name in (*likely, *possible, current) if name}:
        ui.select(
            "Survey weight",
            "weight",
            current,
            lambda new: ui.workspace().update(weight=new or None),
            {"": "No survey weight", **titles},
            label_visibility="collapsed",
            width=220,
        )


def differences(analysis: Analysis, summary: Summary) -> None:
    pair = []
    with ui.bar():
        intervals = ui.remembered(st.toggle, "95% intervals", "intervals", False)
        if summary.k > 2:
            pair = ui.pick_several(
                "Compare two",
                "compared",
                dict(enumerate(summary.names)),
                max_selections=2,
                placeholder="Compare just two clusters",
                label_visibility="collapsed",
                width=520,
            )
        st.space("stretch")
        ui.download("Download", "differences.csv", tables.differences_csv)
    if len(pair) == 2:
        _two_clusters(analysis, summary, pair)
        return
    tested = analysis.get(stages.differences)
    reported = analysis.get(stages.reported)
    table = difference_table(tested, reported, summary.names, MOST_SHOWN, intervals=intervals)
    first = min(FIRST_WIDTH, LETTER_WIDTH * (int(table["Column"].str.len().max()) + 3))
    each = max((SHARED_WIDTH - first) // summary.k, 170 if intervals else 80)
    config = {
        **{title: TextColumn(width=each, help=ui.plain(title)) for title in table.columns[1:-2]},
        "Column": TextColumn(pinned=True, width=first),
        "Test": TextColumn(width=125),
        "Effect": st.column_config.NumberColumn(format="%.2f", width=55),
    }
    ui.table(table, most_rows=11, column_config=config)
    is_cut = tested.table["column"].nunique() > MOST_SHOWN
    cut = f"The first {MOST_SHOWN} columns are shown." if is_cut else ""
    ui.notes(MEANING, "Click a heading to sort.", cut)


def _two_clusters(analysis: Analysis, summary: Summary, pair: list[int]) -> None:
    labels = analysis.get(stages.clustering).labels
    reported = analysis.get(stages.reported)
    table = profiles.compare(analysis.get(stages.compared), reported, labels, *pair)
    table = table.set_axis([*(summary.names[i] for i in pair), "difference"], axis=1)
    table = table.rename(index=analysis.get(stages.labels)).reset_index(names="Column")
    difference = st.column_config.ProgressColumn(
        "Difference",
        format="%.2f",
        min_value=0,
        max_value=1,
        help="0 if the two overlap fully, 1 if they do not overlap at all.",
    )
    ui.table(table, column_config={"difference": difference})
    st.caption("Medians and commonest levels, the greatest difference first.")


def any_column(analysis: Analysis, summary: Summary) -> None:
    table = analysis.get(stages.table)
    ranked = analysis.get(stages.profiles).effects.index
    options = ui.titled([*ranked, *(c.name for c in table.columns if not c.missing.all())])
    name = ui.pick("Column, most separating first", "profile column", options, width=520)
    column = analysis.column(name)
    labels = analysis.get(stages.clustering).labels
    in_full = analysis.get(stages.labels).in_full[name] or name
    if in_full not in (column.variable.bare_name, column.variable.title):
        ui.notes(in_full)
    ui.chart(by_group(column, labels, summary.names), "distribution")
    if not column.has_levels:
        ui.notes(sections.BOXES, f"Dots are rows, at most {MAX_DOTS} of a cluster.")
    st.dataframe(percentile_table(column, labels, summary.names), width="content")
    outcomes = columns.outcomes(column, labels, summary.k)
    if outcomes and (outcomes[0].is_rate or outcomes[0].shares_of_total):
        st.dataframe(outcome_table(outcomes, summary.names, summary.shares), width="content")
    if table[name].kind == "number":
        _threshold(analysis, name, summary.names)


def _threshold(analysis: Analysis, name: str, names: list[str]) -> None:
    known = analysis.settings.thresholds

    def save(limit: float | None) -> None:
        others = {column: value for column, value in known.items() if column != name}
        ui.workspace().update(thresholds=others if limit is None else {**others, name: limit})

    limit = ui.bound(
        st.number_input,
        "Count the rows over a threshold",
        f"threshold {name}",
        known.get(name),
        save,
        format="%g",
        step=1.0,
        placeholder="Such as a drinking-water limit",
        width=300,
    )
    if limit is not None:
        counts = analysis.get(stages.exceedances)[name]
        st.dataframe(exceedance_table(counts, names), width="content")
        if counts.unknown.any():
            st.caption(
                "“Cannot tell” counts results given only as a limit that lies on the wrong side "
                "of the threshold."
            )


def typing_tool(analysis: Analysis, summary: Summary) -> None:
    document = Document(analysis, "page")
    table = analysis.get(stages.table)
    left, right = st.columns([3, 2], gap="large")
    with left:
        part = tree_part(document)
        ui.show_blocks([Text(lead=f"{part.title}."), *part.blocks], "tree")
    with right:
        usable = [n for n in analysis.get(stages.profiles).effects.index if can_be_asked(table[n])]
        ui.setting(
            st.multiselect,
            "Use only the columns that you will have",
            "typing_columns",
            options=ui.titled([*usable, *analysis.settings.typing_columns]),
            placeholder="Any column in use",
        )
        if analysis.get(stages.typing).root.branches and ui.ready(stages.typing_curve):
            ui.chart(by_columns(analysis.get(stages.typing_curve)), "typing curve")
        ui.table(confusion(document).frame.assign(Cluster=range(1, summary.k + 1)))
        with st.container(horizontal=True):
            ui.download("As SQL", "typing.sql", typing_sql)
            if table_for_sql(analysis) == tables.PREPARED:
                ui.download("The table that it is for", tables.PREPARED, tables.prepared_csv)
        st.caption("The workbook, on the Report page, has it as a live formula.")


def single_rows(analysis: Analysis, summary: Summary) -> None:
    """Explain one row, found or clicked, or several that were drawn around."""
    clustering = analysis.get(stages.clustering)
    row_names = analysis.get(stages.row_names)
    view = ui.workspace().view  # so that the choice outlasts a change of view
    slot = f"rows {analysis.key(stages.in_use)}"  # a filter gives a position to another row

    def clicked() -> None:
        # A point's index is within its trace, so each carries its row.
        points = st.session_state["row map"]["selection"]["points"]
        if new := {int(np.ravel(p["customdata"])[0]) for p in points if "customdata" in p}:
            view.update({slot: sorted(new), "row query": ""})

    left, right = st.columns([1, 2], gap="medium")
    with left:
        query = ui.bound(
            st.text_input,
            "Find a row by its ID, or click it",
            "row query",
            view.get("row query", ""),
            lambda new: view.update({"row query": new, slot: []}),
            placeholder=row_names[0],
        )
        if not (matches := one_row.search(row_names, query)):
            st.info(ui.plain(f"No row in use has “{query}” in its ID. It may have been left out."))
            return
        rows = view.get(slot) or matches[:1]
        if query and len(matches) > 1:
            shown = rows[0] if rows[0] in matches else matches[0]
            titles = {i: f"{row_names[i]} (#{i + 1})" for i in matches}
            ui.select("Matches", "row match", shown, lambda i: view.update({slot: [i]}), titles)
        # Streamlit takes no click on a chart while its lasso is out.
        is_drawing = ui.remembered(st.toggle, "Draw around several", "lasso", False)
        layout = analysis.get(stages.main_map)
        canvas = maps.Canvas.thinned(layout, clustering, row_names, maps.MAX_POINTS)
        figure = maps.with_rows(canvas, clustering, summary.names, rows)
        figure.update_layout(dragmode="lasso" if is_drawing else "pan")
        ui.chart(figure, "row map", on_select=clicked, selection_mode=("points", "lasso", "box"))
        st.caption(ui.sample_note(canvas.layout.rows))
        if len(rows) == 1:
            _neighbours(analysis, rows[0])
    with right:
        if len(rows) == 1:
            _why(analysis, summary, rows[0])
        else:
            _several(analysis, rows)


def _neighbours(analysis: Analysis, row: int) -> None:
    filled = analysis.get(stages.imputation).filled.select(analysis.get(stages.shaping).names)
    nearest, proximity = one_row.neighbours(analysis.get(stages.forest), filled, row)
    table = {
        "Nearest rows": analysis.get(stages.row_names)[nearest],
        "Cluster": analysis.get(stages.clustering).numbers[nearest],
        "Proximity": proximity.round(2),
    }
    ui.table(table, column_config={"Proximity": ui.SHARE})


def _why(analysis: Analysis, summary: Summary, row: int) -> None:
    clustering = analysis.get(stages.clustering)
    own, *others = clustering.ranking(row)
    place = f"{analysis.get(stages.row_names)[row]} is in “{summary.names[own]}”"
    confidence = text.percent(clustering.confidence[row])
    st.subheader(ui.plain(f"{place}, with confidence {confidence}."), anchor=False)
    if column := analysis.get(stages.outliers).get(row):
        st.warning(ui.plain(f"It is {far_out(column)}, so its cluster means little."))
    if clustering.resting_on_fills[row]:
        st.warning(
            "Its cluster rests on filled values: with other plausible values for the missing ones, "
            "it would often be in another."
        )
    shares = clustering.probabilities[row]
    titles = {i: f"{summary.names[i]} ({text.percent(shares[i])})" for i in others}
    other = ui.pick("Why not in", f"other than {own}", titles)
    features = analysis.get(stages.features)
    evidence = row_evidence(features, analysis.get(stages.reported), clustering.labels, row, other)
    config = {
        "column": TextColumn("Column", width=125),
        "reading": TextColumn("Reading", width=145),
        "value": "This row",
        "own": "Its cluster",
        "other": "The other",
    }
    ui.table(evidence, most_rows=16, column_config=config, column_order=list(config))
    ranges = "Ranges hold the middle 90% of a cluster's observed values."
    ui.notes(ranges, "The most telling column is first.", CONFIDENCE)


def _several(analysis: Analysis, rows: list[int]) -> None:
    st.subheader(f"{text.count(len(rows), 'row')} selected", anchor=False)
    reported = analysis.get(stages.reported)
    traits = map(describe, profiles.contrast(analysis.get(stages.compared), reported, rows, 8))
    bullets = [Text(lead=trait.label, aside=trait.detail, look="bullet") for trait in traits]
    ui.show_blocks(bullets or [Text("No column sets them apart.")])
    table = {
        "Row": analysis.get(stages.row_names)[rows],
        "Cluster": analysis.get(stages.clustering).numbers[rows],
    }
    st.dataframe(table, height=213, hide_index=True)
    positions = analysis.get(stages.selection).rows[rows]
    ui.download(
        "Download the selected rows",
        "selected.csv",
        lambda _: tables.to_csv(tables.clustered_rows(analysis).take(positions)),
    )
