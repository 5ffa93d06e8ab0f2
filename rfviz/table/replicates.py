"""Replicates that only their IDs show, as 700_1 and 700_2 are two measurements of one mouse."""

import re
from dataclasses import replace

import numpy as np
import pandas as pd

from rfviz.core.statistics import eta_squared, normal_scores
from rfviz.errors import InputError
from rfviz.table.reading.draft import PEOPLE
from rfviz.table.reading.names import name_phrase
from rfviz.table.table import Column, Table
from rfviz.table.visits import Visits

_REPLICATE = re.compile(
    r"(.+?)([ _.-]+(?:rep\w*?[ _.-]?|r)?\d{1,2}|[ _.-]+[a-z]|rep\d+|(?<=\d)[a-z])", re.I
)
_FEWEST_SETS = 10  # fewer are more often the groups of an experiment
_ALIKE = 0.5  # of the columns' variance lies between the sets, beyond chance
_GLANCE = 100  # columns
_MOST_ROWS = 20_000


def stems(ids: Column) -> Column:
    """Return the column of IDs without the parts that number the replicates."""
    if ids.kind == "category":  # they are the same for all of a set
        return ids
    cut = [(match[1] if (match := _REPLICATE.fullmatch(x)) else x) or None for x in ids.shown()]
    codes, levels = pd.factorize(pd.Series(cut, dtype=object))
    values = np.where(codes < 0, np.nan, codes)
    return replace(ids, kind="category", values=values, levels=tuple(levels))


def is_plain(name: str, ids: Column) -> bool:
    """Return whether the heading or the IDs say that a stem is one individual."""
    return bool(re.search(PEOPLE, name_phrase(name)) or "rep" in ids.levels[0].lower())


def with_replicates(visits: Visits, table: Table, chosen: str | None) -> Visits:
    """Return the visits with the `chosen` column of replicates' IDs. `None` is guessed."""
    if chosen is None and not visits.repeated and table.n_rows <= _MOST_ROWS:
        ids = (column for column in table.columns[:5] if column.levels and not column.ordered)
        chosen = next((column.name for column in ids if _shows_replicates(column, table)), "")
    if not chosen:
        return visits
    sets = stems(table[chosen]).levels
    if len(sets) == len(table[chosen].observed):
        raise InputError(f"No two IDs in “{chosen}” differ only in a last part, as 7_1 and 7_2 do.")
    visits = replace(visits, replicates=chosen)
    note = (
        f"By their IDs in “{chosen}”, the rows are replicates of {len(sets):,} {visits.word}. Each "
        "counts once in the verdict and the tests."
    )
    return replace(visits, notes=(*visits.notes, note))


def _shows_replicates(ids: Column, table: Table) -> bool:
    sets = stems(ids)
    # A stem without a number, such as "liver", names a group and no individual.
    are_numbered = all(re.search(r"\d", level) for level in sets.levels)
    numbers = [c for c in table.columns if c.kind == "number" and c.missing.mean() < 0.5]
    if not (are_numbered and numbers and _FEWEST_SETS <= len(sets.levels) <= table.n_rows / 1.8):
        return False
    values = np.column_stack([c.values for c in numbers[:: len(numbers) // _GLANCE + 1]])
    scores = np.nan_to_num(normal_scores(values))
    return bool(
        np.median(eta_squared(scores, pd.factorize(sets.values, use_na_sentinel=False)[0]))
        >= _ALIKE
    )
