"""From one row per result to one row per sample."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from rfviz.data.options import Pivot
from rfviz.data.reading.draft import Draft
from rfviz.data.reading.flags import flagged_sides
from rfviz.data.reading.limits import check_shape
from rfviz.data.reading.long_format import groups_of
from rfviz.data.reading.remarks import Remarks, quoted
from rfviz.data.reading.units import power_between, scaled
from rfviz.data.table import ABOVE, BELOW, Column, Table
from rfviz.errors import InputError
from rfviz.text import count

_REPEATS = {
    "mean": "the mean of the measured values was taken, or the lowest limit if none was detected",
    "max": "the highest was kept",
    "first": "the first was kept",
    "last": "the last was kept",
}


def check_pivot(pivot: Pivot) -> None:
    parts = (*pivot.keys, pivot.names, pivot.values)
    if not pivot.keys or len(set(parts)) < len(parts):
        raise InputError(
            "A pivot needs different columns for the sample, the analyte's name and the result."
        )
    if pivot.repeats not in _REPEATS:
        raise InputError(f"Repeated results can be combined by {', '.join(_REPEATS)}.")


def pivot_table(
    long: Table, pivot: Pivot, remarks: Remarks
) -> tuple[list[Column], list[Draft], np.ndarray]:
    """The columns that describe a sample, a draft for each analyte, and each sample's first row."""
    names = long[pivot.names]
    samples = groups_of([long[key].values for key in pivot.keys])
    firsts = np.unique(samples, return_index=True)[1]
    check_shape(len(firsts), len(names.levels))
    remarks.note(
        f"Pivoted {count(long.n_rows, 'result')} into {count(len(firsts), 'sample')} "
        f"and {count(len(names.levels), 'analyte')}."
    )
    if names.missing.any():
        remarks.note(
            "Left out the result in row {}: it names no analyte.", *long.file_rows[names.missing]
        )

    results = _results(long, pivot)
    units = long[pivot.units] if pivot.units else None
    drafts, repeated = [], 0
    rows_of = pd.Series(names.values).groupby(names.values).indices
    for position, name in enumerate(names.levels):
        rows = rows_of[position]
        analyte = _take(results, rows, name)
        if units:
            analyte = _in_one_unit(analyte, units.cells.take(rows), remarks)
        repeated += int((np.bincount(samples[rows]) > 1).sum())
        drafts.append(_spread(analyte, samples[rows], len(firsts), pivot.repeats))
    if repeated:
        remarks.note(
            f"{count(repeated, 'time').capitalize()}, a sample had several results for one "
            f"analyte: {_REPEATS[pivot.repeats]}."
        )

    carried = []
    for column in long.columns:
        if column.name in (pivot.names, pivot.values, pivot.units, pivot.flags, pivot.limits):
            continue
        if np.array_equal(column.values, column.values[firsts][samples], equal_nan=True):
            carried.append(
                replace(_take(column, firsts, column.name), is_key=column.name in pivot.keys)
            )
        else:
            remarks.note("Left out, because they vary within a sample: {}.", column.name)
    return carried, drafts, long.file_rows[firsts]


def _take(column: Column, rows: np.ndarray, name: str) -> Column:
    return replace(
        column,
        name=name,
        cells=column.cells.take(rows),
        values=column.values[rows],
        censored=column.censored[rows],
    )


def _results(long: Table, pivot: Pivot) -> Column:
    """The results, with what the flag and limit columns say about them."""
    results = long[pivot.values]
    values, censored = results.values, results.censored
    if pivot.flags:
        censored = np.where(censored == 0, flagged_sides(long[pivot.flags]), censored)
    if pivot.limits:
        # Some laboratories write a non-detect's result as 0.
        values = np.where((censored == BELOW) & ~(values > 0), long[pivot.limits].values, values)
    # Of the cells that are not numbers, only the words that are not gaps live on.
    odd = np.isin(long.file_rows, [row for row, _ in results.odd_cells]) & (censored == 0)
    cells = pc.if_else(odd, results.cells, None)
    return replace(results, values=values, censored=censored, cells=cells)


def _in_one_unit(analyte: Column, unit_cells: pa.Array, remarks: Remarks) -> Column:
    """Convert an analyte's results to its commonest unit."""
    units = pc.utf8_trim_whitespace(unit_cells.fill_null("")).to_numpy(zero_copy_only=False)
    known = ~np.isnan(analyte.values)
    stated = ~np.isin(units, ["", "-", "NA"])
    counts = pd.Series(
        units[stated & known] if (stated & known).any() else units[stated]
    ).value_counts()
    if counts.empty:
        return analyte
    target, values = counts.index[0], analyte.values.copy()
    for unit in counts.index:
        power = power_between(unit, target)
        if power is None and known.any():
            raise InputError(
                f"{quoted(analyte.name)} is given in both {target} and {unit}, which cannot be "
                "converted. Give it one unit in the file, or two different names."
            )
        if power:
            values[units == unit] = scaled(values[units == unit], power)
            remarks.note("Units were converted: {}.", f"{unit} to {target} in {analyte.name}")
    if (known & ~stated).any():
        remarks.doubt(
            "Results without a unit were taken to be in the usual one for {}.", analyte.name
        )
    return replace(analyte, values=values, unit=target)


def _spread(analyte: Column, samples: np.ndarray, n_samples: int, repeats: str) -> Draft:
    """One cell for each sample, from none, one or several results."""
    values, censored = analyte.values, analyte.censored
    measured = ~np.isnan(values) & (censored == 0)
    order = np.arange(len(values))
    # Sorted by these, the last key first, each sample's chosen result comes first.
    preference = {
        "first": (order,),
        "last": (-order,),
        "max": (-values, -censored),
        "mean": (values, censored != ABOVE, ~measured),
    }[repeats]
    ranked = np.lexsort((*preference, analyte.missing, samples))
    present, starts = np.unique(samples[ranked], return_index=True)
    chosen = _take(analyte, ranked[starts], analyte.name)
    if repeats == "mean":
        means = pd.Series(values[measured]).groupby(samples[measured]).mean()
        chosen.values[np.searchsorted(present, means.index)] = means.to_numpy()

    places = np.full(n_samples, -1)
    places[present] = np.arange(len(present))
    return Draft(
        analyte.name,
        pc.coalesce(chosen.texts(), chosen.cells).take(pa.array(places, mask=places < 0)),
        np.append(chosen.values, np.nan)[places],
        np.append(chosen.censored, np.int8(0))[places],
        unit=analyte.unit,
    )
