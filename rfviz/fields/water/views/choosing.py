"""What only the analyst knows: the background, the standards, and which names are one site."""

from collections.abc import Callable, Iterable
from datetime import date
from functools import partial

import numpy as np
import streamlit as st

from rfviz import ui
from rfviz.analysis.pipeline import Analysis
from rfviz.fields.water import stages
from rfviz.fields.water.choices import lines_in, settings_of, with_background, with_background_where
from rfviz.fields.water.monitoring.choice import loads
from rfviz.fields.water.monitoring.standards import Standards, as_lines, read_standards
from rfviz.fields.water.report import Study, caveats, files
from rfviz.table.filters import filter_values

_MOST_PILLS = 60
_MOST_ASKED = 3
_DOWNLOADS = {
    "sites.csv": "Statuses",
    "background.csv": "Background limits",
    "exceedances.csv": "Results over a limit",
    "trends.csv": "Trends",
    "sites.geojson": "GeoJSON, for a GIS",
}


def _naming_column(analysis: Analysis) -> str:
    """Return the column by which sites can be named as background, if there is one."""
    ids = analysis.get(stages.selection).named("id")
    return analysis.get(stages.visits).site or next(iter(ids), "")


def name_sites(study: Study, sites: Iterable[int]) -> None:
    """Make these sites the background. With none, it is marked or proposed again."""
    column = _naming_column(study.analysis)
    samples = study.sites.samples
    rows = samples.rows[np.isin(samples.sites, list(sites))]
    values = tuple(dict.fromkeys(study.analysis.get(stages.table)[column].shown(rows)))
    where = {column: tuple(filter(None, values))} if any(values) else None
    ui.workspace().change(with_background_where, where)


def _named(study: Study) -> list[int]:
    return [] if study.is_provisional else np.flatnonzero(study.sites.is_background).tolist()


def one_site(study: Study, site: int) -> None:
    """Offer to add the site to the background, or to take it out."""
    if _naming_column(study.analysis):
        named = set(_named(study))
        label = "Take it out of the background" if site in named else "Name it as background"
        st.button(label, on_click=name_sites, args=(study, named ^ {site}))


def joining(study: Study, sites: np.ndarray) -> None:
    if len(sites) and _named(study) and _naming_column(study.analysis):
        label = f"Add {'it' if len(sites) == 1 else f'these {len(sites):,}'} to the background"
        st.button(label, on_click=name_sites, args=(study, [*_named(study), *sites]))


def _site_picker(study: Study, key: str) -> None:
    """Offer the sites to name as background, the least loaded first."""
    order = np.argsort(loads(study.sites.levels), kind="stable").tolist()
    few = len(order) <= _MOST_PILLS
    ui.bound(
        partial(st.pills, selection_mode="multi", wrap=True) if few else st.multiselect,
        ui.plain(f"Click the {study.noun.many} that are background. The least loaded come first."),
        f"{key} {study.analysis.key(stages.samples)}",
        _named(study),
        partial(name_sites, study),
        options={i: ui.plain(study.names[i]) if few else study.names[i] for i in order},
    )


def questions(study: Study) -> None:
    can_name = bool(_naming_column(study.analysis))
    # It stays after the first click, so that more can be clicked.
    is_answering = str(st.session_state.get("touched")).startswith("asked background")
    if study.is_provisional or is_answering:
        with st.container(border=True):
            if study.is_provisional:
                ui.flag(caveats.background_question(study), "help")
            lists, buttons = ui.beside_list()
            if can_name:
                with lists:
                    _site_picker(study, "asked background")
            if can_name and study.is_provisional:
                accept = partial(name_sites, study, np.flatnonzero(study.sites.is_background))
                buttons.button("The proposed ones are right", on_click=accept)
    for names in caveats.similar_names(study)[:_MOST_ASKED]:
        with ui.bar(border=True):
            listed = " and ".join(f"“{name}”" for name in names)
            ui.flag(f"Are {listed} the same {study.noun.one}?", "help")
            joined = dict.fromkeys(names, names[0])
            for label, meant in (("Yes, join them", joined), ("No", {n: n for n in names})):
                answers = {**settings_of(study.analysis).site_names, **meant}
                save = partial(ui.workspace().update, site_names=answers)
                st.button(label, key=f"{label} {names}", on_click=save)


def controls(study: Study) -> None:
    with st.popover("Choose the background", key="background open"), st.container(width=460):
        _background(study)
    n_standards = len(study.sites.standards.columns)
    label = f"Standards ({n_standards})" if n_standards else "Add standards"
    with st.popover(label, key="standards open"), st.container(width=400):
        _standards(study.analysis)
    with st.popover("Download"):
        downloads(study)


def downloads(study: Study, after: str = "") -> None:
    def build(name: str, analysis: Analysis) -> bytes:
        return files.content(name, Study(analysis, study.with_new_rows))

    for name in files.applying(study):
        ui.download(_DOWNLOADS[name], name, partial(build, name), after=after)


def _background(study: Study) -> None:
    ways: dict[str, Callable[[Study], None]] = {}
    if _naming_column(study.analysis):
        ways["By name"] = partial(_site_picker, key="background")
    ways |= {"By a column": _by_column, "By cluster": _by_cluster}
    ways[ui.switch("background way", ways)](study)
    if study.analysis.get(stages.visits).date:
        _dates(study.analysis)


def _by_column(study: Study) -> None:
    table = study.analysis.get(stages.table)
    where = study.sites.background.choice.where
    names = [c.name for c in table.columns if c.kind == "category" or c.name in where]
    if not names:
        st.caption("The table has no column of categories.")
        return
    start = next(iter(where), names[0])
    name = ui.remembered(st.selectbox, "Column", "background column", start, options=names)
    ui.select(
        "Its values that mean background",
        f"background values {name}",
        where.get(name, ()),
        lambda new: ui.workspace().change(with_background_where, {name: new} if new else {}),
        filter_values(table[name]),
    )


def _by_cluster(study: Study) -> None:
    ui.bound(
        st.pills,
        "Clusters that are background, for as long as they stay the same",
        f"background {study.analysis.get(stages.clustering).fingerprint}",
        study.sites.background.choice.clusters,
        partial(ui.workspace().change, with_background),
        options=dict(enumerate(map(ui.plain, study.analysis.get(stages.names)))),
        selection_mode="multi",
        wrap=True,
    )


def _dates(analysis: Analysis) -> None:
    def save(end: int, day: date | None) -> None:
        dates = list(settings_of(analysis).background_dates)
        dates[end] = day.isoformat() if day else ""
        ui.workspace().update(background_dates=tuple(dates))

    labels = ("Only its samples from", "Up to")
    for end, place in enumerate(st.columns(2)):
        day = settings_of(analysis).background_dates[end]
        ui.bound(
            partial(place.date_input, value=None),
            labels[end],
            f"background date {end}",
            date.fromisoformat(day) if day else None,
            partial(save, end),
            min_value=date.min,
            max_value=date.max,
            format="YYYY-MM-DD",
        )


def _standards(analysis: Analysis) -> None:
    table = analysis.get(stages.table)
    work = ui.workspace()

    def save(lines: Iterable[str]) -> None:
        written = list(filter(str.strip, lines))
        standards = read_standards(written, table.columns) if written else Standards()
        work.update(thresholds=standards.highest, lower_thresholds=standards.lowest)
        work.notice = " ".join(standards.notes)
        work.view.pop("standards typed", None)

    def typed() -> None:
        work.view["standards typed"] = st.session_state["standards"]  # kept if it is refused
        with work.noting_refusal():
            save(st.session_state["standards"].splitlines())

    present = as_lines(table, analysis.get(stages.standards))
    st.session_state["standards"] = work.view.get("standards typed", "\n".join(present))
    with st.form("standards form", border=False):
        st.text_area(
            "Type or paste one on each line. Units are converted.",
            key="standards",
            height=170,
            placeholder="Analyte  limit  unit\nAnalyte  lowest-highest",
        )
        st.form_submit_button("Use these standards", on_click=typed)
    types = ["csv", "txt", "xlsx", "xls", "ods"]
    ui.upload("Or a file of them", types, "standards file", lambda source: save(lines_in(source)))
