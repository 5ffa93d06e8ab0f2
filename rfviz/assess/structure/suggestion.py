"""How many clusters? One number, and up to two more that have a case of their own."""

from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass, field

import numpy as np

from rfviz.assess.structure import verdict
from rfviz.assess.structure.borders import Islands
from rfviz.assess.structure.evidence import MAX_K, Evidence
from rfviz.core.cluster.refined import spectrum
from rfviz.core.forest.growing import Forest

GAP_FLOOR = 0.3  # added to every cost, so that two costs near zero count as equal
WIDE_GAP = 0.2
MOST_SEGMENTS = 5  # without groups no k is right, and a few segments are more use than many
MOST_OFFERED = 3


@dataclass(frozen=True)
class Suggestion:
    k: int
    reason: str
    gaps: dict[int, float]  # by k
    others: dict[int, str] = field(default_factory=dict)  # by k, its reason
    close: bool = False  # whether another seed could well have suggested another

    @property
    def alternatives(self) -> list[str]:
        return [f"Also worth a look: {k}. {reason}" for k, reason in self.others.items()]

    @property
    def in_words(self) -> str:
        return self.reason + (" This is a close call." if self.close else "")


def _gaps(costs: np.ndarray) -> dict[int, float]:
    steps = np.diff(np.log(costs + GAP_FLOOR).mean(axis=0))[1:]
    return dict(enumerate(steps.tolist(), 2))


def _widest(gaps: dict[int, float], most: int) -> int:
    return max((k for k in gaps if k <= most), key=gaps.__getitem__, default=2)


def _last_wide(gaps: dict[int, float], most: int, leniency: float) -> int:
    """A small group opens a narrower gap than the large ones before it."""
    widest = _widest(gaps, most)
    least = max(WIDE_GAP, gaps[widest] / 2) / leniency
    return max((k for k, gap in gaps.items() if k <= most and gap >= least), default=widest)


def suggest(
    evidence: Evidence, islands: Islands, most: int, all_gaps: Callable[[int], bool]
) -> Suggestion:
    """`all_gaps` says whether every border is a gap, with so many clusters.

    Gaps in the values are proof, so their count may exceed `most`. The forests also see groups in
    categories, but they halve a long group readily, so beside gaps they need gaps of their own.
    """
    margin, split = verdict.separation(evidence)[1], verdict.split(evidence)

    def by_forests(costs: np.ndarray, leniency: float = 1) -> int:
        if margin * leniency >= 1:
            return _last_wide(_gaps(costs), most, leniency)
        return _widest(_gaps(costs), min(most, MOST_SEGMENTS))

    def chosen(costs: np.ndarray, n_islands: int, leniency: float = 1) -> int:
        cleanest, separate = by_forests(costs, leniency), margin * leniency >= 1
        if n_islands > 1 and not (separate and cleanest > n_islands and all_gaps(cleanest)):
            return n_islands
        return 2 if split * leniency >= 1 and not separate else cleanest

    costs, count = evidence.cut_costs, islands.count
    k, cleanest = chosen(costs, count), by_forests(costs)
    # What it would be on one sample, or with each standard a little higher or lower.
    trials = Counter(
        [
            *(chosen(one[None], count) for one in costs),
            *(chosen(costs, other) for other in (islands.fewest, islands.most)),
            *(chosen(costs, count, leniency) for leniency in (1 / verdict.CLOSE, verdict.CLOSE)),
        ]
    )
    rivals = [n for n, _ in trials.most_common()]

    wide = margin >= 1 and _gaps(costs)[cleanest] >= WIDE_GAP

    def reason(n: int) -> str:
        if n == count:
            return (
                f"Real gaps part the rows into {n} "
                f"groups{' or more' if n == most != MAX_K else ''}."
            )
        if n in (islands.fewest, islands.most):
            which = "If faint gaps count too" if n > count else "If only the plainest gaps count"
            return f"{which}, there are {n} groups."
        if n == cleanest and wide:
            return f"After {n} clusters, the rows are much harder to cut once more."
        if n == k != cleanest:
            return "Along a main trend, the rows fall into two."
        if n == k and max(margin, split) < 1:
            return f"No number is the true one here. Among the small ones, {n} cuts most cleanly."
        return f"The forests cut most cleanly into {n}{' in some trials' if n != cleanest else ''}."

    offered = [n for n in dict.fromkeys([k, *rivals, *[cleanest] * wide, count]) if n > 1]
    others = {n: reason(n) for n in offered[1:MOST_OFFERED]}
    return Suggestion(k, reason(k), _gaps(evidence.cut_costs), others, set(rivals) != {k})


def suggest_guided(forest: Forest, most: int) -> Suggestion:
    gaps = _gaps(np.maximum(1 - spectrum(forest.proximity, MAX_K + 1)[0], 0)[None])
    k = _widest(gaps, most)
    return Suggestion(k, f"The guided forests cut most cleanly into {k}.", gaps)
