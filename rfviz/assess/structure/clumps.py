"""Repeated samples of one site resemble each other, so they are one piece of evidence."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from rfviz.assess.structure.null_tables import normal_scores
from rfviz.core.scaling import spread_rows
from rfviz.table.features import Features
from rfviz.table.table import Column
from rfviz.table.visits import FEWEST_SITES

# Of the columns' variance lies between sites, beyond chance. With less, as among the patients of
# several hospitals, a site's rows are as good as independent.
_ALIKE = 0.15
_GLANCE_ROWS, _GLANCE_COLUMNS = 20_000, 200


@dataclass(frozen=True, eq=False)
class Clumps:
    sites: np.ndarray  # per row, counted from 0; a row without a site is one of its own

    @property
    def count(self) -> int:
        return len(np.unique(self.sites))

    def of(self, rows: np.ndarray) -> "Clumps":
        return Clumps(self.sites[rows])

    def one_each(self, rng: np.random.Generator) -> np.ndarray:
        """A random row of every site, in random order."""
        order = rng.permutation(len(self.sites))
        return order[np.sort(np.unique(self.sites[order], return_index=True)[1])]

    def some(self, share: float, rng: np.random.Generator) -> np.ndarray:
        """All the rows of a random share of the sites."""
        sites = rng.permutation(np.unique(self.sites))
        return np.flatnonzero(np.isin(self.sites, sites[: round(share * len(sites))]))


def find_clumps(site: Column | None, rows: np.ndarray, features: Features) -> Clumps | None:
    if site is None or not features.variables:
        return None
    codes = pd.factorize(site.values[rows])[0]
    clumps = Clumps(np.where(codes < 0, codes.max() + np.cumsum(codes < 0), codes))
    if not FEWEST_SITES <= clumps.count < len(rows):
        return None
    glance = spread_rows(len(rows), _GLANCE_ROWS)
    scores = pd.DataFrame(normal_scores(features.values[glance, :_GLANCE_COLUMNS]))
    by_site = scores.groupby(clumps.sites[glance])
    within = ((scores - by_site.transform("mean")) ** 2).sum() / max(
        len(glance) - by_site.ngroups, 1
    )
    return clumps if (1 - within[scores.any()]).mean() >= _ALIKE else None
