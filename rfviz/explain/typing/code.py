"""The typing tree as SQL and as a spreadsheet's formula. Names and levels stay text in both."""

import re
from collections.abc import Mapping

import numpy as np
import pyarrow.compute as pc

from rfviz.data.table import ABOVE, BELOW, Column
from rfviz.explain.typing.questions import Question, comparable
from rfviz.explain.typing.tool import Typing
from rfviz.explain.typing.tree import Node

_PLAIN = r"^ *-?\d+([.,]\d+)?([eE][-+]?\d+)? *$"
_MOST_SPELLED_OUT = 40  # cells that are no plain numbers
# What a database makes of these when it takes a column for a truth value.
_TRUTHS = {"true": ("yes", "y", "true", "t"), "false": ("no", "n", "false", "f")}


def _quoted(words: str, mark: str) -> str:
    return mark + words.replace(mark, 2 * mark) + mark


def _number(value: float) -> str:
    return (
        "NULL" if np.isnan(value) else repr(float(np.clip(value, -1e300, 1e300))).removesuffix(".0")
    )


class Sql:
    """One CASE expression over the file's cells, whatever type a database gives them."""

    def __init__(self, typing: Typing, is_as_given: Mapping[str, bool]) -> None:
        self._table, self._is_as_given = typing.table, is_as_given
        self.not_plain: list[str] = []  # columns that must be made numbers first
        self._values = {
            n: self._value(typing.table[n])
            for n in typing.root.columns
            if not typing.table[n].levels
        }
        root = typing.root
        self.text = (
            self._case(root, 0) if root.question else f"CASE WHEN 1 = 1 THEN {root.cluster + 1} END"
        ) + "\n"

    def _case(self, node: Node, depth: int) -> str:
        """A run of noes is one CASE with several WHENs."""
        lines, indent = ["CASE"], "\n" + "  " * (depth + 1)
        while node.question:
            yes = node.branches[0]
            result = self._case(yes, depth + 1) if yes.question else str(yes.cluster + 1)
            lines.append(f"WHEN {self._condition(node.question)} THEN {result}")
            node = node.branches[1]
        return indent.join([*lines, f"ELSE {node.cluster + 1}"]) + f"{indent[:-2]}END"

    def _condition(self, question: Question) -> str:
        column = self._table[question.column]
        if question.relation != "in":
            sign = "<" if question.relation == "under" else ">="
            return f"{self._values[column.name]} {sign} {_number(question.cut)}"
        yes = question.asked_of(column, np.arange(len(column.values)))
        own, others = (
            {x.strip(" ") for x in column.cells.filter(rows).unique().drop_null().to_pylist()}
            for rows in (yes, ~yes)
        )
        spellings = own | {alias for cell in own for alias in _aliases(cell)} - others
        return (
            f"{self._text(column)} IN ({', '.join(_quoted(x, chr(39)) for x in sorted(spellings))})"
        )

    def _text(self, column: Column) -> str:
        return f"TRIM(CAST({_quoted(column.name, chr(34))} AS VARCHAR))"

    def _value(self, column: Column) -> str:
        cell, cells = (
            self._text(column),
            column.cells if self._is_as_given[column.name] else column.texts(),
        )
        encoded = cells.fill_null("").dictionary_encode()
        firsts = np.unique(encoded.indices.to_numpy(), return_index=True)[1]
        values, spelled = comparable(column, firsts), encoded.dictionary
        is_plain = pc.match_substring_regex(spelled, _PLAIN).to_numpy(zero_copy_only=False)
        digits = pc.replace_substring(pc.utf8_trim(spelled.filter(is_plain), " "), ",", ".")
        literal = np.full(len(values), np.nan)
        literal[is_plain] = digits.cast("float64").to_numpy()
        odd = {
            spelled[i].as_py().strip(" "): values[i]
            for i in np.flatnonzero(~is_plain | (literal != values)).tolist()
        }
        codes = sorted(
            {
                float(cell)
                for cell, value in odd.items()
                if np.isnan(value) and re.fullmatch(r"-?\d+(\.\d+)?", cell)
            }
        )
        cases = [
            f"WHEN {cell} LIKE '{sign}%' THEN {_number(side * np.inf)}"
            for sign, side in (("<", BELOW), (">", ABOVE))
            if (column.censored == side).any()
        ]
        odd = {
            x: value
            for x, value in odd.items()
            if x
            and not (x[0] in "<>" and np.isinf(value))
            and not (np.isnan(value) and re.fullmatch(r"-?\d+(\.\d+)?", x))
        }
        flagged = (column.censored != 0) & is_plain[encoded.indices.to_numpy()]
        if len(odd) > _MOST_SPELLED_OUT or flagged.any():
            self.not_plain.append(column.name)
            odd = {x: value for x, value in odd.items() if np.isnan(value)}
        cases += [
            f"WHEN {cell} = {_quoted(x, chr(39))} THEN {_number(value)}"
            for x, value in list(odd.items())[:_MOST_SPELLED_OUT]
        ]
        has_commas = pc.any(pc.match_substring(spelled.filter(is_plain), ",")).as_py()
        number = f"REPLACE({cell}, ',', '.')" if has_commas else cell
        number = f"CAST(NULLIF({number}, '') AS DOUBLE PRECISION)"
        for code in codes:
            number = f"NULLIF({number}, {_number(code)})"
        return f"(CASE {' '.join(cases)} ELSE {number} END)" if cases else number


def _aliases(cell: str) -> list[str]:
    if re.fullmatch(r"-?\d{1,15}(\.0+)?", cell):
        return [f"{int(float(cell))}", f"{int(float(cell))}.0"]
    truth = next((truth for truth, words in _TRUTHS.items() if cell.lower() in words), None)
    is_literal = cell.lower() == truth
    return [] if truth is None else [truth, str(int(truth == "true"))] if is_literal else [truth]


def formula(node: Node, typing: Typing, cells: Mapping[str, str]) -> str:
    """`cells` gives each column's cell, such as B2."""
    if not (question := node.question):
        return str(node.cluster + 1)
    cell, column = cells[question.column], typing.table[question.column]
    if question.relation == "in":
        tests = [f"EXACT({cell},{_quoted(level, chr(34))})" for level in question.levels]
    else:
        sign, side, limits = (
            ("<", BELOW, ['LEFT({},1)="<"', '{}="ND"'])
            if question.relation == "under"
            else (">=", ABOVE, ['LEFT({},1)=">"'])
        )
        tests = [f"AND(ISNUMBER({cell}),{cell}{sign}{_number(question.cut).upper()})"]
        tests += [test.format(cell) for test in limits if (column.censored == side).any()]
    test = tests[0] if len(tests) == 1 else f"OR({','.join(tests)})"
    return f"IF({test},{','.join(formula(branch, typing, cells) for branch in node.branches)})"
