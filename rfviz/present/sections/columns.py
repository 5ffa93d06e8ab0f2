"""The columns by cluster: the described ones, those that separate most, and space and time."""

from collections.abc import Iterator

from rfviz import text
from rfviz.analysis import stages
from rfviz.assess.description import markers
from rfviz.present.blocks import Bars, Block, Chart, Part, Table, Text, heading, quiet
from rfviz.present.document import Document
from rfviz.present.figures import profiles
from rfviz.present.figures.distributions import by_group
from rfviz.present.figures.heatmap import marker_heatmap
from rfviz.present.sections.clusters import telling_columns
from rfviz.present.sections.registry import section
from rfviz.present.wording.differences import MEANING, OF_MARKERS, OF_TESTED, marker_table
from rfviz.present.wording.outcomes import runs_from

MAX_DESCRIBED = 15  # columns in the report
MAX_OUTCOME_SLIDES = 3
MAX_DIFFERENCES = 20_000  # rows in the workbook
MAX_IN_WORDS = 300  # columns there
MAX_KEY_COLUMNS = 4
BOXES = (
    "A box spans the middle half of a cluster's values, with a line at the median; whiskers run "
    "from the 5th to the 95th percentile."
)


@section("outcomes", "report")
def described(document: Document) -> Iterator[Part]:
    tested = document.get(stages.differences).tests.index
    names = tested.difference(document.outputs.defining_columns(), sort=False)
    if len(table := document.differences(list(names[:MAX_DESCRIBED]))):
        weight = document.summary.weight
        weighted = f"Figures are weighted by {weight}." if weight else ""
        about = quiet("These did not shape the clusters.", weighted, OF_TESTED)
        yield Part("Described columns", [about, Table(table, 60, "figures")], look="loose")


@section("outcomes", "deck")
def outcome_slides(document: Document) -> Iterator[Part]:
    summary = document.summary
    for outcome in summary.leading_outcomes[:MAX_OUTCOME_SLIDES]:
        what = f"“{outcome.label}”" if outcome.is_rate else f"Mean {outcome.label}"
        about = quiet(
            f"This goes closely with {document.get(stages.labels)(outcome.echoes)}, which shaped "
            "the clusters, so it is no separate evidence."
            if outcome.echoes
            else "This did not shape the clusters, and differs by more than chance explains.",
            f"Weighted by {summary.weight}." if summary.weight else "",
            f"Missing for {summary.noun.count(outcome.n_missing)}." if outcome.n_missing else "",
        )
        if outcome.is_rate:
            title = "Share of the cluster"
            bars = Bars(title, summary.names, {title: list(outcome.values)})
        else:
            means = [text.round_estimate(value, outcome.is_year) for value in outcome.values]
            bars = Bars("Mean", summary.names, {"Mean": means}, number_format="General")
        yield Part(f"{what} {runs_from(outcome, summary.who)}", [bars], about.words)


@section("", "workbook")
def difference_sheets(document: Document) -> Iterator[Part]:
    table = document.get(stages.differences).table.head(MAX_DIFFERENCES)
    of_column = table[["effect", "p", "q"]].mask(table["column"].duplicated(), axis=0)
    yield Part("Differences", [Table(table.assign(**of_column))])
    shown = document.differences(list(table["column"].unique()[:MAX_IN_WORDS]))
    yield Part("Differences in words", [Table(shown), Text(MEANING)])
    if document.markers:
        yield Part("Markers", [Table(document.markers.table)])


@section("overview", "report")
def overview(document: Document) -> Iterator[Part]:
    """Show the markers of a wide table, or else each cluster's typical values."""
    summary = document.summary
    if not document.markers:
        about = (
            "Each cell gives the cluster's median, or one level's share, from observed values. "
            "Orange is higher or more characteristic than in the other rows; blue is lower."
        )
        order = "The most separating column is first."
        if (n_shown := len(summary.effects)) < (n_columns := len(summary.separating)):
            order = f"These are the {n_shown} most separating of {n_columns:,} columns."
        chart = Chart(profiles.overview(summary.effects, summary.typical, summary.names))
        yield Part("What separates the clusters", [chart, quiet(about, order)])
        return
    tested = document.get(stages.differences).tests.index if document.shows("outcomes") else []
    strips = list(map(document.column, tested))
    label = document.get(stages.labels)
    figure = marker_heatmap(
        document.markers, document.labels, summary.names, label, strips, document.row_names
    )
    about = (
        f"Each column of the picture is one of the {summary.noun.many}, and each row a marker, "
        "shaded by its rank among them."
    )
    yield Part("Markers of each cluster", [Chart(figure), quiet(about)])
    most = markers.MOST_LISTED if document.medium == "page" else max(3, 24 // summary.k)
    yield Part("", [Table(marker_table(document.markers, summary.names, most)), quiet(OF_MARKERS)])


@section("charts", "report")
def key_charts(document: Document) -> Iterator[Part]:
    ranked = document.get(stages.profiles).effects.index
    chosen = [name for name in document.analysis.settings.report.columns if name in ranked]
    chosen = chosen or telling_columns(document)[:MAX_KEY_COLUMNS]
    about = [] if all(document.column(name).has_levels for name in chosen) else [quiet(BOXES)]
    for i, name in enumerate(chosen):
        column = document.column(name)
        n_missing = int(document.analysis.column(name).missing.sum())
        title = heading(column.variable.title, f"{n_missing:,} missing" if n_missing else "")
        figure = by_group(column, document.labels, document.names, dots=not document.is_private)
        blocks: list[Block] = [title, Chart(figure)]
        yield Part("", blocks) if i else Part("Key columns", [*about, *blocks])


@section("charts", "report")
def thresholds(document: Document) -> Iterator[Part]:
    limits = document.analysis.settings.thresholds
    for name in document.get(stages.exceedances):
        title = f"{document.get(stages.table)[name].title} over {limits[name]:,.10g}"
        yield Part("", [heading(title), Table.by_cluster(document.exceedances(name))])


@section("context", "report")
def space_and_time(document: Document) -> Iterator[Part]:
    # A dot on the ground identifies its row.
    if (places := document.get(stages.coordinates)) and document.row_names is not None:
        east, north = map(document.analysis.column, places)
        figure = profiles.in_space(east, north, document.labels, document.names, document.row_names)
        yield Part("In space", [Chart(figure)])
    # Where each site was sampled once, a chart over time would show only where the survey went.
    if (visits := document.get(stages.visits)).repeated and visits.date:
        dates = document.column(visits.date)
        yield Part("Over time", [Chart(profiles.over_time(dates, document.labels, document.names))])
