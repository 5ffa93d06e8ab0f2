"""Moving single rows across the borders that PAM's pieces leave, by rules that fit new rows too.

The rules are k-means and linear discriminant analysis (Fisher 1936). This use is rfviz's own.
"""

from dataclasses import dataclass

import numpy as np

from rfviz.core.cluster.density_gaps import Cells
from rfviz.core.cluster.kmeans import kmeans
from rfviz.core.forest.proximity import row_by_row

MAX_ROUNDS = 20
SHRINKAGE = 0.1
UNSURE = 0.5  # a row moves only to a cluster with at least this share of its own one's proximity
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

    def predict(self, points: np.ndarray, labels: np.ndarray) -> np.ndarray:
        best = (row_by_row(points, self.slopes) + self.offsets).argmax(axis=1)
        return np.where(self.allowed[labels, best] & points.any(axis=1), best, labels)

    def applied(
        self, points: np.ndarray, labels: np.ndarray
    ) -> tuple["LinearClassifier", np.ndarray]:
        """Return this rule and its labels, or an idle rule if this would empty a cluster."""
        moved = self.predict(points, labels)
        if np.bincount(moved, minlength=len(self.offsets)).all():
            return self, moved
        return self.idle(*self.slopes.shape), labels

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
    guard: np.ndarray | None = None  # see `guarded`; without one, `by_values` has the last word

    def labels(
        self, pieces: np.ndarray, coordinates: np.ndarray, components: np.ndarray
    ) -> np.ndarray:
        labels = self.by_proximity.predict(coordinates, self.owners[pieces])
        moved = self.by_values.predict(components, labels)
        return moved if self.guard is None else guarded(labels, moved, coordinates, self.guard)

    def renumbered(self, order: np.ndarray) -> "Reassignment":
        rules = self.by_proximity.renumbered(order), self.by_values.renumbered(order)
        guard = None if self.guard is None else self.guard[:, order]
        return Reassignment(self.cells, np.argsort(order)[self.owners], *rules, guard)


def guarded(
    labels: np.ndarray, moved: np.ndarray, coordinates: np.ndarray, weights: np.ndarray
) -> np.ndarray:
    """Return the moves of the rows that the forests are unsure of, and the others' `labels`.

    The (n_axes, k) `weights` turn a row's coordinates into its proximity to each cluster.
    """
    closeness = row_by_row(coordinates, weights)
    rows = np.arange(len(labels))
    return np.where(closeness[rows, moved] >= UNSURE * closeness[rows, labels], moved, labels)


def nearest_centre(points: np.ndarray, weights: np.ndarray, labels: np.ndarray) -> LinearClassifier:
    """Fit weighted k-means from the `labels`. On spectral coordinates, that lowers a cut's cost."""
    k = labels.max() + 1
    members = np.eye(k)[kmeans(points, weights, [labels])] * weights[:, None]
    centres = points.T @ members / members.sum(axis=0)
    return LinearClassifier(centres, -(centres**2).sum(axis=0) / 2, np.ones((k, k), dtype=bool))


def discriminant(points: np.ndarray, labels: np.ndarray) -> LinearClassifier:
    """Fit a linear discriminant, and refit it to its own answers. Trees blur a slanting border."""
    n_axes = points.shape[1]
    k = labels.max() + 1
    centre = points.mean(axis=0, dtype=float)
    points = points - centre
    fitted = None
    total = points.T @ points
    for _ in range(MAX_ROUNDS if n_axes else 0):
        sizes = np.bincount(labels)
        means = points.T @ np.eye(k)[labels] / sizes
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
