"""What a handed-over document holds beside the summary, and what it must not give away."""

import platform
from dataclasses import replace
from importlib.metadata import version
from pathlib import PurePath

import numpy as np

from rfviz import __version__, text
from rfviz.cluster import stability
from rfviz.data.features import Variable
from rfviz.data.selection import CHOSEN
from rfviz.data.table import Source
from rfviz.pipeline import Analysis
from rfviz.report.command import command_line
from rfviz.report.summary import Summary, summarise

FEWEST_SHOWN = 3  # the typical values of a smaller cluster are in effect a single row's
MAX_KEY_COLUMNS = 4
METHODS = {
    "published": "PAM (partitioning around medoids) was run on the dissimilarity {dissimilarity}, "
    "as published by Shi and Horvath (2006).",
    "refined": "The trees split at random thresholds, with skewed columns on a log-like scale and "
    "unrelated columns shown to fewer trees. PAM (partitioning around medoids) cut the rows into "
    "pieces on spectral coordinates of the proximity, and the pieces were joined so as to keep "
    "the most proximity inside clusters.",
}


def title(analysis: Analysis) -> str:
    return analysis.settings.report.title or f"Clusters in {PurePath(analysis.data.name).stem}"


def cautions(analysis: Analysis) -> list[str]:
    sentences = [analysis.get("structure").caution, *analysis.get("filled_shares").notes]
    return [sentence for sentence in sentences if sentence]


def shareable(analysis: Analysis) -> Summary:
    """The summary with its stability, and without single rows unless they were asked for."""
    analysis.get("resamples")
    summary = summarise(analysis)
    if analysis.settings.report.single_rows:
        return summary
    cards, typical = [], summary.typical.copy()
    for i, card in enumerate(summary.clusters):
        small = card.size < FEWEST_SHOWN
        cards.append(replace(card, medoid="", traits=[] if small else card.traits))
        if small:
            typical[i] = ""
    hidden = np.array([card.size < FEWEST_SHOWN for card in cards])
    outcomes = [
        replace(
            o,
            values=tuple(np.where(hidden, np.nan, o.values)),
            shares_of_total=None if hidden.any() else o.shares_of_total,
        )
        for o in summary.outcomes
        if not np.isnan(np.where(hidden, np.nan, o.values)).all()
    ]
    return replace(summary, clusters=cards, typical=typical, outcomes=outcomes)


def shareable_column(analysis: Analysis, name: str) -> tuple[Variable, np.ndarray]:
    variable, values = analysis.column(name)
    clustering = analysis.get("clustering")
    if analysis.settings.report.single_rows:
        return variable, values
    return variable, np.where(clustering.sizes[clustering.labels] < FEWEST_SHOWN, np.nan, values)


def key_columns(analysis: Analysis) -> list[str]:
    """The analyst's choice, or else the clusters' leading traits."""
    profiles = analysis.get("profiles")
    if chosen := [
        name for name in analysis.settings.report.columns if name in profiles.effects.index
    ]:
        return chosen
    leading = [traits[i].column for i in range(2) for traits in profiles.traits if len(traits) > i]
    return list(dict.fromkeys([*leading, *profiles.shaping]))[:MAX_KEY_COLUMNS]


def source_file(analysis: Analysis) -> Source | None:
    return analysis.data if isinstance(analysis.data, Source) else None


def methods(analysis: Analysis) -> dict[str, str]:
    """Paragraphs by heading, written from what was done."""
    table, selection, forest = (analysis.get(name) for name in ("table", "selection", "forest"))
    settings, recipe = analysis.settings, forest.recipe
    source = source_file(analysis)
    digest = f" Its SHA-256 is {source.sha256}." if source else ""
    unused: dict[str, list[str]] = {}
    for name, role in selection.roles.items():
        if role != "use":
            reason = selection.reasons[name]
            reason = "the analyst's choice" if reason == CHOSEN else reason
            unused.setdefault(reason, []).append(name)
    left_out = "; ".join(
        f"{text.listing(names, 60)} ({reason})" for reason, names in unused.items()
    )
    task = (
        f"predict {forest.guide.name}"
        if forest.guide
        else f"tell the rows from synthetic ones ({recipe.reference} reference)"
    )
    dissimilarity = "√(1 − proximity)" if settings.dissimilarity == "sqrt" else "1 − proximity"
    libraries = ", ".join(
        f"{name} {version(name)}" for name in ("scikit-learn", "numpy", "scipy", "pandas")
    )
    paragraphs = {
        "File": [
            f"{table.name} has {text.count(table.n_rows, 'row')} and "
            f"{text.count(len(table.columns), 'column')}.{digest}",
            *table.notes,
            *table.doubts,
        ],
        "Rows": [f"{text.count(len(selection.rows), 'row')} were clustered.", *selection.row_notes],
        "Columns": [
            f"{text.count(len(forest.features.names), 'column')} shaped the clusters: "
            f"{text.listing(forest.features.names, 60)}.",
            f"Not used: {left_out}." if unused else "",
            *analysis.get("features").notes,
        ],
        "Gaps": [
            *(analysis.get("imputation").notes or ["There were none."]),
            "Profiles use observed values only.",
        ],
        "Forests": [
            f"{text.count(recipe.n_forests, 'random forest')} of {recipe.n_trees:,} trees learned "
            f"to {task}, with "
            f"{text.count(recipe.max_features, 'column')} tried per split, a leaf size of "
            f"{recipe.leaf_size} and seed {settings.seed}.",
            "The proximity of two rows is the share of trees in which they reach the same leaf.",
            *forest.notes,
        ],
        "Clusters": [
            f"{recipe.method.capitalize()} method.",
            METHODS[recipe.method].format(dissimilarity=dissimilarity),
            f"The suggested number was {analysis.get('suggestion').k}.",
            analysis.get("suggestion").reason,
            *analysis.get("clustering").notes,
        ],
        "Verdict": [analysis.get("structure").evidence],
        "Stability": [
            f"The forests were regrown on {stability.N_RESAMPLES} random subsets of "
            f"{len(analysis.get('resamples')[0].rows):,} rows. A cluster's stability is its mean "
            f"Jaccard overlap with its best counterpart: stable from {stability.STABLE}, unstable "
            f"under {stability.DOUBTFUL}."
        ],
        "Software": [f"rfviz {__version__}, Python {platform.python_version()}, {libraries}."],
    }
    return {heading: " ".join(filter(None, parts)) for heading, parts in paragraphs.items()}


def repeat_command(analysis: Analysis) -> str:
    """The `rfviz run` command that gives the same clusters, with the same names."""
    parts, clustering = analysis.get("parts"), analysis.get("clustering")
    return command_line(
        analysis.data.name,
        replace(analysis.settings, n_clusters=parts.k),
        merged_into=clustering.merged_into.tolist(),
        names=analysis.settings.names.get(clustering.fingerprint, ()),
        keep_long=analysis.get("table").suggested_pivot is not None,
    )
