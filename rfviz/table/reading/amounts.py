"""Amounts that are put in words, such as “80+”, “under 2 years”, “3-5” and “none”."""

import re
from typing import NamedTuple

import numpy as np
import pyarrow as pa

from rfviz.table.reading.names import level_key
from rfviz.table.reading.numbers import MULTIPLES, Numbers, parse_cell
from rfviz.table.reading.units import is_unit
from rfviz.table.table import ABOVE, BELOW

_STRAYS = 0.01  # numbers for each worded cell; so few are slips among bands
_MOST_WORDINGS = 500  # with more, the cells are names or prose
_HIGHEST_START = 5  # a count that starts above this does not run down to "none"
_AMOUNT = r"[$€£]? ?(\d[\d,]*(?:\.\d+)?)( ?k\b|m\b)? ?[%€]?"
_UNIT = r"((?: ?[a-z]+){0,2}?)"
_RANGE = re.compile(
    rf"(?:aged? |between |from )?{_AMOUNT}{_UNIT}"
    rf" ?(?:-|to|and) ?(?:under |less than )?{_AMOUNT}{_UNIT}"
)
_UNDER = re.compile(rf"(?:<|under|below|(?:less|fewer|younger) than) ?{_AMOUNT}{_UNIT}")
_AT_MOST = re.compile(
    rf"(?:<=|≤|up to|at most) ?{_AMOUNT}{_UNIT}"
    rf"|{_AMOUNT}{_UNIT} (?:or|and) (?:less|fewer|under|below|younger)"
)
_OVER = re.compile(
    rf"(?:>=?|≥|over|above|at least|(?:more|older|greater) than) ?{_AMOUNT}{_UNIT}"
    rf"|{_AMOUNT}{_UNIT} ?(?:\+|plus|(?:or|and) (?:more|over|above|older|up)){_UNIT}"
)
_POINT = re.compile(rf"(?:(?:~|≈|about|around|approx\w*\.?|ca?\.) ?)?{_AMOUNT}{_UNIT}")


class Interval(NamedTuple):
    """The least and the most that a cell allows. An open end is infinite."""

    low: float
    high: float
    low_unit: str = ""
    high_unit: str = ""


def parse_interval(text: str) -> Interval | None:
    """Return the amounts that a cell stands for, or None if it is no amount."""
    key = level_key(text)
    if key in ("nil", "zero", "none"):
        return Interval(0, 0)
    for pattern in (_UNDER, _AT_MOST, _OVER, _RANGE, _POINT):
        if match := pattern.fullmatch(key):
            break
    else:
        return None
    parts = match.groups("")
    if pattern is _RANGE:
        high = _amount(*parts[3:5])
        low = _amount(parts[0], parts[1] or parts[4])
        low = low if low <= high else _amount(*parts[:2])  # 500-1k
        return Interval(low, high, (parts[2] or parts[5]).strip(), parts[5].strip())
    digits, multiple, *words = parts if parts[0] else parts[3:]
    end = _amount(digits, multiple)
    unit = "".join(words).strip()
    low = -np.inf if pattern in (_UNDER, _AT_MOST) else end
    return Interval(low, np.inf if pattern is _OVER else end, unit, unit)


def _amount(digits: str, multiple: str) -> float:
    """Return the number. A comma before three digits marks thousands, and otherwise decimals."""
    plain = re.sub(r",(?=(\d\d,)*\d{3}\b)", "", digits)
    return parse_cell(plain).value * MULTIPLES.get(multiple.strip(), 1)


def read_amounts(texts: pa.Array, numbers: Numbers) -> bool:
    """Put the worded amounts among `numbers` into it, and return whether there were any.

    An open end becomes a limit, and a range its middle.
    """
    rows = np.flatnonzero(numbers.unread)
    if not len(rows) or numbers.exact.sum() <= _STRAYS * len(rows):
        return False
    encoded = texts.take(rows).dictionary_encode()
    if len(encoded.dictionary) > _MOST_WORDINGS:
        return False
    positions = encoded.indices.to_numpy()
    for i, text in enumerate(encoded.dictionary.to_pylist()):
        span = parse_interval(text)
        if not (span and _fits(span, text, numbers)):
            continue
        saying = rows[positions == i]
        if span.high == np.inf:
            numbers.put(saying, span.low, ABOVE)
        elif span.low == -np.inf:  # "17 or younger" is under 18
            step = span.high.is_integer() and bool(_AT_MOST.fullmatch(level_key(text)))
            numbers.put(saying, span.high + step, BELOW)
        else:
            numbers.values[saying] = span.low / 2 + span.high / 2
            numbers.approximate[saying] = span.high > 0
        if is_unit(span.high_unit):
            numbers.add_unit(span.high_unit, saying)
    return bool(numbers.readable[rows].any())


def _fits(span: Interval, text: str, numbers: Numbers) -> bool:
    """Return whether a span is an amount here, unlike the grade 2b or the lot number 12-3456."""
    if span.low == span.high:
        return not text[0].isdecimal()
    if np.isinf([span.low, span.high]).any():
        return True
    inside = np.nanmin(numbers.values) / 2 <= span.high <= 2 * np.nanmax(numbers.values)
    return bool(span.low < span.high and span.low_unit == span.high_unit and inside)


def counts_from_none(numbers: Numbers) -> bool:
    """Return whether the numbers are counts that lack a 0, so that “None” would be theirs."""
    values = numbers.values[~np.isnan(numbers.values)]
    are_whole = len(values) and (values == np.floor(values)).all()
    return bool(are_whole and 0 < values.min() <= min(_HIGHEST_START, values.max() / 2))
