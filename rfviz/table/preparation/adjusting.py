"""The steps that are fitted to the rows and columns in use."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np

from rfviz import text
from rfviz.errors import InputError
from rfviz.table.options import ROW_ORDER, Normalisation
from rfviz.table.preparation import quotient
from rfviz.table.preparation.levelling import Levelling, fit_levelling, row_order
from rfviz.table.table import Column, Table

_CLEAR_BATCHES = 0.2  # of the columns differ between them, where chance would give 0.001


@dataclass(frozen=True, eq=False)
class Adjustment:
    division: quotient.Quotient = field(default_factory=quotient.Quotient)
    levelling: Levelling = field(default_factory=Levelling)
    divided_unasked: bool = False
    levelled_unasked: bool = False

    @cached_property
    def changed_columns(self) -> set[str]:
        return {*self.division.columns, *self.levelling.columns}

    def applied(self, columns: Mapping[str, Column], by: Column | None) -> dict[str, Column]:
        """`by` is the column of batches, if the rows have one."""
        result = {**columns, **self.division.applied(columns)}
        if self.levelling.columns and columns:
            n_rows = len(next(iter(columns.values())).values)
            result |= self.levelling.applied(result, self.levelling.batches(by, n_rows))
        return result

    def applied_to(self, table: Table) -> Table:
        if not self.notes:
            return table
        by = _batches(table, self.levelling.by) if self.levelling.by else None
        return replace(table, columns=tuple(self.applied(table.by_name, by).values()))

    def undone(self, table: Table, adjusted: Mapping[str, np.ndarray]) -> dict[str, np.ndarray]:
        """Return `adjusted` values, by column, in the units of `table`, which is not adjusted."""
        result, levelling = dict(adjusted), self.levelling
        if levelled := [j for j, name in enumerate(levelling.columns) if name in result]:
            names = [levelling.columns[j] for j in levelled]
            batches = levelling.batches(_batches(table, levelling.by), table.n_rows)
            values = np.column_stack([result[name] for name in names])
            result.update(
                zip(names, levelling.shifted(values, levelled, batches, 1).T, strict=True)
            )
        if divided := [name for name in self.division.columns if name in result]:
            divisors = self.division.divisors(table.by_name)
            result |= {name: result[name] * divisors for name in divided}
        return result

    @property
    def notes(self) -> tuple[str, ...]:
        notes = []
        if divided := self.division.columns:
            why = (
                "One factor, such as dilution, raises nearly every column. "
                if self.divided_unasked
                else ""
            )
            notes.append(
                f"{why}In {text.count(len(divided), 'column')}, each row was divided by its median "
                "ratio to the median row (quotient normalisation). Profiles show the values so "
                "divided."
            )
        if levelled := self.levelling.columns:
            by = (
                self.levelling.by.strip("()")
                if self.levelling.by == ROW_ORDER
                else self.levelling.by
            )
            notes.append(
                f"The differences that go with {by} were taken out of "
                f"{text.count(len(levelled), 'column')}, by giving each of its "
                f"{len(self.levelling.offsets):,} "
                f"{'values' if self.levelling.levels else 'stretches'} "
                "the same mean. Profiles show the values so levelled."
            )
        return tuple(notes)


def _batches(table: Table, name: str) -> Column:
    return row_order(table.file_rows) if name == ROW_ORDER else table[name]


def fit_division(
    used: Sequence[Column], rows: np.ndarray, normalise: Normalisation | None, *, of_one_kind: bool
) -> Adjustment:
    """Unasked only for measurements `of_one_kind`: elsewhere the level is often the finding."""
    if normalise == "none" or not (normalise or of_one_kind):
        return Adjustment()
    amounts = [column for column in used if quotient.is_amount(column, rows)]
    if len(amounts) < quotient.FEWEST_COLUMNS:
        if not normalise:
            return Adjustment()
        raise InputError(
            f"Quotient normalisation needs at least {quotient.FEWEST_COLUMNS} columns in use whose "
            "values are never negative."
        )
    division, following = quotient.fit_quotient(amounts, rows)
    follows = following > quotient.FOLLOWS
    if not normalise and (follows.mean() < quotient.NEARLY_ALL or 2 * len(amounts) < len(used)):
        return Adjustment()
    # Dividing pH or an age by the level would put the level into it.
    kept = [
        column for column, r in zip(amounts, following, strict=True) if r > quotient.FOLLOWS / 2
    ]
    if (
        not of_one_kind
        and follows.mean() > 0.5
        and quotient.FEWEST_COLUMNS <= len(kept) < len(amounts)
    ):
        division = quotient.fit_quotient(kept, rows)[0]
    return Adjustment(division, divided_unasked=not normalise)


def with_levelling(
    start: Adjustment,
    table: Table,
    used: Sequence[Column],
    rows: np.ndarray,
    by: str,
    *,
    asked: bool,
    is_site: bool,
) -> Adjustment:
    numbers = {c.name: c for c in used if c.kind == "number" and c.name != by}
    batches = _batches(table, by)
    if not numbers or batches.missing[rows].all():
        if not asked:
            return start
        raise InputError(f"Levelling by “{by}” needs values in it, and numbers in use.")
    divided = list(start.applied(numbers, None).values())
    levelling, differing = fit_levelling(batches, divided, rows, is_site=is_site)
    if not asked and differing < _CLEAR_BATCHES:
        return start
    return replace(start, levelling=levelling, levelled_unasked=not asked)
