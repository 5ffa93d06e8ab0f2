"""The refined method's clusters: PAM on spectral coordinates, and then joining its pieces.

The coordinates are the leading eigenvectors of a random walk on the proximity. This is rfviz's own.
"""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy.spatial.distance import cdist

from rfviz.core.cluster import pam
from rfviz.core.cluster.density_gaps import CLEAR, FEWEST_ROWS, Cells, DensityGaps
from rfviz.core.cluster.kmeans import consensus, kmeans
from rfviz.core.cluster.reassignment import (
    LinearClassifier,
    Reassignment,
    discriminant,
    guarded,
    nearest_centre,
)
from rfviz.core.cluster.space import Partition, Placement, as_probabilities, matching_order
from rfviz.core.compiled import Floats, FloatTable, kernel
from rfviz.core.eigen import leading
from rfviz.core.forest.growing import Forest
from rfviz.core.forest.proximity import Proximity, digests, row_by_row
from rfviz.core.parallel import in_threads
from rfviz.core.statistics import cross_table, gower, indicators

N_VECTORS = 30
ROWS_AT_ONCE = 50_000
PIECE_COUNTS = (3, 4, 5, 6, 8, 10, 12, 15, 19, 24, N_VECTORS)  # shared by all k, to save work
MOST_PIECES_EACH = 5  # per cluster
PAM_ROWS = 1_000
FULL_SIZE = 5  # a cluster with fewer rows earns only part of its retention


def spectrum(proximity: Proximity, count: int = N_VECTORS) -> tuple[np.ndarray, np.ndarray]:
    """Return the leading eigenvalues and vectors of a random walk that steps by proximity."""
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
    """Rows as the refined method sees them, whatever the number of clusters."""

    coordinates: np.ndarray  # (n_rows, N_VECTORS); all zero for a row that meets no other
    components: np.ndarray
    values: np.ndarray


@dataclass(frozen=True, eq=False)
class Cut:
    """PAM's pieces, which do not depend on k."""

    medoids: np.ndarray
    pieces: np.ndarray  # (n_fitted,)
    joined: dict[int, tuple[float, np.ndarray]]  # see `joins`


class RefinedSpace:
    def __init__(self, forest: Forest, vectors: np.ndarray | None = None) -> None:
        self.forest = forest
        self.vectors = spectrum(forest.proximity)[1] if vectors is None else vectors
        self._terms = np.column_stack([np.ones(len(self.vectors)), self.vectors])
        sums = forest.proximity.times(self._terms)
        self._degree = sums[:, :1] - 1
        self._eigenvalues = (self.vectors * (sums[:, 1:] - self.vectors)).sum(axis=0)
        self.fitted = Located(_means(sums), forest.components(forest.table), forest.data.values)
        self._cuts: dict[int, Cut] = {}

    def locate(self, values: np.ndarray) -> Located:
        """Give filled rows coordinates: the proximity-weighted mean of the fitted rows' vectors."""
        forest = self.forest
        chunks = [
            (_means(forest.proximity.times(self._terms, leaves)), forest.components(table))
            for _, table, leaves in forest.route(values)
        ]
        coordinates, components = map(np.concatenate, zip(*chunks, strict=True))
        return Located(coordinates, components, values)

    @cached_property
    def density_gaps(self) -> DensityGaps:
        return DensityGaps(self.forest, self.finest_pieces)

    @property
    def finest_pieces(self) -> np.ndarray:
        return self._cut(N_VECTORS).pieces

    def walk(self, coordinates: np.ndarray, rows: np.ndarray) -> np.ndarray:
        """Return the chances of reaching each of the fitted `rows` in two steps by proximity."""
        ends = self._degree[rows] * self.vectors[rows] * np.maximum(self._eigenvalues, 0)
        chances = np.maximum(coordinates @ ends.T, 0) + 1e-12
        return chances / chances.sum(axis=1, keepdims=True)

    def partition(self, n_clusters: int) -> Partition:
        """Cut along gaps if there are enough, and else where the proximity is thinnest."""
        located = self.fitted
        gaps = None if self.forest.guide else self.density_gaps
        if gaps and (islands := gaps.islands[CLEAR]).max() + 1 >= n_clusters:
            pieces = gaps.cell_of_row
            anchors = np.zeros(0, int)
            retention, joined = self._joins(islands[pieces], n_clusters)[n_clusters]
            owners = joined[islands]
            first = LinearClassifier.idle(self.vectors.shape[1], n_clusters)
        else:
            retention, cut, owners, first = self._thinnest(n_clusters)
            pieces = cut.pieces
            anchors = cut.medoids
        first, labels = first.applied(located.coordinates, owners[pieces])
        second = discriminant(located.components, labels)
        guard = self._closeness_weights(indicators(labels, n_clusters))
        second, moved = second.applied(located.components, labels)
        settled = guarded(labels, moved, located.coordinates, guard)
        if np.bincount(settled, minlength=n_clusters).all():
            labels = settled
        else:
            second = LinearClassifier.idle(*second.slopes.shape)
        members = indicators(labels, n_clusters)
        medoids = np.where(members, self._closeness(located, members), -np.inf).argmax(axis=0)
        return Partition(
            medoids,
            labels,
            1 - retention,
            anchors,
            Reassignment(gaps.cells if gaps else None, owners, first, second, guard),
            n_isolated=int((~located.coordinates.any(axis=1)).sum()),
        )

    def _thinnest(self, k: int) -> tuple[float, Cut, np.ndarray, LinearClassifier]:
        """Return the best retention, its pieces, the cluster of each, and a rule to move rows.

        PAM splits a large group sooner than it finds a small one, so it is asked for several
        numbers of pieces, and each answer is joined into k. Which is best is often a matter of
        luck, so they vote.
        """
        counts = [k, *(n for n in PIECE_COUNTS if k < n <= MOST_PIECES_EACH * k)]
        cuts = list(in_threads(self._cut, counts))
        pam.check_n_clusters(k, max(len(cut.medoids) for cut in cuts) + 1)
        joined = [(*cut.joined[k], cut) for cut in cuts if k in cut.joined]
        retention, owners, cut = max(joined, key=lambda candidate: round(candidate[0], 5))
        votes = [clusters[cut.pieces] for _, clusters, cut in joined]
        coordinates = self.fitted.coordinates
        lengths = np.linalg.norm(coordinates[:, :k], axis=1, keepdims=True)
        directions = coordinates[:, :k] / np.maximum(lengths, 1e-12)
        by_direction = kmeans(directions, np.ones(len(directions)), votes)
        agreed = consensus([*votes, by_direction, by_direction])
        # A few remote rows have no gap to speak for them, and the coarser cuts would outvote them.
        best = owners[cut.pieces]
        if np.bincount(best).min() < FEWEST_ROWS:
            agreed = best if retention > self._joins(agreed, k)[k][0] else agreed
        rule = nearest_centre(coordinates, np.maximum(self._degree[:, 0], 1e-6), agreed)
        # The rule numbers the clusters as the vote did.
        order = matching_order(cross_table(best, agreed))
        return retention, cut, owners, rule.renumbered(order)

    def _cut(self, n_pieces: int) -> Cut:
        """Run PAM for so many pieces, on as many axes; for fewer if too few rows are distinct."""
        if n_pieces not in self._cuts:
            points = self.fitted.coordinates[:, :n_pieces]
            rows, counts = _pam_sample(points, max(PAM_ROWS, n_pieces))
            costs = _costs(points[rows].T, counts)
            medoids = rows[pam.find_medoids(costs, min(n_pieces, len(rows)))]
            pieces = self._nearest(self.fitted, medoids)
            fewest = 1 if n_pieces in PIECE_COUNTS else n_pieces  # others serve only their own k
            self._cuts[n_pieces] = Cut(medoids, pieces, self._joins(pieces, fewest))
        return self._cuts[n_pieces]

    def _joins(self, pieces: np.ndarray, fewest: int) -> dict[int, tuple[float, np.ndarray]]:
        return joins(np.bincount(pieces), self.forest.proximity.between(pieces), fewest)

    def _nearest(self, located: Located, medoids: np.ndarray) -> np.ndarray:
        """Return each row's nearest medoid, on as many axes as there are medoids."""
        points = located.coordinates[:, : len(medoids)]
        centres = self.fitted.coordinates[medoids, : len(medoids)]
        candidates = pam.nearest(cdist(points, centres, "sqeuclidean"))
        candidates[~points.any(axis=1)] = True
        if (tied := candidates.sum(axis=1) > 1).any():
            data = self.forest.data
            rows = located.values[tied]
            others = data.values[medoids]
            # Gower's distance cannot see a small difference in a column with a vast range.
            for distance in (gower(rows, others, data), cdist(rows, others, "hamming")):
                candidates[tied] = pam.narrow(candidates[tied], -distance)
        return candidates.argmax(axis=1)

    def distances(self, rows: np.ndarray) -> np.ndarray:
        """Return distances on all the axes, weighted by eigenvalue, so that k plays no part."""
        points = self.fitted.coordinates[rows] * np.maximum(self._eigenvalues, 0) ** 2
        return cdist(points, points).astype(np.float32)

    def place_fitted(self, partition: Partition) -> Placement:
        return self.place(partition, self.fitted)

    def place(self, partition: Partition, located: Located) -> Placement:
        anchors = partition.anchors
        closeness = self._closeness(located, partition.members)
        if reassignment := partition.reassignment:
            cells = self._cells(reassignment.cells, located)
            pieces = self._nearest(located, anchors) if len(anchors) else cells
            labels = reassignment.labels(pieces, located.coordinates, located.components)
            # One wild value can carry a row across a straight border, but not past most trees.
            labels = np.where(cells < 0, closeness.argmax(axis=1), labels)
        else:
            labels = partition.labels[anchors][self._nearest(located, anchors)]
        return Placement(labels, as_probabilities(closeness))

    def _cells(self, cells: Cells | None, located: Located) -> np.ndarray:
        if not cells:
            return np.zeros(len(located.values), int)
        chunks = np.array_split(located.values, 1 + len(located.values) // ROWS_AT_ONCE)
        tables = map(self.forest.grid.rows, chunks)
        return np.concatenate([cells.of(table, self.forest.data.n_levels) for table in tables])

    def _closeness(self, located: Located, members: np.ndarray) -> np.ndarray:
        """Return the proximity to each cluster, as far as the leading vectors carry it.

        Its sum would favour large clusters and its mean small ones; halfway best foretold which
        rows change cluster.
        """
        return row_by_row(located.coordinates, self._closeness_weights(members))

    def _closeness_weights(self, members: np.ndarray) -> np.ndarray:
        return ((members / np.sqrt(members.sum(axis=0))).T @ (self._degree * self.vectors)).T


def _means(sums: np.ndarray) -> np.ndarray:
    return sums[:, 1:] / np.maximum(sums[:, :1], 1e-12)


def _pam_sample(points: np.ndarray, most: int) -> tuple[np.ndarray, np.ndarray]:
    """Return up to `most` distinct rows in random order, and how often each was met on the way."""
    order = np.random.default_rng(0).permutation(len(points))
    keys = digests((points[order] + 0).view(np.uint32))  # adding zero makes -0 and 0 the same
    _, first, kind = np.unique(keys, return_index=True, return_inverse=True)
    taken = np.sort(first)[:most]
    met = kind if len(taken) == len(first) else kind[: taken[-1] + 1]
    return order[taken], np.bincount(met)[kind[taken]]


@kernel
def _costs(axes: FloatTable, counts: Floats) -> np.ndarray:
    """Return squared distances between points, given axis by axis, times the first one's count."""
    costs = np.zeros((len(counts), len(counts)), np.float32)
    for i in range(len(counts)):
        for axis in range(len(axes)):
            place = axes[axis, i]
            for j in range(len(counts)):
                costs[i, j] += (axes[axis, j] - place) * (axes[axis, j] - place)
        for j in range(len(counts)):
            costs[i, j] *= counts[i]
    return costs


def joins(sizes: np.ndarray, flow: np.ndarray, fewest: int) -> dict[int, tuple[float, np.ndarray]]:
    """Join pieces two at a time. Return, by k, the mean retention and each piece's cluster.

    A cluster's retention is the share of its rows' proximity that goes to its own rows.
    """

    def retention(inside: np.ndarray, total: np.ndarray, size: np.ndarray) -> np.ndarray:
        return inside / total * np.minimum(size / FULL_SIZE, 1)

    pair = np.add.outer
    clusters = np.arange(len(sizes))
    result = {}
    for n_clusters in range(len(sizes), fewest - 1, -1):
        members = np.eye(n_clusters)[clusters]
        size = sizes @ members
        between = members.T @ flow @ members
        inside = between.diagonal()
        total = between.sum(axis=1)
        apart = retention(inside, total, size)
        result[n_clusters] = float(apart.mean()), clusters
        together = retention(
            pair(inside, inside) + 2 * between, pair(total, total), pair(size, size)
        )
        gain = together - pair(apart, apart)
        np.fill_diagonal(gain, -np.inf)
        kept, absorbed = divmod(int(gain.round(9).argmax()), n_clusters)
        clusters = np.where(clusters == absorbed, kept, clusters)
        clusters -= clusters > absorbed
    return result
