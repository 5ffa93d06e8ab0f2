"""Dates in the usual spellings or as spreadsheet serials, and durations such as 25:30:00."""

import math
import re
from dataclasses import dataclass
from datetime import date
from functools import lru_cache
from itertools import compress

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from rfviz.table.reading.grid import as_mask, factorize, matching
from rfviz.table.reading.names import name_phrase
from rfviz.table.reading.numbers import Numbers
from rfviz.table.reading.remarks import Remarks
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
_DATE_AND_TIME = (
    r"(?i)^(?P<day>.+?)(?:(?:T|,? +|:)(?P<hour>\d\d?):(?P<minute>[0-5]\d)"
    r"(?::(?P<second>[0-6]\d(?:\.\d+)?))?"
    "[ \u202f]?"
    r"(?P<half>[ap]m)?"
    r" ?(?:Z|UTC|[A-Z]{2,3}T)?(?:(?P<zone_h>[-+]\d\d??):?(?P<zone_m>\d\d)?)?)?$"
)
_FILLER = re.compile(r"^(mon|tue|wed|thu|fri|sat|sun)[a-z]*,? |(?<=\d)(st|nd|rd|th)\b| de(?= )")
_NO_DAY = (np.nan, np.nan)

_DURATION = (
    r"^(?P<minus>-)?(?:(?P<d>\d+) days?,? )?(?P<h>\d+):(?P<m>[0-5]\d)"
    r"(?::(?P<s>[0-5]\d(?:\.\d+)?))?$"
)
# Under a clock's format, a spreadsheet takes a day or more for a date at the start of its calendar.
_OVERRUN = r"^1900-0[12]-\d\d( |$)"
_NAMED_LENGTH = re.compile(
    r"\b(dur(ation|ée|ación)?|dauer|elapsed|length|spent|taken|wait(ing)?|delay|lap|sleep|hours"
    r"|(run|hold|talk|handle|response|lead|cycle|down|up|total) ?time|time (to|in|on))\b"
)
_NAMED_MOMENT = re.compile(
    r"\b(start|end|begin|stop|arrival|departure|clock|uhrzeit|of day|at)\b|^(sampl\w+ )?time$"
)
_EARLIEST_USUAL_TIME = 6  # hours: times of day mostly fall later, and lengths are mostly shorter
_LEAST_SHARE = 0.8  # of the filled cells, for a column of durations


@dataclass(frozen=True, eq=False)
class Dates:
    """A column's days since 1970, read both ways. NaN where that reading is impossible."""

    day_first: np.ndarray
    month_first: np.ndarray
    with_points: bool  # as in 03.01.2024, which has the day first unless something says otherwise

    def shown_orders(self) -> set[bool]:
        """Return a set with True if a cell can only be day first, and False if only month first."""
        only = np.isnan(self.day_first) != np.isnan(self.month_first)
        return set(np.unique(np.isnan(self.month_first[only])).tolist())

    @property
    def ambiguous(self) -> np.ndarray:
        return np.abs(self.day_first - self.month_first) > 0

    def resolve(self, day_first: bool) -> np.ndarray:
        first, second = (self.day_first, self.month_first)[:: 1 if day_first else -1]
        return np.where(np.isnan(first), second, first)


def is_date(text: str) -> bool:
    clock = re.match(_DATE_AND_TIME, text) if 6 <= len(text) <= 50 else None
    return clock is not None and any(map(math.isfinite, _parse_day(clock["day"])))


@lru_cache(maxsize=4096)
def _parse_day(text: str) -> tuple[float, float]:
    """Return the days since 1970, read day first and month first."""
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
        parsed = date(century + int(year), month, int(day))
    except ValueError:
        return np.nan
    return (parsed - _EPOCH).days if parsed.year >= 1500 else np.nan


def parse_dates(texts: pa.Array, numbers: np.ndarray) -> Dates:
    """Read trimmed cells as dates. `numbers` are the cells that are numbers, NaN elsewhere."""
    parts = pc.extract_regex(texts, _DATE_AND_TIME)
    hour, minute, second, zone_hour, zone_minute = (
        _group_numbers(parts, name) for name in ("hour", "minute", "second", "zone_h", "zone_m")
    )
    codes, spellings = factorize(pc.struct_field(parts, "day").fill_null(""))
    days = np.array(list(map(_parse_day, spellings))).reshape(-1, 2)
    half = pc.utf8_lower(pc.struct_field(parts, "half"))
    pm = as_mask(pc.equal(half, "pm"))
    hours = np.where(pm | as_mask(pc.equal(half, "am")), hour % 12 + 12 * pm, hour) - zone_hour
    minutes = minute - np.copysign(zone_minute, zone_hour)
    micros = np.rint((hours * 3600 + minutes * 60 + second) * 1e6)
    both = (days[codes].T * MICROS_PER_DAY + micros) / MICROS_PER_DAY
    day_first, month_first = np.where(np.isnan(numbers), both, _days_of_numbers(numbers))
    ambiguous = compress(spellings, np.abs(days[:, 0] - days[:, 1]) > 0)
    return Dates(day_first, month_first, {"." in text for text in ambiguous} == {True})


def _group_numbers(matches: pa.Array, group: str) -> np.ndarray:
    """Return the numbers that a group of a regular expression caught, and 0 where it is empty."""
    digits = pc.struct_field(matches, group).fill_null("")
    return pc.if_else(pc.equal(digits, ""), "0", digits).cast(pa.float64()).to_numpy()


def _days_of_numbers(numbers: np.ndarray) -> np.ndarray:
    """Return the days since 1970 of spreadsheet serials from 1908 to 2099, and of 20240131."""
    serials = np.where((numbers > 3000) & (numbers < 73051), numbers, np.nan)
    days = np.rint((serials - _SERIAL_OF_EPOCH) * 86400) / 86400
    compact = (numbers > 19e6) & (numbers < 21e6) & (numbers == np.floor(numbers))
    distinct, positions = np.unique(numbers[compact].astype(int), return_inverse=True)
    parsed = [_day(text[:4], int(text[4:6]), text[6:]) for text in map(str, distinct.tolist())]
    days[compact] = np.array(parsed)[positions]
    return days


def numbers_are_dates(name: str, numbers: np.ndarray) -> bool:
    """Return whether a column is named like a date, and nearly all its numbers can be one."""
    if not _DATE_NAME.search(name_phrase(name)):
        return False
    known = numbers[~np.isnan(numbers)]
    days = _days_of_numbers(known)
    # Small serials are more often amounts than days before 1950.
    return bool(len(known) and np.isnan(days).mean() < 0.05 and (known > 18000).mean() > 0.5)


def clock_text(seconds: float) -> str:
    minutes, rest = divmod(round(abs(seconds), 6), 60)
    digits = f"{rest:09.6f}".rstrip("0").removesuffix(".")
    return f"{'-' if seconds < 0 else ''}{minutes // 60:.0f}:{minutes % 60:02.0f}:{digits}"


def read_as_hours(
    name: str, texts: pa.Array, numbers: Numbers, wanted: bool, remarks: Remarks
) -> bool:
    """Put durations into `numbers` as hours, and return whether the cells were durations.

    A column that is `wanted` as numbers needs no other sign that they are not times of day.
    """
    filled = ~numbers.missing
    # A look at a few cells spares most columns the full parse.
    if not any(":" in (texts[row].as_py() or "") for row in np.flatnonzero(filled)[:3].tolist()):
        return False
    parts = pc.extract_regex(texts, _DURATION)
    clocks = as_mask(parts.is_valid())
    overrun = matching(texts, _OVERRUN)
    read = (clocks | overrun) & filled
    if not clocks.any() or read.sum() < _LEAST_SHARE * filled.sum():
        return False

    def has(part: str) -> np.ndarray:
        return as_mask(pc.not_equal(pc.struct_field(parts, part), ""))

    day, hour, minute, second = (_group_numbers(parts, name) for name in "dhms")
    seconds = (((24 * day + hour) * 60 + minute) * 60 + second) * np.where(has("minus"), -1, 1)
    moments = np.array(texts.filter(overrun).to_pylist(), dtype="datetime64[us]")
    seconds[overrun] = (moments - np.datetime64("1899-12-31")) / np.timedelta64(1, "s")
    hours = seconds[read] / 3_600
    to_the_second = has("s").any()

    words = name_phrase(name)
    declared = wanted or numbers.readable[read].any() or has("d").any()
    past_a_day = hours.max() >= 24 or hours.min() < 0
    early = np.median(hours) < _EARLIEST_USUAL_TIME and not _NAMED_MOMENT.search(words)
    # Without seconds, 1:20 could as well be a dilution or a score.
    if not (declared or _NAMED_LENGTH.search(words) or (to_the_second and (past_a_day or early))):
        return False
    numbers.values[read] = hours
    remarks.note("Lengths of time were read as hours in {}.", name)
    if not to_the_second:
        remarks.doubt(
            "A time such as 12:30 was read as hours and minutes in {}. If it is minutes and "
            "seconds, the numbers are minutes.",
            name,
        )
    return True
