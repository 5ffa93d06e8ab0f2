"""Is there a real gap between two sets of rows, or only a cut through one cloud?

The two are seen along the line that best tells them apart. A gap is a valley in the counts there.
This is rfviz's own.
"""

from dataclasses import dataclass

import numpy as np
from scipy.spatial.distance import cdist

from rfviz.core.cluster.kmeans import kmeans_cells
from rfviz.core.forest.growing import Forest
from rfviz.core.forest.mixtures import principal_loadings, project

N_AXES = 20  # principal components in which gaps are sought
N_FOLDS = 4  # each is placed on the line that the others give
SHRINKAGE = 0.1  # of the cells' covariance, towards a sphere
SMALL_SAMPLE_PENALTY = 45  # over the rows: what a search of a small table adds to a score by luck
REACH = 1.5  # times the farthest that a fitted row lies from its cell
FEWEST_ROWS = 10  # fewer are outliers, not a group
FEWEST_VALUES = 12  # in a column that counts as measured
BINS = 12  # between the two means
WINDOWS = (2, 3, 4)  # bins in a peak or a valley
# Gap scores, in standard errors.
TRACE = 1.5
FAINT = 2.5  # another seed could find it clear
CLEAR = 3.5
PLAIN = 4.5
DEEP = 0.35  # of the lower peak; however many rows prove a shallower valley, it is not clear
SHALLOWEST = 0.6  # of the lower peak, to be a valley at all
# The halves of one even cloud lie this many of their SDs apart. What is beyond it counts too,
# since a small, remote group has too few rows to prove its valley by counts alone.
HALVES_APART = 3.5
FARTHEST = 6.5  # SDs, beyond which the score rises no more
SCORE_PER_SD = 1.5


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


def view_of(forest: Forest, columns: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Return the fitted rows on the principal components of some columns, and those loadings."""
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
    return project(table, n_levels, loadings).astype(float), loadings


@dataclass(frozen=True, eq=False)
class Cells:
    """Small regions of the measured columns, each around a centre."""

    loadings: np.ndarray
    centres: np.ndarray  # (n_cells, n_axes)
    reach: float = 0.0

    def of(self, table: np.ndarray, n_levels: np.ndarray) -> np.ndarray:
        """Return each row's cell, or -1 if it is beyond the reach of all."""
        distances = self.distances(table, n_levels)
        return np.where(distances.min(axis=1) <= self.reach, distances.argmin(axis=1), -1)

    def distances(self, table: np.ndarray, n_levels: np.ndarray) -> np.ndarray:
        return cdist(project(table, n_levels, self.loadings), self.centres)


class DensityGaps:
    """The fitted rows in the measured columns, and the islands that gaps leave there."""

    def __init__(self, forest: Forest, pieces: np.ndarray) -> None:
        """Start from PAM's `pieces`, which single out a small group but can straddle a gap."""
        self.measured = measured_columns(forest)
        self.view, loadings = view_of(forest, self.measured)
        start = kmeans_cells(self.view, pieces * bool(loadings.size))
        # Again, and with each direction measured by the cells' own spread, which a gap makes small.
        within = self.view - _means(self.view, start)[start]
        sizes, axes = np.linalg.eigh(within.T @ within / len(within))
        turn = axes / np.sqrt(sizes + SHRINKAGE * sizes.sum() / N_AXES + 1e-9) @ axes.T
        points = self.view @ turn
        loadings = (loadings @ turn).astype(np.float32)
        cells = Cells(loadings, _means(points, kmeans_cells(points, start)))
        distances = cells.distances(forest.table, forest.data.n_levels)
        held, self.cell_of_row = np.unique(distances.argmin(axis=1), return_inverse=True)
        self.cells = Cells(loadings, cells.centres[held], REACH * distances.min(axis=1).max())
        # Cells with no hint of a valley are joined first, so that the rest have rows to judge by.
        owners = np.arange(len(held))
        self.islands = {}  # by the gap score that parts them, each cell's island
        for clear in (TRACE, FAINT, CLEAR, PLAIN):
            needed = clear + SMALL_SAMPLE_PENALTY / len(points)
            owners = _islands(self.view, points, owners[self.cell_of_row], needed)[owners]
            self.islands[clear] = owners


def _means(points: np.ndarray, labels: np.ndarray) -> np.ndarray:
    return np.eye(labels.max() + 1)[labels].T @ points / np.bincount(labels)[:, None]


def gap_score(first: np.ndarray, second: np.ndarray) -> float:
    """Score the valley between two sets of points, in standard errors; `CLEAR` or more is a gap."""
    if min(len(first), len(second)) < FEWEST_ROWS or not first.shape[1]:
        return 0.0
    first, second = _along_discriminant(first, second)
    start = first.mean()
    length = second.mean() - start
    if length < 1e-9:
        return 0.0
    first, second = (first - start) / length, (second - start) / length
    bins = np.floor(np.concatenate([first, second]) * BINS + BINS // 2)
    counts = np.bincount(bins[(bins >= 0) & (bins < 2 * BINS)].astype(int), minlength=2 * BINS)
    depth = max(_depth(np.convolve(counts, np.ones(width), "valid"), width) for width in WINDOWS)
    apart = min(1 / max(first.std(), second.std(), 1e-9), FARTHEST)
    return depth and depth + SCORE_PER_SD * max(0, apart - HALVES_APART)


def _along_discriminant(*sets: np.ndarray) -> list[np.ndarray]:
    """Project two sets on Fisher's discriminant, on which their means are at 0 and 1.

    With few rows per axis, a line fitted to any two sets parts them, so each fold of the rows is
    placed on the line of the other folds.
    """
    sizes, (origins, ends), scatters = zip(*map(_without_each_fold, sets), strict=True)
    n_rows = np.add(*sizes)[:, None, None]
    spreads = np.add(*scatters) / n_rows
    ridges = 2 * np.trace(spreads, axis1=1, axis2=2)[:, None, None] / n_rows + 1e-9
    steps = (ends - origins)[:, :, None]
    lines = np.linalg.solve(spreads + ridges * np.eye(origins.shape[1]), steps)
    lines = (lines / np.maximum(steps.mT @ lines, 1e-9))[:, :, 0]
    folds = (np.arange(len(points)) % N_FOLDS for points in sets)
    return [
        np.einsum("ia,ia->i", points - origins[fold], lines[fold])
        for points, fold in zip(sets, folds, strict=True)
    ]


def _without_each_fold(points: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Return, per fold left out, the other rows' number, mean, and scatter matrix."""
    n_rows, n_axes = points.shape
    centre = points.mean(axis=0, dtype=float)
    padded = np.zeros((n_rows + -n_rows % N_FOLDS, n_axes))
    padded[:n_rows] = points - centre
    folds = padded.reshape(-1, N_FOLDS, n_axes).swapaxes(0, 1)
    sizes = n_rows - (n_rows - np.arange(N_FOLDS) + N_FOLDS - 1) // N_FOLDS
    shifts = -folds.sum(axis=1) / sizes[:, None]
    squares = folds.mT @ folds
    about_mean = squares.sum(axis=0) - squares - np.einsum("f,fa,fb->fab", sizes, shifts, shifts)
    return sizes, centre + shifts, about_mean


def _depth(counts: np.ndarray, width: int) -> float:
    """Return the depth of the best valley under the lower of its two peaks, in standard errors."""
    left, right = np.maximum.accumulate(counts), np.maximum.accumulate(counts[::-1])[::-1]
    valleys = counts[width:-width]
    peaks = np.minimum(left[: -2 * width], right[2 * width :])
    errors = np.sqrt(2 * peaks + 0.75) - np.sqrt(2 * valleys + 0.75)
    shares = (valleys + 0.01) / (peaks + 0.01)
    depths = np.minimum(errors, CLEAR * np.log(shares) / np.log(DEEP))
    return float(depths[shares <= SHALLOWEST].max(initial=0))


def _islands(view: np.ndarray, points: np.ndarray, cells: np.ndarray, clear: float) -> np.ndarray:
    """Return each cell's island, after joining the nearest two for as long as no gap parts them."""
    owners = np.arange(cells.max() + 1)
    labels = cells.copy()
    means = _means(points, cells)
    parted = np.eye(len(owners), dtype=bool)
    while not parted.all():
        distances = ((means[:, None] - means) ** 2).sum(axis=2).round(9)
        a, b = divmod(int(np.where(parted, np.inf, distances).argmin()), len(means))
        if gap_score(view[labels == a], view[labels == b]) >= clear:
            parted[a, b] = parted[b, a] = True
            continue
        owners[owners == b] = labels[labels == b] = a
        means[a] = points[labels == a].mean(axis=0)
        others = owners[owners != a]
        parted[b] = parted[:, b] = True
        parted[a, others] = parted[others, a] = False
    return np.unique(owners, return_inverse=True)[1]
