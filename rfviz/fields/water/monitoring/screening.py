"""Results that must not shape a limit: a jump of units, an old detection limit, an outlier."""

from collections.abc import Mapping
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from rfviz.fields.water.monitoring.censored import Censored
from rfviz.fields.water.monitoring.contrast import Levels
from rfviz.fields.water.monitoring.limits import COVERAGE, FEWEST_VALUES
from rfviz.fields.water.monitoring.samples import Samples
from rfviz.table.table import BELOW, Column

LARGEST_RESULT = 1e100  # anything beyond it would overflow, and is no measurement
OUTLIER_FACTOR = 5  # an outlier is over so many times the next value
_MOST_OUTLIERS = 0.05  # of the background's values; more are a population
_RARELY_DETECTED = 0.1  # of the values
_THOUSANDFOLD = (2.3, 3.7)  # powers of ten, allowing for the water's own variation
_HALF_A_JUMP = 1.5  # powers of ten
_FEWEST_JUMPING = 3  # sites
_SHARE_JUMPING = 0.75  # of the sites sampled; a plume reaches fewer at once
_ROUND_DAYS = 45  # that one round of sampling may take
_ROUNDS_TO_LAST = 3  # after a jump, for the new level to be the one that is kept


@dataclass(frozen=True, eq=False)
class UnitJump:
    """An analyte whose results moved about a thousandfold at nearly every site at once."""

    analyte: str
    day: float  # of the first jump
    rose: bool
    set_aside: np.ndarray  # per sample


@dataclass(frozen=True, eq=False)
class Screened(Levels):
    """The levels, without the results whose units are in doubt."""

    jumps: list[UnitJump]


def without_unit_jumps(samples: Samples, trusted_days: Mapping[str, float]) -> Screened:
    """Blank the results on one side of each jump. The side with an analyte's trusted day stays."""
    analytes = []
    jumps = []
    for column in samples.analytes:
        blank = np.abs(column.values) > LARGEST_RESULT
        if jump := _unit_jump(samples, column, trusted_days.get(column.name, np.nan)):
            jumps.append(jump)
            blank |= jump.set_aside
        values = np.where(blank, np.nan, column.values)
        analytes.append(replace(column, values=values, censored=column.censored * ~blank))
    return Screened(replace(samples, analytes=tuple(analytes)), jumps)


def _unit_jump(samples: Samples, column: Column, trusted_day: float) -> UnitJump | None:
    known = np.flatnonzero((column.values > 0) & np.isfinite(column.values + samples.days))
    days, scales = _scales(samples, column, known)
    if len(days) == 1:
        return None
    sites = samples.sites[known]
    logs = np.log10(column.values[known])
    scale = scales[np.searchsorted(days, samples.days[known], "right") - 1]
    if not np.isnan(trusted_day):
        kept = scales[np.searchsorted(days, trusted_day, "right") - 1]
    elif np.median(np.unique(sites[scale == scales[-1]], return_counts=True)[1]) >= _ROUNDS_TO_LAST:
        kept = scales[-1]
    else:
        kept = max(scales[::-1], key=lambda candidate: (scale == candidate).sum())
    # A lab may go back and forth, so a result that fits its site's kept results stays.
    usual = pd.Series(np.where(scale == kept, logs, np.nan)).groupby(sites).transform("median")
    set_aside = np.zeros(len(samples.rows), bool)
    set_aside[known] = (scale != kept) & ~(np.abs(logs - usual) < _HALF_A_JUMP)
    return UnitJump(column.name, days[1], scales[1] > 0, set_aside) if set_aside.any() else None


def _scales(samples: Samples, column: Column, known: np.ndarray) -> tuple[list[float], np.ndarray]:
    """Return the first day of each stretch, and its scale in powers of a thousand."""
    in_one_site = np.diff(samples.sites[known]) == 0
    before, after = known[:-1][in_one_site], known[1:][in_one_site]
    steps = np.log10(column.values[after]) - np.log10(column.values[before])
    is_large = (np.abs(steps) > _THOUSANDFOLD[0]) & (np.abs(steps) < _THOUSANDFOLD[1])
    # A detection limit can fall as far with a new instrument, so only detections show a jump.
    is_measured = (column.censored[before] == 0) & (column.censored[after] == 0)
    start, end = samples.days[before], samples.days[after]
    days = [-np.inf]
    directions = [0]
    for day in np.unique(end[is_large & is_measured]):
        across = (start >= days[-1]) & (start < day) & (end >= day) & (end < day + _ROUND_DAYS)
        direction = int(np.sign(steps[across].sum()))
        jumping = across & is_large & (np.sign(steps) == direction)
        are_enough = (jumping & is_measured).sum() >= min(_FEWEST_JUMPING, max(samples.n_sites, 2))
        if are_enough and jumping.sum() >= _SHARE_JUMPING * across.sum():
            days.append(day)
            directions.append(direction)
    return days, np.cumsum(directions)


def current_limit(column: Column, days: np.ndarray) -> float:
    """Return the usual detection limit in the latest third of the results; NaN if none has one."""
    limited = (column.censored == BELOW) & ~np.isnan(column.values)
    if (dated := ~column.missing & ~np.isnan(days)).any():
        limited &= days >= np.quantile(days[dated], 2 / 3)
    limits = column.values[limited]
    return float(np.quantile(limits, 0.5, method="lower")) if len(limits) else np.nan


def obsolete_limits(values: np.ndarray, below: np.ndarray, current: float) -> np.ndarray:
    """Mark the non-detects whose limit is over nearly all detections, or else over today's."""
    detected = values[~below]
    are_rare = len(detected) < _RARELY_DETECTED * len(values)
    if len(detected) >= FEWEST_VALUES and not are_rare:
        return below & (values > Censored.of(values, below).percentile(COVERAGE)[0])
    lowest = np.fmin.reduce(values[below], initial=np.nan)
    return below & (values > np.fmax.reduce([current, lowest, *([] if are_rare else detected)]))


def outliers(values: np.ndarray, below: np.ndarray, *, two_sided: bool) -> np.ndarray:
    """Mark the few detected values that a step of over OUTLIER_FACTOR parts from the others."""
    ordered = np.sort(values[values > 0])
    n_ends = min(max(1, int(_MOST_OUTLIERS * len(values))), len(ordered) // 5)
    steps = np.flatnonzero(ordered[1:] / OUTLIER_FACTOR > ordered[:-1])
    high = ordered[steps[steps >= len(ordered) - 1 - n_ends]].min(initial=np.inf)
    low = np.fmax.reduce(ordered[steps[steps < n_ends]], initial=np.nan) if two_sided else np.nan
    return ~below & ((values > high) | (values <= low))
