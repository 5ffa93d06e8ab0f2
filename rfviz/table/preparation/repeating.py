"""The whole preparation, as it is repeated on new rows."""

from collections.abc import Mapping
from dataclasses import dataclass

from rfviz import text
from rfviz.table.options import ROW_ORDER, Derived
from rfviz.table.preparation.adjusting import Adjustment
from rfviz.table.preparation.codes import Codes, without_codes
from rfviz.table.preparation.derived import derive
from rfviz.table.preparation.shares import Composition, share_columns
from rfviz.table.sums import Sum, completed
from rfviz.table.table import Column


@dataclass(frozen=True, eq=False)
class Preparation:
    codes: Codes
    derived: tuple[Derived, ...]
    adjustment: Adjustment
    compositions: tuple[Composition, ...]
    sums: tuple[Sum, ...]

    def sources(self, name: str) -> list[str]:
        """Return the columns of a file that this one comes from: itself, unless it is derived."""
        if any(name in composition.parts for composition in self.compositions):
            return [source for whole in self.compositions for source in whole.sources]
        recipe = next((recipe for recipe in self.derived if recipe.name == name), None)
        return [s for part in recipe.columns for s in self.sources(part)] if recipe else [name]

    @property
    def batch_column(self) -> str:
        by = self.adjustment.levelling.by
        return "" if by == ROW_ORDER else by

    def applied(
        self, raw: Mapping[str, Column], n_rows: int
    ) -> tuple[dict[str, Column], list[str]]:
        """Return the prepared columns, and notes on what could not be done."""
        coded = [name for name in self.codes if name in raw]
        columns = {**raw, **{n: without_codes(raw[n], self.codes[n]) for n in coded}}
        for recipe in self.derived:
            if all(name in columns for name in recipe.columns):
                columns[recipe.name] = derive(recipe, [columns[name] for name in recipe.columns])
        columns |= share_columns(self.compositions, columns)
        columns = completed(columns, self.sums)
        levelling = self.adjustment.levelling
        by = columns.get(self.batch_column)
        notes = []
        if levelling.by and (n_unknown := int((levelling.batches(by, n_rows) < 0).sum())):
            notes.append(
                f"{text.count(n_unknown, 'row')} could not be levelled by {levelling.by}, having "
                "none of its fitted values. A new batch may differ as the fitted ones did."
            )
        return self.adjustment.applied(columns, by), notes
