"""The views under the Clusters page's map. Slow checks start only when asked for."""

import pandas as pd
import streamlit as st

from rfviz import text
from rfviz.cluster import rivals, stability
from rfviz.cluster.agreement import Agreement
from rfviz.cluster.maps import Map
from rfviz.data.selection import possible_responses
from rfviz.explain import doubts
from rfviz.figures import choosing_k, maps
from rfviz.figures import clusters as figures
from rfviz.pipeline import Analysis
from rfviz.report import tables
from rfviz.ui.frame import on_request, ready
from rfviz.ui.session import workspace
from rfviz.ui.widgets import chart, download, plain, remembered, sample_note, setting

SHARE = st.column_config.NumberColumn(format="percent", step=0.01)
COSTS = {
    "refined": "The share of a cluster's proximity that goes to rows outside it. "
    "Look for the k after which it jumps.",
    "published": "The mean dissimilarity of a row to its medoid. "
    "It always falls; look for the k after which it flattens.",
}


MAPS = {"MDS map": "mds", "UMAP": "umap_2d"}


def chosen_map(analysis: Analysis, *, wait: bool = False) -> Map:
    """The MDS map stands in until UMAP is ready."""
    stage = MAPS[workspace().view.get("clusters map", "MDS map")]
    return analysis.get(stage if (ready if wait else analysis.has)(stage) else "mds")


def choosing(analysis: Analysis) -> None:
    if not ready("scan"):
        return
    scan, k = analysis.get("scan"), analysis.get("parts").k
    chart(
        choosing_k.small_maps(chosen_map(analysis), analysis.get("forest").fitted, scan.labels),
        "small maps",
    )
    gap, silhouette, cost = st.columns(3, gap="medium")
    with gap:
        chart(
            choosing_k.over_k(pd.Series(analysis.get("suggestion").gaps), "Eigenvalue gap", k),
            "gap",
        )
        st.caption(
            "How much harder the rows are to cut once more. A high point marks a natural number "
            "of groups."
        )
    with silhouette:
        chart(choosing_k.over_k(scan.scores["silhouette"], "Mean silhouette", k), "silhouette")
        st.caption(
            "How much nearer rows are to their own cluster than to the next. Compare the "
            "values with each other only."
        )
    with cost:
        chart(choosing_k.over_k(scan.scores["cost"], "Cost", k), "cost")
        st.caption(COSTS[analysis.settings.method])
    splits, holds = st.columns([2, 1], gap="medium")
    with splits:
        st.subheader("How the clusters split", anchor=False)
        chart(choosing_k.flow(scan.labels), "flow")
        st.caption(
            "Real groups split cleanly as k grows. Bands that cross mean that rows are being "
            "reshuffled."
        )
    with holds:
        st.subheader("Stability", anchor=False)
        if on_request("Check the stability", "resamples", "stability_by_k", primary=False):
            chart(
                choosing_k.over_k(analysis.get("stability_by_k"), "Least stable cluster", k),
                "stability by k",
            )
        st.caption(
            "How much of the weakest cluster is found again on part of the rows. From "
            f"{stability.STABLE} it is stable."
        )
    setting(
        st.number_input,
        "Compare numbers of clusters up to",
        "max_k",
        min_value=min(max(3, k), analysis.settings.max_k),
        width=260,
    )


def holding(analysis: Analysis) -> None:
    names, clustering = analysis.get("names"), analysis.get("clustering")
    left, right = st.columns(2, gap="large")
    with left:
        st.subheader("Stability", anchor=False)
        if on_request("Check the stability", "resamples", "stability"):
            chart(figures.stability(analysis.get("stability"), names), "stability")
        st.caption(
            f"The forests are regrown {stability.N_RESAMPLES} times on part of the rows, and each "
            "cluster is compared with its "
            f"best counterpart. From {stability.STABLE} it is stable; under {stability.DOUBTFUL}, "
            "do not build on it."
        )
    with right:
        st.subheader("Silhouettes", anchor=False)
        if ready("silhouettes"):
            scored = analysis.get("ladder").scored_rows
            chart(
                figures.silhouettes(
                    analysis.get("silhouettes"), clustering.fitted_labels[scored], names
                ),
                "silhouettes",
            )
            st.caption(
                "Above zero, a row is nearer to its own cluster than to any other. "
                f"{sample_note(scored, clustering.labels)}"
            )


def merging(analysis: Analysis) -> None:
    parts, clustering, work = analysis.get("parts"), analysis.get("clustering"), workspace()
    st.caption(
        "A good check of a small k: ask for more clusters, merge those that belong together, and "
        "see whether the same groups come back."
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
            f"for {clustering.k} clusters "
            f"directly; {text.percent(direct.share_same)} are placed alike."
        )
        _cross_table(direct, names)


def doubtful(analysis: Analysis) -> None:
    if not ready("doubtful_rows"):
        return
    found, clustering, names, row_names = map(
        analysis.get, ("doubtful_rows", "clustering", "names", "row_names")
    )
    table = doubts.listed(found, clustering, row_names, names)
    st.markdown(
        f"**Borderline: {found.borderline.sum():,}.** These rows fit another cluster almost as "
        "well. "
        f"**Outliers: {found.outlying.sum():,}.** These are far from the rest of their own cluster."
    )
    if table.empty:
        return
    canvas = maps.Canvas(chosen_map(analysis), row_names)
    chart(
        maps.with_doubts(canvas, clustering, names, found.borderline, found.outlying),
        "doubts",
        width=700,
    )
    st.dataframe(
        table.head(tables.MAX_LISTED),
        hide_index=True,
        placeholder="",
        column_config={"Confidence": SHARE},
    )
    download("Download this list", "doubtful_rows.csv", lambda: tables.to_csv(table))


def other_choices(analysis: Analysis) -> None:
    clustering, names = analysis.get("clustering"), analysis.get("names")
    st.subheader("Would another choice change the answer?", anchor=False)
    if on_request("Try other choices", "rivals"):
        found = rivals.compare(analysis.get("rivals"), clustering)
        lines = [
            {
                "Choice": name,
                "Clusters are": a.in_words,
                "Rows placed alike": round(a.share_same, 2),
                "Agreement": round(a.adjusted_rand, 2),
            }
            for name, a in found.items()
        ]
        st.dataframe(lines, column_config={"Rows placed alike": SHARE}, width="content")
        if found:
            name = remembered(
                st.selectbox,
                "Cross-table against",
                "rival",
                next(iter(found)),
                options=list(found),
                width=360,
            )
            _cross_table(found[name], names)
    st.caption(
        "Another seed, the other method, another way of filling gaps, k-means, and Gower "
        "distance with PAM. Agreement is the adjusted Rand index: 1 for the same clusters, 0 "
        "for chance."
    )
    st.subheader("Against a known column", anchor=False)
    _known_column(analysis)
    if analysis.get("features").gaps.any():
        st.subheader("Values filled in", anchor=False)
        shares = {
            "Cluster": names,
            "Share of its values": analysis.get("filled_shares").shares.round(3),
        }
        st.dataframe(
            shares,
            width="content",
            column_config={
                "Share of its values": st.column_config.NumberColumn(format="percent", step=0.001)
            },
        )


def _known_column(analysis: Analysis) -> None:
    selection = analysis.get("selection")
    options = possible_responses(analysis.get("table"), selection, complete=False)
    options.sort(key=lambda name: selection.roles[name] == "use")
    if not options:
        st.caption("The table has no category to compare with.")
        return
    name = remembered(
        st.selectbox,
        "Column",
        "known column",
        options[0],
        options=options,
        label_visibility="collapsed",
        width=360,
    )
    found = rivals.against_column(*analysis.column(name), analysis.get("clustering"))
    _cross_table(found, analysis.get("names"))
    shaped = selection.roles[name] == "use" or name == analysis.settings.guide
    caveat = f"{name} shaped the clusters, so agreement with it is no evidence." if shaped else ""
    st.markdown(f"Agreement **{found.adjusted_rand:.2f}**. {plain(caveat)}")


def _cross_table(found: Agreement, names: list[str]) -> None:
    st.dataframe(pd.DataFrame(found.counts, names, found.groups), width="content")
