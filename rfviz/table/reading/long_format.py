"""Recognising a lab export that has one row for each sample and analyte."""

import re
from collections.abc import Sequence

import numpy as np

from rfviz.table.options import Pivot
from rfviz.table.reading.analyte_splitting import groups_of, qualifies
from rfviz.table.reading.draft import names_a_site
from rfviz.table.reading.exports import first_answer, known
from rfviz.table.reading.flags import flagged_sides, holds_flags
from rfviz.table.reading.names import name_phrase
from rfviz.table.reading.units import is_unit
from rfviz.table.table import BELOW, Column
from rfviz.table.vocabulary import measurand

_NAMES = (
    r"analyte|param|\bparm\b|constituent|determinand|characteristic|compound|chem(ical| name)"
    r"|substance|pollutant|contaminant|component|element|variable|indicator"
    r"|^(test|measure|measurement|metric|name|key)( name)?$"
)
_VALUES = r"result|\bvalue?\b|\bconc|reading|measurement|wert|ergebnis|valeur|valor|waarde"
_LIMITS = r"\b(limit|lo[dqr]|mdl|mrl|[ep]ql|[dr]l|rpt lev)\b|grenze"
_UNITS = r"\b(units?|uom|einheit)\b"
_NO_RESULT = r"\b(id|identifier|type|code|date|time|status|comments?|no|number)$"
_UNITS_PER_NAME = 1.5  # at most, on average: labs change between mg/L and µg/L
_LEAST_KEPT = 0.6  # of the rows must be results of their own, and not repeats
_LEAST_GATHERED = 0.3  # of those results must join a sample that another has begun


def suggest_pivot(columns: Sequence[Column]) -> Pivot | None:
    """Return how to pivot the table, if it looks like a long export."""
    if pivot := first_answer(known().pivots, columns):
        return pivot
    parts = {column.part for column in columns}
    columns = [c for c in columns if not c.missing.all() and c.part not in ("list", "option")]
    # A column that only looks like units may be of wells called M/A1, so each is tried in turn.
    units = list(filter(_holds_units, columns))
    # Without units, lists are a survey's multiple choices; with them, a lab's qualifiers.
    if len(columns) < 3 or "paradata" in parts or ("option" in parts and not units):
        return None
    units.sort(key=lambda c: (not _named(c, _UNITS), _named(c, _LIMITS)))
    return next(filter(None, (_pivot_with(columns, unit) for unit in (*units[:3], None))), None)


def _pivot_with(columns: Sequence[Column], units: Column | None) -> Pivot | None:
    several = [c for c in columns if c.kind == "category" and len(c.levels) > 1 and c is not units]
    names = [c for c in several if _named(c, _NAMES) or _holds_analytes(c)]
    names = names or [c for c in several if units and _determines(c, units)]
    if not names:
        return None
    names = [c for c in names if not qualifies(c)] or names
    limits = [c for c in columns if c.kind == "number" and _named(c, _LIMITS)]
    # Words among the results can make them look like anything but numbers.
    values = [c for c in columns if _named(c, _VALUES) and c not in (*limits, *names, units)]
    values = [c for c in values if c.kind == "number" or _has_digits(c)]
    if not values and units:
        values = [c for c in columns if c.kind == "number" and c not in limits]
        values = values if len(values) == 1 else []
    if not values:
        return None
    name = max(names, key=_merit_as_names)
    value = max(values, key=_merit_as_results)
    if units and not (_named(units, _UNITS) or len(units.levels) < 2 or _determines(name, units)):
        return None
    flags = [c for c in columns if c not in (name, value, units) and holds_flags(c)]
    of_limits = [c for c in columns if _named(c, _UNITS) and _named(c, _LIMITS) and c is not units]
    qualifiers = [c for c in several if c is not name and qualifies(c)]
    taken = {*names, *values, *limits, units, *flags, *of_limits, *qualifiers}
    analytes = groups_of([c.values for c in (name, *qualifiers)])
    candidates = [c for c in columns if c not in taken]
    keys = _sample_keys(candidates, analytes, [])
    # A time of day can nearly tell the samples apart, but two sites must never be averaged.
    if keys and (sites := [c for c in candidates if names_a_site(c.name) and _varies(c, keys)]):
        keys = _sample_keys(candidates, analytes, [max(sites, key=lambda c: len(c.levels))])
    if not keys:
        return None
    limits = [column for column in limits if _are_detection_limits(column, value, flags)]
    # Today's file may hold one round only, and the next one several.
    if all(key.kind != "date" for key in keys):
        samples = groups_of([key.values for key in keys])
        dates = [c for c in candidates if c.kind == "date"]
        keys += [c for c in dates if groups_of([samples, c.values]).max() == samples.max()][:1]
    return Pivot(
        tuple(c.name for c in columns if c in keys),
        name.name,
        value.name,
        units.name if units else None,
        flags[0].name if flags else None,
        limits=limits[0].name if limits else None,
        limit_units=of_limits[0].name if limits and of_limits else None,
    )


def _named(column: Column, pattern: str) -> bool:
    return bool(re.search(pattern, name_phrase(column.name)))


def _merit_as_names(column: Column) -> tuple[bool, int, int]:
    """Rank an analyte's name above its code, and above the group that it belongs to."""
    text = "".join(column.levels)
    n_letters = sum(map(str.isalpha, text))
    worded = 2 * n_letters > len(text) and "://" not in column.levels[0]
    return worded, len(column.levels), n_letters


def _merit_as_results(column: Column) -> tuple[bool, bool, int, int]:
    has_numbers = column.kind == "number" and not np.isnan(column.values).all()
    n_limits = int(np.count_nonzero(column.censored))
    distinct = np.unique(column.values)
    is_whole = has_numbers and not np.modf(distinct)[0].any()
    is_issued = is_whole and len(distinct) == len(column.values)  # as a record's number is
    return not (is_issued or _named(column, _NO_RESULT)), has_numbers, n_limits, len(distinct)


def _has_digits(column: Column) -> bool:
    return sum(level[-1].isdigit() for level in column.levels) > max(len(column.levels) / 2, 5)


def _holds_analytes(column: Column) -> bool:
    levels = column.levels[:50]
    return sum(map(bool, map(measurand, levels))) > max(len(levels) / 4, 2)


def _are_detection_limits(limits: Column, results: Column, flags: list[Column]) -> bool:
    """Return whether these are detection limits, not standards, which most results lie under."""
    if results.kind != "number":
        return True
    below = (results.censored == BELOW) | (flagged_sides(flags[0]) == BELOW if flags else False)
    if below.any() and limits.missing[below].all():
        return False
    compared = ~below & ~np.isnan(limits.values + results.values)
    return bool((results.values < limits.values)[compared].sum() <= compared.sum() / 2)


def _holds_units(column: Column) -> bool:
    if column.kind != "category":
        return False
    levels = column.levels[:50]
    return sum(map(is_unit, levels)) > (0 if _named(column, _UNITS) else max(len(levels) / 2, 1))


def _determines(names: Column, units: Column) -> bool:
    """Return whether there are several units, and each name comes with about one of them."""
    pairs = groups_of([names.values, units.values]).max() + 1
    return len(units.levels) > 1 and pairs <= _UNITS_PER_NAME * len(names.levels)


def _varies(column: Column, keys: list[Column]) -> bool:
    """Return whether the column has two values within some sample."""
    filled = ~column.missing
    samples = groups_of([key.values[filled] for key in keys])
    return bool(groups_of([samples, column.values[filled]]).max() > samples.max())


def _sample_keys(
    candidates: list[Column], analytes: np.ndarray, start: list[Column]
) -> list[Column]:
    """Add the column that brings the most results together as samples, for as long as one does."""
    n_rows = len(analytes)
    # Names before coordinates, and short names before web addresses.
    candidates = sorted(
        candidates, key=lambda c: (c.kind == "number", "://" in "".join(c.levels[:1]))
    )
    keys = list(start)
    best = results = 0
    samples = groups_of([np.zeros(n_rows), *(key.values for key in keys)])
    while candidates and results < n_rows:
        trials: dict[Column, tuple[int, int]] = {}  # results that join a sample, and all results
        for column in candidates:
            groups = groups_of([samples, column.values])
            if samples.max() < groups.max() < (1 - _LEAST_GATHERED) * n_rows:
                distinct = int(groups_of([groups, analytes]).max()) + 1
                trials[column] = (distinct - int(groups.max()) - 1, distinct)
        if not trials or max(trials.values())[0] <= best:
            break
        keys.append(max(trials, key=trials.__getitem__))
        best, results = trials.pop(keys[-1])
        candidates = list(trials)
        samples = groups_of([samples, keys[-1].values])
    return keys if results >= _LEAST_KEPT * n_rows and best >= _LEAST_GATHERED * results else []
