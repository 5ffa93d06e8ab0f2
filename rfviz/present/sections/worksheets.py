"""The sheets that only the workbook has: the clusters, every row, and every column by cluster."""

from collections.abc import Iterator
from functools import partial

import numpy as np

from rfviz import text
from rfviz.analysis import stages
from rfviz.analysis.pipeline import Analysis
from rfviz.assess.description import columns
from rfviz.core import progress
from rfviz.present import sheets, tables
from rfviz.present.blocks import Part, Worksheet
from rfviz.present.document import Document
from rfviz.present.figures.style import colour
from rfviz.present.sections.registry import section
from rfviz.present.sheets import (
    MAX_TEXT,
    SHARE,
    SHEET_COLUMNS,
    SHEET_ROWS,
    Heading,
    SheetWriter,
    typed_cells,
    typed_level,
)

MAX_CELLS = 3_000_000
MAX_PROFILED = 500  # columns
MAX_LEVELS = 200
FILLED = {"bg_color": "#FFE9B3", "italic": True}
COLUMN = Heading("Column", 30)
CLUSTER = Heading("Cluster", 34)
_COUNTED = ("Observed", "Missing", "Non-detects")


def rows_fit(analysis: Analysis, most_cells: int = MAX_CELLS) -> bool:
    """Return whether the table itself has room in a workbook."""
    table = analysis.get(stages.table)
    n_rows, n_columns = table.n_rows, len(table.columns)
    return n_rows * n_columns <= most_cells and n_rows <= SHEET_ROWS and n_columns <= SHEET_COLUMNS


@section("", "workbook")
def first_sheet(document: Document) -> Iterator[Part]:
    yield Part("Clusters", [Worksheet(partial(_clusters, document), waits=True)])


def _clusters(document: Document, writer: SheetWriter, name: str) -> None:
    summary = document.summary
    headings = [
        Heading("Cluster", 8),
        Heading("Name", 34),
        Heading("Rows", 9),
        Heading("Share", 9, SHARE),
        Heading("Stability", 9, "0.00"),
        Heading("Share filled in", 14, SHARE),
        Heading("Medoid", 16),
        Heading("Traits", 62),
        Heading("Rule", 44),
        Heading("Share right", 11, SHARE),
        Heading("Share found", 12, SHARE),
        Heading("Note", 40),
    ]
    rows = [
        (
            *(c.number, c.name, c.size, c.share, c.stability, c.filled_share, c.medoid),
            "\n".join(f"{trait.label} ({trait.detail})" for trait in c.traits),
            *((c.rule_text, c.rule.precision, c.rule.coverage) if c.rule else (None,) * 3),
            c.comment,
        )
        for c in summary.clusters
    ]
    sheet = writer.sheet(name, headings, rows, wrap=True)
    for i, card in enumerate(summary.clusters):
        swatch = {"bg_color": colour(i), "font_color": "white", "bold": True, "align": "center"}
        writer.cell(sheet, i + 1, 0, card.number, valign="top", **swatch)
    remarks = [
        *summary.finding,
        *summary.cautions,
        summary.made_by,
        summary.weighting,
        "On the Rows sheet, shaded cells in italics were missing and have been filled in."
        if rows_fit(document.analysis)
        else "The table is too large for a sheet, so its rows are only in clusters.csv.",
        *document.get(stages.adjustment).notes,
        *document.get(stages.filling).notes,
    ]
    table = document.get(stages.table)
    if cut := [c.name for c in table.columns if max(map(len, c.levels), default=0) > MAX_TEXT]:
        remarks.append(
            f"Text was cut at Excel's limit of {MAX_TEXT:,} characters in {text.listing(cut)}. "
            "The CSV of the rows has all of it."
        )
    for i, remark in enumerate(filter(None, remarks), summary.k + 2):
        writer.cell(sheet, i, 1, remark)


@section("", "workbook")
def rows(document: Document) -> Iterator[Part]:
    if rows_fit(document.analysis):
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
    inputs = [
        Heading(title, min(max(len(title) + 4, 19 if column.kind == "date" else 11), 30))
        for title, column in zip(titles, table.columns, strict=True)
    ]
    sheet = writer.sheet(name, ours + inputs)
    placed = (array.tolist() for array in (rows, clustering.labels, clustering.confidence))
    for row, label, confidence in zip(*placed, strict=True):
        writer.cell(sheet, row + 1, 0, label + 1)
        writer.cell(sheet, row + 1, 1, names[label])
        writer.cell(sheet, row + 1, 2, confidence, num_format="0.000")
    for row in np.flatnonzero(remarks).tolist():
        writer.cell(sheet, row + 1, 3, remarks[row])
    unfilled = analysis.get(stages.table)
    worded = analysis.get(stages.unfillable).worded
    tracked = progress.track("Writing the workbook", table.columns, len(table.columns))
    for j, column in enumerate(tracked, len(ours)):
        cells = typed_cells(column)
        for i in np.flatnonzero(worded.get(column.name, False)).tolist():
            cells[i] = column.cells[i].as_py()
        were_filled = (unfilled[column.name].missing & ~column.missing).tolist()
        for i, (value, was_filled) in enumerate(zip(cells, were_filled, strict=True), 1):
            writer.cell(sheet, i, j, value, **(FILLED if was_filled else {}))
    sheet.autofilter(0, 0, table.n_rows, len(ours) + len(inputs) - 1)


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
            marks = [sheets.typed_value(variable, row[mark]) for mark in columns.PERCENTILES]
            numbers.append((variable.title, name, *(row.get(n, 0) for n in _COUNTED), *marks))
    if numbers:
        figures = [Heading(title, 12) for title in (*_COUNTED, *columns.PERCENTILES)]
        yield Part("Profiles of numbers", [Worksheet.of([COLUMN, CLUSTER, *figures], numbers)])
    if levels:
        figures = [Heading("Rows", 9), Heading("Share of cluster", 16, SHARE)]
        headings = [COLUMN, Heading("Level", 28), CLUSTER, *figures]
        yield Part("Profiles of categories", [Worksheet.of(headings, levels)])
