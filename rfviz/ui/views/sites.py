"""The Sites page's choices and views."""

from collections.abc import Callable
from typing import Any

import numpy as np
import streamlit as st

from rfviz.data.reading import read_codebook
from rfviz.data.table import Source, with_unit
from rfviz.errors import InputError
from rfviz.figures import sites as figures
from rfviz.figures.piper import piper
from rfviz.monitoring.background import CAUTIONS
from rfviz.monitoring.standards import Standards, as_lines, read_standards
from rfviz.pipeline import Analysis, stages
from rfviz.report import monitoring
from rfviz.report.monitoring import Monitoring
from rfviz.ui.frame import find_clusters
from rfviz.ui.session import workspace
from rfviz.ui.widgets import bound, chart, download, plain, remembered

View = Callable[[Analysis, Monitoring], None]
_NAMES = {
    "sites.csv": "Sites",
    "background.csv": "Background",
    "trends.csv": "Trends",
    "sites.geojson": "GeoJSON, for a GIS",
}


def available(analysis: Analysis) -> dict[str, View]:
    visits = analysis.get(stages.visits)
    views: dict[str, tuple[View, object]] = {
        "Status": (_status, True),
        "History": (_history, visits.repeated and visits.date),
        "Map": (_map, analysis.get(stages.places)),
        "Background": (_background, True),
        "Water types": (_water_types, analysis.get(stages.water_types)),
    }
    return {name: view for name, (view, applies) in views.items() if applies}


def choices(analysis: Analysis) -> None:
    names, work = analysis.get(stages.names), workspace()
    with st.popover("Choose the background", key="background open"), st.container(width=380):
        bound(
            st.pills,
            "Clusters that are background",
            f"background {analysis.get(stages.clustering).fingerprint}",
            list(analysis.get(stages.background).clusters),
            lambda new: work.change(lambda a: a.with_background(new)),
            options=range(len(names)),
            format_func=lambda i: plain(names[i]),
            selection_mode="multi",
            wrap=True,
        )
    n_standards = len(analysis.settings.thresholds)
    with (
        st.popover(
            f"Standards ({n_standards})" if n_standards else "Add standards", key="standards open"
        ),
        st.container(width=400),
    ):
        _standards(analysis)
    with st.popover("Download"):
        for name in monitoring.applying(analysis):
            download(_NAMES[name], name, monitoring.FILES[name], width="stretch")


def _standards(analysis: Analysis) -> None:
    table, settings, work = analysis.get(stages.table), analysis.settings, workspace()

    def save(lines: Callable[[], list[str]]) -> None:
        try:
            given = list(filter(str.strip, lines()))
            found = read_standards(given, table.columns) if given else Standards()
        except InputError as error:
            work.refusal = str(error)
            return
        work.update(thresholds=found.highest, lower_thresholds=found.lowest)
        work.notice = " ".join(found.notes)
        work.view.pop("standards typed", None)

    def typed() -> None:
        work.view["standards typed"] = st.session_state["standards"]  # kept if it is refused
        save(st.session_state["standards"].splitlines)

    def uploaded() -> None:
        if file := st.session_state["standards file"]:
            save(
                lambda: list(map("\t".join, read_codebook(Source(file.name, file.getvalue())).rows))
            )

    present = as_lines(table, settings.thresholds, settings.lower_thresholds)
    st.session_state["standards"] = work.view.get("standards typed", "\n".join(present))
    with st.form("standards form", border=False):
        st.text_area(
            "Type or paste one on each line. Units are converted.",
            key="standards",
            height=170,
            placeholder="Analyte  limit  unit\nAnalyte  lowest-highest",
        )
        st.form_submit_button("Use these standards", on_click=typed)
    st.file_uploader(
        "Or a file of them",
        ["csv", "txt", "xlsx", "xls", "ods"],
        key="standards file",
        on_change=uploaded,
    )


def _picked(event: Any, n_rows: int) -> int:
    cells = event["selection"]["cells"]
    return cells[0][0] if cells and cells[0][0] < n_rows else 0


def _status(analysis: Analysis, found: Monitoring) -> None:
    table, samples = found.sites_in_words, analysis.get(stages.samples)
    wide = st.column_config.TextColumn(width=210)
    event = st.dataframe(
        table,
        hide_index=True,
        height=min(33 * len(table) + 36, 201),
        column_config=dict.fromkeys(("Latest cluster", "Over background"), wide),
        key=f"sites {analysis.key(stages.sites)}",
        on_select="rerun",
        selection_mode="single-cell",
    )
    site = int(table.index[_picked(event, len(table))])
    own, label = analysis.get(stages.sites).table.loc[site], analysis.get(stages.labels).bare
    rows = samples.rows[samples.spans[site]]
    columns = [c for c in (samples.product, *samples.analytes) if c and not c.missing[rows].all()]
    left, right = st.columns([1, 3], gap="medium")
    left.markdown(
        f"**{plain(own['site'])}** is **{own['status']}**: {own['reason']}.".replace(
            "is **check", "needs a **check"
        ).replace("is **not", "has **not")
    )
    left.caption(f"Click a {found.noun.one} above to see its results.")
    if not columns:
        return
    notable = f"{own['over_standard']}; {own['rising']}; {own['over_background']}".split("; ")
    by_name = {column.name: column for column in columns}
    first = min(
        by_name,
        key=lambda n: -1 if by_name[n] is samples.product else (*notable, label(n)).index(label(n)),
    )
    name = remembered(
        left.selectbox,
        "Analyte",
        f"analyte of {site}",
        first,
        options=list(by_name),
        format_func=label,
    )
    baseline = next(
        (b for b in analysis.get(stages.background).baselines if b.column.name == name), None
    )
    standard = analysis.settings.thresholds.get(name, np.nan)
    with right:
        chart(
            figures.series(
                samples,
                site,
                by_name[name],
                with_unit(label(name), by_name[name].unit),
                baseline,
                standard,
            ),
            "series",
        )
    st.caption(monitoring.STATUS_MEANING)


def _history(analysis: Analysis, found: Monitoring) -> None:
    samples = analysis.get(stages.samples)
    chart(
        figures.history(samples, analysis.get(stages.sites), analysis.get(stages.names)), "history"
    )
    cut = (
        f" The {figures.MOST_HISTORIES} most urgent are shown."
        if len(samples.site_names) > figures.MOST_HISTORIES
        else ""
    )
    st.caption(
        "Each square is a sample, in the colour of its cluster; an open one is not firmly "
        f"placed.{cut}"
    )
    if len(trends := found.trends_in_words):
        st.subheader("Trends", anchor=False)
        st.dataframe(trends, hide_index=True, width="content")
        st.caption(
            "Mann–Kendall tests. q is the share of such trends that chance alone would give."
        )


def _map(analysis: Analysis, found: Monitoring) -> None:
    places, sites, samples = (
        analysis.get(stages.places),
        analysis.get(stages.sites),
        analysis.get(stages.samples),
    )
    assert places
    label, columns = (
        analysis.get(stages.labels),
        {column.name: column for column in samples.analytes},
    )
    left, right = st.columns([1, 4])
    options = [0, 1, *columns]  # numbers, since an analyte may have any name
    colour = remembered(
        left.selectbox,
        "Colour by",
        "site colour",
        0,
        options=options,
        format_func=lambda o: label(o) if o in columns else ("Status", "Cluster")[o],
    )
    if n_unplaced := int((~places.known).sum()):
        left.caption(f"Without coordinates: {found.noun.count(n_unplaced)}.")
    left.caption("Names that would overlap are shown on hover.")
    if colour in columns:
        figure = figures.by_analyte(
            places, sites, samples, columns[colour], with_unit(label(colour), columns[colour].unit)
        )
    elif colour:
        figure = figures.by_cluster(places, sites, samples.site_names, analysis.get(stages.names))
    else:
        figure = figures.by_status(places, sites, samples.site_names)
    with right:
        chart(figure, "ground")


def _background(analysis: Analysis, found: Monitoring) -> None:
    table = found.background_in_words
    event = st.dataframe(
        table,
        hide_index=True,
        height=min(33 * len(table) + 36, 267),
        key=f"baselines {analysis.key(stages.samples)}",
        on_select="rerun",
        selection_mode="single-cell",
    )
    row = _picked(event, len(table))
    left, right = st.columns([2, 3], gap="medium")
    left.caption(
        "Click an analyte for its probability plot: a straight run of dots fits the model.\n\n"
        "**UTL:** with 95% confidence, 95% of background is under it. **UPL:** the next background "
        f"sample is under it with 95% probability.\n\n{CAUTIONS}"
    )
    with right:
        chart(
            figures.probability_plot(
                analysis.get(stages.background).baselines[row], table["Analyte"][row]
            ),
            "probability",
        )


def _water_types(analysis: Analysis, found: Monitoring) -> None:
    types, table = analysis.get(stages.water_types), found.water_types
    assert types and table is not None

    def cluster_on(shares: bool) -> None:
        workspace().change(lambda a: a.with_ion_shares(shares))
        find_clusters()

    left, right = st.columns([3, 2], gap="medium")
    with left:
        chart(piper(table, analysis.get(stages.names)), "piper")
    with right:
        st.markdown(plain(types.finding))
        if len(doubtful := found.doubtful_analyses):
            st.dataframe(doubtful, hide_index=True, height=min(33 * len(doubtful) + 36, 201))
        on = analysis.settings.ion_shares
        st.button(
            "Cluster on the amounts again" if on else "Cluster on the ions' shares",
            on_click=cluster_on,
            args=(not on,),
        )
        st.caption(
            "Shares give water types, whatever the salinity. A type is named for the ions "
            "that make up over half."
        )
