"""The typing tool as it is handed over: as SQL, and as a spreadsheet's formula."""

import csv
import io
import re
from collections.abc import Callable, Mapping
from dataclasses import replace

from rfviz import text
from rfviz.analysis import stages
from rfviz.analysis.pipeline import Analysis
from rfviz.assess.typing.questions import Question
from rfviz.assess.typing.tree import Node
from rfviz.present import tables
from rfviz.present.csv_text import as_written
from rfviz.present.sheets import typed_level
from rfviz.present.sql import Sql
from rfviz.table.reading.formats import content_of
from rfviz.table.source import Source
from rfviz.table.table import ABOVE, BELOW, Column, Table

INPUT = "the input file"
_SQL_HEADER = """\
-- Gives each row of {table} the cluster that the typing tree of rfviz gives it:
--     SELECT <this file> AS typed_cluster FROM your_table
-- It is for PostgreSQL, SQLite and DuckDB. Another table needs the same headings and spellings.
-- A missing column is an error. SQLite then complains of an ESCAPE in one of the first lines.
"""


def table_for_sql(analysis: Analysis) -> str:
    """Return the name of the file that the SQL is for."""
    table = analysis.get(stages.table)
    names = analysis.get(stages.typing).root.columns
    ours = dict(zip(table.by_name, tables.headings(table, tables.OF_A_CLUSTERING), strict=True))
    if not analysis.get(stages.types_by_cells) or tables.clashing_in_sql(list(ours.values())):
        return tables.PREPARED
    are_renamed = any(as_written(ours[name]) != name for name in names)
    return INPUT if are_renamed and _heads_the_input(analysis, names) else "clusters.csv"


def _heads_the_input(analysis: Analysis, names: list[str]) -> bool:
    """Return whether a database would load the input as it is, with columns of these names."""
    read = analysis.get(stages.table).decided
    is_reshaped = read.pivot or read.transpose or read.rows_under_header or read.footer_rows
    if is_reshaped or (read.separator, read.header_row) != (",", 1):
        return False
    assert isinstance(analysis.data, Source) and read.encoding
    lines = io.TextIOWrapper(io.BytesIO(content_of(analysis.data)), read.encoding, newline="")
    return set(names) <= set(next(csv.reader(lines)))


def typing_sql(analysis: Analysis) -> bytes:
    typing = analysis.get(stages.typing)
    file = table_for_sql(analysis)
    columns = [typing.table[name] for name in typing.root.columns]
    headings = list(typing.table.by_name)
    if file == tables.PREPARED:
        columns = [replace(column, cells=column.texts()) for column in columns]
        headings = tables.prepared_headings(analysis)
    elif file == "clusters.csv":
        headings = tables.headings(typing.table, tables.OF_A_CLUSTERING)
    by_name = dict(zip(typing.table.by_name, headings, strict=True))
    as_headed = str if file == INPUT else as_written
    sql = Sql({as_headed(by_name[column.name]): column for column in columns})
    return f"{_SQL_HEADER.format(table=file)}{sql.expression(typing.root)}\n".encode()


def preparation(analysis: Analysis) -> str:
    """Say what the tree's columns need before it can be applied."""
    table = analysis.get(stages.table)
    adjusted = analysis.get(stages.adjustment).changed_columns
    needs: dict[str, Callable[[Column], bool]] = {
        "first be normalised or levelled as in the analysis": lambda c: c.name in adjusted,
        "first be derived as in the analysis": lambda c: c.part == "derived",
        "be ticked or not, each in a column of its own": lambda c: c.part == "option",
    }
    label = analysis.get(stages.labels)
    sentences = []
    for need, applies in needs.items():
        if names := [n for n in analysis.get(stages.typing).root.columns if applies(table[n])]:
            sentences.append(f"{text.listing(label.of(names), 8)} must {need}.")
    if table.decided.pivot or table.decided.transpose:
        sentences.append("The table must have one row per sample.")
    return " ".join([*sentences, f"The SQL is for a table like {table_for_sql(analysis)}."])


def formula(node: Node, table: Table, cells: Mapping[str, str]) -> str:
    """Return the tree as a formula. `cells` gives each column's cell, such as B2."""
    if not (question := node.question):
        return str(node.cluster + 1)
    tests = _tests(question, table[question.column], cells[question.column])
    test = tests[0] if len(tests) == 1 else f"OR({','.join(tests)})"
    return f"IF({test},{','.join(formula(branch, table, cells) for branch in node.branches)})"


def _tests(question: Question, column: Column, cell: str) -> list[str]:
    """Return the conditions of which any one answers yes."""
    if question.relation == "in":
        tests = [f"EXACT({cell},{_text(level)})" for level in question.levels]
        # Typed or pasted, such a level becomes a truth value or a number.
        for value in map(typed_level, question.levels):
            if isinstance(value, bool):
                tests.append(f"AND(ISLOGICAL({cell}),{cell}={str(value).upper()})")
            elif isinstance(value, float):
                tests.append(f"AND(ISNUMBER({cell}),{cell}={value:.15G})")
        return tests
    under = question.relation == "under"
    test = f"AND(ISNUMBER({cell}),{cell}{'<' if under else '>='}{question.cut:.15G})"
    if not (column.censored == (BELOW if under else ABOVE)).any():
        return [test]
    if under:
        return [test, f'LEFT({cell},1)="<"', f'{cell}="ND"']
    return [test, f'LEFT({cell},1)=">"', f'RIGHT({cell},1)="+"']


def _text(level: str) -> str:
    """Return a level in pieces, since XlsxWriter would rewrite “SORT(a)” or “A1:.B2” in one."""
    return '"' + re.sub(r"([(:])", r'"&"\1"&"', level.replace('"', '""')) + '"'
