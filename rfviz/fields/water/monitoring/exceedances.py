"""The results that are over a limit."""

from collections.abc import Iterator

import numpy as np
import pandas as pd

from rfviz.fields.water.monitoring.sites import Sites
from rfviz.table.censoring import breaches
from rfviz.table.table import ABOVE, Column

COLUMNS = ["site", "analyte", "date", "value", "limit", "which_limit", "unit", "remark"]


def exceedances(sites: Sites, wanted: np.ndarray) -> pd.DataFrame:
    """Return a row for each result of the `wanted` samples, and each limit that it is beyond."""
    samples = sites.samples
    parts = []
    for column in samples.columns:
        remarks = np.where(sites.doubted.get(column.name, ~wanted), "units in doubt", "")
        for which, limit, beyond in _limits(sites, column):
            if len(rows := np.flatnonzero(beyond & wanted)):
                names = samples.site_names[samples.sites[rows]]
                result = (names, column.name, samples.dates(rows), column.values[rows])
                remark = np.where(column.censored[rows] == ABOVE, "at least this", remarks[rows])
                cells = (*result, limit, which, column.unit, remark)
                parts.append(pd.DataFrame(dict(zip(COLUMNS, cells, strict=True)), rows))
    return pd.concat(parts).sort_index(kind="stable") if parts else pd.DataFrame(columns=COLUMNS)


def _limits(sites: Sites, column: Column) -> Iterator[tuple[str, float, np.ndarray]]:
    """Yield the name and value of each limit of a column, and which results are beyond it."""
    highest, lowest = sites.standards.of(column.name)
    yield "standard", highest, breaches(column, slice(None), highest)
    yield "lower standard", lowest, breaches(column, slice(None), np.nan, lowest)
    if baseline := sites.background.by_name.get(column.name):
        kind = "provisional background" if sites.background.choice.is_proposed else "background"
        ends = ("UTL", "lower limit") if baseline.has_limit else ("highest result", "lowest result")
        upper, lower = baseline.bounds
        outside = baseline.outside(column)
        under = column.values < lower
        yield f"{kind} {ends[0]}", upper if upper > -np.inf else np.nan, outside & ~under
        yield f"{kind} {ends[1]}", lower, outside & under
