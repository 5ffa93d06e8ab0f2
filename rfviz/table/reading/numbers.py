"""Numbers as people write them: either decimal mark, thousands, units and non-detects."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import lru_cache
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from rfviz.table.reading.grid import as_mask
from rfviz.table.reading.missing import means_no_number
from rfviz.table.reading.units import CURRENCIES, is_unit
from rfviz.table.table import ABOVE, BELOW

POINT, COMMA = 1, 2
MARKS = {".": POINT, ",": COMMA}

PLAIN = r"^-?\d+([.,]\d+)?([eE][-+]?\d+)?$"
_AMBIGUOUS = r"^-?[1-9]\d{0,2}[.,]\d{3}$"
_TO_ASCII = str.maketrans(
    {chr(code + 0xFEE0): chr(code) for code in range(0x21, 0x7F)}  # full-width forms
    | {"−": "-", "–": "-", "’": "'", "≤": "<", "≥": ">"}
)
_NOT_DETECTED = (
    r"n[./]?d\.?|n\.n\.|b\.?[dq]\.?l\.?|b?lo[dqr]|blq|bld|[bm]?[dr]l|pql|u|traces?"
    r"|no[nt][- ]?detect(?:ed)?|undetected|below [a-z ]*(?:detection|limit|lo[dq])"
    r"|brl|[未不][检檢検]出|[未不]检测到|検出せず|検出されず|[低小]于[检檢][出测]限|(?:定量|検出)(?:下限|限界)値?(?:未満|以下)"
)
_BARE_BELOW = re.compile(rf"{_NOT_DETECTED}|< ?[a-z][a-z. ]{{0,20}}", re.I)
_BARE_ABOVE = re.compile(r"tntc|> ?[a-z][a-z. ]{0,20}", re.I)
_BELOW_LIMIT = re.compile(rf"(?:< ?)?(?:{_NOT_DETECTED}) ?(?:\( ?<? ?(.+)\)|[<@] ?(.+))", re.I)
_NUMBER = re.compile(
    rf"(?P<side>[<>]?)=? ?(?P<open>\(?)(?P<sign>[-+]?) ?(?P<currency>{CURRENCIES})? ?"
    r"(?P<late_sign>[-(]?)(?P<digits>[.,]?\d(?:[\d.,' ]*\d)?\.?)(?P<exponent>[eE][-+]?\d+)?"
    r" ?(?P<suffix>.*)"
)
_GROUPED = re.compile(r"[1-9]\d{0,2}([.,' ])(?:\d{2,3}\1)*\d{3}(?:(?!\1)([.,])\d*)?")
# A lab's J, and a statistical office's letters such as e and p, mark estimates and the like.
_ANNOTATION = re.compile(r"J|[*†‡]+|(±|\+/-) ?[\d.,]+|\[[a-z]{1,3}\]|\([a-z]\)")
FOOTNOTE = re.compile(r"[bcdefnprsuz]{1,3}|E")
MULTIPLES = {"k": 1e3, "m": 1e6, "million": 1e6, "b": 1e9, "bn": 1e9, "billion": 1e9}


class Cell(NamedTuple):
    """One cell. An ambiguous one, such as 1,234, has the value it would have as a decimal."""

    value: float = np.nan
    censored: int = 0
    mark: int = 0  # the decimal mark that the cell shows or implies
    ambiguous: bool = False
    gap: bool = False
    unit: str = ""
    annotated: bool = False

    @property
    def is_number(self) -> bool:
        return self.value == self.value or self.censored != 0


@dataclass(eq=False)
class Numbers:
    """The fields of `Cell`, for a whole column."""

    values: np.ndarray
    censored: np.ndarray
    marks: np.ndarray
    ambiguous: np.ndarray
    gaps: np.ndarray
    approximate: np.ndarray  # cells such as "3-5", which the value only stands for
    units: dict[str, np.ndarray] = field(default_factory=dict)  # the rows that carry each
    annotated: bool = False

    @property
    def readable(self) -> np.ndarray:
        return ~np.isnan(self.values) | (self.censored != 0)

    def shown_marks(self) -> set[int]:
        """The decimal marks that the unambiguous cells show."""
        marks = self.marks[~self.ambiguous]
        return {mark for mark in (POINT, COMMA) if mark in marks}

    def with_thousands(self) -> np.ndarray:
        """The values, with the mark in every ambiguous cell read as a thousands separator."""
        values = self.values.copy()
        values[self.ambiguous] = np.rint(values[self.ambiguous] * 1000)
        return values

    def settle(self, decimal: int) -> None:
        """Read the other mark in the ambiguous cells as a thousands separator."""
        thousands = self.ambiguous & (self.marks != decimal)
        self.values[thousands] = self.with_thousands()[thousands]


@lru_cache(maxsize=4096)
def parse_cell(text: str) -> Cell:
    text = " ".join(text.translate(_TO_ASCII).split()).removeprefix("'")
    if not text or means_no_number(text):
        return Cell(gap=True)
    if len(text) > 60:
        return Cell()
    if match := _NUMBER.fullmatch(text):
        return _number(match)
    if match := _BELOW_LIMIT.fullmatch(text):
        return parse_cell("<" + (match[1] or match[2]))
    if _BARE_BELOW.fullmatch(text):
        return Cell(censored=BELOW)
    if _BARE_ABOVE.fullmatch(text):
        return Cell(censored=ABOVE)
    if re.fullmatch(r"[-+]?(inf|infinity|∞)", text, re.I):
        return Cell(-np.inf if text[0] == "-" else np.inf)
    return Cell()


def _number(match: re.Match[str]) -> Cell:
    digits, suffix = match["digits"], match["suffix"]
    signs = match["open"] + match["sign"].strip("+") + match["late_sign"]
    if "(" in signs:  # an accountant's minus
        if ")" not in suffix:
            return Cell()
        suffix = suffix.replace(")", "", 1).strip()
    elif suffix == "-":
        signs, suffix = signs + "-", ""
    censored = {"<": BELOW, ">": ABOVE, "": 0}[match["side"]]
    spaced = match.string[match.start("suffix") - 1] == " "  # unlike the grade 2b
    has_unit = is_unit(suffix) or suffix in ("d", "y")  # alone in a cell, these are no units
    is_footnote = spaced and FOOTNOTE.fullmatch(suffix) and not has_unit
    annotated = bool(is_footnote or _ANNOTATION.fullmatch(suffix))
    multiple = 1.0
    if suffix.lower() in MULTIPLES and (match["currency"] or suffix == "k" or len(suffix) > 1):
        multiple, suffix, annotated = MULTIPLES[suffix.lower()], "", False
    if annotated or suffix in ("U", "UJ", "ND", "未満"):
        censored, suffix = censored or (0 if annotated else BELOW), ""
    if len(signs) > 1 or (suffix and not has_unit):
        return Cell()

    ambiguous = bool(re.match(_AMBIGUOUS, digits)) and not match["exponent"]
    if ambiguous and "," in digits and match["currency"] in ("$", "£"):
        ambiguous, mark, digits = False, POINT, digits.replace(",", "")
    elif re.fullmatch(r"\d*[.,]?\d*", digits):
        mark = COMMA if "," in digits else POINT if "." in digits.rstrip(".") else 0
    elif grouped := _GROUPED.fullmatch(digits):
        thousands, decimal = grouped.groups()
        mark = MARKS.get(decimal) or {",": POINT, ".": COMMA}.get(thousands, 0)
        digits = digits.replace(thousands, "")
    else:
        return Cell()
    value = float(digits.replace(",", ".") + (match["exponent"] or ""))
    if multiple > 1:
        value = float(f"{value * multiple:.15g}")
    if censored and value == np.inf:
        return Cell()
    unit = match["currency"] or suffix
    return Cell(-value if signs else value, censored, mark, ambiguous, False, unit, annotated)


def parse_numbers(texts: pa.Array, stored: np.ndarray | None = None) -> Numbers:
    """Read trimmed cells as numbers, except where the file already stores one."""
    return parse_columns(texts, [stored])[0]


def parse_columns(texts: pa.Array, stored: Sequence[np.ndarray | None]) -> list[Numbers]:
    """The same for columns of one length, end to end: each call to Arrow compiles its pattern."""
    n, length = len(texts), len(texts) // len(stored)
    values = np.concatenate([np.full(length, np.nan) if own is None else own for own in stored])
    gaps, marks, ambiguous = (
        as_mask(texts.is_null()).copy(),
        np.zeros(n, np.int8),
        np.zeros(n, bool),
    )
    unread = np.isnan(values) & ~gaps
    # Most cells are plain, and Arrow reads those without a Python call for each.
    if unread.any() and (plain := as_mask(pc.match_substring_regex(texts, PLAIN)) & unread).any():
        digits = texts if plain.all() else texts.filter(plain)
        commas = as_mask(pc.match_substring(digits, ","))
        marks[plain] = commas * COMMA + as_mask(pc.match_substring(digits, ".")) * POINT
        if marks.any():
            ambiguous[plain] = as_mask(pc.match_substring_regex(digits, _AMBIGUOUS))
        digits = pc.replace_substring(digits, ",", ".") if commas.any() else digits
        values[plain], unread[plain] = digits.cast(pa.float64()).to_numpy(), False
    shares = ~np.isnan(values) & as_mask(pc.ends_with(texts, "%"))  # by a workbook's format
    columns = []
    for j in range(len(stored)):
        own = slice(j * length, (j + 1) * length)
        censored, approximate = np.zeros(length, np.int8), np.zeros(length, bool)
        columns.append(
            Numbers(values[own], censored, marks[own], ambiguous[own], gaps[own], approximate)
        )
        if len(rows := np.flatnonzero(unread[own])):
            _parse_distinct(texts[own].take(rows), rows, columns[-1])
        if shares[own].any():
            typed = columns[-1].units.get("%", rows[:0])
            columns[-1].units["%"] = np.union1d(typed, np.flatnonzero(shares[own]))
    return columns


def _parse_distinct(texts: pa.Array, rows: np.ndarray, numbers: Numbers) -> None:
    encoded = texts.dictionary_encode()
    distinct, positions = encoded.dictionary, encoded.indices.to_numpy()
    if len(distinct) > 5000 and len(rows) > len(numbers.values) / 2:
        sample = [parse_cell(text) for text in texts[:: len(texts) // 500].to_pylist()]
        if sum(cell.is_number for cell in sample) < sum(not cell.gap for cell in sample) / 10:
            # IDs or prose: only the short words can matter, as gaps.
            short = as_mask(pc.less(pc.binary_length(texts), 5))
            if short.any() and not short.all():
                _parse_distinct(texts.filter(short), rows[short], numbers)
            return
    *fields, units, annotated = zip(*map(parse_cell, distinct.to_pylist()), strict=True)
    arrays = numbers.values, numbers.censored, numbers.marks, numbers.ambiguous, numbers.gaps
    for array, parsed in zip(arrays, fields, strict=True):
        array[rows] = np.array(parsed, array.dtype)[positions]
    numbers.annotated = any(annotated)
    for unit in dict.fromkeys(filter(None, units)):
        numbers.units[unit] = rows[np.array([other == unit for other in units])[positions]]
