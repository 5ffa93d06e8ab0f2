"""Columns that file the rows, and measure nothing: who, when, where and how they were collected.

The patterns match a name's lower-case words, joined by spaces.
"""

import re
from collections.abc import Sequence

import numpy as np

from rfviz.table.meanings.account import Account
from rfviz.table.reading.flags import holds_flags
from rfviz.table.reading.grid import matching
from rfviz.table.reading.kinds import is_prose
from rfviz.table.reading.names import name_phrase
from rfviz.table.reasons import Cause
from rfviz.table.redundancy import has_many_levels
from rfviz.table.table import Column

FEW_LEVELS = 12

_ENTITY = (
    r"(sample|subject|patient|participant|resp(ondent)?|case|record|row|obs(ervation)?|person"
    r"|cust(omer)?|client|user|account|order|employee|student|household|hh|well|site|station)"
)
_ID = re.compile(
    rf"\b(id|uu?id|guid|identifier)( \d+)?$|^id( \D+)?$|^{_ENTITY} ?(id|no|nr|key|code)$"
)
_MAYBE_ID = re.compile(
    rf"(\b(no|nr|num|number|code|key|serial)|#)$|^({_ENTITY}|index|idx|seqn?|s n|unnamed \d+)$"
)
_NAME = re.compile(rf"\b({_ENTITY}|name|bore ?(hole)?|location|address|e ?mail)\b")
_CODE = re.compile(r"code\b|\b(zip|plz|fips|huc|geoid)\b|phone( number)?$| cd$")
_OUTCOME = re.compile(
    r"((is|has|true|known) )?(churn(ed)?|attrition|outcome|target|(class )?label|diagnosis|survived"
    r"|cluster)( (flag|label|[a-z]))?"
)
_NUMBERED = r"( (id|no|number|code|name))?"
_BATCH = re.compile(rf"((\w+ )?(batch|plate)|lot|run){_NUMBERED}")
_RECORD = re.compile(
    rf"(run|injection) order|(lab(oratory)?|instrument|operator|analyst|interviewer){_NUMBERED}"
)
_PLACE = re.compile(
    rf"(\w+ )?(city|town|country|state|region|district|site|station|hospital|clinic){_NUMBERED}"
)
_LATITUDE = re.compile(r"\blat(itu\w+)?\b")
_LONGITUDE = re.compile(r"\b(lon|lng|longitu[dt]e?)\b")
_LONG = re.compile(rf"{_LONGITUDE.pattern}|^(dec )?long\b|\blong$")  # only beside a latitude
_AXIS = r"([xyz]|east|north|gps|map|grid)"
_COORDINATE = r"coord(inate)?s?"
_PROJECTED = re.compile(
    r"\b(easting|northing|utm\w?|rechtswert|hochwert)\b"
    rf"|\b({_AXIS} ?{_COORDINATE}|{_COORDINATE} ?[xyz])\b|^{_COORDINATE}( [en12])?$"
)
_CLOCK = re.compile(r"\d\d?[:.]\d\d([:.]\d\d(\.\d+)?)?( ?[AP]M)?")
_FOOTNOTE = re.compile(r"([a-z]{1,2}|\*+)(, ?([a-z]{1,2}|\*+))*")
_WEIGHT = r"(weights?|wt|wgt|wght)"
_NAMED_WEIGHT = re.compile(
    rf"\b(survey|sampling|design|raking|raked|post ?strat\w*|replicate|fnl|p) ?{_WEIGHT}\b"
)
_MAYBE_WEIGHT = re.compile(
    rf"^((final|sample|person|household|hh|case|pop\w*) ?)?{_WEIGHT}( ?(final|w|wave))?( \d+)?$"
)
_SURE_FROM = 30  # rows: fewer can count up by chance, as sorted ages do
_COUNTING = 0.7  # of the steps from one row to the next are +1
_DENSE = 1.5  # the range of distinct whole numbers, over their count
_FEW_CODES = 7  # so few small ones are more likely a category, such as 1 and 2 for sex
_LONG_CODE = 10_000_000  # eight digits
_SERIALS = (32_874, 49_310)  # a spreadsheet's numbers for the days from 1990 to 2034


def by_values(column: Column, name: str, *, is_first: bool) -> Account | None:
    """Return the account of a column whose cells show that it only files the rows."""
    if column.kind == "date":
        return Account("date", "dates")
    is_varied = len(column.levels) > FEW_LEVELS or column.kind == "text"
    if is_varied and column.levels and all(map(_CLOCK.fullmatch, column.levels)):
        return Account("date", "times of day", Cause.TIME_OF_DAY)
    if found := _identifier(column, name, is_first):
        return found
    if column.kind == "text":
        cause = Cause.FREE_TEXT if is_prose(column.levels) else Cause.RARELY_SHARED
        return Account("text", cause.template, cause)
    if _holds_footnotes(column, name) or (
        holds_flags(column) and not {"<", "U"}.isdisjoint(column.levels)
    ):
        return Account("record", "marks on the values beside it", Cause.FLAGS)
    if not len(values := _whole_numbers(column)):
        return None
    if _is_serial(values):
        return Account("identifier", "whole numbers that count the rows", Cause.SERIAL)
    if values.min() < _LONG_CODE:
        return None
    # The digits of a code are fields, so its values lie in tight clumps, far apart.
    steps = np.diff(np.log(np.unique(values)))
    is_clumped = len(steps) > 1 and np.median(steps) < steps.mean() / 20
    is_dialled = matching(column.cells[:_SURE_FROM], r"^'?\+").any()
    return (
        Account("code", "long numbers, such as phones have") if is_clumped or is_dialled else None
    )


def _holds_footnotes(column: Column, name: str) -> bool:
    if not (column.levels and re.search(r"^column \d+$|\b(flag|(foot)?note)s?\b", name)):
        return False
    marks = np.array([bool(_FOOTNOTE.fullmatch(level)) for level in column.levels])
    return bool(column.missing.mean() > 0.3 and marks[column.observed.astype(int)].mean() > 0.7)


def _identifier(column: Column, name: str, is_first: bool) -> Account | None:
    values = _whole_numbers(column)
    if column.part == "annotation" or not (len(values) or column.levels or column.is_key):
        return None
    # A short run from elsewhere than 0 or 1 may be ages or years in order.
    may_count = len(values) >= 8 and (values[0] in (0, 1) or (is_first and len(values) > 100))
    if may_count and (np.diff(values) == 1).all():
        return Account("identifier", "counts up by one", Cause.ROW_NUMBER)
    # Measurements so large would not all have the same number of digits.
    is_issued = is_first and len(values) > 100 and values.min() >= 1e5 and _is_fixed_width(values)
    named = bool(_ID.search(name)) or column.is_key
    maybe = _MAYBE_ID.search(name) and (is_first or column.levels or len(name) < 8)
    if not (named or maybe or is_issued or column.kind == "text"):
        return None
    distinct = len(column.levels) or len(np.unique(column.observed))
    if distinct > (0.8 if named or column.levels else 0.98) * len(column.observed):
        is_written = column.levels and (is_prose(column.levels) or column.missing.mean() > 0.2)
        is_text = not named and (is_written or name.endswith("address"))
        return None if is_text else Account("identifier", Cause.ALL_DIFFERENT.template)
    if column.is_key:
        return Account("identifier", Cause.SAMPLE_KEY.template, Cause.SAMPLE_KEY)
    is_shared = named and (not column.levels or distinct > 20)
    return Account("identifier", Cause.SHARED_ID.template, Cause.SHARED_ID) if is_shared else None


def _whole_numbers(column: Column) -> np.ndarray:
    """Return the column's values if they are all whole and it has no unit, or else none."""
    if not column.may_be_whole or column.unit or column.part == "result" or column.censored.any():
        return column.values[:0]
    values = column.observed
    return values if (np.abs(values) < 1e30).all() and not (values % 1).any() else values[:0]


def _is_fixed_width(values: np.ndarray) -> bool:
    return bool(np.ptp(np.log10(np.abs(values).clip(1)).astype(int)) == 0)


def _is_serial(values: np.ndarray) -> bool:
    """Return whether the values count rows, even with some absent, re-sorted or restarting."""
    steps = np.diff(values)
    is_long = len(values) >= _SURE_FROM
    if len(values) < 8 or np.ptp(values) <= _FEW_CODES or not (is_long or values[0] in (0, 1)):
        return False
    is_dense = np.ptp(values) <= _DENSE * len(values)
    is_shuffled = is_dense and len(np.unique(values)) >= 0.98 * len(values)
    # Sorted by a measurement, a table has ties or uneven steps.
    has_gaps = (steps > 0).all() and np.median(steps) <= 3
    return bool((steps == 1).mean() >= _COUNTING or (is_long and (is_shuffled or has_gaps)))


def by_name(column: Column, name: str) -> Account | None:
    """Return the account that a column's name gives it, if its values fit the name."""
    whole = _whole_numbers(column)
    if column.part == "paradata":
        return Account("record", "a column that the tool adds")
    if column.kind == "number" and (found := _named_number(column, name)):
        return found
    if not (column.levels or len(whole)):
        return None
    n_distinct = len(column.levels) or len(np.unique(whole))
    is_code = len(whole) and whole.max() >= (10 if _is_fixed_width(whole) else 1_000)
    are_digits = len(column.levels) > _FEW_CODES and all(
        re.search(r"\d\d", x) for x in column.levels[:50]
    )
    if re.search(r"\bdate\b", name) and (are_digits or (len(whole) and whole.min() > 1e4)):
        return Account("date", "by its name and its digits")
    if re.search(r"\brank(ing)?\b", name) and len(whole) and n_distinct > 2 * FEW_LEVELS:
        return Account("code", "by its name", Cause.RANK)
    if _CODE.search(name) and (is_code or are_digits):
        return Account("code", "by its name and its digits")
    if _OUTCOME.fullmatch(name) and (column.levels or n_distinct <= FEW_LEVELS):
        return Account("outcome", "by its name")
    if _BATCH.fullmatch(name) and 2 * n_distinct <= len(column.values):
        return Account("batch", "by its name")
    if _RECORD.fullmatch(name):
        return Account("record", "named for how the rows were collected", Cause.COLLECTION)
    is_place = _PLACE.fullmatch(name) and len(column.levels) > 2 and not column.ordered
    return Account("place", "by its name") if is_place else None


def _named_number(column: Column, name: str) -> Account | None:
    values = column.values[np.isfinite(column.values)]
    if not len(values) or column.unit:
        return None
    if re.search(r"\b(timestamp|epoch|date|time)\b", name) and values.min() > 1e8:
        return Account("date", "seconds since 1970", Cause.TIMESTAMP)
    if name == "year" and 1_800 < values.min() <= values.max() < 2_100:
        return Account("date", "years", Cause.YEAR)
    # Survey weights are scaled to average 1; body weights seldom do.
    scaled = _MAYBE_WEIGHT.search(name) and 0 <= values.min() <= values.max() < 100
    is_weight = _NAMED_WEIGHT.search(name) or (scaled and 0.85 < values.mean() < 1.15)
    return Account("weight", "by its name") if is_weight else None


def by_levels(column: Column) -> Account | None:
    """Return the account of a category with too many levels for a cluster to be told by them."""
    evidence = f"{len(column.levels):,} different values"
    return Account("category", evidence, Cause.MANY_LEVELS) if has_many_levels(column) else None


def possibly(column: Column, name: str, own: Account) -> Account | None:
    """Return what else numbers may be, where neither they nor their name can settle it."""
    if _OUTCOME.fullmatch(name) and not column.unit:
        return Account("outcome", "by its name", Cause.MAYBE_OUTCOME)
    values = np.unique(_whole_numbers(column))
    if len(values) <= _FEW_CODES or own.meaning == "amount":
        return None
    if _SERIALS[0] <= values[0] and values[-1] <= _SERIALS[1]:
        return Account("date", "numbers that a spreadsheet gives to days", Cause.IN_DOUBT)
    return Account("code", "by its name") if _CODE.search(name) else None


def coordinates(columns: Sequence[Column]) -> dict[str, Account]:
    """Return the coordinates. Names mislead (x, long, lat for latency), so values must fit too."""
    numbers = [c for c in columns if c.kind == "number" and not c.missing.all()]
    words = {column.name: name_phrase(column.name) for column in numbers}
    names = {c.name for c in numbers if _PROJECTED.search(words[c.name])}
    latitudes = [c for c in numbers if _LATITUDE.search(words[c.name])]
    longitude = _LONG if latitudes else _LONGITUDE
    longitudes = [c for c in numbers if longitude.search(words[c.name])]
    names |= {c.name for c in longitudes if (abs(c.observed) <= 360).mean() > 0.5}
    likely = [c for c in latitudes if longitudes or "latitu" in words[c.name]]
    names |= {c.name for c in likely if (abs(c.observed) <= 90).mean() > 0.5}
    if names:  # the same place again, in degrees, minutes and seconds run together
        names |= {c.name for c in (*latitudes, *longitudes) if np.median(abs(c.observed)) > 1e4}
    # Metres on a map grid are large numbers that vary little.
    axes = [c for c in numbers if words[c.name] in ("x", "y", "x m", "y m", "east", "north")]
    if len(axes) == 2 and all(
        abs(c.observed).min() > max(1e4, abs(c.observed).max() / 3) for c in axes
    ):
        names |= {c.name for c in axes}
    return dict.fromkeys(names, Account("place", "a coordinate", Cause.COORDINATE))


def may_name_rows(column: Column) -> bool:
    """Return whether a value could point to one sample, site or person, whatever the role."""
    words = name_phrase(column.name)
    named = _ID.search(words) or _MAYBE_ID.search(words) or _NAME.search(words)
    return bool(named or column.is_key or len(np.unique(column.observed)) > FEW_LEVELS)
