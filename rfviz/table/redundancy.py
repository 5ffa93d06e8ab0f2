"""Columns that follow from another: repeats, bands of a number, and levels of a hierarchy."""

import re
from collections.abc import Iterator, Sequence
from itertools import groupby, permutations

import numpy as np
import pandas as pd

from rfviz.core.scaling import spread_rows
from rfviz.core.statistics import cross_table
from rfviz.table.reading.names import name_phrase, name_words
from rfviz.table.reasons import Cause, Reason, Reasons
from rfviz.table.table import BELOW, Column

_FEWEST_ROWS = 10  # fewer can lie on a line by chance
_SAMPLE_ROWS = 1_000
_BLOCK = 64  # columns that are correlated at a time
_CORRELATION = 0.9999  # from which a pair is checked row by row
_CLASS_NAME = re.compile(r"\b(class|band|group|cat|grade)$")
_MOST_BANDS = 12
_SCREENING_ROWS = 200  # rows on which every class is tried against every number
_MANY_NUMBERS = 20
_MOST_PAIRS = 200_000
# Real groups can lie apart in a number too. A rule cuts where the values run on without a break:
# the break at a border is under this share of the narrower band beside it.
_NO_BREAK = 0.05
_FALSE_POSITIVE_RATE = 1e-4  # the most chance that any class is in bands of any number by accident
_FEWEST_DUMMIES = 3
_MANY_LEVELS = 10
_MOST_LEVELS = 30  # with more, no cluster could be described by them
_FEW_ROWS = 5  # for each level
_FINE_LEVELS = 6  # with fewer, one category often follows from another by the logic of a form
_NESTED = 0.97  # Goodman and Kruskal's lambda, from the finer category to the coarser
_MOST_CATEGORIES = 150
_NESTING_ROWS = 5_000


def find_repeats(columns: Sequence[Column]) -> Reasons:
    """Find the columns that repeat an earlier one, exactly or in another unit."""
    reasons = dict(_same_groups(columns))
    numbers = [c for c in columns if c.kind == "number" and c.name not in reasons]
    for original, repeat in _correlated_pairs(numbers):
        if original.name in reasons or repeat.name in reasons:
            continue
        if repeat.missing.sum() < original.missing.sum():
            original, repeat = repeat, original  # keep the fuller one
        if reason := _linear_repeat(original, repeat):
            reasons[repeat.name] = reason
    return reasons


def _same_groups(columns: Sequence[Column]) -> Iterator[tuple[str, Reason]]:
    """Yield the categories that split the rows exactly as another column does."""
    if not any(column.kind == "category" for column in columns):
        return
    most_levels = max(len(column.levels) for column in columns)
    seen: dict[bytes, Column] = {}
    for column in columns:
        if column.censored.any() or len(pd.unique(column.values[:_SAMPLE_ROWS])) > most_levels + 1:
            continue
        groups, distinct = pd.factorize(column.values)
        if np.count_nonzero(groups >= 0) < max(2 * _FEWEST_ROWS, 3 * len(distinct)):
            continue  # so few rows can agree by chance
        original = seen.setdefault(groups.astype(np.int32).tobytes(), column)
        if original is not column and "category" in (original.kind, column.kind):
            yield column.name, Reason(Cause.REPEAT, original=original.name)


def _measured(column: Column, rows: slice = slice(None)) -> np.ndarray:
    values = column.exact_values(rows)
    return np.where(np.abs(values) < 1e100, values, np.nan)  # larger would overflow when squared


def _correlated_pairs(columns: Sequence[Column]) -> list[tuple[Column, Column]]:
    """Return the pairs that lie almost on a line, in a sample of the rows that both have."""
    if len(columns) < 2:
        return []
    rows = slice(None, None, len(columns[0].values) // _SAMPLE_ROWS + 1)
    values = np.array([_measured(column, rows) for column in columns])
    known = (~np.isnan(values)).astype(float)
    values = np.nan_to_num(values)
    values -= values.sum(axis=1, keepdims=True) / known.sum(axis=1, keepdims=True).clip(1)
    values *= known
    values /= np.linalg.norm(values, axis=1, keepdims=True).clip(1e-150)
    # Repeats have the same projection on any direction. Sorting by one makes them neighbours,
    # so that a wide table needs only overlapping blocks, not every pair.
    direction = np.random.default_rng(0).normal(size=values.shape[1])
    order = np.argsort(np.abs(values @ direction), kind="stable")
    pairs: set[tuple[int, ...]] = set()
    for start in range(0, max(len(order) - _BLOCK, 1), _BLOCK):
        block = np.sort(order[start : start + 2 * _BLOCK])
        x = values[block]
        has = known[block]
        count = (has @ has.T).clip(1)
        sums = x @ has.T
        spread = x**2 @ has.T - sums**2 / count
        together = x @ x.T - sums * sums.T / count
        close = (together**2 > _CORRELATION**2 * spread * spread.T) & (count >= _FEWEST_ROWS)
        close &= (spread > 1e-12) & (spread.T > 1e-12)
        pairs |= set(map(tuple, block[np.argwhere(np.triu(close, 1))].tolist()))
    return [(columns[i], columns[j]) for i, j in sorted(pairs)]


def _linear_repeat(original: Column, repeat: Column) -> Reason | None:
    """Return how `repeat` follows from `original`, if it does so to within rounding."""
    x, y = _measured(original), _measured(repeat)
    both = ~np.isnan(x) & ~np.isnan(y)
    if both.sum() < 0.9 * np.count_nonzero(~np.isnan(y)):
        return None
    x, y = x[both], y[both]
    if np.array_equal(x, y):
        return Reason(Cause.REPEAT, original=original.name)
    slope = np.dot(x - x.mean(), y - y.mean()) / max(np.dot(x - x.mean(), x - x.mean()), 1e-300)
    offset = y.mean() - slope * x.mean()
    tolerance = max(_step(y), abs(slope) * _step(x), 1e-7 * np.abs(y).max())
    if np.abs(y - slope * x - offset).max() > tolerance:
        return None
    factor = "" if abs(slope - 1) < 5e-4 else f"{slope:.3g} × "
    shift = "" if abs(offset) <= tolerance else f" {'+' if offset > 0 else '−'} {abs(offset):.4g}"
    return Reason(Cause.REPEAT, original=original.name, formula=f"{factor}{original.name}{shift}")


def _step(values: np.ndarray) -> float:
    """Return the size of the last decimal place that the values were rounded to."""
    return next((10.0**-d for d in range(10) if np.array_equal(values, values.round(d))), 0.0)


def find_bands(columns: Sequence[Column]) -> Reasons:
    """Find the classes that only band a number, such as "low" and "high" of a concentration."""
    numbers = [c for c in columns if c.kind == "number"]
    classes = [c for c in columns if 2 <= len(c.levels) <= _MOST_BANDS or _is_coded_class(c)]
    if not numbers or not 0 < len(classes) * len(numbers) <= _MOST_PAIRS:
        return {}
    rows = slice(None, None, len(columns[0].values) // _SCREENING_ROWS + 1)
    sample = np.array([_ranked(number, rows) for number in numbers])
    order = np.argsort(sample, axis=1, kind="stable")
    known = ~np.isnan(np.take_along_axis(sample, order, axis=1))
    reasons = {}
    for column in classes:
        along = np.where(known, column.values[rows][order], np.nan)
        n_changes = (np.abs(np.diff(along, axis=1)) > 0).sum(axis=1)
        likely = [numbers[j] for j in np.flatnonzero(n_changes <= 2 * _MOST_BANDS)]
        named = [number for number in likely if _named_after(column, number)]
        # Among many measurements, a class that one of them parts perfectly is a finding.
        likely = named if len(numbers) >= _MANY_NUMBERS else [*named, *likely]
        for number in likely:
            if number.name not in reasons and _in_bands(
                column, number, len(classes) * len(numbers)
            ):
                reasons[column.name] = Reason(Cause.BANDS, original=number.name)
                break
    return reasons


def _is_coded_class(column: Column) -> bool:
    return column.kind == "number" and bool(_CLASS_NAME.search(name_phrase(column.name)))


def _named_after(column: Column, number: Column) -> bool:
    words = name_words(number.name.split("(")[0].split("[")[0])
    return bool(words) and set(words[:2]) <= set(name_words(column.name))


def _ranked(number: Column, rows: slice = slice(None)) -> np.ndarray:
    return np.where(number.censored[rows] == BELOW, -np.inf, number.values[rows])


def _in_bands(column: Column, number: Column, n_tried: int) -> bool:
    """Return whether the classes lie in unbroken stretches of the number, beyond chance."""
    values = _ranked(number)
    labelled = ~np.isnan(column.values)
    both = labelled & ~np.isnan(values)
    if column is number or not both.any() or both.sum() < 0.9 * labelled.sum():
        return False
    order = np.flatnonzero(both)[np.lexsort((column.values[both], values[both]))]
    values, classes = values[order], column.values[order]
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
    if log_ways - len(starts) * np.log(len(values)) < np.log(n_tried / _FALSE_POSITIVE_RATE):
        return False
    values = np.clip(values, max(distinct[0], -1e150), min(distinct[-1], 1e150))
    widths = np.array([np.ptp(band) for band in np.split(values, starts)])
    breaks = values[starts] - values[starts - 1]
    step = np.diff(np.unique(values)).min(initial=np.inf)
    allowed = np.maximum(_NO_BREAK * np.minimum(widths[1:], widths[:-1]), 1.5 * step)
    return bool((breaks <= allowed).mean() >= 0.5)


def find_dummies(columns: Sequence[Column]) -> Reasons:
    """Find columns of 0 and 1 that spell out one category, which would then count several times."""
    reasons: Reasons = {}
    for is_binary, group in groupby(columns, lambda column: column.levels == ("0", "1")):
        run = list(group)
        while is_binary and len(run) >= _FEWEST_DUMMIES:
            rows = spread_rows(len(run[0].values), _NESTING_ROWS)
            ticks = np.nancumsum([column.values[rows] for column in run[:_MOST_CATEGORIES]], axis=0)
            n_apart = int((ticks.max(axis=1) <= 1).sum())
            if n_apart >= _FEWEST_DUMMIES and ticks[n_apart - 1].mean() > 2 / 3:
                reasons |= {column.name: Reason(Cause.DUMMY) for column in run[:n_apart]}
            run = run[n_apart if run[0].name in reasons else 1 :]
    n_numbers = sum(column.kind == "number" for column in columns)
    return reasons if n_numbers >= _FEWEST_DUMMIES else {}


def has_many_levels(column: Column) -> bool:
    n_levels = len(column.levels)
    few_rows = (~column.missing).sum() <= _FEW_ROWS * n_levels
    is_many = n_levels > _MOST_LEVELS or (n_levels >= _MANY_LEVELS and few_rows)
    return bool(is_many and not column.ordered)


def find_nested(columns: Sequence[Column]) -> Reasons:
    """Find hierarchies, such as villages in districts. They would outvote the measurements.

    A number that is fixed by a category of many levels is a fact about that, and not about the row.
    """
    categories = [c for c in columns if c.kind == "category" and c.levels and not c.ordered]
    categories = sorted(categories, key=lambda c: -len(c.levels))[:_MOST_CATEGORIES]
    reasons = {}
    for fine, coarse in permutations(categories, 2):
        finer = len(fine.levels) >= max(_FINE_LEVELS, len(coarse.levels) + 1)
        if finer and _determines(fine, coarse):
            reasons[fine.name] = Reason(Cause.NESTED, original=coarse.name)
            reasons.setdefault(coarse.name, Reason(Cause.NESTED, original=fine.name))
    numbers = [column for column in columns if column.kind == "number"][:_MOST_CATEGORIES]
    for fine in (c for c in categories[:5] if len(c.levels) >= _MANY_LEVELS):
        fixed = [number.name for number in numbers if _determines(fine, number)]
        if 2 * len(fixed) < len(numbers):
            reasons |= dict.fromkeys(fixed, Reason(Cause.OF_A_GROUP, original=fine.name))
    return reasons


def _determines(fine: Column, coarse: Column) -> bool:
    rows = spread_rows(len(fine.values), _NESTING_ROWS)
    rows = rows[~np.isnan(fine.values[rows] + coarse.values[rows])]
    n_fine, n_coarse = (len(pd.unique(column.values[rows])) for column in (fine, coarse))
    if len(rows) < 3 * max(n_fine, 1) or n_coarse > 2 * n_fine:
        return False  # a level with one row determines anything
    blind, informed = prediction_errors(fine.values[rows], coarse.values[rows])
    return blind >= _MANY_LEVELS and informed <= (1 - _NESTED) * blind


def prediction_errors(predictor: np.ndarray, classes: np.ndarray) -> tuple[int, int]:
    """Count the errors of guessing the commonest class: overall, and for each predictor value."""
    both = ~np.isnan(predictor) & ~np.isnan(classes)
    counts = cross_table(pd.factorize(predictor[both])[0], pd.factorize(classes[both])[0])
    n = both.sum()
    return n - counts.sum(axis=0).max(initial=0), n - counts.max(axis=1, initial=0).sum()
