"""The results that are over a limit."""

import numpy as np
import pandas as pd

from rfviz.fields.water.monitoring.sites import Sites
from rfviz.fields.water.monitoring.standards import breaches

COLUMNS = ["site", "analyte", "date", "value", "limit", "which_limit", "unit", "remark"]


def exceedances(sites: Sites, wanted: np.ndarray) -> pd.DataFrame:
    """Return a row for each result of the `wanted` samples, and each limit that it is beyond."""
    samples, background, parts = sites.samples, sites.background, []
    for column in samples.columns:
        highest, lowest = sites.standards.of(column.name)
        limits = {
            "standard": (highest, breaches(column, slice(None), highest)),
            "lower standard": (lowest, breaches(column, slice(None), np.nan, lowest)),
        }
        if baseline := background.by_name.get(column.name):
            outside, under = baseline.outside(column), column.values < baseline.bounds[1]
            kind = "provisional background" if background.choice.is_proposed else "background"
            ends = (
                ("UTL", "lower limit")
                if baseline.has_limit
                else ("highest result", "lowest result")
            )
            upper, lower = baseline.bounds
            limits[f"{kind} {ends[0]}"] = (upper if upper > -np.inf else np.nan, outside & ~under)
            limits[f"{kind} {ends[1]}"] = (lower, outside & under)
        remarks = np.where(sites.doubted.get(column.name, ~wanted), "units in doubt", "")
        for which, (limit, beyond) in limits.items():
            if len(found := np.flatnonzero(beyond & wanted)):
                cells = (
                    samples.site_names[samples.sites[found]],
                    column.name,
                    samples.dates(found),
                    column.values[found],
                    limit,
                    which,
                    column.unit,
                    np.where(column.censored[found] > 0, "at least this", remarks[found]),
                )
                parts.append(pd.DataFrame(dict(zip(COLUMNS, cells, strict=True)), found))
    return pd.concat(parts).sort_index(kind="stable") if parts else pd.DataFrame(columns=COLUMNS)
