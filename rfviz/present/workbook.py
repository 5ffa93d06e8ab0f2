"""The Excel workbook: a sheet for each part."""

import io
import re

from xlsxwriter import Workbook

from rfviz.analysis import stages
from rfviz.analysis.pipeline import Analysis
from rfviz.errors import InputError
from rfviz.present.blocks import Part, Table, Text, Worksheet
from rfviz.present.document import Document
from rfviz.present.sections import parts
from rfviz.present.sheets import SHEET_COLUMNS, SHEET_ROWS, SheetWriter

MAX_CELLS = 3_000_000
_LONGEST_NAME = 31  # of a sheet


def fits_a_workbook(analysis: Analysis, most_cells: int = MAX_CELLS) -> bool:
    table = analysis.get(stages.table)
    n_rows, n_columns = table.n_rows, len(table.columns)
    return n_rows * n_columns <= most_cells and n_rows <= SHEET_ROWS and n_columns <= SHEET_COLUMNS


def workbook_xlsx(analysis: Analysis) -> bytes:
    if not fits_a_workbook(analysis):
        raise InputError(
            f"A workbook holds at most {MAX_CELLS:,} cells, {SHEET_ROWS:,} rows and "
            f"{SHEET_COLUMNS:,} columns. Take the rows as CSV."
        )
    output = io.BytesIO()
    with Workbook(output, {"in_memory": True}) as book:
        writer = SheetWriter(book)
        waiting = []
        for part in parts(Document(analysis, "workbook")):
            name = book.add_worksheet(re.sub(r"[][:*?/\\']", " ", part.title)[:_LONGEST_NAME]).name
            if any(isinstance(block, Worksheet) and block.waits for block in part.blocks):
                waiting.append((name, part))
            else:
                _write(writer, name, part)
        for name, part in waiting:
            _write(writer, name, part)
    return output.getvalue()


def _write(writer: SheetWriter, name: str, part: Part) -> None:
    """Write the part's one table or worksheet, with any text to the right of a table."""
    n_columns = 0
    match part.the_one(Worksheet, Table):
        case Worksheet(write):
            write(writer, name)
        case Table(frame):
            writer.table(name, frame.head(SHEET_ROWS))
            n_columns = len(frame.columns)
    for row, block in enumerate((b for b in part.blocks if isinstance(b, Text)), 1):
        words = " ".join(filter(None, (block.lead, block.words, block.aside)))
        writer.cell(writer.named(name), row, n_columns + 1, words)
