"""What each site's results show against background, analyte by analyte."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd
from scipy import special

from rfviz.core.statistics import LEVEL
from rfviz.fields.water.monitoring.background import Background, Baseline
from rfviz.fields.water.monitoring.contrast import (
    RECENT_VISITS,
    Levels,
    beyond_chance,
    is_two_sided,
)
from rfviz.fields.water.monitoring.limits import COVERAGE
from rfviz.fields.water.monitoring.samples import Samples
from rfviz.table.table import BELOW, Column

FAR = 2  # times a limit, or the level of the other background sites
FAR_BELOW = 10  # times
_MANY = 0.01  # the chance of so many analytes being over their limits in one clean sample


@dataclass(frozen=True, eq=False)
class Evidence:
    """All (n_sites, n_analytes). Only `over` counts an analyte that is no sign of a release."""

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
    """How often something held, as (n_sites, n_analytes)."""

    latest: np.ndarray  # in the latest result; without dates, in any
    twice: np.ndarray  # in two of the last three, or in the only one
    mostly: np.ndarray  # in over half of all
    n_recent: np.ndarray

    @classmethod
    def of(cls, samples: Samples, marks: list[np.ndarray]) -> "_Tally":
        """`marks` has an array over the samples for each analyte."""
        known = [
            np.where(c.missing, np.nan, own) for c, own in zip(samples.analytes, marks, strict=True)
        ]
        recent = np.stack([samples.recent(own, RECENT_VISITS) for own in known], axis=1)
        shares = pd.DataFrame(np.column_stack(known)).groupby(samples.sites).mean().to_numpy()
        n_recent = (~np.isnan(recent)).sum(axis=2)
        latest = recent[:, :, 0] == 1 if samples.is_dated else shares > 0
        return cls(latest, np.nansum(recent, axis=2) >= n_recent.clip(1, 2), shares > 0.5, n_recent)


def weigh(levels: Levels, background: Background) -> Evidence:
    samples, baselines = levels.samples, background.baselines
    pairs = list(zip(baselines, samples.analytes, strict=True))
    outside = _Tally.of(samples, [baseline.outside(column) for baseline, column in pairs])
    far_outside = _Tally.of(samples, [_far_outside(*pair) for pair in pairs])
    detected = _Tally.of(samples, [column.censored != BELOW for column in samples.analytes])
    compared = (outside.n_recent > 0) & levels.is_sign & [len(b.data) > 0 for b in baselines]
    n_compared = compared.sum(axis=1, keepdims=True)
    remarkable = LEVEL / np.maximum(n_compared, 1)  # for one site, among its analytes

    medians, inside = background.medians, background.choice.sites[:, None]
    # The step up from background is no part of the natural spread, unless the results chose it.
    is_known = background.choice.is_known
    spread = levels.natural_spread(inside[:, 0]) if is_known else levels.overall_spread
    reference = levels.reference(medians, spread)
    level = _reached_twice(levels.recent, np.nan_to_num(reference.centre, nan=-np.inf))
    p = levels.p_values(level, reference, outside.n_recent)

    # A mostly undetected background has no known level, so just over its limit is no proof.
    is_unseen = [2 * b.data.below.sum() > len(b.data) for b in baselines]
    enough = np.where(is_unseen, far_outside.twice, outside.twice)
    raised = beyond_chance(np.where(inside | ~compared, np.nan, np.where(enough, p, 1)))
    is_high = level > np.sort(np.nan_to_num(medians, nan=-np.inf), axis=0)[-2:][0]
    departure = np.nan_to_num(levels.departures(level, reference))
    apart = inside & detected.twice & is_high & (p < remarkable) & (departure > np.log(FAR))
    cleanest = levels.reference(
        _or_lowest(np.where(apart, np.nan, medians), levels.typical), spread
    )
    over = outside.latest & compared
    p_many = special.bdtrc(over.sum(axis=1, keepdims=True) - 1, n_compared, 1 - COVERAGE)
    p_latest = levels.p_values(levels.recent[:, :, 0], reference, 1)
    return Evidence(
        compared=compared,
        over=outside.latest,
        repeated=outside.twice & compared & (outside.n_recent > 1),
        raised=raised,
        only_once=outside.n_recent == 1,
        far=over & (far_outside.latest | (p_latest < remarkable)),
        many=over & (p_many < _MANY),
        formerly=outside.mostly & (levels.p_values(levels.typical, reference) < remarkable),
        apart=apart,
        masked=~inside
        & detected.twice
        & (levels.p_values(level, cleanest, outside.n_recent) < remarkable),
        far_below=compared & (levels.typical < reference.centre - np.log(FAR_BELOW)),
        level=level,
        departure=departure,
    )


def _far_outside(baseline: Baseline, column: Column) -> np.ndarray:
    is_far = (column.values >= FAR * baseline.bounds[0]) & (not is_two_sided(column))
    return baseline.outside(column) & is_far


def _reached_twice(recent: np.ndarray, centre: np.ndarray) -> np.ndarray:
    """Return the middle of three results, the nearer to background of two, or the only one."""
    first, second, third = np.moveaxis(recent, 2, 0)
    middle = np.sort([first, second, np.where(np.isnan(third), centre, third)], axis=0)[1]
    return np.where(np.isnan(second), first, middle)


def _or_lowest(medians: np.ndarray, typical: np.ndarray) -> np.ndarray:
    """Let the lowest quarter of the sites stand in for an analyte that background lacks."""
    is_low = typical <= pd.DataFrame(typical).quantile(0.25).to_numpy()
    return np.where(np.isnan(medians).all(axis=0) & is_low, typical, medians)
