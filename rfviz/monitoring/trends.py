"""Whether an analyte is rising or falling at a site: Mann and Kendall's test, Sen's slope."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy import special

from rfviz.data.table import BELOW
from rfviz.monitoring.samples import Samples
from rfviz.significance import LEVEL, q_values

FEWEST_DATES = 6
MOST_DATES = 1_000  # evenly spaced, of a longer series
DAYS_A_YEAR = 365.25


@dataclass(frozen=True)
class Trend:
    s: int
    z: float
    p: float
    slope: float  # per year


def mann_kendall(days: np.ndarray, values: np.ndarray) -> Trend:
    """For distinct days in order, with the corrections for ties and for continuity."""
    n, (earlier, later) = len(values), np.triu_indices(len(values), 1)
    changes = values[later] - values[earlier]
    s, ties = int(np.sign(changes).sum()), np.unique(values, return_counts=True)[1]
    variance = (n * (n - 1) * (2 * n + 5) - (ties * (ties - 1) * (2 * ties + 5)).sum()) / 18
    z = (s - np.sign(s)) / np.sqrt(variance) if s else 0.0
    slope = np.median(changes / (days[later] - days[earlier])) * DAYS_A_YEAR
    return Trend(s, float(z), float(2 * special.ndtr(-abs(z))), float(slope))


def series(
    days: np.ndarray, values: np.ndarray, below: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """One value a day. All under the highest limit tie, or a falling limit would be a trend."""
    limit = np.fmax.reduce(values[below], initial=np.nan)
    if below.any():
        limit = np.nan_to_num(np.fmin.reduce(values, initial=np.nan) if np.isnan(limit) else limit)
        values = np.where(below | (values < limit), limit - (abs(limit) or 1) / 2, values)
    dates, day = np.unique(np.floor(days), return_inverse=True)
    means = np.bincount(day, values) / np.bincount(day)
    return dates[:: len(dates) // MOST_DATES + 1], means[:: len(dates) // MOST_DATES + 1]


def find_trends(samples: Samples) -> pd.DataFrame:
    """A row for each site and analyte with a dated result."""
    lines = []
    for column in samples.analytes:
        values, below = column.values[samples.rows], column.censored[samples.rows] == BELOW
        known = (below | (np.abs(values) < 1e100)) & ~np.isnan(samples.days)
        for site in np.unique(samples.sites[known]).tolist():
            span = samples.spans[site]
            own = span.start + np.flatnonzero(known[span])
            days, levels = series(samples.days[own], values[own], below[own])
            # A series that never varies tests nothing, and must not dilute the others.
            found = (
                mann_kendall(days, levels) if len(days) >= FEWEST_DATES and np.ptp(levels) else None
            )
            figures = (found.p, found.slope, found.s) if found else (np.nan, np.nan, 0)
            lines.append((samples.site_names[site], column.name, column.unit, len(days), *figures))
    table = pd.DataFrame(lines, columns=["site", "analyte", "unit", "n", "p", "slope", "s"])
    table["q"] = q_values(table["p"].to_numpy(float))
    kinds = [table["n"] < FEWEST_DATES, ~(table["q"] < LEVEL), table["s"] > 0]
    table["trend"] = np.select(kinds, ["too few", "none", "rising"], "falling")
    return table[["site", "analyte", "n", "trend", "p", "q", "slope", "unit"]]
