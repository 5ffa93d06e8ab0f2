"""Each analyte's values and limits in the background samples."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from rfviz.fields.water.monitoring import screening
from rfviz.fields.water.monitoring.censored import Censored
from rfviz.fields.water.monitoring.choice import BackgroundChoice
from rfviz.fields.water.monitoring.contrast import Levels, is_two_sided
from rfviz.fields.water.monitoring.limits import FEWEST_VALUES, Limits, upper_limits
from rfviz.fields.water.monitoring.samples import Samples
from rfviz.fields.water.monitoring.standards import Standards
from rfviz.table.censoring import breaches
from rfviz.table.table import ABOVE, BELOW, Column


@dataclass(frozen=True, eq=False)
class Baseline:
    """One analyte in the background samples."""

    column: Column
    used: np.ndarray  # per sample: its result shaped the limits
    obsolete: np.ndarray  # positions of the non-detects set aside for their high limit
    outliers: np.ndarray  # and of the values that lie far from all the others
    data: Censored
    limits: Limits
    lower: float  # the lower tolerance limit, for pH; otherwise NaN

    @classmethod
    def of(cls, column: Column, chosen: np.ndarray, days: np.ndarray) -> "Baseline":
        """Screen the `chosen` samples' results, and compute the limits from those that remain."""
        values = column.values
        below = column.censored == BELOW
        kept = np.flatnonzero(chosen & (below | ~np.isnan(values)))
        current = screening.current_limit(column, days)
        obsolete = kept[screening.obsolete_limits(values[kept], below[kept], current)]
        kept = np.setdiff1d(kept, obsolete)
        two_sided = is_two_sided(column)
        outliers = kept[screening.outliers(values[kept], below[kept], two_sided=two_sided)]
        used = np.zeros(len(values), bool)
        used[np.setdiff1d(kept, outliers)] = True
        data = Censored.of(values[used], below[used])
        lower = np.nan
        if two_sided and not below[used].any():
            lower = -upper_limits(Censored.of(-values[used], below[used])).utl
        return cls(column, used, obsolete, outliers, data, upper_limits(data), lower)

    @property
    def has_limit(self) -> bool:
        return len(self.data) >= FEWEST_VALUES

    @property
    def bounds(self) -> tuple[float, float]:
        """The upper and lower limit or, with too few values for those, the values' own range."""
        highest, lowest = self.limits.utl, self.lower
        if 0 < len(self.data) < FEWEST_VALUES:
            highest = self.data.values[-1]
            lowest = self.data.values[0] if is_two_sided(self.column) else np.nan
        # If it was never detected, and no detection limit is given, any detection is over.
        return -np.inf if np.isnan(highest) and len(self.data) else highest, lowest

    @property
    def highest(self) -> float:
        """The highest detected value, or NaN."""
        return float(np.fmax.reduce(self.data.detected, initial=np.nan))

    def n_outside(self, standards: Standards) -> int:
        """Count the results used that are outside the analyte's standard."""
        return int(breaches(self.column, self.used, *standards.of(self.column.name)).sum())

    def outside(self, column: Column) -> np.ndarray:
        """Mark the results beyond the `bounds`. A non-detect never is."""
        highest, lowest = self.bounds
        over = (column.censored != BELOW) & (column.values > highest)
        return over | ((column.censored != ABOVE) & (column.values < lowest))

    def far_above(self, column: Column, factor: float) -> np.ndarray:
        """Mark the results over the upper bound by at least a `factor`. A pH never is."""
        is_far = (column.values >= factor * self.bounds[0]) & (not is_two_sided(column))
        return self.outside(column) & is_far


@dataclass(frozen=True, eq=False)
class Background:
    choice: BackgroundChoice
    dates: tuple[str, str]  # the first and the last day allowed; either may be empty
    used: np.ndarray  # per sample: chosen, and within the dates
    baselines: Sequence[Baseline]  # one for each analyte
    medians: np.ndarray  # (n_sites, n_analytes): scores of the results used; NaN for other sites

    @cached_property
    def by_name(self) -> dict[str, Baseline]:
        return {baseline.column.name: baseline for baseline in self.baselines}

    def covering(self, later: Samples) -> "Background":
        """Return the same limits, with no results for a later round's new sites and analytes."""
        n_sites, n_analytes = self.medians.shape
        medians = np.full((later.n_sites, len(later.analytes)), np.nan)
        medians[:n_sites, :n_analytes] = self.medians
        none = np.zeros(len(later.rows), bool)
        new = [Baseline.of(column, none, later.days) for column in later.analytes[n_analytes:]]
        sites = np.append(self.choice.sites, np.zeros(later.n_sites - n_sites, bool))
        choice = replace(self.choice, sites=sites)
        return replace(self, choice=choice, baselines=[*self.baselines, *new], medians=medians)


def find_background(levels: Levels, choice: BackgroundChoice, dates: tuple[str, str]) -> Background:
    samples = levels.samples
    used = choice.samples & within(samples, *dates)
    baselines = [Baseline.of(column, used, samples.days) for column in samples.analytes]
    medians = levels.medians(np.column_stack([baseline.used for baseline in baselines]))
    return Background(choice, dates, used, baselines, medians)


def within(samples: Samples, first: str, last: str) -> np.ndarray:
    """Mark the samples dated from `first` to `last`; an empty one leaves that end open."""
    inside = np.ones(len(samples.days), bool)
    if first:
        inside &= samples.days >= np.datetime64(first, "D").astype(int)
    if last:
        inside &= samples.days < np.datetime64(last, "D").astype(int) + 1
    return inside
