"""Which samples are background: named by the analyst, marked in the file, or else proposed."""

import re
from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Literal

import numpy as np
import pandas as pd

from rfviz.core.statistics import cross_table
from rfviz.fields.water.monitoring.contrast import RECENT_VISITS, Levels
from rfviz.fields.water.monitoring.samples import Samples
from rfviz.table.filters import matching
from rfviz.table.options import ByName
from rfviz.table.table import BELOW, Column, Table
from rfviz.text import letters

_MARK = re.compile(r"((up(gradient|stream)|background)((monitoring)?wells?)?)+")
_SHORT_MARK = re.compile(r"u|up|u[gs]|upgrad|bk?gd?|reference")
_OPPOSITE = re.compile(r"d|d[gs]|down.*|compliance|impact.*")
_YES = {"y", "yes", "true", "1", "x"}
# A site stays out of a proposal if a p-value is under the stricter of these two levels.
_ANALYTE_LEVEL = 0.01
_FAMILYWISE_LEVEL = 0.15  # shared among the analytes, by Bonferroni's rule
_LOWEST_SHARE = 0.15  # of the sites: as the very lowest may be an oddity, these get more leeway
_ANALYTES_OF_A_PLUME = 3  # that it takes to keep one of those out
_DECISIVE_P = 1e-5  # in one analyte, which keeps out even those
_LOADED = 10  # times the lower quartile of the sites, in one tracer: that is never proposed
_ENOUGH_TRACERS = 5  # to judge a load by; or else half of what a well-sampled site has


@dataclass(frozen=True, eq=False)
class BackgroundChoice:
    source: Literal["named", "marked", "clusters", "proposed"]
    samples: np.ndarray  # per sample, whether it is background
    sites: np.ndarray  # per site, whether its latest sample is
    where: ByName = field(default_factory=dict)  # if named or marked
    clusters: tuple[int, ...] = ()
    dropped: Literal["", "named", "clusters"] = ""  # an earlier choice that no longer applies

    @property
    def is_proposed(self) -> bool:
        return self.source == "proposed"

    @property
    def is_known(self) -> bool:
        """Whether it was chosen without regard to the results."""
        return self.source in ("named", "marked")


def by_values(
    table: Table, samples: Samples, where: ByName, source: Literal["named", "marked"]
) -> BackgroundChoice:
    """Choose the samples with any of these values. A site's own value holds for all of it."""
    chosen = np.zeros(len(samples.rows), bool)
    for name, values in where.items():
        matches = matching(table[name], values)[samples.rows]
        if _belongs_to_sites(table[name], samples) or set(values) <= set(samples.site_names):
            matches = np.isin(samples.sites, samples.sites[matches])
        chosen |= matches
    return BackgroundChoice(source, chosen, chosen[samples.latest(np.ones_like(chosen))], where)


def by_clusters(
    samples: Samples, labels: np.ndarray, clusters: tuple[int, ...]
) -> BackgroundChoice:
    """Choose the samples in these clusters. `labels` is -1 for a sample that has none."""
    chosen = np.isin(labels, clusters)
    last = samples.latest(labels >= 0)
    return BackgroundChoice("clusters", chosen, chosen[last] & (last >= 0), clusters=clusters)


def plain_marks(columns: Iterable[Column], samples: Samples) -> ByName:
    """Return the column that plainly marks background, with its marks; nothing if in doubt."""
    by_sites: dict[bytes, ByName] = {}
    for column in columns:
        if (marks := _marks(column)) and _belongs_to_sites(column, samples):
            marked = np.unique(samples.sites[matching(column, marks)[samples.rows]])
            if len(marked):
                by_sites.setdefault(marked.tobytes(), {column.name: marks})
    return next(iter(by_sites.values())) if len(by_sites) == 1 else {}


def _marks(column: Column) -> tuple[str, ...]:
    """Return the column's values that say "background"."""
    name = letters(column.name).removeprefix("is")
    if _MARK.fullmatch(name) and len(values := set(column.shown()) - {""}) <= 2:
        return tuple(v for v in values if letters(v) in _YES or _MARK.fullmatch(letters(v)))
    if column.kind != "category":
        return ()
    words = {level: letters(level) for level in column.levels}
    # "U" is also a flag, and "reference" a lab's check, so they need their opposite beside them.
    has_opposite = any(map(_OPPOSITE.fullmatch, words.values()))
    has_initials = any(len(word) == 1 for word in words.values())
    may_be_short = has_opposite and (not has_initials or bool(re.search("grad|position", name)))
    return tuple(
        level
        for level, word in words.items()
        if _MARK.fullmatch(word) or (may_be_short and _SHORT_MARK.fullmatch(word))
    )


def _belongs_to_sites(column: Column, samples: Samples) -> bool:
    """Return whether the column has at most one value for each site."""
    return bool(pd.Series(column.values[samples.rows]).groupby(samples.sites).nunique().max() <= 1)


def grouping(columns: Iterable[Column], samples: Samples, choice: BackgroundChoice) -> str:
    """Return a column, such as the aquifer, whose every group of sites has a background too."""
    for column in columns:
        if len(column.levels) > 1 and _belongs_to_sites(column, samples):
            shares = pd.Series(choice.samples).groupby(column.values[samples.rows]).mean()
            if len(shares) > 1 and shares.between(0, 1, inclusive="neither").all():
                return column.name
    return ""


def _excesses(levels: Levels) -> pd.DataFrame:
    """Return how far each site's median lies over the sites' lower quartile, in the tracers.

    A site where it is mostly undetected has no excess, however high its detection limit.
    """
    medians = pd.DataFrame(levels.site_medians)
    marks = [np.where(c.missing, np.nan, c.censored != BELOW) for c in levels.samples.analytes]
    detected = pd.DataFrame(np.column_stack(marks)).groupby(levels.samples.sites).mean()
    excesses = medians - medians.quantile(0.25)
    return excesses.mask((detected < 0.5) & (excesses > 0), 0).loc[:, levels.is_tracer]


def loads(levels: Levels) -> np.ndarray:
    """Return each site's mean excess.

    It is infinite for a site with free product, or with too few tracers to tell.
    """
    excesses = _excesses(levels)
    counts = excesses.count(axis=1)
    unfit = (counts < min(counts.quantile(0.9) / 2, _ENOUGH_TRACERS)).to_numpy().copy()
    unfit[levels.samples.sites[levels.samples.has_product]] = True
    return np.where(unfit, np.inf, excesses.mean(axis=1).fillna(np.inf))


def propose(levels: Levels) -> BackgroundChoice:
    """Start from the least loaded site, and add each next one that does not stand above them."""
    load = loads(levels)
    lasting = _excesses(levels).filter(np.flatnonzero(levels.is_lasting))
    is_loaded = (lasting > np.log(_LOADED)).any(axis=1).to_numpy()
    if np.isfinite(load[~is_loaded]).any():
        load[is_loaded] = np.inf
    order = np.argsort(load, kind="stable")[: max(np.isfinite(load).sum(), 1)]
    among_lowest = np.isin(np.arange(len(load)), order[: int(_LOWEST_SHARE * len(order))])
    n_to_exclude = np.where(among_lowest, min(_ANALYTES_OF_A_PLUME, levels.is_indicator.sum()), 1)
    level = min(_ANALYTE_LEVEL, _FAMILYWISE_LEVEL / len(levels.samples.analytes))
    # A plume that has just arrived must not become part of the background.
    lately = np.sort(np.nan_to_num(levels.recent, nan=-np.inf), axis=2)[:, :, -2]
    scores = np.fmax(levels.site_medians, lately)

    chosen = np.arange(len(load)) == order[0]
    n_tried = 1
    while n_tried < len(order):
        batch = order[n_tried : n_tried + max(1, n_tried // 4)]
        p = levels.p_values(scores, levels.reference_of(chosen), RECENT_VISITS)
        chosen[batch] = ((p < level).sum(axis=1) < n_to_exclude)[batch]
        n_tried += len(batch)
    # The first few were compared with hardly any others.
    p = levels.p_values(scores, levels.reference_of(chosen), RECENT_VISITS)
    is_above = ((p < level).sum(axis=1) >= n_to_exclude) | (p < _DECISIVE_P).any(axis=1)
    confirmed = ~is_above & np.isfinite(load)
    chosen = confirmed if confirmed.any() else chosen
    return BackgroundChoice("proposed", chosen[levels.samples.sites], chosen)


def background_clusters(labels: np.ndarray, is_background: np.ndarray, k: int) -> tuple[int, ...]:
    """Return the clusters that hold a larger share of the background than of the other samples."""
    others, inside = cross_table(is_background[labels >= 0], labels[labels >= 0], 2, k)
    is_enriched = (inside > 0) & (inside * others.sum() >= others * inside.sum())
    return tuple(np.flatnonzero(is_enriched).tolist())
