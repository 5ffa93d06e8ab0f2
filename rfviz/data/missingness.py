"""Where the gaps and non-detects are."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from rfviz import text
from rfviz.data.table import Column

PRESENT, GAP, NON_DETECT = 0, 1, 2
MAX_PATTERN_ROWS = 600
MAX_PATTERN_COLUMNS = 60
MAX_PAIRED_COLUMNS = 25


@dataclass(frozen=True, eq=False)
class Missingness:
    n_rows: int
    columns: pd.DataFrame  # by name, most gaps first: gaps, non_detects, and each one's share
    row_shares: np.ndarray  # (n_rows,) share of each row's cells that are gaps
    pattern: pd.DataFrame  # PRESENT, GAP or NON_DETECT; similar rows together
    together: pd.DataFrame  # of the rows missing either of two columns, the share missing both

    @property
    def n_gaps(self) -> int:
        return int(self.columns["gaps"].sum())

    @property
    def n_non_detects(self) -> int:
        return int(self.columns["non_detects"].sum())

    @property
    def incomplete_columns(self) -> list[str]:
        return self.columns.index[self.columns["gaps"] > 0].tolist()

    @property
    def affected(self) -> pd.DataFrame:
        """Those of `columns` that have gaps or non-detects."""
        return self.columns.query("gaps + non_detects > 0")

    @property
    def finding(self) -> tuple[str, str]:
        """A sentence on the gaps, and one on any non-detects."""
        gaps = (
            f"{text.percent(self.row_shares.mean()).capitalize()} of the values are missing: "
            f"{text.count(self.n_gaps, 'gap')} in "
            f"{text.count(len(self.incomplete_columns), 'column')} "
            f"and {text.count((self.row_shares > 0).sum(), 'row')}."
        )
        non_detects = (
            f"There {'is' if self.n_non_detects == 1 else 'are'} "
            f"{text.count(self.n_non_detects, 'non-detect')}: results beyond a detection limit. "
            "They are not gaps, and are never filled."
        )
        nothing = "Nothing is missing in the rows and columns in use."
        return gaps if self.n_gaps else nothing, non_detects if self.n_non_detects else ""


def summarise(columns: Sequence[Column], rows: np.ndarray, row_names: np.ndarray) -> Missingness:
    states = np.column_stack(
        [
            np.int8(GAP) * c.missing[rows] + np.int8(NON_DETECT) * (c.censored[rows] != 0)
            for c in columns
        ]
    )
    names = np.array([column.name for column in columns], dtype=object)
    gaps = states == GAP
    counts = pd.DataFrame(
        {"gaps": gaps.sum(axis=0), "non_detects": (states == NON_DETECT).sum(axis=0)}, index=names
    )
    counts["gap_share"] = counts["gaps"] / len(rows)
    counts["non_detect_share"] = counts["non_detects"] / len(rows)
    order = np.lexsort((-counts["non_detects"], -counts["gaps"]))

    shown = order[:MAX_PATTERN_COLUMNS]
    by_pattern = np.lexsort(~gaps[:, shown[::-1]].T)
    steps = np.linspace(0, len(rows) - 1, min(len(rows), MAX_PATTERN_ROWS)).round().astype(int)
    picked = by_pattern[steps]
    pattern = pd.DataFrame(states[np.ix_(picked, shown)], row_names[picked], names[shown])

    paired = order[: min(MAX_PAIRED_COLUMNS, int(gaps.any(axis=0).sum()))]
    indicator = gaps[:, paired].astype(np.float32)
    both = indicator.T @ indicator
    either = np.add.outer(both.diagonal(), both.diagonal()) - both
    together = pd.DataFrame(both / either, names[paired], names[paired])
    return Missingness(len(rows), counts.iloc[order], gaps.mean(axis=1), pattern, together)
