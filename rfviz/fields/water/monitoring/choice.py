"""Which samples are background: named by the analyst, marked in the file, or else proposed."""

import re
from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Literal

import numpy as np
import pandas as pd

from rfviz.fields.water.monitoring.contrast import RECENT_VISITS, Levels
from rfviz.fields.water.monitoring.samples import Samples
from rfviz.table.filters import Filters, matching
from rfviz.table.table import Column, Table
from rfviz.text import letters

_MARK = re.compile(r"((up(gradient|stream)|background)((monitoring)?wells?)?)+")
_SHORT_MARK = re.compile(r"u|up|u[gs]|upgrad|bk?gd?|reference")
_OPPOSITE = re.compile(r"d|d[gs]|down.*|compliance|impact.*")
_YES = {"y", "yes", "true", "1", "x"}
_STANDS_ABOVE, _IN_ALL = 0.01, 0.15  # chances, in one analyte and in all, that keep a site out
# The very lowest site may be an oddity, so among this share it takes more analytes to be kept out.
_LOWEST, _ANALYTES_OF_A_PLUME = 0.15, 3
_FAR_ABOVE = 1e-5  # but this chance in one analyte keeps out even those
_ENOUGH_TRACERS = 5  # to judge a load by; or else half of what a well-sampled site has


@dataclass(frozen=True, eq=False)
class Choice:
    source: Literal["named", "marked", "clusters", "proposed"]
    samples: np.ndarray  # per sample, whether it is background
    sites: np.ndarray  # per site, whether its latest sample is
    where: Filters = field(default_factory=dict)  # if named or marked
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
    table: Table, samples: Samples, where: Filters, source: Literal["named", "marked"]
) -> Choice:
    """Choose the samples with any of these values. A site's own value holds for all of it."""
    chosen = np.zeros(len(samples.rows), bool)
    for name, values in where.items():
        own = matching(table[name], values)[samples.rows]
        if _belongs_to_sites(table[name], samples) or set(values) <= set(samples.site_names):
            own = np.isin(samples.sites, samples.sites[own])
        chosen |= own
    return Choice(source, chosen, chosen[[span.stop - 1 for span in samples.spans]], where)


def by_clusters(samples: Samples, labels: np.ndarray, clusters: tuple[int, ...]) -> Choice:
    """Choose the samples in these clusters. `labels` is -1 for a sample that has none."""
    chosen, last = np.isin(labels, clusters), samples.latest(labels >= 0)
    return Choice("clusters", chosen, chosen[last] & (last >= 0), clusters=clusters)


def plain_marks(columns: Iterable[Column], samples: Samples) -> Filters:
    """Return the column that plainly marks background, with its marks; nothing if in doubt."""
    found: dict[bytes, Filters] = {}
    for column in columns:
        if (marks := _marks(column)) and _belongs_to_sites(column, samples):
            marked = np.unique(samples.sites[matching(column, marks)[samples.rows]])
            if len(marked):
                found.setdefault(marked.tobytes(), {column.name: marks})
    return next(iter(found.values())) if len(found) == 1 else {}


def _marks(column: Column) -> tuple[str, ...]:
    """Return the column's values that say "background"."""
    name = letters(column.name).removeprefix("is")
    if _MARK.fullmatch(name) and len(values := set(column.shown()) - {""}) <= 2:
        return tuple(
            value for value in values if letters(value) in _YES or _MARK.fullmatch(letters(value))
        )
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
    """Return whether no site has two values in it."""
    return bool(pd.Series(column.values[samples.rows]).groupby(samples.sites).nunique().max() <= 1)


def grouping(columns: Iterable[Column], samples: Samples, choice: Choice) -> str:
    """Return a column, such as the aquifer, whose every group of sites has a background too."""
    for column in columns:
        if len(column.levels) > 1 and _belongs_to_sites(column, samples):
            shares = pd.Series(choice.samples).groupby(column.values[samples.rows]).mean()
            if len(shares) > 1 and shares.between(0, 1, inclusive="neither").all():
                return column.name
    return ""


def loads(levels: Levels) -> np.ndarray:
    """Return each site's mean excess over the lower quartile of the sites, in the tracers.

    It is infinite for a site with free product, or with too few of those analytes to tell.
    """
    typical = pd.DataFrame(levels.typical[:, levels.is_tracer])
    counts = typical.count(axis=1)
    result = (typical - typical.quantile(0.25)).mean(axis=1).fillna(np.inf).to_numpy()
    unfit = (counts < min(counts.quantile(0.9) / 2, _ENOUGH_TRACERS)).to_numpy().copy()
    if (product := levels.samples.product) is not None:
        unfit[levels.samples.sites[(product.values > 0) & (product.censored >= 0)]] = True
    return np.where(unfit, np.inf, result)


def propose(levels: Levels) -> Choice:
    """Start from the least loaded site, and add each next one that does not stand above them."""
    load = loads(levels)
    order = np.argsort(load, kind="stable")[: max(np.isfinite(load).sum(), 1)]
    among_lowest = np.isin(np.arange(len(load)), order[: int(_LOWEST * len(order))])
    in_a_plume = min(_ANALYTES_OF_A_PLUME, levels.is_sign.sum())
    # A plume that has just arrived must not become part of the background.
    lately = np.sort(np.nan_to_num(levels.recent, nan=-np.inf), axis=2)[:, :, -2]

    def p_values(chosen: np.ndarray) -> np.ndarray:
        reference = levels.reference_of(chosen)
        return levels.p_values(np.fmax(levels.typical, lately), reference, RECENT_VISITS)

    def blending_in(p: np.ndarray) -> np.ndarray:
        return (p < min(_STANDS_ABOVE, _IN_ALL / len(p.T))).sum(axis=1) < np.where(
            among_lowest, in_a_plume, 1
        )

    chosen, n_tried = np.arange(len(load)) == order[0], 1
    while n_tried < len(order):
        following = order[n_tried : n_tried + max(1, n_tried // 4)]
        chosen[following] = blending_in(p_values(chosen))[following]
        n_tried += len(following)
    # The first few were compared with hardly any others.
    p = p_values(chosen)
    confirmed = blending_in(p) & ~(p < _FAR_ABOVE).any(axis=1) & np.isfinite(load)
    chosen = confirmed if confirmed.any() else chosen
    return Choice("proposed", chosen[levels.samples.sites], chosen)
