"""Words and numbers that stand for "no value"."""

import re

import numpy as np

# Missing in any column. The case matters: Na is sodium, and Nan a name.
MISSING_WORDS = frozenset(
    {"NA", "na", "N/A", "n/a", "N/a", "N.A.", "n.a.", "<NA>", "NaN", "nan", "NAN", "NaT", "\\N"}
    | {"NULL", "null", "Null", "(null)", "(blank)", "missing", "Missing", "MISSING"}
    | {"no data", "No data", "No Data", "NO DATA", "?", ".", "..", "-", "--", "---", "–", "—"}
    | {"#N/A", "#NV", "#DIV/0!", "#VALUE!", "#WERT!", "#REF!", "#NAME?", "#NUM!", "#NULL!"}
)
# Missing among numbers and dates only: in a category, "None" and "Unknown" are answers.
_NO_NUMBER = re.compile(
    r"n[./ ]?[amrst]\.?|nan|none|null|unknown|missing|k\.? ?a\.?|[-–—.…?*/_]+|#[\w/]+[!?]?|#+"
    r"|:( ?[a-z]{1,3})?|\[([a-z]|na)\]|\(([dsx]|na)\)"  # as statistical offices write it
    r"|no (data|value|sample|result)|not (analy[sz]ed|measured|sampled|tested|available"
    r"|applicable|reported|recorded|determined)",
    re.I,
)
_CODE = re.compile(r"-[1-9]|-[1-9]00+|-?(9+[5-9]|9{3,}0|88+|77+|-?9{2,}\.9+)|9|-?3276[78]|65535")
_FEWEST_IN_A_HEAP = 3
_FEWEST_VARIED = 12  # distinct values; fewer may be a price list, in which any step is possible
_MOST_CODES = 3  # at one end of a column
# Distances from a column's other values, in lengths of their range.
_APART = 0.1  # enough for a negative number among amounts
FAR = 3  # enough for any heap


def means_no_number(text: str) -> bool:
    return text in MISSING_WORDS or bool(_NO_NUMBER.fullmatch(text))


def suspected_codes(values: np.ndarray) -> tuple[str, ...]:
    """Return the numbers that lie apart from the others, and are heaped or spelled like codes."""
    values = values[np.isfinite(values)]
    if len(values) < 5:
        return ()
    heaped = [code for code, distance in heaps(values).items() if distance > FAR]
    return tuple(f"{code:.12g}" for code in sorted({*heaped, *_spelled_codes(values)}))


def heaps(values: np.ndarray) -> dict[float, float]:
    """Return the round numbers that pile up at either end of varied, finite `values`.

    Each comes with its distance from the others, in lengths of their range. Zero is an amount.
    """

    def is_heap(value: float) -> bool:
        is_round = value.is_integer() or is_spelled_as_code(value)
        return value != 0 and is_round and int((values == value).sum()) >= _FEWEST_IN_A_HEAP

    if not len(values) or not any(map(is_heap, (float(values.min()), float(values.max())))):
        return {}
    distinct = np.unique(values)
    if len(distinct) <= _FEWEST_VARIED:
        return {}
    steps = np.diff(distinct / 2)
    # At each end, the values beyond the widest of the first few steps.
    lowest = distinct[: steps[:_MOST_CODES].argmax() + 1].tolist()
    highest = distinct[-1 - steps[::-1][:_MOST_CODES].argmax() :].tolist()
    codes = [code for end in (lowest, highest) if all(map(is_heap, end)) for code in end]
    low, high = np.setdiff1d(distinct, codes)[[0, -1]].tolist()
    distances = {code: max(low - code, code - high) / (high - low) for code in codes}
    for code in codes:
        if code < 0 <= low and (code <= -9 or distances[code] > _APART):  # no amount is negative
            distances[code] = np.inf
    return distances


def _spelled_codes(values: np.ndarray) -> list[float]:
    if not (is_spelled_as_code(values.min()) or is_spelled_as_code(values.max())):
        return []
    others = np.unique(values).tolist()
    low: list[float] = []
    high: list[float] = []
    while others and others[0] < 0 and is_spelled_as_code(others[0]):
        low.append(others.pop(0))
    while others and len(high) < 4 and is_spelled_as_code(others[-1]):
        high.insert(0, others.pop())
    if len(others) < 2:  # -1 and 1 alone are "not ticked" and "ticked"
        return []
    spread = others[-1] - others[0]
    whole = all(value % 1 == 0 for value in others[:100])
    # A scale such as -2 to 2 runs through zero without a break, or reaches as far on either side.
    unbroken = len(low) > 1 and low[0] == -len(low)
    is_scale = others[0] == 0 and (unbroken or (low[:1] == [-others[-1]] and others[-1] < 9))

    def lies_apart(code: float) -> bool:
        repeated = bool(np.count_nonzero(values == code) > 1)
        if code < 0 <= others[0] and (repeated or whole or code < -9):
            return not is_scale
        distance = max(others[0] - code, code - others[-1])
        if code == 9:
            return repeated and whole and distance > spread / 2
        return distance > (spread / 2 if repeated and code > 0 else spread)

    return list(filter(lies_apart, (*low, *high)))


def is_spelled_as_code(value: float) -> bool:
    return bool(_CODE.fullmatch(f"{value:.12g}"))
