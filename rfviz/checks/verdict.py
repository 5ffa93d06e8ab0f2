"""Are there groups at all, and how many?"""

from dataclasses import dataclass
from typing import Literal

import numpy as np

from rfviz import text
from rfviz.checks.evidence import MAX_K, MAX_ROWS, N_NULLS, Evidence
from rfviz.cluster.refined import spectrum
from rfviz.forest.growing import Forest

Verdict = Literal["groups", "continuum", "none"]

LEAK_FLOOR = 0.01  # added to every leak, so that two leaks near zero count as equal
GAP_FLOOR = 0.3  # the same, when comparing one k with the next
WIDE_GAP = 0.2
GROUPS_RATIO, GROUPS_SDS = 0.75, 3.0
NARROW_RATIO = 0.68
LINKED_SDS = 3.0
MOST_SEGMENTS = 5  # without groups no k is right, and a few segments are more use than many
CALIBRATED_FROM_ROWS = 50

SENTENCES: dict[Verdict, str] = {
    "groups": "The rows fall into distinct groups.",
    "continuum": "The rows form a continuum, which can be cut into useful segments.",
    "none": "No structure was found in these rows.",
}
CAUTIONS: dict[Verdict | None, str] = {
    "groups": "",
    "continuum": "These are segments of a continuum, not groups: their borders are a choice.",
    "none": "No structure was found, so these clusters are arbitrary cuts. Do not act on them.",
    None: "A known column guided these clusters, so they are no evidence of natural groups.",
}


@dataclass(frozen=True)
class Structure:
    verdict: Verdict | None  # None for a guided forest
    sentence: str
    evidence: str

    @property
    def caution(self) -> str:
        return CAUTIONS[self.verdict]


@dataclass(frozen=True)
class Suggestion:
    k: int
    reason: str
    gaps: dict[int, float]  # by k


def guided(name: str) -> Structure:
    return Structure(
        None,
        f"These clusters were guided by {name}, so no verdict is given.",
        f"The forests were trained on {name}. Agreement with it is no evidence of groups.",
    )


def _beaten(evidence: Evidence) -> np.ndarray:
    """For k from 2, the ratio of the leak to the nulls' where it is clearly lower; else 1."""
    nulls = np.log(evidence.null_leaks + LEAK_FLOOR)
    shortfall = nulls.mean(axis=0) - np.log(evidence.leaks + LEAK_FLOOR).mean(axis=0)
    clear = shortfall > np.maximum(-np.log(GROUPS_RATIO), GROUPS_SDS * nulls.std(axis=0, ddof=1))
    return np.where(clear, np.exp(-shortfall), 1)[1:MAX_K]


def judge(evidence: Evidence) -> Structure:
    ratio = _beaten(evidence).min()
    nulls = f"in {N_NULLS} simulated tables that are like this one but have a single group"
    verdict: Verdict
    if ratio < 1:
        verdict = "groups"
        why = f"At their best cut, the rows separate {1 / ratio:.1f} times as clearly as {nulls}."
    elif evidence.n_peaks > 1:
        verdict = "groups"
        why = f"The values of {evidence.peaked_column} have {evidence.n_peaks} separate peaks."
    elif evidence.link > LINKED_SDS:
        verdict = "continuum"
        why = f"The columns are related, but the rows separate no more clearly than {nulls}."
    else:
        verdict = "none"
        why = (
            "The columns look unrelated, and none splits into groups by itself. Check the roles, "
            "or add columns that bear on the groups you expect."
        )
    sentence = SENTENCES[verdict]
    if NARROW_RATIO < ratio < 1:  # another seed could have said "continuum"
        sentence = sentence.replace(".", ", though only narrowly.")
    if evidence.n_rows < CALIBRATED_FROM_ROWS:
        why += f" With only {text.count(evidence.n_rows, 'row')}, take this as a hint."
    if evidence.n_rows == MAX_ROWS:
        why += f" Judged on a sample of {MAX_ROWS} rows."
    return Structure(verdict, sentence, why)


def _gaps(leaks: np.ndarray) -> dict[int, float]:
    steps = np.diff(np.log(leaks + GAP_FLOOR).mean(axis=0))[1:]
    return dict(enumerate(steps.tolist(), 2))


def _widest(gaps: dict[int, float], most: int) -> int:
    return max((k for k in gaps if k <= most), key=gaps.__getitem__, default=2)


def _last_wide(gaps: dict[int, float], most: int) -> int:
    """A small group opens a narrower gap than the large ones before it."""
    widest = _widest(gaps, most)
    least = max(WIDE_GAP, gaps[widest] / 2)
    return max((k for k, gap in gaps.items() if k <= most and gap >= least), default=widest)


def suggest(evidence: Evidence, most: int) -> Suggestion:
    gaps, separated = _gaps(evidence.leaks), _beaten(evidence).min() < 1
    k = _last_wide(gaps, most) if separated else _widest(gaps, min(most, MOST_SEGMENTS))
    if evidence.n_peaks > (k if separated else 1):
        k = max(2, min(evidence.n_peaks, most))
        reason = f"There are {evidence.n_peaks} separate peaks in {evidence.peaked_column}."
    elif separated:
        reason = f"After {k} clusters, the rows are much harder to cut once more."
    else:
        reason = f"No number is the true one here. Among the small ones, {k} cuts most cleanly."
    return Suggestion(k, reason, gaps)


def suggest_guided(forest: Forest, most: int) -> Suggestion:
    gaps = _gaps(np.maximum(1 - spectrum(forest.proximity, MAX_K + 1)[0], 0)[None])
    k = _widest(gaps, most)
    return Suggestion(k, f"The guided forests cut most cleanly into {k}.", gaps)
