"""How far each site stands from the background sites, against how much sites differ by nature."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd
from scipy import special

from rfviz.core.statistics import LEVEL, q_values
from rfviz.fields.water.ions import analyte_in
from rfviz.fields.water.monitoring.samples import Samples
from rfviz.table.table import BELOW, Column

RECENT_VISITS = 3
# The standard deviation between clean sites, on logarithms. The network's own is used within
# these bounds, since a plume inflates it and a few sites can understate it.
LEAST_SPREAD, MOST_SPREAD = np.log(1.2), np.log(2)
_SITES_TO_OUTWEIGH = 20  # so many background sites count as much as that assumption
# A high value of these is no sign of a release.
_NO_SIGN = {"do", "eh", "orp", "turbidity", "tss"}
# The rock, or a lack of oxygen, often raises these in clean water.
_NATURAL = {
    "ph", "ca", "mg", "hco3", "co3", "alkalinity", "hardness", "si", "sio2", "sr",
    "fe", "mn", "as", "ba", "al",
}  # fmt: skip
# A plume that uses up the oxygen goes on to use these, so a low value is no sign of clean water.
_CONSUMED = {"no3", "no2", "nox", "so4"}


def is_two_sided(column: Column) -> bool:
    return analyte_in(column).substance == "ph"


def _scores(column: Column) -> np.ndarray:
    """Put results on a scale where equal steps matter equally: the logarithm, for most.

    A non-detect stands at half the usual limit. That only places a site; it enters no limit.
    """
    values, below = column.values, column.censored == BELOW
    detected = values[~below & ~np.isnan(values)]
    if is_two_sided(column):
        return values
    if (detected < 0).sum() > len(detected) / 4:
        return values * MOST_SPREAD / (detected.std() or 1)
    limits = values[below & (values > 0)]
    floor = np.median(limits) if len(limits) else np.min(detected[detected > 0], initial=np.inf)
    floor = floor if np.isfinite(floor) else 1.0
    unseen = below | (values <= 0)
    return np.log(np.where(unseen, np.fmin(np.where(values > 0, values, floor), floor) / 2, values))


@dataclass(frozen=True, eq=False)
class Reference:
    """The background sites' level, as (n_sites, n_analytes). A site is left out of its own."""

    centre: np.ndarray
    spread: np.ndarray  # of a clean site around it
    unused: np.ndarray  # per analyte, the variance by which that falls short of the most allowed


@dataclass(frozen=True, eq=False)
class Levels:
    """Each site's level of each analyte."""

    samples: Samples

    def _among(self, substances: set[str]) -> np.ndarray:
        return np.array([analyte_in(c).substance in substances for c in self.samples.analytes])

    @cached_property
    def is_sign(self) -> np.ndarray:
        """Per analyte, whether it can show a release."""
        return ~self._among(_NO_SIGN)

    @cached_property
    def is_tracer(self) -> np.ndarray:
        """Per analyte, whether it can show one where nobody has said what is natural."""
        tracers = ~self._among(_NO_SIGN | _NATURAL)
        return tracers if tracers.any() else self.is_sign

    @cached_property
    def is_lasting(self) -> np.ndarray:
        """Per analyte, whether it is a tracer that no plume lowers."""
        return self.is_tracer & ~self._among(_CONSUMED)

    @cached_property
    def scores(self) -> np.ndarray:
        """(n_samples, n_analytes)"""
        return np.column_stack([_scores(column) for column in self.samples.analytes])

    def medians(self, used: np.ndarray) -> np.ndarray:
        """Return each site's median score, of the results marked in (n_samples, n_analytes)."""
        scores = pd.DataFrame(np.where(used, self.scores, np.nan))
        return scores.groupby(self.samples.sites).median().to_numpy()

    @cached_property
    def typical(self) -> np.ndarray:
        """(n_sites, n_analytes), over each site's whole record."""
        return self.medians(np.array(True))

    @cached_property
    def recent(self) -> np.ndarray:
        """(n_sites, n_analytes, RECENT_VISITS), the latest first."""
        return np.stack([self.samples.recent(own, RECENT_VISITS) for own in self.scores.T], axis=1)

    @cached_property
    def noise(self) -> np.ndarray:
        """Per analyte, the usual standard deviation of one site's results."""
        by_site = pd.DataFrame(self.scores).groupby(self.samples.sites).std()
        return by_site.where(by_site > 1e-9).median().fillna(0).to_numpy()

    def natural_spread(self, groups: np.ndarray) -> np.ndarray:
        """Return each analyte's spread between sites of one group, or the usual one if larger."""
        by_group = pd.DataFrame(self.typical).groupby(groups)
        freedom = (by_group.count() - 1).clip(lower=0)
        variance = (by_group.var() * freedom).sum() / freedom.sum().where(lambda n: n > 1)
        own = np.sqrt(variance).fillna(MOST_SPREAD).to_numpy()
        is_measured = self._mostly_detected & (own > 1e-9)
        usual = np.median(own[is_measured]) if is_measured.any() else MOST_SPREAD
        return np.maximum(own, usual).clip(LEAST_SPREAD, MOST_SPREAD)

    @cached_property
    def _mostly_detected(self) -> np.ndarray:
        analytes = self.samples.analytes
        return np.array([2 * (c.censored == BELOW).sum() < (~c.missing).sum() for c in analytes])

    @cached_property
    def overall_spread(self) -> np.ndarray:
        return self.natural_spread(np.zeros(self.samples.n_sites))

    def reference(self, medians: np.ndarray, spread: np.ndarray) -> Reference:
        """Summarise the background sites' `medians`, which are NaN for the other sites."""
        own, counted = np.nan_to_num(medians), ~np.isnan(medians)
        n = counted.sum(axis=0) - counted
        n = np.where(n > 0, n, np.nan)
        centre = (own.sum(axis=0) - own) / n
        squares = (own**2).sum(axis=0) - own**2 - n * centre**2
        assumed = spread**2
        pooled = (_SITES_TO_OUTWEIGH * assumed + squares) / (_SITES_TO_OUTWEIGH + n - 1)
        variance = np.maximum(assumed, pooled) * (1 + 1 / n)
        return Reference(centre, np.sqrt(variance), MOST_SPREAD**2 - assumed)

    def reference_of(self, sites: np.ndarray) -> Reference:
        """Summarise the whole records of the marked sites, which the results themselves chose."""
        return self.reference(np.where(sites[:, None], self.typical, np.nan), self.overall_spread)

    def departures(self, scores: np.ndarray, reference: Reference) -> np.ndarray:
        """Return how far above the centre (n_sites, n_analytes) scores lie; for pH, either way."""
        two_sided = [is_two_sided(column) for column in self.samples.analytes]
        above = np.where(self.is_sign, scores - reference.centre, np.nan)
        return np.where(two_sided, np.abs(above), above)

    def p_values(
        self, scores: np.ndarray, reference: Reference, n_results: np.ndarray | float = np.inf
    ) -> np.ndarray:
        """Return the chance that a clean site stands so far out, in a median of `n_results`."""
        share = np.minimum(np.pi / 2 / np.maximum(n_results, 1), 1)  # of one result's variance
        scatter = share * self.noise**2
        # The most that is allowed between sites includes their scatter, unless that is itself wide.
        variance = reference.spread**2 + np.minimum(scatter, reference.unused)
        spread = np.sqrt(np.maximum(variance, 2 * scatter))
        return special.ndtr(-self.departures(scores, reference) / spread)


def beyond_chance(p: np.ndarray, level: float = LEVEL) -> np.ndarray:
    """Mark the (n_sites, n_analytes) p-values that so many sites and analytes do not explain.

    Benjamini and Hochberg's rule picks the analytes that stand out anywhere, then their sites.
    """
    by_site = np.column_stack([q_values(own) for own in p.T])
    return (by_site < level) & (q_values(np.fmin.reduce(by_site, axis=0)) < level)
