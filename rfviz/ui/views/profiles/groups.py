"""The Profiles page's views of whole clusters."""

import html

import streamlit as st

from rfviz.analysis import stages
from rfviz.analysis.pipeline import Analysis
from rfviz.assess.description import context, markers
from rfviz.present.figures import profiles as figures
from rfviz.present.figures.markers import marker_heatmap
from rfviz.present.figures.style import colour
from rfviz.present.summary import Card, Summary
from rfviz.ui.session import workspace
from rfviz.ui.widgets import bound, chart, plain, trait_list

CARDS_PER_ROW = 3


def overview(analysis: Analysis, summary: Summary) -> None:
    per_row = 2 if summary.k in (2, 4) else CARDS_PER_ROW
    for start in range(0, summary.k, per_row):
        cards = summary.clusters[start : start + per_row]
        for column, card in zip(st.columns(per_row), cards, strict=False):
            with column.container(border=True, height="stretch", gap="xsmall"):
                _card(analysis, summary, card)

    if found := analysis.get(stages.markers):
        _markers(analysis, summary, found)
    else:
        st.subheader("What separates the clusters", anchor=False)
        chart(figures.overview(summary.effects, summary.typical, summary.names), "overview")
        n_shown, n_columns = len(summary.effects), len(summary.separating)
        cut = (
            f" The {n_shown} most separating of {n_columns:,} columns."
            if n_shown < n_columns
            else ""
        )
        st.caption(
            "Medians and commonest levels, from observed values. Orange is higher or more "
            f"characteristic than in the others; blue is lower.{cut}"
        )
    if not analysis.is_monitoring:  # the Sites page has its own map and history
        _space_and_time(analysis, summary)


def _markers(analysis: Analysis, summary: Summary, found: markers.Markers) -> None:
    st.subheader("Markers of each cluster", anchor=False)
    described = [analysis.column(name) for name in analysis.get(stages.differences).tests.index]
    labels, label = analysis.get(stages.clustering).labels, analysis.get(stages.labels)
    chart(
        marker_heatmap(
            found, labels, summary.names, label, described, analysis.get(stages.row_names)
        ),
        "markers",
    )
    st.dataframe(
        markers.in_words(found, summary.names, markers.MOST_LISTED),
        hide_index=True,
        width="content",
    )
    st.caption(markers.MEANING)


def _card(analysis: Analysis, summary: Summary, card: Card) -> None:
    look = f"border-left: 6px solid {colour(card.number - 1)}; padding-left: 10px; font-weight: 600"
    st.html(f'<div style="{look}">{html.escape(card.name)}</div>')
    stability = "" if card.stability is None else f" · {card.stability_text}"
    st.caption(plain(f"{card.size_text}{stability} · most central: {card.medoid}"))
    if card.comment:
        st.text(card.comment)
    trait_list(card.traits, "No column sets this cluster apart.")
    for label, sentence in summary.outcomes_of(card):
        st.markdown(f"**{plain(label)}** {plain(sentence)}.")
    if card.rule:
        st.markdown(f"**Rule:** {plain(card.rule.words)}. :gray[{plain(card.rule.record)}]")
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
            placeholder=analysis.get(stages.profiles).suggested_names[i],
            max_chars=60,
        )
        bound(
            st.text_area,
            "Note",
            f"note {fingerprint} {i}",
            card.comment,
            lambda new: work.change(lambda a: a.annotated("comments", i, new)),
        )


def _space_and_time(analysis: Analysis, summary: Summary) -> None:
    labels, row_names = analysis.get(stages.clustering).labels, analysis.get(stages.row_names)
    if places := analysis.get(stages.coordinates):
        east, north = map(analysis.column, places)
        chart(figures.in_space(east, north, labels, summary.names, row_names), "space")
    # Where each site was sampled once, a chart over time would show only where the survey went.
    if (visits := analysis.get(stages.visits)).repeated and visits.date:
        chart(figures.over_time(analysis.column(visits.date), labels, summary.names), "time")


def weight_control(analysis: Analysis) -> None:
    """Offered where a described column could be a weight."""
    table, selection = analysis.get(stages.table), analysis.get(stages.selection)
    likely = context.weight_columns(analysis.get(stages.suggested_roles))
    described = [name for name in selection.outcomes(table) if table[name].kind == "number"]
    current = analysis.settings.weight or ""
    if analysis.get(stages.field).name != "survey":
        is_general = analysis.get(stages.field).name == "general"
        described = [name for name in described if is_general and context.is_named_weight(name)]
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
