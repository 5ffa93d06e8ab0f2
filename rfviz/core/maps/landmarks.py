"""The main map: multidimensional scaling of where two steps by proximity lead from each row.

Most pairs of rows never share a leaf, so the proximity itself says only that they are far apart.
Two steps also tell near groups from remote ones. This is rfviz's own; the scaling is SMACOF
(de Leeuw 1977).
"""

from dataclasses import dataclass

import numpy as np

from rfviz.core import progress
from rfviz.core.cluster.refined import RefinedSpace
from rfviz.core.compiled import FloatTable, kernel
from rfviz.core.eigen import leading_of
from rfviz.core.maps.layout import Map
from rfviz.core.parallel import in_threads
from rfviz.core.scaling import sample_by_cluster

N_LANDMARKS = 400
ROUNDS = 60  # of SMACOF for the landmarks
PLACING_ROUNDS = 12  # and for each row among them
SHARPNESS = 30  # of the weights by which a row starts among its nearest landmarks
ROWS_AT_ONCE = 1_000


@dataclass(frozen=True, eq=False)
class Landmarks:
    """A sample of the fitted rows, laid out together. Every row is then placed among them."""

    space: RefinedSpace
    rows: np.ndarray
    points: np.ndarray  # (n_landmarks, 3)

    @classmethod
    def of(cls, spectral: RefinedSpace) -> "Landmarks":
        # From every piece, so that a small group has some.
        rows = sample_by_cluster(spectral.finest.pieces, N_LANDMARKS, np.random.default_rng(0))
        roots = np.sqrt(spectral.walk(spectral.fitted.coordinates[rows], rows))
        centred = (roots - roots.mean(axis=0)).astype(float)
        values, vectors = leading_of(centred @ centred.T, 3, "Drawing the map")
        points = np.zeros((len(rows), 3))
        points[:, : len(values)] = vectors * np.sqrt(np.maximum(values, 0))
        distances = _hellinger(roots, roots)
        for n_axes in (2, 3):
            for _ in range(ROUNDS):
                points = _relaxed(distances, points, points, n_axes, 1)
        return cls(spectral, rows, points)

    def positions(self, coordinates: np.ndarray) -> np.ndarray:
        """Return the places on the map of rows with these spectral coordinates."""
        space = self.space
        roots = np.sqrt(space.walk(space.fitted.coordinates[self.rows], self.rows))

        def place(start: int) -> np.ndarray:
            chances = space.walk(coordinates[start : start + ROWS_AT_ONCE], self.rows)
            distances = _hellinger(np.sqrt(chances), roots)
            nearness = np.exp(SHARPNESS * (distances.min(axis=1, keepdims=True) - distances))
            points = nearness @ self.points / nearness.sum(axis=1, keepdims=True)
            for n_axes in (2, 3):
                points = _relaxed(distances, points, self.points, n_axes, PLACING_ROUNDS)
            return points

        starts = range(0, len(coordinates), ROWS_AT_ONCE)
        return np.concatenate(progress.each("Drawing the map", place, starts, in_threads))

    def map(self) -> Map:
        forest = self.space.forest
        points = self.positions(self.space.fitted.coordinates)
        twins = forest.proximity.twins(forest.proximity.leaves)  # rounding leaves them a hair apart
        return Map("MDS", forest.fitted, points[twins], np.empty(0))


def _hellinger(roots: np.ndarray, others: np.ndarray) -> np.ndarray:
    return np.sqrt(np.maximum(2 - 2 * roots @ others.T, 0))


@kernel
def _relaxed(
    distances: FloatTable, points: FloatTable, others: FloatTable, n_axes: int, n_rounds: int
) -> np.ndarray:
    """Return the points after steps of SMACOF towards the `distances` from the `others`.

    With three axes only the third moves, so that the flat map is the solid one seen from above.
    """
    result = points.copy()
    depth = np.float32(n_axes == 3)
    xs, ys, zs = others[:, 0].copy(), others[:, 1].copy(), others[:, 2] * depth
    pushes = np.empty(len(others), np.float32)
    for i in range(len(points)):
        for _ in range(n_rounds):
            x, y, z = result[i, 0], result[i, 1], result[i, 2] * depth
            for j in range(len(others)):
                apart = np.sqrt((x - xs[j]) ** 2 + (y - ys[j]) ** 2 + (z - zs[j]) ** 2)
                pushes[j] = distances[i, j] / (apart + np.float32(1e-3))
            to_x = to_y = to_z = np.float32(0)
            for j in range(len(others)):
                to_x += xs[j] + pushes[j] * (x - xs[j])
                to_y += ys[j] + pushes[j] * (y - ys[j])
                to_z += zs[j] + pushes[j] * (z - zs[j])
            if n_axes == 3:
                result[i, 2] = to_z / len(others)
            else:
                result[i, 0], result[i, 1] = to_x / len(others), to_y / len(others)
    return result
