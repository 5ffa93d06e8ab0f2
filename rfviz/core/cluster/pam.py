"""Partitioning around medoids (Kaufman and Rousseeuw 1987): BUILD, then the best SWAP each round.

The swaps are priced as in FastPAM1 (Schubert and Rousseeuw 2019). The rule for ties is rfviz's own.
"""

from collections.abc import Callable, Iterable
from typing import Any

import numpy as np

from rfviz.core import progress
from rfviz.core.compiled import Doubles, Integers, Matrix, kernel
from rfviz.core.errors import TooFewRowsError
from rfviz.core.parallel import in_threads

CANDIDATES_PER_TASK = 1_024
LEAST_GAIN = 1e-12  # of the total: above rounding, which could make the search go round in circles
Affinity = Callable[[np.ndarray], np.ndarray]  # (n, k) memberships to (n, k) closeness


def check_n_clusters(n_clusters: int, n_distinct: int) -> None:
    if n_clusters >= n_distinct:
        raise TooFewRowsError(n_distinct, n_clusters)


def _for_all_candidates(
    function: Callable[..., np.ndarray], matrix: np.ndarray, *arguments: Any
) -> np.ndarray:
    """Run a kernel for all candidate medoids, sharing a large matrix's columns among threads."""

    def block(start: int) -> np.ndarray:
        return function(matrix, start, min(start + CANDIDATES_PER_TASK, len(matrix)), *arguments)

    parts = in_threads(block, range(0, len(matrix), CANDIDATES_PER_TASK))
    return np.concatenate(list(parts), axis=-1)


def find_medoids(matrix: np.ndarray, n_clusters: int) -> np.ndarray:
    """Run BUILD and SWAP. `matrix[i, j]` is the cost of row `i` if row `j` is its medoid."""
    matrix = np.ascontiguousarray(matrix)
    return swap(matrix, build(matrix, n_clusters))


def build(matrix: np.ndarray, n_clusters: int, start: Iterable[int] = ()) -> np.ndarray:
    """Add medoids to `start` one at a time, each lowering the total most."""
    medoids = list(start)
    best = matrix[:, medoids].min(axis=1, initial=np.inf)
    while len(medoids) < n_clusters:
        progress.report("Choosing medoids", len(medoids) / n_clusters)
        totals = _for_all_candidates(_totals_with, matrix, best)
        totals[best == 0] = np.inf  # a medoid, or the twin of one
        medoids.append(int(totals.argmin()))
        best = np.minimum(best, matrix[:, medoids[-1]])
    return np.array(medoids)


@kernel
def _totals_with(matrix: Matrix, start: int, stop: int, best: Doubles) -> np.ndarray:
    """Return the total cost if each candidate from `start` to `stop` were added."""
    totals = np.zeros(stop - start)
    for i in range(len(matrix)):
        costs = matrix[i, start:stop]
        present = best[i]
        for j in range(len(costs)):
            totals[j] += min(costs[j], present)
    return totals


def swap(matrix: np.ndarray, medoids: np.ndarray) -> np.ndarray:
    """Make the best exchange of a medoid for another row, until none helps."""
    medoids = medoids.copy()
    while len(medoids) > 1:
        progress.report("Improving medoids")
        costs = matrix[:, medoids]
        first, second = np.partition(costs, 1, axis=1)[:, :2].T
        changes = _for_all_candidates(
            _changes, matrix, costs.argmin(axis=1), first, second, len(medoids)
        ).T
        changes[first == 0] = np.inf
        row, slot = np.unravel_index(changes.argmin(), changes.shape)
        if changes[row, slot] >= -LEAST_GAIN * first.sum(dtype=float):
            break
        medoids[slot] = row
    return np.sort(medoids)


@kernel
def _changes(
    matrix: Matrix, start: int, stop: int, slots: Integers, first: Doubles, second: Doubles, k: int
) -> np.ndarray:
    """Return the (k, n_candidates) changes of the total if a medoid makes way for a candidate.

    Any row may move to the candidate; only the rows of the medoid that goes must otherwise fall
    back on their second.
    """
    shared = np.zeros(stop - start)
    changes = np.zeros((k, stop - start))
    for i in range(len(matrix)):
        costs = matrix[i, start:stop]
        if_gone = changes[slots[i]]
        nearest = first[i]
        fallback = second[i]
        for j in range(len(costs)):
            staying = min(costs[j], nearest)
            shared[j] += staying - nearest
            if_gone[j] += min(costs[j], fallback) - staying
    for slot in range(k):
        for j in range(len(shared)):
            changes[slot, j] += shared[j]
    return changes


def nearest(distances: np.ndarray) -> np.ndarray:
    """Return an (n_rows, k) mask of each row's nearest medoids; more than one in a tie."""
    return distances == distances.min(axis=1, keepdims=True)


def narrow(candidates: np.ndarray, closeness: np.ndarray) -> np.ndarray:
    """Keep, of each row's candidates, those to which it is closest."""
    return nearest(np.where(candidates, -closeness, np.inf))


def mean_weights(members: np.ndarray) -> np.ndarray:
    """Return (n_rows, k) weights that average over each cluster's members."""
    return (members / np.maximum(members.sum(axis=0), 1)).astype(np.float32)


def break_ties(candidates: np.ndarray, *affinities: Affinity) -> tuple[np.ndarray, np.ndarray]:
    """Settle ties by closeness to the rows already placed; a later affinity is a last resort.

    Returns the labels, and which affinity settled each row (-1 if it was never tied). A row that
    is equally close by every measure joins the largest of its candidates.
    """
    settled_by = np.where(candidates.sum(axis=1) > 1, len(affinities), -1)
    for level, affinity in enumerate(affinities):
        while (tied := candidates.sum(axis=1) > 1).any():
            candidates = narrow(candidates, affinity(mean_weights(candidates & ~tied[:, None])))
            settled = tied & (candidates.sum(axis=1) == 1)
            settled_by[settled] = level
            if not settled.any():
                break
    sizes = candidates[candidates.sum(axis=1) == 1].sum(axis=0)
    return np.where(candidates, sizes, -1).argmax(axis=1), settled_by
