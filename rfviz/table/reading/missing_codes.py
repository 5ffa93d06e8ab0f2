"""The user's own codes for "missing"."""

import re
from collections.abc import Collection
from itertools import chain

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from rfviz.table.options import ReadOptions
from rfviz.table.reading.draft import Draft
from rfviz.table.reading.grid import as_mask
from rfviz.table.reading.numbers import Numbers, parse_cell
from rfviz.table.reading.remarks import Remarks, quoted


def split_codes(code: str) -> list[str]:
    """Split a list such as `-9, -8` or `7,8,9`, but neither `-99,9` nor `No, never`."""
    parts = [part.strip() for part in re.split(r";|,\s|,$", code) if part.strip()]
    parts = [q for p in parts for q in ([p] if parse_cell(p).is_number else p.split(","))]
    return parts if parts and all(parse_cell(part).is_number for part in parts) else [code.strip()]


def parse_codes(typed: str, levels: Collection[str]) -> tuple[str, ...]:
    """Return the codes in a text box, which has semicolons, commas or spaces between them."""
    phrases = [phrase.strip() for phrase in typed.split(";")]
    words = [w for p in phrases for w in ([p] if p in levels else re.split(r",?\s+", p))]
    return tuple(code for word in words if word for code in split_codes(word))


def coded_cells(
    draft: Draft, texts: pa.Array, numbers: Numbers, options: ReadOptions, remarks: Remarks
) -> np.ndarray:
    """Return a mask of the cells with a code. An ambiguous 9,999 matches only by its text."""
    coded = np.zeros(len(texts), bool)
    case_sensitive = {*options.level_orders.get(draft.name, ()), *draft.levels}
    typed = (*options.missing_codes, *options.column_missing_codes.get(draft.name, ()))
    for code in chain.from_iterable(map(split_codes, typed)):
        if code in case_sensitive:
            cells = as_mask(pc.equal(texts, code))
        else:
            cells = as_mask(pc.equal(pc.utf8_lower(texts), code.lower()))
        if not (number := parse_cell(code)).censored:
            cells = cells | (numbers.values == number.value) & numbers.exact & ~numbers.ambiguous
        if cells.any():
            remarks.note("The missing codes you set were read as missing in {}.", draft.name)
            remarks.found_codes |= {(None, code), (draft.name, code)}
        coded |= cells
    return coded


def point_out_unused_codes(options: ReadOptions, fitted: ReadOptions, remarks: Remarks) -> None:
    """Raise a doubt for each code that no cell holds, except those of the `fitted` table."""
    optional = {*fitted.missing_codes, *chain(*fitted.column_missing_codes.values())}
    by_column = [(None, options.missing_codes), *options.column_missing_codes.items()]
    for column, codes in by_column:
        required = [code for code in codes if code not in optional]
        for code in chain.from_iterable(map(split_codes, required)):
            if (column, code) not in remarks.found_codes:
                remarks.doubt(
                    "No cell holds the missing code {}. Check its spelling, and put a semicolon "
                    "between two codes.",
                    f"{quoted(code)} in {column}" if column else quoted(code),
                )
