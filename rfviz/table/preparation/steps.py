"""The steps in order: those that need no roles, and the whole as it is repeated on new rows."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

from rfviz import text
from rfviz.errors import InputError
from rfviz.table.options import ROW_ORDER, Derived
from rfviz.table.preparation.adjusting import Adjustment
from rfviz.table.preparation.codes import Codes, codes_note, is_tick_box, without_codes
from rfviz.table.preparation.derived import derive, derived_note
from rfviz.table.preparation.shares import Composition, share_columns
from rfviz.table.rules import FieldChoice
from rfviz.table.sums import Sum, completed
from rfviz.table.table import Column, Table

_TICKED = (("-1", "not ticked"), ("1", "ticked"))


def cleaned(
    as_read: Table,
    field: FieldChoice,
    codes: Codes,
    compositions: Sequence[Composition],
    derived: Sequence[Derived],
) -> Table:
    """Return the table with its codes read as missing, and any derived columns added."""
    columns = as_read.by_name | {name: without_codes(as_read[name], codes[name]) for name in codes}
    notes = codes_note(codes)
    answers = as_read.columns if field.rules.has_coded_answers else ()
    if ticks := [column for column in answers if not column.value_labels and is_tick_box(column)]:
        columns |= {column.name: replace(column, value_labels=_TICKED) for column in ticks}
        notes.append(
            f"In {text.count(len(ticks), 'column')} of only -1 and 1, -1 means “not ticked”."
        )
    for recipe in derived:
        if recipe.name in columns or not recipe.name.strip():
            raise InputError(
                f"A derived column needs a name of its own, and “{recipe.name}” is not."
            )
        parts = [columns.get(name) or as_read[name] for name in recipe.columns]
        columns[recipe.name] = derive(recipe, parts)
        notes.append(derived_note(recipe, parts))
    columns |= share_columns(compositions, columns)
    notes += filter(None, (composition.note for composition in compositions))
    return replace(as_read, columns=tuple(columns.values()), notes=(*as_read.notes, *notes))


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
    def also_needed(self) -> list[str]:
        """The columns that the steps read, whether or not they are clustered on."""
        summed = [name for one in self.sums for name in one.columns]
        return [*summed, *self.adjustment.logs.summed, *filter(None, [self.batch_column])]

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
