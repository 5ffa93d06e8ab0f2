"""The Clusters page's checks. The slow one starts only when asked for."""

import streamlit as st

from rfviz import text
from rfviz.analysis import stages
from rfviz.analysis.pipeline import Analysis
from rfviz.assess import rivals, stability
from rfviz.assess.drivers import Driver
from rfviz.present import tables
from rfviz.present.figures import clusters as figures
from rfviz.present.figures import maps
from rfviz.present.wording import drivers as driver_words
from rfviz.present.wording.doubts import doubtful_table
from rfviz.present.wording.stability import RIVALS, likeness
from rfviz.table.selection import possible_responses
from rfviz.ui.frame import find_clusters
from rfviz.ui.session import workspace
from rfviz.ui.views.clusters.choosing import chosen_map
from rfviz.ui.waiting import on_request, ready
from rfviz.ui.widgets import SHARE, chart, cross_table, download, plain, remembered, sample_note

AGREEMENT = "Agreement is the adjusted Rand index: 1 for the same groups, 0 for chance."


def holding(analysis: Analysis) -> None:
    names, clustering = analysis.get(stages.names), analysis.get(stages.clustering)
    left, right = st.columns(2, gap="large")
    with left:
        st.subheader("Stability", anchor=False)
        st.caption(
            f"The forests are regrown {stability.N_RESAMPLES} times on part of the rows, to see "
            f"how much of each cluster is found again. From {stability.STABLE} it is stable; "
            f"under {stability.DOUBTFUL}, do not build on it."
        )
        if (overlaps := analysis.known_stability) is not None:
            chart(figures.stability(overlaps, names), "stability")
        if analysis.get(stages.features).missing.any():
            shares = map(text.percent, analysis.get(stages.filled_shares).shares)
            listed = text.listing((f"{s} in cluster {i}" for i, s in enumerate(shares, 1)), 50)
            st.caption(f"Values that were missing and filled in: {listed}.")
    with right:
        st.subheader("Silhouettes", anchor=False)
        scored = analysis.get(stages.partitions).scored_rows
        st.caption(
            "Above zero, a row is nearer to its own cluster than to any other. "
            f"{sample_note(scored, clustering.labels)}"
        )
        if ready(stages.silhouettes):
            values, labels = analysis.get(stages.silhouettes), clustering.fitted_labels[scored]
            chart(figures.silhouettes(values, labels, names), "silhouettes")
    st.subheader("Other methods", anchor=False)
    _other_choices(analysis)


def doubtful(analysis: Analysis) -> None:
    if not ready(stages.doubtful_rows):
        return
    found, clustering = analysis.get(stages.doubtful_rows), analysis.get(stages.clustering)
    names, row_names = analysis.get(stages.names), analysis.get(stages.row_names)
    n_on_fills = int(clustering.resting_on_fills.sum())
    st.markdown(
        f"**Borderline: {found.borderline.sum():,}.** These rows fit another cluster almost as "
        f"well. **Outliers: {found.outlying.sum():,}.** These are far from the rest of their own "
        "cluster."
        + (
            (
                f" **Resting on filled values: {n_on_fills:,}.** With other plausible values "
                "in their "
                "gaps, these would often be in another cluster."
            )
            if n_on_fills
            else ""
        )
    )
    if (table := doubtful_table(found, clustering, row_names, names)).empty:
        return
    left, right = st.columns([2, 3], gap="medium")
    with left:
        canvas = maps.Canvas(chosen_map(analysis), row_names)
        figure = maps.with_doubts(canvas, clustering, names, found.borderline, found.outlying)
        chart(figure, "doubts")
    with right:
        st.dataframe(
            table.head(tables.MAX_LISTED),
            hide_index=True,
            placeholder="",
            column_config={"Confidence": SHARE},
        )
        st.caption(
            "Confidence is how much of a row's likeness goes to its own cluster."
            + (
                " The higher an outlier's score, the more remote it is."
                if found.outlying.any()
                else ""
            )
        )
        download("Download this list", "doubtful_rows.csv", lambda _: tables.to_csv(table))


def known_column(analysis: Analysis) -> None:
    selection = analysis.get(stages.selection)
    options = possible_responses(analysis.get(stages.table), selection, complete=False)
    if not options:
        st.caption("The table has no category to compare with.")
        return
    options.sort(key=lambda name: selection.roles[name] == "use")
    name = remembered(
        st.selectbox,
        "Compare the clusters with",
        "known column",
        options[0],
        options=options,
        format_func=analysis.get(stages.labels).with_name,
        width=420,
    )
    column = analysis.column(name)
    found = rivals.against_column(column, analysis.get(stages.clustering))
    shaped = selection.roles[name] == "use" or name == analysis.settings.guide
    caveat = f"{name} shaped the clusters, so agreement with it is no evidence." if shaped else ""
    rows, n_missing = "rows", int(column.missing.sum())
    if n_missing:
        rows = f"{len(column.observed.values):,} rows that have a value"
        caveat = f"This leaves out {text.count(n_missing, 'row')} with a gap. {caveat}"
    st.markdown(
        f"**{text.percent(found.share_same).capitalize()}** of the {rows} are grouped alike. "
        f"Agreement **{found.adjusted_rand:.2f}**. {plain(caveat)}"
    )
    cross_table(found, analysis.get(stages.names))
    st.caption(AGREEMENT)


def _other_choices(analysis: Analysis) -> None:
    st.caption(
        "Would another choice change the answer? This tries another random seed, the other forest "
        "method, another way of filling gaps, and two classical methods: k-means and Gower "
        f"distance. {AGREEMENT}"
    )
    if not on_request("Try other choices", stages.rivals):
        return
    compared = rivals.compare(analysis.get(stages.rivals), analysis.get(stages.clustering))
    found = {RIVALS[rival]: agreement for rival, agreement in compared.items()}
    if not found:
        st.markdown("No other choice was tried with this many clusters.")
        return
    lines = [
        {
            "Choice": name,
            "Clusters are": likeness(agreement),
            "Rows placed alike": text.percent(agreement.share_same),
            "Agreement": f"{agreement.adjusted_rand:.2f}",
        }
        for name, agreement in found.items()
    ]
    left, right = st.columns([5, 4], gap="large")
    left.dataframe(lines)
    with right:
        options = list(found)
        name = remembered(st.selectbox, "Row counts against", "rival", options[0], options=options)
        cross_table(found[name], analysis.get(stages.names))


def drivers(analysis: Analysis) -> None:
    """Under the verdict: each thing that the clusters merely follow, with its remedy."""

    def remedy(driver: Driver) -> None:
        work = workspace()
        work.change(lambda a: a.with_remedy(driver))
        work.reset_editor()
        find_clusters()

    for driver in analysis.get(stages.drivers).found:
        with st.container(horizontal=True, vertical_alignment="center", wrap=False):
            sentence = driver_words.sentence(driver, analysis.get(stages.labels))
            st.markdown(f":orange[:material/info:] {plain(sentence)}", width="stretch")
            if button := driver_words.remedy(driver):
                st.button(button, key=f"remedy {driver.kind}", on_click=remedy, args=(driver,))
