"""The public `pam`: PAM on any dissimilarity matrix, with its arguments checked."""

from dataclasses import dataclass
from numbers import Integral

import numpy as np
from numpy.typing import ArrayLike

from rfviz.core.cluster.pam import break_ties, check_n_clusters, find_medoids, nearest
from rfviz.errors import InputError
from rfviz.present.wording.refusals import refusals_in_words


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
    if not isinstance(n_clusters, Integral) or n_clusters < 1:
        raise InputError(f"The number of clusters must be a whole number, not {n_clusters!r}.")
    with refusals_in_words():
        check_n_clusters(n_clusters, n_distinct=len(np.unique((matrix == 0).argmax(axis=1))))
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
    strips = (slice(start, start + 100) for start in range(0, len(matrix), 100))  # to spare memory
    if not all(np.allclose(matrix[rows], matrix[:, rows].T) for rows in strips):
        raise InputError("The dissimilarities must be symmetric.")
