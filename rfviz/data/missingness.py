"""Where the gaps and non-detects are."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from rfviz import text
from rfviz.data.labels import Labels
from rfviz.data.selection import Selection
from rfviz.data.table import Column, Table

PRESENT, GAP, NON_DETECT = 0, 1, 2
MAX_PATTERN_ROWS = 600
MAX_PATTERN_COLUMNS = 60
MAX_PAIRED_COLUMNS = 25


@dataclass(frozen=True, eq=False)
class GapAccount:
    """Every gap of the table, by what becomes of it."""

    n_rows: int
    n_rows_left_out: int
    columns: pd.DataFrame  # counts by name: to_fill, in_other_rows, in_other_columns, non_detects

    def _total(self, *kinds: str) -> int:
        return int(self.columns[list(kinds)].to_numpy().sum())

    @property
    def n_gaps(self) -> int:
        return self._total("to_fill", "in_other_rows", "in_other_columns")

    @property
    def n_to_fill(self) -> int:
        return self._total("to_fill")

    @property
    def affected(self) -> pd.DataFrame:
        """The columns with gaps or non-detects: by gaps to fill, other gaps, and non-detects."""
        gaps = self.columns.drop(columns="non_detects").sum(axis=1)
        order = np.lexsort((-self.columns["non_detects"], -gaps, -self.columns["to_fill"]))
        return self.columns.iloc[order].loc[lambda counts: counts.any(axis=1)]

    @property
    def notes(self) -> tuple[str, ...]:
        """On the gaps that are not filled, if there are any."""
        unused = self.columns.index[self.columns["in_other_columns"] > 0]
        places = {
            "in_other_rows": f"the {text.count(self.n_rows_left_out, 'row')} left out",
            "in_other_columns": f"{text.count(len(unused), 'column')} not clustered on "
            f"({text.listing(unused, 4)})",
        }
        parts = [f"{n:,} in {place}" for kind, place in places.items() if (n := self._total(kind))]
        filled = f"Filling covers {self.n_to_fill:,} of the {self.n_gaps:,} gaps. The rest stay"
        start = filled if self.n_to_fill else "All the gaps stay"
        return (f"{start} empty: {text.listing(parts)}.",) if parts else ()

    @property
    def finding(self) -> tuple[str, str]:
        """A sentence on the gaps; then on those that stay, and on any non-detects."""
        n_incomplete = int(self.columns.drop(columns="non_detects").any(axis=1).sum())
        share = text.percent(self.n_gaps / (self.n_rows * len(self.columns))).capitalize()
        gaps = (
            f"{share} of the table's values are missing: {text.count(self.n_gaps, 'gap')} in "
            f"{text.count(n_incomplete, 'column')}."
        )
        more = list(self.notes)
        if n_non_detects := self._total("non_detects"):
            more.append(
                f"There {'is' if n_non_detects == 1 else 'are'} "
                f"{text.count(n_non_detects, 'non-detect')}: results beyond a detection limit. "
                "They are not gaps, and are never filled."
            )
        return gaps if self.n_gaps else "Nothing is missing.", " ".join(more)


def account_for_gaps(table: Table, selection: Selection) -> GapAccount:
    counts = []
    for column in table.columns:
        n_gaps, n_inside = int(column.missing.sum()), int(column.missing[selection.rows].sum())
        used = selection.roles[column.name] == "use"
        gaps = (n_inside, n_gaps - n_inside, 0) if used else (0, 0, n_gaps)
        counts.append((*gaps, np.count_nonzero(column.censored)))
    kinds = ["to_fill", "in_other_rows", "in_other_columns", "non_detects"]
    columns = pd.DataFrame(counts, list(table.by_name), kinds)
    return GapAccount(table.n_rows, table.n_rows - len(selection.rows), columns)


@dataclass(frozen=True, eq=False)
class Missingness:
    """Among the rows and columns in use."""

    incomplete_columns: list[str]  # most gaps first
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
    incomplete = order[: np.count_nonzero(n_gaps)]

    shown = order[:MAX_PATTERN_COLUMNS]
    by_pattern = np.lexsort(~gaps[:, shown[::-1]].T)
    steps = np.linspace(0, len(rows) - 1, min(len(rows), MAX_PATTERN_ROWS)).round().astype(int)
    picked = by_pattern[steps]
    pattern = pd.DataFrame(states[np.ix_(picked, shown)], row_names[picked], titles[shown])

    paired = incomplete[:MAX_PAIRED_COLUMNS]
    indicator = gaps[:, paired].astype(np.float32)
    both = indicator.T @ indicator
    either = np.add.outer(both.diagonal(), both.diagonal()) - both
    together = pd.DataFrame(both / either, titles[paired], titles[paired])
    return Missingness(names[incomplete].tolist(), len(names), gaps.sum(axis=1), pattern, together)
