"""What each column is good for, and why."""

import re
from dataclasses import dataclass

import numpy as np

from rfviz.table.options import Role
from rfviz.table.reading.flags import holds_flags
from rfviz.table.reading.kinds import is_prose
from rfviz.table.reading.names import name_phrase
from rfviz.table.reasons import Cause, Reason
from rfviz.table.redundancy import find_bands, find_nested, find_repeats, has_many_levels
from rfviz.table.table import BELOW, Column, Table

MOST_MISSING = 0.9
MOST_OUTCOME_LEVELS = 12

# These match a name's lower-case words, joined by spaces.
_ENTITY = (
    r"(sample|subject|patient|participant|resp(ondent)?|case|record|row|obs(ervation)?|person"
    r"|cust(omer)?|client|user|account|order|employee|student|household|hh|well|site|station)"
)
_ID = re.compile(rf"\b(id|uu?id|guid|identifier)( \d+)?$|^id\b|^{_ENTITY} ?(id|no|nr|key|code)$")
_MAYBE_ID = re.compile(
    rf"(\b(no|nr|num|number|code|key|serial)|#)$|^({_ENTITY}|index|seqn?|unnamed \d+)$"
)
_NAME = re.compile(rf"\b({_ENTITY}|name|bore ?(hole)?|location|address|e ?mail)\b")
_POSTCODE = re.compile(r"^(zip|(zip|post|postal) ?code|plz|fips|(tele)?phone( number)?)$")
_OUTCOME = re.compile(
    r"((is|has|true|known) )?(churn(ed)?|attrition|outcome|target|(class )?label|diagnosis|survived"
    r"|cluster)( (flag|label))?"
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
_WEIGHT = r"(weights?|wt|wgt|wght)"
_NAMED_WEIGHT = re.compile(
    rf"\b(survey|sampling|design|raking|raked|post ?strat\w*|replicate|fnl|p) ?{_WEIGHT}\b"
)
_MAYBE_WEIGHT = re.compile(
    rf"^((final|sample|person|household|hh|case|pop\w*) ?)?{_WEIGHT}( ?(final|w|wave))?( \d+)?$"
)
_SERIAL_NAME = re.compile(r"(s|sl|sr|ser|serial|seq|row|rec) ?(no|n|nr|num|number)|serial|idx")
_CODE_NAME = re.compile(r"(\b|geo|pin|area|bar)code\b|\b(cd|fips|huc|geoid|zip|postcode)\b")
_BATCH_NAME = re.compile(r"(\w+ )?batch( (id|no|number|code))?|plate (id|no)|(run|injection) order")
_SURE_FROM = 30  # rows: fewer can count up by chance, as sorted ages do
_COUNTING = 0.7  # of the steps from one row to the next are +1
_DENSE = 1.5  # the range of distinct whole numbers, over their count
_FEW_CODES = 7  # so few small ones are more likely a category, such as 1 and 2 for sex
_LONG_CODE = 10_000_000  # eight digits


@dataclass(frozen=True)
class SuggestedRole:
    role: Role
    reason: Reason


def _as(role: Role, cause: Cause) -> SuggestedRole:
    return SuggestedRole(role, Reason(cause))


# What the file's layout shows. The second kind may still be an ID, a date or a coordinate.
_BY_PART = {
    "list": _as("ignore", Cause.LIST),
    **dict.fromkeys(("option", "measurement", "derived"), _as("use", Cause.ORDINARY)),
}
_ABOUT_ROWS = {
    "annotation": _as("describe", Cause.ANNOTATION),
    "paradata": _as("describe", Cause.PARADATA),
}


def suggest_roles(table: Table) -> dict[str, SuggestedRole]:
    """Return a role for every column, by name. The first rule that applies decides."""
    words = {column.name: name_phrase(column.name) for column in table.columns}
    coordinates = _coordinates(table, words)
    roles = {}
    for position, column in enumerate(table.columns):
        name = words[column.name]
        roles[column.name] = (
            _uninformative(column)
            or _BY_PART.get(column.part)
            or _time_of_day(column)
            or _identifier(column, name, position)
            or (_as("describe", Cause.COORDINATE) if column.name in coordinates else None)
            or _context(column, name)
            or _ABOUT_ROWS.get(column.part)
            or _serial_or_code(column, name)
            or _outcome(column, name)
            or _as("use", Cause.ORDINARY)
        )
    used = [c for c in table.columns if c.part not in ("option", "derived")]  # those were chosen
    # A village described for its many levels still makes a hierarchy of its district.
    filing = (Cause.MANY_LEVELS, Cause.CODE)
    filed = [column for column in table.columns if roles[column.name].reason.cause in filing]
    for find, others in ((find_repeats, []), (find_nested, filed), (find_bands, [])):
        used = [column for column in used if roles[column.name].role == "use"]
        for name, reason in find(used + others).items():
            roles[name] = SuggestedRole("describe", reason)
    return roles


def _uninformative(column: Column) -> SuggestedRole | None:
    filled = ~column.missing
    if not filled.any():
        return _as("ignore", Cause.EMPTY)
    values = column.values[filled]
    censored = column.censored[filled]
    if (censored == BELOW).all():
        return _as("ignore", Cause.NEVER_DETECTED)
    if (censored == censored[0]).all() and not (values > np.fmin.reduce(values)).any():
        return _as("ignore", Cause.CONSTANT)
    if filled.mean() < 1 - MOST_MISSING:
        return SuggestedRole("ignore", Reason(Cause.MOSTLY_MISSING, float(column.missing.mean())))
    return None


def _time_of_day(column: Column) -> SuggestedRole | None:
    many = len(column.levels) > 12 or column.kind == "text"
    clock = many and column.levels and all(map(_CLOCK.fullmatch, column.levels))
    return _as("describe", Cause.TIME_OF_DAY) if clock else None


def _identifier(column: Column, name: str, position: int) -> SuggestedRole | None:
    if column.kind == "date" or column.censored.any() or column.part in ("annotation", "result"):
        return None
    values = column.observed
    is_number = column.kind == "number"
    named = bool(_ID.search(name)) or column.is_key
    if is_number and not column.is_key and (column.unit or (values != np.floor(values)).any()):
        return None
    # A short run from elsewhere than 0 or 1 may be ages or years in order.
    may_count = values[0] in (0, 1) or (position == 0 and len(values) > 100)
    if is_number and may_count and len(values) >= 8 and _counts_up(values):
        return _as("id", Cause.ROW_NUMBER)
    maybe = bool(_MAYBE_ID.search(name)) and (position < 2 or not is_number)
    if not (named or maybe or column.kind == "text"):
        return None
    distinct = len(np.unique(values)) if is_number else len(column.levels)
    if distinct > (0.98 if is_number and not named else 0.8) * len(values):
        prose = not is_number and not named and is_prose(column.levels)
        return None if prose else _as("id", Cause.ALL_DIFFERENT)
    if column.is_key:
        return _as("describe", Cause.SAMPLE_KEY)
    if named and (is_number or distinct > 20):
        return _as("describe", Cause.SHARED_ID)
    return None


def _counts_up(values: np.ndarray) -> bool:
    return np.array_equal(values, values[0] + np.arange(len(values)))


def _coordinates(table: Table, words: dict[str, str]) -> set[str]:
    """Return the coordinates. Names mislead (x, long, lat for latency), so values must fit too."""
    numbers = [c for c in table.columns if c.kind == "number" and not c.missing.all()]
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
    return names


def _context(column: Column, name: str) -> SuggestedRole | None:
    """Describe a column that says when, where or how a row was collected."""
    if column.kind == "date":
        return _as("describe", Cause.DATE)
    if column.kind == "text":
        prose = is_prose(column.levels)
        return _as("describe", Cause.FREE_TEXT if prose else Cause.RARELY_SHARED)
    if _POSTCODE.search(name):
        return _as("describe", Cause.CODE)
    if holds_flags(column) and not {"<", "U"}.isdisjoint(column.levels):
        return _as("describe", Cause.FLAGS)
    if column.kind == "category":
        return None
    values = column.values[np.isfinite(column.values)]
    if not len(values):
        return None
    if re.search(r"\b(timestamp|epoch|date|time)\b", name) and values.min() > 1e8:
        return _as("describe", Cause.TIMESTAMP)
    if column.unit:
        return None
    # Survey weights are scaled to average 1; body weights seldom do.
    scaled = _MAYBE_WEIGHT.search(name) and 0 <= values.min() <= values.max() < 100
    if _NAMED_WEIGHT.search(name) or (scaled and 0.85 < values.mean() < 1.15):
        return _as("describe", Cause.SURVEY_WEIGHT)
    return None


def _serial_or_code(column: Column, name: str) -> SuggestedRole | None:
    values = _whole_numbers(column)
    if values is not None and _is_serial(values, name):
        return _as("describe" if len(np.unique(values)) < len(values) else "id", Cause.SERIAL)
    if _BATCH_NAME.fullmatch(name):
        return _as("describe", Cause.BATCH)
    if _is_code(column, values, name):
        return _as("describe", Cause.CODE)
    return _as("describe", Cause.MANY_LEVELS) if has_many_levels(column) else None


def _whole_numbers(column: Column) -> np.ndarray | None:
    """Return the column's values, if they are all whole and it has no unit."""
    if not column.may_be_whole or column.unit or column.part:
        return None
    values = column.observed
    is_whole = (np.abs(values) < 2**53).all() and (values == np.floor(values)).all()
    return values if is_whole and not column.censored.any() else None


def _is_serial(values: np.ndarray, name: str) -> bool:
    """Return whether the values count rows, even with some absent, re-sorted or restarting."""
    named = bool(_SERIAL_NAME.fullmatch(name))
    if len(values) < 8 or not (named or len(values) >= _SURE_FROM or values[0] in (0, 1)):
        return False
    if (np.diff(values) == 1).mean() >= _COUNTING and np.ptp(values) > _FEW_CODES:
        return True
    if not named and (len(values) < _SURE_FROM or np.ptp(values) > _DENSE * len(values)):
        steps = np.diff(values)  # sorted by a measurement, a table has ties or uneven steps
        return bool(len(values) >= _SURE_FROM and (steps > 0).all() and np.median(steps) <= 3)
    return bool(len(np.unique(values)) >= (0.5 if named else 0.98) * len(values))


def _is_code(column: Column, values: np.ndarray | None, name: str) -> bool:
    if values is None:
        return bool(_CODE_NAME.search(name)) and len(column.levels) > _FEW_CODES
    if _CODE_NAME.search(name):
        return bool(values.max() >= 100 or len(np.unique(values)) > _FEW_CODES)
    if values.min() < _LONG_CODE or len(f"{values.min():.0f}") != len(f"{values.max():.0f}"):
        return False
    # The digits of a code are fields, so its values lie in tight clumps, far apart.
    steps = np.diff(np.unique(values))
    return len(steps) > 1 and bool(np.median(steps) < steps.mean() / 20)


def _outcome(column: Column, name: str) -> SuggestedRole | None:
    """Describe an outcome, since clusters formed on it would differ in it whatever else holds."""
    named = _OUTCOME.fullmatch(name) and not column.unit
    is_outcome = named and len(np.unique(column.observed)) <= MOST_OUTCOME_LEVELS
    return _as("describe", Cause.OUTCOME) if is_outcome else None


def may_name_rows(column: Column) -> bool:
    """Return whether a value could point to one sample, site or person, whatever the role."""
    words = name_phrase(column.name)
    named = _ID.search(words) or _MAYBE_ID.search(words) or _NAME.search(words)
    return bool(named or column.is_key or len(np.unique(column.observed)) > MOST_OUTCOME_LEVELS)


def field_role(role: Role, detail: str) -> SuggestedRole:
    """Return a role that a field suggests for a reason of its own."""
    return SuggestedRole(role, Reason(Cause.OF_FIELD, detail=detail))
