"""The typing tree as one SQL expression over a CSV file, whatever types a database gives it."""

import re
import sys
from collections.abc import Mapping

import numpy as np
import pyarrow.compute as pc

from rfviz.assess.typing.questions import CENSORED, Question, irregular_cells
from rfviz.assess.typing.tree import Node
from rfviz.present.csv_text import as_written
from rfviz.table.table import ABOVE, BELOW, Column

# What a database makes of these when it takes a column for a truth value.
_TRUTHS = {"true": ("yes", "y", "true", "t"), "false": ("no", "n", "false", "f")}


class Sql:
    """Writes a tree's questions about the columns of a file."""

    def __init__(self, by_heading: Mapping[str, Column]) -> None:
        self._columns = {column.name: column for column in by_heading.values()}
        self._headings = {column.name: heading for heading, column in by_heading.items()}
        self._numbers = {n: self._number(c) for n, c in self._columns.items() if not c.levels}

    def expression(self, root: Node) -> str:
        if not root.question:
            return f"CASE WHEN 1 = 1 THEN {root.cluster + 1} END"
        guards = [
            self._guard(name)
            for name, column in self._columns.items()
            if self._headings[name] not in column.levels
        ]
        return self._case(root, 0, guards)

    def _guard(self, name: str) -> str:
        """Return a WHEN that fails on an absent column, whose name SQLite would take for text."""
        cell = self._text(name)
        failure = f"{cell} LIKE '' ESCAPE ({cell} || '..')"
        is_absent = f"{cell} = {_quoted(self._headings[name])}"
        return f"WHEN CASE WHEN {is_absent} THEN {failure} END THEN NULL"

    def _case(self, node: Node, depth: int, guards: list[str]) -> str:
        """Return a run of noes as one CASE with several WHENs."""
        lines = ["CASE", *guards]
        indent = "\n" + "  " * (depth + 1)
        while node.question:
            yes = node.branches[0]
            result = self._case(yes, depth + 1, []) if yes.question else str(yes.cluster + 1)
            lines.append(f"WHEN {self._condition(node.question)} THEN {result}")
            node = node.branches[1]
        return indent.join([*lines, f"ELSE {node.cluster + 1}"]) + f"{indent[:-2]}END"

    def _condition(self, question: Question) -> str:
        column = self._columns[question.column]
        if question.relation != "in":
            sign = "<" if question.relation == "under" else ">="
            return f"{self._numbers[column.name]} {sign} {_literal(question.cut)}"
        yes = question.asked_of(column, np.arange(len(column.values)))
        chosen, others = (
            {x.strip(" ") for x in column.cells.filter(rows).unique().drop_null().to_pylist()}
            for rows in (yes, ~yes)
        )
        spellings = chosen | {alias for cell in chosen for alias in _aliases(cell)} - others
        return self._is_one_of(column.name, spellings)

    def _is_one_of(self, name: str, cells: set[str]) -> str:
        spellings = sorted(cells | set(map(as_written, cells)))
        return f"{self._text(name)} IN ({', '.join(map(_quoted, spellings))})"

    def _text(self, name: str) -> str:
        identifier = _quoted(self._headings[name], '"')
        return f"TRIM(CAST({identifier} AS VARCHAR(4000)))"

    def _number(self, column: Column) -> str:
        cell = self._text(column.name)
        odd = irregular_cells(column)
        assert odd is not None
        cases = [
            f"WHEN {self._is_one_of(column.name, {text, *_aliases(text)})} THEN {_literal(value)}"
            for text, value in odd.items()
        ]
        cases += [
            f"WHEN {cell} LIKE '{sign}%' THEN {_literal(CENSORED[sign])}"
            for sign, side in (("<", BELOW), (">", ABOVE))
            if (column.censored == side).any()
        ]
        if pc.match_substring(column.cells, ",").true_count:
            cell = f"REPLACE({cell}, ',', '.')"
        number = f"CAST(NULLIF({cell}, '') AS DOUBLE PRECISION)"
        return f"(CASE {' '.join(cases)} ELSE {number} END)" if cases else number


def _quoted(words: str, mark: str = "'") -> str:
    return mark + words.replace(mark, 2 * mark) + mark


def _literal(value: float) -> str:
    if np.isnan(value):
        return "NULL"
    return repr(float(np.clip(value, -sys.float_info.max, sys.float_info.max))).removesuffix(".0")


def _aliases(cell: str) -> list[str]:
    """Return a cell's text after a database has taken it for a number or a truth value."""
    if re.fullmatch(r"[-+]?\d{1,15}(\.\d+)?", cell):
        return [repr(float(cell)), repr(float(cell)).removesuffix(".0")]
    truth = next((truth for truth, words in _TRUTHS.items() if cell.lower() in words), None)
    is_literal = cell.lower() == truth
    return [] if truth is None else [truth, str(int(truth == "true"))] if is_literal else [truth]
