"""The Profiles page's views: whole clusters, columns and the typing tool."""

import html
from functools import partial

import streamlit as st
from streamlit.column_config import TextColumn

from rfviz import ui
from rfviz.analysis import stages
from rfviz.analysis.pipeline import Analysis
from rfviz.assess.description import columns
from rfviz.assess.description.differences import letter
from rfviz.assess.typing.questions import can_be_asked
from rfviz.present import tables
from rfviz.present.blocks import Text
from rfviz.present.document import Document
from rfviz.present.figures.distributions import MAX_DOTS, by_group
from rfviz.present.figures.typing import by_columns
from rfviz.present.sections import columns as sections
from rfviz.present.sections.clusters import card_part
from rfviz.present.sections.survival import curves
from rfviz.present.sections.typing import confusion, tree_part
from rfviz.present.summary import Card, Summary
from rfviz.present.typing import table_for_sql, typing_sql
from rfviz.present.wording import stability
from rfviz.present.wording.differences import MEANING, difference_table
from rfviz.present.wording.outcomes import exceedance_table, outcome_table, percentile_table
from rfviz.table.meanings.account import meaning

CARDS_PER_ROW = 3
MOST_SHOWN = 150  # columns
# In pixels, for the table of differences on a laptop.
SHARED_WIDTH = 820  # of the first column and the clusters
FIRST_WIDTH = 330  # at most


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
    likely = meaning(analysis.get(stages.accounts), "weight")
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


def amount_control(analysis: Analysis) -> None:
    """Offer the amounts whose shares of the total can be given."""
    current = analysis.get(stages.amount_column)
    table = analysis.get(stages.table)
    rows = analysis.get(stages.selection).rows
    amounts = meaning(analysis.get(stages.accounts), "amount")
    if names := [name for name in amounts if columns.can_be_summed(table[name], rows)]:
        titles = {n: f"Shares of {title}" for n, title in ui.titled([*names, current]).items()}
        look = {
            "label_visibility": "collapsed",
            "width": 220,
            "options": titles | {"": "No amount"},
        }
        ui.setting(st.selectbox, "Amount", "amount", current, **look)


def survival(analysis: Analysis, summary: Summary) -> None:
    assert summary.survival
    of = summary.survival.of
    ui.show(curves(Document(analysis, "page")))
    label = ui.plain(f"The event is {analysis.get(stages.labels)(of.pair.event)} =")
    value = of.marks[0] if len(of.marks) == 1 else None
    ui.setting(st.selectbox, label, "event_value", value, options=of.values, width=320)


def differences(analysis: Analysis, summary: Summary) -> None:
    with ui.bar():
        intervals = ui.remembered(st.toggle, "95% intervals", "intervals", False)
        st.space("stretch")
        ui.download("Download", "differences.csv", tables.differences_csv)
    tested = analysis.get(stages.differences)
    reported = analysis.get(stages.reported)
    table = difference_table(tested, reported, summary.names, MOST_SHOWN, intervals=intervals)
    first = min(FIRST_WIDTH, max(map(ui.text_width, table["Column"])))
    each = max((SHARED_WIDTH - first) // summary.k, 170 if intervals else 80)
    titles = list(table.columns[1:-2])
    headers = titles
    # A header cannot wrap, so long names stand above the table.
    if max(map(ui.text_width, titles)) > each:
        st.markdown(ui.plain(" · ".join(titles)))
        headers = [letter(i) for i in range(summary.k)]
    config = {
        **{t: TextColumn(h, width=each) for t, h in zip(titles, headers, strict=True)},
        "Column": TextColumn(pinned=True, width=first),
        "Test": TextColumn(width=125),
        "Effect": st.column_config.NumberColumn(format="%.2f", width=55),
    }
    ui.table(table, most_rows=11, column_config=config, placeholder="")
    is_cut = tested.table["column"].nunique() > MOST_SHOWN
    cut = f"The first {MOST_SHOWN} columns are shown." if is_cut else ""
    ui.notes(MEANING, cut)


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
    ui.chart(by_group(column, labels, summary.names), f"{name} by cluster")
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
