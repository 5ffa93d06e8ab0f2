"""The levels of a category or text column."""

import re
import unicodedata
from collections.abc import Callable, Collection, Sequence

import numpy as np
import pyarrow as pa

from rfviz.errors import InputError
from rfviz.table.reading.missing import GAP_WORDS
from rfviz.table.reading.remarks import Remarks, quoted
from rfviz.text import listing

_MOST_SORTED_NATURALLY = 50_000
_TYPED = str.maketrans("‘’“”–—", "''\"\"--")


def level_key(text: str) -> str:
    """What is left of a level without its case, spacing, typography and final full stop."""
    key = " ".join(unicodedata.normalize("NFKC", text).casefold().translate(_TYPED).split())
    return key.removesuffix(".") or key


def level_finder(levels: Collection[str]) -> Callable[[str], str | None]:
    """Finds the level that a text spells exactly, or else the only one that it spells loosely."""
    exact, loose = set(levels), dict[str, str | None]()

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
    """Sorts numbers by value, and "site 2" before "site 10"."""
    number = float(text) if re.fullmatch(r"-?[0-9]+(\.[0-9]+)?", text) else np.inf
    return number, [re.sub(r"[0-9]+", lambda digits: digits[0].zfill(20), text.casefold()), text]


def encode(texts: pa.Array, gaps: np.ndarray) -> tuple[np.ndarray, list[str]]:
    """Each row's position in the list of distinct texts, or -1 for a gap."""
    encoded = texts.filter(~gaps).dictionary_encode()
    codes = np.full(len(texts), -1)
    codes[~gaps] = encoded.indices.to_numpy()
    return codes, encoded.dictionary.to_pylist()


def recode(codes: np.ndarray, old: Sequence[str | None], new: Sequence[str]) -> np.ndarray:
    """Positions in `old` as positions in `new`; -1 for the levels that `new` lacks."""
    position: dict[str | None, int] = {level: i for i, level in enumerate(new)}
    return np.array([*(position.get(level, -1) for level in old), -1])[codes]


def gap_words(levels: list[str], na_is_a_gap_elsewhere: bool) -> set[str]:
    """The levels that stand for a gap, given the company they keep."""
    words = set(GAP_WORDS.intersection(levels))
    if "-" in words and "+" in levels:
        words.remove("-")
    if "NA" in words and not na_is_a_gap_elsewhere:
        others = [level for level in levels if level not in words]
        codes = all(re.fullmatch("[A-Z]{2,5}", level) for level in others)
        if codes and len(others) >= 2 and not {"YES", "TRUE", "MALE"} & set(others):
            words.remove("NA")  # Namibia, North America
    return words


def usual_spellings(codes: np.ndarray, levels: list[str], apart: Sequence[str]) -> list[str]:
    """For each level, its commonest spelling. Those in `apart` stay as they are."""
    counts = np.bincount(codes[codes >= 0], minlength=len(levels))
    keys = [level_key(level) for level in levels]
    usual: dict[str, str] = {level_key(level): level for level in apart}
    for i in np.argsort(-counts, kind="stable"):
        usual.setdefault(keys[i], " ".join(unicodedata.normalize("NFC", levels[i]).split()))
    kept = set(apart)
    return [level if level in kept else usual[key] for level, key in zip(levels, keys, strict=True)]


def sort_levels(levels: Sequence[str], declared: Sequence[str] = ()) -> list[str]:
    """The distinct levels: those in `declared` in its order, then the rest in natural order."""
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
    for level in order:
        if level not in levels:
            remarks.doubt(
                "An order names levels that do not occur: {}.", f"{quoted(level)} in {name}"
            )
    for level in levels:
        if level not in order:
            remarks.doubt(
                "Levels that an order leaves out come last: {}.", f"{quoted(level)} in {name}"
            )
