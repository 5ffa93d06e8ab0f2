"""Lengths of time that are written like a clock, such as 25:30:00."""

import re

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from rfviz.table.reading.draft import Draft, name_words
from rfviz.table.reading.grid import as_mask
from rfviz.table.reading.numbers import Numbers
from rfviz.table.reading.remarks import Remarks

UNIT = "h"
_CLOCK = (
    r"^(?P<minus>-)?(?:(?P<days>\d+) days?,? )?(?P<hours>\d+):(?P<minutes>[0-5]\d)"
    r"(?::(?P<seconds>[0-5]\d(?:\.\d+)?))?$"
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
_LEAST_SHARE = 0.8  # of the filled cells


def clock_text(seconds: float) -> str:
    minutes, rest = divmod(round(abs(seconds), 6), 60)
    digits = f"{rest:09.6f}".rstrip("0").removesuffix(".")
    return f"{'-' if seconds < 0 else ''}{minutes // 60:.0f}:{minutes % 60:02.0f}:{digits}"


def has_colons(draft: Draft, numbers: Numbers) -> bool:
    """A look at a few cells, to spare most columns the full parse."""
    rows = np.flatnonzero(~numbers.gaps)[:3].tolist()
    return any(":" in (draft.cells[row].as_py() or "") for row in rows)


def read_as_hours(
    name: str, texts: pa.Array, numbers: Numbers, wanted: bool, remarks: Remarks
) -> bool:
    """If the cells are lengths of time, or `wanted` as numbers, put their hours in `numbers`."""
    filled = ~numbers.gaps
    parts = pc.extract_regex(texts, _CLOCK)
    clocks, overrun = as_mask(parts.is_valid()), as_mask(pc.match_substring_regex(texts, _OVERRUN))
    read = (clocks | overrun) & filled
    if not clocks.any() or read.sum() < _LEAST_SHARE * filled.sum():
        return False

    def has(part: str) -> np.ndarray:
        return as_mask(pc.not_equal(pc.struct_field(parts, part), ""))

    def amount(part: str) -> np.ndarray:
        return (
            pc.if_else(has(part), pc.struct_field(parts, part), "0").cast(pa.float64()).to_numpy()
        )

    seconds = ((24 * amount("days") + amount("hours")) * 60 + amount("minutes")) * 60
    seconds = (seconds + amount("seconds")) * np.where(has("minus"), -1, 1)
    moments = np.array(texts.filter(overrun).to_pylist(), dtype="datetime64[us]")
    seconds[overrun] = (moments - np.datetime64("1899-12-31")) / np.timedelta64(1, "s")
    hours, to_the_second = seconds[read] / 3_600, has("seconds").any()

    words = " ".join(name_words(name))
    declared = wanted or numbers.readable[read].any() or has("days").any()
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
