"""The one summary from which pages, report, deck and workbook take their numbers."""

from dataclasses import asdict, dataclass
from functools import cached_property
from itertools import groupby
from typing import Any, Literal

import numpy as np
import pandas as pd

from rfviz import text
from rfviz.analysis import stages
from rfviz.analysis.pipeline import Analysis
from rfviz.analysis.staging import Stage, stage
from rfviz.assess.description.columns import Outcome
from rfviz.assess.description.survival import Curves
from rfviz.assess.drivers import Driver
from rfviz.assess.typing.tool import Rule, Typing
from rfviz.present.wording import Who, differences, drivers, outcomes, stability, survival, verdict
from rfviz.present.wording.method import made_by
from rfviz.present.wording.number_of_clusters import choice, rival
from rfviz.present.wording.traits import TraitText, describe
from rfviz.present.wording.typing import condition

Topic = Literal[
    "verdict", "sizes", "amount", "number", "borders", "rival", "columns", "stability", "outcome",
    "survival",
]  # fmt: skip
_NOTABLE_LEAD = 0.05  # of a cluster's rate over the overall one; smaller ones are given last


@stage
def rule_texts(typing: Typing, typing_rules: list[Rule | None]) -> list[str]:
    """Word each cluster's rule. It is a stage because that reads whole columns."""
    paths = (rule.path if rule else () for rule in typing_rules)
    return [", and ".join(condition(typing, *step) for step in path) for path in paths]


# What a summary needs. It includes the stability too, once that has been checked.
STAGES: tuple[Stage[Any], ...] = (
    stages.filling,
    stages.verdict,
    stages.suggestion,
    stages.clustering,
    stages.names,
    stages.typical,
    stages.filled_shares,
    stages.cautions,
    rule_texts,
    stages.outcomes,
    stages.amount,
    stages.markers,
    stages.survival_curves,
    stages.drivers,
)


@dataclass(frozen=True)
class Card:
    number: int
    name: str
    comment: str
    size: int
    share: float  # weighted, if a weight is set
    stability: float | None
    filled_share: float
    medoid: str
    traits: list[TraitText]
    rule: Rule | None
    rule_text: str
    size_text: str

    @property
    def stability_text(self) -> str:
        if self.stability is None:
            return "stability not known yet"
        return stability.with_figure(self.stability)

    def as_json(self) -> dict[str, Any]:
        fields = asdict(self)
        words = fields.pop("rule_text")
        del fields["size_text"]
        if rule := fields["rule"]:
            del rule["path"]
            fields["rule"] = {"words": words, **rule}
        return fields


@dataclass(frozen=True, eq=False)
class Summary:
    analysis: Analysis
    file: str
    rows_used: int
    noun: text.Noun
    weight: str | None
    shortlist: list[int]  # the suggested number of clusters, and then the others
    clusters: list[Card]
    separating: list[str]  # the columns that shaped the clusters, most separating first
    outcomes: list[Outcome]
    amount: Outcome | None
    survival: Curves | None
    who: Who
    typical: pd.DataFrame  # text: the most separating columns × clusters
    effects: pd.DataFrame  # the same cells, from -1 to 1
    made_by: str
    drivers: list[tuple[Driver, str]]  # each with its sentence
    cautions: list[str]
    open_questions: list[str]  # the last of those
    notes: list[str]

    @property
    def k(self) -> int:
        return len(self.clusters)

    @property
    def names(self) -> list[str]:
        return [card.name for card in self.clusters]

    @property
    def shares(self) -> np.ndarray:
        return np.array([card.share for card in self.clusters])

    @property
    def weighting(self) -> str:
        return f"Shares, medians and means are weighted by {self.weight}." if self.weight else ""

    @property
    def leading_outcomes(self) -> list[Outcome]:
        """For each described column that differs, the figure that differs most."""
        return [
            max(of_column, key=lambda o: np.nanmax(o.values) - np.nanmin(o.values))
            for _, of_column in groupby(self.outcomes, lambda o: o.column)
        ]

    @property
    def differences(self) -> str:
        return differences.finding(self.k, self.separating[: differences.N_LEADING])

    @property
    def concentration(self) -> str:
        return outcomes.concentration(self.amount, self.shares, self.noun, self.who)

    @cached_property
    def sentences(self) -> dict[Topic, str]:
        """The finding, by topic. A sentence is empty where there is nothing to say."""
        get = self.analysis.get
        structure = get(stages.verdict)
        n_rows = get(stages.table).n_rows
        some = f"{self.rows_used:,} of the" if self.rows_used < n_rows else "The"
        shares = text.listing(map(text.percent, self.shares), 12)
        weighted = f", weighted by {self.weight}" if self.weight else ""
        has_groups = structure.verdict == "groups"
        return {
            "verdict": verdict.sentence(
                structure, self.noun, self.analysis.known_stability, self.who
            ),
            "sizes": f"{some} {n_rows:,} {self.noun.many} were divided into {self.k} clusters, of "
            f"{shares}{weighted}.",
            "amount": self.concentration and f"{self.concentration}.",
            "number": choice(get(stages.suggestion), self.k, has_groups=has_groups),
            "borders": verdict.borders(structure, self.noun, self.who),
            "rival": rival(get(stages.clustering), self.noun),
            "columns": self.differences,
            "stability": stability.finding(
                [card.stability for card in self.clusters], self.noun, self.who
            ),
            "outcome": outcomes.finding(self.leading_outcomes[0], self.who)
            if self.outcomes
            else "",
            "survival": survival.finding(self.survival) if self.survival else "",
        }

    def on(self, *topics: Topic) -> list[str]:
        """Return the sentences that there are on these topics."""
        return [self.sentences[topic] for topic in topics if self.sentences[topic]]

    @property
    def finding(self) -> list[str]:
        return self.on(*self.sentences)

    @property
    def in_brief(self) -> str:
        """The finding, without what a chart of the sizes and stability shows."""
        return " ".join(self.on("verdict", "number", "borders", "rival", "columns", "outcome"))

    def outcomes_of(self, cluster: int) -> list[Outcome]:
        """Return, of each described column in which the cluster stands out, its highest figure."""

        def lead(outcome: Outcome) -> float:
            return outcome.values[cluster] - outcome.overall

        clear = (outcome for outcome in self.outcomes if outcome.clear[cluster])
        highest = [max(own, key=lead) for _, own in groupby(clear, lambda o: o.column)]
        return sorted(highest, key=lambda o: o.is_rate and abs(lead(o)) < _NOTABLE_LEAD)

    def as_json(self) -> dict[str, Any]:
        get = self.analysis.get
        return {
            "file": self.file,
            "rows": get(stages.table).n_rows,
            "rows_used": self.rows_used,
            "method": self.analysis.settings.method,
            "k": self.k,
            "suggested_k": self.shortlist[0],
            "shortlist": self.shortlist,
            "verdict": get(stages.verdict).verdict,
            "weight": self.weight,
            "field": get(stages.field).name,
            "finding": self.finding,
            "drivers": [{"kind": d.kind, "sentence": words} for d, words in self.drivers],
            "clusters": [card.as_json() for card in self.clusters],
            "notes": self.notes,
        }


def _cards(analysis: Analysis) -> list[Card]:
    get = analysis.get
    clustering = get(stages.clustering)
    totals = np.bincount(clustering.labels, get(stages.weights), clustering.k)
    shares = (totals / totals.sum()).tolist()
    overlaps = analysis.known_stability
    weighted = ", weighted" if analysis.settings.weight else ""
    return [
        Card(
            number=i + 1,
            name=get(stages.names)[i],
            comment=get(stages.annotations).comments[i],
            size=size,
            share=shares[i],
            stability=None if overlaps is None else float(overlaps[i]),
            filled_share=float(get(stages.filled_shares)[i]),
            medoid=str(get(stages.row_names)[clustering.medoids[i]]),
            traits=list(map(describe, get(stages.profiles).traits[i])),
            rule=get(stages.typing_rules)[i],
            rule_text=get(rule_texts)[i],
            size_text=f"{get(stages.noun).count(size)} ({text.percent(shares[i])}{weighted})",
        )
        for i, size in enumerate(clustering.sizes.tolist())
    ]


def summarise(analysis: Analysis) -> Summary:
    get = analysis.get
    for needed in STAGES:
        get(needed)
    label = get(stages.labels)
    typical = get(stages.typical)
    titles = [get(stages.reported)[name].variable.title for name in typical.index]
    followed = get(stages.drivers)
    warnings = [drivers.sentence(driver, label, get(stages.who)) for driver in followed]
    cautions = [verdict.caution(get(stages.verdict)), *warnings, *get(stages.cautions).notes]
    asked = [f"Open question: {question.words}" for question in get(stages.questions)]
    return Summary(
        analysis,
        file=get(stages.table).name,
        rows_used=len(get(stages.clustering).labels),
        noun=get(stages.noun),
        weight=analysis.settings.weight,
        shortlist=get(stages.suggestion).shortlist,
        clusters=_cards(analysis),
        separating=label.of(get(stages.profiles).shaping),
        outcomes=get(stages.outcomes),
        amount=get(stages.amount),
        survival=get(stages.survival_curves),
        who=get(stages.who),
        typical=typical.set_axis(titles),
        effects=get(stages.profiles).effects.loc[typical.index].set_axis(titles),
        made_by=made_by(get(stages.forest), analysis.settings.guide),
        drivers=list(zip(followed, warnings, strict=True)),
        cautions=[*filter(None, cautions), *asked],
        open_questions=asked,
        notes=analysis.notes(),
    )
