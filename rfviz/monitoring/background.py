"""Which clusters are background, and each analyte's values and limits in them."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from rfviz import text
from rfviz.data.analytes import analyte_of
from rfviz.data.features import Features
from rfviz.data.table import BELOW, Column
from rfviz.monitoring.censored import Censored
from rfviz.monitoring.limits import FEWEST_VALUES, Limits, upper_limits

# Pollution can move these either way, and the rock sets those.
_NO_LOAD = {"ph", "do", "eh", "orp"}
_FROM_THE_ROCK = {"ca", "mg", "hco3", "co3", "alkalinity", "hardness", "si", "sio2", "sr"}
_MANY_TIMES, _IN_MANY = 3, 0.4  # by which, and in which share of the analytes, the majority is high
_FAR = 3.5  # times the way from the median to the 90th percentile, on logarithms
CAUTIONS = (
    "A background that was chosen by clustering has lost some of its own upper tail, so its limits "
    "tend to be low. Repeated samples of one site are not independent, so where sites repeat, the "
    "confidence is lower than stated."
)


def propose(features: Features, labels: np.ndarray) -> tuple[int, ...]:
    """The largest cluster, unless it is loaded far beyond another; and all that are no higher."""
    keys = [analyte_of(name) for name in features.names]
    loads = [
        not v.levels and key not in _NO_LOAD
        for v, key in zip(features.variables, keys, strict=True)
    ]
    telling = np.array([key not in _FROM_THE_ROCK for key in keys])[loads]
    telling = telling if telling.any() else ~telling
    sizes, values = np.bincount(labels), features.values[:, loads]
    marks = [
        pd.DataFrame(values[labels == i]).quantile([0.05, 0.5, 0.95]).to_numpy()
        for i in range(len(sizes))
    ]
    low, middle, high = np.transpose(marks, (1, 0, 2))
    reference = int(sizes.argmax())
    for other in np.argsort(-sizes, kind="stable"):
        loaded = (middle[reference] > high[other]) & (
            middle[reference] > _MANY_TIMES * middle[other]
        )
        if sizes[other] >= FEWEST_VALUES and telling.any() and loaded[telling].mean() >= _IN_MANY:
            reference = int(other)
    n_higher = (middle > high[reference])[:, telling].sum(axis=1)
    n_lower = (middle < low[reference])[:, telling].sum(axis=1)
    return tuple(np.flatnonzero((n_higher == 0) | (n_higher < n_lower)).tolist())


@dataclass(frozen=True, eq=False)
class Baseline:
    """One analyte in the background samples."""

    column: Column
    data: Censored
    n_sites: int
    limits: Limits
    lower: float  # the same as the UTL from below, for pH; otherwise NaN

    @classmethod
    def of(cls, column: Column, rows: np.ndarray, sites: np.ndarray) -> "Baseline":
        known = ~column.missing[rows] & ~(np.abs(column.values[rows]) > 1e100)
        known &= (column.censored[rows] == BELOW) | ~np.isnan(column.values[rows])
        values, below = column.values[rows[known]], column.censored[rows[known]] == BELOW
        data, lower = Censored.of(values, below), np.nan
        if analyte_of(column.label or column.name) == "ph" and not below.any():
            lower = -upper_limits(Censored.of(-values, below)).utl
        return cls(column, data, len(np.unique(sites[known])), upper_limits(data), lower)

    @property
    def has_limit(self) -> bool:
        return len(self.data) >= FEWEST_VALUES

    @property
    def far(self) -> float:
        """A level that chance does not explain even among many analytes.

        It rests on percentiles, because a wild value that is in the background lifts the UTL.
        """
        if not self.has_limit:
            return np.nan
        (middle, hidden), (high, _) = self.data.percentile(0.5), self.data.percentile(0.9)
        if hidden or middle <= 0:
            return max(5 * high, middle + _FAR * (high - middle))
        return max(middle * min(high / middle, 1e6) ** _FAR, 1.5 * high)

    def exceeded(self, column: Column, rows: np.ndarray) -> np.ndarray:
        """Only a detection can exceed background."""
        values, detected = (
            column.values[rows],
            ~column.missing[rows] & (column.censored[rows] != BELOW),
        )
        if self.limits.is_reporting_limit and np.isnan(self.limits.utl):
            return detected
        return detected & ((values > np.fmin(self.limits.utl, self.far)) | (values < self.lower))


@dataclass(frozen=True, eq=False)
class Background:
    clusters: tuple[int, ...]
    k: int
    is_proposed: bool
    baselines: Sequence[Baseline]

    @property
    def in_words(self) -> str:
        numbers = text.listing((str(i + 1) for i in self.clusters), 12)
        how = "as proposed by rfviz" if self.is_proposed else "as chosen by the analyst"
        if len(self.clusters) == self.k:
            why = "no cluster stands clearly above the largest" if self.is_proposed else how
            return f"All the clusters count as background: {why}."
        return f"Background is cluster{'s' if len(self.clusters) > 1 else ''} {numbers}, {how}."
