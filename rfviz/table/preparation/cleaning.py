"""The steps that need no roles: codes become missing values, and derived columns are added."""

from collections.abc import Sequence
from dataclasses import replace

from rfviz import text
from rfviz.errors import InputError
from rfviz.table.options import Derived
from rfviz.table.preparation.codes import Codes, codes_doubt, codes_note, is_tick_box, without_codes
from rfviz.table.preparation.derived import derive, derived_note
from rfviz.table.preparation.shares import Composition, share_columns
from rfviz.table.table import Table

_TICKED = (("-1", "not ticked"), ("1", "ticked"))


def cleaned(
    table: Table,
    codes: Codes,
    derived: Sequence[Derived],
    compositions: Sequence[Composition],
    *,
    has_ticks: bool,
) -> Table:
    """Return the table with its codes read as missing, and any derived columns added."""
    columns = table.by_name | {name: without_codes(table[name], codes[name]) for name in codes}
    notes = codes_note(codes)
    if ticks := [c for c in table.columns if has_ticks and not c.value_labels and is_tick_box(c)]:
        columns |= {column.name: replace(column, value_labels=_TICKED) for column in ticks}
        notes.append(
            f"In {text.count(len(ticks), 'column')} of only -1 and 1, -1 means “not ticked”."
        )
    for recipe in derived:
        if recipe.name in columns or not recipe.name.strip():
            raise InputError(
                f"A derived column needs a name of its own, and “{recipe.name}” is not."
            )
        parts = [columns.get(name) or table[name] for name in recipe.columns]
        columns[recipe.name] = derive(recipe, parts)
        notes.append(derived_note(recipe, parts))
    columns |= share_columns(compositions, columns)
    notes += filter(None, (composition.note for composition in compositions))
    result = replace(table, columns=tuple(columns.values()), notes=(*table.notes, *notes))
    return replace(result, doubts=tuple(dict.fromkeys([*table.doubts, *codes_doubt(result)])))
