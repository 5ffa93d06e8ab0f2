"""The method's input: a matrix of numbers, and how each column is coded. This is rfviz's own."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import compress
from typing import Self

import numpy as np
import pandas as pd

from rfviz.core.parallel import in_threads
from rfviz.core.scaling import Standardiser, sample_rows

WHOLE_FROM = 1e15  # larger floats are whole already, and would overflow when rounded
CELLS_PER_TASK = 500_000


@dataclass(frozen=True)
class Floor:
    """A detection limit: everything under `limit` is one value, `stand_in`."""

    limit: float
    stand_in: float
    marks: tuple[float, ...] = ()  # evenly spaced quantiles of the column, for rare higher limits


@dataclass(frozen=True)
class Encoding:
    """The values that one column can hold."""

    n_levels: int = 0  # a category's codes count from 0; a number has none
    ordered: bool = False
    decimals: int | None = None
    floor: Floor | None = None
    ceiling: Floor | None = None  # the floor of the negated values

    @property
    def stand_ins(self) -> list[float]:
        """The values that stand for a result beyond a limit."""
        bounds = ((1, self.floor), (-1, self.ceiling))
        return [sign * bound.stand_in for sign, bound in bounds if bound]

    def snap(self, values: np.ndarray) -> np.ndarray:
        """Round estimates to values that the column could hold."""
        if self.floor:
            values = np.where(values < self.floor.limit, self.floor.stand_in, values)
        if self.ceiling:
            values = np.where(-values < self.ceiling.limit, -self.ceiling.stand_in, values)
        if self.decimals is None:
            return values
        inexact = np.abs(values) < WHOLE_FROM
        for stand_in in self.stand_ins:
            inexact &= values != stand_in
        return np.where(inexact, np.where(inexact, values, 0).round(self.decimals), values)


@dataclass(frozen=True, eq=False)
class Dataset:
    values: np.ndarray  # (n_rows, n_columns) float64, finite, with NaN for a missing value
    encodings: tuple[Encoding, ...]

    @cached_property
    def missing(self) -> np.ndarray:
        return np.isnan(self.values)

    @property
    def n_columns(self) -> int:
        return len(self.encodings)

    @property
    def n_observed(self) -> np.ndarray:
        return (~self.missing).sum(axis=0)

    @cached_property
    def is_category(self) -> np.ndarray:
        """Per column, whether it has levels, in order or not."""
        return np.array([column.n_levels > 0 for column in self.encodings], dtype=bool)

    @cached_property
    def n_levels(self) -> np.ndarray:
        """Per column, the number of unordered levels; 0 where values have an order."""
        return np.array([0 if c.ordered else c.n_levels for c in self.encodings], dtype=int)

    @cached_property
    def standardiser(self) -> Standardiser:
        return Standardiser.of(self.values)

    @cached_property
    def ranks(self) -> np.ndarray:
        """Ranks within each column, from 1; 0 for a missing value."""

        def ranked(block: np.ndarray) -> np.ndarray:
            return pd.DataFrame(block).rank().fillna(0).to_numpy(np.float32)

        n_blocks = min(self.n_columns, self.values.size // CELLS_PER_TASK) or 1
        return np.hstack(list(in_threads(ranked, np.array_split(self.values, n_blocks, axis=1))))

    def rows(self, rows: np.ndarray) -> Self:
        return replace(self, values=self.values[rows])

    def sample(
        self, most: int, rng: np.random.Generator, left_out: Sequence[int] = ()
    ) -> tuple[np.ndarray, Self]:
        """Return the positions of up to `most` random rows, and those rows; all are not copied."""
        kept = np.delete(np.arange(len(self.values)), list(left_out))
        rows = kept[sample_rows(len(kept), most, rng)]
        return rows, self if len(rows) == len(self.values) else self.rows(rows)

    def columns(self, keep: Sequence[bool] | np.ndarray) -> Self:
        values = self.values[:, np.asarray(keep, bool)]
        return replace(self, values=values, encodings=tuple(compress(self.encodings, keep)))


@dataclass(frozen=True, eq=False)
class Guide:
    """Known classes, for a forest to learn in place of real against synthetic."""

    classes: np.ndarray  # (n_rows,) counted from 0
    n_classes: int  # some may be absent from these rows
    column: int | None = None  # that holds them in a dataset to be filled, if one does

    def of_rows(self, rows: np.ndarray) -> "Guide":
        return replace(self, classes=self.classes[rows])
