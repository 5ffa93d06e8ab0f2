"""The rule that gives any row, fitted or new, its refined cluster.

A row joins the nearest centre. If the forests are unsure of it, a linear discriminant (Fisher 1936)
has the last word, since trees blur a slanting border. This use is rfviz's own.
"""

from dataclasses import dataclass, replace

import numpy as np
from scipy.spatial import KDTree

from rfviz.core.cluster.kmeans import MAX_ROUNDS
from rfviz.core.forest.proximity import row_by_row

SHRINKAGE = 0.1  # of a covariance, towards a sphere
BORDERLINE_RATIO = 1.5  # the row's own cluster is less than this many times as likely as another
FAR_OUT = 2  # times the reach of 99% of the rows; a straight border says nothing so far out
NEVER = 1e30  # a share that no row has


@dataclass(frozen=True, eq=False)
class Reassignment:
    centres: np.ndarray  # (n_axes, n_centres) on the leading spectral coordinates
    owners: np.ndarray  # per centre, its cluster
    slopes: np.ndarray  # (n_components, k) of the discriminant, on the principal components
    offsets: np.ndarray  # (k,)
    closeness: np.ndarray  # (n_vectors, k) from coordinates to the proximity to each cluster
    needed: np.ndarray  # (k, k) the share of that, for a move from one cluster to another
    middle: np.ndarray  # (n_components,) of the fitted rows
    reach: float  # from there, beyond which no row moves

    def labels(self, coordinates: np.ndarray, components: np.ndarray) -> np.ndarray:
        labels = self.owners[nearest_centre(coordinates, self.centres)]
        moved = (row_by_row(components, self.slopes) + self.offsets).argmax(axis=1)
        closeness = np.maximum(row_by_row(coordinates, self.closeness), 1e-12)
        rows = np.arange(len(labels))
        shares = closeness[rows, moved] / closeness[rows, labels]
        is_near = np.linalg.norm(components - self.middle, axis=1) <= self.reach
        return np.where(is_near & (shares >= self.needed[labels, moved]), moved, labels)

    @property
    def moves_rows(self) -> bool:
        return bool((self.needed[~np.eye(len(self.needed), dtype=bool)] < NEVER).any())

    def without_moves(self) -> "Reassignment":
        return replace(self, needed=np.full_like(self.needed, NEVER))

    def renumbered(self, order: np.ndarray) -> "Reassignment":
        return replace(
            self,
            owners=np.argsort(order)[self.owners],
            slopes=self.slopes[:, order],
            offsets=self.offsets[order],
            closeness=self.closeness[:, order],
            needed=self.needed[np.ix_(order, order)],
        )


def nearest_centre(coordinates: np.ndarray, centres: np.ndarray) -> np.ndarray:
    return KDTree(centres.T).query(coordinates[:, : len(centres)])[1]


def bulk(points: np.ndarray) -> tuple[np.ndarray, float]:
    """Return the points' middle, and the distance from it beyond which one is far out."""
    middle = points.mean(axis=0, dtype=float)
    return middle, FAR_OUT * float(np.quantile(np.linalg.norm(points - middle, axis=1), 0.99))


def discriminant(points: np.ndarray, labels: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Return the slopes and offsets of a linear discriminant, refitted to its own answers."""
    n_axes = points.shape[1]
    k = labels.max() + 1
    centre = points.mean(axis=0, dtype=float)
    points = points - centre
    total = points.T @ points
    for _ in range(MAX_ROUNDS):
        sizes = np.bincount(labels)
        means = points.T @ np.eye(k)[labels] / sizes
        spread = (1 - SHRINKAGE) * (total - means * sizes @ means.T) / len(points)
        spread += np.eye(n_axes) * (SHRINKAGE * np.trace(spread) / max(n_axes, 1) + 1e-9)
        slopes = np.linalg.solve(spread, means)
        offsets = np.log(sizes) - (means * slopes).sum(axis=0) / 2
        moved = (points @ slopes + offsets).argmax(axis=1)
        if np.array_equal(moved, labels) or not np.bincount(moved, minlength=k).all():
            break
        labels = moved
    return slopes, offsets - centre @ slopes
