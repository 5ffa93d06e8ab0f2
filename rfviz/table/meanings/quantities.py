"""What a column that may form clusters is: a measurement, a count, an amount, a rate, a scale."""

import re
from collections.abc import Sequence

import numpy as np

from rfviz.table.meanings.account import Account
from rfviz.table.meanings.batteries import answers_of
from rfviz.table.reading.units import CURRENCIES
from rfviz.table.table import Column

_AMOUNT = re.compile(
    r"spen[dt]|revenue|\bsales|turnover|amount|\bamt\b|\bmnt|charges|\bcosts?\b|profit|purchases|orders"
    r"|visits|donat|payments?|claims|balance|mone[ty]|\bc?ltv|\bclv|premium|transactions|quantity"
)
_RATE = re.compile(r"\b(av(era)?ge?|mean|median|rate|ratio|per|share|pct|percent|frequency)\b")
_NO_AMOUNT = re.compile(r"\b(score|index|days|since)\b")
_USUAL_TOPS = (4, 5, 6, 7)  # of a lone scale that starts at 1
_RATIOS = 2  # nearly all of a column of ratios is under this
_GLANCE = 5_000  # rows


def by_values(column: Column, name: str) -> Account:
    """Return the account that the values and the unit give. Only the name can tell an amount."""
    if column.kind != "number":
        if column.ordered and len(column.levels) > 2:
            return Account("scale", "answers in an order")
        is_binary = len(column.levels) == 2
        return Account("yes or no" if is_binary else "category", f"{len(column.levels)} levels")
    values = column.values[:_GLANCE][np.isfinite(column.values[:_GLANCE])]
    if column.censored.any() or not len(values):
        return Account("measurement", "numbers")
    is_whole = not (values % 1).any()
    is_money = bool(re.fullmatch(CURRENCIES, column.unit))
    words = f"{name} {column.label.lower()}"
    if "%" in column.unit + column.name or (_RATE.search(words) and (is_money or not is_whole)):
        return Account("rate", "a percentage, share or mean")
    is_amount = is_money or (_AMOUNT.search(words) and "/" not in column.unit)
    if is_amount and not (is_whole or is_money) and np.quantile(np.abs(values), 0.95) < _RATIOS:
        return Account("rate", "fractions, or ratios near 1")
    if is_amount and not (_NO_AMOUNT.search(words) or _RATE.search(words)):
        return Account("amount", f"in {column.unit}" if is_money else "by its name")
    if is_a_usual_scale(column):
        return Account("scale", f"whole numbers from 1 to {max(answers_of(column)):g}")
    if (
        is_whole
        and not column.unit
        and values.min() in (0, 1)
        and np.median(values) <= values.mean()
    ):
        return Account("count", f"whole numbers from {values.min():g}")
    return Account("measurement", f"in {column.unit}" if column.unit else "numbers")


def is_a_usual_scale(column: Column) -> bool:
    """Return whether a column's numbers run from 1 to a usual top, apart from negative codes."""
    points = [point for point in answers_of(column) if not column.levels and point >= 0]
    return len(points) > 2 and min(points) == 1 and max(points) in _USUAL_TOPS


def like_their_neighbours(columns: Sequence[Column]) -> set[str]:
    """Return the columns of numbers that follow others of much the same size and spread."""

    def size(column: Column) -> np.ndarray:
        values = column.observed[:_GLANCE]
        if not (column.may_be_whole and len(values)):
            return np.full(2, np.nan)
        return np.log10(np.quantile(np.abs(values).clip(1, 1e100), [0.1, 0.9], method="nearest"))

    sizes = np.array([size(column) for column in columns]).reshape(-1, 2)
    alike = np.abs(np.diff(sizes, axis=0)).max(axis=1) < 1  # within a factor of ten
    middles = np.flatnonzero(alike[1:] & alike[:-1]) + 1
    return {columns[j].name for j in {*middles.tolist(), *(middles + 1).tolist()}}
