"""How good is the filling? Hide cells that are known, fill them, and compare."""

from dataclasses import dataclass, replace
from functools import partial

import numpy as np

from rfviz.core import progress
from rfviz.core.impute.baseline import fill_typical
from rfviz.core.impute.imputation import Imputation
from rfviz.core.published import impute
from rfviz.core.scaling import Standardiser, sample_rows
from rfviz.table.features import Features, Variable

HIDDEN_SHARE = 0.1
TESTED_ROWS = 3_000


@dataclass(frozen=True, eq=False)
class ColumnAccuracy:
    """Errors are root mean squares in the column's units, or shares wrong for a category."""

    variable: Variable
    true: np.ndarray  # the hidden values
    estimated: np.ndarray
    error: float
    baseline_error: float  # of the median or mode

    @property
    def gain(self) -> float:
        """The share of the median's or mode's error that was avoided."""
        return 1 - self.error / self.baseline_error if self.baseline_error else 0.0


def measure(
    imputation: Imputation[Features], rng: np.random.Generator
) -> dict[str, ColumnAccuracy]:
    """Return the accuracy of each incomplete column that has enough values to hide some."""
    incomplete = np.flatnonzero(imputation.observed.missing.any(axis=0))
    rows = sample_rows(len(imputation.values), TESTED_ROWS, rng)
    known = imputation.observed.rows(rows)
    hidden = np.zeros(known.values.shape, dtype=bool)
    for j in incomplete:
        observed = np.flatnonzero(~known.missing[:, j])
        if len(observed) > 2:
            n_hidden = int(np.ceil(HIDDEN_SHARE * len(observed)))
            hidden[rng.choice(observed, n_hidden, replace=False), j] = True
    present = known.n_observed > 0
    known = known.columns(present)
    hidden = hidden[:, present]

    masked = replace(known, values=np.where(hidden, np.nan, known.values))
    guide = imputation.guide and imputation.guide.of_rows(rows)
    if guide and guide.column is not None:
        guide = replace(guide, column=int(present[: guide.column].sum()))
    fill = partial(impute, masked, imputation.imputer, imputation.seed)
    estimated = progress.each("Testing the filling on hidden values", fill, [guide])[0].values
    baseline = fill_typical(masked)
    result = {}
    for j in np.flatnonzero(hidden.any(axis=0)):
        variable = known.variables[j]
        cells = (hidden[:, j], j)
        true = known.values[cells]
        errors = [_error(variable, true, guess[cells]) for guess in (estimated, baseline)]
        result[variable.name] = ColumnAccuracy(variable, true, estimated[cells], *errors)
    return result


def _error(variable: Variable, true: np.ndarray, guess: np.ndarray) -> float:
    if variable.levels:
        return float(np.mean(true != guess))
    size = float(Standardiser.of(np.concatenate([true, guess])).magnitude)
    return float(np.sqrt(np.mean((true / size - guess / size) ** 2))) * size
