"""Tables as CSV, with their text kept as text."""

import codecs
from collections.abc import Callable, Iterable, Iterator

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from rfviz.core.parallel import in_threads
from rfviz.table.reading.grid import may_contain

CELLS_PER_BLOCK = 500_000
LEAST_BLOCK_ROWS = 25  # since each block costs a call per column
_FORMULA = r"^(\s*[=+\-@]|[\t\r])"
# A signed number in any spelling, or a lone dash, is harmless and must stay as it is.
_HARMLESS = r"(?i)^\s*[+\-]\s*([\d.,'\s%$€£]*(e[+\-]?\d+)?|inf(inity)?|-+)\s*$"


def to_csv(table: pa.Table | pd.DataFrame) -> bytes:
    """Return UTF-8, with an apostrophe before text that a spreadsheet would run as a formula."""
    if isinstance(table, pd.DataFrame):
        table = pa.Table.from_pandas(table, preserve_index=False)
    texts = [c if c.type == pa.string() else c.cast(pa.string()) for c in table.columns]
    size = max(LEAST_BLOCK_ROWS, CELLS_PER_BLOCK // len(texts))
    batches = pa.table(texts, names=table.column_names).to_batches(size)

    def blocks() -> Iterator[pa.Array]:
        yield pa.array(table.column_names)
        yield from (pa.concat_arrays(batch.columns) for batch in batches)

    chunks = [pa.array(table.column_names), *(chunk for text in texts for chunk in text.chunks)]
    return csv_of(blocks(), len(texts), quote_all=any(map(splits_cells, chunks)))


def splits_cells(cells: pa.Array) -> bool:
    """Return whether a cell has a semicolon or a tab, at which some spreadsheets also split."""
    return may_contain(cells, b";\t") and pc.match_substring_regex(cells, "[;\t]").true_count > 0


def csv_of(blocks: Iterable[pa.Array], n_columns: int, *, quote_all: bool) -> bytes:
    """Join blocks as CSV. Each is some rows in one array, column after column."""
    lines = list(in_threads(lambda block: _lines(block, n_columns, quote_all), blocks))
    # Excel needs the mark to read µ or é; plain tools are spared it where they can be.
    return b"".join(lines if all(map(bytes.isascii, lines)) else [codecs.BOM_UTF8, *lines])


def _lines(block: pa.Array, n_columns: int, quote_all: bool) -> bytes:
    """Write a block. Arrow's writer would quote every cell, and Python's is ten times slower."""
    cells = block.fill_null("")
    # Most cells are plain numbers, and patterns are slow.
    worded = pc.invert(pc.is_in(pc.ascii_rtrim(cells, "0123456789."), pa.array(["", "-"])))
    words = _where(cells.filter(worded), _FORMULA, _with_apostrophe)
    if quote_all or n_columns == 1:
        cells = _quoted(pc.replace_with_mask(cells, worded, words))
    elif len(words):
        cells = pc.replace_with_mask(cells, worded, _where(words, '[,"\r\n]', _quoted))
    by_row = cells.take(np.arange(len(cells), dtype=np.int32).reshape(n_columns, -1).T.ravel())
    rows = pa.ListArray.from_arrays(np.arange(0, len(cells) + 1, n_columns), by_row)
    lines = pc.binary_join_element_wise(pc.binary_join(rows, ","), "", "\r\n")
    joined = pc.binary_join(pa.ListArray.from_arrays([0, len(lines)], lines), "")[0]
    return joined.as_buffer().to_pybytes()


def _where(cells: pa.Array, pattern: str, change: Callable[[pa.Array], pa.Array]) -> pa.Array:
    hits = pc.match_substring_regex(cells, pattern)
    if not hits.true_count:
        return cells
    return pc.replace_with_mask(cells, hits, change(cells.filter(hits)))


def as_written(words: str) -> str:
    """Return a cell's text as a CSV file has it: with an apostrophe, if it would be run."""
    return _where(pa.array([words]), _FORMULA, _with_apostrophe)[0].as_py()


def _with_apostrophe(cells: pa.Array) -> pa.Array:
    harmless = pc.match_substring_regex(cells, _HARMLESS)
    return pc.if_else(harmless, cells, pc.utf8_replace_slice(cells, 0, 0, "'"))


def _quoted(cells: pa.Array) -> pa.Array:
    return pc.binary_join_element_wise('"', pc.replace_substring(cells, '"', '""'), '"', "")
