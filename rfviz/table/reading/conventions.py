"""The decimal mark and the order of day and month, where a cell alone does not show them."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from rfviz.table.options import ReadOptions
from rfviz.table.reading.dates import Dates
from rfviz.table.reading.draft import Draft
from rfviz.table.reading.kinds import ParsedColumn
from rfviz.table.reading.numbers import COMMA, MARKS, POINT, Numbers
from rfviz.table.reading.remarks import Remarks, quoted


class Conventions:
    """Resolves ambiguous cells by the user's choice, else their column, else the whole table."""

    def __init__(
        self, columns: Sequence[ParsedColumn], options: ReadOptions, remarks: Remarks
    ) -> None:
        self._options = options
        self._remarks = remarks
        numbers = [column.numbers for column in columns if column.kind == "number"]
        dates = [column.dates for column in columns if column.dates]
        self._marks = Counter(mark for column in numbers for mark in column.shown_marks())
        self._orders = Counter(order for column in dates for order in column.shown_orders())
        if options.decimal:
            self._decimal = MARKS[options.decimal]
        elif self._marks:
            self._decimal = COMMA if self._marks[COMMA] > self._marks[POINT] else POINT
        else:  # spreadsheets write semicolons where the comma is taken for decimals
            commas = any((column.marks == COMMA).any() for column in numbers)
            self._decimal = COMMA if commas and options.separator == ";" else POINT
        self._day_first = options.day_first
        if self._day_first is None and (self._orders or any(d.ambiguous.any() for d in dates)):
            self._day_first = self._orders[True] >= self._orders[False]

    def decided(self) -> ReadOptions:
        decimal = "," if self._decimal == COMMA else "."
        return replace(self._options, decimal=decimal, day_first=self._day_first)  # type: ignore[arg-type]

    def resolve_numbers(self, draft: Draft, numbers: Numbers) -> None:
        shown = numbers.shown_marks()
        if COMMA in shown:
            self._remarks.note("Decimal commas were read in {}.", draft.name)
        if not numbers.ambiguous.any():
            return
        if self._options.decimal:
            numbers.resolve(self._decimal)
            return
        decimal = next(iter(shown)) if len(shown) == 1 else self._decimal
        if len(shown) < 2:  # where people typed both marks, a lone one is a decimal mark
            numbers.resolve(decimal)
        # 1.234 is plain enough in a comma-separated file, and as a limit.
        plain = (numbers.marks == POINT) & (decimal == POINT)
        if not self._marks and self._options.separator != ",":
            plain &= numbers.censored != 0
        unsure = numbers.ambiguous & ~plain
        if unsure.any() and len(shown or self._marks) != 1:
            row = int(np.argmax(unsure))
            cell = quoted(draft.cells[row].as_py())
            self._remarks.doubt(
                "A mark could be a decimal or a thousands separator: {}. "
                "If that is wrong, set the decimal mark.",
                f"{cell} in {draft.name} was read as {numbers.values[row]:g}",
            )
        elif (numbers.ambiguous & (numbers.marks != decimal)).any():
            self._remarks.note("Thousands separators were taken out in {}.", draft.name)

    def resolve_dates(self, draft: Draft, dates: Dates) -> np.ndarray:
        shown = dates.shown_orders() or ({True} if dates.with_points else set())
        chosen = self._options.day_first is not None
        day_first = next(iter(shown)) if len(shown) == 1 and not chosen else self._day_first
        if not chosen and dates.ambiguous.any() and len(shown or self._orders) != 1:
            self._remarks.doubt(
                f"Dates could be day first or month first, and were read "
                f"{'day' if day_first else 'month'} first: {{}}. If that is wrong, set the order.",
                f"{quoted(draft.cells[int(dates.ambiguous.argmax())].as_py())} in {draft.name}",
            )
        return dates.resolve(bool(day_first))
