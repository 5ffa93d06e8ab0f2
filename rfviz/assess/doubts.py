"""Rows that fit their cluster badly."""

from dataclasses import dataclass

import numpy as np

from rfviz.core import progress
from rfviz.core.cluster.clustering import Clustering
from rfviz.core.cluster.reassignment import BORDERLINE_RATIO
from rfviz.core.forest.growing import Forest
from rfviz.core.scaling import sample_by_cluster
from rfviz.core.statistics import indicators

OUTLYING = 10  # Breiman's rule of thumb
REFERENCE_ROWS = 1_000


@dataclass(frozen=True, eq=False)
class DoubtfulRows:
    runner_up: np.ndarray  # (n_rows,) the likeliest of the other clusters
    borderline: np.ndarray  # (n_rows,) bool
    outlier_scores: np.ndarray  # (n_rows,) NaN for a row that the forests were not grown on
    outlying: np.ndarray  # (n_rows,) bool
    gross: dict[int, str]  # the gross outliers among those, each with its most remote column

    def of_any_kind(self, clustering: Clustering) -> np.ndarray:
        """Return a mask of the rows that are borderline, outlying or resting on filled values."""
        return self.borderline | self.outlying | clustering.resting_on_fills


def doubtful_rows(
    forest: Forest, clustering: Clustering, outliers: dict[int, str], rng: np.random.Generator
) -> DoubtfulRows:
    rows = np.arange(len(clustering.labels))
    is_own = indicators(clustering.labels, clustering.k)
    runner_up = np.where(is_own, -1, clustering.probabilities).argmax(axis=1)
    next_best = clustering.probabilities[rows, runner_up]
    borderline = clustering.confidence < BORDERLINE_RATIO * next_best
    scores = np.full(len(rows), np.nan)
    scores[forest.fitted] = outlier_scores(forest, clustering.fitted_labels, rng)
    # The scores have a long tail even without outliers, so a cluster's own spread counts too.
    outlying = scores > OUTLYING
    for i in range(clustering.k):
        members = (clustering.labels == i) & ~np.isnan(scores)
        low, high = np.quantile(logs := np.arcsinh(scores[members]), [0.25, 0.75])
        outlying[members] &= logs > high + 1.5 * (high - low)
    outlying[list(outliers)] = True
    return DoubtfulRows(runner_up, borderline, scores, outlying, outliers)


def outlier_scores(forest: Forest, labels: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """Return Breiman's outlier measure of each row in its cluster, less the median, in MADs."""
    proximity = forest.proximity
    scores = np.zeros(len(labels))
    reference = sample_by_cluster(labels, REFERENCE_ROWS, rng)

    def score(cluster: int) -> None:
        members = np.flatnonzero(labels == cluster)
        others = reference[labels[reference] == cluster]
        q = proximity.to_rows(proximity.leaves[members], others)
        q[members[:, None] == others] = 0  # a row is no company for itself
        # As if every row met one other in one tree, so that a lone row's score is finite.
        raw = len(labels) / ((q**2).sum(axis=1, dtype=float) + proximity.n_trees**-2.0)
        middle = np.median(raw)
        scores[members] = (raw - middle) / max(1.4826 * np.median(np.abs(raw - middle)), middle / 4)

    progress.each("Looking for outliers", score, np.unique(labels).tolist())
    return scores
