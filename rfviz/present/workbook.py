"""The Excel workbook: a sheet for each part."""

import io
import re

from xlsxwriter import Workbook

from rfviz.analysis.pipeline import Analysis
from rfviz.present.blocks import Part, Table, Text, Worksheet
from rfviz.present.document import Document
from rfviz.present.sections import parts
from rfviz.present.sheets import SHEET_ROWS, SheetWriter

_LONGEST_NAME = 31  # of a sheet


def workbook_xlsx(analysis: Analysis) -> bytes:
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
