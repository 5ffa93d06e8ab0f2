"""Each site's status, and the reason for it."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd

from rfviz import text
from rfviz.fields.water.ions import analyte_in
from rfviz.fields.water.monitoring.background import Background
from rfviz.fields.water.monitoring.cluster_check import ClusterCheck
from rfviz.fields.water.monitoring.contrast import RECENT_VISITS, Levels, beyond_chance
from rfviz.fields.water.monitoring.evidence import Evidence
from rfviz.fields.water.monitoring.samples import Samples
from rfviz.fields.water.monitoring.screening import UnitJump
from rfviz.fields.water.monitoring.standards import Standards, breaches
from rfviz.table.table import BELOW

STATUSES = AFFECTED, CHECK, BACKGROUND, TOO_LITTLE = (
    "affected",
    "check",
    "background",
    "not enough data",
)
# The first that holds gives the status and its reason.
_CASES = {
    "product": (AFFECTED, "free product at the latest measurement"),
    "raised": (AFFECTED, "repeatedly over background, beyond chance"),
    "raised once": (AFFECTED, "far over background in several analytes, each measured once"),
    "over a proposal": (CHECK, "far over the proposed background, which alone shows no release"),
    "product before": (CHECK, "free product when it was last gauged"),
    "apart": (CHECK, "counted as background, but far above the rest of it"),
    "far": (CHECK, "far over background, but not both repeatedly and beyond chance"),
    "standard": (CHECK, "outside a standard"),
    "repeated": (CHECK, "repeatedly over background, but chance cannot be ruled out"),
    "many": (CHECK, "over background in many analytes at once"),
    "masked": (CHECK, "far above the cleanest water"),
    "formerly": (CHECK, "far over background earlier, but not lately"),
    "too little": (TOO_LITTLE, "too few results that can be compared with background"),
    "slightly over": (BACKGROUND, "slightly over a limit once, as clean water sometimes is"),
    "within": (BACKGROUND, "within background"),
    "background": (BACKGROUND, "counted as background"),
}
_PROVISIONAL_LEVEL = 0.01  # stricter than usual, since the clusters were cut to differ
_ENOUGH_ANALYTES = 5  # to call a site background; or else half of what the usual site has


@dataclass(frozen=True, eq=False)
class Sites:
    """A round of samples judged against a background. Arrays per site follow `samples`."""

    samples: Samples  # as reported
    levels: Levels  # without the results whose units are in doubt
    jumps: list[UnitJump]
    labels: np.ndarray  # per sample, its cluster or -1
    background: Background
    standards: Standards
    evidence: Evidence
    check: ClusterCheck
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
    def doubted(self) -> dict[str, np.ndarray]:
        """By analyte, which samples have their units in doubt."""
        return {jump.analyte: jump.set_aside for jump in self.jumps}

    @cached_property
    def latest(self) -> np.ndarray:
        """(n_sites, n_columns): the position of the latest result, or -1."""
        return np.column_stack([self.samples.latest(~c.missing) for c in self.samples.columns])

    @cached_property
    def breach(self) -> np.ndarray:
        """(n_sites, n_columns): whether the latest visit is outside a standard."""
        marks = np.zeros(self.latest.shape, bool)
        for j, column in enumerate(self.samples.columns):
            outside = breaches(column, slice(None), *self.standards.of(column.name))
            if outside.any():
                marks[:, j] = (
                    self.samples.recent(np.where(column.missing, np.nan, outside), 1)[:, 0] == 1
                )
        return marks

    @cached_property
    def product(self) -> pd.DataFrame:
        """Per site: the `last` sample that gauged free product, its thickness `now`, the `most`."""
        samples, most = self.samples, np.zeros(self.samples.n_sites)
        if (column := samples.product) is None:
            return pd.DataFrame({"last": -1, "now": most, "most": most})
        thickness = np.where(column.censored == BELOW, 0, np.nan_to_num(column.values))
        last = samples.latest(~column.missing)
        np.maximum.at(most, samples.sites, thickness)
        return pd.DataFrame(
            {"last": last, "now": np.where(last < 0, 0, thickness[last]), "most": most}
        )

    def _is_confirmed(self, raised: np.ndarray) -> np.ndarray:
        """Mark the sites raised in repeated results or, if sampled once, in two substances."""
        return (raised & ~self.evidence.only_once).any(axis=1) | (self._n_substances(raised) > 1)

    def _n_substances(self, marks: np.ndarray) -> np.ndarray:
        """Count each site's marked analytes; two fractions of one substance count once."""
        substances = [analyte_in(column).substance for column in self.samples.analytes]
        return pd.DataFrame(marks.T).groupby(np.array(substances)).any().sum().to_numpy()

    def _condemned_by_clusters(self) -> np.ndarray:
        """Mark the sites outside background's clusters, and raised above those in two tracers.

        A proposal is low by design, so standing above it alone proves too little.
        """
        levels, clean = self.levels, self.check.alike | self.is_background
        p = levels.p_values(self.evidence.level, levels.reference_of(clean), RECENT_VISITS)
        raised = (
            beyond_chance(np.where(clean[:, None], np.nan, p), _PROVISIONAL_LEVEL)
            & self.evidence.raised
        )
        return (self.check.unlike & self.check.has_structure) & (
            self._n_substances(raised & levels.is_tracer) > 1
        )

    def _cases(self) -> np.ndarray:
        """Return, per site, the position of the first case that holds."""
        found, others = self.evidence, ~self.is_background
        floating = self.product["now"].to_numpy() > 0
        sampled_since = self.latest.max(axis=1) > self.product["last"].to_numpy()
        confirmed = self._is_confirmed(found.raised)
        affected = confirmed
        if self.background.choice.is_proposed:
            affected = self._condemned_by_clusters()
        n_compared = found.compared.sum(axis=1)
        fewest = np.clip(
            np.median(n_compared) / 2, min(2, max(n_compared.max(), 1)), _ENOUGH_ANALYTES
        )
        marks = {
            "product": floating & ~sampled_since,
            "raised": affected & (found.raised & ~found.only_once).any(axis=1),
            "raised once": affected,
            "over a proposal": confirmed,
            "product before": floating,
            "apart": found.apart.any(axis=1),
            "far": (found.raised | found.far).any(axis=1),
            "standard": self.breach.any(axis=1),
            "repeated": others & found.repeated.any(axis=1),
            "many": found.many.any(axis=1),
            "masked": found.masked.any(axis=1),
            "formerly": others & found.formerly.any(axis=1),
            "too little": n_compared < fewest,
            "slightly over": others & (found.over & found.compared).any(axis=1),
            "within": others,
            "background": ~others,
        }
        return np.array([marks[case] for case in _CASES]).argmax(axis=0)

    @cached_property
    def table(self) -> pd.DataFrame:
        """The most urgent site first. The index is its position in the samples' sites."""
        samples, found = self.samples, self.evidence
        statuses, reasons = np.array(list(_CASES.values())).T
        case, last_clustered = self._cases(), samples.latest(self.labels >= 0)
        has_limit = [baseline.has_limit for baseline in self.background.baselines]
        table = pd.DataFrame(
            {
                "site": samples.site_names,
                "status": statuses[case],
                "reason": reasons[case],
                "cluster": pd.Series(self.labels[last_clustered] + 1, dtype="Int64").mask(
                    last_clustered < 0
                ),
                "date": samples.dates(
                    np.maximum(self.latest.max(axis=1), self.product["last"].to_numpy())
                ),
                "samples": np.bincount(samples.sites),
                "over_standard": self._listed(self.breach),
                "over_background": self._listed(found.over & has_limit),
                "rising": self._moving("rising"),
                "falling": self._moving("falling"),
                **({"free_product": self._product_in_words()} if samples.product else {}),
                "raised": self._listed(found.raised),
                "in_background": self.is_background,
                "provisional": self.background.choice.is_proposed,
                "number": np.arange(samples.n_sites) + 1,
            }
        )
        urgency = (
            -self.breach.sum(axis=1),
            -(found.departure**2 * found.stands_out).sum(axis=1),
            -self.product["now"].to_numpy() * (case == 0),
            self.is_background,
            table["status"].map(STATUSES.index).to_numpy(),
        )
        return table.iloc[np.lexsort(urgency)]

    def _listed(self, marks: np.ndarray) -> list[str]:
        names = np.array([self.label(c.name) for c in self.samples.columns], dtype=object)
        return ["; ".join(names[: len(row)][row]) for row in marks]

    def _moving(self, way: str) -> pd.Series:
        analytes = self.trends.loc[self.trends["trend"] == way, "analyte"].map(self.label)
        return (
            analytes.groupby(level=0)
            .agg("; ".join)
            .reindex(range(self.samples.n_sites), fill_value="")
        )

    def _product_in_words(self) -> list[str]:
        assert self.samples.product
        unit, days = self.samples.product.unit, self.samples.dates(self.product["last"].to_numpy())
        return [
            f"{text.number(now)} {unit} on {day} (at most {text.number(most)})" if most > 0 else ""
            for now, most, day in zip(self.product["now"], self.product["most"], days, strict=True)
        ]
