"""The steps that are fitted to the rows and columns in use."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np

from rfviz import text
from rfviz.table.options import ROW_ORDER, Normalisation
from rfviz.table.preparation.batch_correction import BatchCorrection, batch_column
from rfviz.table.preparation.expression import LogScale
from rfviz.table.preparation.quotient import Quotient
from rfviz.table.table import Column, Table


@dataclass(frozen=True, eq=False)
class Adjustment:
    division: Quotient = field(default_factory=Quotient)
    levelling: BatchCorrection = field(default_factory=BatchCorrection)
    divided_unasked: bool = False
    levelled_unasked: bool = False
    logs: LogScale = field(default_factory=LogScale)
    at_the_floor: tuple[str, ...] = ()  # the features that are left out, for either reason
    less_variable: tuple[str, ...] = ()
    n_kept: int = 0

    @property
    def normalisation(self) -> Normalisation:
        return "quotient" if self.division.columns else self.logs.kind

    @cached_property
    def changed_columns(self) -> set[str]:
        return {*self.division.columns, *self.logs.changed, *self.levelling.columns}

    def applied(self, columns: Mapping[str, Column], by: Column | None) -> dict[str, Column]:
        """Return the columns, adjusted. `by` is the column of batches, if the rows have one."""
        result = {**columns, **self.division.applied(columns), **self.logs.applied(columns)}
        if self.levelling.columns and columns:
            n_rows = len(next(iter(columns.values())).values)
            result |= self.levelling.applied(result, self.levelling.batches(by, n_rows))
        return result

    def applied_to(self, table: Table) -> Table:
        if not self.changed_columns:
            return table
        by = batch_column(table, self.levelling.by) if self.levelling.by else None
        return replace(table, columns=tuple(self.applied(table.by_name, by).values()))

    def undone(self, table: Table, adjusted: Mapping[str, np.ndarray]) -> dict[str, np.ndarray]:
        """Return `adjusted` values, by column, in the units of `table`, which is not adjusted."""
        result = dict(adjusted)
        levelling = self.levelling
        if levelled := [j for j, name in enumerate(levelling.columns) if name in result]:
            names = [levelling.columns[j] for j in levelled]
            batches = levelling.batches(batch_column(table, levelling.by), table.n_rows)
            values = np.column_stack([result[name] for name in names])
            result |= zip(names, levelling.shifted(values, levelled, batches, 1).T, strict=True)
        if logged := [name for name in self.logs.changed if name in result]:
            sizes = np.nan_to_num(self.logs.sizes(table.by_name))
            result |= {name: self.logs.linear(result[name]) * sizes for name in logged}
        if divided := [name for name in self.division.columns if name in result]:
            divisors = self.division.divisors(table.by_name)
            result |= {name: result[name] * divisors for name in divided}
        return result

    @property
    def notes(self) -> tuple[str, ...]:
        notes = [self.logs.note] if self.logs.note else []
        left_out = {"at the noise floor": self.at_the_floor, "that vary less": self.less_variable}
        if counts := [f"{len(names):,} {why}" for why, names in left_out.items() if names]:
            kept = text.count(self.n_kept, "feature")
            notes.append(f"Kept {kept}, and left out {text.listing(counts)}.")
        if divided := self.division.columns:
            why = "One factor, such as dilution, raises nearly every column. "
            notes.append(
                f"{why if self.divided_unasked else ''}In {text.count(len(divided), 'column')}, "
                "each row was divided by its median ratio to the median row (quotient "
                "normalisation). Profiles show the values so divided."
            )
        if levelled := self.levelling.columns:
            by = "row order" if self.levelling.by == ROW_ORDER else self.levelling.by
            batches = "values" if self.levelling.levels else "stretches"
            notes.append(
                f"The differences that go with {by} were taken out of "
                f"{text.count(len(levelled), 'column')}, by giving each of its "
                f"{len(self.levelling.offsets):,} {batches} the same mean. Profiles show the "
                "values so levelled."
            )
        return tuple(notes)
