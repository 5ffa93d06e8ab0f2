"""The user's table with its missing values filled, in the user's own units."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from rfviz.core.impute.imputation import Imputation
from rfviz.table.features import Features, Variable, encode
from rfviz.table.preparation.adjusting import Adjustment
from rfviz.table.selection import Selection
from rfviz.table.sums import Sum, completed
from rfviz.table.table import Column, Table
from rfviz.table.unfillable import Unfillable


def filled_table(
    computed: Table,
    selection: Selection,
    imputation: Imputation[Features],
    adjustment: Adjustment,
    sums: Sequence[Sum],
    unfillable: Unfillable,
) -> Table:
    """Return the table, not adjusted, with the missing values of the rows in use filled.

    No cell with a value changes, and the filled parts of a total add up to it.
    """
    coded = {variable.name: variable for variable in imputation.observed.variables}
    estimates = {}
    for j in np.flatnonzero(imputation.observed.missing.any(axis=0)):
        name = imputation.observed.names[j]
        estimates[name] = np.full(computed.n_rows, np.nan)
        estimates[name][selection.rows] = imputation.values[:, j]
    adjusted = [name for name in estimates if name in adjustment.changed_columns]
    estimates |= adjustment.undone(computed, {name: estimates[name] for name in adjusted})
    for name in adjusted:
        (raw,) = encode([computed[name]], selection.rows).variables
        coded[name] = replace(raw, levels=(), decimals=0) if raw.levels else raw  # of 0 and 1
        estimates[name] = _as_measured(estimates[name], computed[name], coded[name])

    columns = dict(computed.by_name)
    for name, values in estimates.items():
        cells = unfillable.fillable(computed[name]) & ~np.isnan(values)
        columns[name] = _with_cells_filled(computed[name], cells, values[cells], coded[name])
    for name, exact in completed(computed.by_name, sums, columns).items():
        if exact is not computed[name]:
            values = columns[name].values
            values = np.where(exact.missing | np.isnan(values), values, exact.values)
            columns[name] = replace(exact, values=values)
    return replace(computed, columns=tuple(columns.values()))


def _as_measured(values: np.ndarray, column: Column, variable: Variable) -> np.ndarray:
    """Return estimates within the column's range, and with no more than its decimals."""
    known = np.append(column.values[np.isfinite(column.values)], variable.encoding.stand_ins)
    return variable.encoding.snap(values.clip(known.min(), known.max()))


def _with_cells_filled(
    column: Column, cells: np.ndarray, estimates: np.ndarray, variable: Variable
) -> Column:
    """Return the column with `estimates`, which are coded as `variable` says, in its `cells`."""
    values = column.values.copy()
    censored = column.censored.copy()
    if variable.levels:
        position = {level: i for i, level in enumerate(column.levels or ("0", "1"))}
        estimates = np.array([position[level] for level in variable.levels])[estimates.astype(int)]
    values[cells] = estimates
    for sign, bound in variable.bounds:
        beyond = cells & (sign * values < bound.limit)
        values[beyond] = sign * bound.limit
        censored[beyond] = -sign
    return replace(column, values=values, censored=censored)
