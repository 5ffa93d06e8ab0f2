"""Transposing a table of genes, proteins or analytes, so that its samples are the rows."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
import pyarrow as pa

from rfviz.table.reading.dates import is_date
from rfviz.table.reading.draft import Draft
from rfviz.table.reading.grid import Grid
from rfviz.table.reading.limits import MAX_COLUMNS, check_shape
from rfviz.table.reading.numbers import parse_cell, parse_numbers
from rfviz.table.reading.remarks import Remarks
from rfviz.table.table import BELOW
from rfviz.table.vocabulary import measurand
from rfviz.text import count, listing

_FEWEST_SAMPLES = 4  # fewer columns of results do not show a pattern
_MOST_ANALYTES = 400  # on a laboratory's sheet
_PREVIEW = 30  # rows or columns


@dataclass(frozen=True, eq=False)
class TransposePlan:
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
    names = list(filter(None, drafts[0].cells.to_pylist()))
    others = drafts[1:_PREVIEW]
    columns = [[parse_cell(cell or "") for cell in d.cells[:_PREVIEW].to_pylist()] for d in others]
    n_numeric = sum(
        2 * sum(c.is_number or c.missing for c in cells) > len(cells) for cells in columns
    )
    if len(set(names)) < len(names) or n_numeric < max(_FEWEST_SAMPLES, 0.7 * len(others)):
        return False
    headings = [draft.name.rpartition(" ") for draft in others]
    are_visits = all(site and is_date(day) for site, _, day in headings)
    are_analytes = 2 * sum(bool(measurand(name)) for name in names) > len(names)
    return are_analytes or (are_visits and any(c.censored for cells in columns for c in cells))


def transposed_drafts(
    grid: Grid, header: int, plan: TransposePlan, remarks: Remarks
) -> list[Draft]:
    rows = plan.rows
    columns = list(plan.samples)
    places = np.ascontiguousarray(grid.places[np.ix_(rows, np.array(columns))])
    remarks.note(f"Turned the table: {count(len(columns), 'sample')} are now its rows.")
    for note in plan.notes:
        remarks.note(note)
    kept = (plan.name_column, plan.label_column, *columns)
    if others := [name for j, name in enumerate(grid.row(header)) if name and j not in kept]:
        remarks.note(f"Left out, because they are not samples: {listing(others, 5)}.")
    zeros = np.zeros(places.shape, bool)
    if plan.zero_is_undetected or len(rows) >= MAX_COLUMNS:
        zeros = (parse_numbers(grid.cells.take(places.ravel())).values == 0).reshape(places.shape)
    if len(rows) >= MAX_COLUMNS:  # a whole genome fits once the silent genes are gone
        seen = ~zeros.all(axis=1)
        remarks.note(f"Left out {count(int((~seen).sum()), 'row')} with 0 in every sample.")
        rows, places, zeros = (array[seen] for array in (rows, places, zeros))
    check_shape(len(columns), len(rows))

    names = grid.texts(rows, plan.name_column)
    labels = names if plan.label_column is None else grid.texts(rows, plan.label_column)
    cells = grid.cells.take(places.ravel())
    samples = pa.array(plan.samples.values())
    drafts = [Draft(plan.heading or "Sample", samples, kind="text", is_key=True)]
    drafts += [replace(draft, part="annotation") for draft in plan.annotations]
    return drafts + [
        Draft(
            name or f"Row {grid.file_rows[rows[i]]}",
            cells.slice(i * len(columns), len(columns)),
            None if grid.stored is None else grid.stored[places[i]],
            np.int8(BELOW) * zeros[i] if plan.zero_is_undetected else None,
            kind="number",
            part="measurement",
            label="" if label == name and ";" not in name else (label or name).split(";")[0],
        )
        for i, (name, label) in enumerate(zip(names, labels, strict=True))
    ]
