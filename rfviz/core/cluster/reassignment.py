"""Moving single rows across the borders that PAM's pieces leave, by rules that fit new rows too."""

from dataclasses import dataclass

import numpy as np

from rfviz.core.cluster.density_gaps import Cells
from rfviz.core.cluster.kmeans import kmeans
from rfviz.core.forest.proximity import row_by_row

MAX_ROUNDS = 20
SHRINKAGE = 0.1
MOST_UNEQUAL = 1.7  # of two clusters' spreads; a straight border would eat into a wider fan


@dataclass(frozen=True, eq=False)
class LinearClassifier:
    """A row goes to the cluster with the highest score, if that move is allowed."""

    slopes: np.ndarray  # (n_axes, k)
    offsets: np.ndarray  # (k,)
    allowed: np.ndarray  # (k, k) from one cluster to another

    @classmethod
    def idle(cls, n_axes: int, k: int) -> "LinearClassifier":
        return cls(np.zeros((n_axes, k)), np.zeros(k), np.eye(k, dtype=bool))

    def moved(self, points: np.ndarray, labels: np.ndarray) -> np.ndarray:
        best = (row_by_row(points, self.slopes) + self.offsets).argmax(axis=1)
        return np.where(self.allowed[labels, best] & points.any(axis=1), best, labels)

    def applied(
        self, points: np.ndarray, labels: np.ndarray
    ) -> tuple["LinearClassifier", np.ndarray]:
        """This rule and its moves, or an idle one if it would empty a cluster."""
        moved, k = self.moved(points, labels), len(self.offsets)
        if np.bincount(moved, minlength=k).all():
            return self, moved
        return LinearClassifier.idle(len(self.slopes), k), labels

    def renumbered(self, order: np.ndarray) -> "LinearClassifier":
        return LinearClassifier(
            self.slopes[:, order], self.offsets[order], self.allowed[np.ix_(order, order)]
        )


@dataclass(frozen=True, eq=False)
class Reassignment:
    cells: Cells | None  # where the fitted rows lie; the pieces too, if PAM has no anchors
    owners: np.ndarray  # per piece, the cluster from which its rows start
    by_proximity: LinearClassifier  # on the spectral coordinates
    by_values: LinearClassifier  # on the principal components

    def labels(
        self, pieces: np.ndarray, coordinates: np.ndarray, components: np.ndarray
    ) -> np.ndarray:
        labels = self.by_proximity.moved(coordinates, self.owners[pieces])
        return self.by_values.moved(components, labels)

    def renumbered(self, order: np.ndarray) -> "Reassignment":
        rules = self.by_proximity.renumbered(order), self.by_values.renumbered(order)
        return Reassignment(self.cells, np.argsort(order)[self.owners], *rules)


def nearest_centre(points: np.ndarray, weights: np.ndarray, labels: np.ndarray) -> LinearClassifier:
    """Weighted k-means from the `labels`. On spectral coordinates, it lowers the cut's cost."""
    k = labels.max() + 1
    members = np.eye(k)[kmeans(points, weights, [labels])] * weights[:, None]
    centres = points.T @ members / members.sum(axis=0)
    return LinearClassifier(centres, -(centres**2).sum(axis=0) / 2, np.ones((k, k), dtype=bool))


def discriminant(points: np.ndarray, labels: np.ndarray) -> LinearClassifier:
    """Linear discriminant analysis, refitted to its own answers. Trees blur a slanting border."""
    n_axes, k = points.shape[1], labels.max() + 1
    centre = points.mean(axis=0, dtype=float)
    points, fitted = points - centre, None
    total = points.T @ points
    for _ in range(MAX_ROUNDS if n_axes else 0):
        members, sizes = np.eye(k)[labels], np.bincount(labels)
        means = points.T @ members / sizes
        spread = (1 - SHRINKAGE) * (total - means * sizes @ means.T) / len(points)
        spread += np.eye(n_axes) * (SHRINKAGE * np.trace(spread) / n_axes + 1e-9)
        slopes = np.linalg.solve(spread, means)
        offsets = np.log(sizes) - (means * slopes).sum(axis=0) / 2
        moved = (points @ slopes + offsets).argmax(axis=1)
        if not np.bincount(moved, minlength=k).all():
            break
        fitted = slopes, offsets, moved
        if np.array_equal(moved, labels):
            break
        labels = moved
    if fitted is None:
        return LinearClassifier.idle(n_axes, k)
    slopes, offsets, labels = fitted
    scores = points @ slopes
    across = np.array([(scores - scores[:, [i]])[labels == i].std(axis=0) for i in range(k)]) + 1e-6
    alike = np.maximum(across, across.T) < MOST_UNEQUAL * np.minimum(across, across.T)
    return LinearClassifier(slopes, offsets - centre @ slopes, alike)
