"""The Clusters page's map, and its views for choosing the number of clusters."""

import pandas as pd
import streamlit as st

from rfviz import text
from rfviz.cluster import stability
from rfviz.cluster.maps import Map
from rfviz.figures import choosing_k, clusters, maps
from rfviz.pipeline import Analysis
from rfviz.ui.session import workspace
from rfviz.ui.waiting import on_request, ready
from rfviz.ui.widgets import chart, cross_table, remembered, sample_note, setting, switch

COSTS = {
    "refined": "**Cost:** how much a cluster's rows resemble rows outside it. "
    "Look for the number after which it jumps.",
    "published": "**Cost:** how unlike its medoid the average row is. "
    "It always falls; look for the number after which it flattens.",
}


MAPS = {"MDS map": "mds", "UMAP": "umap_2d"}


def chosen_map(analysis: Analysis) -> Map:
    """The MDS map stands in until UMAP is ready."""
    return analysis.peek(_map_stage()) or analysis.get("mds")


def _map_stage() -> str:
    return MAPS[workspace().view.get("clusters map", "MDS map")]


def overview(analysis: Analysis) -> None:
    """The map, with the sizes as its legend."""
    clustering, names = analysis.get("clustering"), analysis.get("names")
    picture, legend = st.columns([3, 2], gap="large")
    with picture:
        ready(_map_stage())
        canvas = maps.Canvas.thinned(chosen_map(analysis), clustering, analysis.get("row_names"))
        figure = maps.by_cluster(canvas, clustering, names, 330)
        chart(figure.update_layout(showlegend=False, margin_t=10), "map")
    with legend:
        _sizes(analysis)
    with st.container(horizontal=True, vertical_alignment="center"):
        switch("clusters map", list(MAPS))
        sampled = sample_note(canvas.layout.rows, clustering.labels)
        st.caption(f"{canvas.about} {maps.MEDOIDS} {sampled}")


def _sizes(analysis: Analysis) -> None:
    clustering = analysis.get("clustering")
    medoids = analysis.get("row_names")[clustering.medoids]
    remarks = [
        f"{text.count(size, 'row')} ({text.percent(share)}) · medoid {medoid}"
        for size, share, medoid in zip(clustering.sizes, clustering.shares, medoids, strict=True)
    ]
    chart(clusters.sizes(clustering.shares, analysis.get("names"), remarks), "sizes")


def choosing(analysis: Analysis) -> None:
    if not ready("scan"):
        return
    scan, k = analysis.get("scan"), analysis.get("parts").k
    fitted = analysis.get("forest").fitted
    chart(choosing_k.small_maps(chosen_map(analysis), fitted, scan.labels), "small maps")
    gap, silhouette, holds = st.columns(3, gap="medium")
    with gap:
        gaps = pd.Series(analysis.get("suggestion").gaps)
        chart(choosing_k.over_k(gaps, "Eigenvalue gap", k), "gap")
        st.caption(
            "**Eigenvalue gap:** how much harder the rows are to cut once more. A peak marks a "
            "natural number of groups."
        )
    with silhouette:
        chart(choosing_k.over_k(scan.scores["silhouette"], "Mean silhouette", k), "silhouette")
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
            if on_request("Check the stability", "resamples", "stability_by_k", primary=False):
                weakest = analysis.get("stability_by_k")
                chart(choosing_k.over_k(weakest, "Least stable cluster", k), "stability by k")
        st.caption(
            "**Stability:** how much of the weakest cluster is found again on part of the rows. "
            f"From {stability.STABLE} it is stable."
        )


def splitting(analysis: Analysis) -> None:
    if not ready("scan"):
        return
    scan, k = analysis.get("scan"), analysis.get("parts").k
    flow, cost = st.columns([2, 1], gap="medium")
    with flow:
        chart(choosing_k.flow(scan.labels), "flow")
        st.caption(
            "Real groups split cleanly as their number grows. Bands that cross mean that rows are "
            "being reshuffled."
        )
    with cost:
        chart(choosing_k.over_k(scan.scores["cost"], "Cost", k), "cost")
        st.caption(COSTS[analysis.settings.method])
        least = min(max(3, k), analysis.settings.max_k)
        setting(st.number_input, "Allow numbers of clusters up to", "max_k", min_value=least)


def merging(analysis: Analysis) -> None:
    parts, clustering, work = analysis.get("parts"), analysis.get("clustering"), workspace()
    st.caption(
        "A good check of a small number: ask for more clusters, merge those that belong "
        "together, and see whether the same groups come back."
    )
    names, key = analysis.get("names"), f"merge {clustering.fingerprint}"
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
    if clustering.k < parts.k and ready("direct"):
        direct = analysis.get("direct")
        st.markdown(
            f"**{text.count(direct.n_different, 'row')}** would be placed differently by asking "
            f"for {clustering.k} clusters directly; {text.percent(direct.share_same)} are placed "
            "alike."
        )
        cross_table(direct, names)
