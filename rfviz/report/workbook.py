"""The Excel workbook: clusters, rows, filled cells, profiles and settings."""

import io
from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np
from xlsxwriter import Workbook

from rfviz import progress
from rfviz.data.table import Column
from rfviz.errors import InputError
from rfviz.explain import columns
from rfviz.figures.style import colour
from rfviz.pipeline import Analysis
from rfviz.report import contents, tables
from rfviz.report.summary import Summary, summarise

MAX_CELLS = 3_000_000
MAX_ROWS, MAX_COLUMNS = 1_048_575, 16_380  # Excel's, less our header and columns
MAX_PROFILED, MAX_LEVELS = 500, 200


def fits_a_workbook(analysis: Analysis, most_cells: int = MAX_CELLS) -> bool:
    n_rows, n_columns = analysis.get("table").n_rows, len(analysis.get("table").columns)
    return n_rows * n_columns <= most_cells and n_rows <= MAX_ROWS and n_columns <= MAX_COLUMNS


def workbook_xlsx(analysis: Analysis) -> bytes:
    if not fits_a_workbook(analysis):
        raise InputError(
            f"A workbook holds at most {MAX_CELLS:,} cells, {MAX_ROWS:,} rows and "
            f"{MAX_COLUMNS:,} columns. Take the rows as CSV."
        )
    analysis.get("resamples")
    output, summary = io.BytesIO(), summarise(analysis)
    with Workbook(output, {"in_memory": True}) as book:
        writer = _Writer(book)
        _clusters(writer, summary, contents.cautions(analysis))
        _rows(writer, analysis)
        _profiles(writer, analysis)
        if summary.outcomes:
            _outcomes(writer, summary)
        lines = [
            *contents.methods(analysis).items(),
            ("Command", contents.repeat_command(analysis)),
        ]
        writer.sheet("Settings", {"Step": 12, "What was done": 130}, lines, wrap=True)
    return output.getvalue()


class _Writer:
    def __init__(self, book: Workbook) -> None:
        self.book = book
        self.header = book.add_format({"bold": True, "bg_color": "#EEF2F5", "bottom": 1})
        self.filled = book.add_format({"bg_color": "#FFE9B3", "italic": True})
        self.percent = book.add_format({"num_format": "0.0%", "valign": "top"})
        self.wrapped = book.add_format({"text_wrap": True, "valign": "top"})

    def sheet(
        self,
        name: str,
        widths: dict[str, int],
        rows: Iterable[Sequence[Any]] = (),
        *,
        wrap: bool = False,
    ) -> Any:
        sheet = self.book.add_worksheet(name)
        sheet.freeze_panes(1, 0)
        titles, usual = list(widths), self.wrapped if wrap else None
        for j, title in enumerate(titles):
            self.cell(sheet, 0, j, title, self.header)
            sheet.set_column(j, j, widths[title])
        for i, row in enumerate(rows, 1):
            for j, value in enumerate(row):
                is_share = titles[j].startswith("Share")
                self.cell(sheet, i, j, value, self.percent if is_share else usual)
        return sheet

    @staticmethod
    def cell(sheet: Any, row: int, column: int, value: Any, form: Any = None) -> None:
        """Text is always written as text: the general `write` would make formulas and links."""
        if isinstance(value, str):
            if value:
                sheet.write_string(row, column, value, form)
        elif value is not None and np.isfinite(value):
            sheet.write_number(row, column, value, form)


def _clusters(writer: _Writer, summary: Summary, cautions: list[str]) -> None:
    widths = {
        "Cluster": 8,
        "Name": 34,
        "Rows": 9,
        "Share": 9,
        "Stability": 9,
        "Share filled in": 14,
        "Medoid": 16,
        "Traits": 62,
        "Rule": 44,
        "Share right": 11,
        "Share found": 12,
        "Note": 40,
    }
    rows = [
        (
            *(c.number, c.name, c.size, c.share, round(c.stability or 0, 2)),
            *(c.filled_share, c.medoid),
            "\n".join(f"{trait.label} ({trait.detail})" for trait in c.traits),
            *((c.rule.words, c.rule.precision, c.rule.coverage) if c.rule else (None,) * 3),
            c.comment,
        )
        for c in summary.clusters
    ]
    sheet = writer.sheet("Clusters", widths, rows, wrap=True)
    for i, card in enumerate(summary.clusters):
        swatch = {
            "bg_color": colour(i),
            "font_color": "white",
            "bold": True,
            "align": "center",
            "valign": "top",
        }
        writer.cell(sheet, i + 1, 0, card.number, writer.book.add_format(swatch))
    remarks = [
        *summary.finding,
        *cautions,
        summary.made_by,
        "On the Rows sheet, shaded cells in italics were missing and have been filled in.",
    ]
    for i, remark in enumerate(remarks, summary.k + 2):
        writer.cell(sheet, i, 1, remark)


def _rows(writer: _Writer, analysis: Analysis) -> None:
    table, rows = analysis.get("table"), analysis.get("selection").rows
    clustering, filled = analysis.get("clustering"), tables.filled_rows(analysis)
    ours = {"cluster": 8, "cluster_name": 30, "confidence": 11}
    names = tables.free_names(list(table.by_name), ours)
    sheet = writer.sheet("Rows", ours | {name: min(max(len(name) + 4, 11), 30) for name in names})
    for row, label, confidence in zip(rows, clustering.labels, clustering.confidence, strict=True):
        for j, value in enumerate((label + 1, analysis.get("names")[label], round(confidence, 3))):
            writer.cell(sheet, row + 1, j, value)
    tracked = progress.track("Writing the workbook", table.columns, len(table.columns))
    for j, column in enumerate(tracked, len(ours)):
        cells = filled[column.name].tolist()
        for i, (cell, was_gap) in enumerate(zip(cells, column.missing, strict=True), 1):
            writer.cell(sheet, i, j, _typed(cell, column), writer.filled if was_gap else None)
        for file_row, cell in column.odd_cells:
            if not cells[i := np.searchsorted(table.file_rows, file_row)]:
                writer.cell(sheet, i + 1, j, cell)  # not a number, nor filled in: as in the file
    sheet.autofilter(0, 0, table.n_rows, len(ours) + len(names) - 1)


def _typed(cell: str, column: Column) -> str | float:
    """A number, unless it is a non-detect or has more digits than Excel keeps."""
    if column.kind != "number":
        return cell
    try:
        value = float(cell.replace(",", ""))
    except ValueError:
        return cell
    return value if abs(value) < 1e15 else cell


def _profiles(writer: _Writer, analysis: Analysis) -> None:
    clustering, names, numbers, levels = analysis.get("clustering"), analysis.get("names"), [], []
    for name in analysis.get("profiles").effects.index[:MAX_PROFILED]:
        variable, values = analysis.get("observed").column(name)
        column = analysis.get("table")[name]
        if variable.levels:
            found, totals = columns.level_totals(
                variable, values, clustering.labels, clustering.k, MAX_LEVELS
            )
            shares = columns.shares_of(totals, 1)
            levels += [
                (name, level, names[i], totals[i, j], shares[i, j])
                for j, level in enumerate(found)
                for i in range(clustering.k)
            ]
            continue
        percentiles = columns.percentiles(variable, values, clustering.labels, clustering.k)
        for i, row in percentiles.iterrows():
            marks = [_typed(row[mark], column) for mark in columns.PERCENTILES]
            numbers.append((variable.title, names[i], row["Observed"], row["Missing"], *marks))
    counts = dict.fromkeys(["Observed", "Missing", *columns.PERCENTILES], 11)
    if numbers:
        writer.sheet("Profiles of numbers", {"Column": 28, "Cluster": 34, **counts}, numbers)
    if levels:
        writer.sheet(
            "Profiles of categories",
            {"Column": 28, "Level": 28, "Cluster": 34, "Rows": 9, "Share of cluster": 16},
            levels,
        )


def _outcomes(writer: _Writer, summary: Summary) -> None:
    rows = [
        (
            o.label,
            name,
            *((o.values[i], None) if o.is_rate else (None, o.values[i])),
            o.shares_of_total and o.shares_of_total[i],
        )
        for o in summary.outcomes
        for i, name in enumerate(summary.names)
    ]
    widths = {"Column": 30, "Cluster": 34, "Share of cluster": 16, "Mean": 12, "Share of total": 14}
    writer.sheet("Described columns", widths, rows)
