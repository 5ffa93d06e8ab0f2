"""What the sites are called, and which names may be spellings of one site."""

from collections.abc import Iterable, Mapping, Sequence

import numpy as np
import pandas as pd

from rfviz.table.reading.analyte_splitting import groups_of
from rfviz.table.selection import names_of_rows
from rfviz.table.table import Table
from rfviz.table.visits import Visits, site_key


def look_alikes(names: Iterable[str], settled: Mapping[str, str]) -> list[list[str]]:
    """Return the sets of names that share a key, unless the analyst has settled them."""
    by_key: dict[str, list[str]] = {}
    for name in names:
        by_key.setdefault(site_key(name), []).append(name)
    return [spellings for spellings in by_key.values() if len(set(spellings) - set(settled)) > 1]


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
