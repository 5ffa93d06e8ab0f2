"""How it was done: the proximities, the methods, and the command that repeats them."""

import platform
from collections.abc import Iterator
from importlib.metadata import version

from rfviz import __version__, text
from rfviz.analysis import stages
from rfviz.assess import stability
from rfviz.assess.description import differences
from rfviz.forms import WITHHELD
from rfviz.present import solutions
from rfviz.present.blocks import Chart, Part, Table, Text, Worksheet, quiet
from rfviz.present.command import command_lines, repeat_words
from rfviz.present.document import Document
from rfviz.present.figures.heatmap import heatmap
from rfviz.present.sections.registry import section
from rfviz.present.sections.worksheets import COLUMN
from rfviz.present.sheets import Heading
from rfviz.present.wording import method, number_of_clusters, verdict
from rfviz.present.wording.method import clustering_notes, forest_notes
from rfviz.table.meanings.account import meaning
from rfviz.table.reasons import Cause
from rfviz.table.source import Source

# So that the report's methods fit one page.
_MOST_LISTED = 5  # columns
_MOST_REASONS = 5
_MOST_NOTES = 6
_LONGEST_COMMAND = 400  # characters
_LIBRARIES = ("scikit-learn", "numpy", "scipy", "pandas")


@section("heatmap", "report")
def proximities(document: Document) -> Iterator[Part]:
    ordered = document.get(stages.heatmap)
    about = quiet(
        "Each row against every other, ordered by cluster.",
        document.sample_note(ordered.rows),
        "Dark squares on the diagonal are groups of similar rows.",
    )
    chart = Chart(heatmap(ordered, document.row_names, document.names))
    yield Part("Which rows resemble each other", [chart, about])


@section("alternatives", "report", "deck")
def alternatives(document: Document) -> Iterator[Part]:
    analysis = document.analysis
    document.get(stages.stability)
    chosen = analysis.as_solution("As reported")
    if others := [kept for kept in analysis.solutions if not kept.is_the_same_as(chosen)]:
        table = solutions.side_by_side([chosen, *others], analysis)
        title = f"{text.count(len(others), 'other solution')} considered"
        yield Part(title, [Table(table)], solutions.EXPLAINS)


@section("", "workbook")
def last_sheets(document: Document) -> Iterator[Part]:
    # The rows keep the file's names, so this says which is which.
    labels = document.get(stages.labels)
    if rows := [(n, labels(n), full or n) for n, full in labels.in_full.items() if labels(n) != n]:
        headings = [COLUMN, Heading("Shown as", 50), Heading("In full", 100)]
        yield Part("Labels", [Worksheet.of(headings, rows)])
    selection = document.get(stages.selection)
    accounts = document.get(stages.accounts)
    roles = [
        (n, accounts[n].meaning, role, selection.reasons[n].words)
        for n, role in selection.roles.items()
    ]
    headings = [COLUMN, Heading("Meaning", 14), Heading("Role", 10), Heading("Why", 60)]
    yield Part("Columns", [Worksheet.of(headings, roles)])
    lines = list(paragraphs(document).items())
    commands = command_lines(repeat_words(document.analysis))
    lines += [(f"Command, for {shells}", line) for shells, line in commands.items()]
    headings = [Heading("Step", 16), Heading("What was done", 130)]
    yield Part("Settings", [Worksheet.of(headings, lines, wrap=True)])


@section("methods", "report")
def in_full(document: Document) -> Iterator[Part]:
    words = repeat_words(document.analysis, document.withheld)
    commands = command_lines(words)
    blocks = []
    if max(map(len, commands.values())) > _LONGEST_COMMAND:
        blocks.append(Text("The command that repeats the analysis is in the workbook."))
        commands, words = {}, []
    for shells, command in commands.items():
        where = f" in {shells}" if len(commands) > 1 else ""
        blocks += [Text(lead=f"To repeat the analysis{where}:"), Text(command, look="code")]
    if WITHHELD in words:
        why = "stands for values that could identify rows. The workbook has the whole command."
        blocks.append(Text(f"“{WITHHELD}” {why}"))
    yield Part("Methods", [*blocks, *steps(document)], look="methods")


@section("methods", "deck")
def last_slide(document: Document) -> Iterator[Part]:
    summary = document.summary
    said = paragraphs(document)
    n_estimated = document.get(stages.missing_summary).total("estimated")
    how = (
        f"Random forests measured how alike the {summary.noun.many} are in "
        f"{text.count(len(summary.separating), 'column')}.",
        method.cut_in_brief(document.get(stages.forest), document.get(stages.clustering).partition),
        *document.get(stages.adjustment).notes,
        *document.get(stages.filling).by_the_imputer,
        f"For the forests alone, {n_estimated:,} other blanks were estimated." * bool(n_estimated),
    )
    lines = [
        Text(said["Rows"], "Who"),
        Text(" ".join(how), "Method"),
        Text(" ".join(summary.on("verdict", "number")), "Are there groups?"),
        Text(summary.sentences["stability"], "Do they hold?"),
        *map(Text, summary.open_questions),
    ]
    evidence = verdict.evidence(document.get(stages.verdict), summary.noun)
    notes = [summary.made_by, evidence, said["Stability"]]
    yield Part(
        "How the clusters were found", lines, "The report has the full methods.", notes=notes
    )


def steps(document: Document) -> list[Text]:
    return [Text(words, f"{heading}.") for heading, words in paragraphs(document).items()]


def _first(items: list[str], most: int, is_brief: bool) -> list[str]:
    """Return the distinct items, or if there are too many the first, and where the rest are."""
    items = list(dict.fromkeys(items))
    if not is_brief or len(items) <= most:
        return items
    return [*items[: most - 1], f"{len(items) - most + 1:,} more are in the workbook."]


def paragraphs(document: Document) -> dict[str, str]:
    """Return the methods by heading, written from what was done."""
    get = document.get
    settings = document.analysis.settings
    table = get(stages.table)
    selection = get(stages.selection)
    shaping = get(stages.shaping).names
    label = get(stages.labels).with_name
    forest = get(stages.forest)
    suggested = get(stages.suggestion)
    source = document.analysis.data
    digest = f" The file's SHA-256 is {source.sha256}." if isinstance(source, Source) else ""
    unused: dict[str, list[str]] = {}
    for name, role in selection.roles.items():
        if role != "use":
            reason = selection.reasons[name]
            words = "the analyst's choice" if reason.cause is Cause.CHOSEN else reason.words
            unused.setdefault(words, []).append(label(name))
    is_brief = document.is_presented
    listed = [f"{text.listing(names, _MOST_LISTED)} ({why})" for why, names in unused.items()]
    left_out = "; ".join(_first(listed, _MOST_REASONS, is_brief))
    notes = _first([*table.key_notes, *table.doubts, *table.notes], _MOST_NOTES, is_brief)
    libraries = ", ".join(f"{name} {version(name)}" for name in _LIBRARIES)
    subsets = f"{len(get(stages.resamples_at_k)[0].rows):,} rows"
    if get(stages.site_groups):
        subsets = f"{stability.ROW_SHARE:.0%} of the {get(stages.visits).word}"
    paragraphs = {
        "File": [
            f"{table.name} gave a table of {text.count(table.n_rows, 'row')} and "
            f"{text.count(len(table.columns), 'column')}.{digest}",
            *notes,
            *get(stages.field).notes,
            *get(stages.visits).notes,
        ],
        **document.outputs.methods(),
        "Rows": [
            f"{get(stages.noun).count(len(selection.rows))} were clustered.",
            *selection.row_notes(document.withheld),
            *(
                f"The figures are not weighted by “{label(name)}”."
                for name in meaning(get(stages.accounts), "weight")
                if not settings.weight
            ),
        ],
        "Columns": [
            f"{text.count(len(shaping), 'column')} shaped the clusters: "
            f"{text.listing(map(label, shaping), _MOST_LISTED)}.",
            f"Not used: {left_out.removesuffix('.')}." if unused else "",
            "The workbook lists every column." * (len(table.columns) > _MOST_LISTED),
            *get(stages.adjustment).notes,
            *get(stages.features).notes,
        ],
        "Missing values": [
            *(get(stages.filling).notes or ["Nothing was missing."]),
            "Profiles use no estimated values.",
        ],
        "Forests": [method.forests(forest, settings.guide, settings.seed), *forest_notes(forest)],
        "Clusters": [
            method.clusters(forest, get(stages.clustering).partition, settings.dissimilarity),
            f"The suggested number was {suggested.k}.",
            number_of_clusters.reason(suggested, get(stages.noun)),
            f"Also offered: {text.listing(map(str, suggested.shortlist[1:]))}."
            * bool(suggested.shortlist[1:]),
            *clustering_notes(get(stages.clustering)),
        ],
        "Verdict": [
            verdict.evidence(get(stages.verdict), get(stages.noun)),
            verdict.borders(get(stages.verdict), get(stages.noun), get(stages.who)),
        ],
        "Stability": [
            f"The forests were regrown on {stability.N_RESAMPLES} random subsets of {subsets}. A "
            "cluster's stability is its mean Jaccard overlap with its best counterpart: stable "
            f"from {stability.STABLE}, unstable under {stability.DOUBTFUL}."
        ],
        "Differences": [
            "Described columns were tested by chi-square (by shuffling, where cells are small) or "
            "Kruskal–Wallis, with Benjamini–Hochberg q-values; a difference is claimed only under "
            f"q = {differences.CLAIMED}. Letters mark pairs that differ at 5%, after Bonferroni's "
            "adjustment.",
            "The tests and intervals allow for the weights." if settings.weight else "",
            "The tests use one sample of each site." if get(stages.site_groups) else "",
        ]
        * bool(len(get(stages.differences).tests)),
        "Survival": [
            "Kaplan–Meier curves, with Greenwood's 95% intervals on the log scale, and the "
            "log-rank test."
        ]
        * bool(get(stages.follow_up)),
        "Software": [f"rfviz {__version__}, Python {platform.python_version()}, {libraries}."],
    }
    return {title: " ".join(filter(None, parts)) for title, parts in paragraphs.items() if parts}
