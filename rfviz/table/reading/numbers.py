"""Numbers as people write them: either decimal mark, thousands, units and non-detects."""

import re
from collections.abc import Sequence
from functools import lru_cache
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from rfviz.table.reading.grid import as_mask, matching
from rfviz.table.reading.missing import means_no_number
from rfviz.table.reading.units import CURRENCIES, is_unit
from rfviz.table.table import ABOVE, BELOW

POINT = 1
COMMA = 2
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
    missing: bool = False
    unit: str = ""
    annotated: bool = False

    @property
    def is_number(self) -> bool:
        return self.value == self.value or self.censored != 0


class Numbers:
    """The fields of `Cell`, for a whole column."""

    def __init__(
        self, values: np.ndarray, marks: np.ndarray, ambiguous: np.ndarray, missing: np.ndarray
    ) -> None:
        self.values = values
        self.marks = marks
        self.ambiguous = ambiguous
        self.missing = missing
        self.censored = np.zeros(len(values), np.int8)
        self.approximate = np.zeros(len(values), bool)  # cells such as "3-5"
        self.units: dict[str, np.ndarray] = {}  # the rows that carry each
        self.annotated = False

    @property
    def readable(self) -> np.ndarray:
        return np.logical_or(self.values == self.values, self.censored)

    @property
    def exact(self) -> np.ndarray:
        return ~np.isnan(self.values) & (self.censored == 0)

    @property
    def unread(self) -> np.ndarray:
        """Mask of the cells that are neither missing nor a number."""
        return ~(self.missing | self.readable)

    def put(self, rows: np.ndarray, value: float, censored: int = 0) -> None:
        self.values[rows] = value
        self.censored[rows] = censored

    def add_unit(self, unit: str, rows: np.ndarray) -> None:
        self.units[unit] = np.union1d(self.units[unit], rows) if unit in self.units else rows

    def shown_marks(self) -> set[int]:
        """Return the decimal marks that the unambiguous cells show."""
        marks = self.marks[~self.ambiguous].tobytes()
        return {mark for mark in (POINT, COMMA) if mark in marks}

    def with_thousands(self) -> np.ndarray:
        """Return the values, with the mark in each ambiguous cell as a thousands separator."""
        values = self.values.copy()
        values[self.ambiguous] = np.rint(values[self.ambiguous] * 1000)
        return values

    def resolve(self, decimal: int) -> None:
        """Read the other mark in the ambiguous cells as a thousands separator."""
        thousands = self.ambiguous & (self.marks != decimal)
        self.values[thousands] = self.with_thousands()[thousands]


@lru_cache(maxsize=4096)
def parse_cell(text: str) -> Cell:
    text = " ".join(text.translate(_TO_ASCII).split()).removeprefix("'")
    if not text or means_no_number(text):
        return Cell(missing=True)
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
    digits, suffix = match.group("digits", "suffix")
    signs = match["open"] + match["sign"].strip("+") + match["late_sign"]
    if "(" in signs:  # an accountant's minus
        if ")" not in suffix:
            return Cell()
        suffix = suffix.replace(")", "", 1).strip()
    elif suffix == "-":
        signs += "-"
        suffix = ""
    censored = {"<": BELOW, ">": ABOVE, "": 0}[match["side"]]
    spaced = match.string[match.start("suffix") - 1] == " "  # unlike the grade 2b
    has_unit = is_unit(suffix) or suffix in ("d", "y")  # alone in a cell, these are no units
    is_footnote = spaced and FOOTNOTE.fullmatch(suffix) and not has_unit
    annotated = bool(is_footnote or _ANNOTATION.fullmatch(suffix))
    multiple = 1.0
    unit = match["currency"] or ""
    if suffix.lower() in MULTIPLES and (match["currency"] or suffix == "k" or len(suffix) > 1):
        multiple = MULTIPLES[suffix.lower()]
        annotated = False
    elif suffix in ("U", "UJ", "ND", "未満"):
        censored = censored or BELOW
    elif suffix and not (annotated or has_unit):
        return Cell()
    elif not annotated:
        unit = unit or suffix
    if len(signs) > 1:
        return Cell()

    ambiguous = bool(re.match(_AMBIGUOUS, digits)) and not match["exponent"]
    if ambiguous and "," in digits and match["currency"] in ("$", "£"):
        ambiguous = False
        mark = POINT
        digits = digits.replace(",", "")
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
    return Cell(-value if signs else value, censored, mark, ambiguous, False, unit, annotated)


def parse_numbers(texts: pa.Array, stored: np.ndarray | None = None) -> Numbers:
    """Read trimmed cells as numbers, except where the file already stores one."""
    return parse_columns(texts, [stored])[0]


def parse_columns(texts: pa.Array, stored: Sequence[np.ndarray | None]) -> list[Numbers]:
    """Read columns of one length, laid end to end: each call to Arrow compiles its pattern."""
    length = len(texts) // len(stored)
    values = np.concatenate([np.full(length, np.nan) if s is None else s for s in stored])
    missing = as_mask(texts.is_null()).copy()
    marks = np.zeros(len(texts), np.int8)
    ambiguous = np.zeros(len(texts), bool)
    unread = np.isnan(values) & ~missing
    # Most cells are plain, and Arrow reads those without a Python call for each.
    if unread.any() and (plain := matching(texts, PLAIN) & unread).any():
        digits = texts if plain.all() else texts.filter(plain)
        commas = as_mask(pc.match_substring(digits, ","))
        marks[plain] = commas * COMMA + as_mask(pc.match_substring(digits, ".")) * POINT
        if marks.any():
            ambiguous[plain] = matching(digits, _AMBIGUOUS)
        digits = pc.replace_substring(digits, ",", ".") if commas.any() else digits
        values[plain] = digits.cast(pa.float64()).to_numpy()
        unread[plain] = False
    shares = ~np.isnan(values) & as_mask(pc.ends_with(texts, "%"))  # by a workbook's format
    columns = []
    for j in range(len(stored)):
        part = slice(j * length, (j + 1) * length)
        numbers = Numbers(values[part], marks[part], ambiguous[part], missing[part])
        if len(rows := np.flatnonzero(unread[part])):
            _parse_distinct(texts[part].take(rows), rows, numbers)
        if shares[part].any():
            numbers.add_unit("%", np.flatnonzero(shares[part]))
        columns.append(numbers)
    return columns


def _parse_distinct(texts: pa.Array, rows: np.ndarray, numbers: Numbers) -> None:
    encoded = texts.dictionary_encode()
    positions = encoded.indices.to_numpy()
    if len(encoded.dictionary) > 5000 and len(rows) > len(numbers.values) / 2:
        sample = [parse_cell(text) for text in texts[:: len(texts) // 500].to_pylist()]
        if sum(cell.is_number for cell in sample) < sum(not cell.missing for cell in sample) / 10:
            # IDs or prose: only the short words can matter, as missing values.
            short = as_mask(pc.less(pc.binary_length(texts), 5))
            if short.any() and not short.all():
                _parse_distinct(texts.filter(short), rows[short], numbers)
            return
    *fields, units, annotated = zip(*map(parse_cell, encoded.dictionary.to_pylist()), strict=True)
    arrays = numbers.values, numbers.censored, numbers.marks, numbers.ambiguous, numbers.missing
    for array, parsed in zip(arrays, fields, strict=True):
        array[rows] = np.array(parsed, array.dtype)[positions]
    numbers.annotated = any(annotated)
    for unit in dict.fromkeys(filter(None, units)):
        numbers.units[unit] = rows[np.array([other == unit for other in units])[positions]]
