"""Choosing and running an imputer, for the fitted rows and for new ones."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from rfviz import text
from rfviz.analysis.settings import DEFAULT_IMPUTER, Imputer
from rfviz.core.impute import by_proximity, missforest
from rfviz.core.impute.baseline import Change, fill_typical, typical_values
from rfviz.table.features import Features
from rfviz.table.selection import Response

NAMES: dict[Imputer, str] = {
    "missforest": "missForest",
    "proximity": "proximity imputation",
    "median": "the median or mode",
}


@dataclass(frozen=True, eq=False)
class Imputation:
    imputer: Imputer
    seed: int
    response: Response | None
    observed: Features  # with its gaps
    values: np.ndarray  # the same, filled
    changes: tuple[Change, ...] = ()  # one per round
    kept_round: int = 0

    @cached_property
    def filled(self) -> Features:
        return replace(self.observed, values=self.values)

    def in_words(self, filled: np.ndarray) -> list[str]:
        """Say what was filled, given how many cells of each column were."""
        how = NAMES[self.imputer] + (f", guided by {self.response.name}" if self.response else "")
        n_gaps, n_columns = int(filled.sum()), int(np.count_nonzero(filled))
        words = (
            f"Filled {text.count(n_gaps, 'gap')} in {text.count(n_columns, 'column')} with {how}."
        )
        return [words] if n_gaps else []

    def fill(self, new: np.ndarray) -> np.ndarray:
        """Fill other rows, each on its own. A fitted row gets the values it got before."""
        result = new.copy()
        incomplete = np.flatnonzero(self.observed.gaps.any(axis=1))
        fitted = {_fingerprint(self.observed.values[i]): i for i in incomplete}
        for i in np.flatnonzero(np.isnan(new).any(axis=1)):
            if (twin := fitted.get(_fingerprint(new[i]))) is not None:
                result[i] = self.values[twin]
        todo = np.isnan(result).any(axis=1)
        if todo.any():
            result[todo] = self._estimate(result[todo])
        return result

    def _estimate(self, new: np.ndarray) -> np.ndarray:
        if self.imputer == "missforest":
            return missforest.fill_new_rows(self.observed, self.values, new, self.seed)
        if self.imputer == "proximity":
            return by_proximity.fill_new_rows(
                self.observed, self.values, new, self.seed, self.response
            )
        return np.where(np.isnan(new), typical_values(self.observed), new)


def _fingerprint(row: np.ndarray) -> bytes:
    return np.nan_to_num(row, nan=np.inf).tobytes()  # NaN has many bit patterns


def impute(
    features: Features, imputer: Imputer | None, seed: int, response: Response | None = None
) -> Imputation:
    """Fill every gap. Observed cells never change."""
    chosen = imputer or DEFAULT_IMPUTER
    if len(features.variables) < 2:
        chosen = "median"  # there is nothing to predict from
    if not features.gaps.any():
        return Imputation(chosen, seed, response, features, features.values)

    if chosen == "missforest":
        values, changes, kept = missforest.missforest(features, seed)
    elif chosen == "proximity":
        values, changes, kept = by_proximity.impute_by_proximity(features, seed, response)
    else:
        values, changes, kept = fill_typical(features), [], 0
    return Imputation(chosen, seed, response, features, values, tuple(changes), kept)
