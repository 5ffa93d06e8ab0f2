"""Rows that fit their cluster badly, and clusters whose size rests on filled values."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from rfviz import text
from rfviz.core import progress
from rfviz.core.cluster.clustering import Clustering
from rfviz.core.forest.growing import Forest
from rfviz.core.scaling import sample_by_cluster
from rfviz.table.features import Features

BORDERLINE_RATIO = 1.5  # the row's own cluster is less than this many times as likely as the next
OUTLYING = 10  # Breiman's rule of thumb
REFERENCE_ROWS = 1_000
GUESSED_FROM = 0.15


@dataclass(frozen=True, eq=False)
class DoubtfulRows:
    runner_up: np.ndarray  # (n_rows,) the next likeliest cluster
    borderline: np.ndarray  # (n_rows,) bool
    outlier_scores: np.ndarray  # (n_rows,) NaN for a row that the forests were not grown on
    outlying: np.ndarray  # (n_rows,) bool


def doubtful_rows(forest: Forest, clustering: Clustering, rng: np.random.Generator) -> DoubtfulRows:
    rows = np.arange(len(clustering.labels))
    runner_up = np.argsort(-clustering.probabilities, axis=1, kind="stable")[:, 1]
    borderline = (
        clustering.confidence < BORDERLINE_RATIO * clustering.probabilities[rows, runner_up]
    )
    scores = np.full(len(rows), np.nan)
    scores[forest.fitted] = outlier_scores(forest, clustering.fitted_labels, rng)
    # The scores have a long tail even without outliers, so a cluster's own spread counts too.
    outlying = scores > OUTLYING
    for i in range(clustering.k):
        members = (clustering.labels == i) & ~np.isnan(scores)
        low, high = np.quantile(logs := np.arcsinh(scores[members]), [0.25, 0.75])
        outlying[members] &= logs > high + 1.5 * (high - low)
    return DoubtfulRows(runner_up, borderline, scores, outlying)


def outlier_scores(forest: Forest, labels: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """N over a row's summed squared proximities in its cluster, less the median, in MADs."""
    proximity, scores = forest.proximity, np.zeros(len(labels))
    reference = sample_by_cluster(labels, REFERENCE_ROWS, rng)

    def score(cluster: int) -> None:
        members, others = np.flatnonzero(labels == cluster), reference[labels[reference] == cluster]
        q = proximity.to_rows(proximity.leaves[members], others)
        q[members[:, None] == others] = 0  # a row is no company for itself
        # As if every row met one other in one tree, so that a lone row's score is finite.
        raw = len(labels) / ((q**2).sum(axis=1, dtype=float) + proximity.n_trees**-2.0)
        middle = np.median(raw)
        scores[members] = (raw - middle) / max(1.4826 * np.median(np.abs(raw - middle)), middle / 4)

    progress.each("Looking for outliers", score, np.unique(labels).tolist())
    return scores


def listed(
    doubts: DoubtfulRows, clustering: Clustering, row_names: np.ndarray, names: list[str]
) -> pd.DataFrame:
    """Outliers first, then the least confident."""
    on_fills = clustering.resting_on_fills
    rows = np.flatnonzero(doubts.borderline | doubts.outlying | on_fills)
    remoteness = np.where(doubts.outlying, doubts.outlier_scores, 0)
    rows = rows[np.lexsort((clustering.confidence[rows], -remoteness[rows]))]
    return pd.DataFrame(
        {
            "Row": row_names[rows],
            "Why": np.select(
                [doubts.outlying[rows], on_fills[rows]], ["outlier", "filled values"], "borderline"
            ),
            "Cluster": np.take(names, clustering.labels[rows]),
            "Confidence": clustering.confidence[rows].round(2),
            "Next likeliest": np.take(names, doubts.runner_up[rows]),
            "Outlier score": np.where(remoteness, remoteness, np.nan)[rows].round(1),
        }
    ).dropna(axis=1, how="all")


@dataclass(frozen=True, eq=False)
class FilledShares:
    shares: np.ndarray  # (k,) of each cluster's cells
    notes: tuple[str, ...]


def filled_shares(features: Features, clustering: Clustering) -> FilledShares:
    labels, sizes = clustering.labels, clustering.sizes
    guessed = np.bincount(labels, clustering.resting_on_fills) / sizes
    notes = [
        f"{text.percent(guessed[i]).capitalize()} of cluster {i + 1} is there on filled values, so "
        "its size is uncertain."
        for i in np.flatnonzero(guessed >= GUESSED_FROM)
    ]
    return FilledShares(np.bincount(labels, features.missing.mean(axis=1)) / sizes, tuple(notes))
