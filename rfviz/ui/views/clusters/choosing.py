"""The Clusters page's map, and its views for choosing the number of clusters."""

import pandas as pd
import streamlit as st

from rfviz import text
from rfviz.analysis import stages
from rfviz.analysis.pipeline import Analysis
from rfviz.analysis.settings import USUAL_MAX_K, most_compared
from rfviz.analysis.staging import Stage
from rfviz.assess.stability import STABLE
from rfviz.core.maps.layout import Map
from rfviz.present.figures import choosing_k, clusters, maps
from rfviz.present.wording import stability
from rfviz.present.wording.method import clustering_notes, forest_notes
from rfviz.ui.session import workspace
from rfviz.ui.waiting import ready
from rfviz.ui.widgets import (
    chart,
    cross_table,
    notes,
    plain,
    remembered,
    sample_note,
    setting,
    switch,
)

COSTS = {
    "refined": "**Cost:** how much a cluster's rows resemble rows outside it. "
    "Look for the number after which it jumps.",
    "published": "**Cost:** how unlike its medoid the average row is. "
    "It always falls; look for the number after which it flattens.",
}


MAPS = {"MDS map": stages.main_map, "Classical MDS": stages.mds, "UMAP": stages.umap_2d}


def chosen_map(analysis: Analysis) -> Map:
    """The MDS map stands in until UMAP is ready."""
    return analysis.peek(_map_stage()) or analysis.get(stages.main_map)


def _map_stage() -> Stage[Map]:
    return MAPS[workspace().view.get("clusters map", "MDS map")]


def _overview(analysis: Analysis) -> None:
    """The map, with the sizes as its legend."""
    clustering, names = analysis.get(stages.clustering), analysis.get(stages.names)
    picture, legend = st.columns([3, 2], gap="large")
    with picture:
        ready(_map_stage())
        canvas = maps.Canvas.thinned(
            chosen_map(analysis), clustering, analysis.get(stages.row_names)
        )
        figure = maps.by_cluster(canvas, clustering, names, 320)
        chart(figure.update_layout(showlegend=False, margin_t=22), "map")
    with legend:
        _sizes(analysis)
        if cautions := analysis.get(stages.filled_shares).notes:
            st.warning("  \n".join(map(plain, cautions)))
    with st.container(horizontal=True, vertical_alignment="center"):
        switch("clusters map", list(MAPS))
        sampled = sample_note(canvas.layout.rows, clustering.labels)
        st.caption(f"{canvas.about} {maps.MEDOIDS} {sampled}")
    notes(
        [
            *forest_notes(analysis.get(stages.forest)),
            *clustering_notes(clustering),
            *analysis.get(stages.annotations).notes,
        ]
    )


def _sizes(analysis: Analysis) -> None:
    clustering = analysis.get(stages.clustering)
    medoids = analysis.get(stages.row_names)[clustering.medoids]
    known = analysis.known_stability
    holds = (
        [""] * clustering.k if known is None else [f" · {stability.with_figure(x)}" for x in known]
    )
    remarks = [
        f"{analysis.get(stages.noun).count(size)} ({text.percent(share)}){holds[i]} · medoid "
        f"{medoids[i]}"
        for i, (size, share) in enumerate(zip(clustering.sizes, clustering.shares, strict=True))
    ]
    chart(clusters.sizes(clustering.shares, analysis.get(stages.names), remarks), "sizes")
    if known is not None:
        st.caption(stability.MEANING)


def choosing(analysis: Analysis) -> None:
    _overview(analysis)
    if not ready(stages.scan, stages.silhouettes):
        return
    scan, clustering = analysis.get(stages.scan), analysis.get(stages.clustering)
    # After a merge, the clusters on screen are none of those on the curves.
    merged = clustering.k < clustering.n_parts
    k = None if merged else clustering.k
    fitted = analysis.get(stages.forest).fitted
    chart(choosing_k.small_maps(chosen_map(analysis), fitted, scan.labels), "small maps")
    gap, silhouette, holds = st.columns(3, gap="medium")
    with gap:
        gaps = pd.Series(analysis.get(stages.suggestion).eigengaps)
        chart(choosing_k.over_k(gaps, "Eigenvalue gap", k), "gap")
        st.caption(
            "**Eigenvalue gap:** how much harder the rows are to cut once more. A peak marks a "
            "natural number of groups."
        )
    with silhouette:
        figure = choosing_k.over_k(scan.scores["silhouette"], "Mean silhouette", k)
        if merged:
            choosing_k.mark_merged(figure, clustering.k, analysis.get(stages.silhouettes).mean())
        chart(figure, "silhouette")
        st.caption(
            "**Silhouette:** how much nearer rows are to their own cluster than to the next. "
            "Compare the values with each other only."
        )
    with holds:
        with st.container(
            height=choosing_k.SCORE_HEIGHT,
            border=False,
            horizontal_alignment="center",
            vertical_alignment="center",
        ):
            if analysis.known_stability is None or not analysis.has(stages.resamples):
                st.caption("Not known yet.", width="content")
            else:
                weakest = analysis.get(stages.stability_by_k)
                figure = choosing_k.over_k(weakest, "Least stable cluster", k)
                if merged:
                    choosing_k.mark_merged(
                        figure, clustering.k, analysis.get(stages.stability).min()
                    )
                chart(figure, "stability by k")
        st.caption(
            "**Stability:** how much of the weakest cluster is found again on part of the rows. "
            f"From {STABLE} it is stable."
        )
    with st.expander("How they split", key="splitting open", on_change="rerun") as splitting:
        if splitting.open:
            _splitting(analysis)


def _splitting(analysis: Analysis) -> None:
    if not ready(stages.scan):
        return
    scan, k = analysis.get(stages.scan), analysis.get(stages.parts).k
    flow, cost = st.columns([2, 1], gap="medium")
    with flow:
        chart(choosing_k.flow(scan.labels), "flow")
        st.caption(
            "Real groups split cleanly as their number grows. Bands that cross mean that rows are "
            "being reshuffled."
        )
    with cost:
        marked = k if analysis.get(stages.clustering).k == k else None
        chart(choosing_k.over_k(scan.scores["cost"], "Cost", marked), "cost")
        st.caption(COSTS[analysis.settings.method])
        setting(
            st.number_input,
            "Allow numbers of clusters up to",
            "max_k",
            min_value=min(max(3, k), most_compared(analysis.settings.max_k)),
            placeholder=f"No limit; {USUAL_MAX_K} are compared",
        )


def merging(analysis: Analysis) -> None:
    parts, clustering, work = (
        analysis.get(stages.parts),
        analysis.get(stages.clustering),
        workspace(),
    )
    st.caption(
        "A good check of a small number: ask for more clusters, merge those that belong "
        "together, and see whether the same groups come back."
    )
    names, key = analysis.get(stages.names), f"merge {clustering.fingerprint}"
    with st.container(horizontal=True, vertical_alignment="bottom"):
        chosen = remembered(
            st.multiselect,
            "Clusters to merge",
            key,
            [],
            options=range(clustering.k),
            format_func=names.__getitem__,
            width=560,
        )
        possible = 1 < len(chosen) < clustering.k
        st.button(
            "Merge",
            type="primary",
            disabled=not possible,
            on_click=lambda: work.change(
                lambda a: a.merged([*clustering.parts_of_each, clustering.parts_of(chosen)])
            ),
        )
        if clustering.k < parts.k:
            st.button("Undo all merges", on_click=lambda: work.change(lambda a: a.merged([])))
    if clustering.k < parts.k and ready(stages.direct):
        direct = analysis.get(stages.direct)
        st.markdown(
            f"**{text.count(direct.n_different, 'row')}** would be placed differently by asking "
            f"for {clustering.k} clusters directly; {text.percent(direct.share_same)} are placed "
            "alike."
        )
        cross_table(direct, names)
    _overview(analysis)
