"""From drafts to columns: each one's kind and values."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np
import pyarrow.compute as pc

from rfviz.table.options import Kind, ReadOptions
from rfviz.table.reading import levels, units
from rfviz.table.reading.codes import coded_cells
from rfviz.table.reading.conventions import Conventions
from rfviz.table.reading.draft import Draft
from rfviz.table.reading.grid import as_mask, trimmed
from rfviz.table.reading.kinds import Parsed, classify, is_text
from rfviz.table.reading.missing import suspected_codes
from rfviz.table.reading.numbers import FOOTNOTE, Numbers, parse_cell
from rfviz.table.reading.remarks import Remarks, quoted
from rfviz.table.reading.scales import MOST_POINTS, opts_out, scale_order
from rfviz.table.table import BELOW, Column, Table, number_texts

_GAP_NOTE = "These were read as gaps: {}."
ODD_NOTE = "Cells that do not fit their column give no value, and are never filled: {}."
CENSORED_NOTE = "Non-detects, or other values known only by a limit, were found in {}."


def interpret(
    drafts: Sequence[Draft],
    file_rows: np.ndarray,
    options: ReadOptions,
    remarks: Remarks,
    like: Table | None = None,
) -> tuple[list[Column], ReadOptions]:
    """The columns, and the options with the decimal mark and date order that were used.

    A few new rows may not show a scale, so they take their scales from the table they are `like`.
    """
    parsed = classify(drafts, options, remarks, like)
    numeric = [column for column in parsed if column.kind == "number"]
    conventions = Conventions(
        [column.numbers for column in numeric],
        [column.dates for column in parsed if column.dates],
        options,
        remarks,
    )
    gap_words = {
        word
        for column in parsed
        if column.kind in ("number", "date")
        for word in column.gap_words()
    }
    if gap_words:
        remarks.note(_GAP_NOTE, *map(quoted, sorted(gap_words)))
    columns = []
    for column in parsed:
        name, cells = column.draft.name, column.draft.cells
        if column.kind == "number":
            conventions.settle_numbers(name, cells, column.numbers)
            if column.numbers.ambiguous.any():
                column.numbers.ambiguous[:] = False
                texts = trimmed(cells)
                column.make_gaps(coded_cells(column.draft, texts, column.numbers, options, remarks))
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
            found = _level_column(column, order, real, "NA" in gap_words, remarks)
            columns.append(_on_its_scale(found, column.draft, options, like, remarks))
    return columns, conventions.decided()


def _column(draft: Draft, kind: Kind, values: np.ndarray, **details: Any) -> Column:
    """Return the draft as a column. Its unit, levels and order hold only if `details` say so."""
    details = {**draft.info(), "unit": "", "levels": (), "ordered": False, **details}
    details.setdefault("censored", np.zeros(len(values), np.int8))
    return Column(kind=kind, cells=draft.cells, values=values, **details)


def _odd_cells(
    column: Parsed, unread: np.ndarray, file_rows: np.ndarray, remarks: Remarks
) -> tuple[tuple[int, str], ...]:
    rows = np.flatnonzero(unread & ~column.numbers.gaps)
    if not len(rows):
        return ()
    odd = _listed_cells(column.draft, rows, file_rows)
    remarks.note(
        ODD_NOTE,
        f"{len(odd):,} in {column.draft.name} ({quoted(odd[0][1])} in row {odd[0][0]})",
    )
    return odd


def _listed_cells(
    draft: Draft, rows: np.ndarray, file_rows: np.ndarray
) -> tuple[tuple[int, str], ...]:
    cells = draft.cells.take(rows).to_pylist() if len(rows) else []
    return tuple(zip(file_rows[rows].tolist(), cells, strict=True))


def _number_column(column: Parsed, file_rows: np.ndarray, remarks: Remarks) -> Column:
    draft, numbers = column.draft, column.numbers
    values, censored = numbers.values, numbers.censored
    unit = _in_one_unit(draft, numbers, remarks)
    if numbers.annotated:
        remarks.note(
            "Marks after the numbers, such as J, e or *, were taken off in {}.", draft.name
        )
    if (rough := numbers.approximate & numbers.readable).any():
        example = quoted(draft.cells[int(rough.argmax())].as_py())
        remarks.note("Rough amounts count as their middle: {}.", f"{example} in {draft.name}")

    bare = (censored == BELOW) & np.isnan(values)
    if bare.any() and (limit := parse_cell(draft.limit)).value > 0:
        power = units.power_between(limit.unit, unit) if limit.unit and unit else 0
        if power is not None:
            values[bare] = units.scaled(np.array([limit.value]), power)[0]
            remarks.note(
                "Non-detects took their limit from the detection-limit row in {}.", draft.name
            )
    if np.isinf(values).any():
        remarks.doubt(
            "An infinite value counts as a tenth of the range beyond the others in {}. If it is "
            "an error, such as a division by zero, set it as a missing code.",
            draft.name,
        )
    if censored.any():
        values[censored != 0] = units.without_float_noise(values[censored != 0])
        remarks.note(CENSORED_NOTE, draft.name)
    odd = _odd_cells(column, ~numbers.readable, file_rows, remarks)
    return _column(
        draft,
        "number",
        values,
        censored=censored,
        unit=unit,
        odd_cells=tuple(sorted(odd + _listed_cells(draft, np.flatnonzero(rough), file_rows))),
        suspected_codes=suspected_codes(values[censored == 0]),
    )


def _in_one_unit(draft: Draft, numbers: Numbers, remarks: Remarks) -> str:
    """Bring the cells to the column's unit, or else their commonest, and return that unit."""
    values, unit = numbers.values, draft.unit or units.unit_in_name(draft.name)
    if not numbers.units:
        return unit
    plain = ~np.isnan(values)
    plain[np.concatenate(list(numbers.units.values()))] = False
    own_units = numbers.units
    if not unit and (numbers.annotated or plain.sum() > sum(map(len, own_units.values()))):
        # Beside plain numbers, d and s are footnotes rather than days and seconds.
        own_units = {u: rows for u, rows in own_units.items() if not FOOTNOTE.fullmatch(u)}
        numbers.annotated |= len(own_units) < len(numbers.units)
    unit = unit or max(own_units, key=lambda u: len(own_units[u]), default="")
    for cell_unit, rows in own_units.items():
        converted = units.converted(values[rows], cell_unit, unit)
        if converted is None and len(own_units) > 1:
            values[rows], numbers.censored[rows] = np.nan, 0
        elif converted is not None and units.power_between(cell_unit, unit) != 0:
            values[rows] = converted
            remarks.note("Units were converted: {}.", f"{cell_unit} to {unit} in {draft.name}")
        else:
            remarks.note("Units and signs beside the numbers were taken off in {}.", draft.name)
    if "%" in own_units and _are_fractions(values[plain], values[own_units["%"]]):
        values[plain] = units.scaled(values[plain], 2)
        remarks.doubt("Beside percentages, a number such as 0.5 was read as 50% in {}.", draft.name)
    return unit


def _are_fractions(plain: np.ndarray, percentages: np.ndarray) -> bool:
    """Return whether the numbers without a sign are shares of 1, where the others are of 100."""
    sizes = np.abs(plain[plain != 0])
    return len(sizes) > 0 and sizes.max() <= 1 < np.quantile(np.abs(percentages), 0.1)


def _level_column(
    column: Parsed, order: tuple[str, ...], real: set[str], na_is_gap: bool, remarks: Remarks
) -> Column:
    draft, numbers = column.draft, column.numbers
    texts = trimmed(draft.cells) if draft.worded is None else draft.worded
    gaps = column.coded | as_mask(texts.is_null())
    if column.numeric_levels and column.kind != "text" and not numbers.units:
        # So that 1 and 1.0 are one level.
        plain = ~np.isnan(numbers.values) & (numbers.censored == 0) & ~numbers.ambiguous
        texts = pc.if_else(plain, number_texts(numbers.values), texts)
        gaps = gaps | (numbers.gaps & plain.any())
    declared = draft.kind in ("category", "text")
    as_given = declared and draft.levels and draft.worded is None
    codes, found = levels.encode(draft.cells if as_given else texts, gaps)

    words = set() if declared else levels.gap_words(found, na_is_gap) - real
    if words:
        kept = [level for level in found if level not in words]
        codes, found = levels.recode(codes, found, kept), kept
        remarks.note(_GAP_NOTE, *map(quoted, sorted(words)))
    if not declared and "NA" in found and "NA" not in real:
        remarks.doubt(
            "“NA” was kept as a code like the others in {}. If it means missing, "
            "set it as a missing code.",
            draft.name,
        )

    kind = column.kind or ("text" if is_text(found, (codes >= 0).sum()) else "category")
    if not column.kind and column.mixes_numbers_and_words():
        remarks.doubt(
            "Not read as numbers, because too many cells are something else: {}. If a column is "
            "a measurement, set its kind to number.",
            draft.name,
        )
    spellings = found
    if kind == "category" and (order or not declared):
        spellings = levels.usual_spellings(codes, found, order)
        if len(set(spellings)) < len(found):
            remarks.note(
                "Levels that differ only in case or spacing were merged in {}.", draft.name
            )
    final = levels.sort_levels(spellings, order or draft.levels)
    if order:
        answers = [level for level in final if level in order or not opts_out(level)]
        levels.check_order(draft.name, order, answers, remarks)
    codes = levels.recode(codes, spellings, final)
    return _column(
        draft,
        kind,
        np.where(codes < 0, np.nan, codes),
        levels=tuple(final),
        ordered=kind == "category" and (bool(order) or draft.ordered),
    )


def _on_its_scale(
    column: Column, draft: Draft, options: ReadOptions, like: Table | None, remarks: Remarks
) -> Column:
    """Ordered if the user, the words or the fitted table say so; "Don't know" is then a gap."""
    name, own = column.name, options.level_orders.get(column.name)
    if column.kind == "category" and own:
        order = [level for level in column.levels if level in own or not opts_out(level)]
    elif like and name in like.by_name:
        fitted = like[name]
        find = levels.level_finder(fitted.levels)
        order = [level for level in column.levels if find(level) or not opts_out(level)]
        if not fitted.ordered:
            return column
    elif name in options.kinds or column.part or len(column.levels) > MOST_POINTS:
        return column
    elif order := _order_given_elsewhere(column, options):
        remarks.note("The order that you gave was also used for {}.", name)
    elif not draft.levels and (order := scale_order(column.levels) or []):
        remarks.note("The answers were put in the order of their scale in {n}.", name)
    else:
        return column
    if outside := [level for level in column.levels if level not in order]:
        remarks.note("Answers outside a scale were read as gaps: {}.", *map(quoted, outside))
    codes = levels.recode(np.nan_to_num(column.values, nan=-1).astype(int), column.levels, order)
    values = np.where(codes < 0, np.nan, codes)
    return replace(column, kind="category", values=values, levels=tuple(order), ordered=True)


def _order_given_elsewhere(column: Column, options: ReadOptions) -> list[str]:
    for given in options.level_orders.values():
        find = levels.level_finder(given)
        answers = {
            level: find(level) for level in column.levels if find(level) or not opts_out(level)
        }
        if len(answers) > 1 and None not in answers.values():
            return sorted(answers, key=lambda level: given.index(answers[level]))
    return []
