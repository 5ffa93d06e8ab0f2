"""The Profiles page's views of whole clusters."""

import html

import streamlit as st

from rfviz import text
from rfviz.explain import columns, context
from rfviz.explain.profiles import compare
from rfviz.figures import profiles as figures
from rfviz.figures.distributions import MAX_DOTS, by_group
from rfviz.figures.style import colour
from rfviz.pipeline import Analysis, stages
from rfviz.report.summary import Card, Summary
from rfviz.ui.session import workspace
from rfviz.ui.widgets import bound, chart, plain, remembered, trait_list

CARDS_PER_ROW = 3


def overview(analysis: Analysis, summary: Summary) -> None:
    per_row = 2 if summary.k in (2, 4) else CARDS_PER_ROW
    for start in range(0, summary.k, per_row):
        cards = summary.clusters[start : start + per_row]
        for column, card in zip(st.columns(per_row), cards, strict=False):
            with column.container(border=True, height="stretch", gap="xsmall"):
                _card(analysis, summary, card)

    st.subheader("What separates the clusters", anchor=False)
    chart(figures.overview(summary.effects, summary.typical, summary.names), "overview")
    n_shown, n_columns = len(summary.effects), len(summary.separating)
    st.caption(
        "Medians and commonest levels, from observed values. Orange is higher or more "
        "characteristic than in the other rows; blue is lower."
        + f" The {n_shown} most separating of {n_columns:,} columns."
        * (n_shown < n_columns)
    )
    if summary.outcomes:
        st.subheader("Described columns", anchor=False)
        st.caption("These did not shape the clusters.")
    for table, n_missing in summary.outcome_tables:
        st.dataframe(table, width="content")
        if n_missing:
            st.caption(f"Missing in {text.count(n_missing, 'row')}.")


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


def any_column(analysis: Analysis, summary: Summary) -> None:
    table, clustering = analysis.get(stages.table), analysis.get(stages.clustering)
    ranked = list(analysis.get(stages.profiles).effects.index)
    options = list(
        dict.fromkeys([*ranked, *(c.name for c in table.columns if not c.missing.all())])
    )
    name = remembered(
        st.selectbox,
        "Column, most separating first",
        "profile column",
        options[0],
        options=options,
        format_func=analysis.get(stages.labels).with_name,
        width=520,
    )
    column = analysis.column(name)
    labels, k = clustering.labels, clustering.k
    if (in_full := analysis.get(stages.labels).given[name] or name) not in (
        column.variable.bare_name,
        column.variable.title,
    ):
        st.caption(plain(in_full))
    chart(by_group(column, labels, summary.names), "distribution")
    if not column.has_levels:
        st.caption(
            "A box spans the middle half, with a line at the median; whiskers run from the 5th "
            "to the 95th percentile. Dots are rows, at most "
            f"{MAX_DOTS} of a cluster."
        )
    st.dataframe(columns.percentiles_in_words(column, labels, summary.names), width="content")
    found = columns.outcomes(column, labels, k)
    # A total suits spend, not a temperature, and only the analyst knows which this is.
    described = analysis.get(stages.selection).roles[name] == "describe"
    if found and remembered(
        st.toggle,
        "Show rates, means and shares of the total",
        f"totals {name}",
        described or found[0].is_rate,
    ):
        st.dataframe(columns.outcome_table(found, summary.names, summary.shares), width="content")
    if table[name].kind == "number":
        _threshold(analysis, name, summary.names)


def _threshold(analysis: Analysis, name: str, names: list[str]) -> None:
    known = analysis.settings.thresholds

    def save(limit: float | None) -> None:
        others = {column: value for column, value in known.items() if column != name}
        workspace().update(thresholds=others if limit is None else {**others, name: limit})

    limit = bound(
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
        st.dataframe(counts.table(names), width="content")
        if counts.unknown.any():
            st.caption(
                "“Cannot tell” counts results given only as a limit that lies on the wrong side "
                "of the threshold."
            )


def two_clusters(analysis: Analysis, summary: Summary) -> None:
    names, labels = summary.names, analysis.get(stages.clustering).labels
    left, right = st.columns(2)
    first = remembered(
        left.selectbox,
        "Compare",
        "first cluster",
        0,
        options=range(summary.k),
        format_func=names.__getitem__,
    )
    rest = [i for i in range(summary.k) if i != first]
    second = remembered(
        right.selectbox,
        "with",
        "second cluster",
        rest[0],
        options=rest,
        format_func=names.__getitem__,
    )
    table, pair = compare(
        analysis.get(stages.compared), analysis.get(stages.reported), labels, first, second
    )
    pair_names = [names[first], names[second]]
    difference = st.column_config.ProgressColumn(
        "Difference",
        format="%.2f",
        min_value=0,
        max_value=1,
        help="0 if the two overlap fully, 1 if they do not overlap at all.",
    )
    st.dataframe(
        table.set_axis([*pair_names, "difference"], axis=1)
        .rename(index=analysis.get(stages.labels))
        .reset_index(names="Column"),
        hide_index=True,
        height=283,
        column_config={"difference": difference},
    )
    for column, name in zip(st.columns(2, gap="large"), table.index, strict=False):
        with column:
            chart(
                by_group(analysis.column(name), pair, pair_names, [colour(first), colour(second)]),
                f"pair {name}",
            )


def _dates(analysis: Analysis) -> str:
    """Where each site was sampled once, a chart over time would show only where the survey went."""
    visits = analysis.get(stages.visits)
    return visits.date if visits.repeated else ""


def has_context(analysis: Analysis) -> bool:
    """The Sites page has its own map and history."""
    return bool(analysis.get(stages.coordinates) or _dates(analysis)) and not analysis.is_monitoring


def space_and_time(analysis: Analysis, summary: Summary) -> None:
    labels, row_names = analysis.get(stages.clustering).labels, analysis.get(stages.row_names)
    if places := analysis.get(stages.coordinates):
        east, north = map(analysis.column, places)
        chart(figures.in_space(east, north, labels, summary.names, row_names), "space")
    if dates := _dates(analysis):
        chart(figures.over_time(analysis.column(dates), labels, summary.names), "time")


def weight_control(analysis: Analysis) -> None:
    """Offered where a described column could be a weight."""
    table, selection = analysis.get(stages.table), analysis.get(stages.selection)
    likely = context.weight_columns(analysis.get(stages.suggested_roles))
    described = [name for name in selection.outcomes(table) if table[name].kind == "number"]
    current = analysis.settings.weight or ""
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
