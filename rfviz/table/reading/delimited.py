"""CSV, TSV and other text, from bytes to a grid."""

import csv
import io
import re
from collections import Counter
from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import replace
from itertools import chain, dropwhile, islice

import chardet
import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from rfviz.errors import EncodingError, InputError
from rfviz.table.options import ReadOptions
from rfviz.table.reading.grid import Grid, as_mask
from rfviz.table.reading.limits import MAX_BYTES, check_shape
from rfviz.table.reading.remarks import Remarks, quoted

# Given more code pages to choose from, detectors read a lone "µg/L" or "Größe" as Chinese.
ENCODINGS = ("ascii", "utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32", "cp1252")
LIKELY_ENCODINGS = {
    "utf-8": "Unicode",
    "cp1252": "Western European",
    "cp1250": "Central European",
    "cp1251": "Cyrillic",
    "gb18030": "Simplified Chinese",
    "cp950": "Traditional Chinese",
    "cp932": "Japanese",
    "cp949": "Korean",
    "cp1253": "Greek",
    "cp1254": "Turkish",
    "cp1256": "Arabic",
    "mac-roman": "older Macs",
}
# In order of preference: the later ones are more often part of a cell.
SEPARATORS = {
    "\t": "tabs",
    ";": "semicolons",
    "|": "bars",
    ",": "commas",
    " ": "spaces",
    "  ": "runs of spaces",
}
_SEPARATOR_WORDS = {"tab": "\t", "\\t": "\t", "space": " ", "spaces": "  "}
_UNSPLIT = re.compile(r"[\t;|]|(?<!\d),(?! )|,(?![\d ])|\d +[-\d]|,.*,")
_COMMENT = re.compile(r"#( |\s*$)|!")
_END = "\uffff"  # a line of our own after the file's last: an open quote swallows it
_CELLS_PER_CHUNK = 200_000
_ROWS_ALIKE = 0.2  # lines within this share of a row's number of separators are rows
_QUOTED = re.compile(r'"[^"]*("|$)')

csv.field_size_limit(max(csv.field_size_limit(), MAX_BYTES))  # a polygon is one long cell


def read_text(content: bytes, options: ReadOptions, remarks: Remarks) -> tuple[Grid, ReadOptions]:
    """Return the grid, and the options with the encoding and separator that were used."""
    encoding = options.encoding or _detect_encoding(content)
    start = _sample(content, encoding)
    if re.match(r'\s*(<(\?xml|!doctype|html|table)|\[?\s*\{\s*")', "".join(start[:3]), re.I):
        raise InputError("The file holds HTML, XML or JSON, not a table. Save it as CSV or .xlsx.")
    declared = re.match(r'"?sep=(.)"?\W*$', next(_lines(content, encoding)), re.I)
    separator = options.separator or (declared[1] if declared else _detect_separator(start))
    separator = _SEPARATOR_WORDS.get(separator, separator)
    if separator not in SEPARATORS and (len(separator) != 1 or separator in '"\r\n'):
        raise InputError(f"{quoted(separator)} cannot be a separator. Give one character, or tab.")

    lines: Iterable[str] = _lines(content, encoding)
    if declared:
        lines = chain(["\n"], islice(lines, 1, None))
    _check_size(content, start, separator)
    grid = _grid(_records(chain(lines, ["\n", _END]), separator))

    named = SEPARATORS.get(separator, quoted(separator))
    shown = encoding.replace("ascii", "plain").removesuffix("-sig")
    remarks.note(f"Read as {shown} text, with {named} between the cells.")
    _check_quotes(grid, separator, remarks)
    return grid, replace(options, encoding=encoding, separator=separator)


def encoding_previews(content: bytes) -> dict[str, str]:
    """Return the first words with special letters, as read in each likely encoding that fits."""
    lines = (line for line in io.BytesIO(content.replace(b"\r", b"\n")) if not line.isascii())
    line = next(lines, b"")
    previews: dict[str, str] = {}
    for encoding in LIKELY_ENCODINGS:
        with suppress(UnicodeError):
            content.decode(encoding)
            cells = re.split("[,;\t]", line.decode(encoding))
            words = ", ".join(cell.strip() for cell in cells if not cell.isascii())
            previews.setdefault(words[:24], encoding)
    return {encoding: words for words, encoding in previews.items()}


def _detect_encoding(content: bytes) -> str:
    detected = chardet.detect(
        content, max_bytes=len(content), include_encodings=ENCODINGS, compat_names=False
    )
    if detected["encoding"] is None:
        kind = detected["mime_type"] or ""
        what = "a picture" if kind.startswith("image/") else f"binary data ({kind})"
        raise InputError(
            f"The file holds {what}, not a table: it is damaged, or has the wrong ending. "
            "Save the table again as CSV or .xlsx."
        )
    return detected["encoding"]


def _lines(content: bytes, encoding: str) -> Iterator[str]:
    try:
        lines = io.TextIOWrapper(io.BytesIO(content), encoding, newline="")
        yield lines.readline().removeprefix("\ufeff")
        yield from lines
    except LookupError:
        raise InputError(f"{quoted(encoding)} is not an encoding. Try utf-8 or cp1252.") from None
    except UnicodeError:
        raise EncodingError(
            f"The file's letters cannot be read, because its text encoding is not {encoding}. "
            "Choose its encoding, or save it as UTF-8."
        ) from None


def _sample(content: bytes, encoding: str) -> list[str]:
    """Return the first lines: enough to get past a long preamble, but few if they are wide."""
    lines: list[str] = []
    size = 0
    after_comments = dropwhile(_COMMENT.match, filter(str.strip, _lines(content, encoding)))
    first = next(after_comments, None)
    for line in islice(chain([first], after_comments) if first else _lines(content, encoding), 300):
        if not lines:  # later, an unquoted cell can be full of another separator
            check_shape(1, max(map(_QUOTED.sub("", line).count, "\t;|,")))
        lines.append(line)
        size += len(line)
        if size > 200_000 and len(lines) > 4:
            break
    return lines


def _check_size(content: bytes, start: list[str], separator: str) -> None:
    """Refuse a table that is too large before parsing it, if its lines seem to be its rows."""
    if all(line.count('"') % 2 == 0 for line in start):
        n_lines = max(content.count(b"\n"), content.count(b"\r"), 1)
        widths = [_QUOTED.sub("", line).count(separator) for line in start if " " not in separator]
        n_separators = min(content.count(separator.encode()) // n_lines, max(widths, default=0))
        check_shape(n_lines - 1, n_separators)


def _records(lines: Iterable[str], separator: str) -> Iterator[list[str]]:
    if separator == " ":
        lines = (line.replace("\t", " ").strip() + "\n" for line in lines)
    elif separator == "  ":
        lines = (re.sub(r"\s{2,}", "\t", line.strip()) + "\n" for line in lines)
        separator = "\t"
    return csv.reader(lines, delimiter=separator, skipinitialspace=True)


def _detect_separator(lines: list[str]) -> str:
    """Return the separator that gives rows of one length, and cells that need no more splits."""
    lines = [line for line in lines if line.strip()]
    lines = [line for line in lines if not line.startswith("#")] or lines
    are_numbers = all(re.match(r"-?\d+(,\d+)?$", line.strip()) for line in lines[1:])
    if are_numbers and "," not in "".join(lines[:1]):
        return ";"  # one column, perhaps with decimal commas

    def score(separator: str) -> float:
        rows = list(_records(lines, separator))
        split = [row for row in rows if len(row) > 1]
        if not split:
            return 0
        even = Counter(map(len, split)).most_common(1)[0][1] / len(rows)
        if separator.isspace() and separator != "\t":
            even -= 0.2  # any sentence has spaces
            if even < 0.4:
                return 0
        cells = [cell[:200] for row in split for cell in row[:50]]
        whole = 1 - sum(bool(_UNSPLIT.search(cell)) for cell in cells) / len(cells)
        return even + whole * len(split) / len(rows)

    scores = {separator: score(separator) for separator in SEPARATORS}
    return max(scores, key=scores.__getitem__) if any(scores.values()) else ","


def _grid(records: Iterator[list[str]]) -> Grid:
    chunks: list[pa.Array] = []
    lengths: list[int] = []
    cells: list[str] = []
    for record in records:
        if len(cells) > _CELLS_PER_CHUNK:
            check_shape(len(lengths), lengths[-1])
            chunks.append(pa.array(cells, pa.string()))
            cells = []
        cells += record
        lengths.append(len(record))
    if cells.pop() != _END:
        raise InputError(
            f"Row {len(lengths):,} opens a quotation mark that is never closed. "
            "Close or remove it; if the file was cut short, export it again."
        )
    row_lengths = np.array(lengths[:-1], dtype=int)
    check_shape(len(row_lengths), int(row_lengths.max(initial=0)))
    grid = Grid.of([*chunks, pa.array(cells, pa.string())], row_lengths)
    return replace(grid, lengths=row_lengths)


def _check_quotes(grid: Grid, separator: str, remarks: Remarks) -> None:
    """Refuse a file in which stray quotation marks have joined whole rows into one cell."""
    has_break = pc.or_(pc.match_substring(grid.cells, "\n"), pc.match_substring(grid.cells, "\r"))
    broken = np.flatnonzero(as_mask(has_break))
    cells = grid.cells.take(broken)
    per_row = max(grid.places.shape[1] - 1, 2)
    n_breaks = pc.count_substring_regex(cells, "[\r\n]+").to_numpy()
    n_separators = pc.count_substring(cells, separator).to_numpy()
    n_in_prose = pc.count_substring_regex(cells, re.escape(separator) + r" \pL").to_numpy()
    holds_rows = np.abs((n_separators - n_in_prose) / n_breaks / per_row - 1) < _ROWS_ALIKE

    def rows_of(chosen: np.ndarray) -> np.ndarray:
        return grid.file_rows[np.isin(grid.places, broken[chosen]).any(axis=1)]

    if holds_rows.any() and not separator.startswith(" "):
        first = int(holds_rows.argmax())
        line = rows_of(holds_rows)[0] + n_breaks[:first].sum()
        raise InputError(
            f"A quotation mark on line {line:,} is not closed until line "
            f"{line + n_breaks[first]:,}, so the rows between would be lost in one cell. Close or "
            "remove it."
        )
    if (n_separators >= per_row).any():
        remarks.doubt(
            "A stray quotation mark may have joined several lines into one cell, in row {}.",
            *rows_of(n_separators >= per_row),
        )
