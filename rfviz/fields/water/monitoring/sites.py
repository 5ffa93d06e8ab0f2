"""Each site's status, and the reason for it."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from rfviz import text
from rfviz.fields.water.ions import analyte_in
from rfviz.fields.water.monitoring.background import Background
from rfviz.fields.water.monitoring.contrast import RECENT_VISITS, beyond_chance
from rfviz.fields.water.monitoring.evidence import Evidence
from rfviz.fields.water.monitoring.samples import Samples
from rfviz.fields.water.monitoring.screening import Screened
from rfviz.fields.water.monitoring.standards import Standards
from rfviz.table.censoring import breaches
from rfviz.table.table import BELOW

AFFECTED = "affected"
CHECK = "check"
BACKGROUND = "background"
TOO_LITTLE = "not enough data"
STATUSES = (AFFECTED, CHECK, BACKGROUND, TOO_LITTLE)  # the most urgent first
_PROVISIONAL_LEVEL = 0.01  # stricter than usual, since the clusters were cut to differ
_ENOUGH_ANALYTES = 5  # to call a site background; or else half of what the usual site has


@dataclass(frozen=True, eq=False)
class Sites:
    """A round of samples judged against a background. Arrays per site follow `samples`."""

    samples: Samples  # as reported
    levels: Screened
    labels: np.ndarray  # per sample, its cluster or -1
    background: Background
    standards: Standards
    evidence: Evidence
    background_clusters: tuple[int, ...]  # those that look like background
    has_structure: bool  # without which the clusters count for little
    trends: pd.DataFrame
    label: Callable[[str], str]  # an analyte's name in lists

    def count(self, status: str) -> int:
        return int((self.table["status"] == status).sum())

    @cached_property
    def statuses(self) -> np.ndarray:
        return self.table["status"].sort_index().to_numpy()

    @property
    def is_background(self) -> np.ndarray:
        """Per site, whether it is one of those that set the limits."""
        return self.background.choice.sites

    @cached_property
    def alike(self) -> np.ndarray:
        """Per site, whether most of its recent samples are in background's clusters."""
        inside = np.where(self.labels < 0, np.nan, np.isin(self.labels, self.background_clusters))
        recent = pd.DataFrame(self.samples.recent(inside, RECENT_VISITS))
        return recent.mean(axis=1).to_numpy() >= 0.5

    @property
    def unlike(self) -> np.ndarray:
        """Per site, whether most are in other clusters. A site with no cluster is neither."""
        return ~self.alike & (self.samples.latest(self.labels >= 0) >= 0)

    @cached_property
    def doubted(self) -> dict[str, np.ndarray]:
        """By analyte, which samples have their units in doubt."""
        return {jump.analyte: jump.set_aside for jump in self.levels.jumps}

    @cached_property
    def latest(self) -> np.ndarray:
        """(n_sites, n_columns): the position of the latest result, or -1."""
        return np.column_stack([self.samples.latest(~c.missing) for c in self.samples.columns])

    @cached_property
    def _outside(self) -> np.ndarray:
        """(n_columns, n_samples): 1 for a result outside a standard, and NaN for no result."""
        columns = self.samples.columns
        marks = [breaches(c, slice(None), *self.standards.of(c.name)) for c in columns]
        return np.where([column.missing for column in columns], np.nan, marks)

    @cached_property
    def breach(self) -> np.ndarray:
        """(n_sites, n_columns): whether the latest visit is outside a standard."""
        marks = np.zeros(self.latest.shape, bool)
        for j in np.flatnonzero((self._outside == 1).any(axis=1)):
            marks[:, j] = self.samples.recent(self._outside[j], 1)[:, 0] == 1
        return marks

    @property
    def ever_breached(self) -> np.ndarray:
        """The same, for any visit."""
        return pd.DataFrame(self._outside.T == 1).groupby(self.samples.sites).any().to_numpy()

    @cached_property
    def product(self) -> pd.DataFrame:
        """Per site: the `last` sample that gauged free product, its thickness `now`, the `most`."""
        most = np.zeros(self.samples.n_sites)
        if (column := self.samples.product) is None:
            return pd.DataFrame({"last": -1, "now": most, "most": most})
        thickness = np.where(column.censored == BELOW, 0, np.nan_to_num(column.values))
        last = self.samples.latest(~column.missing)
        now = np.where(last < 0, 0, thickness[last])
        np.maximum.at(most, self.samples.sites, thickness)
        return pd.DataFrame({"last": last, "now": now, "most": most})

    def _n_substances(self, marks: np.ndarray) -> np.ndarray:
        """Count each site's marked analytes; two fractions of one substance count once."""
        substances = [analyte_in(column).substance for column in self.samples.analytes]
        return pd.DataFrame(marks.T).groupby(np.array(substances)).any().sum().to_numpy()

    def _apart_in_clusters(self) -> np.ndarray:
        """Mark the sites outside background's clusters, and raised above those in two tracers.

        A proposal is low by design, so standing above it alone proves too little.
        """
        clean = self.alike | self.is_background
        reference = self.levels.reference_of(clean)
        p = self.levels.p_values(self.evidence.level, reference, RECENT_VISITS)
        above_clean = beyond_chance(np.where(clean[:, None], np.nan, p), _PROVISIONAL_LEVEL)
        n_tracers = self._n_substances(above_clean & self.evidence.raised & self.levels.is_tracer)
        return self.unlike & self.has_structure & (n_tracers > 1)

    def _rules(self) -> list[tuple[ArrayLike, str, str]]:
        """Return each rule's sites, status and reason. The first rule that holds decides."""
        evidence = self.evidence
        others = ~self.is_background
        has_product = self.product["now"].to_numpy() > 0
        sampled_since = self.latest.max(axis=1) > self.product["last"].to_numpy()
        resampled = (evidence.raised & ~evidence.only_once).any(axis=1)
        confirmed = resampled | (self._n_substances(evidence.raised) > 1)
        affected = self._apart_in_clusters() if self.background.choice.is_proposed else confirmed
        apart = evidence.apart.any(axis=1)
        far = (evidence.raised | evidence.far).any(axis=1)
        repeated = others & evidence.repeated.any(axis=1)
        formerly = others & evidence.formerly.any(axis=1)
        slightly_over = others & (evidence.over & evidence.compared).any(axis=1)
        n_compared = evidence.compared.sum(axis=1)
        floor = np.clip(n_compared.max(), 1, 2)
        too_few = n_compared < np.clip(np.median(n_compared) / 2, floor, _ENOUGH_ANALYTES)
        return [
            (has_product & ~sampled_since, AFFECTED, "free product at the latest measurement"),
            (affected & resampled, AFFECTED, "repeatedly over background, beyond chance"),
            (affected, AFFECTED, "far over background in several analytes, each measured once"),
            (confirmed, CHECK, "far over the proposed background, which alone shows no release"),
            (has_product, CHECK, "free product when it was last gauged"),
            (apart, CHECK, "counted as background, but far above the rest of it"),
            (far, CHECK, "far over background, but not both repeatedly and beyond chance"),
            (self.breach.any(axis=1), CHECK, "outside a standard"),
            (repeated, CHECK, "repeatedly over background, but chance cannot be ruled out"),
            (evidence.many.any(axis=1), CHECK, "over background in many analytes at once"),
            (evidence.masked.any(axis=1), CHECK, "far above the cleanest water"),
            (formerly, CHECK, "far over background earlier, but not lately"),
            (too_few, TOO_LITTLE, "too few results that can be compared with background"),
            (slightly_over, BACKGROUND, "slightly over a limit once, as clean water sometimes is"),
            (others, BACKGROUND, "within background"),
            (~others, BACKGROUND, "counted as background"),
        ]

    @cached_property
    def table(self) -> pd.DataFrame:
        """A row for each site, the most urgent first. The index is the site's position."""
        samples = self.samples
        holds, statuses, reasons = map(np.array, zip(*self._rules(), strict=True))
        rule = holds.argmax(axis=0)
        last_clustered = samples.latest(self.labels >= 0)
        clusters = pd.Series(self.labels[last_clustered] + 1, dtype="Int64")
        last_measured = np.maximum(self.latest.max(axis=1), self.product["last"].to_numpy())
        has_limit = [baseline.has_limit for baseline in self.background.baselines]
        table = pd.DataFrame(
            {
                "site": samples.site_names,
                "status": statuses[rule],
                "reason": reasons[rule],
                "cluster": clusters.mask(last_clustered < 0),
                "date": samples.dates(last_measured),
                "samples": np.bincount(samples.sites),
                "over_standard": self._listed(self.breach),
                "over_background": self._listed(self.evidence.over & has_limit),
                "rising": self._trending("rising"),
                "falling": self._trending("falling"),
                **({"free_product": self._product_in_words()} if samples.product else {}),
                "raised": self._listed(self.evidence.raised),
                "in_background": self.is_background,
                "provisional": self.background.choice.is_proposed,
                "number": np.arange(samples.n_sites) + 1,
            }
        )
        urgency = (
            -self.breach.sum(axis=1),
            -(self.evidence.departure**2 * self.evidence.stands_out).sum(axis=1),
            -self.product["now"].to_numpy() * (rule == 0),  # where free product decided
            self.is_background,
            table["status"].map(STATUSES.index).to_numpy(),
        )
        return table.iloc[np.lexsort(urgency)]

    def _listed(self, marks: np.ndarray) -> list[str]:
        names = np.array([self.label(c.name) for c in self.samples.columns], dtype=object)
        return ["; ".join(names[: len(row)][row]) for row in marks]

    def _trending(self, direction: str) -> pd.Series:
        analytes = self.trends.loc[self.trends["trend"] == direction, "analyte"].map(self.label)
        listed = analytes.groupby(level=0).agg("; ".join)
        return listed.reindex(range(self.samples.n_sites), fill_value="")

    def _product_in_words(self) -> list[str]:
        assert self.samples.product
        unit = self.samples.product.unit
        days = self.samples.dates(self.product["last"].to_numpy())
        return [
            f"{text.number(now)} {unit} on {day} (at most {text.number(most)})" if most > 0 else ""
            for now, most, day in zip(self.product["now"], self.product["most"], days, strict=True)
        ]
