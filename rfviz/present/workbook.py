"""The Excel workbook: clusters, rows, filled cells, profiles and settings."""

import io
from functools import cache

import numpy as np
from xlsxwriter import Workbook
from xlsxwriter.utility import xl_col_to_name

from rfviz import text
from rfviz.analysis import stages
from rfviz.analysis.pipeline import Analysis
from rfviz.assess.description import columns
from rfviz.core import progress
from rfviz.errors import InputError
from rfviz.fields.water.report import Study, files
from rfviz.present import contents, tables
from rfviz.present.figures.style import colour
from rfviz.present.sheets import (
    MAX_TEXT,
    Heading,
    SheetWriter,
    Value,
    typed_date,
    typed_level,
    typed_number,
)
from rfviz.present.summary import Summary, summarise
from rfviz.present.typing import formula, preparation
from rfviz.table.features import Variable
from rfviz.table.table import Column

MAX_CELLS = 3_000_000
SHEET_ROWS, SHEET_COLUMNS = 1_048_575, 16_380  # Excel's, less our header and columns
MAX_TYPED, MAX_DIFFERENCES = 20_000, 20_000  # rows
MAX_FORMULA = 7_500  # characters: Excel takes 8,192
MAX_PROFILED, MAX_LEVELS = 500, 200
SHARE = "0.0%"
FILLED = {"bg_color": "#FFE9B3", "italic": True}
COLUMN, CLUSTER = Heading("Column", 30), Heading("Cluster", 34)
OF_CLUSTER = Heading("Share of cluster", 16, SHARE)


def fits_a_workbook(analysis: Analysis, most_cells: int = MAX_CELLS) -> bool:
    n_rows, n_columns = analysis.get(stages.table).n_rows, len(analysis.get(stages.table).columns)
    return n_rows * n_columns <= most_cells and n_rows <= SHEET_ROWS and n_columns <= SHEET_COLUMNS


def workbook_xlsx(analysis: Analysis) -> bytes:
    if not fits_a_workbook(analysis):
        raise InputError(
            f"A workbook holds at most {MAX_CELLS:,} cells, {SHEET_ROWS:,} rows and "
            f"{SHEET_COLUMNS:,} columns. Take the rows as CSV."
        )
    output, summary = io.BytesIO(), summarise(analysis)
    with Workbook(output, {"in_memory": True}) as book:
        writer = SheetWriter(book)
        book.add_worksheet("Clusters")  # filled last, since it may have to wait for the stability
        if analysis.is_monitoring:
            _monitoring(writer, analysis)
        _rows(writer, analysis)
        _profiles(writer, analysis, summary)
        writer.table("Differences", analysis.get(stages.differences).table.head(MAX_DIFFERENCES))
        if markers := analysis.get(stages.markers):
            writer.table("Markers", markers.table)
        _typing(writer, analysis, summary)
        _labels(writer, analysis)
        analysis.get(stages.stability)
        _clusters(writer, analysis, summarise(analysis))
        commands = contents.repeat_commands(analysis)
        lines = [
            *contents.methods(analysis).items(),
            *((f"Command, for {shells}", line) for shells, line in commands.items()),
        ]
        headings = [Heading("Step", 16), Heading("What was done", 130)]
        writer.sheet("Settings", headings, lines, wrap=True)
    return output.getvalue()


def _clusters(writer: SheetWriter, analysis: Analysis, summary: Summary) -> None:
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
            *((c.rule.words, c.rule.precision, c.rule.coverage) if c.rule else (None,) * 3),
            c.comment,
        )
        for c in summary.clusters
    ]
    sheet = writer.sheet("Clusters", headings, rows, wrap=True)
    for i, card in enumerate(summary.clusters):
        swatch = {"bg_color": colour(i), "font_color": "white", "bold": True, "align": "center"}
        writer.cell(sheet, i + 1, 0, card.number, valign="top", **swatch)
    remarks = [
        *summary.finding,
        *contents.cautions(analysis),
        summary.made_by,
        summary.weighting,
        "On the Rows sheet, shaded cells in italics were missing and have been filled in.",
        *analysis.get(stages.adjustment).notes,
        *analysis.get(stages.filling).notes,
    ]
    table = analysis.get(stages.table)
    if cut := [c.name for c in table.columns if max(map(len, c.levels), default=0) > MAX_TEXT]:
        remarks.append(
            f"Text was cut at Excel's limit of {MAX_TEXT:,} characters in {text.listing(cut)}. "
            "The CSV of the rows has all of it."
        )
    for i, remark in enumerate(filter(None, remarks), summary.k + 2):
        writer.cell(sheet, i, 1, remark)


def _rows(writer: SheetWriter, analysis: Analysis) -> None:
    table, rows = analysis.get(stages.filled), analysis.get(stages.selection).rows
    clustering, names = analysis.get(stages.clustering), analysis.get(stages.names)
    ours = [Heading("cluster", 8), Heading("cluster_name", 30), Heading("confidence", 11)]
    remarks = tables.remarks(analysis)
    ours.append(Heading("remark", 32 if remarks.any() else 8))
    titles = tables.free_names(tables.titles(table), [heading.title for heading in ours])
    theirs = [
        Heading(title, min(max(len(title) + 4, 19 if column.kind == "date" else 11), 30))
        for title, column in zip(titles, table.columns, strict=True)
    ]
    sheet = writer.sheet("Rows", ours + theirs)
    placed = (array.tolist() for array in (rows, clustering.labels, clustering.confidence))
    for row, label, confidence in zip(*placed, strict=True):
        writer.cell(sheet, row + 1, 0, label + 1)
        writer.cell(sheet, row + 1, 1, names[label])
        writer.cell(sheet, row + 1, 2, confidence, num_format="0.000")
    for row in np.flatnonzero(remarks).tolist():
        writer.cell(sheet, row + 1, 3, remarks[row])
    given, worded = analysis.get(stages.table), analysis.get(stages.unfillable).worded
    tracked = progress.track("Writing the workbook", table.columns, len(table.columns))
    for j, column in enumerate(tracked, len(ours)):
        cells = _typed_cells(column)
        for i in np.flatnonzero(worded.get(column.name, False)).tolist():
            cells[i] = column.cells[i].as_py()
        were_filled = (given[column.name].missing & ~column.missing).tolist()
        for i, (value, was_filled) in enumerate(zip(cells, were_filled, strict=True), 1):
            writer.cell(sheet, i, j, value, **(FILLED if was_filled else {}))
    sheet.autofilter(0, 0, table.n_rows, len(ours) + len(theirs) - 1)


def _typed_cells(column: Column) -> list[Value]:
    """Return the cleaned cells, each in the type that a spreadsheet has for it."""
    cells: list[Value] = list(column.shown())
    values, levels = column.values.tolist(), cache(typed_level)
    for i in np.flatnonzero(~np.isnan(column.values) & (column.censored == 0)).tolist():
        if column.kind == "number":
            cells[i] = typed_number(values[i], str(cells[i]))
        elif column.kind == "date":
            cells[i] = typed_date(values[i], str(cells[i]))
        elif column.kind == "category":
            cells[i] = levels(cells[i])
    return cells


def _typed(variable: Variable, value: float) -> Value:
    if np.isnan(value) or variable.censored_text(value):
        return variable.show(value)
    if variable.levels:
        return typed_level(variable.show(value))
    return (typed_date if variable.is_date else typed_number)(value, variable.exact(value))


def _profiles(writer: SheetWriter, analysis: Analysis, summary: Summary) -> None:
    labels, numbers, levels = analysis.get(stages.clustering).labels, [], []
    counted = ["Observed", "Missing", "Non-detects"]
    for column in map(analysis.column, analysis.get(stages.profiles).effects.index[:MAX_PROFILED]):
        variable = column.variable
        if variable.levels:
            found, counts, totals = columns.level_totals(column, labels, summary.k, MAX_LEVELS)
            shares = columns.shares_of(totals, 1)
            levels += [
                (variable.title, typed_level(level), name, counts[i, j], shares[i, j])
                for j, level in enumerate(found)
                for i, name in enumerate(summary.names)
            ]
            continue
        rows = columns.percentiles(column, labels, summary.k).to_dict("records")
        for name, row in zip(summary.names, rows, strict=True):
            marks = [_typed(variable, row[mark]) for mark in columns.PERCENTILES]
            numbers.append((variable.title, name, *(row.get(n, 0) for n in counted), *marks))
    if numbers:
        figures = [Heading(title, 12) for title in (*counted, *columns.PERCENTILES)]
        writer.sheet("Profiles of numbers", [COLUMN, CLUSTER, *figures], numbers)
    if levels:
        headings = [COLUMN, Heading("Level", 28), CLUSTER, Heading("Rows", 9), OF_CLUSTER]
        writer.sheet("Profiles of categories", headings, levels)


def _monitoring(writer: SheetWriter, analysis: Analysis) -> None:
    study, names = Study(analysis), files.applying(analysis)
    sheets = {
        n.removesuffix(".csv").capitalize(): make(study)
        for n, make in files.TABLES.items()
        if n in names
    }
    sheets["Water types"] = study.typed_samples
    for name, table in sheets.items():
        if table is not None and len(table):
            writer.table(name, table.head(SHEET_ROWS))


def _labels(writer: SheetWriter, analysis: Analysis) -> None:
    """The rows keep the file's names, so this says which is which."""
    labels = analysis.get(stages.labels)
    rows = [(n, labels(n), full or n) for n, full in labels.given.items() if labels(n) != n]
    if rows:
        writer.sheet("Labels", [COLUMN, Heading("Shown as", 50), Heading("In full", 100)], rows)


def _typing(writer: SheetWriter, analysis: Analysis, summary: Summary) -> None:
    """The tree's columns for every row, with a formula that follows any change to them."""
    tool, n_rows = analysis.get(stages.typing), min(analysis.get(stages.table).n_rows, MAX_TYPED)
    columns, rows = [tool.table[name] for name in tool.root.columns], np.arange(n_rows)
    cells = {c.name: f"{xl_col_to_name(j)}\0" for j, c in enumerate(columns, 1)}
    template = formula(tool.root, tool.table, cells)
    if not columns or len(template) > MAX_FORMULA:
        return
    headings = [
        Heading("typed_cluster", 14),
        *(Heading(c.name, min(max(len(c.name) + 2, 11), 30)) for c in columns),
    ]
    sheet = writer.sheet("Typing", headings)
    for i, label in enumerate(tool.root.predict(tool.table, rows).tolist(), 1):
        sheet.write_formula(i, 0, template.replace("\0", str(i + 1)), None, label + 1)
    for j, column in enumerate(columns, 1):
        for i, value in enumerate(_typed_cells(column.take(rows)), 1):
            writer.cell(sheet, i, j, value)
    notes = [
        f"{tool.finding(summary.noun)}. {tool.about}",
        "Type or paste other rows under the headings, and fill column A down.",
        preparation(analysis),
        *summary.names,
    ]
    for i, note in enumerate(notes):
        writer.cell(sheet, i, len(columns) + 2, note)
