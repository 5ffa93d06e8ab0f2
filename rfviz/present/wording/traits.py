"""What sets a cluster apart, and the names that this suggests."""

import re
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass

from rfviz import text
from rfviz.assess.description.differences import letter
from rfviz.assess.description.profiles import N_TRAITS, Profiles, Trait
from rfviz.core.cluster.clustering import Clustering

NAME_LENGTH = 32
_IN_BETWEEN = 0.5  # how much a trait counts for a name, if another cluster has more of it


@dataclass(frozen=True)
class TraitText:
    """A trait in words, under its names in summary.json."""

    column: str
    effect: float
    label: str  # "high chloride"
    own: str  # "median 250 mg/L"
    others: str  # "28"
    is_level: bool  # then the label starts with the column's name, whose case matters
    level: float | None = None  # the one that the figures are shares of

    @property
    def detail(self) -> str:
        return f"{self.own}; others {self.others}"


def describe(trait: Trait) -> TraitText:
    variable = trait.variable
    name = variable.bare_name
    own, others = text.percent(trait.inside), text.percent(trait.outside)
    match trait.figure:
        case "equal":
            label = f"{name}: {variable.show(trait.value)}"
            return TraitText(variable.name, trait.effect, label, own, others, True, trait.value)
        case "median":
            own = f"median {variable.show_with_unit(trait.inside)}"
            others = variable.show(trait.outside)
        case "detected":
            own = f"detected in {own}"
        case "at least" | "at most":
            own = f"{trait.figure} {variable.show_with_unit(trait.value)} in {own}"
        case "above" | "below":
            own = f"{trait.figure} {variable.show(trait.value)} in {own}"
    word = (("early", "late") if variable.is_date else ("low", "high"))[trait.effect > 0]
    word = word if trait.is_extreme else f"fairly {word}"
    is_rank = bool(re.search(r"(?i)\brank", f"{variable.name} {variable.label}"))
    if is_rank:  # a high number is a low place
        word = "nearer last place" if trait.effect > 0 else "nearer first place"
    # A worded scale says it best in its own words, which hold for at least half of the cluster.
    is_worded = bool(variable.levels)
    if is_worded:
        is_end = trait.median == (len(variable.levels) - 1 if trait.effect > 0 else 0)
        beyond = "" if is_end else " or above" if trait.effect > 0 else " or below"
        word = variable.show(trait.median) + beyond
        if trait.figure != "median":
            word, own = f"{trait.figure} {variable.show(trait.value)}", text.percent(trait.inside)
    name_first = is_worded or is_rank or name.count(" ") > 2 or name.endswith(("?", "…"))
    label = f"{name}: {word}" if name_first else f"{word} {name}"
    return TraitText(variable.name, trait.effect, label, own, others, name_first)


def suggest_names(profiles: Profiles, clustering: Clustering) -> list[str]:
    """Name each cluster by one trait, or two if they are short; by more to tell two apart."""

    def ordinariness(trait: Trait) -> float:
        return -abs(trait.effect) * (1 if trait.is_extreme else _IN_BETWEEN)

    traits = [list(map(describe, sorted(own, key=ordinariness))) for own in profiles.traits]

    def name(i: int, length: int) -> str:
        joined = ", ".join(trait.label for trait in traits[i][:length]) or "nothing distinctive"
        if not (traits[i] and traits[i][0].is_level):
            joined = text.opening(joined)
        return "Outlier" if clustering.sizes[i] == 1 else joined

    lengths = [2 if len(name(i, 2)) <= NAME_LENGTH else 1 for i in range(len(traits))]
    for _ in range(N_TRAITS - 1):
        counts = Counter(name(i, n) for i, n in enumerate(lengths))
        lengths = [n + (counts[name(i, n)] > 1) for i, n in enumerate(lengths)]
    names = [name(i, n) for i, n in enumerate(lengths)]
    return [
        f"{words} ({letter(names[:i].count(words))})" if names.count(words) > 1 else words
        for i, words in enumerate(names)
    ]


def numbered(names: Iterable[str]) -> list[str]:
    """Return the names with the numbers that tie them to downloads and notes."""
    return [f"{number}. {name}" for number, name in enumerate(names, 1)]
