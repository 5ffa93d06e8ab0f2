"""From one row per result to one row per sample."""

import re
from dataclasses import replace

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from rfviz.table.options import Part, Pivot
from rfviz.table.reading.analyte_splitting import AnalyteSplitter, groups_of
from rfviz.table.reading.draft import Draft
from rfviz.table.reading.flags import flagged_sides, holds_flags
from rfviz.table.reading.grid import trimmed
from rfviz.table.reading.limits import check_shape
from rfviz.table.reading.numbers import parse_numbers
from rfviz.table.reading.remarks import Remarks
from rfviz.table.reading.units import power_between, scaled, without_float_noise
from rfviz.table.table import ABOVE, BELOW, Column, Table, date_texts
from rfviz.text import count

_RESULT = re.compile("result|value|text", re.I)
_COPIES_AGREE = 0.9  # of the measured values, to within rounding
_OFTEN = 0.1  # of the samples
_BY_DAY = "Kept by day, since the time differs within a sample: {}."
_REPEATS = {
    "mean": "the mean of the measured values was taken, or the lowest limit if none was detected",
    "max": "the highest was kept",
    "first": "the first was kept",
    "last": "the last was kept",
}


def pivot_table(
    long: Table, pivot: Pivot, like: Table | None, remarks: Remarks
) -> tuple[Table, list[Draft]]:
    """Return a table of the columns that describe a sample, and a draft for each analyte."""
    long = _by_day(long, pivot, remarks)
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

    results, units, consulted = _results(long, pivot, remarks)
    splitter = AnalyteSplitter(long, pivot, samples, like, remarks)
    stated = np.where(np.isnan(results.values), "", units)
    drafts = []
    repeated = 0
    rows_of = pd.Series(names.values).groupby(names.values).indices
    for position, name in enumerate(names.levels):
        for analyte in splitter.split(name, rows_of[position], stated):
            rows = analyte.rows
            column = replace(results.take(rows), name=analyte.name, full_name=analyte.full_name)
            column = _in_one_unit(column, units[rows], remarks)
            repeated += int((np.bincount(samples[rows]) > 1).sum())
            drafts.append(_spread(column, samples[rows], len(firsts), pivot.repeats))
    if repeated:
        remarks.note(
            f"{count(repeated, 'time').capitalize()}, a sample had several results for one "
            f"analyte: {_REPEATS[pivot.repeats]}."
        )

    carried = []
    used_up = {*pivot.columns, *consulted, *splitter.used} - set(pivot.keys)
    for column in long.columns:
        if column.name in used_up:
            continue
        if column.missing.all() and column.name not in pivot.keys:
            remarks.note("Left out, because they are empty: {}.", column.name)
        elif np.array_equal(column.values, column.values[firsts][samples], equal_nan=True):
            is_key = column.name in pivot.keys
            part: Part = "" if is_key else "annotation"
            carried.append(replace(column.take(firsts), is_key=is_key, part=part))
        else:
            remarks.note("Left out, because they vary within a sample: {}.", column.name)
    samples_table = replace(
        long,
        columns=tuple(carried),
        file_rows=long.file_rows[firsts],
        split_by=tuple(splitter.used),
    )
    return samples_table, drafts


def _by_day(long: Table, pivot: Pivot, remarks: Remarks) -> Table:
    """Give a sample one day, where its bottles were filled at different times."""
    columns = long.by_name | {key: long[key] for key in pivot.keys}  # refuses an unknown key

    def samples(*names: str) -> np.ndarray:
        return groups_of([columns[name].values for name in (*pivot.keys, *names)])

    def set_days(column: Column, days: np.ndarray) -> None:
        columns[column.name] = replace(column, values=days, cells=date_texts(days, with_time=False))

    dates = [column for column in long.columns if column.kind == "date"]
    for column in (c for c in dates if c.name in pivot.keys and (c.values % 1 > 0).any()):
        n_samples = samples().max()
        n_results = samples(pivot.names).max()
        set_days(column, np.floor(column.values))
        # Two true samples of one day would repeat each other's analytes.
        n_repeats = n_results - samples(pivot.names).max()
        if n_samples - samples().max() > n_repeats + _OFTEN * n_samples:
            remarks.note(_BY_DAY, column.name)
        else:
            columns[column.name] = column
    for column in (c for c in dates if c.name not in pivot.keys):
        days = pd.Series(np.floor(column.values)).groupby(samples())
        if samples(column.name).max() > samples().max() and (days.nunique() > 1).mean() <= _OFTEN:
            set_days(column, days.transform("min").to_numpy())
            remarks.note(_BY_DAY, column.name)
    return replace(long, columns=tuple(columns.values()))


def _results(long: Table, pivot: Pivot, remarks: Remarks) -> tuple[Column, np.ndarray, list[str]]:
    """Return the results with the non-detects of other columns, their units, and those columns."""
    results = long[pivot.values]
    values = results.values
    censored = results.censored
    consulted = []
    for column in long.columns:
        if column.name == pivot.flags or (column.name not in pivot.columns and holds_flags(column)):
            sides = flagged_sides(column)
        elif column.name not in pivot.columns and _is_copy(column, results):
            sides = column.censored
            takes = (sides != 0) & (censored == 0) & ~(np.isnan(column.values) & (values > 0))
            values = np.where(takes | results.missing, column.values, values)
        else:
            continue
        if column.name != pivot.flags and ((censored == 0) & (sides != 0)).any():
            remarks.note("Non-detects were also taken from {}.", column.name)
        censored = np.where(censored == 0, sides, censored)
        consulted.append(column.name)
    units = _units(long, pivot.units)
    # Some laboratories write a non-detect's result as 0.
    no_limit = (censored == BELOW) & ((values == 0) | np.isnan(values))
    values = np.where(no_limit, np.nan, values)
    if pivot.limits:
        no_limit |= (censored == BELOW) & (values < 0)
        no_limit |= (censored == ABOVE) & np.isnan(values) & bool(pivot.limit_units)
        values = np.where(no_limit, long[pivot.limits].values, values)
        of_limits = _units(long, pivot.limit_units)
        units = np.where(no_limit & (of_limits != ""), of_limits, units)
    # Of the cells that are not numbers, only the words that do not mean missing live on.
    odd = np.isin(long.file_rows, [row for row, _ in results.odd_cells]) & (censored == 0)
    cells = pc.if_else(odd & np.isnan(values), results.cells, None)
    return replace(results, values=values, censored=censored, cells=cells), units, consulted


def _is_copy(column: Column, results: Column) -> bool:
    """Return whether the column repeats the results, as when a lab gives numbers and text."""
    if column.kind != "number":
        return False
    both = column.exact & results.exact
    if not both.any():
        return bool(column.censored.any() and _RESULT.search(column.name))
    agree = np.isclose(column.values[both], results.values[both], rtol=0.05, atol=0)
    return bool(agree.mean() > _COPIES_AGREE)


def _units(long: Table, name: str | None) -> np.ndarray:
    if name is None:
        return np.full(long.n_rows, "", dtype=object)
    units = trimmed(long[name].cells).fill_null("").to_numpy(zero_copy_only=False)
    return np.where(np.isin(units, ["-", "NA", "None"]), "", units)


def _in_one_unit(analyte: Column, units: np.ndarray, remarks: Remarks) -> Column:
    """Convert an analyte's results to its commonest unit."""
    stated = units != ""
    with_value = stated & ~np.isnan(analyte.values)
    counts = pd.Series(units[with_value if with_value.any() else stated]).value_counts()
    if counts.empty:
        return analyte
    target = counts.index[0]
    values = analyte.values.copy()
    for unit in counts.index:
        if power := power_between(unit, target):
            values[units == unit] = scaled(values[units == unit], power)
            remarks.note("Units were converted: {}.", f"{unit} to {target} in {analyte.name}")
    if (analyte.exact & ~stated).any():
        remarks.doubt(
            "Results without a unit were taken to be in the usual one for {}.", analyte.name
        )
    return replace(analyte, values=values, unit=target)


def _spread(analyte: Column, samples: np.ndarray, n_samples: int, repeats: str) -> Draft:
    """Return a draft with one cell for each sample, from none, one or several results."""
    values = analyte.values
    measured = analyte.exact
    order = np.arange(len(values))
    # Sorted by these, the last key first, each sample's chosen result comes first.
    preference = {
        "first": (order,),
        "last": (-order,),
        "max": (-values, -analyte.censored),
        "mean": (values, analyte.censored != ABOVE, ~measured),
    }[repeats]
    ranked = np.lexsort((*preference, analyte.missing, samples))
    present, starts = np.unique(samples[ranked], return_index=True)
    chosen = analyte.take(ranked[starts])
    if repeats == "mean":
        means = pd.Series(values[measured]).groupby(samples[measured]).mean()
        several = means[np.bincount(samples[measured])[means.index] > 1]
        chosen.values[np.searchsorted(present, several.index)] = without_float_noise(several.values)

    places = np.full(n_samples, -1)
    places[present] = np.arange(len(present))
    return Draft(
        analyte.name,
        pc.coalesce(chosen.texts(), chosen.cells).take(pa.array(places, mask=places < 0)),
        np.append(chosen.values, np.nan)[places],
        np.append(chosen.censored, np.int8(0))[places],
        unit=analyte.unit,
        part="result",
        full_name=analyte.full_name,
    )


def with_units_apart(drafts: list[Draft], pivot: Pivot) -> tuple[list[Draft], Pivot]:
    """Move the units of results such as "5 mg/L" to a column, so each analyte keeps its own."""
    results = next((draft for draft in drafts if draft.name == pivot.values), None)
    if pivot.units or results is None:
        return drafts, pivot
    texts = trimmed(results.cells)
    if not (rows_by_unit := parse_numbers(texts, results.stored).units):
        return drafts, pivot
    units = np.full(len(texts), None, dtype=object)
    bare = texts.to_numpy(zero_copy_only=False)
    for unit, rows in rows_by_unit.items():
        units[rows] = unit
        bare[rows] = [cell.replace(unit, "") for cell in bare[rows]]
    added = Draft(f"{results.name} (its unit)", pa.array(units, pa.string()), kind="category")
    numbers = replace(results, cells=pa.array(bare, pa.string()))
    drafts = [numbers if draft is results else draft for draft in drafts]
    return [*drafts, added], replace(pivot, units=added.name)
