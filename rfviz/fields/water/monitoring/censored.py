"""Means, spreads and percentiles of values of which some are known only to be under a limit."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy import special


@dataclass(frozen=True, eq=False)
class Censored:
    values: np.ndarray  # sorted; a non-detect is its limit, and comes before an equal value
    below: np.ndarray  # which are non-detects

    @classmethod
    def of(cls, values: np.ndarray, below: np.ndarray) -> "Censored":
        """A non-detect without a limit is at least under the lowest detected value."""
        lowest = np.fmin.reduce(values[~below], initial=np.nan)
        values = np.where(
            np.isnan(values), np.fmin(lowest, np.fmin.reduce(values, initial=np.nan)), values
        )
        order = np.lexsort((~below, values))
        return cls(values[order], below[order])

    def __len__(self) -> int:
        return len(self.values)

    @property
    def detected(self) -> np.ndarray:
        return self.values[~self.below]

    @cached_property
    def shares_below(self) -> np.ndarray:
        """Kaplan and Meier's estimate of the share under each detected value."""
        ranks = np.flatnonzero(~self.below) + 1
        return np.cumprod(((ranks - 1) / ranks)[::-1])[::-1]

    @cached_property
    def masses(self) -> np.ndarray:
        """On each detected value. What lies under the lowest is put on that one."""
        return np.diff([0, *self.shares_below[1:], 1])

    def mean_and_sd(self) -> tuple[float, float]:
        mean = float(self.masses @ self.detected)
        variance = self.masses @ (self.detected - mean) ** 2
        if not self.below.any():
            variance *= len(self) / max(len(self) - 1, 1)
        return mean, float(np.sqrt(variance))

    def percentile(self, share: float) -> tuple[float, bool]:
        """And whether it is only a limit."""
        if not self.below.any():
            return float(np.quantile(self.values, share)), False
        if self.below.all():
            return float(np.quantile(self.values, share, method="lower")), True
        if share <= self.shares_below[0]:
            return float(self.values[self.below & (self.values <= self.detected[0])].max()), True
        return float(self.detected[np.searchsorted(self.shares_below, share) - 1]), False

    @property
    def normal_scores(self) -> np.ndarray:
        """Of the detected values, for a probability plot (Blom's positions)."""
        ranks = np.append(self.shares_below[1:], 1) * len(self)
        return special.ndtri((ranks - 0.375) / (len(self) + 0.25))


def normal_fit(values: np.ndarray, below: np.ndarray) -> tuple[float, float]:
    """The mean and standard deviation; by maximum likelihood if there are non-detects."""
    mean, sd = float(values.mean()), float(values.std(ddof=1))
    for _ in range(2_000 * below.any()):  # expectation and maximisation
        z = (values[below] - mean) / sd
        hazard = np.exp(-(z**2) / 2 - special.log_ndtr(z)) / np.sqrt(2 * np.pi)
        expected = np.concatenate([values[~below], mean - sd * hazard])
        hidden = sd**2 * (1 - z * hazard - hazard**2).sum()
        before, mean, sd = (
            (mean, sd),
            expected.mean(),
            np.sqrt(expected.var() + hidden / len(values)),
        )
        if abs(before[0] - mean) + abs(before[1] - sd) < 1e-9 * sd:
            break
    return float(mean), float(sd)
