"""Pictures of the proximity: MDS, UMAP and the ordered heatmap."""

import threading
import warnings
from dataclasses import dataclass

import numpy as np
from scipy.cluster.hierarchy import leaves_list, linkage
from scipy.spatial.distance import squareform

from rfviz import progress
from rfviz.cluster.eigen import leading
from rfviz.data.scaling import sample_rows
from rfviz.errors import InputError
from rfviz.forest.growing import Forest
from rfviz.forest.proximity import dissimilarity
from rfviz.settings import MAX_PAIRWISE_ROWS

MAX_HEATMAP_ROWS = 600
_umap_lock = threading.Lock()  # two fits at once can abort the process


@dataclass(frozen=True, eq=False)
class Map:
    name: str
    rows: np.ndarray  # positions among the rows in use
    coordinates: np.ndarray  # (len(rows), 2 or 3)
    axis_shares: np.ndarray | None = None  # MDS: each axis's share of the squared dissimilarity

    def share(self, n_axes: int) -> float:
        assert self.axis_shares is not None
        return float(self.axis_shares[:n_axes].sum())


def mds(forest: Forest) -> Map:
    """Classical scaling of `sqrt(1 - q)`, whose inner products are the centred Q, halved."""
    proximity, n_rows = forest.proximity, forest.proximity.n_rows

    def centred(vectors: np.ndarray) -> np.ndarray:
        product = proximity.times(vectors - vectors.mean(axis=0))
        return (product - product.mean(axis=0)) / 2

    values, vectors = leading(centred, n_rows, 3, "Drawing the map")
    values = np.maximum(values, 0)
    total = (n_rows - proximity.times(np.ones(n_rows)).mean(dtype=float)) / 2
    return Map("MDS", forest.fitted, vectors * np.sqrt(values), values / max(total, 1e-9))


def umap(forest: Forest, n_axes: int, rng: np.random.Generator) -> Map:
    rows = sample_rows(forest.proximity.n_rows, MAX_PAIRWISE_ROWS, rng)
    # Twins would fill each other's lists of neighbours and drift off as islands.
    twins = forest.proximity.twins(forest.proximity.leaves[rows])
    distinct, position = np.unique(twins, return_inverse=True)
    if len(distinct) < n_axes + 3:
        raise InputError(f"{len(distinct)} distinct rows are too few for UMAP. Use the MDS map.")
    distances = dissimilarity(forest.proximity.among(distinct), "sqrt")
    progress.report("Running UMAP; its first use can take a minute or two")
    try:
        coordinates = _fit_umap(distances, n_axes, int(rng.integers(2**31)))
    except Exception as error:
        raise InputError(f"UMAP failed on this table ({error}). Use the MDS map.") from error
    if not np.isfinite(coordinates).all():
        raise InputError("UMAP could not place rows that are far from all others. Use the MDS map.")
    return Map("UMAP", forest.fitted[rows], coordinates[position])


def _fit_umap(distances: np.ndarray, n_axes: int, seed: int) -> np.ndarray:
    with _umap_lock, warnings.catch_warnings(action="ignore"):
        from umap import UMAP

        return UMAP(
            n_components=n_axes,
            n_neighbors=min(15, len(distances) - 1),
            metric="precomputed",
            random_state=seed,
            n_jobs=1,
        ).fit_transform(distances)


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
