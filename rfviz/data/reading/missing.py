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
    distinct, counts = np.unique(values, return_counts=True)
    times = dict(
        zip(
            distinct[:5].tolist() + distinct[-5:].tolist(), [*counts[:5], *counts[-5:]], strict=True
        )
    )
    low, high = 0, len(distinct)
    while low < min(high, 4) and distinct[low] < 0 and _spelled_as_code(distinct[low]):
        low += 1
    while high > max(low, len(distinct) - 4) and _spelled_as_code(distinct[high - 1]):
        high -= 1
    others = distinct[low:high].tolist()
    if len(others) < 2:  # -1 and 1 alone are "not ticked" and "ticked"
        return ()
    spread = others[-1] - others[0]
    # A scale such as -2 to 2 runs through zero without a break.
    is_scale = others[0] == 0 and low == -distinct[0] and (low > 1 or others[-1] == 1)
    wrong_sign = others[0] >= 0 and not is_scale
    codes = [x for x in distinct[:low].tolist() if wrong_sign or others[0] - x > spread]
    for code in distinct[high:].tolist():
        once = times[code] == 1
        far = code - others[-1] > (spread if once else spread / 2)
        if far and (code > 9 or (not once and all(x % 1 == 0 for x in others))):
            codes.append(code)
    return tuple(f"{code:.12g}" for code in codes)


def _spelled_as_code(value: float) -> bool:
    return bool(_CODE.fullmatch(f"{value:.12g}"))
