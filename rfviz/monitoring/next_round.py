"""A later round of samples: joined to the earlier ones, and which sites changed cluster."""

from collections.abc import Mapping
from dataclasses import replace

import numpy as np
import pandas as pd

from rfviz.data.reading.units import power_between, scaled
from rfviz.data.table import Column, number_texts
from rfviz.monitoring.samples import Samples
from rfviz.monitoring.site_names import site_key


def moves(before: pd.DataFrame, now: pd.DataFrame) -> pd.DataFrame:
    """Each has `site` and `cluster` in order of time. Sites that moved come first."""
    latest = [
        rows.assign(key=rows["site"].map(site_key)).drop_duplicates("key", keep="last")
        for rows in (before, now)
    ]
    both = latest[1].merge(latest[0], on="key", suffixes=("_now", "_before"))
    both = both.assign(
        site=both["site_before"], moved=both["cluster_before"] != both["cluster_now"]
    )
    columns = ["site", "cluster_before", "cluster_now", "moved"]
    return both[columns].sort_values("moved", ascending=False, kind="stable")


def followed_by(
    earlier: Samples,
    rows: np.ndarray,
    names: np.ndarray,
    days: np.ndarray,
    columns: Mapping[str, Column],
    product: Column | None,
) -> Samples:
    """Append new samples, whose `columns` are under the earlier names and in their units.

    The earlier sites keep their positions. A file that repeats an earlier visit replaces it.
    """
    known = {site_key(name): name for name in earlier.site_names[::-1]}
    exact = set(earlier.site_names)
    names = np.array([n if n in exact else known.get(site_key(n), n) for n in names], dtype=object)
    old_names, n_old = earlier.site_names[earlier.sites], len(earlier.rows)
    visits = set(zip(names, np.floor(days).tolist(), strict=True))
    repeated = np.array(
        [v in visits for v in zip(old_names, np.floor(earlier.days).tolist(), strict=True)]
    )

    def joined(old: Column, new: Column | None) -> Column:
        values = np.concatenate([old.values, new.values if new else np.full(len(rows), np.nan)])
        censored = np.concatenate(
            [old.censored, new.censored if new else np.zeros(len(rows), np.int8)]
        )
        replaced = np.flatnonzero(repeated & bool(new))
        values[replaced], censored[replaced] = np.nan, 0
        return replace(old, values=values, censored=censored, cells=number_texts(values))

    gauged = earlier.product
    if product and not gauged:
        gauged = replace(product, values=np.full(n_old, np.nan), censored=np.zeros(n_old, np.int8))
    if product and gauged:
        product = replace(
            product, values=scaled(product.values, power_between(product.unit, gauged.unit) or 0)
        )
    # Without a date, a new sample is still the later one.
    days = np.where(np.isnan(days), np.fmax.reduce(earlier.days, initial=np.nan) + 1, days)
    result = Samples.of(
        np.arange(n_old + len(rows)),
        np.concatenate([old_names, names]),
        np.concatenate([earlier.days, days]),
        [joined(column, columns.get(column.name)) for column in earlier.analytes],
        [joined(column, columns.get(column.name)) for column in earlier.others],
        gauged and joined(gauged, product),
    )
    return replace(result, rows=np.concatenate([earlier.rows, rows])[result.rows])
