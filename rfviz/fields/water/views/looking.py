"""The Sites page's views."""

from collections.abc import Callable

import numpy as np
import streamlit as st

from rfviz.fields.water import stages
from rfviz.fields.water.choices import settings_of
from rfviz.fields.water.figures import series
from rfviz.fields.water.figures import sites as figures
from rfviz.fields.water.figures.piper import piper
from rfviz.fields.water.report import Study, caveats, findings, sections, tables
from rfviz.fields.water.views import choosing, status
from rfviz.present.blocks import Part, Text
from rfviz.ui.blocks import show, show_blocks
from rfviz.ui.frame import find_clusters
from rfviz.ui.session import workspace
from rfviz.ui.widgets import chart, notes, plain, remembered

View = Callable[[Study], None]


def available(study: Study) -> dict[str, View]:
    views: dict[str, tuple[View, object]] = {
        "Status": (status.view, True),
        "Background": (_background, True),
        "Clusters and trends" if study.has_history else "Clusters": (_history, True),
        "Map": (_map, study.places),
        "Water types": (_water_types, study.water_types),
    }
    return {name: view for name, (view, applies) in views.items() if applies}


def _history(study: Study) -> None:
    st.markdown(plain(" ".join(findings.cluster_check(study))))
    choosing.joining(study, np.flatnonzero(findings.could_join(study)))
    show_blocks(sections.clusters_over_time(study), "history")
    if study.has_history:
        show(list(sections.trends(study)) or [Part("Trends", [Text(findings.trends(study))])])


def _map(study: Study) -> None:
    places, sites = study.places, study.sites
    assert places
    columns = {column.name: column for column in sites.samples.columns}
    left, right = st.columns([1, 4])
    options = [0, 1, *columns]  # numbers, since an analyte may have any name
    colour = remembered(
        left.selectbox,
        "Colour by",
        "site colour",
        0,
        options=options,
        format_func=lambda o: sites.label(o) if o in columns else ("Status", "Cluster")[o],
    )
    if n_unplaced := int((~places.known).sum()):
        left.caption(plain(f"Without coordinates: {study.noun.count(n_unplaced)}."))
    left.caption("Names that would overlap are shown on hover.")
    if colour in columns:
        figure = figures.by_analyte(places, sites, columns[colour], study.title(columns[colour]))
    elif colour:
        figure = figures.by_cluster(places, sites, study.names, study.analysis.get(stages.names))
    else:
        figure = figures.by_status(places, sites, study.names)
    with right:
        chart(figure, "ground")


def _background(study: Study) -> None:
    table = tables.background_in_words(study)
    event = st.dataframe(
        table,
        hide_index=True,
        height=min(33 * len(table) + 36, 267),
        key=f"baselines {study.analysis.key(stages.samples)}",
        on_select="rerun",
        selection_mode="single-cell",
    )
    row = next((row for row, _ in event["selection"]["cells"] if row < len(table)), 0)
    left, right = st.columns([2, 3], gap="medium")
    with left:
        st.caption(
            "Click an analyte for its probability plot: a straight run of dots fits the model."
        )
        st.caption(caveats.limits_meaning(study))
        notes(caveats.set_aside(study))
    with right:
        baseline = study.sites.background.baselines[row]
        chart(series.probability_plot(baseline, table["Analyte"][row]), "probability")


def _water_types(study: Study) -> None:
    analysis, types, table = study.analysis, study.water_types, study.typed_samples
    assert types and table is not None

    def cluster_on(shares: bool) -> None:
        workspace().change_columns(ion_shares=shares)
        find_clusters()

    left, right = st.columns([3, 2], gap="medium")
    with left:
        chart(piper(table, analysis.get(stages.names)), "piper")
    with right:
        st.markdown(plain(types.finding))
        on = settings_of(analysis).ion_shares
        st.button(
            "Cluster on the amounts again" if on else "Cluster on the ions' shares",
            on_click=cluster_on,
            args=(not on,),
        )
        st.caption(
            "Shares give water types, whatever the salinity. A type is named for the ions "
            "that make up over half."
        )
    if len(doubtful := tables.doubtful_analyses(study)):
        st.subheader("Doubtful analyses", anchor=False)
        height = min(33 * len(doubtful) + 36, 201)
        st.dataframe(doubtful, hide_index=True, height=height, width="content")
