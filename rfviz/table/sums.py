"""Totals and their parts, and the missing values that they fix."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np

from rfviz import text
from rfviz.core.scaling import spread_rows
from rfviz.table.features import decimals_of
from rfviz.table.table import Column

_MOST_COLUMNS = 300
_MOST_ROWS = 5_000
_FEWEST_ROWS = 10  # in which a sum can be checked, beyond one for each of its parts
_EXPLAINED = 1e-2  # of a column's variance may be left, for it to be tried as a sum
_AGREEING = 0.98  # of the rows: people mistype totals
_ROUNDING = 0.02  # of the largest standard deviation is the most that rounding may excuse
_WHOLES = (1, 100)  # to which shares add up
_LARGEST = 1e15  # beyond it, floats do not add exactly


@dataclass(frozen=True)
class Sum:
    """Parts that add up to a column, or to a constant `whole` if `total` is empty."""

    parts: tuple[str, ...]
    total: str = ""
    whole: float = 0.0
    signed: bool = False  # whether a part can be negative

    @property
    def columns(self) -> tuple[str, ...]:
        return (*self.parts, self.total) if self.total else self.parts

    @property
    def in_words(self) -> str:
        return f"{text.listing(self.parts, 5)} add up to {self.total or f'{self.whole:g}'}"


def find_sums(columns: Sequence[Column]) -> tuple[Sum, ...]:
    """Return the sums among the columns of numbers that have a missing value."""
    numbers = [c for c in columns if c.kind == "number" and not c.censored.any()]
    incomplete = {column.name for column in numbers if column.missing.any()}
    if not incomplete or len(numbers) > _MOST_COLUMNS:
        return ()
    rows = spread_rows(len(numbers[0].values), _MOST_ROWS)
    values = np.column_stack([column.values[rows] for column in numbers])
    values[np.abs(values) > _LARGEST] = np.nan
    names = np.array([column.name for column in numbers], object)
    sums = []
    # A blank part often stands for nothing, and then few rows are complete.
    for table, kept in (_complete_block(values), (np.nan_to_num(values), np.arange(len(names)))):
        for signs in _relations(table):
            relation = _as_sum(names[kept], signs, table)
            if relation and _is_general(values, kept[signs != 0], signs[signs != 0]):
                sums.append(relation)
    return tuple(s for s in dict.fromkeys(sums) if incomplete.intersection(s.columns))


def _is_general(values: np.ndarray, members: np.ndarray, signs: np.ndarray) -> bool:
    """Return whether a sum holds wherever it can be checked, and lacks no part of other rows."""
    observed = ~np.isnan(values)
    checked = observed[:, members].all(axis=1)
    if checked.sum() < _FEWEST_ROWS + len(signs) or checked.all():
        return True
    elsewhere = ~observed[checked].any(axis=0) & (observed[~checked].mean(axis=0) > 0.5)
    return _holds(values[np.ix_(checked, members)], signs) and not elsewhere.any()


def _complete_block(values: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Return the complete rows of as many columns as leave enough of them, and those columns."""
    order = np.argsort(np.isnan(values).sum(axis=0), kind="stable")
    complete = ~np.logical_or.accumulate(np.isnan(values[:, order]), axis=1)
    n_kept = int((complete.sum(axis=0) >= _FEWEST_ROWS + np.arange(len(order))).sum())
    kept = np.sort(order[:n_kept])
    return values[np.ix_(complete[:, n_kept - 1], kept)], kept


def _relations(table: np.ndarray) -> Iterator[np.ndarray]:
    """Yield each column's regression on the smaller ones, if it fits with weights of -1, 0 and 1.

    This is the sweep operator, which does not pivot on a column that fits.
    """
    if not table.size:
        return
    centred = table - table.mean(axis=0)
    swept = centred.T @ centred
    basis = np.zeros(table.shape[1], bool)
    variances = swept.diagonal().copy()
    for j in np.argsort(np.abs(table).mean(axis=0), kind="stable"):
        pivot = swept[j, j]
        signs = np.rint(swept[:, j] * basis)
        if pivot <= _EXPLAINED * variances[j] and np.abs(signs).max() == 1:
            signs[j] = -1
            if _holds(table[:, signs != 0], signs[signs != 0]):
                yield signs
                continue
        if pivot > 1e-9 * variances[j]:
            row = swept[j] / pivot
            swept -= np.outer(swept[:, j], row)
            swept[j] = row
            basis[j] = True


def _holds(table: np.ndarray, signs: np.ndarray) -> bool:
    residuals = (table * signs).sum(axis=1)
    agreeing = np.abs(residuals - np.median(residuals)) <= _tolerance(table)
    return len(table) >= _FEWEST_ROWS + len(signs) and agreeing.mean() >= _AGREEING


def _tolerance(table: np.ndarray) -> float:
    """Return how far rounding can move a sum of these columns."""
    places = [decimals_of(column) for column in table.T]
    rounding = sum(10.0**-digits / 2 for digits in places if digits is not None)
    return min(rounding, _ROUNDING * table.std(axis=0).max()) + 1e-9 * np.abs(table).max()


def _as_sum(names: np.ndarray, signs: np.ndarray, table: np.ndarray) -> Sum | None:
    if (signs > 0).sum() < (signs < 0).sum():
        signs = -signs
    parts = tuple(names[signs > 0])
    totals = names[signs < 0]
    constant = np.median((table * signs).sum(axis=1))
    if len(parts) > 1 and len(totals) <= 1:
        for whole in (0,) if len(totals) else _WHOLES:
            if abs(constant - whole) <= _tolerance(table[:, signs != 0]):
                return Sum(parts, "".join(totals), whole, bool((table[:, signs > 0] < 0).any()))
    return None


def completed(
    columns: Mapping[str, Column],
    sums: Sequence[Sum],
    estimates: Mapping[str, Column] | None = None,
) -> dict[str, Column]:
    """Return the columns with the missing values that the sums fix.

    Where several parts are missing, they share the remainder in proportion to any `estimates`.
    """
    result = dict(columns)
    present = [s for s in sums if all(name in columns for name in s.columns)]
    # A value that one sum fixes may complete another.
    for sum_ in present * min(len(present), 2):
        parts = np.array([_exact(result[name]) for name in sum_.parts])
        total = _exact(result[sum_.total]) if sum_.total else np.full(parts.shape[1], sum_.whole)
        places = decimals_of(np.append(parts, total))
        guessed = np.array([(estimates or columns)[name].values for name in sum_.parts])
        with np.errstate(all="ignore"):
            solved = _solved(parts, total, guessed, 12 if places is None else places, sum_.signed)
        for name, values in zip(sum_.columns, solved, strict=False):
            column = result[name]
            fixed = column.missing & np.isfinite(values)
            result[name] = replace(column, values=np.where(fixed, values + 0.0, column.values))
    return result


def _exact(column: Column) -> np.ndarray:
    """Return the values, with infinity for a limit, from which nothing can be computed."""
    return np.where(column.censored == 0, column.values, np.inf)


def _solved(
    parts: np.ndarray, total: np.ndarray, guessed: np.ndarray, places: int, signed: bool
) -> np.ndarray:
    """Return the parts, then the total, with NaN where a value is still open."""
    unknown = np.isnan(parts)
    remainder = (total - np.nansum(parts, axis=0)).round(places)
    if not signed:
        remainder[remainder < 0] = np.nan
    are_fixed = (unknown.sum(axis=0) == 1) | ((remainder == 0) & (not signed))
    weights = np.where(unknown, np.where(are_fixed, 1, np.abs(guessed) + 1e-9), 0)
    # Rounding the running sum keeps the rounded shares adding up.
    running = (remainder * weights.cumsum(axis=0) / weights.sum(axis=0)).round(places)
    shares = np.diff(running, axis=0, prepend=0).round(places)
    parts = np.where(unknown, np.where(np.isnan(total), guessed, shares), parts)
    return np.vstack([parts, parts.sum(axis=0).round(places)])
