"""Columns that say again what another one says."""

from collections.abc import Iterator, Sequence

import numpy as np
import pandas as pd

from rfviz.table.reasons import Cause, Reason
from rfviz.table.table import Column

_FEWEST_ROWS, _SAMPLE_ROWS, _BLOCK = 10, 1000, 64
_CORRELATION = 0.9999


def find_repeats(columns: Sequence[Column]) -> dict[str, Reason]:
    """For each column that repeats an earlier one, which and how."""
    found = dict(_same_groups(columns))
    numbers = [c for c in columns if c.kind == "number" and c.name not in found]
    for first, second in _correlated_pairs(numbers):
        original, repeat = numbers[first], numbers[second]
        if original.name in found or repeat.name in found:
            continue
        if repeat.missing.sum() < original.missing.sum():
            original, repeat = repeat, original  # keep the fuller one
        if reason := _linear_repeat(original, repeat):
            found[repeat.name] = reason
    return found


def _same_groups(columns: Sequence[Column]) -> Iterator[tuple[str, Reason]]:
    """Categories that split the rows exactly as another column does, whatever the labels."""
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
    values = column.values[rows]
    # Larger values would overflow when squared.
    return np.where((column.censored[rows] == 0) & (np.abs(values) < 1e100), values, np.nan)


def _correlated_pairs(columns: Sequence[Column]) -> list[tuple[int, int]]:
    """Pairs that lie almost on a line, in a sample of the rows that both have."""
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
    pairs = set()
    for start in range(0, max(len(order) - _BLOCK, 1), _BLOCK):
        block = np.sort(order[start : start + 2 * _BLOCK])
        x, has = values[block], known[block]
        count, sums = (has @ has.T).clip(1), x @ has.T
        spread = x**2 @ has.T - sums**2 / count
        together = x @ x.T - sums * sums.T / count
        close = (together**2 > _CORRELATION**2 * spread * spread.T) & (count >= _FEWEST_ROWS)
        close &= (spread > 1e-12) & (spread.T > 1e-12)
        firsts, seconds = np.nonzero(np.triu(close, 1))
        pairs |= set(zip(block[firsts].tolist(), block[seconds].tolist(), strict=True))
    return sorted(pairs)


def _linear_repeat(original: Column, repeat: Column) -> Reason | None:
    """How `repeat` follows from `original`, if it does so to within rounding."""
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
    """The last decimal place that the values were rounded to."""
    return next((10.0**-d for d in range(10) if np.array_equal(values, values.round(d))), 0.0)
