"""The refined method: PAM on spectral coordinates of the proximity, then joining its pieces."""

from dataclasses import dataclass

import numpy as np
from scipy.spatial.distance import cdist

from rfviz import text
from rfviz.cluster import pam
from rfviz.cluster.eigen import leading
from rfviz.cluster.gower import gower
from rfviz.cluster.space import Partition, Placement, as_probabilities, routed
from rfviz.compiled import Floats, FloatTable, kernel
from rfviz.forest.growing import Forest
from rfviz.forest.proximity import Proximity, digests, row_by_row

N_VECTORS = 30
PAM_ROWS = 1_000
PIECES_PER_CLUSTER = (1, 2, 3)
FULL_SIZE = 5  # a cluster with fewer rows earns only part of its retention


def spectrum(proximity: Proximity, count: int = N_VECTORS) -> tuple[np.ndarray, np.ndarray]:
    """Leading eigenvalues and vectors of a random walk that steps to other rows by proximity."""
    degree = proximity.times(np.ones((proximity.n_rows, 1))) - 1
    # A row that meets no other has degree zero, and stays at the origin.
    least = 0.5 / proximity.n_trees
    weight = np.where(degree > least, np.maximum(degree, least) ** -0.5, 0)

    def step(vectors: np.ndarray) -> np.ndarray:
        return weight * (proximity.times(weight * vectors) - weight * vectors)

    values, vectors = leading(step, proximity.n_rows, count, "Finding the main directions")
    return values, (weight * vectors).astype(np.float32)


@dataclass(frozen=True, eq=False)
class Located:
    coordinates: np.ndarray  # (n_rows, N_VECTORS); all zero for a row that meets no other
    values: np.ndarray


@dataclass(frozen=True, eq=False)
class Cut:
    """PAM's pieces, which do not depend on k."""

    medoids: np.ndarray
    pieces: np.ndarray  # (n_fitted,)
    flow: np.ndarray  # (n_pieces, n_pieces) summed proximities


class RefinedSpace:
    def __init__(self, forest: Forest, vectors: np.ndarray | None = None) -> None:
        self.forest = forest
        self.vectors = spectrum(forest.proximity)[1] if vectors is None else vectors
        self._terms = np.column_stack([np.ones(len(self.vectors)), self.vectors])
        sums = forest.proximity.times(self._terms)
        self._degree = sums[:, :1] - 1
        self._eigenvalues = (self.vectors * (sums[:, 1:] - self.vectors)).sum(axis=0)
        self._fitted = Located(_means(sums), forest.features.values)
        self._cuts: dict[int, Cut] = {}

    def locate(self, values: np.ndarray) -> Located:
        """A row's coordinates are the proximity-weighted mean of the fitted rows' vectors."""
        times = self.forest.proximity.times
        chunks = [_means(times(self._terms, leaves)) for _, leaves in routed(self.forest, values)]
        return Located(np.concatenate(chunks), values)

    def partition(self, n_clusters: int) -> Partition:
        """PAM splits a large group sooner than it finds a small one, so it is also asked for more
        pieces than clusters. The joining that keeps most proximity inside clusters wins."""
        counts = sorted(
            {max(n_clusters, min(m * n_clusters, N_VECTORS)) for m in PIECES_PER_CLUSTER}
        )
        cuts = [self._cut(count) for count in counts]
        pam.check_n_clusters(n_clusters, max(len(cut.medoids) for cut in cuts) + 1)
        joined = [
            (cut, *join(np.bincount(cut.pieces), cut.flow, n_clusters))
            for cut in cuts
            if len(cut.medoids) >= n_clusters
        ]
        cut, retention, clusters = max(joined, key=lambda candidate: round(candidate[1], 5))
        sizes = np.bincount(cut.pieces)
        medoids = cut.medoids[[np.argmax(sizes * (clusters == i)) for i in range(n_clusters)]]
        notes: tuple[str, ...] = ()
        if n_alone := int((~self._fitted.coordinates.any(axis=1)).sum()):
            notes = (
                f"{text.count(n_alone, 'row')} met no other row in any tree. Such outliers join "
                "the medoid with the most similar values (Gower distance).",
            )
        return Partition(medoids, clusters[cut.pieces], 1 - retention, cut.medoids, notes)

    def _cut(self, n_pieces: int) -> Cut:
        if n_pieces not in self._cuts:
            rows, counts = _pam_sample(
                self._fitted.coordinates[:, :n_pieces], max(PAM_ROWS, n_pieces)
            )
            costs = _costs(self._fitted.coordinates[rows, :n_pieces].T, counts)
            medoids = rows[pam.find_medoids(costs, min(n_pieces, len(rows)))]
            pieces = self._nearest(self._fitted, medoids)
            self._cuts[n_pieces] = Cut(medoids, pieces, self.forest.proximity.between(pieces))
        return self._cuts[n_pieces]

    def _nearest(self, located: Located, medoids: np.ndarray) -> np.ndarray:
        """There are as many axes as medoids."""
        points = located.coordinates[:, : len(medoids)]
        centres = self._fitted.coordinates[medoids, : len(medoids)]
        candidates = pam.nearest(cdist(points, centres, "sqeuclidean"))
        candidates[~points.any(axis=1)] = True
        if (tied := candidates.sum(axis=1) > 1).any():
            features = self.forest.features
            rows, theirs = located.values[tied], features.values[medoids]
            # Gower's distance cannot see a small difference in a column with a vast range.
            for distance in (gower(rows, theirs, features), cdist(rows, theirs, "hamming")):
                candidates[tied] = pam.narrow(candidates[tied], -distance)
        return candidates.argmax(axis=1)

    def distances(self, rows: np.ndarray) -> np.ndarray:
        """On all the axes, weighted by their eigenvalues, so that they do not depend on k."""
        points = self._fitted.coordinates[rows] * np.maximum(self._eigenvalues, 0) ** 2
        return cdist(points, points).astype(np.float32)

    def place_fitted(self, partition: Partition) -> Placement:
        return self.place(partition, self._fitted)

    def place(self, partition: Partition, located: Located) -> Placement:
        labels = partition.labels[partition.anchors][self._nearest(located, partition.anchors)]
        # Proximity to each cluster, as far as the leading vectors carry it. Its sum would favour
        # large clusters and its mean small ones; halfway best foretold which rows change cluster.
        members = partition.members
        centres = (members / np.sqrt(members.sum(axis=0))).T @ (self._degree * self.vectors)
        closeness = row_by_row(located.coordinates, centres.T)
        return Placement(labels, as_probabilities(closeness, labels))


def _means(sums: np.ndarray) -> np.ndarray:
    return sums[:, 1:] / np.maximum(sums[:, :1], 1e-12)


def _pam_sample(points: np.ndarray, most: int) -> tuple[np.ndarray, np.ndarray]:
    """Up to `most` distinct rows in random order, and how often each was met on the way."""
    order = np.random.default_rng(0).permutation(len(points))
    keys = digests((points[order] + 0).view(np.uint32))  # adding zero makes -0 and 0 the same
    _, first, kind = np.unique(keys, return_index=True, return_inverse=True)
    taken = np.sort(first)[:most]
    met = kind if len(taken) == len(first) else kind[: taken[-1] + 1]
    return order[taken], np.bincount(met)[kind[taken]]


@kernel
def _costs(axes: FloatTable, counts: Floats) -> np.ndarray:
    """Squared distances between points, given axis by axis, times the first point's count."""
    costs = np.zeros((len(counts), len(counts)), np.float32)
    for i in range(len(counts)):
        for axis in range(len(axes)):
            own = axes[axis, i]
            for j in range(len(counts)):
                costs[i, j] += (axes[axis, j] - own) * (axes[axis, j] - own)
        for j in range(len(counts)):
            costs[i, j] *= counts[i]
    return costs


def join(sizes: np.ndarray, flow: np.ndarray, n_clusters: int) -> tuple[float, np.ndarray]:
    """Join pieces two at a time. Returns the clusters' mean retention, and each piece's cluster.

    A cluster's retention is the share of its rows' proximity that goes to its own rows.
    """

    def retention(inside: np.ndarray, total: np.ndarray, size: np.ndarray) -> np.ndarray:
        return inside / total * np.minimum(size / FULL_SIZE, 1)

    clusters, pair = np.arange(len(sizes)), np.add.outer
    while True:
        members = np.eye(clusters.max() + 1)[clusters]
        between, size = members.T @ flow @ members, sizes @ members
        inside, total = between.diagonal(), between.sum(axis=1)
        apart = retention(inside, total, size)
        if len(size) <= n_clusters:
            return float(apart.mean()), clusters
        together = retention(
            pair(inside, inside) + 2 * between, pair(total, total), pair(size, size)
        )
        gain = together - pair(apart, apart)
        np.fill_diagonal(gain, -np.inf)
        kept, absorbed = np.unravel_index(gain.round(9).argmax(), gain.shape)
        clusters = np.unique(np.where(clusters == absorbed, kept, clusters), return_inverse=True)[1]
