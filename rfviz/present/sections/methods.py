"""How it was done: the proximities, the methods, and the command that repeats them."""

import platform
from collections.abc import Iterator
from importlib.metadata import version

from rfviz import __version__, text
from rfviz.analysis import stages
from rfviz.assess import stability
from rfviz.assess.description import differences
from rfviz.assess.description.context import weight_columns
from rfviz.forms import WITHHELD
from rfviz.present.blocks import Chart, Part, Text, Worksheet, quiet
from rfviz.present.command import command_lines, repeat_words
from rfviz.present.document import Document
from rfviz.present.figures.heatmap import heatmap
from rfviz.present.sections.registry import section
from rfviz.present.sections.worksheets import COLUMN
from rfviz.present.sheets import Heading
from rfviz.present.wording import drivers, number_of_clusters, verdict
from rfviz.present.wording.method import clustering_notes, forest_notes
from rfviz.table.reasons import Cause
from rfviz.table.table import Source

METHODS = {
    "published": "PAM (partitioning around medoids) was run on the dissimilarity {dissimilarity}, "
    "following Shi and Horvath (2006).",
    "refined": "The trees split at random thresholds, with skewed columns on a log-like scale and "
    "unrelated columns shown to fewer trees.{mixed} PAM (partitioning around medoids) cut the rows "
    "into pieces on spectral coordinates of the proximity, and the pieces were joined so as to "
    "keep the most proximity inside clusters.{gaps_first}{polished}",
}
MIXED = " Some forests saw random mixtures of the columns' principal components."
GAPS_FIRST = " Where real gaps parted the rows into enough groups, they were followed instead."
POLISHED = " Single rows were then moved to tidy the borders."


@section("heatmap", "report")
def proximities(document: Document) -> Iterator[Part]:
    ordered = document.get(stages.heatmap)
    about = quiet(
        "Each row against every other, ordered by cluster.",
        "A sample of the rows is drawn." if len(ordered.rows) < len(document.labels) else "",
        "Dark squares on the diagonal are groups of similar rows.",
    )
    chart = Chart(heatmap(ordered, document.row_names, document.names))
    yield Part("Which rows resemble each other", [chart, about])


@section("", "workbook")
def last_sheets(document: Document) -> Iterator[Part]:
    # The rows keep the file's names, so this says which is which.
    labels = document.get(stages.labels)
    if rows := [(n, labels(n), full or n) for n, full in labels.in_full.items() if labels(n) != n]:
        headings = [COLUMN, Heading("Shown as", 50), Heading("In full", 100)]
        yield Part("Labels", [Worksheet.of(headings, rows)])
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
    method = (
        f"Random forests measured how alike the {summary.noun.many} are in "
        f"{text.count(len(summary.separating), 'column')}, and PAM made the clusters.",
        summary.made_by,
        *document.get(stages.adjustment).notes,
        *document.get(stages.filling).by_the_imputer,
    )
    groups = (
        summary.verdict_sentence,
        said["Verdict"],
        f"The suggested number was {summary.suggested_k}.",
        summary.choice_sentence if summary.other_ks else "",
    )
    lines = [
        Text(said["Rows"], "Who"),
        Text(" ".join(method), "Method"),
        Text(" ".join(filter(None, groups)), "Are there groups?"),
        Text(said["Stability"], "Do they hold?"),
    ]
    about = "How the clusters were found. The report has the full methods."
    yield Part(summary.stability_sentence, lines, about)


def steps(document: Document) -> list[Text]:
    return [Text(words, f"{heading}.") for heading, words in paragraphs(document).items()]


def paragraphs(document: Document) -> dict[str, str]:
    """Return the methods by heading, written from what was done."""
    settings = document.analysis.settings
    table = document.get(stages.table)
    selection = document.get(stages.selection)
    shaping = document.get(stages.shaping).names
    label = document.get(stages.labels).with_name
    forest = document.get(stages.forest)
    params = forest.params
    partition = document.get(stages.clustering).partition
    reassignment = partition.reassignment
    source = document.analysis.data
    digest = f" Its SHA-256 is {source.sha256}." if isinstance(source, Source) else ""
    unused: dict[str, list[str]] = {}
    for name, role in selection.roles.items():
        if role != "use":
            reason = selection.reasons[name]
            words = "the analyst's choice" if reason.cause is Cause.CHOSEN else reason.words
            unused.setdefault(words, []).append(label(name))
    left_out = "; ".join(
        f"{text.listing(names, 60)} ({reason})" for reason, names in unused.items()
    )
    task = (
        f"predict {settings.guide}"
        if forest.guide
        else f"tell the rows from synthetic ones ({params.reference} reference)"
    )
    dissimilarity = "√(1 − proximity)" if settings.dissimilarity == "sqrt" else "1 − proximity"
    libraries = ", ".join(
        f"{name} {version(name)}" for name in ("scikit-learn", "numpy", "scipy", "pandas")
    )
    subsets = f"{len(document.get(stages.resamples_at_k)[0].rows):,} rows"
    if document.get(stages.site_groups):
        subsets = f"{stability.ROW_SHARE:.0%} of the {document.get(stages.visits).word}"
    paragraphs = {
        "File": [
            f"{table.name} has {text.count(table.n_rows, 'row')} and "
            f"{text.count(len(table.columns), 'column')}.{digest}",
            *table.notes,
            *table.doubts,
            *document.get(stages.field).notes,
            *document.get(stages.visits).notes,
        ],
        **document.outputs.methods(),
        "Rows": [
            f"{document.get(stages.noun).count(len(selection.rows))} were clustered.",
            *selection.row_notes(document.withheld),
            *(
                f"The figures are not weighted by “{label(name)}”."
                for name in weight_columns(document.get(stages.suggested_roles))
                if not settings.weight
            ),
        ],
        "Columns": [
            f"{text.count(len(shaping), 'column')} shaped the clusters: "
            f"{text.listing(map(label, shaping), 60)}.",
            f"Not used: {left_out}." if unused else "",
            *document.get(stages.adjustment).notes,
            *document.get(stages.features).notes,
        ],
        "Missing values": [
            *(document.get(stages.filling).notes or ["Nothing was missing."]),
            "Profiles use no estimated values.",
        ],
        "Forests": [
            f"{text.count(params.n_forests, 'random forest')} of {params.n_trees:,} trees learned "
            f"to {task}, with "
            f"{text.count(params.max_features or 1, 'column')} tried per split, a leaf size of "
            f"{params.leaf_size} and seed {settings.seed}.",
            "The proximity of two rows is the share of trees in which they reach the same leaf.",
            *forest_notes(forest),
        ],
        "Clusters": [
            f"{params.method.capitalize()} method.",
            METHODS[params.method].format(
                dissimilarity=dissimilarity,
                mixed=MIXED * bool(forest.mixtures.blends.size),
                gaps_first=GAPS_FIRST * bool(reassignment and not len(partition.anchors)),
                polished=POLISHED * bool(reassignment),
            ),
            f"The suggested number was {document.get(stages.suggestion).k}.",
            number_of_clusters.reason(document.get(stages.suggestion)),
            *number_of_clusters.alternatives(document.get(stages.suggestion)),
            *clustering_notes(document.get(stages.clustering)),
        ],
        "Verdict": [
            verdict.evidence(document.get(stages.verdict), document.get(stages.noun)),
            verdict.borders(document.get(stages.verdict)),
            drivers.all_clear(document.get(stages.drivers)),
        ],
        "Stability": [
            f"The forests were regrown on {stability.N_RESAMPLES} random subsets of "
            f"{subsets}. A cluster's stability is its "
            f"mean Jaccard overlap with its best counterpart: stable from {stability.STABLE}, "
            f"unstable under {stability.DOUBTFUL}."
        ],
        "Differences": [
            "Described columns were tested by chi-square (by shuffling, where cells are small) or "
            "Kruskal–Wallis, with Benjamini–Hochberg q-values; a difference is claimed only under "
            f"q = {differences.CLAIMED}. Letters mark pairs that differ at 5%, after Bonferroni's "
            "adjustment.",
            "The tests and intervals allow for the weights." if settings.weight else "",
            "The tests use one sample of each site." if document.get(stages.site_groups) else "",
        ]
        * bool(len(document.get(stages.differences).tests)),
        "Software": [f"rfviz {__version__}, Python {platform.python_version()}, {libraries}."],
    }
    return {
        heading: " ".join(filter(None, parts)) for heading, parts in paragraphs.items() if parts
    }
