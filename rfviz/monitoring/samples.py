"""Every reported result, by site and date, whether or not it was clustered."""

import re
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise

import numpy as np
import pandas as pd

from rfviz.data.ions import SHARES
from rfviz.data.reading.analytes import groups_of
from rfviz.data.reasons import Cause
from rfviz.data.roles import SuggestedRole
from rfviz.data.selection import Selection, names_of_rows
from rfviz.data.table import Column, Table
from rfviz.data.visits import Visits
from rfviz.fields.water import is_analyte, is_chemistry

_PRODUCT = re.compile(r"\b[ld]?napl\b|free[ _](product|phase)|product[ _]thickness|\bpsh\b", re.I)
_FILING = (Cause.COORDINATE, Cause.CODE, Cause.SERIAL, Cause.BATCH, Cause.ANNOTATION, Cause.EMPTY)
MOST_ANALYTES = 400


@dataclass(frozen=True, eq=False)
class Samples:
    """In order of site, and of date within a site."""

    rows: np.ndarray  # positions in the table
    sites: np.ndarray  # positions in `site_names`
    site_names: np.ndarray
    days: np.ndarray  # NaN where there is no date
    analytes: tuple[Column, ...]
    product: Column | None  # the thickness of free product

    @cached_property
    def spans(self) -> list[slice]:
        """Per site, its samples."""
        ends = np.searchsorted(self.sites, np.arange(len(self.site_names) + 1)).tolist()
        return [slice(start, end) for start, end in pairwise(ends)]

    def latest(self, marked: np.ndarray) -> np.ndarray:
        """Per site, the position of its last marked sample, or -1."""
        last = np.full(len(self.site_names), -1)
        np.maximum.at(last, self.sites[marked], np.flatnonzero(marked))
        return last

    def among(self, rows_in_use: np.ndarray) -> np.ndarray:
        """Each sample's position among the rows in use, or -1."""
        found = np.searchsorted(rows_in_use, self.rows).clip(max=len(rows_in_use) - 1)
        return np.where(rows_in_use[found] == self.rows, found, -1)


def find_samples(
    table: Table,
    suggested: Mapping[str, SuggestedRole],
    selection: Selection,
    visits: Visits,
    *,
    of_water: bool,
) -> Samples:
    rows = selection.counted(table)
    names = names_of_rows(table, selection.named("id"), rows)
    if visits.site:
        own = np.array(table[visits.site].shown(rows), dtype=object)
        names = np.where(own == "", names, own)
    if not visits.repeated:
        places = [
            table[n].values[rows]
            for n, s in suggested.items()
            if s.reason.cause is Cause.COORDINATE
        ]
        names = _apart_by_place(names, places)
    sites, site_names = pd.factorize(names)
    days = table[visits.date].values[rows] if visits.date else np.full(len(rows), np.nan)
    order = np.lexsort((np.nan_to_num(days, nan=-np.inf), sites))

    def counts(column: Column) -> bool:
        role, cause = selection.roles[column.name], selection.reasons[column.name].cause
        if role == "id" or (role == "ignore" and cause is Cause.CHOSEN) or column.name in SHARES:
            return False
        if column.kind != "number" or column.missing[rows].all():
            return False
        is_filing = suggested[column.name].reason.cause in _FILING
        set_aside = cause is Cause.CHOSEN and not is_analyte(column)  # such as an outcome
        return role == "use" or (of_water and is_chemistry(column) and not (is_filing or set_aside))

    product = next(
        (c for c in table.columns if c.kind == "number" and _PRODUCT.search(c.name)), None
    )
    analytes = tuple(c for c in table.columns if c is not product and counts(c))[:MOST_ANALYTES]
    return Samples(
        rows[order], sites[order], np.asarray(site_names), days[order], analytes, product
    )


def _apart_by_place(names: np.ndarray, coordinates: list[np.ndarray]) -> np.ndarray:
    """In a survey of single visits, two wells may go by the name of one village."""
    places = pd.Series(groups_of([names, *coordinates]))
    numbers = places.groupby(names).rank("dense").astype(int)
    return np.array(
        [f"{name} ({n})" if n > 1 else name for name, n in zip(names, numbers, strict=True)],
        dtype=object,
    )
