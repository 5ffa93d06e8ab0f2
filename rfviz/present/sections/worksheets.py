"""The sheets that only the workbook has: every row, and every column by cluster."""

from collections.abc import Iterator
from functools import partial

import numpy as np

from rfviz.analysis import stages
from rfviz.analysis.pipeline import Analysis
from rfviz.assess.description import columns
from rfviz.core import progress
from rfviz.present import tables
from rfviz.present.blocks import Part, Worksheet
from rfviz.present.document import Document
from rfviz.present.sections.registry import section
from rfviz.present.sheets import (
    SHARE,
    Heading,
    SheetWriter,
    Value,
    typed_cells,
    typed_date,
    typed_level,
    typed_number,
)
from rfviz.table.features import Variable

MAX_PROFILED = 500  # columns
MAX_LEVELS = 200
FILLED = {"bg_color": "#FFE9B3", "italic": True}
COLUMN = Heading("Column", 30)
CLUSTER = Heading("Cluster", 34)
_COUNTED = ("Observed", "Missing", "Non-detects")


@section("", "workbook")
def rows(document: Document) -> Iterator[Part]:
    yield Part("Rows", [Worksheet(partial(_rows, document.analysis))])


def _rows(analysis: Analysis, writer: SheetWriter, name: str) -> None:
    table = analysis.get(stages.filled)
    rows = analysis.get(stages.selection).rows
    clustering = analysis.get(stages.clustering)
    names = analysis.get(stages.names)
    ours = [Heading("cluster", 8), Heading("cluster_name", 30), Heading("confidence", 11)]
    remarks = tables.remarks(analysis)
    ours.append(Heading("remark", 32 if remarks.any() else 8))
    titles = tables.free_names(tables.titles(table), [heading.title for heading in ours])
    theirs = [
        Heading(title, min(max(len(title) + 4, 19 if column.kind == "date" else 11), 30))
        for title, column in zip(titles, table.columns, strict=True)
    ]
    sheet = writer.sheet(name, ours + theirs)
    placed = (array.tolist() for array in (rows, clustering.labels, clustering.confidence))
    for row, label, confidence in zip(*placed, strict=True):
        writer.cell(sheet, row + 1, 0, label + 1)
        writer.cell(sheet, row + 1, 1, names[label])
        writer.cell(sheet, row + 1, 2, confidence, num_format="0.000")
    for row in np.flatnonzero(remarks).tolist():
        writer.cell(sheet, row + 1, 3, remarks[row])
    given = analysis.get(stages.table)
    worded = analysis.get(stages.unfillable).worded
    tracked = progress.track("Writing the workbook", table.columns, len(table.columns))
    for j, column in enumerate(tracked, len(ours)):
        cells = typed_cells(column)
        for i in np.flatnonzero(worded.get(column.name, False)).tolist():
            cells[i] = column.cells[i].as_py()
        were_filled = (given[column.name].missing & ~column.missing).tolist()
        for i, (value, was_filled) in enumerate(zip(cells, were_filled, strict=True), 1):
            writer.cell(sheet, i, j, value, **(FILLED if was_filled else {}))
    sheet.autofilter(0, 0, table.n_rows, len(ours) + len(theirs) - 1)


@section("", "workbook")
def profiles(document: Document) -> Iterator[Part]:
    names = document.names
    numbers = []
    levels = []
    for column in map(document.column, document.get(stages.profiles).effects.index[:MAX_PROFILED]):
        variable = column.variable
        if variable.levels:
            shown, counts, totals = columns.level_totals(
                column, document.labels, len(names), MAX_LEVELS
            )
            shares = columns.shares_of(totals, 1)
            levels += [
                (variable.title, typed_level(level), name, counts[i, j], shares[i, j])
                for j, level in enumerate(shown)
                for i, name in enumerate(names)
            ]
            continue
        records = columns.percentiles(column, document.labels, len(names)).to_dict("records")
        for name, row in zip(names, records, strict=True):
            marks = [_typed(variable, row[mark]) for mark in columns.PERCENTILES]
            numbers.append((variable.title, name, *(row.get(n, 0) for n in _COUNTED), *marks))
    if numbers:
        figures = [Heading(title, 12) for title in (*_COUNTED, *columns.PERCENTILES)]
        yield Part("Profiles of numbers", [Worksheet.of([COLUMN, CLUSTER, *figures], numbers)])
    if levels:
        figures = [Heading("Rows", 9), Heading("Share of cluster", 16, SHARE)]
        headings = [COLUMN, Heading("Level", 28), CLUSTER, *figures]
        yield Part("Profiles of categories", [Worksheet.of(headings, levels)])


def _typed(variable: Variable, value: float) -> Value:
    if np.isnan(value) or variable.censored_text(value):
        return variable.show(value)
    if variable.levels:
        return typed_level(variable.show(value))
    return (typed_date if variable.is_date else typed_number)(value, variable.exact(value))
