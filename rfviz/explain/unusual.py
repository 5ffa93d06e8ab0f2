"""Is a new row unlike its cluster? Trees cannot tell how far beyond their range a value lies."""

from dataclasses import dataclass

import numpy as np
from scipy.spatial.distance import cdist

from rfviz import progress
from rfviz.data.features import Features, Variable
from rfviz.data.reported import has_levels
from rfviz.data.scaling import sample_rows, skewness

# How far past a cluster's range is too far, in widths of that range: the distance that this share
# of the fitted rows reach when each is judged without itself, kept within these bounds.
FALSE_ALARMS = 0.015
NEAREST_FENCE, FARTHEST_FENCE = 0.3, 2.0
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

    def in_words(self, variable: Variable, cluster: int, column: int) -> str:
        low, high = map(variable.show, self.seen[:, cluster, column])
        whose = "the original rows" if self.pooled[cluster, column] else "its cluster"
        return f"{whose} always had {low}" if low == high else f"{whose} ran from {low} to {high}"


def fences(features: Features, labels: np.ndarray, k: int) -> Fences:
    n_columns = len(features.variables)
    seen, widths = np.full((2, k, n_columns), np.nan), np.full((2, k, n_columns), np.nan)
    knees, reach = np.full(n_columns, np.inf), np.zeros(len(labels))
    pooled = np.zeros((k, n_columns), dtype=bool)
    members = [np.flatnonzero(labels == i) for i in range(k)]
    for j, variable in enumerate(features.variables):
        values = np.clip(features.values[:, j], -LARGEST, LARGEST)
        if variable.levels or variable.is_date or np.isnan(values).all():
            continue
        knees[j] = _knee(values)
        bent, few = _bend(values, knees[j]), has_levels(variable, values)
        floors = [
            LEAST_WIDTH * (np.nanmax(v) - np.nanmin(v) or abs(np.nanmax(v)) * 4 or 1)
            for v in (values, bent)
        ]
        for i, rows in enumerate(members):
            rows = rows[~np.isnan(values[rows])]
            # On a short scale, or with hardly a value of its own, a cluster has the whole range.
            if few or len(rows) < 3:
                rows, pooled[i, j] = np.flatnonzero(~np.isnan(values)), True
            order = rows[np.argsort(values[rows], kind="stable")]
            seen[:, i, j] = values[order[[0, -1]]]
            widths[:, i, j] = [
                max(v[order[-1]] - v[order[0]], floor)
                for v, floor in zip((values, bent), floors, strict=True)
            ]
            if len(order) >= 3:
                for end, following, far in (order[[0, 1, -1]], order[[-1, -2, 0]]):
                    width = max(abs(bent[following] - bent[far]), floors[1])
                    reach[end] = max(reach[end], abs(bent[end] - bent[following]) / width)
    fence = np.clip(np.quantile(reach, 1 - FALSE_ALARMS), NEAREST_FENCE, FARTHEST_FENCE)
    outward = np.array([-1, 1])[:, None, None]
    by_shape = _unbend(_bend(seen, knees) + outward * fence * widths[1], knees)
    by_units = seen + outward * ALWAYS_FAR * widths[0]
    allowed = np.stack([np.maximum(by_shape[0], by_units[0]), np.minimum(by_shape[1], by_units[1])])
    beyond_clipping = np.abs(seen) >= LARGEST
    return Fences(seen, np.where(beyond_clipping, outward * np.inf, allowed), pooled)


def _knee(values: np.ndarray) -> float:
    """Where a long tail's scale turns from linear to logarithmic; infinite if there is no tail."""
    observed = values[~np.isnan(values)]
    if np.ptp(observed) == 0 or abs(skewness(observed)) < 1:
        return np.inf
    return float(np.quantile(np.abs(observed[observed != 0]), 0.25))


def _bend(values: np.ndarray, knee: np.ndarray | float) -> np.ndarray:
    return np.where(np.isinf(knee), values, np.arcsinh(values / knee))


def _unbend(bent: np.ndarray, knee: np.ndarray) -> np.ndarray:
    linear = np.isinf(knee)
    return np.where(linear, bent, np.sinh(np.clip(bent, -300, 300)) * np.where(linear, 1, knee))


def resemble_nothing(fitted: Features, new: np.ndarray) -> np.ndarray:
    """Whether each filled row is farther from all fitted rows than those are from each other."""
    rows = sample_rows(len(fitted.values), REFERENCE_ROWS, np.random.default_rng(0))
    reference = np.unique(fitted.values[rows], axis=0)  # a twin says nothing of strangers
    nominal = fitted.n_levels > 0
    knees = np.array([_knee(np.clip(x, -LARGEST, LARGEST)) for x in reference.T[~nominal]])

    def numbers(rows: np.ndarray) -> np.ndarray:
        return _bend(np.clip(rows[:, ~nominal], -LARGEST, LARGEST), knees)

    span = np.ptp(numbers(reference), axis=0)
    span[span == 0] = np.inf
    scaled_reference = numbers(reference) / span

    def distances(rows: np.ndarray) -> np.ndarray:
        total = cdist(numbers(rows) / span, scaled_reference, "cityblock")
        if nominal.any():
            total += cdist(rows[:, nominal], reference[:, nominal], "hamming") * nominal.sum()
        return total

    own = np.sort(distances(reference), axis=1)[:, min(1, len(reference) - 1)]
    limit = REMOTE * np.quantile(own, 0.99)
    starts = range(0, len(new), 1_000)
    tracked = progress.track("Looking for unusual rows", starts, len(starts))
    return np.concatenate([distances(new[i : i + 1_000]).min(axis=1) > limit for i in tracked])
