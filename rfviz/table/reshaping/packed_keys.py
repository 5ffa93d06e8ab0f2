"""Eurostat's first column, which packs several: `unit,geo\\time` heads cells such as `EUR,AT`."""

from dataclasses import replace

import pyarrow.compute as pc

from rfviz.table.options import ReadOptions
from rfviz.table.reading.columns import interpret
from rfviz.table.reading.draft import Draft
from rfviz.table.reading.remarks import Remarks
from rfviz.table.table import Table


def with_key_unpacked(table: Table) -> Table:
    """Return the table with a column for each part of such a key."""
    first = table.columns[0]
    heading, slash, _ = first.name.partition("\\")
    names = heading.split(",")
    if not slash or len(names) < 2 or first.cells.null_count or set(names) & set(table.by_name):
        return table
    parts = pc.split_pattern(first.cells, ",")
    if pc.list_value_length(parts).unique().to_pylist() != [len(set(names))]:
        return table
    drafts = [
        Draft(name, pc.list_element(parts, j), is_key=name == names[-1])
        for j, name in enumerate(names)
    ]
    columns, _ = interpret(drafts, table.file_rows, ReadOptions(), Remarks())
    notes = (*table.notes, f"The first column was split into {len(names)}, at its commas.")
    return replace(table, columns=(*columns, *table.columns[1:]), notes=notes)
