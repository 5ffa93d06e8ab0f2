"""The Clusters page's views: choosing the number of clusters, merging and checking them."""

import pandas as pd
import streamlit as st

from rfviz import text, ui
from rfviz.analysis import stages
from rfviz.analysis.pipeline import Analysis
from rfviz.analysis.settings import USUAL_MAX_K, most_compared
from rfviz.analysis.staging import Stage
from rfviz.assess import rivals
from rfviz.assess.drivers import Driver
from rfviz.assess.stability import DOUBTFUL, N_RESAMPLES, STABLE
from rfviz.core.maps.layout import Map
from rfviz.present import tables
from rfviz.present.figures import choosing_k, clusters, maps
from rfviz.present.wording import drivers as driver_words
from rfviz.present.wording import stability, verdict
from rfviz.present.wording.doubts import doubtful_table
from rfviz.present.wording.method import clustering_notes, forest_notes
from rfviz.table.selection import possible_responses
from rfviz.ui.views import CONFIDENCE

COSTS = {
    "refined": "**Cost:** how much a cluster's rows resemble rows outside it. "
    "Look for the number after which it jumps.",
    "published": "**Cost:** how unlike its medoid the average row is. "
    "It always falls; look for the number after which it flattens.",
}
LEGEND_LETTERS = 64  # the figure would cut a longer line in the middle, through its words
MAPS = {"MDS map": stages.main_map, "Classical MDS": stages.mds, "UMAP": stages.umap_2d}
AGREEMENT = "Agreement is the adjusted Rand index: 1 for the same groups, 0 for chance."


def _map_stage() -> Stage[Map]:
    return MAPS[ui.workspace().view.get("clusters map", "MDS map")]


def _chosen_map(analysis: Analysis) -> Map:
    """Return the map that was chosen, or the MDS map until that one is ready."""
    return analysis.peek(_map_stage()) or analysis.get(stages.main_map)


def _overview(analysis: Analysis) -> None:
    """Draw the map, with the sizes as its legend."""
    clustering = analysis.get(stages.clustering)
    names = analysis.get(stages.names)
    row_names = analysis.get(stages.row_names)
    picture, legend = st.columns([3, 2], gap="large")
    with picture:
        ui.ready(_map_stage())
        canvas = maps.Canvas.thinned(_chosen_map(analysis), clustering, row_names)
        figure = maps.by_cluster(canvas, clustering, names, 320)
        ui.chart(figure.update_layout(showlegend=False, margin_t=22), "map")
    with legend:
        overlaps = analysis.known_stability
        remarks = []
        for i, medoid in enumerate(row_names[clustering.medoids]):
            size = analysis.get(stages.noun).count(clustering.sizes[i])
            holds = "" if overlaps is None else f" · {stability.with_figure(overlaps[i])}"
            remark = f"{size} ({text.percent(clustering.shares[i])}){holds} · medoid {medoid}"
            fits = len(remark) <= LEGEND_LETTERS
            remarks.append(remark if fits else remark[: LEGEND_LETTERS - 1] + "…")
        ui.chart(clusters.sizes(clustering.shares, names, remarks), "sizes")
        if overlaps is not None:
            st.caption(stability.MEANING)
        ui.warn(analysis.get(stages.cautions).notes)
    with ui.bar():
        ui.switch("clusters map", MAPS)
        ui.notes(canvas.about, maps.MEDOIDS, ui.sample_note(canvas.layout.rows))
    carried = analysis.get(stages.annotations).notes
    ui.notes(*forest_notes(analysis.get(stages.forest)), *clustering_notes(clustering), *carried)


def _over_k(analysis: Analysis, scores: pd.Series, title: str, own: float | None = None) -> None:
    """Chart a score by number of clusters. Edited clusters are off the curve, at their `own`."""
    clustering = analysis.get(stages.clustering)
    figure = choosing_k.over_k(scores, title, None if clustering.is_edited else clustering.k)
    if clustering.is_edited and own is not None:
        choosing_k.mark_edited(figure, clustering.k, own)
    ui.chart(figure, title)


def choosing(analysis: Analysis) -> None:
    _overview(analysis)
    if not ui.ready(stages.scan, stages.silhouettes):
        return
    scan = analysis.get(stages.scan)
    fitted = analysis.get(stages.forest).fitted
    ui.chart(choosing_k.small_maps(_chosen_map(analysis), fitted, scan.labels), "small maps")
    eigengap, silhouette, holds = st.columns(3, gap="medium")
    with eigengap:
        _over_k(analysis, pd.Series(analysis.get(stages.suggestion).eigengaps), "Eigengap")
        st.caption(
            "**Eigengap:** how much harder the rows are to cut once more. A peak marks a natural "
            "number of groups."
        )
    with silhouette:
        mean = analysis.get(stages.silhouettes).mean()
        _over_k(analysis, scan.scores["silhouette"], "Mean silhouette", mean)
        st.caption(
            "**Silhouette:** how much nearer rows are to their own cluster than to the next. "
            "Compare the values with each other only."
        )
    with holds.container(
        height=choosing_k.SCORE_HEIGHT,
        border=False,
        horizontal_alignment="center",
        vertical_alignment="center",
    ):
        if (overlaps := analysis.known_stability) is None or not analysis.has(stages.resamples):
            st.caption("Not known yet.", width="content")
        else:
            weakest = analysis.get(stages.stability_by_k)
            _over_k(analysis, weakest, "Least stable cluster", overlaps.min())
    holds.caption(
        "**Stability:** how much of the weakest cluster is found again on part of the rows. "
        f"From {STABLE} it is stable."
    )
    with st.expander("How they split", key="splitting open", on_change="rerun") as splitting:
        if splitting.open:
            _splitting(analysis)


def _splitting(analysis: Analysis) -> None:
    scan = analysis.get(stages.scan)
    flow, cost = st.columns([2, 1], gap="medium")
    with flow:
        ui.chart(choosing_k.flow(scan.labels), "flow")
        st.caption(
            "Real groups split cleanly as their number grows. Bands that cross mean that rows are "
            "being reshuffled."
        )
    with cost:
        _over_k(analysis, scan.scores["cost"], "Cost")
        st.caption(COSTS[analysis.settings.method])
        ui.setting(
            st.number_input,
            "Allow numbers of clusters up to",
            "max_k",
            min_value=min(
                max(3, analysis.get(stages.parts).k), most_compared(analysis.settings.max_k)
            ),
            placeholder=f"No limit; {USUAL_MAX_K} are compared",
        )


def editing(analysis: Analysis) -> None:
    clustering = analysis.get(stages.clustering)
    names = dict(enumerate(analysis.get(stages.names)))
    change = ui.workspace().change
    st.caption("Choose one cluster to split it in two, or several to merge them.")
    with st.container(horizontal=True, vertical_alignment="bottom"):
        key = f"merge {clustering.fingerprint}"
        chosen = ui.pick_several("Clusters to split or merge", key, names, width=560)
        parts = clustering.parts_of(chosen)
        others = [own for own in clustering.parts_of_each if own != parts]
        if len(chosen) == 1 < len(parts):
            st.button("Undo this merge", on_click=change, args=(Analysis.merged, others))
        else:
            split = (Analysis.split, *parts)
            st.button("Split in two", disabled=len(parts) != 1, on_click=change, args=split)
        merge = (Analysis.merged, [*others, parts])
        st.button("Merge", disabled=not 1 < len(chosen) < clustering.k, on_click=change, args=merge)
        if clustering.is_edited:
            st.button("Undo all", on_click=change, args=(Analysis.unedited,))
    if clustering.is_merged and ui.ready(stages.direct):
        direct = analysis.get(stages.direct)
        st.markdown(
            f"**{text.count(direct.n_different, 'row')}** would be placed differently by asking "
            f"for {clustering.k} clusters directly; {text.percent(direct.share_same)} are placed "
            "alike."
        )
        _cross_table(analysis, direct)
    _overview(analysis)


def _cross_table(analysis: Analysis, agreement: rivals.Agreement) -> None:
    names = analysis.get(stages.names)
    counts = pd.DataFrame(agreement.counts, names, stability.group_names(agreement))
    st.dataframe(counts, width="content")


def holding(analysis: Analysis) -> None:
    names = analysis.get(stages.names)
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
            listed = text.listing((f"{s} in cluster {i}" for i, s in enumerate(shares, 1)), 50)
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
    st.subheader("Other methods", anchor=False)
    _other_choices(analysis)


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


def doubtful(analysis: Analysis) -> None:
    if not ui.ready(stages.doubtful_rows):
        return
    doubts = analysis.get(stages.doubtful_rows)
    clustering = analysis.get(stages.clustering)
    names = analysis.get(stages.names)
    row_names = analysis.get(stages.row_names)
    counts = (
        f"**Borderline: {doubts.borderline.sum():,}.** These rows fit another cluster almost as "
        f"well, or better. **Outliers: {doubts.outlying.sum():,}.** These are far from the rest of "
        "their own cluster."
    )
    if n_on_fills := clustering.resting_on_fills.sum():
        counts += (
            f" **Resting on filled values: {n_on_fills:,}.** With other plausible values for the "
            "missing ones, these would often be in another cluster."
        )
    st.markdown(counts)
    if (table := doubtful_table(doubts, clustering, row_names, names)).empty:
        return
    left, right = st.columns([2, 3], gap="medium")
    with left:
        canvas = maps.Canvas(_chosen_map(analysis), row_names)
        figure = maps.with_doubts(canvas, clustering, names, doubts.borderline, doubts.outlying)
        ui.chart(figure, "doubts")
    with right:
        listed = table.head(tables.MAX_LISTED)
        ui.table(listed, placeholder="", column_config={"Confidence": ui.SHARE})
        remote = "The higher an outlier's score, the more remote it is."
        ui.notes(CONFIDENCE, remote if doubts.outlying.any() else "")
        ui.download("Download this list", "doubtful_rows.csv", lambda _: tables.to_csv(table))


def known_column(analysis: Analysis) -> None:
    selection = analysis.get(stages.selection)
    options = possible_responses(analysis.get(stages.table), selection, complete=False)
    if not options:
        st.caption("The table has no category to compare with.")
        return
    options.sort(key=lambda name: selection.roles[name] == "use")
    name = ui.pick("Compare the clusters with", "known column", ui.titled(options), width=420)
    column = analysis.column(name)
    agreement = rivals.against_column(column, analysis.get(stages.clustering))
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
    _cross_table(analysis, agreement)
    st.caption(AGREEMENT)


def _other_choices(analysis: Analysis) -> None:
    st.caption(
        "Would another choice change the answer? This tries another random seed, the other forest "
        "method, another way of filling missing values, and two classical methods: k-means and "
        f"Gower distance. {AGREEMENT}"
    )
    if not ui.on_request("Try other choices", stages.rivals):
        return
    compared = rivals.compare(analysis.get(stages.rivals), analysis.get(stages.clustering))
    if not compared:
        st.markdown("No other choice was tried with this many clusters.")
        return
    titles = {rival: stability.RIVALS[rival] for rival in compared}
    lines = [
        {
            "Choice": titles[rival],
            "Clusters are": stability.likeness(agreement),
            "Rows placed alike": text.percent(agreement.share_same),
            "Agreement": f"{agreement.adjusted_rand:.2f}",
        }
        for rival, agreement in compared.items()
    ]
    left, right = st.columns([5, 4], gap="large")
    left.dataframe(lines)
    with right:
        _cross_table(analysis, compared[ui.pick("Row counts against", "rival", titles)])


def drivers(analysis: Analysis) -> None:
    """Show each thing that the clusters merely follow, with its remedy."""

    def remedy(driver: Driver) -> None:
        # The number was chosen for the artefact, so it goes back to the suggestion.
        ui.workspace().change(lambda now: now.with_remedy(driver).with_settings(n_clusters=None))
        if (remedied := ui.workspace().analysis) and not ui.workspace().refusal:
            words = driver_words.remedied(driver, analysis.get(stages.labels))
            ui.workspace().view["remedied"] = {remedied.key(stages.parts): words}
        ui.workspace().reset_editor()
        ui.find_clusters()

    if done := ui.workspace().view.get("remedied", {}).get(analysis.key(stages.parts)):
        st.info(ui.plain(done))
    for driver in analysis.get(stages.drivers):
        with ui.bar(wrap=False):
            ui.flag(driver_words.sentence(driver, analysis.get(stages.labels)), width="stretch")
            if button := driver_words.remedy(driver):
                st.button(button, key=f"remedy {driver.kind}", on_click=remedy, args=(driver,))
