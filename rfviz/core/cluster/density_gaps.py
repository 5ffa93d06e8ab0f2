"""Is there a real gap between two sets of rows, or only a cut through one cloud?

The two are seen along the line that best tells them apart. A gap is a valley in the counts there.
"""

from dataclasses import dataclass

import numpy as np
from scipy.spatial.distance import cdist

from rfviz.core.cluster.kmeans import kmeans_cells
from rfviz.core.forest.growing import Forest
from rfviz.core.forest.mixtures import principal_loadings, project

N_AXES, N_FOLDS, SHRINKAGE = 20, 4, 0.1
SMALL_SAMPLE_PENALTY = (
    45  # over the rows: what a search of so small a table can add to a gap score by chance
)
REACH = 1.5  # times the farthest that a fitted row lies from its cell
FEWEST_ROWS = 10  # fewer are outliers, not a group
FEWEST_VALUES = 12  # in a column that counts as measured
BINS, WINDOWS = 12, (2, 3, 4)  # between the two means, and in a peak or a valley
# A valley's gap score, in standard errors. A faint gap is one that another seed could find clear.
TRACE, FAINT, CLEAR, PLAIN = 1.5, 2.5, 3.5, 4.5
DEEP = 0.35  # of the lower peak; however many rows prove a shallower valley, it is not clear
SHALLOWEST = 0.6
# The halves of one even cloud lie this many of their SDs apart. What is beyond it counts too,
# since a small, remote group has too few rows to prove its valley by counts alone.
HALVES_APART, FARTHEST, PER_SD = 3.5, 6.5, 1.5


def measured_columns(forest: Forest) -> np.ndarray:
    """Numbers with no heap at one value. Any category, limit or zero would make a gap by itself."""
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
    """The fitted rows on the principal components of some columns, and those loadings."""
    table, n_levels = forest.table.copy(), forest.data.n_levels
    loadings = forest.mixtures.loadings[:, :N_AXES]
    if not (columns.all() and loadings.size):
        loadings = principal_loadings(table, n_levels, forest.plan.shown * columns)[:, :N_AXES]
    ordered, rng = np.sort(table.T, axis=1), np.random.default_rng(0)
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
        """Each row's cell, or -1 if it is beyond the reach of all."""
        distances = self.distances(table, n_levels)
        return np.where(distances.min(axis=1) <= self.reach, distances.argmin(axis=1), -1)

    def distances(self, table: np.ndarray, n_levels: np.ndarray) -> np.ndarray:
        return cdist(project(table, n_levels, self.loadings), self.centres)


class DensityGaps:
    """The fitted rows in the measured columns, and the islands that gaps leave there."""

    def __init__(self, forest: Forest, pieces: np.ndarray) -> None:
        """The forests' `pieces` single out a small group, but can straddle a gap in one column."""
        self.measured = measured_columns(forest)
        self.view, loadings = view_of(forest, self.measured)
        table, n_levels = forest.table, forest.data.n_levels
        start = kmeans_cells(self.view, pieces * bool(loadings.size))
        # Again, and with each direction measured by the cells' own spread, which a gap makes small.
        within = self.view - _means(self.view, start)[start]
        sizes, axes = np.linalg.eigh(within.T @ within / len(within))
        turn = axes / np.sqrt(sizes + SHRINKAGE * sizes.sum() / N_AXES + 1e-9) @ axes.T
        points, loadings = self.view @ turn, (loadings @ turn).astype(np.float32)
        found = Cells(loadings, _means(points, kmeans_cells(points, start)))
        distances = found.distances(table, n_levels)
        held, self.cell_of_row = np.unique(distances.argmin(axis=1), return_inverse=True)
        self.cells = Cells(loadings, found.centres[held], REACH * distances.min(axis=1).max())
        # Cells with no hint of a valley are joined first, so that the rest have rows to judge by.
        owners, self.islands = np.arange(len(held)), {}
        for clear in (TRACE, FAINT, CLEAR, PLAIN):
            joined = _islands(
                self.view,
                points,
                owners[self.cell_of_row],
                clear + SMALL_SAMPLE_PENALTY / len(table),
            )
            owners = self.islands[clear] = joined[owners]


def _means(points: np.ndarray, labels: np.ndarray) -> np.ndarray:
    return np.eye(labels.max() + 1)[labels].T @ points / np.bincount(labels)[:, None]


def gap_score(first: np.ndarray, second: np.ndarray) -> float:
    """From `CLEAR` up, a gap lies between these two sets of points."""
    if min(len(first), len(second)) < FEWEST_ROWS or not first.shape[1]:
        return 0.0
    ours, theirs = _along_discriminant(first, second)
    start, length = ours.mean(), theirs.mean() - ours.mean()
    if length < 1e-9:
        return 0.0
    ours, theirs = (ours - start) / length, (theirs - start) / length
    bins = np.floor(np.concatenate([ours, theirs]) * BINS + BINS // 2)
    counts = np.bincount(bins[(bins >= 0) & (bins < 2 * BINS)].astype(int), minlength=2 * BINS)
    depth = max(_depth(np.convolve(counts, np.ones(width), "valid"), width) for width in WINDOWS)
    apart = min(1 / max(ours.std(), theirs.std(), 1e-9), FARTHEST)
    return depth and depth + PER_SD * max(0, apart - HALVES_APART)


def _along_discriminant(*sets: np.ndarray) -> list[np.ndarray]:
    """Two sets' places on Fisher's line, on which their means are at 0 and 1.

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
    """Per fold left out, the other rows' number, mean, and summed squares about that mean."""
    centre, (n_rows, n_axes) = points.mean(axis=0, dtype=float), points.shape
    padded = np.zeros((n_rows + -n_rows % N_FOLDS, n_axes))
    padded[:n_rows] = points - centre
    folds = padded.reshape(-1, N_FOLDS, n_axes).swapaxes(0, 1)
    sizes = n_rows - (n_rows - np.arange(N_FOLDS) + N_FOLDS - 1) // N_FOLDS
    shifts, squares = -folds.sum(axis=1) / sizes[:, None], folds.mT @ folds
    about_mean = squares.sum(axis=0) - squares - np.einsum("f,fa,fb->fab", sizes, shifts, shifts)
    return sizes, centre + shifts, about_mean


def _depth(counts: np.ndarray, width: int) -> float:
    """Of the best valley under the lower of its two peaks, in standard errors."""
    left, right = np.maximum.accumulate(counts), np.maximum.accumulate(counts[::-1])[::-1]
    valleys, peaks = counts[width:-width], np.minimum(left[: -2 * width], right[2 * width :])
    errors = np.sqrt(2 * peaks + 0.75) - np.sqrt(2 * valleys + 0.75)
    shares = (valleys + 0.01) / (peaks + 0.01)
    depths = np.minimum(errors, CLEAR * np.log(shares) / np.log(DEEP))
    return float(depths[shares <= SHALLOWEST].max(initial=0))


def _islands(view: np.ndarray, points: np.ndarray, cells: np.ndarray, clear: float) -> np.ndarray:
    """Each cell's island, after joining the nearest two for as long as no gap parts them."""
    owners, labels = np.arange(cells.max() + 1), cells.copy()
    means = _means(points, cells)
    parted = np.eye(len(owners), dtype=bool)
    while not parted.all():
        distances = ((means[:, None] - means) ** 2).sum(axis=2).round(9)
        a, b = divmod(int(np.where(parted, np.inf, distances).argmin()), len(means))
        if gap_score(view[labels == a], view[labels == b]) >= clear:
            parted[a, b] = parted[b, a] = True
            continue
        owners[owners == b] = labels[labels == b] = a
        means[a], others = points[labels == a].mean(axis=0), owners[owners != a]
        parted[b] = parted[:, b] = True
        parted[a, others] = parted[others, a] = False
    return np.unique(owners, return_inverse=True)[1]
