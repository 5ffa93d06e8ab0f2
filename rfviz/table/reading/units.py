"""Recognising units of measurement, and converting between their multiples."""

import re

import numpy as np

CURRENCIES = r"(?:US|[RACS]|AU|CA|NZ|HK)?\$|[€£¥₹₩₽₺]|USD|EUR|GBP|CHF|CAD|AUD|INR|JPY|kr\.?|zł|Kč"
_SIMPLE = (
    r"(?:[gt](?:pa|bq|wh?|j|hz)|[khdcmµμunp]?(?:g|l|m(?:\^?[23²³])?|s|mol|eq|v|pa|bq|ci|w|wh|j|hz|cal|bar|mhos?)"
    r"|pp[mbt]v?|[nf][tn]u|cfu|mpn|iu|psu|psi|mmhg|bpm|rpm|db|s\.?u\.?|(?:ph )?units?|ha|ft|feet"
    r"|in|inch(?:es)?|lbs?|oz|mi|mph|met(?:re|er)s?|h"
    r"|(?:year|yr|month|mo|week|wk|day|hour|hr|min(?:ute)?|sec(?:ond)?)s?"
    r"|m ?[ab][sg]l|(?:[°º]|deg\.? ?)[cf]?|℃|(?:wt|vol)?\.? ?%|‰|percent|"
    r"celsius|fahrenheit|(?:degree|(?:kilo|milli)?gram|lit(?:re|er)|dollar|euro)s?|"
    + CURRENCIES
    + ")"
)
_UNIT = re.compile(
    rf"(?:as )?(?:{_SIMPLE}(?: ?\w{{0,6}} ?/ ?(?!\d+$)[\w .²³]{{1,14}})?"
    rf"|\w{{1,6}}/(?:100 ?)?{_SIMPLE})"
    rf"(?: as \S+| (?-i:[A-Z][A-Za-z]*\d|[A-Z]+)| {_SIMPLE}[-⁻][1-3¹]| @ ?\S+)?",
    re.I,
)
_ELEMENT = re.compile(r"(?!Pa|Hz|Bq|L$)[A-Z][a-z]?")  # Mg, Cl, S; and the G of 4G
_PLAIN_BRACKETS = str.maketrans("（）［］", "()[]")  # full-width, as typed in Chinese or Japanese

_POWERS = {"k": 3, "h": 2, "": 0, "d": -1, "c": -2, "m": -3, "u": -6, "n": -9, "p": -12}
_MULTIPLE = r"([khdcmunp]?)(mol|eq|bq|pa|wh?|j|hz|ci|bar|g|l|m[23]?|s|v)"
_RATIO = re.compile(rf"{_MULTIPLE}(?:/(100)?{_MULTIPLE})?((?:as|@| ).*)?")
# Labs write MG/L for milligrams, so a capital is a large prefix only before one of these.
_LARGE_POWERS = {"M": 6, "G": 9, "T": 12}
_LARGE = re.compile(r"([MGT])(?=(Pa|Bq|Wh?|J|Hz)\b)")
# Milli or mega: neither the case nor the custom tells.
_UNCLEAR = re.compile(r"(?!m(Pa|Bq|Wh?|J|Hz)\b)(?i:m(pa|bq|wh?|j|hz))\b|ML\b|Mg ?/ ?(m[3³]|ha)")
_PARTS = {"ppm": -6, "ppb": -9}
_DAYS = {
    "y|yr|year": 365.25,
    "mo|month": 365.25 / 12,
    "wk|week": 7,
    "d|day": 1,
    "h|hr|hour": 1 / 24,
    "min|minute": 1 / 1_440,
    "s|sec|second": 1 / 86_400,
}


def bare(text: str) -> str:
    """Return a unit without the brackets around it."""
    enclosed = re.fullmatch(r"[(\[]([^()\[\]]*)[)\]]", text)
    return (enclosed[1] if enclosed else text).strip()


def is_unit(text: str) -> bool:
    text = bare(text)
    return bool(_UNIT.fullmatch(text)) and not _ELEMENT.fullmatch(text)


def unit_in_name(name: str) -> str:
    """Return the unit of a header such as "EC [µS/cm]"."""
    ending = re.search(r"[(\[][^()\[\]]+[)\]]$", name.translate(_PLAIN_BRACKETS))
    return bare(ending[0]) if ending and is_unit(ending[0]) else ""


def days_in(unit: str) -> float:
    """Return the length of a unit of time in days, or 0 for any other unit."""
    return next((n for name, n in _DAYS.items() if re.fullmatch(f"({name})s?", unit, re.I)), 0)


def converted(values: np.ndarray, unit: str, target: str) -> np.ndarray | None:
    """Return `values` in the `target` unit, or None if the two measure different things."""
    if (power := power_between(unit, target)) is not None:
        return scaled(values, power)
    if days_in(unit) and days_in(target):
        return without_float_noise(values * days_in(unit) / days_in(target))
    return None


def power_between(unit: str, target: str) -> int | None:
    """Return the power of ten that turns `unit` into `target`, or None if there is none."""
    unit, target = map(bare, (unit, target))
    same = _singular(unit) == _singular(target) or days_in(unit) == days_in(target) > 0
    if same and not (_LARGE.match(unit) or _LARGE.match(target)):
        return 0
    what, power = _dimension(unit)
    target_what, target_power = _dimension(target)
    # Parts per million are mg/kg, and in water mg/L.
    if what == target_what or {what, target_what} in ({"g/g", "parts"}, {"g/l", "parts"}):
        shift = 3 * ((target_what == "g/l") - (what == "g/l"))
        return power - target_power + shift
    return None


def _singular(unit: str) -> str:
    return re.sub(r"(?<=[a-z]{2})s$", "", unit.lower())


def _dimension(unit: str) -> tuple[str, int]:
    """Return what a unit measures, and its power of ten."""
    unit = bare(unit)
    if large := _LARGE.match(unit):
        what, power = _dimension(unit[1:])
        return what, power + _LARGE_POWERS[large[1]]
    if _UNCLEAR.match(unit):
        return f"unclear {unit.lower()}", 0
    text = re.sub("[µμ]|mc(?=g)", "u", unit.lower()).translate(str.maketrans("²³", "23", "^"))
    text = re.sub(r" ?/ ?", "/", re.sub(r"met(re|er)s?", "m", text)).replace("100 ", "100")
    text = re.sub("mhos?", "s", text).replace("dm3", "l").replace("cm3", "ml")
    if text in _PARTS:
        return "parts", _PARTS[text]
    if not (match := _RATIO.fullmatch(text)):
        return text, 0
    prefix, base, hundred, per_prefix, per, basis = match.groups("")
    power = _power(prefix, base) - _power(per_prefix, per) - 2 * bool(hundred)
    if per == "m3":
        return f"{base}/l{basis.strip()}", power - 3
    return f"{base}/{per}{basis.strip()}", power


def _power(prefix: str, base: str) -> int:
    return _POWERS[prefix] * {"m2": 2, "m3": 3}.get(base, 1)


def scaled(values: np.ndarray, power: int) -> np.ndarray:
    """Shift the decimal point: multiplying would make 0.07 mg/L differ from 70 µg/L."""
    return without_float_noise(values * 10.0**power) if power else values


def without_float_noise(values: np.ndarray) -> np.ndarray:
    """Round to the 15 digits that a double holds for sure, so 0.009999999999999998 is 0.01."""
    distinct, positions = np.unique(values, return_inverse=True)
    return np.array([float(f"{x:.15g}") for x in distinct.tolist()])[positions]
