"""What an .xlsx sheet says that the workbook library does not hand over.

That is its formats, its formulas, its hidden rows, and its size before it is loaded: the library
lays a sheet out as a full rectangle, so that one stray cell far from the table costs gigabytes.
"""

import io
import re
import zipfile
from functools import cache
from xml.etree import ElementTree

_TAG = rb"<(?:\w+:)?"
_DIMENSION = re.compile(rb'dimension ref="(?:\w+:)?([A-Z]+)(\d+)"')
_FILLED_CELL = re.compile(_TAG + rb'c [^>]*?\br="([A-Z]+)(\d+)"[^>]*(?<!/)><(?!/)')
_PLACED_CELL = _TAG + rb'c (?=[^>]*?\br="([A-Z]+)(\d+)")'
_FORMULA = re.compile(
    _PLACED_CELL + rb"([^>]*)>\s*%sf\b[^>]*?(?:/>|>[^<]*</[^>]*>)\s*(?:%sv>([^<]*))?" % (_TAG, _TAG)
)
_HIDDEN_ROW = re.compile(_TAG + rb'row (?=[^>]*?\br="(\d+)")[^>]*?\bhidden="(?:1|true)"')
_PERCENT_FORMATS = ("9", "10")  # the built-in ones
_LITERAL = re.compile(r'"[^"]*"|[\\_*].')  # a % among these is only printed

Position = tuple[int, int]  # row and column, counted from 0


def details_of(content: bytes, sheet: str) -> tuple[list[Position], list[Position], list[int]]:
    """Return the cells in a percent format, the formulas without a result, and the hidden rows.

    Those rows are counted from 1. All three are empty for other kinds of workbook.
    """
    if not (found := _find_sheet(content, sheet)):
        return [], [], []
    archive, path = found
    xml = archive.read(path)
    styles = b"|".join(_percent_styles(archive))
    is_stale = bool(re.search(rb'fullCalcOnLoad="(1|true)"', archive.read("xl/workbook.xml")))
    styled = re.findall(_PLACED_CELL + rb'[^>]*?\bs="(?:%s)"' % styles, xml) if styles else []
    return (
        [_position(*cell) for cell in styled],
        _uncalculated(xml, is_stale) if re.search(rb"f[ >]", xml) else [],
        list(map(int, _HIDDEN_ROW.findall(xml))) if b"hidden=" in xml else [],
    )


def _percent_styles(archive: zipfile.ZipFile) -> list[bytes]:
    if "xl/styles.xml" not in archive.namelist():
        return []
    styles = ElementTree.fromstring(archive.read("xl/styles.xml"))
    formats = dict.fromkeys(_PERCENT_FORMATS, "%")
    for custom in styles.iterfind("{*}numFmts/{*}numFmt"):
        formats[custom.get("numFmtId", "")] = _LITERAL.sub("", custom.get("formatCode", ""))
    return [
        b"%d" % i
        for i, style in enumerate(styles.iterfind("{*}cellXfs/{*}xf"))
        if "%" in formats.get(style.get("numFmtId", ""), "")
    ]


def _uncalculated(xml: bytes, is_stale: bool) -> list[Position]:
    """Return the formulas that have no result."""
    formulas = _FORMULA.findall(xml)
    # A program that cannot calculate saves no result, or saves 0 and asks for a calculation.
    placeholders = is_stale and all(result in (b"", b"0") for *_, result in formulas)
    return [
        _position(letters, row)
        for letters, row, attributes, result in formulas
        if placeholders or not (result or b't="str"' in attributes)
    ]


def _position(letters: bytes, row: bytes) -> Position:
    return int(row) - 1, _column_number(letters) - 1


def spans_more_than(most_cells: int, content: bytes, sheet: str) -> bool:
    """Return whether an .xlsx sheet is too large. Other workbooks are measured once loaded."""
    if not (found := _find_sheet(content, sheet)):
        return False
    archive, path = found
    with archive.open(path) as part:
        chunk = part.read(1 << 20)
        declared = _DIMENSION.search(chunk)
        if declared and _column_number(declared[1]) * int(declared[2]) <= most_cells:
            return False
        # The declared size also counts cells that are only formatted.
        n_rows = n_columns = 0
        while chunk and n_rows * n_columns <= most_cells:
            if cells := _FILLED_CELL.findall(chunk):
                n_rows = max(n_rows, int(cells[-1][1]))
                n_columns = max(n_columns, *map(_column_number, {name for name, _ in cells}))
            chunk = part.read(1 << 20)
        return n_rows * n_columns > most_cells


def _find_sheet(content: bytes, sheet: str) -> tuple[zipfile.ZipFile, str] | None:
    """Return the archive and the sheet's path in it, or None for other kinds of workbook."""
    if not content.startswith(b"PK"):
        return None
    archive = zipfile.ZipFile(io.BytesIO(content))  # in memory, so there is nothing to close
    if "xl/workbook.xml" not in archive.namelist():
        return None
    sheets = ElementTree.fromstring(archive.read("xl/workbook.xml")).iterfind(".//{*}sheet")
    ids = [v for s in sheets if s.get("name") == sheet for k, v in s.items() if k.endswith("}id")]
    links = ElementTree.fromstring(archive.read("xl/_rels/workbook.xml.rels"))
    target = next((link.get("Target", "") for link in links if link.get("Id") in ids), "")
    path = target[1:] if target.startswith("/") else f"xl/{target}"
    return (archive, path) if path in archive.namelist() else None


@cache
def _column_number(letters: bytes) -> int:
    return sum((letter - 64) * 26**place for place, letter in enumerate(reversed(letters)))
