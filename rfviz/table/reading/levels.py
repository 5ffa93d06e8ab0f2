"""The levels of a category or text column."""

import re
from collections.abc import Callable, Collection, Sequence

import numpy as np

from rfviz.errors import InputError
from rfviz.table.reading.missing import MISSING_WORDS
from rfviz.table.reading.names import level_key, tidy_name
from rfviz.table.reading.remarks import Remarks, quoted
from rfviz.text import listing

_MOST_SORTED_NATURALLY = 50_000


def level_finder(levels: Collection[str]) -> Callable[[str], str | None]:
    """Return a look-up of the level that a text spells exactly, or of the only loose match."""
    exact = set(levels)
    loose: dict[str, str | None] = {}

    def find(text: str) -> str | None:
        if text in exact:
            return text
        if not loose:
            for level in exact:
                key = level_key(level)
                loose[key] = None if key in loose else level
        return loose.get(level_key(text))

    return find


def natural_key(text: str) -> tuple[float, list[str]]:
    """Return a key that sorts numbers by value, and "site 2" before "site 10"."""
    number = float(text) if re.fullmatch(r"-?[0-9]+(\.[0-9]+)?", text) else np.inf
    return number, [re.sub(r"[0-9]+", lambda digits: digits[0].zfill(20), text.casefold()), text]


def recode(codes: np.ndarray, old: Sequence[str], new: Sequence[str]) -> np.ndarray:
    """Turn positions in `old` into positions in `new`, or -1 for a level that `new` lacks."""
    position = {level: i for i, level in enumerate(new)}
    return np.array([*(position.get(level, -1) for level in old), -1])[codes]


def missing_words(levels: list[str], na_is_missing: bool) -> set[str]:
    """Return the levels that mean missing. `na_is_missing` says that NA does elsewhere."""
    words = set(MISSING_WORDS.intersection(levels))
    if "-" in words and "+" in levels:
        words.remove("-")
    if "NA" in words and not na_is_missing:
        others = [level for level in levels if level not in words]
        codes = all(re.fullmatch("[A-Z]{2,5}", level) for level in others)
        if codes and len(others) >= 2 and not {"YES", "TRUE", "MALE"} & set(others):
            words.remove("NA")  # Namibia, North America
    return words


def usual_spellings(codes: np.ndarray, levels: list[str], apart: Sequence[str]) -> list[str]:
    """Return the commonest spelling of each level. Those in `apart` stay as they are."""
    counts = np.bincount(codes[codes >= 0], minlength=len(levels))
    keys = [level_key(level) for level in levels]
    usual: dict[str, str] = {level_key(level): level for level in apart}
    for i in np.argsort(-counts, kind="stable"):
        usual.setdefault(keys[i], tidy_name(levels[i]))
    kept = set(apart)
    return [level if level in kept else usual[key] for level, key in zip(levels, keys, strict=True)]


def sort_levels(levels: Sequence[str], declared: Sequence[str] = ()) -> list[str]:
    """Return the distinct levels: those `declared` first, and then the rest in natural order."""
    present = dict.fromkeys(levels)
    first = dict.fromkeys(level for level in declared if level in present)
    rest = [level for level in present if level not in first]
    return [*first, *sorted(rest, key=natural_key if len(rest) <= _MOST_SORTED_NATURALLY else None)]


def check_order(name: str, order: Sequence[str], levels: list[str], remarks: Remarks) -> None:
    """Compare the order that the user gave with the levels there are."""
    if set(order).isdisjoint(levels):
        raise InputError(
            f"The order given for {quoted(name)} names none of its levels, which are "
            f"{listing([quoted(level) for level in levels], most=12)}."
        )
    if absent := [f"{quoted(level)} in {name}" for level in order if level not in levels]:
        remarks.doubt("An order names levels that do not occur: {}.", *absent)
    if unlisted := [f"{quoted(level)} in {name}" for level in levels if level not in order]:
        remarks.doubt("Levels that an order leaves out come last: {}.", *unlisted)
