"""Which column names a site or a person that was sampled, and which gives the date."""

import re
from dataclasses import dataclass, replace

import numpy as np

from rfviz.table.reading.analyte_splitting import groups_of
from rfviz.table.reading.draft import PEOPLE, names_a_site
from rfviz.table.reading.names import name_phrase
from rfviz.table.table import Column, Table

_NOT_THE_DAY = re.compile(r"analy|report|receiv|install|constr|drill|birth|dob|change|updat|modif")
_CODE = re.compile(r"(?!.*\b(19|20)\d\d$).*[A-Za-z].*\d.*|[A-Za-z]+-\d+")  # not "spring 2019"
FEWEST_SITES = 6
_DISTINCT_VISITS = 0.7  # of the rows; the rest are duplicates, or other depths
_REPEATED = 1.3  # rows for each site, on average


@dataclass(frozen=True)
class Visits:
    site: str = ""
    date: str = ""
    repeated: bool = False
    notes: tuple[str, ...] = ()
    replicates: str = ""  # the column of IDs, such as 700_1, whose stems are counted once

    @property
    def word(self) -> str:
        """What to call the sites, in the plural."""
        found = re.search(
            rf"\b(well|bore ?hole|station|{PEOPLE})", name_phrase(self.site or self.replicates)
        )
        singular = found[1] if found else "replicate set" if self.replicates else "site"
        return {"person": "people", "mouse": "mice"}.get(singular, f"{singular}s")


def find_visits(table: Table, site: str | None, date: str | None, *, of_sites: bool) -> Visits:
    """Return the columns of the site and the date. `None` is guessed, and "" means none.

    In a table that is known to be `of_sites`, less evidence will do.
    """
    date = _guess_date(table) if date is None else date and table[date].name
    site = _guess_site(table, date, of_sites) if site is None else site and table[site].name
    visits = Visits(site, date, bool(site) and _rows_each(table[site]) >= _REPEATED)
    note = "No column names the sites, so each row counts as a site of its own."
    if site:
        dated = f", and the samples dated by “{date}”" if date else ""
        note = f"The {visits.word} are named by “{site}”{dated}."
    return replace(visits, notes=(note,)) if of_sites else visits


def _n_distinct(column: Column) -> int:
    return len(column.levels) or len(np.unique(column.observed))


def _rows_each(column: Column) -> float:
    return int((~column.missing).sum()) / max(_n_distinct(column), 1)


def _once_a_date(column: Column, table: Table, date: str) -> bool:
    """Return whether each value has about one row per date, as a well has and a district not."""
    n_visits = groups_of([column.values, table[date].values]).max() + 1 if date else 0
    return bool(n_visits >= _DISTINCT_VISITS * table.n_rows)


def _holds_site_codes(column: Column, table: Table, date: str) -> bool:
    """Return whether its values are codes such as MW-3, and not a season or a class like C2S1."""
    if not column.levels or not all(map(_CODE.fullmatch, column.levels[:20])):
        return False
    largest = np.bincount(column.observed.astype(int), minlength=1).max()
    return _once_a_date(column, table, date) or bool(largest * FEWEST_SITES <= table.n_rows)


def _guess_site(table: Table, date: str, of_sites: bool) -> str:
    merits = {c.name: merit for c in table.columns if (merit := _merit(c, table, date, of_sites))}
    return max(merits, key=merits.__getitem__, default="")


def _merit(column: Column, table: Table, date: str, of_sites: bool) -> tuple[bool, ...] | None:
    """Return the signs that a column names sites, the weightiest first, or None if it cannot."""
    if column.kind == "date" or column.part in ("measurement", "result", "option"):
        return None
    named = names_a_site(column.name)
    numbered = of_sites and _holds_site_codes(column, table, date)
    if not (named or column.is_key or numbered) or _n_distinct(column) < 2:
        return None
    if column.missing.mean() > 0.2 or (column.values > np.floor(column.values)).any():
        return None
    repeated = _rows_each(column) >= _REPEATED
    many = _n_distinct(column) >= FEWEST_SITES
    once_a_date = of_sites and repeated and _once_a_date(column, table, date)
    # "Location: upstream or downstream" is a category. Three wells in a pivot are sites.
    few_will_do = once_a_date or (of_sites and (numbered or column.is_key))
    if not (many or few_will_do) or not (repeated or of_sites):
        return None
    unique_text = not repeated and column.kind == "text"
    return once_a_date, named, many, column.is_key, unique_text, bool(column.levels)


def _guess_date(table: Table) -> str:
    dates = [c for c in table.columns if c.kind == "date"]
    dates = [c for c in dates if not _NOT_THE_DAY.search(c.name.lower())]
    return max(dates, key=lambda c: (c.is_key, -c.missing.sum())).name if dates else ""


def site_key(name: str) -> str:
    """Return one key for MW-01, mw 1 and MW1, but different ones for F1.1 and F11."""
    parts = re.findall(r"\d+|[^\W\d_]+", name.casefold())
    return " ".join(part.lstrip("0") or "0" for part in parts) or name
