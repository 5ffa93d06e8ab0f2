"""Is a new row unlike its cluster? Trees cannot tell how far beyond their range a value lies."""

from dataclasses import dataclass

import numpy as np

from rfviz.core import progress
from rfviz.core.dataset import Dataset
from rfviz.core.scaling import sample_rows, skewness
from rfviz.core.statistics import gower_sum
from rfviz.table.features import Features, Variable
from rfviz.table.reported import has_levels

# How far past a cluster's range is too far, in widths of that range: the distance that this share
# of the fitted rows reach when each is judged without itself, kept within these bounds.
FALSE_ALARMS = 0.015
FENCE_BOUNDS = (0.3, 2.0)
ALWAYS_FAR = 8  # widths in the column's own units, whatever its skew
LEAST_WIDTH = 0.25  # of the whole column's range, for a cluster in which it hardly varies
REFERENCE_ROWS = 2_000
REMOTE = 1.15  # times the distance within which 99% of fitted rows have a neighbour
LARGEST = 1e150  # keeps differences and squares finite


@dataclass(frozen=True, eq=False)
class Fences:
    """Per cluster and column, the range observed and the wider range that is still ordinary."""

    seen: np.ndarray  # (2, k, n_columns); NaN for a category
    allowed: np.ndarray
    pooled: np.ndarray  # (k, n_columns) whether the range is that of all the clusters

    def outside(self, values: np.ndarray, labels: np.ndarray) -> np.ndarray:
        return (values < self.allowed[0, labels]) | (values > self.allowed[1, labels])


class _Extent:
    """One column's range in each cluster. Its arcsinh scale shortens a long tail."""

    def __init__(self, variable: Variable, column: np.ndarray, members: list[np.ndarray]) -> None:
        values = column.clip(-LARGEST, LARGEST)
        known = ~np.isnan(values)
        self.knee = _knee(values)
        scaled = _arcsinh(values, self.knee)
        least, least_scaled = (
            LEAST_WIDTH * (np.ptp(v[known]) or abs(np.nanmax(v)) * 4 or 1) for v in (values, scaled)
        )
        # On a short scale, or with hardly a value of its own, a cluster has the whole range.
        has_few = np.array([known[rows].sum() < 3 for rows in members])
        self.pooled = has_few | has_levels(variable, values)
        self.overshoots = {}  # by outermost row: how far past the rest it lies, in widths
        ends = []
        for rows, is_pooled in zip(members, self.pooled, strict=True):
            rows = np.flatnonzero(known) if is_pooled else rows[known[rows]]
            order = rows[np.argsort(column[rows], kind="stable")]
            ends.append(order[[0, -1]])
            for end, second, far in order[[[0, 1, -1], [-1, -2, 0]]] if len(rows) > 2 else ():
                rest = max(abs(scaled[second] - scaled[far]), least_scaled)
                self.overshoots[end] = abs(scaled[end] - scaled[second]) / rest
        low, high = np.transpose(ends)
        self.seen = column[[low, high]]  # (2, k)
        self.width = np.maximum(values[high] - values[low], least)
        self.arcsinh_width = np.maximum(scaled[high] - scaled[low], least_scaled)

    def allowed(self, fence: float) -> np.ndarray:
        """Return (2, k) limits `fence` arcsinh widths out, or ALWAYS_FAR plain ones if nearer."""
        outward = np.array([[-1], [1]])
        seen = self.seen.clip(-LARGEST, LARGEST)
        by_shape = _arcsinh(seen, self.knee) + outward * fence * self.arcsinh_width
        if np.isfinite(self.knee):
            by_shape = np.sinh(np.clip(by_shape, -300, 300)) * self.knee
        by_units = seen + outward * ALWAYS_FAR * self.width
        nearer = outward * np.minimum(outward * by_shape, outward * by_units)
        return np.where(np.abs(self.seen) >= LARGEST, outward * np.inf, nearer)


def fences(features: Features, labels: np.ndarray, k: int) -> Fences:
    members = [np.flatnonzero(labels == i) for i in range(k)]
    extents = {
        j: _Extent(variable, features.values[:, j], members)
        for j, variable in enumerate(features.variables)
        if not (variable.levels or variable.is_date or features.missing[:, j].all())
    }
    farthest = np.zeros(len(labels))
    for extent in extents.values():
        for row, overshoot in extent.overshoots.items():
            farthest[row] = max(farthest[row], overshoot)
    fence = np.clip(np.quantile(farthest, 1 - FALSE_ALARMS), *FENCE_BOUNDS)
    seen, allowed = np.full((2, 2, k, len(features.variables)), np.nan)
    pooled = np.zeros(seen.shape[1:], bool)
    for j, extent in extents.items():
        seen[..., j] = extent.seen
        allowed[..., j] = extent.allowed(fence)
        pooled[:, j] = extent.pooled
    return Fences(seen, allowed, pooled)


def _knee(values: np.ndarray) -> float:
    """Return where a long tail's scale turns from linear to logarithmic, or else infinity."""
    observed = values[~np.isnan(values)]
    if np.ptp(observed) == 0 or abs(skewness(observed)) < 1:
        return np.inf
    return float(np.quantile(np.abs(observed[observed != 0]), 0.25))


def _arcsinh(values: np.ndarray, knee: np.ndarray | float) -> np.ndarray:
    return np.where(np.isinf(knee), values, np.arcsinh(values / knee))


def resemble_nothing(fitted: Dataset, new: np.ndarray) -> np.ndarray:
    """Return whether each new row is farther from all fitted rows than those lie apart."""
    rows = sample_rows(len(fitted.values), REFERENCE_ROWS, np.random.default_rng(0))
    reference = np.unique(fitted.values[rows], axis=0)  # a twin says nothing of strangers
    nominal = fitted.n_levels > 0
    knees = np.array([_knee(np.clip(x, -LARGEST, LARGEST)) for x in reference.T[~nominal]])

    def numbers(rows: np.ndarray) -> np.ndarray:
        return _arcsinh(np.clip(rows[:, ~nominal], -LARGEST, LARGEST), knees)

    span = np.ptp(numbers(reference), axis=0)
    span[span == 0] = np.inf
    scaled_reference = (numbers(reference) / span, reference[:, nominal])

    def distances(rows: np.ndarray) -> np.ndarray:
        return gower_sum((numbers(rows) / span, rows[:, nominal]), scaled_reference)

    to_nearest = np.sort(distances(reference), axis=1)[:, min(1, len(reference) - 1)]
    limit = REMOTE * np.quantile(to_nearest, 0.99)
    starts = range(0, len(new), 1_000)
    tracked = progress.track("Looking for unusual rows", starts, len(starts))
    return np.concatenate([distances(new[i : i + 1_000]).min(axis=1) > limit for i in tracked])
