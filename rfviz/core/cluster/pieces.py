"""Cutting points into pieces with PAM, and joining pieces into clusters. This is rfviz's own."""

import numpy as np

from rfviz.core.cluster import pam
from rfviz.core.compiled import Floats, FloatTable, kernel
from rfviz.core.forest.proximity import digests

PAM_ROWS = 1_000
FULL_SIZE = 5  # a cluster with fewer rows earns only part of its retention


def medoids_of(points: np.ndarray, n_pieces: int) -> np.ndarray:
    """Return the medoids of so many pieces, or of fewer if too few points are distinct."""
    rows, counts = _pam_sample(points, max(PAM_ROWS, n_pieces))
    return rows[pam.find_medoids(_costs(points[rows].T, counts), min(n_pieces, len(rows)))]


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
        inside, total = between.diagonal(), between.sum(axis=1)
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
