"""Interwell comparison: each site against the background sites, given the spatial variation."""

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
_MIN_SD = np.log(1.2)
_MAX_SD = np.log(2)
_PRIOR_SITES = 20  # so many background sites count as much as that assumption
# A high value of these is no sign of a release.
_NOT_INDICATORS = {"do", "eh", "orp", "turbidity", "tss"}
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
    """Return the results on a scale where equal steps matter equally: the logarithm, for most.

    A non-detect stands at half the usual limit. That only places a site; it enters no limit.
    """
    values = column.values
    if is_two_sided(column):
        return values
    below = column.censored == BELOW
    detected = values[~below & ~np.isnan(values)]
    if (detected < 0).sum() > len(detected) / 4:
        return values * _MAX_SD / (detected.std() or 1)
    limits = values[below & (values > 0)]
    floor = np.median(limits) if len(limits) else np.min(detected[detected > 0], initial=np.inf)
    floor = floor if np.isfinite(floor) else 1.0
    substitutes = np.fmin(np.where(values > 0, values, floor), floor) / 2
    return np.log(np.where(below | (values <= 0), substitutes, values))


@dataclass(frozen=True, eq=False)
class Reference:
    """The background sites' level, as (n_sites, n_analytes). A site is left out of its own."""

    centre: np.ndarray
    sd: np.ndarray  # of a clean site around it
    spare_variance: np.ndarray  # per analyte, how far that falls short of the most allowed

    @classmethod
    def of(cls, medians: np.ndarray, prior_sd: np.ndarray) -> "Reference":
        """Summarise the background sites' `medians`, which are NaN for the other sites."""
        counted = ~np.isnan(medians)
        medians = np.nan_to_num(medians)
        n = counted.sum(axis=0) - counted
        n = np.where(n > 0, n, np.nan)
        centre = (medians.sum(axis=0) - medians) / n
        squares = (medians**2).sum(axis=0) - medians**2 - n * centre**2
        pooled = (_PRIOR_SITES * prior_sd**2 + squares) / (_PRIOR_SITES + n - 1)
        variance = np.maximum(prior_sd**2, pooled) * (1 + 1 / n)
        return cls(centre, np.sqrt(variance), _MAX_SD**2 - prior_sd**2)


@dataclass(frozen=True, eq=False)
class Levels:
    """Each site's level of each analyte, as scores, and the variation within and between sites."""

    samples: Samples

    def _among(self, substances: set[str]) -> np.ndarray:
        return np.array([analyte_in(c).substance in substances for c in self.samples.analytes])

    @cached_property
    def is_indicator(self) -> np.ndarray:
        """Per analyte, whether it can show a release."""
        return ~self._among(_NOT_INDICATORS)

    @cached_property
    def is_tracer(self) -> np.ndarray:
        """Per analyte, whether it can show one where nobody has said what is natural."""
        tracers = ~self._among(_NOT_INDICATORS | _NATURAL)
        return tracers if tracers.any() else self.is_indicator

    @cached_property
    def is_lasting(self) -> np.ndarray:
        """Per analyte, whether it is a tracer that no plume lowers."""
        return self.is_tracer & ~self._among(_CONSUMED)

    @cached_property
    def scores(self) -> np.ndarray:
        """(n_samples, n_analytes): the results, on logarithms where that suits them."""
        return np.column_stack([_scores(column) for column in self.samples.analytes])

    def medians(self, used: np.ndarray | bool) -> np.ndarray:
        """Return each site's median score, of the results marked in (n_samples, n_analytes)."""
        scores = pd.DataFrame(np.where(used, self.scores, np.nan))
        return scores.groupby(self.samples.sites).median().to_numpy()

    @cached_property
    def site_medians(self) -> np.ndarray:
        """(n_sites, n_analytes): the median score of each site's whole record."""
        return self.medians(used=True)

    @cached_property
    def recent(self) -> np.ndarray:
        """(n_sites, n_analytes, RECENT_VISITS): the scores of the last visits, the latest first."""
        return np.stack([self.samples.recent(row, RECENT_VISITS) for row in self.scores.T], axis=1)

    @cached_property
    def within_site_sd(self) -> np.ndarray:
        """Per analyte, the usual standard deviation of one site's results."""
        by_site = pd.DataFrame(self.scores).groupby(self.samples.sites).std()
        return by_site.where(by_site > 1e-9).median().fillna(0).to_numpy()

    def between_site_sd(self, groups: np.ndarray) -> np.ndarray:
        """Return each analyte's SD between sites, pooled over groups; or the median SD if more."""
        by_group = pd.DataFrame(self.site_medians).groupby(groups)
        df = (by_group.count() - 1).clip(lower=0)
        variance = (by_group.var() * df).sum() / df.sum().where(lambda n: n > 1)
        sd = np.sqrt(variance).fillna(_MAX_SD).to_numpy()
        analytes = self.samples.analytes
        mostly_detected = [2 * (c.censored == BELOW).sum() < (~c.missing).sum() for c in analytes]
        reliable = sd[(sd > 1e-9) & mostly_detected]
        usual = np.median(reliable) if len(reliable) else _MAX_SD
        return np.maximum(sd, usual).clip(_MIN_SD, _MAX_SD)

    @cached_property
    def overall_sd(self) -> np.ndarray:
        return self.between_site_sd(np.zeros(self.samples.n_sites))

    def reference_of(self, sites: np.ndarray) -> Reference:
        """Summarise the whole records of the marked sites, which the results themselves chose."""
        return Reference.of(np.where(sites[:, None], self.site_medians, np.nan), self.overall_sd)

    def departures(self, scores: np.ndarray, reference: Reference) -> np.ndarray:
        """Return how far above the centre (n_sites, n_analytes) scores lie; for pH, either way."""
        two_sided = [is_two_sided(column) for column in self.samples.analytes]
        above = np.where(self.is_indicator, scores - reference.centre, np.nan)
        return np.where(two_sided, np.abs(above), above)

    def p_values(
        self, scores: np.ndarray, reference: Reference, n_results: np.ndarray | float = np.inf
    ) -> np.ndarray:
        """Return the chance that a clean site's median of `n_results` lies so far out."""
        # A median's variance, as a share of that of one result.
        share = np.minimum(np.pi / 2 / np.maximum(n_results, 1), 1)
        within = share * self.within_site_sd**2
        # The most that is allowed between sites includes their scatter, unless that is itself wide.
        variance = reference.sd**2 + np.minimum(within, reference.spare_variance)
        sd = np.sqrt(np.maximum(variance, 2 * within))
        return special.ndtr(-self.departures(scores, reference) / sd)


def beyond_chance(p: np.ndarray, level: float = LEVEL) -> np.ndarray:
    """Mark the (n_sites, n_analytes) p-values that are significant at a false discovery rate.

    The Benjamini–Hochberg rule picks the analytes that stand out anywhere, then their sites.
    """
    by_site = np.column_stack([q_values(of_analyte) for of_analyte in p.T])
    return (by_site < level) & (q_values(np.fmin.reduce(by_site, axis=0)) < level)
