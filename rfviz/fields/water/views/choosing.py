"""What only the analyst knows: the background, the standards, and which names are one site."""

from collections.abc import Callable, Iterable
from datetime import date
from functools import partial

import numpy as np
import streamlit as st

from rfviz.analysis.pipeline import Analysis
from rfviz.errors import InputError
from rfviz.fields.water import stages
from rfviz.fields.water.choices import lines_in, settings_of, with_background, with_background_where
from rfviz.fields.water.monitoring.choice import loads
from rfviz.fields.water.monitoring.standards import Standards, as_lines, read_standards
from rfviz.fields.water.report import Study, caveats, files
from rfviz.table.filters import filter_values
from rfviz.table.table import Source
from rfviz.ui.session import workspace
from rfviz.ui.widgets import bound, download, plain, remembered, switch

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
    return analysis.get(stages.visits).site or next(
        iter(analysis.get(stages.selection).named("id")), ""
    )


def name_sites(study: Study, sites: Iterable[int]) -> None:
    """Make these sites the background. With none, it is marked or proposed again."""
    column, samples = _naming_column(study.analysis), study.sites.samples
    rows = samples.rows[np.isin(samples.sites, list(sites))]
    values = tuple(dict.fromkeys(study.analysis.get(stages.table)[column].shown(rows)))
    where = {column: tuple(filter(None, values))} if any(values) else None
    workspace().change(lambda analysis: with_background_where(analysis, where))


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
    """The least loaded site comes first."""
    order = np.argsort(loads(study.sites.levels), kind="stable").tolist()
    few = len(order) <= _MOST_PILLS
    bound(
        partial(st.pills, selection_mode="multi", wrap=True) if few else st.multiselect,
        plain(f"Click the {study.noun.many} that are background. The least loaded come first."),
        f"{key} {study.analysis.key(stages.samples)}",
        _named(study),
        partial(name_sites, study),
        options=order,
        format_func=lambda site: plain(study.names[site]) if few else study.names[site],
    )


def questions(study: Study) -> None:
    work, can_name = workspace(), bool(_naming_column(study.analysis))
    # It stays after the first click, so that more can be clicked.
    is_answering = str(st.session_state.get("touched")).startswith("asked background")
    if study.is_provisional or is_answering:
        with st.container(border=True):
            if study.is_provisional:
                st.markdown(f":orange[:material/help:] {plain(caveats.background_question(study))}")
            if can_name:
                _site_picker(study, "asked background")
            if can_name and study.is_provisional:
                proposed = np.flatnonzero(study.sites.is_background)
                st.button(
                    "The proposed ones are right", on_click=name_sites, args=(study, proposed)
                )
    for names in caveats.similar_names(study)[:_MOST_ASKED]:
        with st.container(horizontal=True, vertical_alignment="center", border=True):
            listed = " and ".join(f"“{name}”" for name in names)
            st.markdown(
                f":orange[:material/help:] {plain(f'Are {listed} the same {study.noun.one}?')}"
            )
            for label, meant in (("Yes, join them", [names[0]] * len(names)), ("No", names)):
                answers = {
                    **settings_of(study.analysis).site_names,
                    **dict(zip(names, meant, strict=True)),
                }
                st.button(
                    label,
                    key=f"{label} {names}",
                    on_click=work.update,
                    kwargs={"site_names": answers},
                )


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
        download(_DOWNLOADS[name], name, partial(build, name), after=after)


def _background(study: Study) -> None:
    ways = (
        {"By name": partial(_site_picker, key="background")}
        if _naming_column(study.analysis)
        else {}
    )
    others: dict[str, Callable[[Study], None]] = {
        "By a column": _by_column,
        "By cluster": _by_cluster,
    }
    (ways | others)[switch("background way", [*ways, *others])](study)
    if study.analysis.get(stages.visits).date:
        _dates(study.analysis)


def _by_column(study: Study) -> None:
    table, where = study.analysis.get(stages.table), study.sites.background.choice.where
    names = [c.name for c in table.columns if c.kind == "category" or c.name in where]
    if not names:
        st.caption("The table has no column of categories.")
        return
    name = remembered(
        st.selectbox, "Column", "background column", next(iter(where), names[0]), options=names
    )
    bound(
        st.multiselect,
        "Its values that mean background",
        f"background values {name}",
        list(where.get(name, ())),
        lambda new: workspace().change(
            lambda a: with_background_where(a, {name: tuple(new)} if new else {})
        ),
        options=list(dict.fromkeys([*filter_values(table[name]), *where.get(name, ())])),
    )


def _by_cluster(study: Study) -> None:
    names = study.analysis.get(stages.names)
    bound(
        st.pills,
        "Clusters that are background, for as long as they stay the same",
        f"background {study.analysis.get(stages.clustering).fingerprint}",
        list(study.sites.background.choice.clusters),
        lambda new: workspace().change(lambda a: with_background(a, new)),
        options=range(len(names)),
        format_func=lambda i: plain(names[i]),
        selection_mode="multi",
        wrap=True,
    )


def _dates(analysis: Analysis) -> None:
    def save(end: int, day: date | None) -> None:
        dates = list(settings_of(analysis).background_dates)
        dates[end] = day.isoformat() if day else ""
        workspace().update(background_dates=tuple(dates))

    labels = ("Only its samples from", "Up to")
    for end, (place, day) in enumerate(
        zip(st.columns(2), settings_of(analysis).background_dates, strict=True)
    ):
        bound(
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
    table, work = analysis.get(stages.table), workspace()

    def save(lines: Callable[[], Iterable[str]]) -> None:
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
            save(lambda: lines_in(Source(file.name, file.getvalue())))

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
    st.file_uploader(
        "Or a file of them",
        ["csv", "txt", "xlsx", "xls", "ods"],
        key="standards file",
        on_change=uploaded,
    )
