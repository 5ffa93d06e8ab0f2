"""The sections of a study of sites, which a regulator reads before the clusters."""

from collections.abc import Iterator

import numpy as np
import pandas as pd
from jinja2 import Environment, PackageLoader, StrictUndefined
from markupsafe import Markup

from rfviz.fields.water import stages
from rfviz.fields.water.figures import series, sites
from rfviz.fields.water.figures.piper import piper
from rfviz.fields.water.monitoring.sites import AFFECTED
from rfviz.fields.water.report import caveats, files, findings, grid, tables
from rfviz.fields.water.report.study import Study
from rfviz.present.blocks import Bars, Chart, Part, Table, Text, heading, quiet

_TEMPLATES = Environment(
    loader=PackageLoader(__package__), autoescape=True, undefined=StrictUndefined
)
MOST_LISTED = 200  # sites, or trends
_GRID_COLUMNS = 9  # that fit across a page
_SERIES_A_SITE = 3
_SITES_A_SLIDE = 12


def report(study: Study) -> Iterator[Part]:
    doubts = [*caveats.doubts(study), *(asked.question for asked in caveats.questions(study))]
    blocks = [Text(lead=findings.headline(study))]
    blocks += [Text(sentence, look="bullet") for sentence in findings.findings(study)]
    yield Part("", [*blocks, *(Text(doubt, look="doubt") for doubt in doubts)], look="finding")
    for section in (_latest_results, _statuses, _histories, _limits, trends, _types, _clusters):
        yield from section(study)


def slide(study: Study) -> Iterator[Part]:
    first, *rest = findings.findings(study)
    shown = [findings.background(study), *caveats.doubts(study)]
    counts = {status: n for status in sites.STATUS_LOOKS if (n := study.sites.count(status))}
    title = study.noun.many.capitalize()
    colours = [sites.STATUS_LOOKS[status][0] for status in counts]
    bars = Bars(title, list(counts), {title: list(counts.values())}, colours, "0")
    file = study.analysis.get(stages.table).name
    lines = [Text(lead=first), *(Text(words) for words in shown if words != first)]
    yield Part(findings.headline(study), [*lines, bars], file, notes=rest)
    urgent = tables.urgent(study)
    if len(urgent):
        cut = f"The {_SITES_A_SLIDE} most urgent are shown; the report has them all."
        about = cut if len(urgent) > _SITES_A_SLIDE else ""
        title = f"{'Provisionally, what' if study.is_provisional else 'What'} stands out where"
        yield Part(title, [Table(urgent.head(_SITES_A_SLIDE))], about)


def sheets(study: Study) -> Iterator[Part]:
    names = [name for name in files.applying(study) if name in files.TABLES]
    frames = {name.removesuffix(".csv").capitalize(): files.TABLES[name](study) for name in names}
    for title, frame in (frames | {"Water types": study.typed_samples}).items():
        if frame is not None and len(frame):
            yield Part(title, [Table(frame)])


def _latest_results(study: Study) -> Iterator[Part]:
    whole = grid.grid(study, MOST_LISTED)
    many = study.noun.many
    n_shown = max(int(whole.marked.any().sum()), min(_GRID_COLUMNS, len(whole.columns)))
    order = np.argsort(~whole.marked.any().to_numpy(), kind="stable").tolist()
    blocks = _blocks(study, whole, order[:n_shown])
    table = _TEMPLATES.get_template("grid.html").render(
        blocks=blocks, legend=grid.legend(study), key=whole.key, noun=study.noun
    )
    unmarked = ", ".join(study.sites.label(whole.columns[j].name) for j in order[n_shown:])
    cut = f"The {MOST_LISTED} most urgent {many} are shown; the table of {many} has them all."
    numbered = f"The {many} are numbered in the order of the file; these are not their own numbers."
    about = quiet(
        "A colour goes by the last three results, so the latest alone may be under the limit.",
        "An empty cell was not measured.",
        unmarked and f"Not shown, since nothing in them is marked at these {many}: {unmarked}.",
        cut if len(study.names) > MOST_LISTED else "",
        "" if study.named else numbered,
    )
    background = "provisional background" if study.is_provisional else "background"
    standards = " and the standards" if study.sites.standards.columns else ""
    title = f"Latest results against {background}{standards}"
    yield Part(title, [Markup(table), about], look="loose")


def _blocks(study: Study, whole: grid.Grid, shown: list[int]) -> Iterator[dict[str, object]]:
    """Cut the grid to the page. After the first block, only the sites with a mark are repeated."""
    limited = {name: b.limits for name, b in study.baselines.items() if b.has_limit}
    confidences = {name: f"{limits.confidence:.0%}" for name, limits in limited.items()}
    for start in range(0, len(shown), _GRID_COLUMNS):
        part = shown[start : start + _GRID_COLUMNS]
        rows = whole.cells.index[whole.marked[part].any(axis=1) | (start == 0)]
        styles = whole.looks.loc[rows, part].map(grid.STYLES.get).to_numpy()
        cells = np.dstack([whole.cells.loc[rows, part].to_numpy(), styles])
        about = study.sites.table.loc[rows]
        yield {
            "titles": [study.title(whole.columns[j]) for j in part],
            "limits": [whole.limits[j] for j in part],
            "confidences": [confidences.get(whole.columns[j].name, "") for j in part],
            "standards": [whole.standards[j] for j in part],
            "rows": zip(study.names[rows], about["status"], about["date"], cells, strict=True),
        }


def _statuses(study: Study) -> Iterator[Part]:
    about = quiet(caveats.status_meaning(study))
    reasons = Table(tables.reasons(study, 40), look="reasons")
    yield Part(f"Why each {study.noun.one} has its status", [about, reasons], look="loose")
    table = study.sites.table
    if len(gauged := table.index[study.sites.product["most"][table.index] > 0]):
        names = {study.noun.one.capitalize(): study.names[gauged]}
        product = pd.DataFrame({**names, "Thickness": table["free_product"][gauged]})
        yield Part("", [heading("Free product"), Table(product, MOST_LISTED)], look="loose")
    if study.places:
        chart = Chart(sites.by_status(study.places, study.sites, study.names))
        yield Part("Where they are", [chart, quiet("A name that would cover another is left off.")])


def _histories(study: Study) -> Iterator[Part]:
    """Yield each affected site with the charts of what is most raised there."""
    has_standards = bool(study.sites.standards.columns)
    standard = ", and the dotted red one the standard, where that is near"
    about = quiet(
        "What is most raised at each.",
        f"The dashed grey line is the background limit{standard if has_standards else ''}.",
        "An open triangle is a non-detect, at its limit.",
    )
    title = f"The affected {study.noun.many} through time"
    table = study.sites.table
    affected = table.index[(table["status"] == AFFECTED) & (table["samples"] > 1)]
    for i, site in enumerate(affected[:MOST_LISTED]):
        panels = [study.panel(site, column) for column in study.most_telling(site)[:_SERIES_A_SITE]]
        name = heading(study.names[site])
        chart = Chart(series.side_by_side(panels, _SERIES_A_SITE))
        yield Part("", [name, chart]) if i else Part(title, [about, name, chart])


def _limits(study: Study) -> Iterator[Part]:
    about = quiet(findings.background(study), caveats.limits_meaning(study))
    table = Table(tables.background_in_words(study), look="limits-table")
    title = "Provisional background limits" if study.is_provisional else "Background limits"
    yield Part(title, [about, table, *map(quiet, caveats.set_aside(study))], look="loose")


def trends(study: Study) -> Iterator[Part]:
    if len(table := tables.trends_in_words(study)):
        meaning = "p is the chance of so steady a change in a series that has no trend."
        about = quiet(findings.trends(study), meaning)
        yield Part("Trends", [about, Table(table, MOST_LISTED)], look="loose")


def _types(study: Study) -> Iterator[Part]:
    if not study.water_types or study.typed_samples is None:
        return
    about = quiet(
        "A Piper diagram: each sample's shares of the cations (left) and anions (right), and both",
        "together. A type is named for the ions that make up over half.",
    )
    chart = Chart(piper(study.typed_samples, study.cluster_names))
    yield Part("Water types", [Text(study.water_types.finding), chart, about])
    if len(doubtful := tables.doubtful_analyses(study)):
        yield Part("", [heading("Doubtful analyses"), Table(doubtful, 25)], look="loose")


def _clusters(study: Study) -> Iterator[Part]:
    check = [*findings.cluster_check(study), findings.subdivision(study)]
    opening = Text(" ".join(["The samples were also clustered by their chemistry alone.", *check]))
    yield Part("Do the clusters agree?", [opening, *clusters_over_time(study)])
    earlier = ", from the earlier samples" if study.with_new_rows else ""
    yield Part(f"What the clusters are{earlier}", [], look="loose")


def clusters_over_time(study: Study) -> list[Chart | Text]:
    if not study.has_history:
        return []
    is_cut = len(study.names) > sites.MOST_HISTORIES
    about = quiet(
        "Each square is a sample, in the colour of its cluster.",
        f"The most urgent {study.noun.many} come first.",
        f"Only {sites.MOST_HISTORIES} are shown." if is_cut else "",
    )
    return [Chart(sites.history(study.sites, study.names, study.cluster_names)), about]
