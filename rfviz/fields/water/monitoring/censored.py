"""Left-censored data: Kaplan–Meier summaries, and the normal maximum-likelihood fit."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy import special

_MAX_ITERATIONS = 2_000


@dataclass(frozen=True, eq=False)
class Censored:
    values: np.ndarray  # sorted; a non-detect is its limit, and comes before an equal value
    below: np.ndarray  # which are non-detects

    @classmethod
    def of(cls, values: np.ndarray, below: np.ndarray) -> "Censored":
        """Sort the results. A non-detect without a limit is taken to be under the lowest value."""
        values = np.where(np.isnan(values), np.fmin.reduce(values, initial=np.nan), values)
        order = np.lexsort((~below, values))
        return cls(values[order], below[order])

    def __len__(self) -> int:
        return len(self.values)

    @property
    def detected(self) -> np.ndarray:
        return self.values[~self.below]

    @cached_property
    def cdf_below(self) -> np.ndarray:
        """The Kaplan–Meier estimate of the probability of lying under each detected value."""
        ranks = np.flatnonzero(~self.below) + 1
        return np.cumprod(((ranks - 1) / ranks)[::-1])[::-1]

    def mean_and_sd(self) -> tuple[float, float]:
        """Return the Kaplan–Meier moments, with the mass under the lowest detection put on it."""
        masses = np.diff([0, *self.cdf_below[1:], 1])
        mean = float(masses @ self.detected)
        variance = masses @ (self.detected - mean) ** 2
        if not self.below.any():
            variance *= len(self) / max(len(self) - 1, 1)
        return mean, float(np.sqrt(variance))

    def percentile(self, share: float) -> tuple[float, bool]:
        """Return a quantile, and whether it is known only to be under that value."""
        if not self.below.any():
            return float(np.quantile(self.values, share)), False
        if self.below.all():
            return float(np.quantile(self.values, share, method="lower")), True
        if share <= self.cdf_below[0]:
            return float(self.values[self.below & (self.values <= self.detected[0])].max()), True
        return float(self.detected[np.searchsorted(self.cdf_below, share) - 1]), False

    @property
    def normal_scores(self) -> np.ndarray:
        """The normal scores of the detected values, for a probability plot."""
        return blom_scores(np.append(self.cdf_below[1:], 1) * len(self), len(self))


def blom_scores(ranks: np.ndarray, n: int) -> np.ndarray:
    """Return the standard normal quantiles at Blom's plotting positions."""
    return special.ndtri((ranks - 0.375) / (n + 0.25))


def normal_fit(values: np.ndarray, below: np.ndarray) -> tuple[float, float]:
    """Return the mean and SD; with non-detects, by maximum likelihood (the EM algorithm)."""
    mean = float(values.mean())
    sd = float(values.std(ddof=1))
    for _ in range(_MAX_ITERATIONS if below.any() else 0):
        z = (values[below] - mean) / sd
        mills = np.exp(-(z**2) / 2 - special.log_ndtr(z)) / np.sqrt(2 * np.pi)  # inverse ratio
        expected = np.concatenate([values[~below], mean - sd * mills])
        censored_variance = sd**2 * (1 - z * mills - mills**2).sum()
        old_mean, old_sd = mean, sd
        mean = expected.mean()
        sd = np.sqrt(expected.var() + censored_variance / len(values))
        if abs(old_mean - mean) + abs(old_sd - sd) < 1e-9 * sd:
            break
    return float(mean), float(sd)
