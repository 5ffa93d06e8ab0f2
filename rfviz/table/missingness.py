"""Where the missing values and non-detects are, and what becomes of them."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from rfviz import text
from rfviz.table.labels import Labels
from rfviz.table.selection import InUse, Selection, check_size
from rfviz.table.sums import Sum
from rfviz.table.table import Table
from rfviz.table.unfillable import Unfillable

PRESENT, MISSING, NON_DETECT = range(3)
MAX_PATTERN_ROWS = 600
MAX_PATTERN_COLUMNS = 60
MAX_PAIRED_COLUMNS = 25
LEFT_EMPTY = ["in_other_rows", "in_other_columns"]
NOT_MISSING = ["unasked", "worded"]
_MISSING_KINDS = ["to_fill", "computed", *LEFT_EMPTY]


@dataclass(frozen=True, eq=False)
class MissingSummary:
    """Every cell of the table that has no plain value, by what becomes of it."""

    n_rows: int
    n_rows_left_out: int
    columns: pd.DataFrame  # counts of _MISSING_KINDS, NOT_MISSING, "estimated" and "limits"
    sums: Sequence[Sum]
    limit: str  # a cell that is known only by a limit

    def total(self, *kinds: str) -> int:
        return int(self.columns[list(kinds)].to_numpy().sum())

    def _where(self, kind: str) -> str:
        return text.listing(self.columns.index[self.columns[kind] > 0], 4)

    @property
    def n_missing(self) -> int:
        return self.total(*_MISSING_KINDS)

    @property
    def n_to_fill(self) -> int:
        return self.total("to_fill")

    @property
    def affected(self) -> pd.DataFrame:
        """The columns with such cells, sorted by values to fill, other blanks, and limits."""
        counts = self.columns.drop(columns="estimated")
        blanks = counts[[*_MISSING_KINDS, *NOT_MISSING]].sum(axis=1)
        order = np.lexsort((-counts["limits"], -blanks, -counts["to_fill"]))
        return counts.iloc[order].loc[lambda frame: frame.any(axis=1)]

    @property
    def notes(self) -> tuple[str, ...]:
        """Notes on the cells that the imputer does not fill, if there are any."""
        notes = []
        if n := self.total("computed"):
            used = [s for s in self.sums if self.columns["computed"][list(s.columns)].any()]
            because = "; ".join(s.in_words for s in used[:3])
            notes.append(f"Computed {text.count(n, 'missing value')}, since {because}.")
        if self.total(*LEFT_EMPTY):
            notes.append(self._left_empty)
        kept = {
            "unasked": "Blanks that follow from another answer, or may mean “none”, stay blank",
            "worded": "Cells that say something other than a value stay as they are",
        }
        notes += [
            f"{what}: {n:,} in {self._where(kind)}."
            for kind, what in kept.items()
            if (n := self.total(kind))
        ]
        if n := self.total("estimated"):
            notes.append(f"The forests alone work with an estimate for {n:,} of those.")
        return tuple(notes)

    @property
    def _left_empty(self) -> str:
        parts = []
        if n := self.total("in_other_columns"):
            unused = text.count(int((self.columns["in_other_columns"] > 0).sum()), "column")
            parts.append(f"{n:,} in {unused} not clustered on ({self._where('in_other_columns')})")
        if n := self.total("in_other_rows"):
            rows = text.count(self.n_rows_left_out, "row")
            parts.append(f"{n:,}{' more' * len(parts)} in the {rows} left out")
        n_filled = self.total("to_fill", "computed")
        start = (
            f"Filling covers {n_filled:,} of the {self.n_missing:,} missing values. The rest stay"
        )
        return (
            f"{start if n_filled else 'All the missing values stay'} empty: {text.listing(parts)}."
        )

    @property
    def finding(self) -> tuple[str, str]:
        """A sentence on the missing values; then one on those that stay, and on any limits."""
        n_incomplete = int(self.columns[_MISSING_KINDS].any(axis=1).sum())
        share = text.percent(self.n_missing / (self.n_rows * len(self.columns))).capitalize()
        headline = (
            f"{share} of the table's values are missing: {self.n_missing:,} in "
            f"{text.count(n_incomplete, 'column')}."
        )
        more = list(self.notes)
        if n := self.total("limits"):
            more.append(
                f"{text.count(n, 'value')}, such as “{self.limit}”, {'is' if n == 1 else 'are'} "
                "known only by a limit. These are not missing, and are never filled."
            )
        return headline if self.n_missing else "Nothing is missing.", " ".join(more)


def count_missing(
    table: Table, computed: Table, sums: Sequence[Sum], selection: Selection, unfillable: Unfillable
) -> MissingSummary:
    """Count the cells without a value. `computed` also has the values that the `sums` fix."""
    counts = []
    rows = selection.rows
    for column, known in zip(table.columns, computed.columns, strict=True):
        used = selection.roles[column.name] == "use"
        fillable = unfillable.fillable(known)
        n_missing = int(fillable.sum())
        n_to_fill = used * int(fillable[rows].sum())
        n_unasked = np.count_nonzero(unfillable.unasked.get(column.name, False))
        counts.append(
            {
                "to_fill": n_to_fill,
                "computed": int(unfillable.fillable(column).sum()) - n_missing,
                "in_other_rows": used * (n_missing - n_to_fill),
                "in_other_columns": (not used) * n_missing,
                "unasked": n_unasked,
                "worded": int(known.missing.sum()) - n_missing - n_unasked,
                "estimated": used * int(known.missing[rows].sum()) - n_to_fill,
                "limits": np.count_nonzero(column.censored),
            }
        )
    limits = (c.shown([int((c.censored != 0).argmax())]) for c in table.columns if c.censored.any())
    columns = pd.DataFrame(counts, list(table.by_name))
    return MissingSummary(
        table.n_rows, table.n_rows - len(rows), columns, sums, next(limits, [""])[0]
    )


@dataclass(frozen=True, eq=False)
class Missingness:
    """The pattern of missing values among the rows and columns in use."""

    n_columns: int
    n_missing_by_row: np.ndarray  # (n_rows,) counts
    pattern: pd.DataFrame  # PRESENT, MISSING or NON_DETECT; similar rows together
    together: pd.DataFrame  # of the rows missing either of two columns, the share missing both


def find_pattern(in_use: InUse, row_names: np.ndarray, labels: Labels) -> Missingness:
    columns = in_use.columns
    rows = in_use.rows
    check_size(len(rows), [column.name for column in columns])
    missing = np.column_stack([column.missing[rows] for column in columns])
    censored = np.column_stack([column.censored[rows] != 0 for column in columns])
    titles = np.array([labels(column.name) for column in columns], dtype=object)
    order = np.lexsort((-censored.sum(axis=0), -missing.sum(axis=0)))

    shown = order[:MAX_PATTERN_COLUMNS]
    by_pattern = np.lexsort(~missing[:, shown[::-1]].T)
    steps = np.linspace(0, len(rows) - 1, min(len(rows), MAX_PATTERN_ROWS)).round().astype(int)
    picked = by_pattern[steps]
    cells = np.ix_(picked, shown)
    states = (MISSING * missing[cells] + NON_DETECT * censored[cells]).astype(np.int8)
    pattern = pd.DataFrame(states, row_names[picked], titles[shown])

    paired = order[: min(missing.any(axis=0).sum(), MAX_PAIRED_COLUMNS)]
    indicator = missing[:, paired].astype(np.float32)
    both = indicator.T @ indicator
    either = np.add.outer(both.diagonal(), both.diagonal()) - both
    together = pd.DataFrame(both / either, titles[paired], titles[paired])
    return Missingness(len(columns), missing.sum(axis=1), pattern, together)
