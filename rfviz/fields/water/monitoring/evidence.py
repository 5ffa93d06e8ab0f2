"""What each site's results show against background, analyte by analyte."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd
from scipy import special

from rfviz.core.statistics import LEVEL
from rfviz.fields.water.monitoring.background import Background
from rfviz.fields.water.monitoring.contrast import RECENT_VISITS, Levels, Reference, beyond_chance
from rfviz.fields.water.monitoring.limits import COVERAGE
from rfviz.fields.water.monitoring.samples import Samples
from rfviz.table.table import BELOW

_FAR_ABOVE = 2  # times a limit, or the level of the other background sites
_FAR_BELOW = 10  # times under the level of background
_MANY_LEVEL = 0.01  # the chance of so many analytes being over their limits in one clean sample


@dataclass(frozen=True, eq=False)
class Evidence:
    """Arrays of (n_sites, n_analytes). Only `over` counts analytes that indicate no release."""

    compared: np.ndarray  # both the site and the background have a result
    over: np.ndarray  # the latest result is outside background's bounds
    repeated: np.ndarray  # two of the last three are
    raised: np.ndarray  # so, or in its only result, and by more than chance explains
    only_once: np.ndarray  # the site has one result
    far: np.ndarray  # the latest result is far outside
    many: np.ndarray  # it is outside, as are more of the site's analytes than chance explains
    formerly: np.ndarray  # most of the site's whole record is far outside
    apart: np.ndarray  # a background site stands far above the other background sites
    masked: np.ndarray  # another site stands far above most of those, whatever the limit
    far_below: np.ndarray  # its whole record is a small fraction of background
    level: np.ndarray  # the score that two of the last three results reach
    departure: np.ndarray  # of that level from background

    @cached_property
    def stands_out(self) -> np.ndarray:
        kinds = (self.raised, self.repeated, self.far, self.many, self.formerly, self.apart)
        return np.any([*kinds, self.masked], axis=0)


@dataclass(frozen=True, eq=False)
class _Tally:
    """In which of a site's results a condition holds, as arrays of (n_sites, n_analytes)."""

    latest: np.ndarray  # in the latest result; without dates, in any
    twice: np.ndarray  # in two of the last three, or in the only one
    mostly: np.ndarray  # in over half of all
    n_recent: np.ndarray  # the number of recent results, up to three

    @classmethod
    def of(cls, samples: Samples, marks: list[np.ndarray]) -> "_Tally":
        """Tally the `marks`, which are (n_analytes, n_samples)."""
        known = np.where([column.missing for column in samples.analytes], np.nan, marks)
        recent = np.stack([samples.recent(row, RECENT_VISITS) for row in known], axis=1)
        shares = pd.DataFrame(known.T).groupby(samples.sites).mean().to_numpy()
        n_recent = (~np.isnan(recent)).sum(axis=2)
        latest = recent[:, :, 0] == 1 if samples.is_dated else shares > 0
        return cls(latest, np.nansum(recent, axis=2) >= n_recent.clip(1, 2), shares > 0.5, n_recent)


def compare_with_background(levels: Levels, background: Background) -> Evidence:
    """Compare each site with the background's limits, and test it against the background sites."""
    samples = levels.samples
    pairs = list(zip(background.baselines, samples.analytes, strict=True))
    outside = _Tally.of(samples, [baseline.outside(column) for baseline, column in pairs])
    far_above = _Tally.of(samples, [b.far_above(column, _FAR_ABOVE) for b, column in pairs])
    detected = _Tally.of(samples, [column.censored != BELOW for column in samples.analytes])
    compared = (outside.n_recent > 0) & levels.is_indicator & [len(b.data) > 0 for b, _ in pairs]
    n_compared = compared.sum(axis=1, keepdims=True)
    alpha = LEVEL / np.maximum(n_compared, 1)  # Bonferroni's level, among one site's analytes

    inside = background.choice.sites[:, None]
    # The step up from background is no part of the natural spread, unless the results chose it.
    sd = levels.between_site_sd(inside[:, 0]) if background.choice.is_known else levels.overall_sd
    reference = Reference.of(background.medians, sd)
    level = _reached_twice(levels.recent, np.nan_to_num(reference.centre, nan=-np.inf))
    p = levels.p_values(level, reference, outside.n_recent)

    # A mostly undetected background has no known level, so just over its limit is no proof.
    mostly_censored = [2 * b.data.below.sum() > len(b.data) for b in background.baselines]
    enough = np.where(mostly_censored, far_above.twice, outside.twice)
    is_high = level > np.sort(np.nan_to_num(background.medians, nan=-np.inf), axis=0)[-2:][0]
    departure = np.nan_to_num(levels.departures(level, reference))
    apart = inside & detected.twice & is_high & (p < alpha) & (departure > np.log(_FAR_ABOVE))
    cleanest = _or_lowest(np.where(apart, np.nan, background.medians), levels.site_medians)
    p_cleanest = levels.p_values(level, Reference.of(cleanest, sd), outside.n_recent)
    over = outside.latest & compared
    p_many = special.bdtrc(over.sum(axis=1, keepdims=True) - 1, n_compared, 1 - COVERAGE)
    p_latest = levels.p_values(levels.recent[:, :, 0], reference, 1)
    return Evidence(
        compared=compared,
        over=outside.latest,
        repeated=outside.twice & compared & (outside.n_recent > 1),
        raised=beyond_chance(np.where(inside | ~compared, np.nan, np.where(enough, p, 1))),
        only_once=outside.n_recent == 1,
        far=over & (far_above.latest | (p_latest < alpha)),
        many=over & (p_many < _MANY_LEVEL),
        formerly=outside.mostly & (levels.p_values(levels.site_medians, reference) < alpha),
        apart=apart,
        masked=~inside & detected.twice & (p_cleanest < alpha),
        far_below=compared & (levels.site_medians < reference.centre - np.log(_FAR_BELOW)),
        level=level,
        departure=departure,
    )


def _reached_twice(recent: np.ndarray, centre: np.ndarray) -> np.ndarray:
    """Return the middle of three results, the nearer to background of two, or the only one."""
    first, second, third = np.moveaxis(recent, 2, 0)
    middle = np.sort([first, second, np.where(np.isnan(third), centre, third)], axis=0)[1]
    return np.where(np.isnan(second), first, middle)


def _or_lowest(background: np.ndarray, medians: np.ndarray) -> np.ndarray:
    """Return `background`, with the lowest quarter of all `medians` for an analyte it lacks."""
    is_low = medians <= pd.DataFrame(medians).quantile(0.25).to_numpy()
    return np.where(np.isnan(background).all(axis=0) & is_low, medians, background)
