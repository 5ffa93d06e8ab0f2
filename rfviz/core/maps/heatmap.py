"""The proximity matrix, ordered so that groups show as squares."""

from dataclasses import dataclass

import numpy as np
from scipy.cluster.hierarchy import leaves_list, linkage
from scipy.spatial.distance import squareform

from rfviz.core.forest.growing import Forest
from rfviz.core.scaling import sample_by_cluster

MAX_HEATMAP_ROWS = 600


@dataclass(frozen=True, eq=False)
class Heatmap:
    rows: np.ndarray  # positions among the rows in use, in the order drawn
    labels: np.ndarray
    proximity: np.ndarray
    within: float  # mean proximity of two rows in the same cluster
    between: float


def ordered_heatmap(forest: Forest, labels: np.ndarray, rng: np.random.Generator) -> Heatmap:
    """Rows by cluster, and inside each cluster next to the rows they resemble."""
    labels = labels[forest.fitted]
    rows = sample_by_cluster(labels, MAX_HEATMAP_ROWS, rng)
    proximity = forest.proximity.among(rows)
    merges = linkage(squareform(1 - proximity, checks=False), "average")
    order = leaves_list(merges)
    order = order[np.argsort(labels[rows][order], kind="stable")]
    rows, proximity = rows[order], proximity[np.ix_(order, order)]
    same = labels[rows][:, None] == labels[rows]
    within = proximity[same & ~np.eye(len(rows), dtype=bool)].mean()
    return Heatmap(
        forest.fitted[rows], labels[rows], proximity, float(within), float(proximity[~same].mean())
    )
