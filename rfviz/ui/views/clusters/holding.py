"""Whether the clusters hold, and what they might merely follow."""

import pandas as pd
import streamlit as st

from rfviz import text, ui
from rfviz.analysis import stages
from rfviz.analysis.pipeline import Analysis
from rfviz.assess.agreement import against_column
from rfviz.assess.drivers import Driver
from rfviz.assess.stability import DOUBTFUL, N_RESAMPLES, STABLE
from rfviz.present.figures import clusters
from rfviz.present.wording import drivers as driver_words
from rfviz.present.wording import verdict
from rfviz.table.selection import possible_responses

AGREEMENT = "Agreement is the adjusted Rand index: 1 for the same groups, 0 for chance."


def draw(analysis: Analysis) -> None:
    names = analysis.get(stages.names)
    structure = analysis.get(stages.verdict)
    noun = analysis.get(stages.noun)
    who = analysis.get(stages.who)
    borders = verdict.borders(structure, noun, who)
    st.markdown(ui.plain(f"{verdict.evidence(structure, noun)} {borders}"))
    left, right = st.columns(2, gap="large")
    with left:
        st.subheader("Stability", anchor=False)
        st.caption(
            f"The forests are regrown {N_RESAMPLES} times on part of the rows, to see "
            f"how much of each cluster is found again. From {STABLE} it is stable; "
            f"under {DOUBTFUL}, do not build on it."
        )
        if (overlaps := analysis.known_stability) is not None:
            ui.chart(clusters.stability(overlaps, names), "stability")
        if analysis.get(stages.features).missing.any():
            shares = map(text.percent, analysis.get(stages.filled_shares))
            listed = text.listing((f"{s} in {who([i])}" for i, s in enumerate(shares)), 50)
            st.caption(f"Values that were missing and filled in: {listed}.")
    with right:
        st.subheader("Silhouettes", anchor=False)
        scored = analysis.get(stages.partitions).scored_rows
        about = "Above zero, a row is nearer to its own cluster than to any other."
        ui.notes(about, ui.sample_note(scored))
        if ui.ready(stages.silhouettes):
            labels = analysis.get(stages.clustering).fitted_labels[scored]
            figure = clusters.silhouettes(analysis.get(stages.silhouettes), labels, names)
            ui.chart(figure, "silhouettes")
    st.subheader("Borders", anchor=False)
    _border(analysis)
    _known_column(analysis)


def _border(analysis: Analysis) -> None:
    """Show how the rows lie across the border between any two clusters."""
    if not ui.ready(stages.borders):
        return
    names = analysis.get(stages.names)
    noun = analysis.get(stages.noun)
    structure = analysis.get(stages.verdict)
    choices, picture = st.columns([1, 2], gap="large")
    with choices:
        first = ui.pick("The border between", "border from", dict(enumerate(names)))
        others = {i: name for i, name in enumerate(names) if i != first}
        second = ui.pick("and", "border to", others)
        labels = analysis.get(stages.clustering).fitted_labels
        seen = analysis.get(stages.borders).between(labels, first, second)
        st.markdown(ui.plain(verdict.border(seen, structure, noun)))
    if seen:
        with picture:
            counted = structure.sites or noun.many
            ui.chart(clusters.border(seen.valley, (first, second), names, counted), "border")
        columns = "the measured columns" if seen.is_measured else "all the columns"
        hidden = " Other clusters are not drawn, and may lie between them." * (len(names) > 2)
        choices.caption(
            f"The two are seen along the line that best parts them in {columns}.{hidden}"
        )


def _known_column(analysis: Analysis) -> None:
    selection = analysis.get(stages.selection)
    options = possible_responses(analysis.get(stages.table), selection, complete=False)
    if not options:
        return
    st.subheader("Against a known column", anchor=False)
    q_values = analysis.get(stages.differences).table.groupby("column")["q"].min().dropna()
    options.sort(key=lambda name: (selection.roles[name] == "use", q_values.get(name, 2)))
    name = ui.pick("Compare the clusters with", "known column", ui.titled(options), width=420)
    column = analysis.column(name)
    agreement = against_column(column, analysis.get(stages.clustering))
    shaped = selection.roles[name] == "use" or name == analysis.settings.guide
    caveat = f"{name} shaped the clusters, so agreement with it is no evidence." if shaped else ""
    rows = "rows"
    if n_missing := int(column.missing.sum()):
        rows = f"{len(column.observed.values):,} rows that have a value"
        caveat = f"This leaves out {text.count(n_missing, 'row')} where it is missing. {caveat}"
    st.markdown(
        f"**{text.percent(agreement.share_same).capitalize()}** of the {rows} are grouped alike. "
        f"Agreement **{agreement.adjusted_rand:.2f}**. {ui.plain(caveat)}"
    )
    names = analysis.get(stages.names)
    st.dataframe(pd.DataFrame(agreement.counts, names, agreement.groups), width="content")
    st.caption(AGREEMENT)


def drivers(analysis: Analysis) -> None:
    """Show each thing that the clusters merely follow, with its remedy."""

    def remedy(driver: Driver) -> None:
        # The number was chosen for the artefact, so it goes back to the suggestion.
        ui.workspace().change(lambda now: now.with_remedy(driver).with_k(None))
        if (remedied := ui.workspace().analysis) and not ui.workspace().refusal:
            words = driver_words.remedied(driver, analysis.get(stages.labels))
            ui.workspace().view["remedied"] = {remedied.key(stages.parts): words}
        ui.workspace().reset_editor()
        ui.find_clusters()

    if done := ui.workspace().view.get("remedied", {}).get(analysis.key(stages.parts)):
        st.info(ui.plain(done))
    for driver in analysis.get(stages.drivers):
        with ui.bar(wrap=False):
            about = analysis.get(stages.labels), analysis.get(stages.who)
            ui.flag(driver_words.sentence(driver, *about), width="stretch")
            if button := driver_words.remedy(driver):
                st.button(button, key=f"remedy {driver.kind}", on_click=remedy, args=(driver,))


def unapplied(analysis: Analysis) -> None:
    """Say if the analyst's splits were made on clusters that a change has replaced."""
    if any(analysis.settings.splits.values()) and not analysis.get(stages.clustering).split_from:
        ui.flag("Your splits belong to the earlier clusters. They return if you undo the change.")
