"""Is there a real gap between two sets of rows, or only a cut through one cloud?

The two are seen along the line that best tells them apart. A gap is a valley in the counts there.
"""

import numpy as np

from rfviz.forest.growing import Forest
from rfviz.forest.mixtures import principal_loadings, project

N_AXES, N_FOLDS = 20, 4
FEWEST_ROWS = 10  # fewer are outliers, not a group
FEWEST_VALUES = 12  # in a column that counts as measured
BINS, WINDOWS = 12, (2, 3, 4)  # between the two means, and in a peak or a valley
CLEAR = 3.5  # standard errors
DEEP = 0.35  # of the lower peak; however many rows prove a shallower valley, it is not clear
SHALLOWEST = 0.6
# The halves of one even cloud lie this many of their SDs apart. What is beyond it counts too,
# since a small, remote group has too few rows to prove its valley by counts alone.
HALVES_APART, FARTHEST = 3.5, 6.5


def measured_columns(forest: Forest) -> np.ndarray:
    """Numbers with no heap at one value. Any category, limit or zero would make a gap by itself."""
    ordered = np.sort(forest.features.values.T, axis=1)
    result = forest.features.n_levels == 0
    for j in np.flatnonzero(result & (ordered[:, 1:] == ordered[:, :-1]).any(axis=1)):
        counts = np.unique(ordered[j], return_counts=True)[1]
        beside = np.maximum(np.append(counts[1:], 0), np.append(0, counts[:-1]))
        result[j] = len(counts) >= FEWEST_VALUES and (counts <= 3 * beside + FEWEST_ROWS).all()
    return result


def view_of(forest: Forest, columns: np.ndarray) -> np.ndarray:
    """(n_fitted, n_axes) the principal components of some of the columns."""
    if not columns.any():
        return np.zeros((len(forest.table), 0))
    table, n_levels = forest.table[:, columns], forest.features.n_levels[columns]
    ordered = np.sort(table.T, axis=1)
    steps = np.diff(ordered, axis=1)
    # Rounded values are spread over their step, or each step would be a valley.
    rounded = np.flatnonzero((n_levels == 0) & (steps == 0).any(axis=1) & steps.any(axis=1))
    rng = np.random.default_rng(0)
    for j in rounded:
        table[:, j] += np.median(steps[j, steps[j] > 0]) * rng.uniform(-0.5, 0.5, len(table))
    loadings = principal_loadings(table, n_levels, forest.plan.shown[columns])[:, :N_AXES]
    view = project(table, n_levels, loadings).astype(float)
    return view - view.mean(axis=0)


def clarity(first: np.ndarray, second: np.ndarray) -> float:
    """From `CLEAR` up, a gap lies between these two sets of points."""
    if min(len(first), len(second)) < FEWEST_ROWS or not first.shape[1]:
        return 0.0
    ours, theirs = np.empty(len(first)), np.empty(len(second))
    for fold in range(N_FOLDS):  # with few rows per axis, a line fitted to any two sets parts them
        held = slice(fold, None, N_FOLDS)
        origin, line = _line(np.delete(first, held, axis=0), np.delete(second, held, axis=0))
        ours[held], theirs[held] = (first[held] - origin) @ line, (second[held] - origin) @ line
    start, length = ours.mean(), theirs.mean() - ours.mean()
    if length < 1e-9:
        return 0.0
    ours, theirs = (ours - start) / length, (theirs - start) / length
    bins = np.floor(np.concatenate([ours, theirs]) * BINS + BINS // 2)
    counts = np.bincount(bins[(bins >= 0) & (bins < 2 * BINS)].astype(int), minlength=2 * BINS)
    depth = max(_depth(np.convolve(counts, np.ones(width), "valid"), width) for width in WINDOWS)
    apart = min(1 / max(ours.std(), theirs.std(), 1e-9), FARTHEST)
    return depth and depth + max(0, apart - HALVES_APART)


def _line(first: np.ndarray, second: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Fisher's discriminant, on which the first set's mean is at 0 and the second's at 1."""
    origin, end = first.mean(axis=0), second.mean(axis=0)
    within = np.vstack([first - origin, second - end])
    spread = within.T @ within / len(within)
    spread += np.eye(len(spread)) * (2 * np.trace(spread) / len(within) + 1e-9)
    line = np.linalg.solve(spread, end - origin)
    return origin, line / max((end - origin) @ line, 1e-9)


def _depth(counts: np.ndarray, width: int) -> float:
    """Of the best valley under the lower of its two peaks, in standard errors."""
    left, right = np.maximum.accumulate(counts), np.maximum.accumulate(counts[::-1])[::-1]
    valleys, peaks = counts[width:-width], np.minimum(left[: -2 * width], right[2 * width :])
    errors = np.sqrt(2 * peaks + 0.75) - np.sqrt(2 * valleys + 0.75)
    shares = (valleys + 0.01) / (peaks + 0.01)
    depths = np.minimum(errors, CLEAR * np.log(shares) / np.log(DEEP))
    return float(depths[shares <= SHALLOWEST].max(initial=0))


def islands(view: np.ndarray, pieces: np.ndarray, clear: float = CLEAR) -> np.ndarray:
    """Each piece's island, after joining the nearest two for as long as no gap parts them."""
    owners, labels = np.arange(pieces.max() + 1), pieces.copy()
    means = np.array([view[labels == i].mean(axis=0) for i in owners])
    parted = np.eye(len(owners), dtype=bool)
    while not parted.all():
        distances = ((means[:, None] - means) ** 2).sum(axis=2).round(9)
        a, b = divmod(int(np.where(parted, np.inf, distances).argmin()), len(means))
        if clarity(view[labels == a], view[labels == b]) >= clear:
            parted[a, b] = parted[b, a] = True
            continue
        owners[owners == b] = labels[labels == b] = a
        means[a], others = view[labels == a].mean(axis=0), owners[owners != a]
        parted[b] = parted[:, b] = True
        parted[a, others] = parted[others, a] = False
    return np.unique(owners, return_inverse=True)[1]
