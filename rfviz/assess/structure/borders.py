"""Which borders are real gaps, and which are cuts through a continuum."""

from dataclasses import dataclass, replace
from itertools import combinations

import numpy as np
from scipy.sparse.csgraph import connected_components

from rfviz import text
from rfviz.assess.structure.clumps import Clumps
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

    @classmethod
    def of(cls, space: RefinedSpace) -> "Islands":
        return cls(*(int(space.density_gaps.islands[c].max()) + 1 for c in (CLEAR, PLAIN, FAINT)))

    @classmethod
    def among_sites(cls, forest: Forest, clumps: Clumps, rng: np.random.Generator) -> "Islands":
        """Each site's own samples make an island, so these are sought among one of each."""
        rows = np.sort(clumps.of(forest.fitted).one_each(rng))
        if len(rows) < 2 * density_gaps.FEWEST_ROWS:
            return cls()
        params = replace(forest.params, method="refined", n_forests=3, n_trees=100)
        return cls.of(RefinedSpace(regrow(forest, rows, params, rng)))


class Borders:
    """Judges the borders of any clusters of the fitted rows, by numbers and by categories."""

    def __init__(self, space: RefinedSpace, clumps: Clumps | None = None) -> None:
        self._sites = clumps and clumps.sites[space.forest.fitted]
        self._views, measured = [space.density_gaps.view], space.density_gaps.measured
        if not measured.all():
            self._views.append(density_gaps.view_of(space.forest, np.ones_like(measured))[0])

    def bodies(self, labels: np.ndarray, clear: float = FAINT) -> list[list[int]]:
        """The clusters, in sets that only cuts divide."""
        k = labels.max() + 1
        if self._sites is not None:  # a site counts once in a cluster
            firsts = np.unique(self._sites * k + labels, return_index=True)[1]
            labels = np.where(np.isin(np.arange(len(labels)), firsts), labels, -1)
        points = [[view[labels == i] for i in range(k)] for view in self._views]
        touching = np.zeros((k, k), dtype=bool)
        for a, b in combinations(range(k), 2):
            if min(len(points[0][a]), len(points[0][b])) >= density_gaps.FEWEST_ROWS:
                touching[a, b] = all(
                    density_gaps.gap_score(own[a], own[b]) < clear for own in points
                )
        body = connected_components(touching, directed=False)[1]
        large = np.bincount(labels[labels >= 0]) >= density_gaps.FEWEST_ROWS
        found = [np.flatnonzero((body == i) & large).tolist() for i in range(body.max() + 1)]
        return [clusters for clusters in found if clusters]


def in_words(bodies: list[list[int]], k: int) -> str:
    """For rows that do hold groups."""

    def listed(clusters: list[int]) -> str:
        return text.listing((str(i + 1) for i in clusters), most=12)

    cut = [listed(clusters) for clusters in bodies if len(clusters) > 1]
    small = sorted(set(range(k)).difference(*bodies))
    unjudged = (
        f" Too small to judge: cluster{'s' if len(small) > 1 else ''} {listed(small)}."
        if small
        else ""
    )
    if len(bodies) < 2:
        touch = "The groups touch: no border between the clusters is a clear gap."
        return (touch * bool(cut) + unjudged).strip()
    if not cut:
        return (
            f"Every border {'between the larger clusters ' if small else ''}is a real "
            f"gap.{unjudged}"
        )
    return (
        f"Clusters {cut[0]} are cuts through one continuum"
        + "".join(f"; so are {more}" for more in cut[1:])
        + f". The other borders are real gaps.{unjudged}"
    )
