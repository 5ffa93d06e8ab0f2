"""The one summary from which pages, report, deck and workbook take their numbers."""

from dataclasses import asdict, dataclass
from itertools import groupby
from typing import Any

import numpy as np
import pandas as pd

from rfviz import text
from rfviz.analysis import stages
from rfviz.analysis.pipeline import Analysis
from rfviz.analysis.staging import Stage
from rfviz.assess.description.columns import Outcome
from rfviz.assess.drivers import Driver
from rfviz.assess.stability import in_words
from rfviz.assess.typing.tool import Rule
from rfviz.core.statistics import LEVEL
from rfviz.present.figures.style import colour
from rfviz.present.wording import drivers, outcomes, verdict
from rfviz.present.wording.method import made_by
from rfviz.present.wording.stability import with_figure
from rfviz.present.wording.traits import TraitText, describe

# What a summary needs. It includes the stability too, once that has been checked.
STAGES: tuple[Stage[Any], ...] = (
    stages.filling,
    stages.verdict,
    stages.suggestion,
    stages.clustering,
    stages.names,
    stages.typical,
    stages.filled_shares,
    stages.rules,
    stages.outcomes,
    stages.amount,
    stages.markers,
    stages.drivers,
)
_BEYOND_ITS_SHARE = 1.25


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
    noun: text.Noun
    is_weighted: bool

    @property
    def size_text(self) -> str:
        return (
            f"{self.noun.count(self.size)} "
            f"({text.percent(self.share)}{', weighted' if self.is_weighted else ''})"
        )

    @property
    def stability_text(self) -> str:
        if self.stability is None:
            return "stability not known yet"
        return with_figure(self.stability)


@dataclass(frozen=True, eq=False)
class Summary:
    file: str
    rows: int
    rows_used: int
    method: str
    made_by: str
    k: int
    suggested_k: int
    verdict: str | None  # None for a guided forest
    verdict_sentence: str
    borders: str
    other_ks: list[int]  # that another seed could well have suggested
    weight: str | None
    clusters: list[Card]
    separating: list[str]  # the columns that shaped the clusters, most separating first
    outcomes: list[Outcome]
    typical: pd.DataFrame  # text: the most separating columns × clusters
    effects: pd.DataFrame  # the same cells, from -1 to 1
    notes: list[str]
    field: str
    noun: text.Noun
    drivers: list[tuple[Driver, str]]  # each with its sentence
    amount: Outcome | None
    alike: list[str]  # the described results in which the clusters do not clearly differ
    cautions: list[str]

    @property
    def names(self) -> list[str]:
        return [card.name for card in self.clusters]

    @property
    def colours(self) -> list[str]:
        return [colour(i) for i in range(self.k)]

    @property
    def shares(self) -> np.ndarray:
        return np.array([card.share for card in self.clusters])

    @property
    def weighting(self) -> str:
        return f"Shares, medians and means are weighted by {self.weight}." if self.weight else ""

    @property
    def leading_outcomes(self) -> list[Outcome]:
        """For each described column that differs, the figure that differs most."""
        by_column = (list(found) for _, found in groupby(self.outcomes, lambda o: o.column))
        return [
            max(found, key=lambda o: np.nanmax(o.values) - np.nanmin(o.values))
            for found in by_column
        ]

    @property
    def differences(self) -> str:
        # A question among them would otherwise run into the sentence.
        quoted = any(len(name.split()) > 2 for name in self.separating[:3])
        names = (f"“{name}”" if quoted else name for name in self.separating[:3])
        return f"The {self.k} clusters differ most in {text.listing(names)}."

    @property
    def finding(self) -> list[str]:
        """The result in a few sentences."""
        sentences = [
            self.verdict_sentence,
            self.size_sentence,
            self.concentration and f"{self.concentration}.",
            self.choice_sentence,
            self.borders,
            self.differences,
            self.stability_sentence,
            self.outcome_sentence,
            self.alike_sentence,
        ]
        return [sentence for sentence in sentences if sentence]

    @property
    def meaning(self) -> list[str]:
        """The sentences of the finding that say what the clusters are like."""
        sentences = [
            self.concentration and f"{self.concentration}.",
            self.differences,
            self.outcome_sentence,
            self.alike_sentence,
        ]
        return [sentence for sentence in sentences if sentence]

    @property
    def size_sentence(self) -> str:
        shares = text.listing((text.percent(card.share) for card in self.clusters), most=12)
        weighted = f", weighted by {self.weight}" if self.weight else ""
        some = f"{self.rows_used:,} of the" if self.rows_used < self.rows else "The"
        return (
            f"{some} {self.rows:,} {self.noun.many} were divided into {self.k} clusters, of "
            f"{shares}{weighted}."
        )

    @property
    def in_brief(self) -> str:
        """The finding, without what a chart of the sizes and stability shows."""
        parts = [
            self.verdict_sentence,
            self.choice_sentence,
            self.borders,
            self.differences,
            self.outcome_sentence,
        ]
        return " ".join(filter(None, parts))

    @property
    def choice_sentence(self) -> str:
        if self.other_ks and self.k in (ks := sorted([self.suggested_k, *self.other_ks])):
            return f"The number of clusters is a close call between {text.listing(map(str, ks))}."
        if self.verdict == "groups" and self.k > self.suggested_k:
            return f"The data suggest {self.suggested_k} groups; finer cuts are a choice."
        return "" if self.k == self.suggested_k else f"The suggested number was {self.suggested_k}."

    @property
    def stability_sentence(self) -> str:
        by_word: dict[str, list[str]] = {}
        for card in self.clusters:
            if card.stability is not None:
                by_word.setdefault(in_words(card.stability), []).append(str(card.number))
        if len(by_word) == 1:
            return (
                f"{'Both' if self.k == 2 else f'All {self.k}'} clusters are "
                f"{next(iter(by_word))} when the "
                f"{self.noun.many} "
                "are resampled."
            )
        parts = [
            f"cluster {numbers[0]} is {word}"
            if len(numbers) == 1
            else f"clusters {text.listing(numbers, 12)} are {word}"
            for word, numbers in by_word.items()
        ]
        return f"When the {self.noun.many} are resampled, {'; '.join(parts)}." if parts else ""

    @property
    def outcome_sentence(self) -> str:
        """The first described column's range over the clusters."""
        if not self.outcomes:
            return ""
        outcome = self.leading_outcomes[0]
        what = (
            f"The share with “{outcome.label}”"
            if outcome.is_rate
            else f"The mean of {outcome.label}"
        )
        return f"{what} {outcomes.runs_from(outcome)}."

    @property
    def alike_sentence(self) -> str:
        return (
            f"The clusters do not clearly differ in {text.listing(self.alike, 4)}."
            if self.alike
            else ""
        )

    def brings(self, cluster: int) -> str:
        """`49% of Spend`, if that is well beyond the cluster's share of the rows."""
        amount = self.amount
        if not (amount and amount.shares_of_total) or (amount.clear and not amount.clear[cluster]):
            return ""
        share = amount.shares_of_total[cluster]
        is_much = share > max(_BEYOND_ITS_SHARE * self.shares[cluster], self.shares[cluster] + 0.05)
        return f"{text.percent(share)} of {amount.label}" if is_much else ""

    @property
    def concentration(self) -> str:
        if not (self.amount and self.amount.shares_of_total):
            return ""
        i = int(np.argmax(self.amount.shares_of_total - self.shares))
        who = f"{text.percent(self.shares[i]).capitalize()} of {self.noun.many} (cluster {i + 1})"
        return f"{who} bring {self.brings(i)}" if self.brings(i) else ""

    def outcomes_of(self, card: Card, most: int = 2) -> list[tuple[str, str]]:
        """For each described column, the label and sentence that best fit this cluster."""
        i = card.number - 1
        best: dict[str, Outcome] = {}
        for outcome in (outcome for outcome in self.outcomes if outcome.clear[i]):
            rival = best.setdefault(outcome.column, outcome)
            if outcome.values[i] - outcome.overall > rival.values[i] - rival.overall:
                best[outcome.column] = outcome
        return [(outcome.label, outcomes.sentence(outcome, i)) for outcome in best.values()][:most]

    def as_json(self) -> dict[str, Any]:
        plain = ("file", "rows", "rows_used", "method", "k", "suggested_k", "verdict", "weight")
        return {
            **{name: getattr(self, name) for name in plain},
            "field": self.field,
            "finding": self.finding,
            "drivers": [{"kind": d.kind, "sentence": words} for d, words in self.drivers],
            "clusters": [
                {k: v for k, v in asdict(card).items() if k not in ("noun", "is_weighted")}
                for card in self.clusters
            ],
            "notes": self.notes,
        }


def summarise(analysis: Analysis) -> Summary:
    for stage in STAGES:
        analysis.get(stage)
    clustering, profiles = analysis.get(stages.clustering), analysis.get(stages.profiles)
    structure, settings = analysis.get(stages.verdict), analysis.settings
    suggestion = analysis.get(stages.suggestion)
    totals = np.bincount(clustering.labels, analysis.get(stages.weights), clustering.k)
    stability = analysis.known_stability
    comments = analysis.get(stages.annotations).comments
    cards = [
        Card(
            number=i + 1,
            name=analysis.get(stages.names)[i],
            comment=comments[i],
            size=int(clustering.sizes[i]),
            share=float(totals[i] / totals.sum()),
            stability=None if stability is None else float(stability[i]),
            filled_share=float(analysis.get(stages.filled_shares).shares[i]),
            medoid=str(analysis.get(stages.row_names)[clustering.medoids[i]]),
            traits=list(map(describe, profiles.traits[i])),
            rule=analysis.get(stages.rules)[i],
            noun=analysis.get(stages.noun),
            is_weighted=bool(settings.weight),
        )
        for i in range(clustering.k)
    ]
    reported, typical = analysis.get(stages.reported), analysis.get(stages.typical)
    titles = [reported[name].variable.title for name in typical.index]
    found = analysis.get(stages.differences)
    results = found.tests.index.intersection(
        analysis.get(stages.selection).outcomes(analysis.get(stages.table))
    )
    followed = analysis.get(stages.drivers).found
    warnings = [drivers.sentence(driver, reported.label) for driver in followed]
    cautions = [verdict.caution(structure), *warnings, *analysis.get(stages.filled_shares).notes]
    return Summary(
        file=analysis.get(stages.table).name,
        rows=analysis.get(stages.table).n_rows,
        rows_used=len(clustering.labels),
        method=settings.method,
        made_by=made_by(analysis.get(stages.forest), analysis.settings.guide),
        k=clustering.k,
        suggested_k=suggestion.k,
        verdict=structure.verdict,
        verdict_sentence=verdict.sentence(structure, analysis.get(stages.noun)),
        borders=verdict.borders(structure),
        other_ks=list(suggestion.others) if suggestion.close else [],
        weight=settings.weight,
        clusters=cards,
        separating=reported.label.of(profiles.shaping),
        outcomes=analysis.get(stages.outcomes),
        typical=typical.set_axis(titles),
        effects=profiles.effects.loc[typical.index].set_axis(titles),
        notes=analysis.notes(),
        field=analysis.get(stages.field).name,
        noun=analysis.get(stages.noun),
        drivers=list(zip(followed, warnings, strict=True)),
        amount=analysis.get(stages.amount),
        cautions=list(filter(None, cautions)),
        alike=reported.label.of(name for name in results if not found.tests.loc[name, "q"] < LEVEL),
    )


def moves_finding(analysis: Analysis) -> str:
    """Say which sites or IDs changed cluster with the new rows."""
    moves = analysis.get(stages.moves)
    moved = moves[moves["moved"]]
    listed = text.listing(
        f"{m.site} ({m.cluster_before} to {m.cluster_now})" for m in moved.itertuples()
    )
    seen = analysis.get(stages.site_noun).count(len(moves))
    sentence = f"Of the {seen} seen before, {len(moved) or 'none'} changed cluster"
    return f"{sentence}{listed and f': {listed}'}." if len(moves) else ""
