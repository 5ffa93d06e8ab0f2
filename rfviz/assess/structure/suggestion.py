"""How many clusters? A suggestion, and up to two more numbers that are coarser or finer."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Literal

import numpy as np
import pandas as pd

from rfviz.assess.structure import verdict
from rfviz.assess.structure.evidence import MAX_K, Evidence
from rfviz.core import progress
from rfviz.core.cluster.partitions import PartitionsByK
from rfviz.core.cluster.refined import Cut, spectrum
from rfviz.core.forest.growing import Forest
from rfviz.core.statistics import indicators

Reason = Literal[
    "gaps",  # there are so many islands
    "gaps_or_more",  # the count stops at the most clusters allowed
    "wide_eigengap",
    "widest_eigengap",
    "segments",  # there are no groups, and it has the widest eigengap of the small numbers
    "broad",  # it has the greatest modularity at that resolution
    "middling",
    "fine",
    "guide",
    # The rest are only in projects of releases 0.1 and 0.2.
    "faint_gaps",
    "plain_gaps",
    "some_trials",
    "bimodal",
    "peaks",
]

EIGENVALUE_FLOOR = 0.3  # added to every cost, so that two costs near zero count as equal
WIDE_EIGENGAP = 0.2
MOST_SEGMENTS = 5  # without groups no k is right, and a few segments are more use than many
DOMINANT = 0.85  # of the rows; such an island is a background beside minorities
RESOLUTIONS: dict[Reason, float] = {"broad": 0.3, "middling": 1, "fine": 2}
USABLE_ROWS = 20  # in the average cluster of such a cut
MOST_OFFERED = 3


@dataclass(frozen=True)
class Suggestion:
    k: int
    reason: Reason
    eigengaps: dict[int, float]  # by k
    others: dict[int, Reason] = field(default_factory=dict)  # by k, its reason
    close: bool = False  # whether another seed could well have suggested another
    peaks: tuple[str, int] = ("", 0)  # for that reason: the column, and how many it has

    @property
    def shortlist(self) -> list[int]:
        """The suggested number, and then the others from coarse to fine."""
        return [self.k, *sorted(self.others)]


def _eigengaps(costs: np.ndarray) -> dict[int, float]:
    steps = np.diff(np.log(costs + EIGENVALUE_FLOOR).mean(axis=0))[1:]
    return dict(enumerate(steps.tolist(), 2))


def _widest(eigengaps: dict[int, float], most: int) -> int:
    return max((k for k in eigengaps if k <= most), key=eigengaps.__getitem__, default=2)


def cleanest(evidence: Evidence, most: int, samples: slice = slice(None)) -> tuple[int, Reason]:
    """Return the number into which the forests cut most cleanly, on these samples of the rows.

    With groups it is the last with a wide eigengap: a small group's is narrower than a large one's.
    """
    eigengaps = _eigengaps(evidence.cut_costs[samples])
    if verdict.separation(evidence)[1] < 1:
        return _widest(eigengaps, min(most, MOST_SEGMENTS)), "segments"
    widest = _widest(eigengaps, most)
    least = max(WIDE_EIGENGAP, eigengaps[widest] / 2)
    wide = [k for k in eigengaps if k <= most and eigengaps[k] >= least]
    return (max(wide), "wide_eigengap") if wide else (widest, "widest_eigengap")


def by_modularity(cut: Cut, most: int) -> dict[int, Reason]:
    """Return the numbers whose joined pieces have the greatest modularity (Newman 2004).

    The higher the resolution, the more it holds a large cluster's size against it.
    """

    def modularity(k: int, resolution: float) -> float:
        members = indicators(cut.joined[k])
        shares = members.T @ cut.flow @ members / cut.flow.sum()
        return round(float(np.trace(shares) - resolution * (shares.sum(axis=1) ** 2).sum()), 9)

    most = min(most, len(cut.pieces) // USABLE_ROWS)
    best: dict[int, Reason] = {}
    for reason, resolution in RESOLUTIONS.items():
        scores = {k: modularity(k, resolution) for k in sorted(cut.joined) if k <= most}
        best.setdefault(max(scores, key=scores.__getitem__, default=2), reason)
    return best


def _others(scales: dict[int, Reason], suggested: int) -> dict[int, Reason]:
    return dict([entry for entry in scales.items() if entry[0] != suggested][: MOST_OFFERED - 1])


def suggest(
    evidence: Evidence,
    islands: np.ndarray,
    scales: dict[int, Reason],
    most: int,
    divides: Callable[[int], bool],
) -> Suggestion:
    """Suggest the largest of the islands' number, the forests' and the broad one of the `scales`.

    The forests halve a long background readily, so beside a dominant island their number stands
    only if it `divides` that along valleys.
    """
    n_islands = len(islands)
    by_islands: Reason = "gaps_or_more" if n_islands == most != MAX_K else "gaps"

    def chosen(samples: slice) -> tuple[int, Reason]:
        k, reason = cleanest(evidence, most, samples)
        if n_islands > 1 and reason == "segments":
            return n_islands, by_islands
        k, reason = max((k, reason), (min(scales), "broad"), key=lambda entry: entry[0])
        is_dominant = islands.max() > DOMINANT * islands.sum()
        stands = n_islands == 1 or (divides(k) if is_dominant else k > n_islands)
        return (k, reason) if stands else (n_islands, by_islands)

    k, reason = chosen(slice(None))
    close = any(chosen(slice(i, i + 1))[0] != k for i in range(len(evidence.cut_costs)))
    return Suggestion(k, reason, _eigengaps(evidence.cut_costs), _others(scales, k), close)


def suggest_guided(forest: Forest, scales: dict[int, Reason], most: int) -> Suggestion:
    eigengaps = _eigengaps(np.maximum(1 - spectrum(forest.proximity, MAX_K + 1)[0], 0)[None])
    k = _widest(eigengaps, most)
    return Suggestion(k, "guide", eigengaps, _others(scales, k))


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
