"""Rescaling that is safe for any finite numbers, however large or close together."""

from dataclasses import dataclass

import numpy as np


@dataclass(frozen=True)
class Standardiser:
    """To standard scores and back, without overflow."""

    magnitude: float
    mean: float
    deviation: float

    @classmethod
    def of(cls, values: np.ndarray) -> "Standardiser":
        magnitude = float(np.nanmax(np.abs(values))) or 1.0
        scaled = values / magnitude
        return cls(magnitude, float(np.nanmean(scaled)), float(np.nanstd(scaled)) or 1.0)

    def scores(self, values: np.ndarray) -> np.ndarray:
        return (values / self.magnitude - self.mean) / self.deviation

    def values(self, scores: np.ndarray) -> np.ndarray:
        return np.clip(scores * self.deviation + self.mean, -1, 1) * self.magnitude


def standard_scores(values: np.ndarray) -> np.ndarray:
    return Standardiser.of(values).scores(values)


def unit_range(values: np.ndarray) -> np.ndarray:
    """From 0 at the least value to 1 at the greatest."""
    halves = values / 2 - np.nanmin(values) / 2
    return halves / (np.nanmax(halves) or 1.0)


def bent_range(values: np.ndarray, bend: float) -> np.ndarray:
    """`unit_range` on a log-like scale that stretches the low end, or if negative the high end."""
    shares = unit_range(values)
    if bend < 0:
        return 1 - np.log1p(-bend * (1 - shares)) / np.log1p(-bend)
    return np.log1p(bend * shares) / np.log1p(bend) if bend else shares


def median(values: np.ndarray) -> float:
    return float(np.nanmedian(values / 2) * 2)


def sample_rows(n_rows: int, most: int, rng: np.random.Generator) -> np.ndarray:
    """Every row position, or a sorted random sample of `most`."""
    return np.arange(n_rows) if n_rows <= most else np.sort(rng.choice(n_rows, most, replace=False))
