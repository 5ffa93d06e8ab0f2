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


def separate(code: str) -> list[str]:
    """`-9, -8` and `7,8,9` are lists; `-99,9` is one number, and `No, never` one answer."""
    parts = [part.strip() for part in re.split(r";|,\s|,$", code) if part.strip()]
    parts = [
        p for part in parts for p in ([part] if parse_cell(part).is_number else part.split(","))
    ]
    return parts if parts and all(parse_cell(part).is_number for part in parts) else [code.strip()]


def typed_codes(typed: str, levels: Collection[str]) -> tuple[str, ...]:
    """The codes in a box of text, with semicolons, commas or spaces between them."""
    phrases = [phrase.strip() for phrase in typed.split(";")]
    words = [
        p
        for phrase in phrases
        for p in ([phrase] if phrase in levels else re.split(r",?\s+", phrase))
    ]
    return tuple(code for word in words if word for code in separate(word))


def coded_cells(
    draft: Draft, texts: pa.Array, numbers: Numbers, options: ReadOptions, remarks: Remarks
) -> np.ndarray:
    """A cell such as 9,999 matches by value only once `numbers` has settled what it is."""
    coded = np.zeros(len(texts), bool)
    apart = {*options.level_orders.get(draft.name, ()), *draft.levels}
    for given in (*options.missing_codes, *options.column_missing_codes.get(draft.name, ())):
        for code in separate(given):
            if code in apart:
                cells = as_mask(pc.equal(texts, code))
            else:
                cells = as_mask(pc.equal(pc.utf8_lower(texts), code.lower()))
            if not (number := parse_cell(code)).censored:
                cells = (
                    cells
                    | (numbers.values == number.value)
                    & (numbers.censored == 0)
                    & ~numbers.ambiguous
                )
            if cells.any():
                remarks.note("The missing codes you set were read as gaps in {}.", draft.name)
                remarks.found_codes |= {(None, code), (draft.name, code)}
            coded |= cells
    return coded


def point_out_unfound(options: ReadOptions, fitted: ReadOptions, remarks: Remarks) -> None:
    """New rows need not hold the codes that the `fitted` ones were read with."""
    optional = {*fitted.missing_codes, *chain(*fitted.column_missing_codes.values())}
    given = [(None, options.missing_codes), *options.column_missing_codes.items()]
    for column, codes in given:
        for code in (part for typed in codes if typed not in optional for part in separate(typed)):
            if (column, code) not in remarks.found_codes:
                remarks.doubt(
                    "No cell holds the missing code {}. Check its spelling, and put a semicolon "
                    "between two codes.",
                    f"{quoted(code)} in {column}" if column else quoted(code),
                )
