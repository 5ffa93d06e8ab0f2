"""How many clusters? One number, and up to two more that have a case of their own."""

from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Literal

import numpy as np
import pandas as pd

from rfviz.assess.structure import verdict
from rfviz.assess.structure.borders import Islands
from rfviz.assess.structure.evidence import MAX_K, Evidence
from rfviz.core import progress
from rfviz.core.cluster.partitions import PartitionsByK
from rfviz.core.cluster.refined import spectrum
from rfviz.core.forest.growing import Forest

Reason = Literal[
    "gaps",
    "gaps_or_more",  # the count stops at the most clusters allowed
    "faint_gaps",
    "plain_gaps",
    "wide_eigengap",
    "widest_eigengap",
    "some_trials",  # it has the widest eigengap on some samples or standards
    "bimodal",
    "segments",  # there are no groups, and it has the widest eigengap of the small numbers
    "guide",
    "peaks",  # of one column; only in projects of release 0.1
]

EIGENVALUE_FLOOR = 0.3  # added to every cost, so that two costs near zero count as equal
WIDE_EIGENGAP = 0.2
MOST_SEGMENTS = 5  # without groups no k is right, and a few segments are more use than many
MOST_OFFERED = 3


@dataclass(frozen=True)
class Suggestion:
    k: int
    reason: Reason
    eigengaps: dict[int, float]  # by k
    others: dict[int, Reason] = field(default_factory=dict)  # by k, its reason
    close: bool = False  # whether another seed could well have suggested another
    peaks: tuple[str, int] = ("", 0)  # for that reason: the column, and how many it has


def _eigengaps(costs: np.ndarray) -> dict[int, float]:
    steps = np.diff(np.log(costs + EIGENVALUE_FLOOR).mean(axis=0))[1:]
    return dict(enumerate(steps.tolist(), 2))


def _widest(eigengaps: dict[int, float], most: int) -> int:
    return max((k for k in eigengaps if k <= most), key=eigengaps.__getitem__, default=2)


def _last_wide(eigengaps: dict[int, float], most: int, leniency: float) -> int:
    """Return the last k with a wide eigengap. A small group's is narrower than the large ones'."""
    widest = _widest(eigengaps, most)
    least = max(WIDE_EIGENGAP, eigengaps[widest] / 2) / leniency
    return max((k for k in eigengaps if k <= most and eigengaps[k] >= least), default=widest)


def suggest(
    evidence: Evidence, islands: Islands, most: int, all_gaps: Callable[[int], bool]
) -> Suggestion:
    """Suggest a number of clusters. `all_gaps` says whether every border is a gap with so many.

    Gaps in the values are proof, so their count may exceed `most`. The forests also see groups in
    categories, but they halve a long group readily, so beside gaps they need gaps of their own.
    """
    margin = verdict.separation(evidence)[1]
    bimodality = verdict.bimodality(evidence)

    def by_forests(costs: np.ndarray, leniency: float = 1) -> int:
        if margin * leniency >= 1:
            return _last_wide(_eigengaps(costs), most, leniency)
        return _widest(_eigengaps(costs), min(most, MOST_SEGMENTS))

    def chosen(costs: np.ndarray, n_islands: int, leniency: float = 1) -> int:
        cleanest = by_forests(costs, leniency)
        separate = margin * leniency >= 1
        if n_islands > 1 and not (separate and cleanest > n_islands and all_gaps(cleanest)):
            return n_islands
        return 2 if bimodality * leniency >= 1 and not separate else cleanest

    costs = evidence.cut_costs
    k = chosen(costs, islands.count)
    cleanest = by_forests(costs)
    is_wide = margin >= 1 and _eigengaps(costs)[cleanest] >= WIDE_EIGENGAP
    # What it would be on one sample, or with each standard a little higher or lower.
    trials = Counter(chosen(one[None], islands.count) for one in costs)
    trials.update(chosen(costs, count) for count in (islands.fewest, islands.most))
    trials.update(chosen(costs, islands.count, x) for x in (1 / verdict.CLOSE, verdict.CLOSE))

    def reason(n: int) -> Reason:
        if n == islands.count:
            return "gaps_or_more" if n == most != MAX_K else "gaps"
        if n in (islands.fewest, islands.most):
            return "faint_gaps" if n > islands.count else "plain_gaps"
        if n != cleanest:
            return "bimodal" if n == k else "some_trials"
        if is_wide:
            return "wide_eigengap"
        return "segments" if n == k and max(margin, bimodality) < 1 else "widest_eigengap"

    candidates = [k, *dict(trials.most_common()), *[cleanest] * is_wide, islands.count]
    offered = [n for n in dict.fromkeys(candidates) if n > 1]
    others = {n: reason(n) for n in offered[1:MOST_OFFERED]}
    return Suggestion(k, reason(k), _eigengaps(costs), others, close=set(trials) != {k})


def suggest_guided(forest: Forest, most: int) -> Suggestion:
    eigengaps = _eigengaps(np.maximum(1 - spectrum(forest.proximity, MAX_K + 1)[0], 0)[None])
    return Suggestion(_widest(eigengaps, most), "guide", eigengaps)


def scanned_ks(forest: Forest, compared_ks: range) -> range:
    """Return those of the numbers of clusters for which there are enough distinct rows."""
    return compared_ks[: max(1, forest.proximity.n_distinct - 2)]


class Scan:
    """For each number of clusters, its cost and silhouette, and the labels of the fitted rows."""

    def __init__(self, forest: Forest, partitions: PartitionsByK, compared_ks: range) -> None:
        def score(k: int) -> tuple[float, float]:
            return partitions[k].cost, float(partitions.silhouettes(partitions[k].labels).mean())

        ks = scanned_ks(forest, compared_ks)
        scores = progress.each("Trying each number of clusters", score, ks)
        self.scores = pd.DataFrame(scores, index=ks, columns=["cost", "silhouette"])
        self.labels = {k: partitions[k].labels for k in ks}
