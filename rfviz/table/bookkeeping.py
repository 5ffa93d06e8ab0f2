"""Columns that file the rows and do not measure them: serial numbers, codes and hierarchies."""

import re
from collections.abc import Sequence
from itertools import permutations

import numpy as np

from rfviz.core.scaling import spread_rows
from rfviz.table.reasons import Cause, Reason
from rfviz.table.table import Column

_SERIAL_NAME = re.compile(r"(s|sl|sr|ser|serial|seq|row|rec) ?(no|n|nr|num|number)|serial|idx")
_CODE_NAME = re.compile(r"(\b|geo|pin|area|bar)code\b|\b(cd|fips|huc|geoid|zip|postcode)\b")
BATCH_NAME = re.compile(r"(\w+ )?batch( (id|no|number|code))?|plate (id|no)|(run|injection) order")
_SURE_FROM = 30  # rows: fewer can count up by chance, as sorted ages do
_COUNTING = 0.7  # of the steps from one row to the next are +1
_DENSE = 1.5  # the range of distinct whole numbers, over their count
_FEW_CODES = 7  # so few small ones are more likely a category, such as 1 and 2 for sex
_LONG_CODE = 8  # digits
_MANY_LEVELS, _FEW_ROWS = 10, 5
_FINE_LEVELS = 6  # with fewer, one category often follows from another by the logic of a form
_NESTED = 0.97  # of the coarser category's variety is settled by the finer
_MOST_CATEGORIES = 150
_GLANCE = 5_000


def whole_numbers(column: Column) -> np.ndarray | None:
    """Its values, if they are all whole and it has no unit."""
    if not column.may_be_whole or column.unit or column.part:
        return None
    values = column.values[~column.missing]
    is_whole = (np.abs(values) < 2**53).all() and (values == np.floor(values)).all()
    return values if is_whole and not column.censored.any() else None


def is_serial(values: np.ndarray, name: str) -> bool:
    """Even with rows missing, sorted otherwise, or starting again in each district."""
    named = bool(_SERIAL_NAME.fullmatch(name))
    if len(values) < 8 or not (named or len(values) >= _SURE_FROM or values[0] in (0, 1)):
        return False
    if (np.diff(values) == 1).mean() >= _COUNTING and np.ptp(values) > _FEW_CODES:
        return True
    if not named and (len(values) < _SURE_FROM or np.ptp(values) > _DENSE * len(values)):
        steps = np.diff(values)  # sorted by a measurement, a table has ties or uneven steps
        return bool(len(values) >= _SURE_FROM and (steps > 0).all() and np.median(steps) <= 3)
    return bool(len(np.unique(values)) >= (0.5 if named else 0.98) * len(values))


def is_code(column: Column, values: np.ndarray | None, name: str) -> bool:
    if values is None:
        return bool(_CODE_NAME.search(name)) and len(column.levels) > _FEW_CODES
    if _CODE_NAME.search(name):
        return bool(values.max() >= 100 or len(np.unique(values)) > _FEW_CODES)
    if values.min() < 10 ** (_LONG_CODE - 1) or len(f"{values.min():.0f}") != len(
        f"{values.max():.0f}"
    ):
        return False
    # The digits of a code are fields, so its values lie in tight clumps, far apart.
    steps = np.diff(np.unique(values))
    return len(steps) > 1 and bool(np.median(steps) < steps.mean() / 20)


def has_many_levels(column: Column) -> bool:
    n_levels, n_rows = len(column.levels), int((~column.missing).sum())
    return not column.ordered and n_levels >= _MANY_LEVELS and n_rows <= _FEW_ROWS * n_levels


def find_nested(columns: Sequence[Column]) -> dict[str, Reason]:
    """Villages in districts in regions: together they draw a map, and outvote the measurements."""
    categories = [c for c in columns if c.kind == "category" and c.levels and not c.ordered]
    categories = sorted(categories, key=lambda c: -len(c.levels))[:_MOST_CATEGORIES]
    found = {}
    for fine, coarse in permutations(categories, 2):
        finer = len(fine.levels) >= max(_FINE_LEVELS, len(coarse.levels) + 1)
        if finer and not has_many_levels(coarse) and _settles(fine, coarse):
            found[fine.name] = Reason(Cause.NESTED, original=coarse.name)
            found.setdefault(coarse.name, Reason(Cause.NESTED, original=fine.name))
    return found


def _settles(fine: Column, coarse: Column) -> bool:
    rows = spread_rows(len(fine.values), _GLANCE)
    a, b = fine.values[rows], coarse.values[rows]
    both = ~np.isnan(a + b)
    a, b = (np.unique(values[both], return_inverse=True)[1] for values in (a, b))
    if len(a) < 3 * (a.max(initial=0) + 1):
        return False  # a level with one row settles anything
    counts = np.bincount(a * (b.max() + 1) + b, minlength=(a.max() + 1) * (b.max() + 1))
    counts = counts.reshape(a.max() + 1, -1)
    variety = len(a) - counts.sum(axis=0).max()
    return variety >= _MANY_LEVELS and len(a) - counts.max(axis=1).sum() <= (1 - _NESTED) * variety
