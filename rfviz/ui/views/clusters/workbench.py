"""A large picture of the rows, with the selection beside it."""

from collections.abc import Sequence
from functools import partial
from typing import Any

import numpy as np
import plotly.graph_objects as go
import streamlit as st

from rfviz import text, ui
from rfviz.analysis import stages
from rfviz.analysis.pipeline import Analysis
from rfviz.analysis.staging import Stage
from rfviz.core.maps.layout import Map
from rfviz.present.figures import heatmap, maps
from rfviz.present.wording.method import clustering_notes, forest_notes
from rfviz.ui.linked import linked_chart
from rfviz.ui.views.clusters import panel, picking

NEEDS = (stages.row_names, stages.clustering, stages.verdict, stages.names, stages.cautions)
HEIGHT = 500
HEATMAP = "Heatmap"
ABOUT = {
    "MDS": "The clusters play no part in this map, so a gap here is a gap in the proximity.",
    "UMAP": "The sizes of UMAP's islands and the gaps between them mean little.",
    "Classical MDS": "This published picture holds {share} of the differences; clusters may lie "
    "on top of each other.",
    HEATMAP: "Each row against every other. Dark squares on the diagonal are groups of similar "
    "rows: draw a box around one.",
}


def _draw(analysis: Analysis, key: str, pictures: Sequence[str], *, in_full: bool = False) -> None:
    """Draw one of the `pictures`. The choices that few need are offered only `in_full`."""
    left, right = st.columns([5, 3], gap="medium")
    with right:  # first, as it may have to find the doubtful rows
        panel.draw(analysis, HEIGHT)
    with left, st.container(gap="xsmall"):
        with ui.bar(wrap=False, gap="xsmall"):
            picture = ui.switch(key, pictures, size="small")
            is_heatmap = picture == HEATMAP
            option = "Dissimilarity" if is_heatmap else "3-D"
            is_on = in_full and ui.remembered(st.toggle, option, option, False, wrap=False)
            colour = "" if is_heatmap else _colour(analysis)
        with st.container(gap=None):
            if is_heatmap:
                _heatmap(analysis, is_on)
            else:
                _map(analysis, picture, 3 if is_on else 2, colour)
    ui.warn(analysis.get(stages.cautions).notes)
    made = clustering_notes(analysis.get(stages.clustering))
    ui.notes(
        *forest_notes(analysis.get(stages.forest)), *made, *analysis.get(stages.annotations).notes
    )


draw = ui.fragment(_draw, *NEEDS)


def _colour(analysis: Analysis) -> str:
    columns = ui.titled(["", *analysis.get(stages.table).by_name], "cluster")
    titles = {name: f"Colour by {title}" for name, title in columns.items()}
    return ui.pick("Colour by", "map colour", titles, label_visibility="collapsed")


def _linked(analysis: Analysis, build: Any, name: str, stage: Stage[Any], *more: Any) -> None:
    drawn = analysis.get(stage).rows
    picked = picking.picked(analysis)
    shown = (stage, stages.names, stages.row_names, stages.reported)
    linked_chart(
        build,
        name,
        made_from=(name, *map(analysis.key, shown), *more),
        view=f"{analysis.key(stage)} {more}",
        picked=drawn[picked.rows[drawn]] if picked else np.zeros(0, int),
        on_event=partial(picking.on_chart, analysis, drawn),
    )


def _heatmap(analysis: Analysis, as_dissimilarity: bool) -> None:
    if not ui.ready(stages.heatmap):
        return
    ordered = analysis.get(stages.heatmap)
    kind = analysis.settings.in_effect.dissimilarity if as_dissimilarity else None

    def build() -> go.Figure:
        names = analysis.get(stages.names)
        figure = heatmap.heatmap(ordered, analysis.get(stages.row_names), names, kind, HEIGHT)
        return heatmap.selectable(figure, ordered.rows).update_layout(dragmode="select")

    _linked(analysis, build, "heatmap", stages.heatmap, kind)
    ui.notes(ABOUT[HEATMAP], ui.sample_note(ordered.rows))


def _map(analysis: Analysis, picture: str, n_axes: int, colour: str) -> None:
    umap = stages.umap_2d if n_axes == 2 else stages.umap_3d
    stage: Stage[Map] = {"MDS": stages.main_map, "Classical MDS": stages.mds, "UMAP": umap}[picture]
    if not ui.ready(stage):
        return
    layout = analysis.get(stage)
    canvas = ui.last_made(
        "canvas",
        (analysis.key(stage), analysis.key(stages.row_names), n_axes),
        lambda: maps.Canvas(layout, analysis.get(stages.row_names), n_axes),
    )

    def build() -> go.Figure:
        clustering = analysis.get(stages.clustering)
        names = analysis.get(stages.names)
        if colour:
            figure = maps.by_column(canvas, analysis.column(colour), HEIGHT)
        else:
            figure = maps.by_cluster(canvas, clustering.labels, names, HEIGHT)
        figure.layout.dragmode = "lasso" if n_axes == 2 else "turntable"
        return maps.with_names(figure, canvas, clustering, names, ui.type_size())

    _linked(analysis, build, f"{picture} by {colour or 'cluster'}", stage, n_axes)
    about = ABOUT[picture].format(share=text.percent(layout.share(n_axes)))
    ui.notes(canvas.about, about, ui.sample_note(layout.rows))
