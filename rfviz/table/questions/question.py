"""A question, its answers and its picture."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from rfviz import text

N_BARS = 16


@dataclass(frozen=True)
class Answer:
    label: str
    settings: Mapping[str, Any] = field(default_factory=dict)  # a mapping adds to what is set
    reading: Mapping[str, Any] = field(default_factory=dict)  # likewise, of the `ReadOptions`

    @staticmethod
    def added(changes: Mapping[str, Any], present: object) -> dict[str, Any]:
        """Return the changes, with the choices by column and the codes that are `present`."""
        added = dict(changes)
        for name, value in changes.items():
            if isinstance(value, Mapping):
                added[name] = {**getattr(present, name), **value}
            elif name == "missing_codes":
                added[name] = (*getattr(present, name), *value)
        return added


@dataclass(frozen=True)
class Picture:
    """Bars, with a word under each or under the two ends; or else a few cells."""

    title: str
    heights: Sequence[float] = ()
    words: Sequence[str] = ()


@dataclass(frozen=True)
class Question:
    asks: str
    meanwhile: str  # what holds until it is answered
    answers: Sequence[Answer]  # the first changes that
    picture: Picture
    otherwise: str = ""  # where on the page another answer can be given

    @property
    def words(self) -> str:
        return f"{self.asks} Until that is answered, {self.meanwhile}."


def histogram(
    title: str, values: np.ndarray, show: Callable[[float], str] = text.number
) -> Picture:
    """Return the values' distribution. The heights are roots, so that a few strays still show."""
    finite = values[np.isfinite(values)]
    low, high = float(finite.min()), float(finite.max())
    is_short = high - low < N_BARS and not (finite % 1).any()
    n_bars = int(high - low) + 1 if is_short else N_BARS
    shares = (finite / 2 - low / 2) / (high / 2 - low / 2 or 1)  # halved, so the range is finite
    counts = np.bincount((shares * n_bars).astype(int).clip(0, n_bars - 1))
    return Picture(title, np.sqrt(counts).tolist(), [show(low), show(high)])
