"""What a handed-over document holds beside the summary, and what it must not give away."""

import platform
from collections.abc import Collection
from dataclasses import replace
from importlib.metadata import version
from pathlib import PurePath

import numpy as np
import pandas as pd

from rfviz import __version__, text
from rfviz.analysis import stages
from rfviz.analysis.pipeline import Analysis
from rfviz.assess import stability
from rfviz.assess.description import differences
from rfviz.assess.description.context import weight_columns
from rfviz.fields.water.report import Study, caveats
from rfviz.present.command import command_lines, command_words
from rfviz.present.summary import Summary, summarise
from rfviz.present.wording.method import clustering_notes, forest_notes
from rfviz.table.filters import Filters, matching
from rfviz.table.reasons import Cause
from rfviz.table.reported import Reported
from rfviz.table.roles import may_name_rows
from rfviz.table.table import Source

FEWEST_SHOWN = 3  # the typical values of a smaller cluster are in effect a single row's
WITHHELD = "(withheld)"
MAX_KEY_COLUMNS = 4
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


def title(analysis: Analysis) -> str:
    what = "Background and status" if analysis.is_monitoring else "Clusters"
    return analysis.settings.report.title or f"{what} in {PurePath(analysis.data.name).stem}"


def cautions(analysis: Analysis) -> list[str]:
    sentences = [
        analysis.get(stages.verdict).caution,
        *analysis.get(stages.drivers).sentences,
        *analysis.get(stages.filled_shares).notes,
    ]
    return [sentence for sentence in sentences if sentence]


def background_columns(analysis: Analysis) -> list[str]:
    """Return the columns that name the background; the check of the clusters speaks for them."""
    return list(analysis.get(stages.background).choice.where) if analysis.is_monitoring else []


def shareable(analysis: Analysis) -> Summary:
    """The summary with its stability, less the described columns or single rows if unwanted."""
    analysis.get(stages.stability)
    summary = summarise(analysis)
    if marks := background_columns(analysis):
        labels = analysis.get(stages.labels).of(marks)
        summary = replace(
            summary,
            outcomes=[outcome for outcome in summary.outcomes if outcome.column not in marks],
            alike=[name for name in summary.alike if name not in labels],
        )
    if "outcomes" not in analysis.settings.report.sections:
        summary = replace(
            summary,
            outcomes=[],
            alike=[],
            amount=summary.amount if summary.amount and not summary.amount.clear else None,
        )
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
    return replace(
        summary,
        clusters=cards,
        typical=typical,
        outcomes=outcomes,
        amount=None if hidden.any() else summary.amount,
    )


def shareable_column(analysis: Analysis, name: str) -> Reported:
    column, clustering = analysis.column(name), analysis.get(stages.clustering)
    if analysis.settings.report.single_rows:
        return column
    return column.hiding(clustering.sizes[clustering.labels] < FEWEST_SHOWN)


def shareable_differences(analysis: Analysis, names: Collection[str]) -> pd.DataFrame:
    """Of these columns, in words. A tiny cluster shows nothing unless rows may be shown."""
    table, titles = analysis.get(stages.differences).table, analysis.get(stages.names)
    own = differences.Differences(table[table["column"].isin(names)])
    words = differences.in_words(own, analysis.get(stages.reported), titles, len(names))
    if not analysis.settings.report.single_rows:
        words.iloc[:, 1 + np.flatnonzero(analysis.get(stages.clustering).sizes < FEWEST_SHOWN)] = ""
    return words


def key_columns(analysis: Analysis) -> list[str]:
    """The analyst's choice, or else the clusters' leading traits."""
    profiles = analysis.get(stages.profiles)
    if chosen := [
        name for name in analysis.settings.report.columns if name in profiles.effects.index
    ]:
        return chosen
    leading = [traits[i].column for i in range(2) for traits in profiles.traits if len(traits) > i]
    return list(dict.fromkeys([*leading, *profiles.shaping]))[:MAX_KEY_COLUMNS]


def source_file(analysis: Analysis) -> Source | None:
    return analysis.data if isinstance(analysis.data, Source) else None


def withheld(analysis: Analysis) -> set[str]:
    """Return the columns whose values a report or deck may not give, as they point to rows."""
    table, selection = analysis.get(stages.table), analysis.get(stages.selection)

    def points_to_rows(name: str, values: tuple[str, ...]) -> bool:
        rare = any(matching(table[name], [value]).sum() < FEWEST_SHOWN for value in values)
        return rare or selection.roles[name] == "id" or may_name_rows(table[name])

    if analysis.settings.report.single_rows:
        return set()
    picked = [(done.column, done.values) for done in selection.filtered]
    picked += (analysis.settings.background_where or {}).items()
    names = {name for name, values in picked if points_to_rows(name, values)}
    return names | {analysis.get(stages.visits).site} if analysis.is_monitoring else names


def methods(analysis: Analysis, withheld: Collection[str] = ()) -> dict[str, str]:
    """Paragraphs by heading, written from what was done."""
    table, selection = analysis.get(stages.table), analysis.get(stages.selection)
    settings, forest = analysis.settings, analysis.get(stages.forest)
    shaping = analysis.get(stages.shaping).names
    partition = analysis.get(stages.clustering).partition
    params, reassignment = forest.params, partition.reassignment
    source, label = source_file(analysis), analysis.get(stages.labels).with_name
    digest = f" Its SHA-256 is {source.sha256}." if source else ""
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
    subsets = f"{len(analysis.get(stages.resamples_at_k)[0].rows):,} rows"
    if analysis.get(stages.clumps):
        subsets = f"{stability.ROW_SHARE:.0%} of the {analysis.get(stages.visits).word}"
    study = Study(analysis, named=not withheld)
    paragraphs = {
        "File": [
            f"{table.name} has {text.count(table.n_rows, 'row')} and "
            f"{text.count(len(table.columns), 'column')}.{digest}",
            *table.notes,
            *table.doubts,
            *analysis.get(stages.field).notes,
            *analysis.get(stages.visits).notes,
        ],
        **(caveats.methods(study) if analysis.is_monitoring else {}),
        "Rows": [
            f"{analysis.get(stages.noun).count(len(selection.rows))} were clustered.",
            *selection.row_notes(withheld),
            *(
                f"The figures are not weighted by “{label(name)}”."
                for name in weight_columns(analysis.get(stages.suggested_roles))
                if not analysis.settings.weight
            ),
        ],
        "Columns": [
            f"{text.count(len(shaping), 'column')} shaped the clusters: "
            f"{text.listing(map(label, shaping), 60)}.",
            f"Not used: {left_out}." if unused else "",
            *analysis.get(stages.adjustment).notes,
            *analysis.get(stages.features).notes,
        ],
        "Gaps": [
            *(analysis.get(stages.filling).notes or ["Nothing was missing."]),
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
            f"The suggested number was {analysis.get(stages.suggestion).k}.",
            analysis.get(stages.suggestion).in_words,
            *analysis.get(stages.suggestion).alternatives,
            *clustering_notes(analysis.get(stages.clustering)),
        ],
        "Verdict": [
            analysis.get(stages.verdict).evidence,
            analysis.get(stages.verdict).borders,
            analysis.get(stages.drivers).all_clear,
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
            "The tests use one sample of each site." if analysis.get(stages.clumps) else "",
        ]
        * bool(len(analysis.get(stages.differences).tests)),
        "Software": [f"rfviz {__version__}, Python {platform.python_version()}, {libraries}."],
    }
    return {
        heading: " ".join(filter(None, parts)) for heading, parts in paragraphs.items() if parts
    }


def repeat_commands(analysis: Analysis, withheld: Collection[str] = ()) -> dict[str, str]:
    """By the shells that it is for, the `rfviz run` line that gives the same results."""
    table, clustering = analysis.get(stages.table), analysis.get(stages.clustering)
    settings, response = analysis.settings.in_effect, analysis.get(stages.filling_response)
    charted = analysis.get(stages.profiles).effects.index

    def masked(filters: Filters) -> Filters:
        return {name: (WITHHELD,) if name in withheld else v for name, v in filters.items()}

    acting = replace(
        settings,
        n_clusters=clustering.n_parts,
        field=settings.field
        or (field if (field := analysis.get(stages.field).name) != "general" else None),
        impute_response=response.name if response else None,
        keep_only=masked(settings.keep_only),
        leave_out=masked(settings.leave_out),
        background_where=settings.background_where and masked(settings.background_where),
        site_names={WITHHELD: WITHHELD}
        if settings.site_names and withheld
        else settings.site_names,
        thresholds={n: v for n, v in settings.thresholds.items() if table[n].kind == "number"},
        report=replace(
            settings.report, columns=tuple(c for c in settings.report.columns if c in charted)
        ),
    )
    words = command_words(
        analysis.data.name,
        acting,
        merged_into=clustering.merged_into.tolist(),
        written=analysis.get(stages.annotations),
        background=settings.background.get(clustering.fingerprint, ()),
        keep_long=table.suggested_pivot is not None,
        keep_sideways=table.suggested_transpose,
    )
    return command_lines(words)
