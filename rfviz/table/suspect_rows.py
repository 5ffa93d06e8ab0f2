"""Rows that are not what the study is about. Code decides by the cause; the words come last."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

import numpy as np
import pandas as pd

from rfviz import text
from rfviz.table.meanings.account import Accounts
from rfviz.table.options import RowKind
from rfviz.table.reading.names import name_phrase
from rfviz.table.reading.scales import LONGEST_SCALE
from rfviz.table.table import Column, Table

RowCause = Literal["qc", "refused", "preview", "total", "same_answer", "repeated", "incomplete"]
# Of one row, and of several.
_WORDS: dict[RowCause, tuple[str, str]] = {
    "qc": ("a quality-control sample", "marked as blanks or other quality controls in {}"),
    "refused": ("refused most questions", "with a refusal or “don't know” for most questions"),
    "preview": ("a preview or a test", "marked as previews or tests in {}"),
    "total": ("a total, an average or a heading", "of totals, averages or headings"),
    "same_answer": ("the same answer throughout", "with the same answer throughout"),
    "repeated": ("a copy of an earlier row", "that only copy an earlier row"),
    "incomplete": ("many values missing", "with over a quarter of the values missing"),
}
FEWEST_ITEMS = 6  # on which the same answer is no coincidence
_SAME = 0.9  # of the answers
INCOMPLETE = 0.25  # of the values are missing
_NAMES_ROWS = re.compile(
    r"\b(sample|type|class|group|id|identifier|name|label|well|location|site|station|code|qc|qa"
    r"|category|kind|purpose|role|description|diagnosis|status|file|column 1)"
)


@dataclass(frozen=True, eq=False)
class SuspectRows:
    cause: RowCause
    rows: np.ndarray  # positions in the table
    column: str = ""  # that shows it

    @property
    def remark(self) -> str:
        return _WORDS[self.cause][0]

    @property
    def in_words(self) -> str:
        return f"{text.count(len(self.rows), 'row')} {_WORDS[self.cause][1].format(self.column)}"


def marked_rows(table: Table, marks: re.Pattern[str], in_types: str = "") -> tuple[np.ndarray, str]:
    """Return the rows with these words in a name or a type, and the columns that say so.

    `in_types` are abbreviations that count only in a column of sample types.
    """
    found = np.zeros(table.n_rows, bool)
    names = []
    for column in (column for column in table.columns if column.levels):
        name = name_phrase(column.name)
        if not (column.is_key or column is table.columns[0] or _NAMES_ROWS.search(name)):
            continue
        short = in_types if re.search(r"sample type|\bq[ac]\b", name) else ""
        if marks.fullmatch(name) or name == "is qc":
            short += "|1|y|yes|true"
        words = map(name_phrase, column.levels)
        marked = [bool(marks.search(w) or (w and re.fullmatch(short, w))) for w in words]
        rows = np.isin(column.values, np.flatnonzero(marked))
        if (rows & ~found).any() and rows.mean() < 0.5:  # otherwise it is what the study is of
            found |= rows
            names.append(column.name)
    return np.flatnonzero(found), text.listing(names, 3)


def same_answer(used: Sequence[Column], accounts: Accounts) -> np.ndarray | None:
    """Mark the rows with one box ticked all down the scales; None if the scales are too few."""
    scales = [column for column in used if accounts[column.name].meaning == "scale"]
    if len(scales) < FEWEST_ITEMS:
        return None
    answers = np.column_stack([column.values for column in scales])
    n_given = (~np.isnan(answers)).sum(axis=1)
    commonest = np.max([(answers == point).sum(axis=1) for point in range(LONGEST_SCALE)], axis=0)
    return (n_given >= FEWEST_ITEMS) & (commonest >= _SAME * n_given)


def find_suspect_rows(kind: RowKind, used: Sequence[Column], accounts: Accounts) -> SuspectRows:
    """Return the rows of a kind that the user has asked to drop."""
    mask = None
    if kind == "same_answer":
        mask = same_answer(used, accounts)
    elif used and kind == "repeated":
        cells = np.column_stack([array for c in used for array in (c.values, c.censored)])
        mask = pd.DataFrame(cells).duplicated().to_numpy()
    elif used:
        mask = np.mean([column.missing for column in used], axis=0) > INCOMPLETE
    return SuspectRows(kind, np.flatnonzero([] if mask is None else mask))
