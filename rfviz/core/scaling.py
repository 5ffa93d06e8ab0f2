"""Rescaling that is safe for any finite numbers, and samples of rows. This is rfviz's own.

A rescaling takes one column, or a matrix whose columns are treated separately.
"""

from dataclasses import dataclass

import numpy as np


def _or_one(values: np.ndarray) -> np.ndarray:
    return np.where(values == 0, 1.0, values)


@dataclass(frozen=True, eq=False)
class Standardiser:
    """A conversion to standard scores that cannot overflow."""

    magnitude: np.ndarray
    mean: np.ndarray
    deviation: np.ndarray

    @classmethod
    def of(cls, values: np.ndarray) -> "Standardiser":
        magnitude = _or_one(np.nanmax(np.abs(values), axis=0))
        scaled = values / magnitude
        return cls(magnitude, np.nanmean(scaled, axis=0), _or_one(np.nanstd(scaled, axis=0)))

    def scores(self, values: np.ndarray) -> np.ndarray:
        return (values / self.magnitude - self.mean) / self.deviation


def standard_scores(values: np.ndarray) -> np.ndarray:
    return Standardiser.of(values).scores(values)


def skewness(values: np.ndarray) -> float:
    return float(np.mean(standard_scores(values) ** 3))


def unit_range(values: np.ndarray) -> np.ndarray:
    """Rescale linearly, from 0 at the least value to 1 at the greatest. NaN stays."""
    halves = values / 2 - np.fmin.reduce(values) / 2
    return halves / _or_one(np.fmax.reduce(halves))


def log_scaled(values: np.ndarray, log_scale: np.ndarray | float) -> np.ndarray:
    """Rescale from 0 to 1 by log(1 + log_scale × x), or if it is negative by the mirror image."""
    shares = unit_range(values)
    if not np.any(log_scale):
        return shares
    size = _or_one(np.abs(log_scale))
    logged = np.log1p(size * np.where(log_scale < 0, 1 - shares, shares)) / np.log1p(size)
    return np.where(log_scale == 0, shares, np.where(log_scale < 0, 1 - logged, logged))


def from_log_scaled(shares: np.ndarray, known: np.ndarray, log_scale: float) -> np.ndarray:
    """Undo `log_scaled` for one column, by interpolating between its `known` values."""
    ordered = np.unique(known)
    size = np.abs(ordered).max() or 1.0
    values = np.interp(shares, log_scaled(ordered, log_scale), ordered / size) * size
    return np.clip(values, ordered[0], ordered[-1])


def sorted_quantile(ordered: np.ndarray, share: float) -> np.ndarray:
    """Return a quantile under 1 along a sorted last axis, in a fiftieth of NumPy's time."""
    below, beyond = divmod(share * (ordered.shape[-1] - 1), 1)
    low, high = ordered.T[int(below)], ordered.T[int(below) + 1]
    return low + beyond * (high - low)


def sample_rows(n_rows: int, most: int, rng: np.random.Generator) -> np.ndarray:
    """Return every row position, or a sorted random sample of `most`."""
    return np.arange(n_rows) if n_rows <= most else np.sort(rng.choice(n_rows, most, replace=False))


def sample_by_cluster(labels: np.ndarray, most: int, rng: np.random.Generator) -> np.ndarray:
    """Return about `most` positions, in proportion, but with enough of a small cluster to see."""
    sizes = np.bincount(labels)
    floor = max(1, most // (5 * len(sizes)))
    quotas = np.maximum(sizes * most // len(labels), floor)
    picked = [rng.permutation(np.flatnonzero(labels == i))[:n] for i, n in enumerate(quotas)]
    return np.sort(np.concatenate(picked))


def significant(values: np.ndarray, digits: int) -> np.ndarray:
    """Round to so many significant digits."""
    with np.errstate(all="ignore"):
        places = digits - 1 - np.floor(np.log10(np.abs(values)))
        scale = 10.0 ** np.abs(places)
        rounded = np.where(
            places < 0, np.rint(values / scale) * scale, np.rint(values * scale) / scale
        )
    return np.where(np.isfinite(rounded), rounded, values)


def spread_rows(n_rows: int, most: int) -> np.ndarray:
    """Return the same sample every time. Every nth row could fall in step with a table's cycle."""
    return sample_rows(n_rows, most, np.random.default_rng(0))
