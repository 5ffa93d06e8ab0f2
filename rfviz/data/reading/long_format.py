"""Recognising a lab export that has one row for each sample and analyte."""

import re
from collections.abc import Sequence

import numpy as np
import pandas as pd

from rfviz.data.options import Pivot
from rfviz.data.reading.draft import name_words
from rfviz.data.reading.flags import holds_flags
from rfviz.data.reading.units import is_unit
from rfviz.data.table import Column

_NAMES = (
    r"analyte|param|constituent|determinand|characteristic|compound|chemical|substance|pollutant"
    r"|component|element|variable|indicator|^(test|measure|measurement|metric|name|key)( name)?$"
)
_VALUES = r"result|\bvalue?\b|\bconc|reading|measurement|wert|ergebnis|valeur|valor|waarde"
_LIMITS = r"\b(limit|lo[dqr]|mdl|mrl|pql|[dr]l)\b|grenze"
_MOST_COLUMNS = 150


def groups_of(codes: Sequence[np.ndarray]) -> np.ndarray:
    """Number the distinct combinations, in order of first appearance."""
    groups = np.zeros(len(codes[0]), np.int64)
    for values in codes:
        positions, distinct = pd.factorize(values, use_na_sentinel=False)
        groups = pd.factorize(groups * len(distinct) + positions)[0]
    return groups


def suggest_pivot(columns: Sequence[Column]) -> Pivot | None:
    """How to pivot the table, if it looks like a long export."""
    if not 3 <= len(columns) <= _MOST_COLUMNS:
        return None
    categories = [c for c in columns if c.kind == "category" and c.levels]
    units = next((c for c in categories if _holds_units(c)), None)
    several = [c for c in categories if len(c.levels) > 1 and c is not units]
    names = _named(several, _NAMES) or [c for c in several if units and _determines(c, units)]
    limits = _named([c for c in columns if c.kind == "number"], _LIMITS)
    # Words among the results can make them look like anything but numbers.
    values = [c for c in _named(columns, _VALUES) if c not in (*limits, *names, units)]
    values = [c for c in values if c.kind == "number" or _has_digits(c)]
    if not values and units:
        values = [c for c in columns if c.kind == "number" and c not in limits]
        values = values if len(values) == 1 else []
    if not names or not values:
        return None
    # Prefer an analyte's name to its code.
    name = max(names, key=lambda c: sum(map(str.isalpha, "".join(c.levels))) / len(c.levels))
    value = max(values, key=lambda c: (c.kind == "number", len(np.unique(c.values))))
    flags = next((c for c in columns if c not in (name, value, units) and holds_flags(c)), None)

    others = [c for c in columns if c not in (*names, *values, *limits, units, flags)]
    keys = _sample_keys(others, name)
    if not keys:
        return None
    return Pivot(
        tuple(c.name for c in columns if c in keys),
        name.name,
        value.name,
        units.name if units else None,
        flags.name if flags else None,
        limits=limits[0].name if limits else None,
    )


def _named(columns: Sequence[Column], pattern: str) -> list[Column]:
    return [c for c in columns if re.search(pattern, " ".join(name_words(c.name)))]


def _has_digits(column: Column) -> bool:
    return sum(level[-1].isdigit() for level in column.levels) > max(len(column.levels) / 2, 5)


def _holds_units(column: Column) -> bool:
    named = name_words(column.name)[-1:] in (["unit"], ["units"], ["uom"])
    levels = column.levels[:50]
    return sum(map(is_unit, levels)) > (0 if named else max(len(levels) / 2, 1))


def _determines(names: Column, units: Column) -> bool:
    """Whether there are several units, and each name comes with about one of them."""
    pairs = groups_of([names.values, units.values]).max() + 1
    return len(units.levels) > 1 and pairs <= 1.5 * len(names.levels)


def _sample_keys(candidates: list[Column], names: Column) -> list[Column]:
    """Add the column that brings the most results together as samples, for as long as one does."""
    n_rows = len(names.values)
    candidates = sorted(candidates, key=lambda c: c.kind == "number")  # names before coordinates
    keys: list[Column] = []
    samples, best, results = np.zeros(n_rows, np.int64), 0, 0
    while candidates and results < n_rows:
        trials = []
        for column in candidates:
            groups = groups_of([samples, column.values])
            distinct = int(groups_of([groups, names.values]).max()) + 1
            trials.append((distinct - int(groups.max()) - 1, distinct))
        winner = trials.index(max(trials))
        if trials[winner][0] <= best:
            break
        best, results = trials[winner]
        keys.append(candidates.pop(winner))
        samples = groups_of([samples, keys[-1].values])
    return keys if results >= 0.6 * n_rows and best >= 0.3 * results else []
