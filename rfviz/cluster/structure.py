"""Are there groups at all, and how many?"""

from dataclasses import dataclass
from typing import Literal

Verdict = Literal["groups", "continuum", "none"]


@dataclass(frozen=True)
class Structure:
    verdict: Verdict | None  # None for a guided forest
    sentence: str
    evidence: str

    @property
    def caution(self) -> str:
        return "" if self.verdict == "groups" else self.sentence


@dataclass(frozen=True)
class Suggestion:
    k: int
    reason: str
    gaps: dict[int, float]
