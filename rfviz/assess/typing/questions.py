"""Yes-or-no questions about one column. A missing value or an unknown level always answers no."""

from dataclasses import dataclass
from typing import Literal

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from rfviz.table.reading.grid import as_mask
from rfviz.table.reading.numbers import PLAIN
from rfviz.table.table import ABOVE, BELOW, Column

MOST_BINS = 32
CENSORED = {"<": -np.inf, ">": np.inf}  # what a cell that starts so compares as
_MOST_SPELLED_OUT = 40  # cells that are no plain numbers
_LONGEST_LEVEL = 200  # characters: a spreadsheet's formula takes no longer text


@dataclass(frozen=True)
class Question:
    column: str
    relation: Literal["in", "under", "at least"]
    levels: tuple[str, ...] = ()
    cut: float = 0.0

    def asked_of(self, column: Column, rows: np.ndarray) -> np.ndarray:
        if self.relation == "in":
            wanted = [i for i, level in enumerate(column.levels) if level in self.levels]
            return np.isin(column.values[rows], wanted)
        values = comparable(column, rows)
        return values < self.cut if self.relation == "under" else values >= self.cut


def comparable(column: Column, rows: np.ndarray) -> np.ndarray:
    """Return the values to compare with a cut. A non-detect is under any, whatever its limit."""
    censored = column.censored[rows]
    return np.select([censored == BELOW, censored == ABOVE], [-np.inf, np.inf], column.values[rows])


def irregular_cells(column: Column) -> dict[str, float] | None:
    """Return the value of each cell that does not read as it, with NaN for a missing one.

    None means that the cells alone do not give the values, or that there are too many to list.
    """
    if column.part == "option":  # only its ticks are asked about
        return {}
    encoded = pc.utf8_trim(column.cells, " ").fill_null("").dictionary_encode()
    cells = encoded.dictionary
    positions = encoded.indices.to_numpy()
    by_row = comparable(column, np.arange(len(positions)))
    values = np.empty(len(cells))
    values[positions] = by_row
    if not np.array_equal(values[positions], by_row, equal_nan=True):
        return None
    is_plain = as_mask(pc.match_substring_regex(cells, PLAIN))
    literal = np.full(len(cells), np.nan)
    literal[is_plain] = pc.replace_substring(cells.filter(is_plain), ",", ".").cast(pa.float64())
    for sign, value in CENSORED.items():
        literal[as_mask(pc.starts_with(cells, sign))] = value
    odd = np.flatnonzero(literal != values)
    found = dict(zip(cells.take(odd).to_pylist(), values[odd].tolist(), strict=True))
    blank = found.pop("", np.nan)
    return found if np.isnan(blank) and (column.levels or len(found) <= _MOST_SPELLED_OUT) else None


def can_be_asked(column: Column) -> bool:
    short = all(len(level) <= _LONGEST_LEVEL and level.isprintable() for level in column.levels)
    return column.kind == "number" or (column.kind == "category" and short)


@dataclass(frozen=True, eq=False)
class Binned:
    """A column's rows in at most MOST_BINS bins; missing values are in one more."""

    column: Column
    bins: np.ndarray
    cuts: np.ndarray  # between a number's bins; or each bin's level

    @classmethod
    def of(cls, column: Column, rows: np.ndarray) -> "Binned":
        values = comparable(column, rows)
        points, counts = np.unique(values[~np.isnan(values)], return_counts=True)
        if column.levels:
            common = np.sort(points[np.argsort(-counts, kind="stable")[:MOST_BINS]])
            bins = np.where(np.isin(values, common), np.searchsorted(common, values), MOST_BINS)
            return cls(column, bins, common)
        last = len(points) - 1
        steps = np.arange(1, len(points))
        if len(points) > MOST_BINS:
            marks = np.linspace(0, counts.sum(), MOST_BINS + 1)[1:-1]
            steps = np.unique(np.searchsorted(np.cumsum(counts), marks).clip(max=last - 1) + 1)
        # A cut may move within its own neighbourhood to be a round number.
        reach = len(points) // (4 * MOST_BINS)
        lows, highs = points[(steps - 1 - reach).clip(0)], points[(steps + reach).clip(max=last)]
        cuts = np.unique(list(map(_round_cut, lows, highs)))
        bins = np.where(np.isnan(values), MOST_BINS, np.searchsorted(cuts, values, "right"))
        return cls(column, bins, cuts)

    def question(self, yes: np.ndarray) -> Question:
        """Return the question to which the bins marked `yes` say yes."""
        if self.column.levels:
            levels = [self.column.levels[int(code)] for code in self.cuts[yes[: len(self.cuts)]]]
            return Question(self.column.name, "in", tuple(levels))
        cut = float(self.cuts[np.argmax(yes[: len(self.cuts) + 1] != yes[0]) - 1])
        return Question(self.column.name, "under" if yes[0] else "at least", cut=cut)


def _round_cut(low: float, high: float) -> float:
    """Return the roundest number above `low` and up to `high`."""
    if np.isinf([low, high]).any():
        past_low = max(np.floor(low) + 1, np.nextafter(low, np.inf)) if np.isfinite(low) else 0
        return float(high if np.isfinite(high) else past_low)
    for digits in range(1, 11):
        cut = float(f"{low / 2 + high / 2:.{digits}g}")
        if low < cut <= high and (cut.is_integer() or low % 1 or high % 1):
            return cut
    return float(high)
