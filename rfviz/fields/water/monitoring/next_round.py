"""A later round of samples, joined to the earlier ones."""

from collections.abc import Iterable, Mapping
from dataclasses import replace

import numpy as np

from rfviz.fields.water.monitoring.samples import Samples
from rfviz.table.filters import Filtered, matching, occurring
from rfviz.table.reading.units import power_between, scaled
from rfviz.table.suspect_rows import SuspectRows
from rfviz.table.table import Column, Table, number_texts
from rfviz.table.visits import site_key


def later_rows(
    new: Table, filters: Iterable[Filtered], checks: Iterable[SuspectRows]
) -> np.ndarray:
    """Return the new rows that count: not the lab's checks, nor what the first filters left out."""
    kept = np.ones(new.n_rows, bool)
    for odd in checks:
        kept[odd.rows] = False
    for applied in filters:
        column = new.by_name.get(applied.column)
        # A filter none of whose values recurs, as one on dates, was about the first file alone.
        if column and (values := occurring(column, applied.values)):
            kept &= matching(column, values) == applied.keep
    return np.flatnonzero(kept)


def followed_by(
    earlier: Samples,
    rows: np.ndarray,
    names: np.ndarray,
    days: np.ndarray,
    columns: Mapping[str, Column],
    product: Column | None,
) -> Samples:
    """Append new samples, whose `columns` are under the earlier names and in their units.

    The earlier sites and analytes keep their positions, and any other columns become analytes.
    A visit that the new file repeats is taken from it.
    """
    by_key = {site_key(name): name for name in earlier.site_names[::-1]}
    exact = set(earlier.site_names)
    names = np.array([n if n in exact else by_key.get(site_key(n), n) for n in names], object)
    old_names = earlier.site_names[earlier.sites]
    n_old = len(earlier.rows)
    new_visits = set(zip(names, np.floor(days).tolist(), strict=True))
    old_visits = zip(old_names, np.floor(earlier.days).tolist(), strict=True)
    repeated = np.array([visit in new_visits for visit in old_visits])

    def joined(old: Column, new: Column | None) -> Column:
        new = new or _blank(old, len(rows))
        values = np.append(old.values, scaled(new.values, power_between(new.unit, old.unit) or 0))
        censored = np.append(old.censored, new.censored)
        replaced = np.flatnonzero(repeated & ~new.missing.all())
        values[replaced] = np.nan
        censored[replaced] = 0
        return replace(old, values=values, censored=censored, cells=number_texts(values))

    analytes = [joined(column, columns.get(column.name)) for column in earlier.analytes]
    names_before = {column.name for column in earlier.columns}
    analytes += [joined(_blank(c, n_old), c) for n, c in columns.items() if n not in names_before]
    others = [joined(column, columns.get(column.name)) for column in earlier.others]
    gauged = earlier.product or (product and _blank(product, n_old))
    gauged = gauged and joined(gauged, product)
    is_empty = np.all([c.missing for c in (*analytes, *others, gauged) if c], axis=0)
    kept = np.flatnonzero(~(is_empty & np.append(repeated, np.zeros(len(rows), bool))))
    # Without a date, a new sample is still the later one.
    days = np.where(np.isnan(days), np.fmax.reduce(earlier.days, initial=np.nan) + 1, days)
    days = np.append(earlier.days, days)[kept]
    names = np.append(old_names, names)[kept]
    result = Samples.of(kept, names, days, analytes, others, gauged, earlier.site_names)
    return replace(result, rows=np.append(earlier.rows, rows)[result.rows])


def _blank(column: Column, n_rows: int) -> Column:
    return replace(column, values=np.full(n_rows, np.nan), censored=np.zeros(n_rows, np.int8))
