"""Classes that are only bands of a number, such as "low" and "high" beside a concentration."""

from collections.abc import Sequence

import numpy as np

from rfviz.table.reading.draft import name_words
from rfviz.table.reasons import Cause, Reason
from rfviz.table.table import BELOW, Column

_MOST_BANDS = 12
_GLANCE = 200  # rows on which every class is tried against every number
_MOST_PAIRS = 200_000
# Real groups can lie apart in a number too. A rule cuts where the values run on without a break:
# the break at a border is under this share of the narrower band beside it.
_NO_BREAK = 0.05
_LUCK = 1e-4  # the most chance that any class is in bands of any number by accident


def find_bands(columns: Sequence[Column]) -> dict[str, Reason]:
    """For each class that follows from a number among `columns`, which number."""
    numbers = [c for c in columns if c.kind == "number"]
    classes = [c for c in columns if 2 <= len(c.levels) <= _MOST_BANDS or _is_coded_class(c)]
    if not numbers or not 0 < len(classes) * len(numbers) <= _MOST_PAIRS:
        return {}
    rows = slice(None, None, len(columns[0].values) // _GLANCE + 1)
    glance = np.array([_ranked(number, rows) for number in numbers])
    order = np.argsort(glance, axis=1, kind="stable")
    known = ~np.isnan(np.take_along_axis(glance, order, axis=1))
    found = {}
    for column in classes:
        along = np.where(known, column.values[rows][order], np.nan)
        n_changes = (np.abs(np.diff(along, axis=1)) > 0).sum(axis=1)
        likely = [numbers[j] for j in np.flatnonzero(n_changes <= 2 * _MOST_BANDS)]
        likely.sort(key=lambda number: not _named_after(column, number))
        for number in likely:
            if number.name not in found and _in_bands(column, number, len(classes) * len(numbers)):
                found[column.name] = Reason(Cause.BANDS, original=number.name)
                break
    return found


def _is_coded_class(column: Column) -> bool:
    ending = name_words(column.name)[-1:]
    return column.kind == "number" and ending in (
        ["class"],
        ["band"],
        ["group"],
        ["cat"],
        ["grade"],
    )


def _named_after(column: Column, number: Column) -> bool:
    own = name_words(number.name.split("(")[0].split("[")[0])
    return bool(own) and set(own[:2]) <= set(name_words(column.name))


def _ranked(number: Column, rows: slice = slice(None)) -> np.ndarray:
    return np.where(number.censored[rows] == BELOW, -np.inf, number.values[rows])


def _in_bands(column: Column, number: Column, n_tried: int) -> bool:
    values, labelled = _ranked(number), ~np.isnan(column.values)
    both = labelled & ~np.isnan(values)
    if column is number or not both.any() or both.sum() < 0.9 * labelled.sum():
        return False
    order = np.lexsort((column.values[both], values[both]))
    values, classes = values[both][order], column.values[both][order]
    counts = np.unique(classes, return_counts=True)[1]
    named = _named_after(column, number)
    # A class worked out before rounding can fall either way at its border.
    tied = np.isin(values, values[1:][(values[1:] == values[:-1]) & (np.diff(classes) != 0)])
    if len(np.unique(values[tied])) > named * len(counts) or tied.mean() > 0.2:
        return False
    values, classes = values[~tied], classes[~tied]
    starts = np.flatnonzero(np.diff(classes)) + 1
    distinct = np.unique(values[np.isfinite(values)])
    # One band more than classes: pH complies only between two limits.
    if not 0 < len(starts) <= len(counts) or len(distinct) <= len(counts) + 1:
        return False
    if named:
        return True
    log_ways = -(counts * np.log(counts / counts.sum())).sum()
    if log_ways - len(starts) * np.log(len(values)) < np.log(n_tried / _LUCK):
        return False
    values = np.clip(values, max(distinct[0], -1e150), min(distinct[-1], 1e150))
    widths = np.array([np.ptp(band) for band in np.split(values, starts)])
    breaks, step = (
        values[starts] - values[starts - 1],
        np.diff(np.unique(values)).min(initial=np.inf),
    )
    allowed = np.maximum(_NO_BREAK * np.minimum(widths[1:], widths[:-1]), 1.5 * step)
    return bool((breaks <= allowed).mean() >= 0.5)
