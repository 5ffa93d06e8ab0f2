"""The typing tree: as a picture, and as a formula in the workbook."""

from collections.abc import Iterator
from functools import partial

import numpy as np
import pandas as pd
from xlsxwriter.utility import xl_col_to_name

from rfviz.analysis import stages
from rfviz.present.blocks import Part, Table, Tree, Worksheet, quiet
from rfviz.present.document import Document
from rfviz.present.figures.typing import outline
from rfviz.present.sections.registry import section
from rfviz.present.sheets import Heading, SheetWriter, typed_cells
from rfviz.present.typing import formula, preparation
from rfviz.present.wording import typing as wording

MAX_TYPED = 20_000  # rows
MAX_FORMULA = 7_500  # characters: Excel takes 8,192
_MOST_LEAVES = 10  # that can be read on a slide
START = "Start at the top, and follow the answers."


def tree_part(document: Document) -> Part:
    tool = document.get(stages.typing)
    about = quiet(
        START, wording.about(tool, document.get(stages.who)), preparation(document.analysis)
    )
    title = wording.finding(tool, document.get(stages.noun))
    return Part(title, [Tree(outline(tool, document.names)), about])


def confusion(document: Document) -> Table:
    tool = document.get(stages.typing)
    typed = [f"Typed as {i + 1}" for i in range(tool.k)]
    return Table.by_cluster(pd.DataFrame(tool.confusion, document.names, typed))


@section("typing", "report")
def tree(document: Document) -> Iterator[Part]:
    if document.has_a_tested_tree:
        yield tree_part(document)
        yield Part("", [confusion(document)])


@section("typing", "deck")
def tree_slide(document: Document) -> Iterator[Part]:
    tool = document.get(stages.typing)
    if not document.has_a_tested_tree or len(tool.root.leaves) > _MOST_LEAVES:
        return
    notes = [wording.about(tool, document.get(stages.who))]
    title = wording.finding(tool, document.get(stages.noun))
    yield Part(title, [Tree(outline(tool, document.names))], START, notes=notes)


@section("", "workbook")
def formula_sheet(document: Document) -> Iterator[Part]:
    tool = document.get(stages.typing)
    cells = {name: f"{xl_col_to_name(j)}\0" for j, name in enumerate(tool.root.columns, 1)}
    if cells and len(template := formula(tool.root, tool.table, cells)) <= MAX_FORMULA:
        yield Part("Typing", [Worksheet(partial(_sheet, document, template))])


def _sheet(document: Document, template: str, writer: SheetWriter, name: str) -> None:
    """Write the tree's columns for every row, with a formula that follows any change to them."""
    tool = document.get(stages.typing)
    columns = [tool.table[asked] for asked in tool.root.columns]
    rows = np.arange(min(tool.table.n_rows, MAX_TYPED))
    headings = [
        Heading("typed_cluster", 14),
        *(Heading(c.name, min(max(len(c.name) + 2, 11), 30)) for c in columns),
    ]
    sheet = writer.sheet(name, headings)
    for i, label in enumerate(tool.root.predict(tool.table, rows).tolist(), 1):
        sheet.write_formula(i, 0, template.replace("\0", str(i + 1)), None, label + 1)
    for j, column in enumerate(columns, 1):
        for i, value in enumerate(typed_cells(column.take(rows)), 1):
            writer.cell(sheet, i, j, value)
    notes = [
        f"{wording.finding(tool, document.get(stages.noun))}. {wording.about(tool)}",
        "Type or paste other rows under the headings, and fill column A down.",
        preparation(document.analysis),
        *document.names,
    ]
    for i, note in enumerate(notes):
        writer.cell(sheet, i, len(columns) + 2, note)
