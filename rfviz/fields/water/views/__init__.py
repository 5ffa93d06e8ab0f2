"""The Sites page's views, and the sites as of new rows."""

from functools import partial

import numpy as np
import streamlit as st

from rfviz import ui
from rfviz.analysis.pipeline import Analysis
from rfviz.fields.water import stages
from rfviz.fields.water.choices import settings_of
from rfviz.fields.water.figures import series
from rfviz.fields.water.figures import sites as figures
from rfviz.fields.water.figures.piper import piper
from rfviz.fields.water.report import Study, caveats, findings, sections, tables
from rfviz.fields.water.views import choosing, status
from rfviz.present.report import report_html
from rfviz.ui.extension import Extension, Page
from rfviz.ui.views.report import with_or_without_names


class WaterExtension(Extension):
    page = Page(
        "Sites", "Which wells are affected, and are they changing?", stages.sites, needs_a_look=True
    )

    def draw_page(self, analysis: Analysis) -> None:
        study = Study(analysis)
        with st.container():
            _doubts(study)
            choosing.questions(study)
        views = {"Status": status.view, "Background": _background}
        views["Clusters and trends" if study.has_history else "Clusters"] = _history
        if study.places:
            views["Map"] = _map
        if study.water_types:
            views["Water types"] = _water_types
        with ui.bar():
            view = ui.switch("sites view", views)
            st.space("stretch")
            choosing.controls(study)
        with st.container():
            views[view](study)

    def draw_new_rows(self, analysis: Analysis) -> None:
        study = Study(analysis, with_new_rows=True)
        after = analysis.get(stages.new_table).name
        _doubts(study)
        status.view(study)
        with st.container(horizontal=True):
            build = partial(report_html, with_new_rows=True)
            with st.container(width=300):
                label = "Report with these results"
                with_or_without_names(analysis, label, "report.html", build, after, type="primary")
            choosing.downloads(study, after)


def _doubts(study: Study) -> None:
    for doubt in caveats.doubts(study):
        st.warning(ui.plain(doubt))


def _history(study: Study) -> None:
    st.markdown(ui.plain(" ".join(findings.cluster_check(study))))
    choosing.joining(study, np.flatnonzero(findings.could_join(study)))
    ui.show_blocks(sections.clusters_over_time(study), "history")
    if study.has_history:
        st.subheader("Trends", anchor=False)
        st.markdown(ui.plain(findings.trends(study)))
        if len(trends := tables.trends_in_words(study)):
            ui.table(trends, width="content")
            st.caption("p is the chance of so steady a change in a series that has no trend.")


def _map(study: Study) -> None:
    places = study.places
    sites = study.sites
    assert places
    columns = {column.name: column for column in sites.samples.columns}
    left, right = st.columns([1, 4])
    # Numbers, since an analyte may have any name.
    options: dict[int | str, str] = {0: "Status", 1: "Cluster"}
    options |= {name: sites.label(name) for name in columns}
    with left:
        colour = ui.pick("Colour by", "site colour", options)
        if n_unplaced := int((~places.known).sum()):
            ui.notes(f"Without coordinates: {study.noun.count(n_unplaced)}.")
        st.caption("Names that would overlap are shown on hover.")
    if colour in columns:
        figure = figures.by_analyte(places, sites, columns[colour], study.title(columns[colour]))
    elif colour:
        figure = figures.by_cluster(places, sites, study.names, study.analysis.get(stages.names))
    else:
        figure = figures.by_status(places, sites, study.names)
    with right:
        ui.chart(figure, "ground")


def _background(study: Study) -> None:
    table = tables.background_in_words(study)
    event = ui.table(
        table,
        most_rows=7,
        column_config={"Analyte": st.column_config.TextColumn(width="medium")},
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
        ui.notes(*caveats.set_aside(study))
    with right:
        baseline = study.sites.background.baselines[row]
        ui.chart(series.probability_plot(baseline, table["Analyte"][row]), "probability")


def _water_types(study: Study) -> None:
    assert study.water_types and study.typed_samples is not None

    def cluster_on(shares: bool) -> None:
        ui.workspace().change_columns(ion_shares=shares)
        ui.find_clusters()

    left, right = st.columns([3, 2], gap="medium")
    with left:
        ui.chart(piper(study.typed_samples, study.analysis.get(stages.names)), "piper")
    with right:
        st.markdown(ui.plain(study.water_types.finding))
        on = settings_of(study.analysis).ion_shares
        label = "Cluster on the amounts again" if on else "Cluster on the ions' shares"
        st.button(label, on_click=cluster_on, args=(not on,))
        st.caption(
            "Shares give water types, whatever the salinity. A type is named for the ions "
            "that make up over half."
        )
    if len(doubtful := tables.doubtful_analyses(study)):
        st.subheader("Doubtful analyses", anchor=False)
        ui.table(doubtful, most_rows=5, width="content")
