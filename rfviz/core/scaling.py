"""Rescaling that is safe for any finite numbers, however large or close together.

Everything here takes one column, or a matrix whose columns are treated separately.
"""

from dataclasses import dataclass

import numpy as np


def _or_one(values: np.ndarray) -> np.ndarray:
    return np.where(values == 0, 1.0, values)


@dataclass(frozen=True, eq=False)
class Standardiser:
    """To standard scores and back, without overflow."""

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

    def values(self, scores: np.ndarray) -> np.ndarray:
        return np.clip(scores * self.deviation + self.mean, -1, 1) * self.magnitude


def standard_scores(values: np.ndarray) -> np.ndarray:
    return Standardiser.of(values).scores(values)


def skewness(values: np.ndarray) -> float:
    return float(np.mean(standard_scores(values) ** 3))


def unit_range(values: np.ndarray) -> np.ndarray:
    """From 0 at the least value to 1 at the greatest."""
    halves = values / 2 - values.min(axis=0) / 2
    return halves / _or_one(halves.max(axis=0))


def log_scaled(values: np.ndarray, log_scale: np.ndarray | float) -> np.ndarray:
    """`unit_range` on a log-like scale that stretches the low end, or if negative the high end."""
    shares, size = unit_range(values), _or_one(np.abs(log_scale))
    if not np.any(log_scale):
        return shares
    bent = np.log1p(size * np.where(log_scale < 0, 1 - shares, shares)) / np.log1p(size)
    return np.where(log_scale == 0, shares, np.where(log_scale < 0, 1 - bent, bent))


def sample_rows(n_rows: int, most: int, rng: np.random.Generator) -> np.ndarray:
    """Every row position, or a sorted random sample of `most`."""
    return np.arange(n_rows) if n_rows <= most else np.sort(rng.choice(n_rows, most, replace=False))


def sample_by_cluster(labels: np.ndarray, most: int, rng: np.random.Generator) -> np.ndarray:
    """About `most` positions, in proportion, but with enough of a small cluster to see it."""
    sizes = np.bincount(labels)
    floor = max(1, most // (5 * len(sizes)))
    quotas = np.maximum(sizes * most // len(labels), floor)
    picked = [rng.permutation(np.flatnonzero(labels == i))[:n] for i, n in enumerate(quotas)]
    return np.sort(np.concatenate(picked))


def significant(values: np.ndarray, digits: int) -> np.ndarray:
    """Rounded to so many significant digits."""
    with np.errstate(all="ignore"):
        places = digits - 1 - np.floor(np.log10(np.abs(values)))
        scale = 10.0 ** np.abs(places)
        rounded = np.where(
            places < 0, np.rint(values / scale) * scale, np.rint(values * scale) / scale
        )
    return np.where(np.isfinite(rounded), rounded, values)


def spread_rows(n_rows: int, most: int) -> np.ndarray:
    """The same sample every time. Every nth row could fall in step with the table's own cycle."""
    return sample_rows(n_rows, most, np.random.default_rng(0))
