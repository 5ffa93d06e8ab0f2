"""Are there groups at all, and are the clusters those groups?"""

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Literal

import numpy as np

from rfviz.assess.diagnostics import beats_chance, confusion_counts, guide_errors
from rfviz.assess.structure.borders import Layout
from rfviz.assess.structure.evidence import JUDGED_ROWS, MAX_K, Evidence
from rfviz.core.cluster.space import Source
from rfviz.core.forest.growing import Forest

Verdict = Literal["groups", "continuum", "none"]
Basis = Literal[
    "separation",  # the forests cut the rows more cleanly than the null tables
    "gaps",
    "bimodal",  # a leading principal component falls into two
    "no_valley",  # one of those tests is passed, but the rows do not thin out
    "related",  # only the columns are
    "unrelated",
    "guide",
    "unpredictable_guide",
    "peaks",  # of one column; only in projects of release 0.1
    "untested_guide",  # likewise
]

COST_FLOOR = 0.01  # added to every cost, so that two costs near zero count as equal
# To count, a measure must be under this share of the nulls', and so many deviations below them.
SEPARATION_NEEDED = (0.75, 3.0)
BIMODALITY_NEEDED = (0.8, 4.0)
RELATED_SDS = 3.0  # above shuffled columns
CLOSE = 1.35  # within this factor of what is needed, another seed could give another verdict


@dataclass(frozen=True)
class Structure:
    verdict: Verdict | None  # None for a guided forest
    basis: Basis
    close: bool = False
    separation: float = 0.0  # times the null tables'
    n_groups: int = 0  # by the islands or the peaks
    column: str = ""  # the guide, or the one with peaks
    errors: tuple[float, float] = (0.0, 0.0)  # in predicting the guide, and in guessing it
    n_judged: int | None = None  # rows or sites; an old project may not say
    is_sampled: bool = False  # whether the basis was measured on samples of that many
    sites: str = ""  # what they are called, if they were counted in place of the rows
    # The rest is about particular clusters, where the rows hold groups.
    layout: Layout | None = None
    misses_groups: bool = False


def guided(forest: Forest, name: str) -> Structure:
    errors = guide_errors(confusion_counts(forest))
    basis: Basis = "guide" if beats_chance(*errors, len(forest.fitted)) else "unpredictable_guide"
    return Structure(None, basis, column=name, errors=errors)


def _against_nulls(
    measured: np.ndarray, nulls: np.ndarray, ratio: float, sds: float
) -> tuple[np.ndarray, np.ndarray]:
    """Return each measure of the nulls as a multiple of the data's, and a margin (1 is enough)."""
    logs = np.log(nulls + COST_FLOOR)
    shortfall = logs.mean(axis=0) - np.log(measured + COST_FLOOR).mean(axis=0)
    needed = np.maximum(-np.log(ratio), sds * logs.std(axis=0, ddof=1))
    return np.exp(shortfall), shortfall / needed


def separation(evidence: Evidence) -> tuple[float, float]:
    """Return the best cut's clarity as a multiple of the nulls', and its margin."""
    times, margins = _against_nulls(evidence.cut_costs, evidence.null_cut_costs, *SEPARATION_NEEDED)
    best = 1 + margins[1:MAX_K].argmax()
    return float(times[best]), float(margins[best])


def bimodality(evidence: Evidence) -> float:
    """Return the bimodality margin of the leading components; 1 or more means two groups."""
    return float(_against_nulls(evidence.splits, evidence.null_splits, *BIMODALITY_NEEDED)[1].max())


def judge(
    evidence: Evidence, n_islands: int, has_valley: Callable[[], bool], sites: str = ""
) -> Structure:
    """Return the verdict on a table. `sites` is their noun, if they were counted for the rows.

    A flat or floored trait comes apart more easily than the nulls too, so groups need a valley.
    """
    times, by_forests = separation(evidence)
    margin = max(by_forests, bimodality(evidence))
    related = evidence.shared_trend / RELATED_SDS
    verdict: Verdict
    basis: Basis
    if n_islands > 1 or (margin >= 1 and has_valley()):
        verdict = "groups"
        basis = "separation" if by_forests >= 1 else "gaps" if n_islands > 1 else "bimodal"
        close = margin < CLOSE and n_islands == 1
    elif related > 1 or margin >= 1:
        verdict = "continuum"
        basis = "related" if margin < 1 else "no_valley"
        close = margin > 1 / CLOSE or related < CLOSE
    else:
        verdict = "none"
        basis = "unrelated"
        close = max(margin, related) > 1 / CLOSE
    return Structure(
        verdict,
        basis,
        close and basis != "no_valley",
        separation=times,
        n_groups=n_islands if n_islands > 1 else 0,
        n_judged=evidence.n_rows,
        is_sampled=evidence.n_rows == JUDGED_ROWS and basis not in ("gaps", "unrelated"),
        sites=sites,
    )


def of_clusters(structure: Structure, layout: Layout, source: Source) -> Structure:
    """Return a verdict of groups as it bears on clusters that lie so."""
    misses = structure.n_groups > 1 and layout.is_one_cloud and source != "islands"
    verdict: Verdict = "continuum" if misses else "groups"
    return replace(structure, verdict=verdict, layout=layout, misses_groups=misses)
