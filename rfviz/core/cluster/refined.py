"""The refined method's clusters: PAM on spectral coordinates, joined and then settled by k-means.

The coordinates are the leading eigenvectors of a random walk on the proximity. This is rfviz's own.
"""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy.spatial.distance import cdist

from rfviz.core.cluster import pam
from rfviz.core.cluster.islands import find_islands, measured_columns, view_of
from rfviz.core.cluster.kmeans import kmeans
from rfviz.core.cluster.reassignment import (
    BORDERLINE_RATIO,
    Reassignment,
    bulk,
    discriminant,
    nearest_centre,
)
from rfviz.core.cluster.space import Partition, Placement, as_probabilities, share_matched
from rfviz.core.compiled import Floats, FloatTable, kernel
from rfviz.core.eigen import leading
from rfviz.core.forest.growing import Forest
from rfviz.core.forest.proximity import Proximity, digests, row_by_row
from rfviz.core.parallel import in_threads
from rfviz.core.statistics import cross_table, indicators

N_VECTORS = 30
PIECE_COUNTS = (3, 4, 5, 6, 8, 10, 12, 15, 19, 24, N_VECTORS)  # shared by all k, to save work
MOST_PIECES_EACH = 5  # per cluster
PAM_ROWS = 1_000
AS_GOOD = 0.95  # of the variance that the best cut explains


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


@dataclass(frozen=True, eq=False)
class Cut:
    """PAM's pieces, which do not depend on k."""

    pieces: np.ndarray  # (n_fitted,)
    flow: np.ndarray  # (n_pieces, n_pieces) the summed proximity between them
    joined: dict[int, np.ndarray]  # see `joins`


class RefinedSpace:
    def __init__(self, forest: Forest, vectors: np.ndarray | None = None) -> None:
        self.forest = forest
        self.vectors = spectrum(forest.proximity)[1] if vectors is None else vectors
        self._terms = np.column_stack([np.ones(len(self.vectors)), self.vectors])
        sums = forest.proximity.times(self._terms)
        self._degree = sums[:, :1] - 1
        self._weights = np.maximum(self._degree[:, 0], 1e-6).astype(float)
        self._eigenvalues = (self.vectors * (sums[:, 1:] - self.vectors)).sum(axis=0)
        self.fitted = Located(_means(sums), forest.components(forest.table))
        self._cuts: dict[int, Cut] = {}

    def locate(self, values: np.ndarray) -> Located:
        """Give filled rows coordinates: the proximity-weighted mean of the fitted rows' vectors."""
        forest = self.forest
        chunks = [
            (_means(forest.proximity.times(self._terms, leaves)), forest.components(table))
            for _, table, leaves in forest.route(values)
        ]
        return Located(*map(np.concatenate, zip(*chunks, strict=True)))

    @cached_property
    def measured(self) -> np.ndarray:
        return measured_columns(self.forest)

    @cached_property
    def measured_view(self) -> np.ndarray:
        return view_of(self.forest, self.measured)

    @cached_property
    def islands(self) -> np.ndarray:
        return find_islands(self.measured_view, self.finest.pieces)

    @property
    def finest(self) -> Cut:
        return self._cut(N_VECTORS)

    def walk(self, coordinates: np.ndarray, rows: np.ndarray) -> np.ndarray:
        """Return the chances of reaching each of the fitted `rows` in two steps by proximity."""
        ends = self._degree[rows] * self.vectors[rows] * np.maximum(self._eigenvalues, 0)
        chances = np.maximum(coordinates @ ends.T, 0) + 1e-12
        return chances / chances.sum(axis=1, keepdims=True)

    def partition(self, n_clusters: int) -> Partition:
        """Fit the rule that places rows: to the islands if there are so many, and else to PAM's."""
        forest = self.forest
        coordinates = self.fitted.coordinates
        by_islands = not forest.guide and self.islands.max() + 1 == n_clusters
        best, *rivals = [self.islands] if by_islands else self._tightest(n_clusters)
        rule = self._rule(best)
        labels = rule.labels(coordinates, self.fitted.components)
        if forest.guide or not np.bincount(labels, minlength=n_clusters).all():
            rule = rule.without_moves()
            labels = rule.labels(coordinates, self.fitted.components)
        members = indicators(labels, n_clusters)
        closeness = row_by_row(coordinates, self.closeness_weights(members))
        flow = forest.proximity.between(labels)
        return Partition(
            np.where(members, closeness, -np.inf).argmax(axis=0),
            labels,
            cost=float(1 - (flow.diagonal() / flow.sum(axis=1)).mean()),
            reassignment=rule,
            source="islands" if by_islands else "pam",
            rival_share=max((1 - share_matched(cross_table(best, x)) for x in rivals), default=0),
            n_isolated=int((~coordinates.any(axis=1)).sum()),
        )

    def _tightest(self, k: int) -> list[np.ndarray]:
        """Return the best labels that k-means reaches from PAM's, and any that are about as good.

        PAM splits a large group sooner than it finds a small one, so it is asked for several
        numbers of pieces, and each answer is joined into k.
        """
        counts = [k, *(n for n in PIECE_COUNTS if k < n <= MOST_PIECES_EACH * k)]
        cuts = list(in_threads(self._cut, counts))
        pam.check_n_clusters(k, max(len(cut.flow) for cut in cuts) + 1)
        starts = [cut.joined[k][cut.pieces] for cut in cuts if k in cut.joined]
        coordinates = self.fitted.coordinates
        (best, cost), *others = kmeans(coordinates, self._weights, starts)
        centred = coordinates - np.average(coordinates, 0, self._weights)
        total = self._weights @ (centred**2).sum(axis=1)
        return [
            best,
            *(labels for labels, own in others if total - own >= AS_GOOD * (total - cost)),
        ]

    def _rule(self, labels: np.ndarray) -> Reassignment:
        coordinates = self.fitted.coordinates
        k = labels.max() + 1
        members = indicators(labels, k) * self._weights[:, None]
        centres = coordinates.T @ members / members.sum(axis=0)
        owners = np.arange(k)
        if len(np.unique(nearest := nearest_centre(coordinates, centres))) == k:
            labels = nearest
        else:  # a cluster's centre would draw no row, so every row is a centre
            centres, owners = coordinates.T.astype(float), labels
        components = self.fitted.components
        line = discriminant(components, labels)
        closeness = self.closeness_weights(indicators(labels, k))
        needed = np.full((k, k), 1 / BORDERLINE_RATIO)
        return Reassignment(centres, owners, *line, closeness, needed, *bulk(components))

    def _cut(self, n_pieces: int) -> Cut:
        """Run PAM for so many pieces, on as many axes; for fewer if too few rows are distinct."""
        if n_pieces not in self._cuts:
            points = self.fitted.coordinates[:, :n_pieces]
            rows, counts = _pam_sample(points, max(PAM_ROWS, n_pieces))
            costs = _costs(points[rows].T, counts)
            medoids = rows[pam.find_medoids(costs, min(n_pieces, len(rows)))]
            pieces = cdist(points, points[medoids], "sqeuclidean").argmin(axis=1)
            flow = self.forest.proximity.between(pieces)
            fewest = 2 if n_pieces in PIECE_COUNTS else n_pieces  # others serve only their own k
            self._cuts[n_pieces] = Cut(pieces, flow, joins(flow, fewest))
        return self._cuts[n_pieces]

    def distances(self, rows: np.ndarray) -> np.ndarray:
        """Return distances on all the axes, weighted by eigenvalue, so that k plays no part."""
        points = self.fitted.coordinates[rows] * np.maximum(self._eigenvalues, 0) ** 2
        return cdist(points, points).astype(np.float32)

    def place_fitted(self, partition: Partition) -> Placement:
        return Placement(partition.labels, self._probabilities(partition, self.fitted))

    def place(self, partition: Partition, located: Located) -> Placement:
        assert partition.reassignment
        labels = partition.reassignment.labels(located.coordinates, located.components)
        return Placement(labels, self._probabilities(partition, located))

    def _probabilities(self, partition: Partition, located: Located) -> np.ndarray:
        weights = self.closeness_weights(partition.members)
        return as_probabilities(row_by_row(located.coordinates, weights))

    def closeness_weights(self, members: np.ndarray) -> np.ndarray:
        """Return the weights that turn a row's coordinates into its proximity to each cluster.

        Its sum would favour large clusters and its mean small ones; halfway best foretold which
        rows change cluster.
        """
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


def joins(flow: np.ndarray, fewest: int) -> dict[int, np.ndarray]:
    """Join pieces two at a time, for the most retention. Return each piece's cluster, by k.

    A cluster's retention is the share of its rows' proximity that goes to its own rows.
    """
    pair = np.add.outer
    clusters = np.arange(len(flow))
    result = {}
    for n_clusters in range(len(flow), fewest - 1, -1):
        result[n_clusters] = clusters
        members = np.eye(n_clusters)[clusters]
        between = members.T @ flow @ members
        inside = between.diagonal()
        total = between.sum(axis=1)
        together = (pair(inside, inside) + 2 * between) / pair(total, total)
        gain = together - pair(inside / total, inside / total)
        np.fill_diagonal(gain, -np.inf)
        kept, absorbed = divmod(int(gain.round(9).argmax()), n_clusters)
        clusters = np.where(clusters == absorbed, kept, clusters)
        clusters -= clusters > absorbed
    return result
