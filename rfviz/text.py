"""Numbers, lists and names as they are written."""

import re
from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np

_IRREGULAR = {"people": "person", "children": "child", "men": "man", "mice": "mouse"}
_SINGULARS = _IRREGULAR | {"species": "species", "ies": "y", "sses": "ss", "ches": "ch", "xes": "x"}


def count(number: int, noun: str, plural: str | None = None) -> str:
    """Return a number with its noun: `1 row`, `2,500 rows`."""
    return f"{number:,} {noun if number == 1 else plural or noun + 's'}"


def listing(items: Iterable[str], most: int = 6) -> str:
    """Return `a, b and c`, cut short with a count of the rest. Semicolons part `a, b; c`."""
    words = list(items)
    if len(words) > most:
        words = [*words[: most - 1], f"{len(words) - most + 1:,} more"]
    if len(words) < 2:
        return "".join(words)
    comma = "; " if any(", " in item for item in words) else ", "
    return f"{comma.join(words[:-1])} and {words[-1]}"


def opening(words: str) -> str:
    """Return the words with a capital first letter, and the others as they are."""
    return words[:1].upper() + words[1:]


def letters(name: str) -> str:
    """Return what is left of a name however a program has rewritten its spaces and signs."""
    return re.sub(r"[\W_]+", "", name).casefold()


def percent(share: float) -> str:
    """Write a share so that it never rounds to none or all unless it is."""
    if 0 < share < 0.001:
        return "under 0.1%"
    if 0.999 < share < 1:
        return "over 99.9%"
    return f"{share:.1%}" if 0 < share < 0.01 or 0.99 < share < 1 else f"{share:.0%}"


def number(value: float, thousands: str = ",") -> str:
    """Write four significant digits, or all the whole ones with `thousands` between them."""
    if 1_000 <= abs(value) < 1e15:
        return f"{value:{thousands}.0f}"
    if 1e-6 <= abs(value) < 1_000:
        return np.format_float_positional(value, precision=4, fractional=False, trim="-")
    return f"{value:.4g}"


def round_estimate(value: float, is_year: bool = False) -> float:
    """Round to three digits, which are plenty for an estimate, but keep all the whole ones."""
    return round(value, 0) if is_year or abs(value) >= 1_000 else float(f"{value:.3g}")


def rounded(value: float, is_year: bool = False) -> str:
    return f"{value:.0f}" if is_year else number(round_estimate(value))


def duration(seconds: float) -> str:
    """Write a length of time roughly, as suits an estimate."""
    if seconds >= 90:
        return count(round(seconds / 60), "minute")
    return count(5 * round(seconds / 5) if seconds > 15 else max(1, round(seconds)), "second")


@dataclass(frozen=True)
class Noun:
    """The word for a row."""

    many: str = "rows"

    @property
    def one(self) -> str:
        for plural, singular in _SINGULARS.items():
            if self.many.endswith(plural):
                return self.many.removesuffix(plural) + singular
        return self.many.removesuffix("s")

    def count(self, number: int) -> str:
        return count(number, self.one, self.many)
