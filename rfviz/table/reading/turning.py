"""Turning a table of genes, proteins or analytes, so that its samples are the rows."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
import pyarrow as pa

from rfviz.fields.water.analytes import analyte_of
from rfviz.table.reading.dates import is_date
from rfviz.table.reading.draft import Draft
from rfviz.table.reading.grid import Grid
from rfviz.table.reading.limits import MAX_COLUMNS, check_shape
from rfviz.table.reading.numbers import parse_cell, parse_numbers
from rfviz.table.reading.remarks import Remarks
from rfviz.table.table import BELOW
from rfviz.text import count, listing

_FEWEST_SAMPLES, _MOST_ANALYTES = 4, 400
_GLANCE = 30  # rows or columns


@dataclass(frozen=True, eq=False)
class Turn:
    """Which of a grid's columns are samples, and which of its rows were measured in them."""

    tool: str
    samples: dict[int, str]  # their names, by position
    rows: np.ndarray
    name_column: int = 0
    label_column: int | None = None
    annotations: Sequence[Draft] = ()  # about the samples
    heading: str = ""  # over the samples' names
    zero_is_undetected: bool = False
    notes: Sequence[str] = ()


def is_lab_sheet(drafts: Sequence[Draft]) -> bool:
    """Return whether analytes run down the first column, and samples across.

    Unknown names count if each heading is a site with a date, and there are non-detects.
    """
    if len(drafts) <= _FEWEST_SAMPLES or not 2 < len(drafts[0].cells) <= _MOST_ANALYTES:
        return False
    names, others = list(filter(None, drafts[0].cells.to_pylist())), drafts[1:_GLANCE]
    columns = [[parse_cell(cell or "") for cell in d.cells[:_GLANCE].to_pylist()] for d in others]
    n_of_results = sum(2 * sum(c.is_number or c.gap for c in own) > len(own) for own in columns)
    if len(set(names)) < len(names) or n_of_results < max(_FEWEST_SAMPLES, 0.7 * len(others)):
        return False
    headings = [draft.name.rpartition(" ") for draft in others]
    are_visits = all(site and is_date(day) for site, _, day in headings)
    n_analytes = sum(bool(analyte_of(name)) for name in names)
    return 2 * n_analytes > len(names) or (
        are_visits and any(c.censored for own in columns for c in own)
    )


def turned(grid: Grid, header: int, turn: Turn, remarks: Remarks) -> list[Draft]:
    rows, columns = turn.rows, list(turn.samples)
    places = np.ascontiguousarray(grid.places[np.ix_(rows, np.array(columns))])
    remarks.note(f"Turned the table: {count(len(columns), 'sample')} are now its rows.")
    for note in turn.notes:
        remarks.note(note)
    kept = (turn.name_column, turn.label_column, *columns)
    if others := [name for j, name in enumerate(grid.row(header)) if name and j not in kept]:
        remarks.note(f"Left out, because they are not samples: {listing(others, 5)}.")
    zeros = np.zeros(places.shape, bool)
    if turn.zero_is_undetected or len(rows) >= MAX_COLUMNS:
        zeros = (parse_numbers(grid.cells.take(places.ravel())).values == 0).reshape(places.shape)
    if len(rows) >= MAX_COLUMNS:  # a whole genome fits once the silent genes are gone
        seen = ~zeros.all(axis=1)
        remarks.note(f"Left out {count(int((~seen).sum()), 'row')} with 0 in every sample.")
        rows, places, zeros = rows[seen], places[seen], zeros[seen]
    check_shape(len(columns), len(rows))

    names = grid.texts(grid.places[rows, turn.name_column])
    labels = (
        names if turn.label_column is None else grid.texts(grid.places[rows, turn.label_column])
    )
    cells, n = grid.cells.take(places.ravel()), len(columns)
    drafts = [
        Draft(turn.heading or "Sample", pa.array(turn.samples.values()), kind="text", is_key=True)
    ]
    drafts += [replace(draft, part="annotation") for draft in turn.annotations]
    for i, (name, label) in enumerate(zip(names, labels, strict=True)):
        draft = Draft(
            name or f"Row {grid.file_rows[rows[i]]}",
            cells.slice(i * n, n),
            None if grid.stored is None else grid.stored[places[i]],
            kind="number",
            part="measurement",
            label="" if label == name and ";" not in name else (label or name).split(";")[0],
        )
        if turn.zero_is_undetected:
            draft = replace(draft, censored=np.int8(BELOW) * zeros[i])
        drafts.append(draft)
    return drafts
