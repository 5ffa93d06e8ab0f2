"""Partitioning around medoids (Kaufman and Rousseeuw): BUILD, then the best SWAP each round."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from functools import partial
from numbers import Integral

import numpy as np
from numpy.typing import ArrayLike

from rfviz import progress
from rfviz.errors import InputError
from rfviz.parallel import in_parallel

CELLS_PER_BLOCK = 60_000  # so that a block's working arrays stay in the processor's cache
BLOCKS_PER_TASK = 40
TIED_WITHIN = 1e-5
Affinity = Callable[[np.ndarray], np.ndarray]  # (n, k) memberships to (n, k) closeness


@dataclass(frozen=True, eq=False)
class Medoids:
    """The result of `pam`."""

    medoids: np.ndarray  # (n_clusters,) row positions, ascending
    labels: np.ndarray  # (n_rows,) counted from 0
    cost: float  # total dissimilarity of the rows to their medoids
    tied: np.ndarray  # (n_rows,) whether the row had more than one nearest medoid


def pam(dissimilarity: ArrayLike, n_clusters: int) -> Medoids:
    """Choose the rows to which all rows are, in total, least dissimilar.

    Parameters
    ----------
    dissimilarity : array-like of shape (n_rows, n_rows)
        Symmetric, finite and not negative, with a zero diagonal.
    n_clusters : int
        From 1 to one less than the number of distinct rows.

    Returns
    -------
    Medoids
        With ``medoids``, ``labels``, ``cost`` and ``tied``. A row equally near to several medoids
        joins the cluster whose members it is least dissimilar to on average.

    Examples
    --------
    >>> points = np.array([0, 1, 2, 10, 11, 12])
    >>> pam(np.abs(points[:, None] - points), 2).medoids
    array([1, 4])
    """
    matrix = np.asarray(dissimilarity)
    matrix = matrix if matrix.dtype == np.float32 else matrix.astype(float)
    _check_matrix(matrix)
    n_distinct = len(np.unique((matrix == 0).argmax(axis=1)))
    check_n_clusters(n_clusters, n_distinct)
    medoids = find_medoids(matrix, n_clusters)
    candidates = nearest(matrix[:, medoids])
    labels = break_ties(candidates, lambda members: -(matrix @ members))[0]
    cost = matrix[:, medoids].min(axis=1).sum(dtype=float)
    return Medoids(medoids, labels, float(cost), candidates.sum(axis=1) > 1)


def _check_matrix(matrix: np.ndarray) -> None:
    if matrix.ndim != 2 or matrix.shape[0] != matrix.shape[1] or not matrix.size:
        raise InputError(f"The dissimilarities must be a square matrix, not {matrix.shape}.")
    if not np.isfinite(matrix).all() or matrix.min() < 0 or matrix.diagonal().any():
        raise InputError("Dissimilarities must be finite and not negative, with a zero diagonal.")
    if not all(np.allclose(block, matrix[:, rows].T) for rows, block in _blocks(matrix)):
        raise InputError("The dissimilarities must be symmetric.")


def check_n_clusters(n_clusters: int, n_distinct: int) -> None:
    if not isinstance(n_clusters, Integral) or n_clusters < 1:
        raise InputError(f"The number of clusters must be a whole number, not {n_clusters!r}.")
    if n_clusters >= n_distinct:
        advice = f"Ask for at most {n_distinct - 1:,}, or load" if n_distinct > 2 else "Load"
        raise InputError(
            f"{n_distinct:,} distinct rows are too few for {n_clusters:,} clusters. "
            f"{advice} more varied rows or columns."
        )


def _blocks(matrix: np.ndarray) -> Iterator[tuple[slice, np.ndarray]]:
    size = max(1, CELLS_PER_BLOCK // len(matrix))
    for start in range(0, len(matrix), size):
        yield slice(start, start + size), matrix[start : start + size]


def _by_block(function: Callable[[np.ndarray], np.ndarray], matrix: np.ndarray) -> np.ndarray:
    """Large matrices are shared among the threads."""
    blocks = [block for _, block in _blocks(matrix)]
    return np.concatenate(list(in_parallel(function, blocks, BLOCKS_PER_TASK, here=True)))


def find_medoids(matrix: np.ndarray, n_clusters: int) -> np.ndarray:
    return swap(matrix, build(matrix, n_clusters))


def build(matrix: np.ndarray, n_clusters: int, start: Iterable[int] = ()) -> np.ndarray:
    """Add medoids to `start` one at a time, each lowering the total most."""
    medoids = list(start)
    best = matrix[medoids].min(axis=0, initial=np.inf)
    while len(medoids) < n_clusters:
        progress.report("Choosing medoids", len(medoids) / n_clusters)
        totals = _by_block(partial(_totals_with, best), matrix)
        totals[best == 0] = np.inf  # a medoid, or the twin of one
        medoids.append(int(totals.argmin()))
        best = np.minimum(best, matrix[medoids[-1]])
    return np.array(medoids)


def _totals_with(best: np.ndarray, candidates: np.ndarray) -> np.ndarray:
    return np.minimum(candidates, best).sum(axis=1, dtype=float)


def _changes(
    first: np.ndarray, second: np.ndarray, members: np.ndarray, candidates: np.ndarray
) -> np.ndarray:
    """Of the total, for all k exchanges of each candidate.

    Any row may move to the candidate; only the rows of the medoid that goes must otherwise fall
    back on their second. Differences are summed, not totals, which float32 would blur.
    """
    staying = np.minimum(candidates, first)
    extra = np.minimum(candidates, second)
    extra -= staying
    staying -= first
    return extra @ members + staying.sum(axis=1, keepdims=True)


def swap(matrix: np.ndarray, medoids: np.ndarray) -> np.ndarray:
    """Make the best exchange of a medoid for another row, until none helps."""
    medoids = medoids.copy()
    while len(medoids) > 1:
        progress.report("Improving medoids")
        distances = matrix[medoids]
        members = np.eye(len(medoids), dtype=matrix.dtype)[distances.argmin(axis=0)]
        first, second = np.partition(distances, 1, axis=0)[:2]
        changes = _by_block(partial(_changes, first, second, members), matrix)
        changes[first == 0] = np.inf
        # The first of the best, since BLAS rounds equal changes by their place and the processor.
        best = changes <= changes.min() + TIED_WITHIN * abs(changes.min())
        row, slot = np.unravel_index(best.argmax(), changes.shape)
        # Checked exactly, so that rounding cannot make the search go round in circles.
        exchanged = np.append(np.delete(medoids, slot), row)
        if matrix[exchanged].min(axis=0).sum(dtype=float) >= first.sum(dtype=float) * (1 - 1e-14):
            break
        medoids[slot] = row
    return np.sort(medoids)


def nearest(distances: np.ndarray) -> np.ndarray:
    """(n_rows, k) True for each row's nearest medoids; more than one in a tie."""
    return distances == distances.min(axis=1, keepdims=True)


def narrow(candidates: np.ndarray, closeness: np.ndarray) -> np.ndarray:
    """Of each row's candidates, those to which it is closest."""
    return nearest(np.where(candidates, -closeness, np.inf))


def mean_weights(members: np.ndarray) -> np.ndarray:
    """(n_rows, k) weights that average over each cluster's members."""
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
