"""Columns that mark the results in another column as non-detects."""

import re
import unicodedata
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from rfviz.table.reading.grid import factorize
from rfviz.table.reading.names import name_phrase, name_words
from rfviz.table.reading.numbers import parse_cell
from rfviz.table.reading.remarks import Remarks
from rfviz.table.table import ABOVE, BELOW, Column

_FLAG_NAME = re.compile(r"flag|qualifier|\bqual\b|detect|censor|remark|prefix|operator")
_BELOW = (
    r"<.*|(.*[,; ])?uj?\*?([,;] ?.*| \w{1,2})?|\*?no[nt][- ]?(detect|present).*"
    r"|(present )?below .*|detected not quantified|less than|lt"
)
_ABOVE = r">.*|(present )?above .*limit|greater than|gt"
_MOST_FLAGS = 200  # labs combine their codes, so there can be many


def flagged_sides(column: Column) -> np.ndarray:
    """Return BELOW or ABOVE where a flag says that the result is only a limit, and else 0."""
    name = name_phrase(column.name)
    below = _BELOW
    if re.search(r"non ?detect|censored", name):
        below += "|y|yes|true|1"
    elif re.search(r"\bdetect(ed)?\b", name):
        below += "|n|no|false|0"

    def side(flag: str) -> int:
        if re.fullmatch(_ABOVE, flag):
            return ABOVE
        return BELOW if re.fullmatch(below, flag) else parse_cell(flag).censored

    codes, flags = factorize(column.cells.fill_null(""))
    sides = [side(unicodedata.normalize("NFKC", flag).strip().lower()) for flag in flags]
    return np.array(sides, np.int8)[codes]


def holds_flags(column: Column) -> bool:
    if "<" not in column.levels and not _FLAG_NAME.search(name_phrase(column.name)):
        return False
    # A column of nothing but "U" or "ND" is read as numbers, of which none is known.
    words = column.kind == "category" or np.isnan(column.values).all()
    return bool(words and len(column.levels) <= _MOST_FLAGS and flagged_sides(column).any())


def with_flags_applied(columns: Sequence[Column], remarks: Remarks) -> list[Column]:
    """Apply each column of flags to the neighbour it is named after, or a "<" to the next."""
    columns = list(columns)
    n = len(columns)
    for i, flags in enumerate(columns):
        if not holds_flags(flags):
            continue
        beside = [j for j in (i - 1, i + 1) if 0 <= j < n and columns[j].kind == "number"]
        words = set(name_words(flags.name))
        named = [j for j in beside if words.intersection(name_words(columns[j].name)[:1])]
        following = [j for j in beside if j > i and "<" in flags.levels]
        for j in (named or following)[:1]:
            results = columns[j]
            censored = np.where(results.censored == 0, flagged_sides(flags), results.censored)
            columns[j] = replace(results, censored=censored)
            remarks.note("Non-detects were taken from a column of flags beside {}.", results.name)
    return columns
