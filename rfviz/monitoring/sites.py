"""Each site's status, with the evidence for it."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy import special

from rfviz import text
from rfviz.cluster.clustering import Clustering
from rfviz.data.table import BELOW, date_texts
from rfviz.monitoring.background import Background
from rfviz.monitoring.limits import COVERAGE
from rfviz.monitoring.samples import Samples
from rfviz.monitoring.standards import breaches

STATUSES = AFFECTED, CHECK, BACKGROUND, TOO_LITTLE = (
    "affected",
    "check",
    "background",
    "not enough data",
)
FIRM = 0.6  # of a sample's likeness goes to its own side: background, or not
_CHANCE = 0.01  # of so many analytes being over their UTL in one background sample


@dataclass(frozen=True, eq=False)
class Sites:
    table: pd.DataFrame  # the most urgent first; the index is the position in the samples' sites
    labels: np.ndarray  # per sample, its cluster or -1
    firm: np.ndarray  # per sample

    def count(self, status: str) -> int:
        return int((self.table["status"] == status).sum())


@dataclass(frozen=True, eq=False)
class _Latest:
    """(n_sites, n_analytes), of each analyte's latest result at each site."""

    judged: np.ndarray  # there is one, and a background limit
    over: np.ndarray  # that limit
    far: np.ndarray
    breach: np.ndarray  # of a standard

    @classmethod
    def of(
        cls,
        samples: Samples,
        background: Background,
        highest: Mapping[str, float],
        lowest: Mapping[str, float],
    ) -> "_Latest":
        marks = np.zeros((4, len(samples.site_names), len(background.baselines)), bool)
        for j, baseline in enumerate(background.baselines):
            column = baseline.column
            last = samples.latest(~column.missing[samples.rows])
            rows, standard = (
                samples.rows[last],
                (d.get(column.name, np.nan) for d in (highest, lowest)),
            )
            far = (column.values[rows] > baseline.far) & (column.censored[rows] != BELOW)
            own = (np.full(len(rows), baseline.has_limit), baseline.exceeded(column, rows), far)
            marks[:, :, j] = np.array([*own, breaches(column, rows, *standard)]) & (last >= 0)
        return cls(*marks)

    @property
    def beyond_chance(self) -> np.ndarray:
        n_over, n_judged = self.over.sum(axis=1), self.judged.sum(axis=1)
        many = (n_over > 0) & (special.bdtrc(n_over - 1, n_judged, 1 - COVERAGE) < _CHANCE)
        return many | self.far.any(axis=1)


def judge_sites(
    samples: Samples,
    in_use: np.ndarray,
    clustering: Clustering,
    background: Background,
    trends: pd.DataFrame,
    standards: tuple[Mapping[str, float], Mapping[str, float]],
    label: Callable[[str], str],
) -> Sites:
    place = samples.among(in_use)
    labels = np.where(place < 0, -1, clustering.labels[place])
    is_background = np.isin(labels, background.clusters)
    likeness = clustering.probabilities[:, list(background.clusters)].sum(axis=1)[place]
    firm = (place >= 0) & ~clustering.resting_on_fills[place]
    firm &= np.where(is_background, likeness, 1 - likeness) >= FIRM
    last_firm, last_clustered = samples.latest(firm), samples.latest(place >= 0)
    latest, has_firm = _Latest.of(samples, background, *standards), last_firm >= 0
    last_product, thickness, most_product = _product(samples)
    has_product = (thickness > 0) & (last_product >= last_firm)

    on_the_border = (
        ~has_firm & (last_clustered >= 0) & ~clustering.resting_on_fills[place[last_clustered]]
    )
    cases = [
        (has_product, AFFECTED, "free product at the latest measurement"),
        (
            has_firm & ~is_background[last_firm],
            AFFECTED,
            "its latest firm sample is not in a background cluster",
        ),
        (latest.breach.any(axis=1), CHECK, "outside a standard"),
        (latest.beyond_chance, CHECK, "over background by more than chance explains"),
        (on_the_border, CHECK, "on the border between background and the other clusters"),
        (has_firm, BACKGROUND, "its latest firm sample is in a background cluster"),
    ]
    met, statuses, reasons = (list(part) for part in zip(*cases, strict=True))
    names = np.array(
        [label(baseline.column.name) for baseline in background.baselines], dtype=object
    )
    shown = np.where(has_firm, last_firm, last_clustered)
    table = pd.DataFrame(
        {
            "site": samples.site_names,
            "status": np.select(met, statuses, TOO_LITTLE),
            "reason": np.select(met, reasons, "no sample with enough results to be placed"),
            "cluster": pd.Series(labels[shown] + 1, dtype="Int64").mask(shown < 0),
            "date": _dates(samples, shown),
            "samples": np.bincount(samples.sites),
            "over_standard": ["; ".join(names[row]) for row in latest.breach],
            "over_background": ["; ".join(names[row]) for row in latest.over],
        }
    )
    for way in ("rising", "falling"):
        moving = trends[trends["trend"] == way].groupby("site")["analyte"]
        listed = {site: "; ".join(map(label, own)) for site, own in moving}
        table[way] = [listed.get(site, "") for site in table["site"]]
    if samples.product:
        table["free_product"] = [
            f"{text.number(now)} {samples.product.unit} on {day} (at most {text.number(most)})"
            if most > 0
            else ""
            for now, most, day in zip(
                thickness, most_product, _dates(samples, last_product), strict=True
            )
        ]
    urgency = (
        -latest.over.sum(axis=1),
        -latest.breach.sum(axis=1),
        -np.where(has_product, thickness, 0),
        -np.where(has_product, np.nan_to_num(samples.days[last_product]), 0),
        table["status"].map(STATUSES.index).to_numpy(),
    )
    return Sites(table.iloc[np.lexsort(urgency)], labels, firm)


def _dates(samples: Samples, positions: np.ndarray) -> list[str]:
    days = np.where(positions < 0, np.nan, samples.days[positions])
    return date_texts(days, with_time=False).fill_null("").to_pylist()


def _product(samples: Samples) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Per site: where free product was last gauged, how thick it was then, and at its thickest."""
    most = np.zeros(len(samples.site_names))
    if (column := samples.product) is None:
        return most.astype(int) - 1, most, most
    thickness = np.where(column.censored == BELOW, 0, np.nan_to_num(column.values))[samples.rows]
    last = samples.latest(~column.missing[samples.rows])
    np.maximum.at(most, samples.sites, thickness)
    return last, np.where(last < 0, 0, thickness[last]), most
