"""What each site's results show, analyte by analyte, against background and the standards."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from rfviz.data.table import BELOW
from rfviz.monitoring.background import Background
from rfviz.monitoring.contrast import RECENT_VISITS, Levels, beyond_chance
from rfviz.significance import LEVEL


@dataclass(frozen=True, eq=False)
class Evidence:
    """All (n_sites, n_analytes). Only `over` counts an analyte that is no sign of a release."""

    compared: np.ndarray  # both the site and the background have a result
    over: np.ndarray  # the latest result is outside a limit of background
    repeated: np.ndarray  # two of the last three are
    raised: np.ndarray  # so, or in its only result, and by more than chance explains
    only_once: np.ndarray  # the site has one result
    far: np.ndarray  # the latest result is outside, and remarkable for one site
    formerly: np.ndarray  # the median of its whole record is such
    apart: np.ndarray  # a background site stands above all the other background sites
    masked: np.ndarray  # another site stands as far above the rest, but that one lifts the limit
    level: np.ndarray  # the score that two of the last three results reach
    departure: np.ndarray  # of its recent level from background, for ranking

    @cached_property
    def stands_out(self) -> np.ndarray:
        return self.raised | self.repeated | self.far | self.formerly | self.apart | self.masked


def weigh(levels: Levels, background: Background) -> Evidence:
    samples, baselines = levels.samples, background.baselines
    medians = np.full(levels.typical.shape, np.nan)  # a later round may have brought more sites
    medians[: len(background.medians)] = background.medians
    is_background = np.isin(np.arange(samples.n_sites), np.flatnonzero(background.choice.sites))
    reference = levels.reference(medians)

    outside = [
        np.where(column.missing, np.nan, baseline.outside(column))
        for baseline, column in zip(baselines, samples.analytes, strict=True)
    ]
    lately = np.stack([samples.recent(marks, RECENT_VISITS) for marks in outside], axis=1)
    n_results, n_outside = (~np.isnan(lately)).sum(axis=2), np.nansum(lately, axis=2)
    mostly = np.column_stack(
        [np.bincount(samples.sites, np.nan_to_num(2 * marks - 1)) > 0 for marks in outside]
    )
    has_limit = np.array([baseline.has_limit for baseline in baselines])
    compared = (n_results > 0) & levels.is_sign & np.array([len(b.data) > 0 for b in baselines])

    level = _reached_twice(levels.recent, reference.centre)
    p = levels.p_values(level, reference)
    twice = (n_outside >= np.minimum(n_results, 2)) & compared
    raised = beyond_chance(
        np.where(is_background[:, None] | ~compared, np.nan, np.where(twice, p, 1))
    )
    remarkable = LEVEL / np.maximum(compared.sum(axis=1, keepdims=True), 1)
    p_latest = levels.p_values(levels.recent[:, :, 0], reference, single=True)
    p_typical = levels.p_values(levels.typical, reference)
    was_detected = np.column_stack(
        [
            np.bincount(samples.sites, ~c.missing & (c.censored != BELOW)) > 0
            for c in samples.analytes
        ]
    )
    apart = (
        is_background[:, None] & was_detected & (p < remarkable) & _above_the_rest(level, medians)
    )
    p_without = levels.p_values(level, levels.reference(np.where(apart, np.nan, medians)))
    masked = ~is_background[:, None] & apart.any(axis=0) & was_detected & (p_without < remarkable)
    return Evidence(
        compared=compared,
        over=(lately[:, :, 0] == 1) & has_limit,
        repeated=twice & (n_results > 1) & (has_limit | (p < LEVEL)),
        raised=raised,
        only_once=n_results == 1,
        far=(lately[:, :, 0] == 1) & (p_latest < remarkable),
        formerly=mostly & (p_typical < remarkable),
        apart=apart,
        masked=masked & (level > reference.centre),
        level=level,
        departure=np.nan_to_num(levels.departures(level, reference)),
    )


def _reached_twice(recent: np.ndarray, centre: np.ndarray) -> np.ndarray:
    """Return the middle of three results, the nearer to background of two, or the only one."""
    first, second, _ = np.moveaxis(recent, 2, 0)
    third = np.where(np.isnan(recent[:, :, 2]), centre, recent[:, :, 2])
    middle = np.sort(np.stack([first, second, third]), axis=0)[1]
    return np.where(np.isnan(second), first, middle)


def _above_the_rest(level: np.ndarray, medians: np.ndarray) -> np.ndarray:
    """Mark the levels that are over the median of all but at most one background site."""
    ordered = np.sort(np.nan_to_num(medians, nan=-np.inf), axis=0)
    return level > ordered[-min(2, len(ordered))]
