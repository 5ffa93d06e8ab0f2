"""The proximity matrix, ordered by average linkage so that groups show. This is rfviz's own."""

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
    """Order a sample of the rows by cluster, and inside each next to the rows they resemble."""
    labels = labels[forest.fitted]
    rows = sample_by_cluster(labels, MAX_HEATMAP_ROWS, rng)
    proximity = forest.proximity.among(rows)
    order = leaves_list(linkage(squareform(1 - proximity, checks=False), "average"))
    order = order[np.argsort(labels[rows][order], kind="stable")]
    rows = rows[order]
    proximity = proximity[np.ix_(order, order)]
    same = labels[rows][:, None] == labels[rows]
    within = proximity[same & ~np.eye(len(rows), dtype=bool)].mean()
    between = proximity[~same].mean()
    return Heatmap(forest.fitted[rows], labels[rows], proximity, float(within), float(between))
