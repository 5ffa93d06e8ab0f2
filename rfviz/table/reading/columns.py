"""From drafts to columns: each one's kind and values, under the table's conventions."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np
import pyarrow.compute as pc

from rfviz.table.options import Kind, ReadOptions
from rfviz.table.reading import levels, units
from rfviz.table.reading.dates import Dates
from rfviz.table.reading.draft import Draft
from rfviz.table.reading.grid import factorize, trimmed
from rfviz.table.reading.kinds import ParsedColumn, classify, is_text
from rfviz.table.reading.missing import suspected_codes
from rfviz.table.reading.missing_codes import coded_cells
from rfviz.table.reading.numbers import COMMA, FOOTNOTE, MARKS, POINT, Numbers, parse_cell
from rfviz.table.reading.remarks import Remarks, quoted
from rfviz.table.reading.scales import MOST_POINTS, opts_out, scale_order
from rfviz.table.table import BELOW, Column, Table, number_texts

_MISSING_NOTE = "These were read as missing: {}."
ODD_NOTE = "Cells that do not fit their column give no value, and are never filled: {}."
CENSORED_NOTE = "Non-detects, or other values known only by a limit, were found in {}."


def interpret(
    drafts: Sequence[Draft],
    file_rows: np.ndarray,
    options: ReadOptions,
    remarks: Remarks,
    like: Table | None = None,
) -> tuple[list[Column], ReadOptions]:
    """Return the columns, and the options with the decimal mark and date order that were used.

    A few new rows may not show a scale, so they take their scales from the table they are `like`.
    """
    parsed = classify(drafts, options, remarks, like)
    conventions = _Conventions(parsed, options, remarks)
    measures = [column for column in parsed if column.kind in ("number", "date")]
    missing_words = {word for column in measures for word in column.missing_words()}
    if missing_words:
        remarks.note(_MISSING_NOTE, *map(quoted, sorted(missing_words)))
    columns = []
    for column in parsed:
        draft = column.draft
        numbers = column.numbers
        if column.kind == "number":
            conventions.resolve_numbers(draft, numbers)
            if numbers.ambiguous.any():  # now that they have a value, it may be a missing code
                numbers.ambiguous[:] = False
                texts = trimmed(draft.cells)
                column.set_missing(coded_cells(draft, texts, numbers, options, remarks))
            columns.append(_number_column(draft, numbers, file_rows, remarks))
        elif column.dates:
            days = conventions.resolve_dates(draft, column.dates)
            days[numbers.missing] = np.nan
            odd = _odd_cells(draft, np.isnan(days) & ~numbers.missing, numbers, file_rows, remarks)
            columns.append(_column(draft, "date", days, odd_cells=odd))
        else:
            columns.append(_level_column(column, options, like, "NA" in missing_words, remarks))
    return columns, conventions.decided


class _Conventions:
    """The decimal mark and the order of day and month, for cells that do not show their own.

    The user's choice decides, else the rest of the column, else the whole table.
    """

    def __init__(
        self, columns: Sequence[ParsedColumn], options: ReadOptions, remarks: Remarks
    ) -> None:
        self._options = options
        self._remarks = remarks
        numbers = [column.numbers for column in columns if column.kind == "number"]
        dates = [column.dates for column in columns if column.dates]
        self._marks = Counter(mark for column in numbers for mark in column.shown_marks())
        self._orders = Counter(order for column in dates for order in column.shown_orders())
        if options.decimal:
            self._decimal = MARKS[options.decimal]
        elif self._marks:
            self._decimal = COMMA if self._marks[COMMA] > self._marks[POINT] else POINT
        else:  # spreadsheets write semicolons where the comma is taken for decimals
            commas = any((column.marks == COMMA).any() for column in numbers)
            self._decimal = COMMA if commas and options.separator == ";" else POINT
        self._day_first = options.day_first
        if self._day_first is None and (self._orders or any(d.ambiguous.any() for d in dates)):
            self._day_first = self._orders[True] >= self._orders[False]
        self.decided = replace(
            options, decimal="," if self._decimal == COMMA else ".", day_first=self._day_first
        )

    def resolve_numbers(self, draft: Draft, numbers: Numbers) -> None:
        shown = numbers.shown_marks()
        if COMMA in shown:
            self._remarks.note("Decimal commas were read in {}.", draft.name)
        if not numbers.ambiguous.any():
            return
        if self._options.decimal:
            numbers.resolve(self._decimal)
            return
        decimal = next(iter(shown)) if len(shown) == 1 else self._decimal
        if len(shown) < 2:  # where people typed both marks, a lone one is a decimal mark
            numbers.resolve(decimal)
        # 1.234 is plain enough in a comma-separated file, and as a limit.
        plain = (numbers.marks == POINT) & (decimal == POINT)
        if not self._marks and self._options.separator != "," and draft.part != "measurement":
            plain &= numbers.censored != 0
        unsure = numbers.ambiguous & ~plain
        if unsure.any() and len(shown or self._marks) != 1:
            value = numbers.values[unsure][0]
            self._remarks.ask(
                "decimal",
                draft.name,
                "A mark could be a decimal or a thousands separator: {}.",
                f"{draft.first_quoted(unsure)} in {draft.name} was read as {value:g}",
            )
        elif (numbers.ambiguous & (numbers.marks != decimal)).any():
            self._remarks.note("Thousands separators were taken out in {}.", draft.name)

    def resolve_dates(self, draft: Draft, dates: Dates) -> np.ndarray:
        shown = dates.shown_orders() or ({True} if dates.with_points else set())
        chosen = self._options.day_first is not None
        day_first = next(iter(shown)) if len(shown) == 1 and not chosen else self._day_first
        if not chosen and dates.ambiguous.any() and len(shown or self._orders) != 1:
            self._remarks.ask(
                "dates",
                draft.name,
                f"Ambiguous dates were read {'day' if day_first else 'month'} first: {{}}.",
                f"{draft.first_quoted(dates.ambiguous)} in {draft.name}",
            )
        return dates.resolve(bool(day_first))


def _column(draft: Draft, kind: Kind, values: np.ndarray, **details: Any) -> Column:
    """Return the draft as a column. Its unit, levels and order hold only if `details` say so."""
    details = {**draft.info(), "unit": "", "levels": (), "ordered": False, **details}
    details.setdefault("censored", np.zeros(len(values), np.int8))
    return Column(kind=kind, cells=draft.cells, values=values, **details)


def _odd_cells(
    draft: Draft, unread: np.ndarray, numbers: Numbers, file_rows: np.ndarray, remarks: Remarks
) -> tuple[tuple[int, str], ...]:
    """Return the row and text of each cell that is `unread`, or gives only a rough amount."""
    if unread.any():
        example = f"{draft.first_quoted(unread)} in row {file_rows[unread][0]}"
        remarks.note(ODD_NOTE, f"{unread.sum():,} in {draft.name} ({example})")
    odd = unread | (numbers.approximate & numbers.readable)
    cells = draft.cells.filter(odd).to_pylist() if odd.any() else []
    return tuple(zip(file_rows[odd].tolist(), cells, strict=True))


def _number_column(
    draft: Draft, numbers: Numbers, file_rows: np.ndarray, remarks: Remarks
) -> Column:
    values = numbers.values
    censored = numbers.censored
    unit = _in_one_unit(draft, numbers, remarks)
    if numbers.annotated:
        remarks.note(
            "Marks after the numbers, such as J, e or *, were taken off in {}.", draft.name
        )
    if (rough := numbers.approximate & numbers.readable).any():
        example = f"{draft.first_quoted(rough)} in {draft.name}"
        remarks.note("Rough amounts count as their middle: {}.", example)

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
    odd = _odd_cells(draft, numbers.unread, numbers, file_rows, remarks)
    codes = suspected_codes(values[censored == 0])
    return _column(
        draft, "number", values, censored=censored, unit=unit, odd_cells=odd, suspected_codes=codes
    )


def _in_one_unit(draft: Draft, numbers: Numbers, remarks: Remarks) -> str:
    """Bring the cells to the column's unit, or else their commonest, and return that unit."""
    values = numbers.values
    unit = draft.unit or units.unit_in_name(draft.name)
    if not numbers.units:
        return unit
    plain = ~np.isnan(values)
    plain[np.concatenate(list(numbers.units.values()))] = False
    cell_units = numbers.units
    if not unit and (numbers.annotated or plain.sum() > sum(map(len, cell_units.values()))):
        # Beside plain numbers, d and s are footnotes rather than days and seconds.
        cell_units = {u: rows for u, rows in cell_units.items() if not FOOTNOTE.fullmatch(u)}
        numbers.annotated |= len(cell_units) < len(numbers.units)
    unit = unit or max(cell_units, key=lambda u: len(cell_units[u]), default="")
    for cell_unit, rows in cell_units.items():
        converted = units.converted(values[rows], cell_unit, unit)
        if converted is None and len(cell_units) > 1:
            numbers.put(rows, np.nan)
        elif converted is not None and units.power_between(cell_unit, unit) != 0:
            values[rows] = converted
            remarks.note("Units were converted: {}.", f"{cell_unit} to {unit} in {draft.name}")
        else:
            remarks.note("Units and signs beside the numbers were taken off in {}.", draft.name)
    if "%" in cell_units and _are_fractions(values[plain], values[cell_units["%"]]):
        values[plain] = units.scaled(values[plain], 2)
        remarks.doubt("Beside percentages, a number such as 0.5 was read as 50% in {}.", draft.name)
    return unit


def _are_fractions(plain: np.ndarray, percentages: np.ndarray) -> bool:
    """Return whether the numbers without a sign are shares of 1, where the others are of 100."""
    sizes = np.abs(plain[plain != 0])
    return len(sizes) > 0 and sizes.max() <= 1 < np.quantile(np.abs(percentages), 0.1)


def _level_column(
    column: ParsedColumn,
    options: ReadOptions,
    like: Table | None,
    na_is_missing: bool,
    remarks: Remarks,
) -> Column:
    draft = column.draft
    order = options.level_orders.get(draft.name, ())
    declared = draft.kind in ("category", "text")
    codes, texts = _level_codes(column, declared)
    if not declared:
        # Among the names of analytes, NA is sodium.
        real = {*order, "NA"} if options.pivot and draft.name == options.pivot.names else {*order}
        if words := levels.missing_words(texts, na_is_missing) - real:
            kept = [text for text in texts if text not in words]
            codes = levels.recode(codes, texts, kept)
            texts = kept
            remarks.note(_MISSING_NOTE, *map(quoted, sorted(words)))
        if "NA" in texts and "NA" not in real and not column.kind:
            remarks.ask("na", draft.name, "“NA” was kept as a code like the others in {}.")

    kind = column.kind or ("text" if is_text(texts, (codes >= 0).sum()) else "category")
    if kind == "category" and (order or not declared):
        texts = levels.usual_spellings(codes, texts, order)
        if len(set(texts)) < len(texts):
            remarks.note(
                "Levels that differ only in case or spacing were merged in {}.", draft.name
            )
    final = levels.sort_levels(texts, order or draft.levels)
    scale = _scale(draft, final, options, like, remarks)
    if scale is not None:
        if outside := [level for level in final if level not in scale]:
            remarks.note("Answers outside a scale were read as missing: {}.", *map(quoted, outside))
        kind = "category"
        final = scale
    elif not column.kind and draft.part != "paradata" and column.mixes_numbers_and_words():
        remarks.ask("words", draft.name, "Not read as numbers, since too many cells are not: {}.")
    codes = levels.recode(codes, texts, final)
    values = np.where(codes < 0, np.nan, codes)
    ordered = kind == "category" and (scale is not None or draft.ordered)
    return _column(draft, kind, values, levels=tuple(final), ordered=ordered)


def _level_codes(column: ParsedColumn, declared: bool) -> tuple[np.ndarray, list[str]]:
    """Return each row's position among the distinct texts, or -1 if it is missing; and those."""
    draft = column.draft
    numbers = column.numbers
    texts = trimmed(draft.cells) if draft.worded is None else draft.worded
    missing = column.coded
    if column.numeric_levels and column.kind != "text" and not numbers.units:
        plain = numbers.exact & ~numbers.ambiguous
        texts = pc.if_else(plain, number_texts(numbers.values), texts)  # 1 and 1.0 are one level
        missing = missing | (numbers.missing & plain.any())
    if declared and draft.levels and draft.worded is None:
        texts = draft.cells
    return factorize(pc.if_else(missing, None, texts) if missing.any() else texts)


def _scale(
    draft: Draft, present: list[str], options: ReadOptions, like: Table | None, remarks: Remarks
) -> list[str] | None:
    """Return the levels on a scale, if the user, the fitted table or the words give one."""
    name = draft.name
    if order := options.level_orders.get(name):
        scale = [level for level in present if level in order or not opts_out(level)]
        levels.check_order(name, order, scale, remarks)
        if options.kinds.get(name) != "text":
            return scale
    if like and name in like.by_name:
        return list(_matched_answers(present, like[name].levels)) if like[name].ordered else None
    if name in options.kinds or draft.part or len(present) > MOST_POINTS:
        return None
    for other in options.level_orders.values():
        answers = _matched_answers(present, other)
        if len(answers) > 1 and None not in answers.values():
            remarks.note("The order that you gave was also used for {}.", name)
            return sorted(answers, key=lambda level: other.index(answers[level]))
    if worded := None if draft.levels else scale_order(present):
        remarks.note("The answers were put in the order of their scale in {n}.", name)
    return worded


def _matched_answers(present: list[str], scale: Sequence[str]) -> dict[str, str | None]:
    """Return the point of `scale` that each level spells, without any other "Don't know"."""
    find = levels.level_finder(scale)
    return {level: find(level) for level in present if find(level) or not opts_out(level)}
