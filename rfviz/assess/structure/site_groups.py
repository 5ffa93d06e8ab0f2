"""Repeated samples of one site resemble each other, so they are one piece of evidence."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from rfviz.core.scaling import spread_rows
from rfviz.core.statistics import eta_squared, normal_scores
from rfviz.table.features import Features
from rfviz.table.selection import InUse
from rfviz.table.table import Column
from rfviz.table.visits import FEWEST_SITES

# Of the columns' variance lies between sites, beyond chance. With less, as among the patients of
# several hospitals, a site's rows are as good as independent.
_ALIKE = 0.15
_GLANCE_ROWS = 20_000
_GLANCE_COLUMNS = 200


@dataclass(frozen=True, eq=False)
class SiteGroups:
    sites: np.ndarray  # per row, counted from 0; a row without a site is one of its own

    @property
    def count(self) -> int:
        return len(np.unique(self.sites))

    def of(self, rows: np.ndarray) -> "SiteGroups":
        return SiteGroups(self.sites[rows])

    def one_each(self, rng: np.random.Generator) -> np.ndarray:
        """Return a random row of every site, in random order."""
        order = rng.permutation(len(self.sites))
        return order[np.sort(np.unique(self.sites[order], return_index=True)[1])]

    def some(self, share: float, rng: np.random.Generator) -> np.ndarray:
        """Return all the rows of a random share of the sites."""
        sites = rng.permutation(np.unique(self.sites))
        return np.flatnonzero(np.isin(self.sites, sites[: round(share * len(sites))]))


def find_site_groups(
    in_use: InUse, features: Features, repeated_site: Column | None
) -> SiteGroups | None:
    """Return the rows' sites, or None if a site's rows are no more alike than any others."""
    if repeated_site is None or not features.variables:
        return None
    codes = pd.factorize(repeated_site.values[in_use.rows])[0]
    groups = SiteGroups(np.where(codes < 0, codes.max() + np.cumsum(codes < 0), codes))
    if not FEWEST_SITES <= groups.count < len(codes):
        return None
    glance = spread_rows(len(codes), _GLANCE_ROWS)
    scores = normal_scores(features.values[glance, :_GLANCE_COLUMNS])
    shares = eta_squared(scores, groups.sites[glance])[scores.any(axis=0)]
    # The scores' variance is 1 over n rows, and not over n - 1.
    within = (1 - shares) * len(glance) / (len(glance) - 1)
    return groups if len(within) and (1 - within).mean() >= _ALIKE else None
