"""Which column names a site or a person that was sampled, and which gives the date."""

import re
from dataclasses import dataclass

import numpy as np

from rfviz.data.reading.draft import name_words
from rfviz.data.table import Column, Table

_PLACES = r"well|bore ?(hole)?|site|station|piezometer|locali[sz]ation|location|loc|point|spring"
_PEOPLE = r"subject|patient|participant|person|animal|mouse|donor|individual|customer|respondent"
_SITE = re.compile(
    rf"((monitoring|sampling|sample|sys) )?({_PLACES}|{_PEOPLE}) ?"
    r"(name|id|identifier|no|number|code|ref|notation|label)?"
)
_NOT_THE_DAY = re.compile(r"analy|report|receiv|install|constr|drill|birth|dob|change|updat|modif")
FEWEST_SITES = 6
_REPEATED = 1.3  # rows for each site, on average


@dataclass(frozen=True)
class Visits:
    site: str = ""
    date: str = ""
    repeated: bool = False

    @property
    def word(self) -> str:
        """For the sites, in the plural."""
        found = re.search(
            rf"\b(well|bore ?hole|station|{_PEOPLE})", " ".join(name_words(self.site))
        )
        return (
            {"person": "people", "mouse": "mice"}.get(found[1], f"{found[1]}s")
            if found
            else "sites"
        )


def find_visits(table: Table, site: str | None, date: str | None, *, of_water: bool) -> Visits:
    """`None` is guessed, and "" means that there is none."""
    site = _guess_site(table, of_water) if site is None else site and table[site].name
    date = _guess_date(table) if date is None else date and table[date].name
    return Visits(site, date, bool(site) and _rows_each(table[site]) >= _REPEATED)


def _n_distinct(column: Column) -> int:
    return len(column.levels) or len(np.unique(column.values[~column.missing]))


def _rows_each(column: Column) -> float:
    return int((~column.missing).sum()) / max(_n_distinct(column), 1)


def _guess_site(table: Table, of_water: bool) -> str:
    def merit(column: Column) -> tuple[bool, ...] | None:
        if column.kind == "date" or column.part in ("measurement", "result", "option"):
            return None
        named = bool(_SITE.fullmatch(" ".join(name_words(column.name))))
        numbered = bool(column.levels) and all(
            re.search(r"[A-Za-z].*\d", x) for x in column.levels[:20]
        )
        if not (named or column.is_key or (of_water and numbered)):
            return None
        if column.missing.mean() > 0.2 or (
            column.kind == "number" and (column.values > np.floor(column.values)).any()
        ):
            return None
        repeated, many = _rows_each(column) >= _REPEATED, _n_distinct(column) >= FEWEST_SITES
        # "Location: upstream or downstream" is a category. Three wells in a pivot are sites.
        if not (many or (of_water and (numbered or column.is_key))) or not (repeated or of_water):
            return None
        return (
            named,
            many,
            column.is_key,
            not repeated and column.kind == "text",
            bool(column.levels),
        )

    merits = {column.name: found for column in table.columns if (found := merit(column))}
    return max(merits, key=merits.__getitem__, default="")


def _guess_date(table: Table) -> str:
    dates = [
        c for c in table.columns if c.kind == "date" and not _NOT_THE_DAY.search(c.name.lower())
    ]
    return max(dates, key=lambda c: (c.is_key, -c.missing.sum())).name if dates else ""
