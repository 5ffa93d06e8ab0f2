"""Which borders are real gaps, which are dips, and which are cuts through a continuum."""

from dataclasses import dataclass, replace
from itertools import combinations

import numpy as np
from scipy.sparse.csgraph import connected_components

from rfviz.assess.structure.site_groups import SiteGroups
from rfviz.core.cluster.islands import view_of
from rfviz.core.cluster.refined import RefinedSpace
from rfviz.core.cluster.valleys import FEWEST_ROWS, LEVEL, BorderKind, Valley
from rfviz.core.forest.growing import Forest
from rfviz.core.methods import regrow

Sets = tuple[tuple[int, ...], ...]  # of clusters


def island_sizes(
    forest: Forest, spectral: RefinedSpace, site_groups: SiteGroups | None, rng: np.random.Generator
) -> np.ndarray:
    """Count each island's rows; among one of each site, since a site's own would make an island."""
    if site_groups:
        rows = np.sort(site_groups.of(forest.fitted).one_each(rng))
        if len(rows) < 2 * FEWEST_ROWS:
            return np.array([len(rows)])
        params = replace(forest.params, method="refined", n_forests=3, n_trees=100)
        spectral = RefinedSpace(regrow(forest, rows, params, rng))
    return np.bincount(spectral.islands)


@dataclass(frozen=True, eq=False)
class Border:
    valley: Valley
    kind: BorderKind
    is_measured: bool  # whether it is seen without categories, limits and coarse scales


@dataclass(frozen=True)
class Layout:
    """How some clusters lie. Those that are too small to judge are in no set."""

    touching: Sets = ()  # joined by cuts
    # The borders between those sets, as pairs of clusters.
    dips: Sets = ()
    gaps: Sets = ()
    in_categories: Sets = ()  # either kind, where the measured columns show none
    too_small: tuple[int, ...] = ()

    @property
    def is_one_cloud(self) -> bool:
        return len(self.touching) == 1 and len(self.touching[0]) > 1

    @property
    def apart(self) -> list[int]:
        """The clusters that no cut joins to another."""
        return [clusters[0] for clusters in self.touching if len(clusters) == 1]


class Borders:
    """Judges the borders of any clusters of the fitted rows, by numbers and by categories."""

    def __init__(self, spectral: RefinedSpace, site_groups: SiteGroups | None) -> None:
        self._sites = site_groups and site_groups.sites[spectral.forest.fitted]
        self._views = {True: spectral.measured_view}
        if not spectral.measured.all():
            self._views[False] = view_of(spectral.forest, np.ones_like(spectral.measured))

    def _counted(self, labels: np.ndarray) -> list[np.ndarray]:
        """Return the rows of each cluster. A site counts once in it."""
        k = labels.max() + 1
        rows = np.arange(len(labels))
        if self._sites is not None:
            rows = np.sort(np.unique(self._sites * k + labels, return_index=True)[1])
        return [rows[labels[rows] == i] for i in range(k)]

    def _between(
        self, first: np.ndarray, second: np.ndarray, level: float = LEVEL
    ) -> Border | None:
        if min(len(first), len(second)) < FEWEST_ROWS:
            return None
        border = None
        # A category makes a gap of any border that follows it, so the measured columns come first.
        for is_measured, view in self._views.items():
            if view.size and (not border or border.kind == "cut"):
                valley = Valley(view[first], view[second])
                border = Border(valley, valley.kind(level), is_measured)
        return border

    def between(self, labels: np.ndarray, first: int, second: int) -> Border | None:
        """Return the border of two clusters, or None if either is too small."""
        rows = self._counted(labels)
        return self._between(rows[first], rows[second])

    def has_valley(self, labels: np.ndarray) -> bool:
        """Return whether some clusters lie apart. The more borders there are, the more is asked."""
        return not self.layout(labels, LEVEL / labels.max() ** 2).is_one_cloud

    def layout(self, labels: np.ndarray, level: float = LEVEL) -> Layout:
        rows = self._counted(labels)
        is_large = np.array([len(own) >= FEWEST_ROWS for own in rows])
        large = np.flatnonzero(is_large)
        seen = {
            (a, b): self._between(rows[a], rows[b], level)
            for a, b in combinations(large.tolist(), 2)
        }
        is_cut = np.zeros((len(rows), len(rows)), bool)
        for pair, border in seen.items():
            is_cut[pair] = not border or border.kind == "cut"
        sets = connected_components(is_cut, directed=False)[1]
        parted = {
            (a, b): border for (a, b), border in seen.items() if border and sets[a] != sets[b]
        }
        has_measured = bool(self._views[True].size)
        return Layout(
            tuple(tuple(np.flatnonzero(sets == i).tolist()) for i in np.unique(sets[large])),
            dips=tuple(pair for pair, border in parted.items() if border.kind == "dip"),
            gaps=tuple(pair for pair, border in parted.items() if border.kind == "gap"),
            in_categories=tuple(p for p, x in parted.items() if has_measured and not x.is_measured),
            too_small=tuple(np.flatnonzero(~is_large).tolist()),
        )
