"""Every reported result, by site and date, whether or not it was clustered."""

import re
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd

from rfviz.fields.water.ions import SHARES
from rfviz.fields.water.rules import is_analyte, is_chemistry
from rfviz.table.meanings.account import Accounts
from rfviz.table.reading.analyte_splitting import groups_of
from rfviz.table.reasons import Cause
from rfviz.table.selection import Selection, names_of_rows
from rfviz.table.table import BELOW, Column, Table, date_texts
from rfviz.table.visits import Visits

_PRODUCT = re.compile(r"\b[ld]?napl\b|free[ _](product|phase)|product[ _]thickness|\bpsh\b", re.I)
MOST_ANALYTES = 400


@dataclass(frozen=True, eq=False)
class Samples:
    """The samples in order of site, then of date. Each column has one value per sample."""

    rows: np.ndarray  # positions in the table; those of a later round follow on from its end
    sites: np.ndarray  # positions in `site_names`
    site_names: np.ndarray
    days: np.ndarray  # NaN where there is no date
    analytes: tuple[Column, ...]
    others: tuple[Column, ...]  # not compared with background, but with a standard
    product: Column | None  # the thickness of free product

    @classmethod
    def of(
        cls,
        rows: np.ndarray,
        names: np.ndarray,
        days: np.ndarray,
        analytes: Collection[Column],
        others: Collection[Column],
        product: Column | None,
        first_sites: Collection[str] = (),
    ) -> "Samples":
        """Gather and sort `rows` of the columns. `names` and `days` go with `rows`."""
        sites, site_names = pd.factorize(np.append(np.array(first_sites, dtype=object), names))
        sites = sites[len(first_sites) :]
        order = np.lexsort((np.nan_to_num(days, nan=-np.inf), sites))
        rows = rows[order]
        return cls(
            rows,
            sites[order],
            np.asarray(site_names, dtype=object),
            days[order],
            tuple(column.take(rows) for column in analytes),
            tuple(column.take(rows) for column in others),
            product and product.take(rows),
        )

    @property
    def n_sites(self) -> int:
        return len(self.site_names)

    @property
    def is_dated(self) -> bool:
        return not np.isnan(self.days).all()

    @property
    def columns(self) -> tuple[Column, ...]:
        return (*self.analytes, *self.others)

    @property
    def has_product(self) -> np.ndarray:
        """Per sample, whether free product was measured in it."""
        if self.product is None:
            return np.zeros(len(self.rows), bool)
        return (self.product.values > 0) & (self.product.censored != BELOW)

    @cached_property
    def visits(self) -> np.ndarray:
        """Per sample, a number that it shares with those of the same site and day."""
        is_new = (np.diff(self.sites) != 0) | (np.diff(np.floor(self.days)) != 0)
        return np.concatenate([[0], np.cumsum(is_new)])

    def latest(self, marked: np.ndarray) -> np.ndarray:
        """Return, per site, the position of its last marked sample, or -1."""
        last = np.full(self.n_sites, -1)
        np.maximum.at(last, self.sites[marked], np.flatnonzero(marked))
        return last

    def recent(self, values: np.ndarray, n_visits: int) -> np.ndarray:
        """Return (n_sites, n_visits): each of the last visits' highest value, the latest first."""
        known = np.flatnonzero(~np.isnan(values))
        starts = np.flatnonzero(np.diff(self.visits[known], prepend=-1))
        highest = np.maximum.reduceat(values[known], starts)
        sites = self.sites[known[starts]]
        age = np.searchsorted(sites, sites, "right") - 1 - np.arange(len(sites))
        result = np.full((self.n_sites, n_visits), np.nan)
        result[sites[age < n_visits], age[age < n_visits]] = highest[age < n_visits]
        return result

    def dates(self, positions: np.ndarray) -> list[str]:
        """Return these samples' days as text; empty for the position -1."""
        days = np.where(positions < 0, np.nan, self.days[positions])
        return date_texts(days, with_time=False).fill_null("").to_pylist()

    def period(self, among: np.ndarray | slice = slice(None)) -> str:
        """Return the range of these samples' dates in words. Some of them must be dated."""
        days = self.days[among]
        ends = np.array([np.nanmin(days), np.nanmax(days)])
        first, last = date_texts(ends, with_time=False).to_pylist()
        return f"of {first}" if first == last else f"from {first} to {last}"


def names_of_sites(
    table: Table,
    rows: np.ndarray,
    visits: Visits,
    ids: list[str],
    coordinates: Sequence[str],
    renamed: Mapping[str, str],
) -> np.ndarray:
    """Return each row's site. A row without one goes by its ID, or else its number in the file."""
    names = names_of_rows(table, ids, rows)
    if visits.site:
        sites = np.array(table[visits.site].shown(rows), dtype=object)
        names = np.where(sites == "", names, sites)
    if renamed:
        names = np.array([renamed.get(name, name) for name in names], dtype=object)
    if visits.repeated:
        return names
    # In a survey of single visits, two wells may go by the name of one village.
    places = pd.Series(groups_of([names, *(table[name].values[rows] for name in coordinates)]))
    numbers = places.groupby(names).rank("dense").astype(int)
    numbered = [f"{name} ({n})" if n > 1 else name for name, n in zip(names, numbers, strict=True)]
    return np.array(numbered, dtype=object)


def product_column(table: Table) -> Column | None:
    return next((c for c in table.columns if c.kind == "number" and _PRODUCT.search(c.name)), None)


def analyte_columns(
    table: Table, accounts: Accounts, selection: Selection, *, of_water: bool
) -> list[Column]:
    """Return the measurements that are compared with background, clustered on or not."""
    rows = selection.counted(table)
    product = product_column(table)

    def is_compared(column: Column) -> bool:
        role = selection.roles[column.name]
        cause = selection.reasons[column.name].cause
        if role == "id" or (role == "ignore" and cause is Cause.CHOSEN) or column.name in SHARES:
            return False
        if column.kind != "number" or column is product or column.missing[rows].all():
            return False
        if role == "use" or not of_water:
            return role == "use"
        # A number that the file or the analyst keeps apart, such as a zip code, must show more.
        in_doubt = column.part == "annotation" or cause in (Cause.CHOSEN, Cause.CONSTANT)
        is_measured = is_analyte(column) if in_doubt else is_chemistry(column)
        return is_measured and accounts[column.name].cause is Cause.ORDINARY

    return list(filter(is_compared, table.columns))
