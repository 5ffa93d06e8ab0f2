"""The Profiles page's views of whole clusters."""

import html

import streamlit as st

from rfviz.analysis import stages
from rfviz.analysis.pipeline import Analysis
from rfviz.assess.description import context
from rfviz.present.document import Document
from rfviz.present.sections import columns
from rfviz.present.sections.clusters import card_part
from rfviz.present.summary import Card, Summary
from rfviz.ui.blocks import show, show_blocks
from rfviz.ui.session import workspace
from rfviz.ui.widgets import bound, plain

CARDS_PER_ROW = 3


def overview(analysis: Analysis, summary: Summary) -> None:
    per_row = 2 if summary.k in (2, 4) else CARDS_PER_ROW
    for start in range(0, summary.k, per_row):
        cards = summary.clusters[start : start + per_row]
        for column, card in zip(st.columns(per_row), cards, strict=False):
            with column.container(border=True, height="stretch", gap="xsmall"):
                _card(analysis, summary, card)

    document = Document(analysis, "page")
    show(columns.overview(document))
    if not document.outputs.applies:  # the field's own page has those
        show(columns.space_and_time(document))


def _card(analysis: Analysis, summary: Summary, card: Card) -> None:
    part = card_part(summary, card)
    look = f"border-left: 6px solid {part.accent}; padding-left: 10px; font-weight: 600"
    st.html(f'<div style="{look}">{html.escape(part.title)}</div>')
    st.caption(plain(part.subtitle))
    show_blocks(part.blocks)

    # Not a popover: Escape would close it and discard what had been typed.
    fingerprint, i, work = analysis.get(stages.clustering).fingerprint, card.number - 1, workspace()
    with st.expander("Rename or annotate", icon=":material/edit:", type="compact"):
        own = analysis.get(stages.annotations).names[i]
        bound(
            st.text_input,
            "Name",
            f"name {fingerprint} {i}",
            own,
            lambda new: work.change(lambda a: a.annotated("names", i, new)),
            placeholder=analysis.get(stages.suggested_names)[i],
            max_chars=60,
        )
        bound(
            st.text_area,
            "Note",
            f"note {fingerprint} {i}",
            card.comment,
            lambda new: work.change(lambda a: a.annotated("comments", i, new)),
        )


def weight_control(analysis: Analysis) -> None:
    """Offered where a described column could be a weight."""
    table, selection = analysis.get(stages.table), analysis.get(stages.selection)
    likely = context.weight_columns(analysis.get(stages.suggested_roles))
    described = [name for name in selection.outcomes(table) if table[name].kind == "number"]
    current = analysis.settings.weight or ""
    described = list(filter(analysis.get(stages.field).rules.may_be_weight, described))
    if len(options := list(dict.fromkeys(["", *likely, *described, current]))) > 1:
        bound(
            st.selectbox,
            "Survey weight",
            "weight",
            current,
            lambda new: workspace().update(weight=new or None),
            options=options,
            format_func=lambda name: f"Weighted by {name}" if name else "No survey weight",
            label_visibility="collapsed",
            width=220,
        )
