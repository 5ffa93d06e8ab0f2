"""Which borders are real gaps, and which are cuts through a continuum."""

from dataclasses import dataclass, replace
from itertools import combinations

import numpy as np
from scipy.sparse.csgraph import connected_components

from rfviz.assess.structure.site_groups import SiteGroups
from rfviz.core.cluster import density_gaps
from rfviz.core.cluster.density_gaps import CLEAR, FAINT, PLAIN
from rfviz.core.cluster.refined import RefinedSpace
from rfviz.core.forest.growing import Forest
from rfviz.core.methods import regrow


@dataclass(frozen=True)
class Islands:
    """Into how many groups the gaps in the measured columns part the rows."""

    count: int = 1
    fewest: int = 1  # by plain gaps only
    most: int = 1  # by faint ones too


def count_islands(
    forest: Forest, spectral: RefinedSpace, site_groups: SiteGroups | None, rng: np.random.Generator
) -> Islands:
    """Count the islands; among one row of each site, since a site's own rows would make one."""
    if site_groups:
        rows = np.sort(site_groups.of(forest.fitted).one_each(rng))
        if len(rows) < 2 * density_gaps.FEWEST_ROWS:
            return Islands()
        params = replace(forest.params, method="refined", n_forests=3, n_trees=100)
        spectral = RefinedSpace(regrow(forest, rows, params, rng))
    islands = spectral.density_gaps.islands
    return Islands(*(int(islands[least].max()) + 1 for least in (CLEAR, PLAIN, FAINT)))


class Borders:
    """Judges the borders of any clusters of the fitted rows, by numbers and by categories."""

    def __init__(self, spectral: RefinedSpace, site_groups: SiteGroups | None) -> None:
        self._sites = site_groups and site_groups.sites[spectral.forest.fitted]
        self._views = [spectral.density_gaps.view]
        if not (measured := spectral.density_gaps.measured).all():
            self._views.append(density_gaps.view_of(spectral.forest, np.ones_like(measured))[0])

    def touching(self, labels: np.ndarray, least_gap: float = FAINT) -> tuple[tuple[int, ...], ...]:
        """Return the clusters that are large enough to judge, in sets that no gap divides."""
        k = labels.max() + 1
        if self._sites is not None:  # a site counts once in a cluster
            firsts = np.unique(self._sites * k + labels, return_index=True)[1]
            labels = np.where(np.isin(np.arange(len(labels)), firsts), labels, -1)
        points = [[view[labels == i] for i in range(k)] for view in self._views]
        large = np.flatnonzero(np.bincount(labels[labels >= 0]) >= density_gaps.FEWEST_ROWS)
        touches = np.zeros((k, k), dtype=bool)
        for a, b in combinations(large, 2):
            touches[a, b] = all(density_gaps.gap_score(x[a], x[b]) < least_gap for x in points)
        sets = connected_components(touches, directed=False)[1][large]
        return tuple(tuple(large[sets == i].tolist()) for i in np.unique(sets))
