"""Words and numbers that stand for "no value"."""

import re

import numpy as np

# Gaps in any column. The case matters: Na is sodium, and Nan a name.
GAP_WORDS = frozenset(
    {"NA", "na", "N/A", "n/a", "N/a", "N.A.", "n.a.", "<NA>", "NaN", "nan", "NAN", "NaT", "\\N"}
    | {"NULL", "null", "Null", "(null)", "(blank)", "missing", "Missing", "MISSING"}
    | {"no data", "No data", "No Data", "NO DATA", "?", ".", "..", "-", "--", "---", "–", "—"}
    | {"#N/A", "#NV", "#DIV/0!", "#VALUE!", "#WERT!", "#REF!", "#NAME?", "#NUM!", "#NULL!"}
)
# Gaps among numbers and dates only: in a category, "None" and "Unknown" are answers.
_NO_NUMBER = re.compile(
    r"n[./ ]?[amrst]\.?|nan|none|null|unknown|missing|k\.? ?a\.?|[-–—.?*/_]+|#[\w/]+[!?]?|#+"
    r"|no (data|value|sample|result)|not (analy[sz]ed|measured|sampled|tested|available"
    r"|applicable|reported|recorded|determined)",
    re.I,
)
_CODE = re.compile(r"-[1-9]|-[1-9]00+|-?(9+[5-9]|9{3,}0|88+|77+|-?9{2,}\.9+)|9|-32768")


def means_no_number(text: str) -> bool:
    return text in GAP_WORDS or bool(_NO_NUMBER.fullmatch(text))


def suspected_codes(values: np.ndarray) -> tuple[str, ...]:
    """Numbers such as -1 or 999 that are spelled like codes and lie apart from the others."""
    values = values[np.isfinite(values)]
    if len(values) < 5 or not (_spelled_as_code(values.min()) or _spelled_as_code(values.max())):
        return ()
    others = np.unique(values).tolist()
    low: list[float] = []
    high: list[float] = []
    while others and others[0] < 0 and _spelled_as_code(others[0]):
        low.append(others.pop(0))
    while others and len(high) < 4 and _spelled_as_code(others[-1]):
        high.insert(0, others.pop())
    if len(others) < 2:  # -1 and 1 alone are "not ticked" and "ticked"
        return ()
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

    return tuple(f"{code:.12g}" for code in (*low, *high) if lies_apart(code))


def _spelled_as_code(value: float) -> bool:
    return bool(_CODE.fullmatch(f"{value:.12g}"))
