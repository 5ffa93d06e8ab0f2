"""Whether an analyte is rising or falling at a site: the Mann–Kendall test and Sen's slope.

A result is an interval, which for a non-detect is open below. Two results tie only if their
intervals overlap. The slope is then that of Akritas, Murphy and LaValley (1995).
"""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy import special

from rfviz.core.statistics import q_values
from rfviz.fields.water.monitoring.samples import Samples
from rfviz.table.table import ABOVE, BELOW, Column

FEWEST_DATES = 6
MOST_DATES = 1_000  # evenly spaced, of a longer series
TREND_LEVEL = 0.01  # for each series by itself
DAYS_A_YEAR = 365.25
_PAIRS_AT_ONCE = 1_000_000
COLUMNS = ["site", "analyte", "n", "trend", "p", "q", "slope", "unit"]


@dataclass(frozen=True, eq=False)
class MannKendall:
    """The test's results, with one value for each series."""

    s: np.ndarray
    z: np.ndarray
    p: np.ndarray
    slope: np.ndarray  # per year; NaN where the non-detects leave it open
    testable: np.ndarray  # some order of these results would have been a trend


def mann_kendall(days: np.ndarray, low: np.ndarray, high: np.ndarray) -> MannKendall:
    """Test (n_series, n_dates) intervals, in order of distinct days, correcting for continuity."""
    above = low[:, :, None] > high[:, None, :]
    signs = above.astype(np.int8) - above.transpose(0, 2, 1)
    earlier, later = np.triu_indices(days.shape[1], 1)
    s = signs[:, later, earlier].sum(axis=1)
    n_ordered = above.sum(axis=(1, 2))
    # The permutation variance of S. Without non-detects it is the usual one for ties.
    variance = ((signs.sum(axis=2) ** 2).sum(axis=1) + n_ordered) / 3
    sd = np.sqrt(np.maximum(variance, 1))
    z = (s - np.sign(s)) / sd
    years = (days[:, later] - days[:, earlier]) / DAYS_A_YEAR
    ends = [(low[:, later] - high[:, earlier]) / years, (high[:, later] - low[:, earlier]) / years]
    with np.errstate(invalid="ignore"):
        slope = np.median(np.hstack(ends), axis=1)
    testable = 2 * special.ndtr(-(n_ordered - 1) / sd) < TREND_LEVEL
    p = 2 * special.ndtr(-np.abs(z))
    return MannKendall(s, z, p, np.where(np.isinf(slope), np.nan, slope), testable)


def intervals(values: np.ndarray, censored: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Return each result's lowest and highest possible value."""
    detected = values[censored == 0]
    # A limit that is not given is taken to be the lowest detected value.
    limit = np.where(np.isnan(values), np.fmin.reduce(detected, initial=np.inf), values)
    just_over = np.nextafter(np.nan_to_num(values, nan=-np.inf), np.inf)
    low = np.where(censored == ABOVE, just_over, values)
    high = np.where(censored == BELOW, np.nextafter(limit, -np.inf), values)
    return np.where(censored == BELOW, -np.inf, low), np.where(censored == ABOVE, np.inf, high)


def _by_visit(samples: Samples, column: Column) -> pd.DataFrame:
    """Return one dated result per visit: the mean of those measured, or else the tightest limit."""
    low, high = intervals(column.values, column.censored)
    days = np.floor(samples.days)
    measured = np.where(column.censored == 0, column.values, np.nan)
    fields = {"site": samples.sites, "day": days, "low": low, "high": high, "measured": measured}
    results = pd.DataFrame(fields, samples.visits)[~column.missing & ~np.isnan(days)]
    if results.index.is_unique:
        return results
    results = results.sort_values("high", kind="stable")
    visits = results[~results.index.duplicated()].sort_index()
    means = results["measured"].groupby(level=0).mean()
    return visits.assign(low=means.fillna(visits["low"]), high=means.fillna(visits["high"]))


def _trends_of(samples: Samples, column: Column) -> pd.DataFrame:
    visits = _by_visit(samples, column)
    sites, starts, counts = np.unique(visits["site"], return_index=True, return_counts=True)
    arrays = [visits[name].to_numpy() for name in ("day", "low", "high")]
    trend = np.full(len(sites), "too few", dtype=object)
    p, slope = np.full((2, len(sites)), np.nan)
    for n in np.unique(counts[counts >= FEWEST_DATES]).tolist():
        dates = np.arange(0, n, n // MOST_DATES + 1)
        alike = np.flatnonzero(counts == n)  # series of one length are tested together
        n_batches = min(len(alike), len(alike) * len(dates) ** 2 // _PAIRS_AT_ONCE + 1)
        for batch in np.array_split(alike, n_batches):
            test = mann_kendall(*(array[starts[batch, None] + dates] for array in arrays))
            kinds = [~test.testable, test.p >= TREND_LEVEL, test.s > 0]
            trend[batch] = np.select(kinds, ["not testable", "none", "rising"], "falling")
            p[batch], slope[batch] = np.where(test.testable, [test.p, test.slope], np.nan)
    series = {"site": samples.site_names[sites], "analyte": column.name, "unit": column.unit}
    return pd.DataFrame({**series, "n": counts, "trend": trend, "p": p, "slope": slope}, sites)


def find_trends(samples: Samples) -> pd.DataFrame:
    """Return a row per site and analyte with a dated result, indexed by the site's position."""
    table = pd.concat([_trends_of(samples, column) for column in samples.analytes])
    return table.assign(q=q_values(table["p"].to_numpy(float)))[COLUMNS]
