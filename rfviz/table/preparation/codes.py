"""Codes such as -1 and 99 that are clearly no values of their column."""

from collections import Counter
from collections.abc import Collection
from dataclasses import replace

import numpy as np

from rfviz import text
from rfviz.table.reading.missing import FAR, heaps, is_spelled_as_code
from rfviz.table.reading.scales import on_a_scale
from rfviz.table.table import Column, Table

Codes = dict[str, tuple[float, ...]]  # by column
_NEVER_CODED = ("measurement", "paradata", "summary")
_OUTSIDE = 0.5  # from a column's other values, in lengths of their range
_VERY_FAR = 10  # likewise
_SHARED = 3  # columns that share a heap
_LARGE = 1_000  # a size that few real heaps have
_DEEPEST_FLOOR = 50  # of a logarithm
_SENTINELS = (-99, -999, -9999, -99999, -32768, -99.9, -999.9, -99.99, -999.99)


def find_codes(table: Table, counts: Collection[str] = (), *, has_floors: bool = False) -> Codes:
    """Return each column's codes. One that is sure in some column is likelier in the others.

    In a table that `has_floors`, as logged intensities do, a small heap stands for "not detected".
    """
    columns = [c for c in table.columns if c.kind == "number" and c.part not in _NEVER_CODED]
    columns = [column for column in columns if column.name not in counts]
    if not any(column.suspected_codes for column in columns):
        return {}
    heaped = {column.name: heaps(_measured(column)) for column in columns}
    times = Counter(code for heap in heaped.values() for code in heap if heap[code] > FAR)
    sure = {
        code
        for column in columns
        for code, distance in heaped[column.name].items()
        if distance > FAR and _is_no_amount(code, distance, times[code], column)
        if not (has_floors and abs(code) < _DEEPEST_FLOOR)
    }
    by_column = {}
    for column in columns:
        far = [code for code in sure if heaped[column.name].get(code, 0) > _OUTSIDE]
        first = float(column.values[0])
        if first in {*sure, *_SENTINELS} and (column.values == first).all():
            far.append(first)  # an instrument that never worked
        if codes := {*far, *_outside(column)}:
            by_column[column.name] = tuple(sorted(codes))
    return by_column


def _is_no_amount(code: float, distance: float, n_columns: int, column: Column) -> bool:
    """Return whether a distant heap is a code. A high one may be a cap, a price or a plume."""
    if code < 0 or is_spelled_as_code(code) or n_columns >= _SHARED:
        return True
    return distance > _VERY_FAR and code >= _LARGE and not (column.unit or column.censored.any())


def _measured(column: Column) -> np.ndarray:
    return column.values[np.isfinite(column.exact_values())]


def _outside(column: Column) -> tuple[float, ...]:
    """Return the suspected codes that lie off the column's scale, or are well-known sentinels."""
    if not column.suspected_codes:
        return ()
    suspects = [float(code) for code in column.suspected_codes]
    others = np.setdiff1d(_measured(column), suspects)
    if 9 in suspects and others[-1] == 8 and others[-2] < 7:  # 8 is "don't know", 9 "refused"
        suspects.append(8)
        others = others[:-1]
    if column.unit or is_long_tailed(column) or others[0] < 0 or not on_a_scale(others):
        # -1 may be a loss or a frost, and 999 an income.
        return tuple(code for code in suspects if code in _SENTINELS and others[0] > code / 2)
    # Nine children are possible, but not on a scale that starts at 1 and has stopped.
    return tuple(code for code in suspects if code not in (8, 9) or others[0] == 1)


def is_long_tailed(column: Column) -> bool:
    """Return whether a column is mostly 0, and has each suspected code only as a rare count."""
    are_rare = all(
        0 < code < _LARGE / 10 and (column.values == code).sum() < _SHARED
        for code in map(float, column.suspected_codes)
    )
    return are_rare and bool((column.values == 0).mean() > 1 / 3)


def without_codes(column: Column, codes: tuple[float, ...]) -> Column:
    coded = np.isin(column.values, codes) & (column.censored == 0)
    suspected = tuple(code for code in column.suspected_codes if float(code) not in codes)
    return replace(column, values=np.where(coded, np.nan, column.values), suspected_codes=suspected)


def is_tick_box(column: Column) -> bool:
    """Return whether a column has only -1 and 1, where the -1 is no refusal."""
    if column.kind != "number" or abs(np.nan_to_num(column.values[0], nan=1)) != 1:
        return False
    return np.array_equal(np.unique(column.observed), (-1, 1))


def codes_note(codes: Codes) -> list[str]:
    listed = text.listing(dict.fromkeys(f"{code:.12g}" for name in codes for code in codes[name]))
    where = text.listing(codes) if len(codes) <= 3 else text.count(len(codes), "column")
    return (
        [f"Read as missing, being codes outside the range: {listed} in {where}."] if codes else []
    )


def codes_doubt(table: Table) -> list[str]:
    """Return a doubt on the numbers that only look like codes, if there are any."""
    by_codes: dict[str, list[str]] = {}
    for column in table.columns:
        if column.suspected_codes:
            by_codes.setdefault("/".join(column.suspected_codes), []).append(column.name)
    places = [f"{codes} in {text.listing(names, 4)}" for codes, names in by_codes.items()]
    listed = "; ".join(places[:4]) + ("; and others" if len(places) > 4 else "")
    start = "Some numbers look like codes for “missing”, and count as numbers until you say so"
    return [f"{start}: {listed}."] if places else []
