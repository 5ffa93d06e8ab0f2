"""Where the gaps and non-detects are."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from rfviz import text
from rfviz.table.labels import Labels
from rfviz.table.selection import Selection
from rfviz.table.sums import Sum
from rfviz.table.table import Column, Table
from rfviz.table.unfillable import Unfillable

PRESENT, GAP, NON_DETECT = 0, 1, 2
MAX_PATTERN_ROWS = 600
MAX_PATTERN_COLUMNS = 60
MAX_PAIRED_COLUMNS = 25
LEFT_EMPTY = ["in_other_rows", "in_other_columns"]
NOT_MISSING = ["unasked", "worded"]
_GAPS = ["to_fill", "computed", *LEFT_EMPTY]


@dataclass(frozen=True, eq=False)
class GapAccount:
    """Every cell of the table that has no plain value, by what becomes of it."""

    n_rows: int
    n_rows_left_out: int
    columns: pd.DataFrame  # by name, counts of _GAPS, NOT_MISSING, "estimated" and "limits"
    sums: Sequence[Sum]
    limit: str  # a cell that is known only by a limit

    def total(self, *kinds: str) -> int:
        return int(self.columns[list(kinds)].to_numpy().sum())

    def _where(self, kind: str) -> str:
        return text.listing(self.columns.index[self.columns[kind] > 0], 4)

    @property
    def n_gaps(self) -> int:
        return self.total(*_GAPS)

    @property
    def n_to_fill(self) -> int:
        return self.total("to_fill")

    @property
    def affected(self) -> pd.DataFrame:
        """The columns with such cells: by gaps to fill, other blanks, and limits."""
        counts = self.columns.drop(columns="estimated")
        blanks = counts[[*_GAPS, *NOT_MISSING]].sum(axis=1)
        order = np.lexsort((-counts["limits"], -blanks, -counts["to_fill"]))
        return counts.iloc[order].loc[lambda own: own.any(axis=1)]

    @property
    def notes(self) -> tuple[str, ...]:
        """On the cells that the imputer does not fill, if there are any."""
        notes = []
        if n := self.total("computed"):
            used = [own for own in self.sums if self.columns["computed"][list(own.columns)].any()]
            because = "; ".join(own.in_words for own in used[:3])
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
        start = f"Filling covers {n_filled:,} of the {self.n_gaps:,} gaps. The rest stay"
        return f"{start if n_filled else 'All the gaps stay'} empty: {text.listing(parts)}."

    @property
    def finding(self) -> tuple[str, str]:
        """A sentence on the gaps; then on those that stay, and on any limits."""
        n_incomplete = int(self.columns[_GAPS].any(axis=1).sum())
        share = text.percent(self.n_gaps / (self.n_rows * len(self.columns))).capitalize()
        gaps = (
            f"{share} of the table's values are missing: {text.count(self.n_gaps, 'gap')} in "
            f"{text.count(n_incomplete, 'column')}."
        )
        more = list(self.notes)
        if n := self.total("limits"):
            more.append(
                f"{text.count(n, 'value')}, such as “{self.limit}”, {'is' if n == 1 else 'are'} "
                "known only by a limit. These are not gaps, and are never filled."
            )
        return gaps if self.n_gaps else "Nothing is missing.", " ".join(more)


def account_for_gaps(
    table: Table, computed: Table, sums: Sequence[Sum], selection: Selection, unfillable: Unfillable
) -> GapAccount:
    """`computed` is the table with the values that the `sums` fix."""
    counts, rows = [], selection.rows
    for column, known in zip(table.columns, computed.columns, strict=True):
        gaps, used = unfillable.gaps_to_fill(known), selection.roles[column.name] == "use"
        n_gaps, n_to_fill = int(gaps.sum()), used * int(gaps[rows].sum())
        n_unasked = np.count_nonzero(unfillable.unasked.get(column.name, False))
        counts.append(
            {
                "to_fill": n_to_fill,
                "computed": int(unfillable.gaps_to_fill(column).sum()) - n_gaps,
                "in_other_rows": used * (n_gaps - n_to_fill),
                "in_other_columns": (not used) * n_gaps,
                "unasked": n_unasked,
                "worded": int(known.missing.sum()) - n_gaps - n_unasked,
                "estimated": used * int(known.missing[rows].sum()) - n_to_fill,
                "limits": np.count_nonzero(column.censored),
            }
        )
    limits = (c.shown([int((c.censored != 0).argmax())]) for c in table.columns if c.censored.any())
    columns = pd.DataFrame(counts, list(table.by_name))
    return GapAccount(table.n_rows, table.n_rows - len(rows), columns, sums, next(limits, [""])[0])


@dataclass(frozen=True, eq=False)
class Missingness:
    """Among the rows and columns in use."""

    n_columns: int
    row_gaps: np.ndarray  # (n_rows,) counts
    pattern: pd.DataFrame  # PRESENT, GAP or NON_DETECT; similar rows together
    together: pd.DataFrame  # of the rows missing either of two columns, the share missing both


def summarise(
    columns: Sequence[Column], rows: np.ndarray, row_names: np.ndarray, labels: Labels
) -> Missingness:
    states = np.column_stack(
        [
            np.int8(GAP) * c.missing[rows] + np.int8(NON_DETECT) * (c.censored[rows] != 0)
            for c in columns
        ]
    )
    names = np.array([column.name for column in columns], dtype=object)
    gaps, titles = states == GAP, np.array(labels.of(names), dtype=object)
    n_gaps = gaps.sum(axis=0)
    order = np.lexsort((-(states == NON_DETECT).sum(axis=0), -n_gaps))

    shown = order[:MAX_PATTERN_COLUMNS]
    by_pattern = np.lexsort(~gaps[:, shown[::-1]].T)
    steps = np.linspace(0, len(rows) - 1, min(len(rows), MAX_PATTERN_ROWS)).round().astype(int)
    picked = by_pattern[steps]
    pattern = pd.DataFrame(states[np.ix_(picked, shown)], row_names[picked], titles[shown])

    paired = order[: min(np.count_nonzero(n_gaps), MAX_PAIRED_COLUMNS)]
    indicator = gaps[:, paired].astype(np.float32)
    both = indicator.T @ indicator
    either = np.add.outer(both.diagonal(), both.diagonal()) - both
    together = pd.DataFrame(both / either, titles[paired], titles[paired])
    return Missingness(len(names), gaps.sum(axis=1), pattern, together)
