"""Cells without a value that must not be given one.

A question may not have been asked, which is found from the answers that explain its blanks (skip
logic). Or a cell may say something else, such as “dry”.
"""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from scipy import special

from rfviz.core.scaling import spread_rows
from rfviz.table.reading.choices import option_columns
from rfviz.table.reading.grid import as_mask
from rfviz.table.table import Column, Table

_NONE_OF_THESE = re.compile(r"\b(none|nothing|neither|no one)\b", re.I)
_MOST_ANSWERS = 12  # of a question that decides whether another is asked
_MOST_COLUMNS = 1_000
_MOST_ROWS = 10_000
_FEWEST_BLANKS = 5
_COMMON_ZERO = 0.01  # of the rows; a rarer 0 is only the low end of an amount
_STRAY = 0.05  # of the usual rate of answering: on paper, a few answer what they should skip
_FALSE_POSITIVE_RATE = 1e-3  # that any question explains any column's blanks by accident
_FEWEST_PERIODS = 4  # so many numbers that run upwards through the file count time, or batches
_INAPPLICABLE = (
    r"(?i)\b(not (applicable|asked)|inapplicable|(not|n.?t) apply|unfamiliar|heard of|no opinion)\b"
    r"|^\s*(\[z\]|: ?z)\s*$"
)


@dataclass(frozen=True, eq=False)
class Skip:
    """The rows in which a column was not asked."""

    rows: np.ndarray  # a mask over the table's rows
    where: str  # chiefly which rows those are, in words


def find_skips(columns: Sequence[Column], deciding: Sequence[Column]) -> dict[str, Skip]:
    """Return, for each column whose blanks follow from answers in `deciding`, where they do."""
    skips = _unticked_lists(columns)
    blank = [c for c in columns if _FEWEST_BLANKS <= c.missing.sum() < len(c.values)]
    if not blank or len(columns) > _MOST_COLUMNS:
        return skips
    rows = spread_rows(len(blank[0].values), _MOST_ROWS)
    answered = np.array([~column.missing[rows] for column in blank], np.float32)
    rules: dict[Column, list[tuple[Column, np.ndarray]]] = {}  # a question, and its answers
    for question in deciding:
        answers = _answers(question, rows)
        skipping, log_chance = _skipping_answers(answered, question.values[rows, None] == answers)
        n_tried = 2 ** len(answers) * len(blank) * len(deciding)
        for i in np.flatnonzero(log_chance < np.log(_FALSE_POSITIVE_RATE / n_tried)):
            rules.setdefault(blank[i], []).append((question, answers[skipping[i]]))
    for column, causes in rules.items():
        skipped = [np.isin(q.values, answers) & column.missing for q, answers in causes]
        chief = causes[int(np.argmax(np.sum(skipped, axis=1)))]
        skips.setdefault(column.name, Skip(np.any(skipped, axis=0), _in_words(*chief)))
    return skips


def _in_words(question: Column, answers: np.ndarray) -> str:
    firsts = [int((question.values == answer).argmax()) for answer in answers[:3]]
    more = " and so on" if len(answers) > 3 else ""
    return f"{question.name} is {' or '.join(question.shown(firsts))}{more}"


def _answers(column: Column, rows: np.ndarray) -> np.ndarray:
    """Return the values that may rule out a later question: any of a few, or an amount of 0."""
    known = column.values[rows][np.isfinite(column.values[rows])]
    if len(values := np.unique(known)) > _MOST_ANSWERS:
        return np.zeros(int(column.kind == "number" and np.mean(known == 0) >= _COMMON_ZERO))
    steps = np.diff(known)
    is_clock = len(values) >= _FEWEST_PERIODS and (steps > 0).sum() > 3 * (steps < 0).sum()
    return values[:0] if is_clock and all(map(str.isdecimal, column.levels)) else values


def _skipping_answers(answered: np.ndarray, gave: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Find the answers to one question after which each column is blank.

    `answered` is (n_columns, n_rows), and `gave` (n_rows, n_answers). Return a mask of those
    answers for each column, and the log of the hypergeometric chance.
    """
    n_rows = len(gave)
    n_answered = answered.sum(axis=1).astype(float)
    both = answered @ gave.astype(np.float32)  # counts, which are exact in any order
    n_gave = gave.sum(axis=0)
    skipping = both <= _STRAY * np.outer(n_answered / n_rows, n_gave)
    n_skipping = (skipping * n_gave).sum(axis=1)
    n_stray = (skipping * both).sum(axis=1)
    n_asked = n_rows - n_skipping
    ways = _log_choices(n_skipping, n_stray) + _log_choices(n_asked, n_answered - n_stray)
    # Fewer strays are each less likely still, so this bounds the tail.
    return skipping, ways - _log_choices(n_rows, n_answered) + np.log1p(n_stray)


def _log_choices(n: np.ndarray | int, k: np.ndarray) -> np.ndarray:
    return special.gammaln(n + 1) - special.gammaln(k + 1) - special.gammaln(n - k + 1)


def _unticked_lists(columns: Sequence[Column]) -> dict[str, Skip]:
    """Return the blanks of multiple choices that offer no “none of these”: they may mean it."""
    skips: dict[str, Skip] = {}
    for question in (column for column in columns if column.part == "list"):
        options = option_columns(question.name, columns)
        if not any(map(_NONE_OF_THESE.search, options)):
            blank = [option for option in options.values() if option.missing.any()]
            skips |= {option.name: Skip(option.missing, "nothing was ticked") for option in blank}
    return skips


def worded_cells(column: Column, file_rows: np.ndarray) -> np.ndarray:
    """Return a mask of the cells that give no exact value, and yet say something."""
    worded = np.isin(file_rows, [row for row, _ in column.odd_cells])
    if column.missing.sum() > column.cells.null_count:
        codes = [code for code, words in column.value_labels if re.search(_INAPPLICABLE, words)]
        cells = column.cells.filter(column.missing)
        said = pc.or_(
            pc.match_substring_regex(cells, _INAPPLICABLE),
            pc.is_in(cells, pa.array(codes, pa.string())),
        )
        worded[column.missing] |= as_mask(said)
    return worded


@dataclass(frozen=True, eq=False)
class Unfillable:
    """By column, masks over the table's rows. A column with no such cell is left out."""

    unasked: Mapping[str, np.ndarray]
    worded: Mapping[str, np.ndarray]

    @classmethod
    def of(cls, table: Table, skips: Mapping[str, Skip]) -> "Unfillable":
        candidates = (c for c in table.columns if c.odd_cells or c.missing.any())
        worded = {column.name: worded_cells(column, table.file_rows) for column in candidates}
        return cls(
            {name: skip.rows & ~worded[name] for name, skip in skips.items()},
            {name: cells for name, cells in worded.items() if cells.any()},
        )

    def fillable(self, column: Column) -> np.ndarray:
        """Return a mask of the column's cells that may be filled."""
        kept = self.unasked.get(column.name, np.False_) | self.worded.get(column.name, np.False_)
        return column.missing & ~kept
