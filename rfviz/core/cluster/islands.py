"""Islands: the sets of rows that valleys in the measured columns part. This is rfviz's own.

They find what the proximity blurs, which is a small group beside a large one.
"""

from collections.abc import Callable

import numpy as np
from scipy.spatial.distance import cdist

from rfviz.core.cluster.kmeans import kmeans_cells
from rfviz.core.cluster.reassignment import SHRINKAGE
from rfviz.core.cluster.valleys import FEWEST_ROWS, Valley
from rfviz.core.forest.growing import Forest
from rfviz.core.forest.mixtures import principal_loadings, project

N_AXES = 20  # principal components in which valleys are sought
FEWEST_VALUES = 12  # in a column that counts as measured
SEARCH_LEVEL = 5e-5  # many pairs of cells are tested


def measured_columns(forest: Forest) -> np.ndarray:
    """Mask the numbers with no heap at one value. A category, limit or zero is a gap by itself."""
    ordered = np.sort(forest.data.values.T, axis=1)
    result = (forest.data.n_levels == 0) & (_n_distinct(ordered) >= FEWEST_VALUES)
    tied = (ordered[:, FEWEST_ROWS:] == ordered[:, :-FEWEST_ROWS]).any(axis=1)
    for j in np.flatnonzero(result & tied):
        counts = np.unique(ordered[j], return_counts=True)[1]
        beside = np.maximum(np.append(counts[1:], 0), np.append(0, counts[:-1]))
        result[j] = (counts <= 3 * beside + FEWEST_ROWS).all()
    return result


def _n_distinct(ordered: np.ndarray) -> np.ndarray:
    return 1 + (ordered[:, 1:] > ordered[:, :-1]).sum(axis=1)


def view_of(forest: Forest, columns: np.ndarray) -> np.ndarray:
    """Return the fitted rows on the principal components of some columns."""
    table = forest.table.copy()
    n_levels = forest.data.n_levels
    loadings = forest.mixtures.loadings[:, :N_AXES]
    if not (columns.all() and loadings.size):
        loadings = principal_loadings(table, n_levels, forest.plan.shown * columns)[:, :N_AXES]
    ordered = np.sort(table.T, axis=1)
    rng = np.random.default_rng(0)
    n_distinct = _n_distinct(ordered)
    # Rounded values are spread over their step, or each step would be a valley.
    for j in np.flatnonzero((n_levels == 0) & (n_distinct > 1) & (n_distinct < len(table) / 2)):
        step = np.median(np.diff(np.unique(ordered[j])))
        table[:, j] += step * rng.uniform(-0.5, 0.5, len(table))
    return project(table, n_levels, loadings).astype(float)


def find_islands(view: np.ndarray, pieces: np.ndarray) -> np.ndarray:
    """Return each row's island. PAM's `pieces` single out a small group, but can straddle a gap."""
    if not view.shape[1]:
        return np.zeros(len(view), int)
    cells = kmeans_cells(view, pieces)
    # Again, and with each direction measured by the cells' own spread, which a gap makes small.
    within = view - _means(view, cells)[cells]
    sizes, axes = np.linalg.eigh(within.T @ within / len(within))
    points = view @ (axes / np.sqrt(sizes + SHRINKAGE * sizes.sum() / N_AXES + 1e-9) @ axes.T)
    # Cells with no hint of a valley are joined first, so that the rest have rows to judge by.
    sets = _joined(view, points, kmeans_cells(points, cells), lambda x: x.is_thinner(1))
    return _joined(view, points, sets, lambda x: x.dips(SEARCH_LEVEL))


def _means(points: np.ndarray, labels: np.ndarray) -> np.ndarray:
    return np.eye(labels.max() + 1)[labels].T @ points / np.bincount(labels)[:, None]


def _joined(
    view: np.ndarray, points: np.ndarray, labels: np.ndarray, parts: Callable[[Valley], bool]
) -> np.ndarray:
    """Join the nearest two sets of rows for as long as no valley `parts` them."""
    means = _means(points, labels)
    parted = np.eye(len(means), dtype=bool)
    distances = cdist(means, means, "sqeuclidean").round(9)
    is_joined = np.zeros(len(means), bool)
    while not parted.all():
        a, b = divmod(int(np.where(parted, np.inf, distances).argmin()), len(means))
        sets = view.compress(labels == a, 0), view.compress(labels == b, 0)
        if min(map(len, sets)) >= FEWEST_ROWS and parts(Valley(*sets)):
            parted[a, b] = parted[b, a] = True
            continue
        labels[labels == b] = a
        is_joined[b] = True
        means[a] = (labels == a) @ points / sum(map(len, sets))
        distances[a] = distances[:, a] = ((means - means[a]) ** 2).sum(axis=1).round(9)
        parted[a] = parted[:, a] = is_joined
        parted[b] = parted[:, b] = parted[a, a] = True
    return np.unique(labels, return_inverse=True)[1]
