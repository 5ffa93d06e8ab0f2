"""A filled dataset, and the filling of new rows from it, which is rfviz's own."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Generic, TypeVar

import numpy as np

from rfviz.core.dataset import Dataset, Guide
from rfviz.core.impute import by_proximity, missforest
from rfviz.core.impute.baseline import Change, fill_typical
from rfviz.core.params import Imputer

Data = TypeVar("Data", bound=Dataset)


@dataclass(frozen=True, eq=False)
class Imputation(Generic[Data]):
    imputer: Imputer
    seed: int
    guide: Guide | None
    observed: Data  # with its missing values
    values: np.ndarray  # the same, filled
    changes: tuple[Change, ...] = ()  # one per round
    kept_round: int = 0

    @cached_property
    def filled(self) -> Data:
        return replace(self.observed, values=self.values)

    def fill(self, new: np.ndarray) -> np.ndarray:
        """Fill other rows, each on its own. A fitted row gets the values it got before."""
        result = new.copy()
        incomplete = np.flatnonzero(self.observed.missing.any(axis=1))
        fitted = {_fingerprint(self.observed.values[i]): i for i in incomplete}
        for i in np.flatnonzero(np.isnan(new).any(axis=1)):
            if (twin := fitted.get(_fingerprint(new[i]))) is not None:
                result[i] = self.values[twin]
        todo = np.isnan(result).any(axis=1)
        if todo.any():
            result[todo] = self._estimate(result[todo])
        return result

    def _estimate(self, new: np.ndarray) -> np.ndarray:
        data = self.observed
        if self.imputer == "missforest":
            return missforest.fill_new_rows(data, self.values, new, self.seed)
        if self.imputer == "proximity":
            return by_proximity.fill_new_rows(data, self.values, new, self.seed, self.guide)
        return fill_typical(data, new)


def _fingerprint(row: np.ndarray) -> bytes:
    return np.nan_to_num(row, nan=np.inf).tobytes()  # NaN has many bit patterns
