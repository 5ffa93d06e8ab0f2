"""Are there groups at all, and are the clusters those groups?"""

from dataclasses import dataclass, replace
from typing import Literal

import numpy as np

from rfviz import text
from rfviz.assess.diagnostics import confusion_counts, guide_errors, learned
from rfviz.assess.structure import borders
from rfviz.assess.structure.evidence import JUDGED_ROWS, MAX_K, N_NULLS, Evidence
from rfviz.core.cluster.density_gaps import FAINT, TRACE
from rfviz.core.forest.growing import Forest

Verdict = Literal["groups", "continuum", "none"]

COST_FLOOR = 0.01  # added to every cost, so that two costs near zero count as equal
GROUPS_RATIO, GROUPS_SDS = 0.75, 3.0
SPLIT_RATIO, SPLIT_SDS = 0.8, 4.0
RELATED_SDS = 3.0
CLOSE = 1.35  # within this factor of what is needed, another seed could give another verdict
CALIBRATED_FROM_ROWS = 50

SENTENCES: dict[Verdict, str] = {
    "groups": "The rows fall into distinct groups.",
    "continuum": "The rows form a continuum, which can be cut into segments.",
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
    valley: float = 0.0  # how clear a one some border must have, for clusters to be the groups
    close: bool = False
    unpredictable: bool = False  # the guide
    borders: str = ""  # of the clusters that it speaks of

    def speaking_of(self, noun: text.Noun) -> "Structure":
        if self.verdict is None:  # it quotes the guide's name
            return self
        return replace(
            self, sentence=noun.put_in(self.sentence), evidence=noun.put_in(self.evidence)
        )

    @property
    def caution(self) -> str:
        return self.sentence if self.unpredictable else CAUTIONS[self.verdict]


def guided(forest: Forest, name: str) -> Structure:
    error, chance = guide_errors(confusion_counts(forest))
    figures = (
        f"On rows that they did not see, the trees get {text.percent(error)} wrong, against "
        f"{text.percent(chance)} for guessing."
    )
    if not learned(error, chance, len(forest.fitted)):
        sentence = f"{name} cannot be predicted from the other columns, so these clusters say "
        return Structure(None, f"{sentence}nothing about it.", figures, unpredictable=True)
    return Structure(
        None,
        f"These clusters were guided by {name}, so no verdict is given.",
        f"{figures} Agreement with {name} is no evidence of groups.",
    )


def _beyond(
    ours: np.ndarray, nulls: np.ndarray, ratio: float, sds: float
) -> tuple[np.ndarray, np.ndarray]:
    """Per measure, how many times the nulls' exceeds ours, and that as a share of what counts."""
    theirs = np.log(nulls + COST_FLOOR)
    shortfall = theirs.mean(axis=0) - np.log(ours + COST_FLOOR).mean(axis=0)
    needed = np.maximum(-np.log(ratio), sds * theirs.std(axis=0, ddof=1))
    return np.exp(shortfall), shortfall / needed


def separation(evidence: Evidence) -> tuple[float, float]:
    """`_beyond` at the best cut: from a margin of 1, the forests find groups."""
    times, margins = _beyond(evidence.cut_costs, evidence.null_cut_costs, GROUPS_RATIO, GROUPS_SDS)
    best = 1 + margins[1:MAX_K].argmax()
    return float(times[best]), float(margins[best])


def split(evidence: Evidence) -> float:
    """From 1, a leading trend falls into two."""
    return float(_beyond(evidence.splits, evidence.null_splits, SPLIT_RATIO, SPLIT_SDS)[1].max())


def judge(evidence: Evidence, islands: borders.Islands, sites: str = "") -> Structure:
    """`sites` is the word for them, if they were counted in place of the rows."""
    (times, by_forests), by_trend = separation(evidence), split(evidence)
    margin, related = max(by_forests, by_trend), evidence.shared_trend / RELATED_SDS
    nulls = f"in {N_NULLS} simulated tables that are like this one but have a single group"
    sampled = f" Judged on samples of {JUDGED_ROWS} rows." if evidence.n_rows == JUDGED_ROWS else ""
    verdict: Verdict = "groups"
    close = margin < CLOSE and islands.fewest < 2
    if by_forests >= 1:
        why = f"At their best cut, the rows separate {times:.1f} times as clearly as {nulls}."
        why += sampled
    elif islands.count > 1:
        why = f"Gaps with few or no rows in them part the rows into {islands.count} groups."
    elif by_trend >= 1:
        why = f"Along a main trend, the rows fall into two more clearly than {nulls}.{sampled}"
    elif related > 1:
        verdict, close = "continuum", margin > 1 / CLOSE or islands.most > 1 or related < CLOSE
        why = f"The columns are related, but the rows separate no more clearly than {nulls}."
        why += sampled
    else:
        verdict, close = "none", max(margin, related) > 1 / CLOSE or islands.most > 1
        why = (
            "The columns look unrelated, and none splits into groups by itself. Check the roles, "
            "or add columns that bear on the groups you expect."
        )
    sentence = SENTENCES[verdict] + (" This is a close call." if close else "")
    if sites:
        why += f" Each of the {sites} counts once, however often it was sampled."
    if evidence.n_rows < CALIBRATED_FROM_ROWS:
        why += f" With only {evidence.n_rows} {sites or 'rows'}, take this as a hint."
    valley = FAINT if islands.count > 1 else TRACE if by_forests < 1 <= by_trend else 0.0
    return Structure(verdict, sentence, why, valley, close)


def of_clusters(structure: Structure, judged: borders.Borders, labels: np.ndarray) -> Structure:
    """The verdict on the table, as it bears on these clusters of the fitted rows."""
    bodies = judged.bodies(labels)
    if structure.valley and len(bodies) < 2 and len(judged.bodies(labels, structure.valley)) < 2:
        return replace(
            structure,
            verdict="continuum",
            sentence="The rows hold distinct groups, but these clusters do not follow them.",
            borders="Every border between these clusters is a cut through a continuum.",
        )
    return replace(structure, borders=borders.in_words(bodies, labels.max() + 1))
