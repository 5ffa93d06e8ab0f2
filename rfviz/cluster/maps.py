"""Pictures of the proximity: MDS, UMAP and the ordered heatmap."""

from dataclasses import dataclass, replace

import numpy as np
from scipy.cluster.hierarchy import leaves_list, linkage
from scipy.spatial.distance import squareform

from rfviz.cluster.clustering import Clustering
from rfviz.cluster.eigen import leading
from rfviz.cluster.space import routed
from rfviz.cluster.umap_process import fit_umap
from rfviz.data.scaling import sample_rows
from rfviz.errors import InputError
from rfviz.forest.growing import Forest
from rfviz.forest.proximity import dissimilarity
from rfviz.settings import MAX_PAIRWISE_ROWS

MAX_HEATMAP_ROWS = 600


@dataclass(frozen=True, eq=False)
class Map:
    name: str
    rows: np.ndarray  # positions among the rows in use
    coordinates: np.ndarray  # (len(rows), 2 or 3)
    axis_shares: np.ndarray  # of the squared dissimilarity, per MDS axis; empty for UMAP

    def share(self, n_axes: int) -> float:
        return float(self.axis_shares[:n_axes].sum())

    def thinned(self, clustering: Clustering, most: int) -> "Map":
        """With about `most` rows at most, the medoids among them."""
        kept = sample_by_cluster(clustering.labels[self.rows], most, np.random.default_rng(0))
        kept = np.union1d(kept, np.flatnonzero(np.isin(self.rows, clustering.medoids)))
        return replace(self, rows=self.rows[kept], coordinates=self.coordinates[kept])


def mds(forest: Forest) -> Map:
    """Classical scaling of `sqrt(1 - q)`, whose inner products are the centred Q, halved."""
    proximity, n_rows = forest.proximity, forest.proximity.n_rows

    degree = float(proximity.times(np.ones(n_rows)).mean())  # about the largest eigenvalue

    def centred(vectors: np.ndarray) -> np.ndarray:
        product = proximity.times(vectors - vectors.mean(axis=0))
        return (product - product.mean(axis=0)) / degree

    values, vectors = leading(centred, n_rows, 5, "Drawing the map")  # spares speed the third up
    values = np.maximum(values[:3], 0) * degree / 2
    total = max((n_rows - degree) / 2, 1e-9)
    # The solver leaves identical rows a hair apart.
    coordinates = vectors[proximity.twins(proximity.leaves), :3] * np.sqrt(values)
    return Map("MDS", forest.fitted, coordinates, values / total)


def onto_mds(forest: Forest, layout: Map, values: np.ndarray) -> np.ndarray:
    """Where other filled rows fall on the map; a fitted row would fall on itself."""
    proximity, coordinates = forest.proximity, layout.coordinates
    weights = coordinates / (2 * np.maximum((coordinates**2).sum(axis=0), 1e-12))
    times, centre = proximity.from_others(weights), proximity.times(weights).mean(axis=0)
    chunks = [times(leaves) for _, leaves in routed(forest, values)]
    return np.concatenate([np.empty((0, 3)), *chunks]) - centre


def umap(forest: Forest, n_axes: int, rng: np.random.Generator) -> Map:
    rows = sample_rows(forest.proximity.n_rows, MAX_PAIRWISE_ROWS, rng)
    # Twins would fill each other's lists of neighbours and drift off as islands.
    twins = forest.proximity.twins(forest.proximity.leaves[rows])
    distinct, position = np.unique(twins, return_inverse=True)
    if len(distinct) < n_axes + 3:
        raise InputError(f"{len(distinct)} distinct rows are too few for UMAP. Use the MDS map.")
    distances = dissimilarity(forest.proximity.among(distinct), "sqrt")
    coordinates = fit_umap(distances, n_axes, int(rng.integers(2**31)))
    if not np.isfinite(coordinates).all():
        raise InputError("UMAP could not place rows that are far from all others. Use the MDS map.")
    return Map("UMAP", forest.fitted[rows], coordinates[position], np.empty(0))


@dataclass(frozen=True, eq=False)
class Heatmap:
    rows: np.ndarray  # positions among the rows in use, in the order drawn
    labels: np.ndarray
    proximity: np.ndarray
    within: float  # mean proximity of two rows in the same cluster
    between: float


def heatmap(forest: Forest, labels: np.ndarray, rng: np.random.Generator) -> Heatmap:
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


def sample_by_cluster(labels: np.ndarray, most: int, rng: np.random.Generator) -> np.ndarray:
    """About `most` positions, in proportion, but with enough of a small cluster to see it."""
    sizes = np.bincount(labels)
    floor = max(1, most // (5 * len(sizes)))
    quotas = np.maximum(sizes * most // len(labels), floor)
    picked = [rng.permutation(np.flatnonzero(labels == i))[:n] for i, n in enumerate(quotas)]
    return np.sort(np.concatenate(picked))
