"""Dates in the usual spellings, and as spreadsheet serial numbers."""

import math
import re
from dataclasses import dataclass
from datetime import date
from functools import lru_cache

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from rfviz.table.reading.grid import as_mask
from rfviz.table.table import MICROS_PER_DAY

_EPOCH = date(1970, 1, 1)
_SERIAL_OF_EPOCH = 25569
_DATE_NAME = re.compile(r"(?<!to )date\b|datum\b|\b(datetime|fecha|dato|dob|timestamp)\b|^data$")
# English, with the German, French, Spanish and Dutch names that differ.
_MONTHS = [
    re.compile(names)
    for names in (
        r"jan(uary?|uari|v|vier)?|ene(ro)?",
        r"feb(ruary?|ruari|rero)?|f[eé]v(r|rier)?",
        r"mar(ch|s|zo)?|märz?|mrz|mrt|maart",
        r"apr(il)?|avr(il)?|abr(il)?",
        r"ma[yi]o?|mei",
        r"jun[eio]{0,2}|juin",
        r"jul[yio]{0,2}|juil(let)?",
        r"aug(ust|ustus)?|ao[uû]t|ago(sto)?",
        r"sep(t|tember|tembre|tiembre)?",
        r"o[ck]t(ober|obre|ubre)?",
        r"nov(ember|embre|iembre)?",
        r"d[eé][cz](ember|embre)?|dic(iembre)?",
    )
]
_CLOCK = (
    r"(?i)^(?P<day>.+?)(?:(?:T|,? +|:)(?P<hour>\d\d?):(?P<minute>[0-5]\d)"
    r"(?::(?P<second>[0-6]\d(?:\.\d+)?))?"
    "[ \u202f]?"
    r"(?P<half>[ap]m)?"
    r" ?(?:Z|UTC|[A-Z]{2,3}T)?(?:(?P<zone_hour>[-+]\d\d??):?(?P<zone_minute>\d\d)?)?)?$"
)
_FILLER = re.compile(r"^(mon|tue|wed|thu|fri|sat|sun)[a-z]*,? |(?<=\d)(st|nd|rd|th)\b| de(?= )")
_NO_DAY = (np.nan, np.nan)


@dataclass(frozen=True, eq=False)
class Dates:
    """A column's days since 1970, read both ways. NaN where that reading is impossible."""

    day_first: np.ndarray
    month_first: np.ndarray
    with_points: bool  # as in 03.01.2024, which has the day first unless something says otherwise

    def shown_orders(self) -> set[bool]:
        """True if some cell can only be day first; False if some can only be month first."""
        only = np.isnan(self.day_first) != np.isnan(self.month_first)
        return set(np.unique(np.isnan(self.month_first[only])).tolist())

    @property
    def ambiguous(self) -> np.ndarray:
        return np.abs(self.day_first - self.month_first) > 0

    def settle(self, day_first: bool) -> np.ndarray:
        first, second = (self.day_first, self.month_first)[:: 1 if day_first else -1]
        return np.where(np.isnan(first), second, first)


def is_date(text: str) -> bool:
    clock = re.match(_CLOCK, text) if 6 <= len(text) <= 50 else None
    return clock is not None and any(map(math.isfinite, _parse_day(clock["day"])))


@lru_cache(maxsize=4096)
def _parse_day(text: str) -> tuple[float, float]:
    """The day, read day first and month first."""
    text = _FILLER.sub("", text.lower())
    if not re.fullmatch(r"[^\W_]+([-/., ]+[^\W_]+){0,2}\.?", text):
        return _NO_DAY
    parts = re.findall(r"[0-9]+|[^\W\d]+", text)
    words = [part for part in parts if not part.isdecimal()]
    digits = [part for part in parts if part.isdecimal()]
    if words:
        month = next((i + 1 for i, name in enumerate(_MONTHS) if name.fullmatch(words[0])), 0)
        if len(digits) == 1 and len(digits[0]) == 4:
            digits.insert(0, "1")
        if len(words) > 1 or len(digits) != 2:
            return _NO_DAY
        day, year = digits[::-1] if len(digits[0]) == 4 else digits
        return (_day(year, month, day),) * 2
    if re.fullmatch(r"(19|20)\d\d-\d\d", text):
        digits.append("1")
    elif len(set(re.findall(r"[-/.,]", text))) != 1 or "," in text:
        return _NO_DAY
    if len(digits) != 3 or len(digits[1]) > 2:
        return _NO_DAY
    a, b, c = digits
    if len(a) == 4:
        return (_day(a, int(b), c),) * 2
    return _day(c, int(b), a), _day(c, int(a[:5]), b)


def _day(year: str, month: int, day: str) -> float:
    if len(year) not in (2, 4) or len(day) > 2:
        return np.nan
    century = 0 if len(year) == 4 else 2000 if int(year) < 50 else 1900
    try:
        found = date(century + int(year), month, int(day))
    except ValueError:
        return np.nan
    return (found - _EPOCH).days if found.year >= 1500 else np.nan


def parse_dates(texts: pa.Array, numbers: np.ndarray) -> Dates:
    """Read trimmed cells as dates. `numbers` are the cells that are numbers, NaN elsewhere."""
    parts = pc.extract_regex(texts, _CLOCK)

    def part(name: str) -> np.ndarray:
        digits = pc.struct_field(parts, name).fill_null("")
        return pc.if_else(pc.equal(digits, ""), "0", digits).cast(pa.float64()).to_numpy()

    encoded = pc.struct_field(parts, "day").fill_null("").dictionary_encode()
    days = np.array([_parse_day(text) for text in encoded.dictionary.to_pylist()]).reshape(-1, 2)
    half = pc.utf8_lower(pc.struct_field(parts, "half"))
    pm, am = as_mask(pc.equal(half, "pm")), as_mask(pc.equal(half, "am"))
    hours = np.where(am | pm, part("hour") % 12 + 12 * pm, part("hour")) - part("zone_hour")
    minutes = part("minute") - np.copysign(part("zone_minute"), part("zone_hour"))
    micros = np.rint((hours * 3600 + minutes * 60 + part("second")) * 1e6)
    both = (days[encoded.indices.to_numpy()].T * MICROS_PER_DAY + micros) / MICROS_PER_DAY
    day_first, month_first = np.where(np.isnan(numbers), both, _days_of_numbers(numbers))
    either = encoded.dictionary.filter(np.abs(days[:, 0] - days[:, 1]) > 0)
    return Dates(day_first, month_first, bool(pc.all(pc.match_substring(either, ".")).as_py()))


def _days_of_numbers(numbers: np.ndarray) -> np.ndarray:
    """Spreadsheet serials from 1908 to 2099, and numbers such as 20240131."""
    serials = np.where((numbers > 3000) & (numbers < 73051), numbers, np.nan)
    days = np.rint((serials - _SERIAL_OF_EPOCH) * 86400) / 86400
    compact = (numbers > 19e6) & (numbers < 21e6) & (numbers == np.floor(numbers))
    distinct, positions = np.unique(numbers[compact].astype(int), return_inverse=True)
    found = [_day(text[:4], int(text[4:6]), text[6:]) for text in map(str, distinct.tolist())]
    days[compact] = np.array(found)[positions]
    return days


def numbers_are_dates(name_words: list[str], numbers: np.ndarray) -> bool:
    """Whether a column of numbers is named like a date, and nearly all of them can be one."""
    if not _DATE_NAME.search(" ".join(name_words)):
        return False
    known = numbers[~np.isnan(numbers)]
    days = _days_of_numbers(known)
    # Small serials are more often amounts than days before 1950.
    return bool(len(known) and np.isnan(days).mean() < 0.05 and (known > 18000).mean() > 0.5)
