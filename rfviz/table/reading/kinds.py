"""Whether a column holds numbers, dates, categories or text."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from rfviz.core.parallel import in_threads
from rfviz.errors import InputError
from rfviz.table.options import Kind, ReadOptions
from rfviz.table.reading.amounts import counts_from_none, read_amounts
from rfviz.table.reading.dates import Dates, is_date, numbers_are_dates, parse_dates, read_as_hours
from rfviz.table.reading.draft import Draft
from rfviz.table.reading.grid import as_mask, matching, trimmed
from rfviz.table.reading.missing import MISSING_WORDS
from rfviz.table.reading.missing_codes import coded_cells
from rfviz.table.reading.names import level_key, squeezed
from rfviz.table.reading.numbers import Numbers, parse_columns
from rfviz.table.reading.remarks import Remarks, quoted
from rfviz.table.reading.scales import on_a_scale, scale_order
from rfviz.table.reading.units import unit_in_name
from rfviz.table.table import ABOVE, BELOW, Table

_MOST_BANDS = 15  # with more distinct answers, a column is a measurement
_CELLS_PER_BLOCK = 100_000


@dataclass(eq=False)
class ParsedColumn:
    """A column after its own cells have been looked at, and before the other columns' have."""

    draft: Draft
    numbers: Numbers
    coded: np.ndarray  # cells that the file or the user declares missing
    kind: Kind | None = None  # None: category or text, whichever the levels suggest
    dates: Dates | None = None
    numeric_levels: bool = False  # whether, as a category, its levels are numbers
    are_codes: bool = False

    def set_missing(self, cells: np.ndarray) -> None:
        self.coded |= cells
        self.numbers.missing |= cells
        self.numbers.put(cells, np.nan)

    def missing_words(self) -> list[str]:
        """Return the texts of the cells that were read as missing without being declared so."""
        said = self.numbers.missing & ~self.coded
        if np.count_nonzero(said) <= self.draft.cells.null_count and not self.coded.any():
            return []
        return trimmed(self.draft.cells.filter(said).unique().drop_null()).to_pylist()

    def mixes_numbers_and_words(self) -> bool:
        measured = self.numbers.values[~np.isnan(self.numbers.values)]
        filled = np.count_nonzero(~self.numbers.missing)
        is_mixed = bool(filled / 2 < len(measured) < filled)
        return is_mixed and not (self.are_codes or on_a_scale(measured))


def classify(
    drafts: Sequence[Draft], options: ReadOptions, remarks: Remarks, like: Table | None
) -> list[ParsedColumn]:
    """Parse the columns a block at a time, on threads, and then decide their kinds in order."""
    length = len(drafts[0].cells) if drafts else 0
    size = max(1, _CELLS_PER_BLOCK // max(length, 1))

    def parse(start: int) -> list[tuple[Draft, pa.Array, Numbers]]:
        block = drafts[start : start + size]
        texts = trimmed(pa.concat_arrays([draft.cells for draft in block]))
        numbers = parse_columns(texts, [draft.stored for draft in block])
        return [(d, texts.slice(j * length, length), numbers[j]) for j, d in enumerate(block)]

    blocks = in_threads(parse, range(0, len(drafts), size))
    parsed = [_classify(*column, options, remarks) for block in blocks for column in block]
    _read_none_as_zero(parsed, options.kinds, like, remarks)
    return parsed


def _read_none_as_zero(
    parsed: list[ParsedColumn], chosen: Collection[str], like: Table | None, remarks: Remarks
) -> None:
    """Read “None” as a count's zero, unless another column shows that it means missing."""
    numeric = [c for c in parsed if c.kind == "number" or (like and c.numbers.missing.all())]
    saying = {c: _says_none(c.draft.cells) & ~c.coded for c in numeric if c.missing_words()}
    saying = {column: cells for column, cells in saying.items() if cells.any()}
    if like and saying:  # a few new rows cannot show it
        known = [column for column in like.columns if column.kind == "number"]
        zeros = {squeezed(c.name) for c in known if _says_none(c.cells.filter(c.values == 0)).any()}
        saying = {c: cells for c, cells in saying.items() if c.draft.match_key in zeros}
    elif not all(cells.sum() > 1 and counts_from_none(c.numbers) for c, cells in saying.items()):
        return
    for column, cells in saying.items():
        column.kind = "number"
        column.numbers.values[cells] = 0
        column.numbers.missing[cells] = False
        if column.draft.name not in chosen:
            remarks.ask("none", column.draft.name, "“None” was read as 0 in {}.")


def _says_none(cells: pa.Array) -> np.ndarray:
    return as_mask(pc.equal(pc.utf8_lower(trimmed(cells)), "none"))


def _classify(
    draft: Draft, texts: pa.Array, numbers: Numbers, options: ReadOptions, remarks: Remarks
) -> ParsedColumn:
    """Take the kind that the user chose, else the one declared, else the one the cells fit."""
    if draft.censored is not None:
        numbers.censored = np.where(draft.censored != 0, draft.censored, numbers.censored)
        numbers.values[(draft.censored == BELOW) & (numbers.values == 0)] = np.nan  # it is no limit
    wanted = options.kinds.get(draft.name)
    wanted = wanted or ("category" if options.level_orders.get(draft.name) else None)
    column = ParsedColumn(draft, numbers, np.zeros(len(texts), bool), wanted or draft.kind)
    column.set_missing(coded_cells(draft, texts, numbers, options, remarks))
    if draft.missing is not None:
        column.set_missing(draft.missing)
    _keep_letters_on_a_scale(draft, texts, numbers)
    if column.kind in (None, "number"):
        if read_as_hours(draft.name, texts, numbers, bool(wanted), remarks):
            return replace(column, draft=replace(draft, unit="h"), kind="number")
        if read_amounts(texts, numbers) and not column.kind and _are_bands(texts, numbers):
            return replace(column, kind="category")
    if column.kind != "date" and not draft.levels and _mostly_numbers(column, texts):
        if wanted != "number" and _are_codes(texts, numbers):
            remarks.note(
                "Kept as codes, so that no leading zero, digit or letter is lost: {}.", draft.name
            )
            column.kind = None if column.kind == "number" else column.kind
            column.are_codes = True
            return column
        column.numeric_levels = True
        column.kind = column.kind or _kind_of_numbers(draft.name, numbers)
    if column.kind == "date" or (column.kind is None and _looks_like_dates(texts, numbers)):
        _parse_as_dates(column, texts, bool(wanted), remarks)

    read = ~np.isnan(column.dates.resolve(True)) if column.dates else numbers.readable
    if column.kind in ("number", "date") and not read.any() and not numbers.missing.all():
        if wanted:
            example = texts[int(np.argmin(numbers.missing))].as_py()
            raise InputError(
                f"The column {quoted(draft.name)} cannot be read as {wanted}s: its cells are "
                f"like {quoted(example)}. Choose another kind for it."
            )
        column.kind = column.dates = None
    return column


def _keep_letters_on_a_scale(draft: Draft, texts: pa.Array, numbers: Numbers) -> None:
    """Uncensor a U among answers from 1 to 5: it is "undecided" or a grade, not "undetected"."""
    limits = numbers.censored != 0
    if not limits.any() or draft.unit or draft.limit or numbers.units or unit_in_name(draft.name):
        return
    answers = numbers.values[~np.isnan(numbers.values)]
    initials = matching(texts.filter(limits), "(?i)^(u|dl|rl)$")
    if on_a_scale(answers) and initials.all() and draft.censored is None:
        numbers.censored[limits] = 0


def _are_bands(texts: pa.Array, numbers: Numbers) -> bool:
    """Return whether the cells are a few answers in order, as “0”, “1”, “2” and “3+” are."""
    answers = texts.filter(~numbers.missing).unique()
    keys = list(dict.fromkeys(map(level_key, answers[: 10 * _MOST_BANDS].to_pylist())))
    has_fractions = (np.modf(numbers.values[~numbers.approximate])[0] > 0).any()
    return len(keys) <= _MOST_BANDS and not has_fractions and bool(scale_order(keys))


def _mostly_numbers(column: ParsedColumn, texts: pa.Array) -> bool:
    """Return whether the cells that are not numbers are few enough to be slips or remarks."""
    numbers = column.numbers
    if not numbers.readable.any():  # empty, unless it has answers such as "None"
        return bool(numbers.missing.all()) and MISSING_WORDS.issuperset(column.missing_words())
    n_filled = int((~numbers.missing).sum())
    n_odd = int(numbers.unread.sum())
    measured = numbers.values[numbers.exact]
    if not len(measured):  # all non-detects, or brackets such as "<18", "18-64" and ">64"
        brackets = n_odd > 1 or (n_odd and n_filled < 10)
        return not brackets and not {BELOW, ABOVE} <= set(numbers.censored.tolist())
    if n_odd <= 1:
        return n_odd == 0 or n_filled >= 4
    if on_a_scale(measured) and BELOW not in numbers.censored:
        return n_odd <= 0.03 * n_filled
    are_measurements = n_odd < 0.5 * n_filled or len(np.unique(measured)) > _MOST_BANDS
    one_remark = are_measurements and len(texts.filter(numbers.unread).unique()) <= 2  # "dry"
    return n_odd <= 0.2 * n_filled or one_remark


def _are_codes(texts: pa.Array, numbers: Numbers) -> bool:
    """Return whether reading whole numbers as numbers would lose zeros, digits or letters."""
    if numbers.marks.any():
        return False
    if numbers.unread.any():  # as in 85123A and C536379; footnotes and a lab's marks are few
        coded = texts.filter(matching(texts, r"^([A-Z]\d{4,}|\d{4,}[A-Z])$"))
        letters = pc.replace_substring_regex(coded, r"\d+", "0").unique().to_pylist()
        if len(letters) > 5 or (len(coded) > 2 and any(x.endswith("0") for x in letters)):
            return True
    if numbers.censored.any():
        return False
    if (matching(texts, r"^0\d+$") & ~numbers.missing).any():
        return True
    if not (huge := np.abs(numbers.values) >= 2**53).any():
        return False
    digits = texts.filter(huge)
    merged = len(digits.unique()) > len(np.unique(numbers.values[huge]))
    return merged and bool(matching(digits, r"^-?\d+$").all())


def _kind_of_numbers(name: str, numbers: Numbers) -> Kind:
    if numbers.units or numbers.censored.any():
        return "number"
    if numbers_are_dates(name, numbers.with_thousands()):
        return "date"
    values = numbers.values[~numbers.missing]
    ones = values == 1
    is_yes_no = (ones | (values == 0)).all() and 0 < ones.sum() < len(values)
    return "category" if is_yes_no else "number"


def _looks_like_dates(texts: pa.Array, numbers: Numbers) -> bool:
    """Return whether a few cells are mostly dates, which spares most columns the full parse."""
    rows = np.flatnonzero(numbers.unread)
    sample = texts.take(rows[:: len(rows) // 20 + 1]).to_pylist()
    return sum(map(is_date, sample)) > len(sample) / 2


def _parse_as_dates(column: ParsedColumn, texts: pa.Array, wanted: bool, remarks: Remarks) -> None:
    numbers = column.numbers
    dates = parse_dates(texts, numbers.with_thousands())
    days = dates.resolve(True)
    read = ~np.isnan(days) & ~numbers.missing
    if column.kind != "date" and read.sum() < 0.8 * (~numbers.missing).sum():
        return
    # Days since 1970 cannot tell nanoseconds apart.
    fine = matching(texts, r"\.\d{7}") & read & ~numbers.readable
    if not wanted and len(texts.filter(fine).unique()) > len(np.unique(days[fine])):
        column.kind = "text"
        return
    if (read & numbers.readable).any():
        remarks.note("Numbers were read as dates in {}.", column.draft.name)
    column.kind = "date"
    column.dates = dates


def is_text(levels: Sequence[str], n_filled: int) -> bool:
    """Return whether the cells are names or prose, rather than a category that rows share."""
    are_sentences = len(levels) > max(20, 0.3 * n_filled) and is_prose(levels)
    return n_filled >= 5 and (len(levels) > 0.8 * n_filled or are_sentences)


def is_prose(levels: Sequence[str]) -> bool:
    sample = levels[:: len(levels) // 200 + 1]
    return sum(level.count(" ") + 1 for level in sample) >= 4.5 * len(sample)
