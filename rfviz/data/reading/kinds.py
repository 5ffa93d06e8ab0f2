"""Whether a column holds numbers, dates, categories or text."""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from rfviz.data.reading.dates import is_date
from rfviz.data.reading.grid import as_mask
from rfviz.data.reading.numbers import Numbers
from rfviz.data.table import ABOVE, BELOW


def mostly_numbers(numbers: Numbers) -> bool:
    """Whether the cells that are not numbers are few enough to be slips."""
    filled = np.count_nonzero(~numbers.gaps)
    odd = np.count_nonzero(~numbers.gaps & ~numbers.readable)
    if not odd and not numbers.censored.any():
        return True
    measured = numbers.values[numbers.readable & (numbers.censored == 0)]
    if not len(measured):  # all non-detects, or brackets such as "<18", "18-64" and ">64"
        return not odd and not {BELOW, ABOVE} <= set(numbers.censored.tolist())
    if odd <= 1:
        return odd == 0 or filled >= 4
    # Among a few small whole numbers, "3+" or "Don't know" is an answer like the others.
    is_scale = bool((measured == np.floor(measured)).all()) and len(np.unique(measured)) <= 10
    return odd <= filled * (0.03 if is_scale and not numbers.censored.any() else 0.2)


def are_codes(texts: pa.Array, numbers: Numbers) -> bool:
    """Whether reading whole numbers as numbers would lose leading zeros or last digits."""
    if numbers.marks.any() or numbers.censored.any():
        return False
    if as_mask(pc.match_substring_regex(texts, r"^0\d+$")).any():
        return True
    huge = np.abs(numbers.values) >= 2**53
    if not huge.any():
        return False
    digits = texts.filter(huge)
    merged = len(digits.unique()) > len(np.unique(numbers.values[huge]))
    return merged and bool(as_mask(pc.match_substring_regex(digits, r"^-?\d+$")).all())


def is_yes_no(numbers: Numbers) -> bool:
    """Whether the column holds zeros and ones, and nothing else."""
    values = numbers.values[~numbers.gaps]
    ones = values == 1
    binary = (ones | (values == 0)).all() and 0 < ones.sum() < len(values)
    return bool(binary) and not numbers.censored.any() and not numbers.units


def looks_like_dates(texts: pa.Array, numbers: Numbers) -> bool:
    """A quick look at a few cells, to spare most columns the full parse."""
    rows = np.flatnonzero(~numbers.gaps & ~numbers.readable)
    sample = texts.take(rows[:: len(rows) // 20 + 1]).to_pylist()
    return sum(map(is_date, sample)) > len(sample) / 2


def is_text(levels: list[str], n_filled: int) -> bool:
    """Whether the cells are names or prose, rather than a category that rows share."""
    if n_filled < 5:
        return False
    if len(levels) > 0.8 * n_filled:
        return True
    return len(levels) > max(20, 0.3 * n_filled) and is_prose(levels)


def is_prose(levels: list[str] | tuple[str, ...]) -> bool:
    sample = levels[:: len(levels) // 200 + 1]
    return sum(level.count(" ") + 1 for level in sample) >= 4.5 * len(sample)
