"""From drafts to columns: each one's kind and values."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from rfviz.data.options import Kind, ReadOptions
from rfviz.data.reading import kinds, levels, units
from rfviz.data.reading.conventions import Conventions
from rfviz.data.reading.dates import Dates, numbers_are_dates, parse_dates
from rfviz.data.reading.draft import Draft, name_words
from rfviz.data.reading.grid import as_mask, trimmed
from rfviz.data.reading.missing import suspected_codes
from rfviz.data.reading.numbers import Numbers, parse_cell, parse_numbers
from rfviz.data.reading.remarks import Remarks, quoted
from rfviz.data.table import BELOW, Column, number_texts
from rfviz.errors import InputError

ODD_NOTE = "Cells that do not fit their column were read as gaps: {}."
CENSORED_NOTE = "Non-detects, or other values known only by a limit, were found in {}."


@dataclass(eq=False)
class _Parsed:
    """A column after its own cells have been looked at, and before the other columns' have."""

    draft: Draft
    numbers: Numbers
    coded: np.ndarray  # cells that the file or the user declares missing
    kind: Kind | None = None  # None: category or text, whichever the levels suggest
    dates: Dates | None = None
    numeric_levels: bool = False


def interpret(
    drafts: Sequence[Draft], file_rows: np.ndarray, options: ReadOptions, remarks: Remarks
) -> tuple[list[Column], ReadOptions]:
    """The columns, and the options with the decimal mark and date order that were used."""
    parsed = [_parse(draft, options, remarks) for draft in drafts]
    numeric = [column for column in parsed if column.kind == "number"]
    conventions = Conventions(
        [column.numbers for column in numeric],
        [column.dates for column in parsed if column.dates],
        options,
        remarks,
    )
    na_is_gap = any(
        as_mask(pc.equal(column.draft.cells, "NA")).any()
        for column in numeric
        if column.numbers.gaps.any()
    )
    columns = []
    for column in parsed:
        name, cells = column.draft.name, column.draft.cells
        if column.kind == "number":
            conventions.settle_numbers(name, cells, column.numbers)
            columns.append(_number_column(column, file_rows, remarks))
        elif column.dates:
            days = conventions.settle_dates(name, cells, column.dates)
            days[column.numbers.gaps] = np.nan
            odd = _odd_cells(column, np.isnan(days), file_rows, remarks)
            columns.append(_column(column.draft, "date", days, odd_cells=odd))
        else:
            order = options.level_orders.get(name, ())
            # Among the names of analytes, NA is sodium.
            real = {*order, "NA"} if options.pivot and name == options.pivot.names else {*order}
            columns.append(_level_column(column, order, real, na_is_gap, remarks))
    return columns, conventions.decided()


def _parse(draft: Draft, options: ReadOptions, remarks: Remarks) -> _Parsed:
    texts = trimmed(draft.cells)
    numbers = parse_numbers(texts, draft.stored)
    if draft.censored is not None:
        numbers.censored = np.where(draft.censored != 0, draft.censored, numbers.censored)
    codes = (*options.missing_codes, *options.column_missing_codes.get(draft.name, ()))
    coded = _coded(texts, numbers, codes)
    if coded.any():
        remarks.note("The missing codes you set were read as gaps in {}.", draft.name)
    if draft.gaps is not None:
        coded |= draft.gaps
    numbers.gaps |= coded
    numbers.values[coded], numbers.censored[coded] = np.nan, 0
    column = _Parsed(draft, numbers, coded)

    wanted = options.kinds.get(draft.name)
    wanted = wanted or ("category" if options.level_orders.get(draft.name) else None)
    kind = column.kind = wanted or draft.kind
    numeric = kind != "date" and kinds.mostly_numbers(numbers)
    if numeric and wanted != "number" and kinds.are_codes(texts, numbers):
        remarks.note(
            "Kept as codes, so that no leading zero or last digit is lost: {}.", draft.name
        )
        column.kind = None if kind == "number" else kind
    elif kind is None and numeric:
        serials = numbers_are_dates(name_words(draft.name), numbers.values)
        column.kind = "date" if serials else "category" if kinds.is_yes_no(numbers) else "number"
        column.numeric_levels = True
    else:
        column.numeric_levels = numeric and not draft.levels
    if column.kind == "date" or (kind is None and kinds.looks_like_dates(texts, numbers)):
        _parse_as_dates(column, texts, bool(wanted), remarks)

    read = ~np.isnan(column.dates.settle(True)) if column.dates else numbers.readable
    if column.kind in ("number", "date") and not read.any() and not numbers.gaps.all():
        if wanted:
            example = texts[int(np.argmin(numbers.gaps))].as_py()
            raise InputError(
                f"The column {quoted(draft.name)} cannot be read as {wanted}s: its cells are "
                f"like {quoted(example)}. Choose another kind for it."
            )
        column.kind = column.dates = None
    return column


def _coded(texts: pa.Array, numbers: Numbers, codes: tuple[str, ...]) -> np.ndarray:
    if not codes:
        return np.zeros(len(texts), bool)
    words = pa.array([code.strip().lower() for code in codes])
    values = [cell.value for cell in map(parse_cell, codes) if not cell.censored]
    equal = np.isin(numbers.values, values) & (numbers.censored == 0)
    return equal | as_mask(pc.is_in(pc.utf8_lower(texts), words))


def _parse_as_dates(column: _Parsed, texts: pa.Array, wanted: bool, remarks: Remarks) -> None:
    numbers = column.numbers
    dates = parse_dates(texts, numbers.values)
    days = dates.settle(True)
    read = ~np.isnan(days) & ~numbers.gaps
    if column.kind != "date" and read.sum() < 0.8 * (~numbers.gaps).sum():
        return
    # Days since 1970 cannot tell nanoseconds apart.
    fine = as_mask(pc.match_substring_regex(texts, r"\.\d{7}")) & read & ~numbers.readable
    if not wanted and len(texts.filter(fine).unique()) > len(np.unique(days[fine])):
        column.kind = "text"
        return
    if (read & numbers.readable).any():
        remarks.note("Numbers were read as dates in {}.", column.draft.name)
    column.kind, column.dates = "date", dates


def _column(draft: Draft, kind: Kind, values: np.ndarray, **details: object) -> Column:
    uncensored = np.zeros(len(values), np.int8)
    column = Column(draft.name, kind, draft.cells, values, uncensored, is_key=draft.is_key)
    return replace(column, **details)  # type: ignore[arg-type]


def _odd_cells(
    column: _Parsed, unread: np.ndarray, file_rows: np.ndarray, remarks: Remarks
) -> tuple[tuple[int, str], ...]:
    rows = np.flatnonzero(unread & ~column.numbers.gaps)
    if not len(rows):
        return ()
    odd = tuple(
        zip(file_rows[rows].tolist(), column.draft.cells.take(rows).to_pylist(), strict=True)
    )
    remarks.note(
        ODD_NOTE,
        f"{len(odd):,} in {column.draft.name} ({quoted(odd[0][1])} in row {odd[0][0]})",
    )
    return odd


def _number_column(column: _Parsed, file_rows: np.ndarray, remarks: Remarks) -> Column:
    draft, numbers = column.draft, column.numbers
    values, censored = numbers.values, numbers.censored
    unit = draft.unit or units.unit_in_name(draft.name)
    unit = unit or max(numbers.units, key=lambda u: len(numbers.units[u]), default="")
    for cell_unit, rows in numbers.units.items():
        power = units.power_between(cell_unit, unit)
        if power is None and len(numbers.units) > 1:
            values[rows], censored[rows] = np.nan, 0
        elif power:
            values[rows] = units.scaled(values[rows], power)
            remarks.note("Units were converted: {}.", f"{cell_unit} to {unit} in {draft.name}")
        else:
            remarks.note("Units and signs beside the numbers were taken off in {}.", draft.name)

    bare = (censored == BELOW) & np.isnan(values)
    if bare.any() and (limit := parse_cell(draft.limit)).value > 0:
        power = units.power_between(limit.unit, unit) if limit.unit and unit else 0
        if power is not None:
            values[bare] = units.scaled(np.array([limit.value]), power)[0]
            remarks.note(
                "Non-detects took their limit from the detection-limit row in {}.", draft.name
            )
    if censored.any():
        remarks.note(CENSORED_NOTE, draft.name)
    return _column(
        draft,
        "number",
        values,
        censored=censored,
        unit=unit,
        odd_cells=_odd_cells(column, ~numbers.readable, file_rows, remarks),
        suspected_codes=suspected_codes(values[censored == 0]),
    )


def _level_column(
    column: _Parsed, order: tuple[str, ...], real: set[str], na_is_gap: bool, remarks: Remarks
) -> Column:
    draft, numbers = column.draft, column.numbers
    texts = trimmed(draft.cells)
    gaps = column.coded | as_mask(texts.is_null())
    if column.numeric_levels and not numbers.units:  # so that 1 and 1.0 are one level
        plain = ~np.isnan(numbers.values) & (numbers.censored == 0) & ~numbers.ambiguous
        texts = pc.if_else(plain, number_texts(numbers.values), texts)
        gaps = gaps | (numbers.gaps & plain.any())
    declared = draft.kind in ("category", "text")
    codes, found = levels.encode(draft.cells if declared and draft.levels else texts, gaps)

    words = set() if declared else levels.gap_words(found, na_is_gap) - real
    if words:
        kept = [level for level in found if level not in words]
        codes, found = levels.recode(codes, found, kept), kept
        remarks.note("Words for “no value” were read as gaps: {}.", *map(quoted, sorted(words)))
    if not declared and "NA" in found and "NA" not in real:
        remarks.doubt(
            "“NA” was kept as a code like the others in {}. If it means missing, "
            "set it as a missing code.",
            draft.name,
        )

    kind = column.kind or ("text" if kinds.is_text(found, (codes >= 0).sum()) else "category")
    spellings = found
    if kind == "category" and (order or not declared):
        spellings = levels.usual_spellings(codes, found, order)
        if len(set(spellings)) < len(found):
            remarks.note(
                "Levels that differ only in case or spacing were merged in {}.", draft.name
            )
    final = levels.sort_levels(spellings, order or draft.levels)
    if order:
        levels.check_order(draft.name, order, final, remarks)
    codes = levels.recode(codes, spellings, final)
    return _column(
        draft,
        kind,
        np.where(codes < 0, np.nan, codes),
        levels=tuple(final),
        ordered=kind == "category" and (bool(order) or draft.ordered),
    )
