"""Choosing the number of clusters: its control, the shortlist, the tree and the curves."""

from functools import partial
from typing import Any

import numpy as np
import pandas as pd
import streamlit as st

from rfviz import text, ui
from rfviz.analysis import stages
from rfviz.analysis.pipeline import Analysis
from rfviz.analysis.settings import USUAL_MAX_K, most_compared
from rfviz.assess.stability import STABLE
from rfviz.present.figures import choosing_k, maps, small
from rfviz.present.wording import number_of_clusters, stability

TREE = "A box gives a cluster's share and stability, and its name unless it is as above."
CURVES = {
    "Eigengap": "How much harder the rows are to cut once more. A peak marks a natural number.",
    "Mean silhouette": "How much nearer rows are to their own cluster than to the next.",
    "Least stable cluster": f"From {STABLE} it is stable.",
}
COSTS = {
    "refined": "How much a cluster's rows resemble those outside it. Look for a jump.",
    "published": "How unlike its medoid the average row is. Look for where it flattens.",
}


def _choose(k: int) -> None:
    ui.workspace().change(Analysis.with_k, k)


def control(analysis: Analysis) -> None:
    """Draw the numbers to choose from. Edited clusters stay among them after they are left."""
    clustering = analysis.get(stages.clustering)
    # By their number, which the control has as its negative.
    edits = ui.workspace().view.setdefault(("edited", analysis.key(stages.partitions)), {})
    if clustering.is_edited:
        settings = analysis.settled().settings
        for earlier in [k for k, made in edits.items() if made["n_clusters"] == clustering.k_asked]:
            del edits[earlier]
        made = {"splits": settings.splits, "merges": settings.merges}
        edits[clustering.k] = {"n_clusters": clustering.k_asked, **made}
    suggested = analysis.get(stages.suggestion).k
    options = {k: f"{k}{'★' * (k == suggested)}" for k in analysis.offered_ks}
    options |= {-k: f"{k} edited" for k in edits}
    st.markdown(":small[Number of clusters (★ suggested)]", width="content")
    ui.bound(
        st.segmented_control,
        "Number of clusters",
        "n_clusters",
        -clustering.k if clustering.is_edited else clustering.k,
        lambda k: _choose(k) if k > 0 else ui.workspace().update(**edits[-k]),
        options={k: options[k] for k in sorted(options, key=abs)},
        required=True,
        label_visibility="collapsed",
        size="small",
    )


def how_many(analysis: Analysis) -> None:
    if not ui.ready(stages.scan, stages.suggested_names_by_k):
        return
    clustering = analysis.get(stages.clustering)
    chosen = None if clustering.is_edited else clustering.k
    overlaps = analysis.get(stages.stability_by_k) if analysis.has(stages.resamples) else {}
    suggestion = analysis.get(stages.suggestion)
    reasons = number_of_clusters.shortlist(suggestion, analysis.get(stages.noun)).items()
    for place, k, (title, why) in zip(
        st.columns(3), sorted(suggestion.shortlist), reasons, strict=False
    ):
        with place, ui.card(f"{'chosen-' * (k == chosen)}k-{k}", border=True, height="stretch"):
            ui.card_button(f"{title} clusters", f"k {k}", partial(_choose, k))
            _option(analysis.with_k(k), why, overlaps.get(k))

    def clicked() -> None:
        for point in st.session_state["tree"]["selection"]["points"]:
            _choose(round(point["y"]))

    levels = analysis.get(stages.levels)
    figure = choosing_k.tree(levels, overlaps, chosen)
    st.caption(f"Click a level to choose it. {TREE} {stability.MEANING}")
    ui.chart(figure, "tree", on_select=clicked, selection_mode="points")
    with st.expander(
        "Scores by number of clusters", key="scores open", on_change="rerun"
    ) as scores:
        if scores.open and ui.ready(stages.silhouettes):
            _curves(analysis, pd.Series({k: own.min() for k, own in overlaps.items()}))


def _option(analysis: Analysis, why: str, overlaps: np.ndarray | None) -> None:
    """Draw one of the shortlist: its reason, its map and its clusters."""
    st.caption(ui.plain(why))
    clustering = analysis.get(stages.parts)
    names = analysis.get(stages.names)
    canvas = maps.Canvas.thinned(analysis.get(stages.main_map), clustering, None)
    ui.chart(maps.thumbnail(canvas, clustering.labels), f"map of {clustering.k} clusters")
    lines = (
        f"{name} ({text.percent(share)})"
        for share, name in zip(clustering.shares, names, strict=True)
    )
    st.html(small.legend(lines))
    if overlaps is not None:
        st.markdown(f":small[**Least stable:** {stability.with_figure(overlaps.min())}]")


def _curves(analysis: Analysis, weakest: pd.Series) -> None:
    clustering = analysis.get(stages.clustering)
    scores = analysis.get(stages.scan).scores
    overlaps = analysis.known_stability
    # With each, the score of edited clusters, which lie off the curve.
    curves: list[tuple[pd.Series, Any]] = [
        (pd.Series(analysis.get(stages.suggestion).eigengaps), None),
        (scores["silhouette"], analysis.get(stages.silhouettes).mean()),
        (weakest, None if overlaps is None else overlaps.min()),
        (scores["cost"], None),
    ]
    about = {**CURVES, "Cost": COSTS[analysis.settings.method]}
    places = [*st.columns(2, gap="large"), *st.columns(2, gap="large")]
    for place, title, (curve, own) in zip(places, about, curves, strict=True):
        figure = choosing_k.over_k(curve, title, None if clustering.is_edited else clustering.k)
        if clustering.is_edited and own is not None:
            choosing_k.mark_edited(figure, clustering.k, own)
        with place:
            ui.chart(figure, title)
            st.caption(about[title])
    ui.setting(
        st.number_input,
        "Allow numbers of clusters up to",
        "max_k",
        min_value=min(max(3, clustering.k_asked), most_compared(analysis.settings.max_k)),
        placeholder=f"No limit; {USUAL_MAX_K} are compared",
        width=300,
    )
