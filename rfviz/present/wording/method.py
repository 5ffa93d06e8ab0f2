"""Sentences on the filling, the forests and the clusters."""

import numpy as np

from rfviz import text
from rfviz.assess.accuracy import ColumnAccuracy
from rfviz.assess.diagnostics import Diagnostics
from rfviz.core.cluster.clustering import Clustering
from rfviz.core.cluster.reassignment import NEVER
from rfviz.core.cluster.space import Partition, Placement, Source
from rfviz.core.forest.growing import Forest
from rfviz.core.forest.task import DRAWS_PER_TREE
from rfviz.core.params import Dissimilarity, Imputer
from rfviz.present.wording import BY_NUMBER, numbers

IMPUTER_NAMES: dict[Imputer, str] = {
    "missforest": "missForest",
    "proximity": "proximity imputation",
    "median": "the median or mode",
}
ON_FILLS = "cluster rests on filled values"
LARGE_LEAF = 0.1  # of the rows that a tree draws
_PIECES = (
    "The rows were given spectral coordinates, in which those of high proximity lie together. "
    "PAM (partitioning around medoids) cut them into pieces there, and the most alike were joined."
)
_CUTS: dict[Source, str] = {
    "pam": f"{_PIECES} That was done for several numbers of pieces, k-means tidied each result, "
    "and the one with the tightest clusters was kept.",
    "islands": "A search of the measured columns found this many sets of rows with few rows "
    "between them, and the clusters were made from those sets.",
    "joined_pieces": _PIECES,
    "vote": f"{_PIECES} The answers for several numbers of pieces voted, and k-means settled the "
    "result.",
}
_BRIEF_CUTS: dict[Source, str] = {
    "pam": "Similar ones were gathered by two standard methods, PAM and then k-means.",
    "islands": "The clusters are sets that have few others between them.",
    "joined_pieces": "PAM's pieces were joined into clusters.",
    "vote": "A vote among PAM's answers, and then k-means, made the clusters.",
}


def notes_on(result: object) -> tuple[str, ...]:
    """Return the notes on any stage's result."""
    if isinstance(result, Forest):
        return forest_notes(result)
    if isinstance(result, Clustering):
        return clustering_notes(result)
    return tuple(getattr(result, "notes", ()))


def _guided_by(guide: str | None) -> str:
    return f", guided by {guide}" if guide else ""


def imputation_notes(imputer: Imputer, n_filled: np.ndarray, guide: str | None = None) -> list[str]:
    """Say what was filled, given how many cells of each column were."""
    if not n_filled.any():
        return []
    cells = text.count(int(n_filled.sum()), "missing value")
    columns = text.count(int(np.count_nonzero(n_filled)), "column")
    return [f"Filled {cells} in {columns} with {IMPUTER_NAMES[imputer]}{_guided_by(guide)}."]


def filling_error(column: ColumnAccuracy, error: float) -> str:
    if column.variable.levels:
        return f"{text.percent(error)} wrong"
    return f"± {text.number(float(f'{error:.3g}'))} {column.variable.unit}".strip()


def filling_accuracy(accuracy: dict[str, ColumnAccuracy]) -> str:
    gain = float(np.median([column.gain for column in accuracy.values()]))
    than = f"{text.percent(abs(gain))} {'lower' if gain >= 0 else 'higher'} than"
    return (
        f"On known values hidden as a test, the typical column's error was {than} with the median "
        "or mode."
    )


def forest_finding(diagnostics: Diagnostics, forest: Forest) -> tuple[str, str]:
    """Say whether the forests learned anything and have enough trees, and give the figures."""
    learned = "a pattern" if diagnostics.learned else "little or nothing"
    enough = "enough" if diagnostics.settled else "too few for a repeatable result"
    guide = diagnostics.guide
    why = (
        f"{f'Predicting {guide}' if guide else 'Telling your rows from made-up ones'}, they get "
        f"{text.percent(diagnostics.oob_error)} wrong, against "
        f"{text.percent(diagnostics.chance_error)} for guessing."
    )
    if diagnostics.learned and not guide:
        why += " So the columns are related; that alone does not show groups."
    if not diagnostics.learned and forest.params.leaf_size > 1:
        why += f" The leaf size of {forest.params.leaf_size:,} may be the cause."
    return f"The forests learned {learned}, and {len(forest.trees):,} trees are {enough}.", why


def made_by(forest: Forest, guide: str | None) -> str:
    """Return one line to stand under any result. `guide` is the name of the guiding column."""
    method = forest.params.method.capitalize()
    return f"{method} method, {len(forest.trees):,} trees{_guided_by(guide)}."


def forests(forest: Forest, guide: str | None, seed: int) -> str:
    """Say how the forests were grown."""
    params = forest.params
    contrast = f"tell the rows from synthetic ones ({params.reference} reference)"
    return (
        f"{text.count(params.n_forests, 'random forest')} of {params.n_trees:,} trees learned to "
        f"{f'predict {guide}' if forest.guide else contrast}, with "
        f"{text.count(params.max_features or 1, 'column')} tried per split, a leaf size of "
        f"{params.leaf_size} and seed {seed}. The proximity of two rows is the share of trees in "
        "which they reach the same leaf."
    )


def clusters(forest: Forest, partition: Partition, dissimilarity: Dissimilarity) -> str:
    """Say how the clusters were cut."""
    if forest.params.method == "published":
        formula = "√(1 − proximity)" if dissimilarity == "sqrt" else "1 − proximity"
        return (
            "Published method. PAM (partitioning around medoids) was run on the dissimilarity "
            f"{formula}, following Shi and Horvath (2006)."
        )
    mixed = " Some forests saw random mixtures of the columns' principal components."
    words = (
        "Refined method. The trees split at random thresholds, with skewed columns on a log-like "
        "scale and unrelated columns shown to fewer trees."
        f"{mixed if forest.mixtures.blends.size else ''}"
    )
    return " ".join([words, _CUTS[partition.source], *_last_step(partition)])


def _last_step(partition: Partition) -> list[str]:
    if not (partition.reassignment and partition.reassignment.moves_rows):
        return []
    if partition.reassignment.reach == NEVER:  # in a project of release 0.2
        return ["A linear discriminant then straightened the borders."]
    return ["A linear discriminant then settled the rows that the forests were unsure of."]


def cut_in_brief(forest: Forest, partition: Partition) -> str:
    """Say in a sentence what made the clusters."""
    if forest.params.method == "published":
        return "PAM (partitioning around medoids) made the clusters."
    return " ".join([_BRIEF_CUTS[partition.source], *_last_step(partition)])


def forest_notes(forest: Forest) -> tuple[str, ...]:
    notes = []
    if (asked := forest.max_features_asked or 0) > forest.data.n_columns:
        notes.append(
            f"Columns per split was lowered from {asked:,} to the "
            f"{text.count(forest.data.n_columns, 'column')} in use."
        )
    n_fitted = len(forest.fitted)
    if forest.params.leaf_size > max(1, LARGE_LEAF * min(n_fitted, DRAWS_PER_TREE)):
        notes.append(
            f"A leaf size of {forest.params.leaf_size:,} lets each tree split the rows only a few "
            "times, so the forests may learn little whatever the data hold."
        )
    if forest.is_sampled:
        notes.append(
            f"The forests and clusters were fitted on a random {n_fitted:,} of the "
            f"{forest.n_rows:,} rows. Every other row was then passed down the trees and given its "
            "cluster."
        )
    return tuple(notes)


def _edits(clustering: Clustering) -> list[str]:
    """Say what the analyst split and merged."""
    how = "by the same method on one cluster's rows alone"
    merged = [(i, parts) for i, parts in enumerate(clustering.parts_of_each, 1) if len(parts) > 1]
    if not clustering.split_from:
        of = f"of {clustering.n_parts} clusters"
        return [f"Cluster {i} was made by merging {numbers(parts)} {of}." for i, parts in merged]
    if not merged:
        return [
            f"Cluster {new} was split off from cluster {old + 1} at the analyst's request, {how}."
            for new, old in enumerate(clustering.split_from, clustering.k_asked + 1)
        ]
    sources = "; ".join(
        f"{i} from {numbers(np.unique(clustering.origins[parts]))}"
        for i, parts in enumerate(clustering.parts_of_each, 1)
    )
    return [
        f"The analyst redrew the method's {clustering.k_asked} clusters. That took "
        f"{text.count(len(clustering.split_from), 'split')}, each {how}, and then merges. The "
        f"new clusters come from the old as follows: {sources}."
    ]


def clustering_notes(clustering: Clustering) -> tuple[str, ...]:
    partition = clustering.partition
    counted = {
        "had no single nearest medoid, and joined the cluster with the highest mean "
        "proximity": partition.n_tied,
        "could not be placed by proximity, and joined the medoid with the most similar values "
        "(Gower distance)": partition.n_by_gower,
        "met no other row in any tree. The cluster of such an outlier says "
        "little": partition.n_isolated,
    }
    notes = [f"{text.count(n_rows, 'row')} {what}." for what, n_rows in counted.items() if n_rows]
    notes += _edits(clustering)
    if clustering.carried and clustering.is_merged:
        notes.append("Your merges were carried over, as the clusters are nearly the same.")
    if len(lone := np.flatnonzero(clustering.sizes == 1)):
        one = "a single row: an outlier, not a segment"
        what = one if len(lone) == 1 else "single rows: outliers, not segments"
        notes.append(f"{BY_NUMBER.are(lone).capitalize()} {what}.")
    return (*notes, *remark_notes(clustering))


def row_remarks(placement: Placement) -> np.ndarray:
    """Return a remark for each row, which is empty for most."""
    return np.array(["", ON_FILLS], dtype=object)[placement.resting_on_fills.astype(int)]


def remark_notes(placement: Placement) -> tuple[str, ...]:
    n_rows = int(placement.resting_on_fills.sum())
    note = (
        f"For {text.count(n_rows, 'row')}, the cluster rests on filled values: other plausible "
        "values would often give another. The confidence allows for that."
    )
    return (note,) if n_rows else ()
