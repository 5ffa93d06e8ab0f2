"""How many cells an .xlsx sheet spans, found without loading it.

The workbook library lays a sheet out as a full rectangle, so that one stray cell far from the
table costs gigabytes.
"""

import io
import re
import zipfile
from xml.etree import ElementTree

_DIMENSION = re.compile(rb'dimension ref="(?:\w+:)?([A-Z]+)(\d+)"')
_FILLED_CELL = re.compile(rb'<(?:\w+:)?c [^>]*?\br="([A-Z]+)(\d+)"[^>]*(?<!/)><(?!/)')


def spans_more_than(most_cells: int, content: bytes, sheet: str) -> bool:
    """False too for other kinds of workbook, which are measured once loaded."""
    if not content.startswith(b"PK"):
        return False
    with zipfile.ZipFile(io.BytesIO(content)) as archive:
        path = _path_of(sheet, archive)
        if path not in archive.namelist():
            return False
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


def _path_of(sheet: str, archive: zipfile.ZipFile) -> str:
    if "xl/workbook.xml" not in archive.namelist():
        return ""
    sheets = ElementTree.fromstring(archive.read("xl/workbook.xml")).iterfind(".//{*}sheet")
    ids = [v for s in sheets if s.get("name") == sheet for k, v in s.items() if k.endswith("}id")]
    links = ElementTree.fromstring(archive.read("xl/_rels/workbook.xml.rels"))
    target = next((link.get("Target", "") for link in links if link.get("Id") in ids), "")
    return target[1:] if target.startswith("/") else f"xl/{target}"


def _column_number(letters: bytes) -> int:
    return sum((letter - 64) * 26**place for place, letter in enumerate(reversed(letters)))
