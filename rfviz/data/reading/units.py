"""Recognising units of measurement, and converting between their multiples."""

import re

import numpy as np

CURRENCIES = r"(?:US|[RACS]|AU|CA|NZ|HK)?\$|[€£¥₹₩₽₺]|USD|EUR|GBP|CHF|CAD|AUD|INR|JPY|kr\.?|zł|Kč"
_SIMPLE = (
    r"(?:[khdcmµμunp]?(?:g|l|m(?:\^?[23²³])?|s|mol|eq|v|pa|bq|ci|w|wh|j|hz|cal|bar|mhos?)"
    r"|pp[mbt]v?|[nf][tn]u|cfu|mpn|iu|psu|psi|mmhg|bpm|rpm|db|s\.?u\.?|(?:ph )?units?|ha|ft|feet"
    r"|in|inch(?:es)?|lbs?|oz|mi|mph|(?:met(?:re|er)|year|yr|month|week|day|hour|hr|min|sec)s?|h"
    r"|m ?[ab][sg]l|(?:[°º]|deg\.? ?)[cf]?|℃|(?:wt|vol)?\.? ?%|‰|percent|"
    r"celsius|fahrenheit|(?:degree|(?:kilo|milli)?gram|lit(?:re|er)|dollar|euro)s?|"
    + CURRENCIES
    + ")"
)
_UNIT = re.compile(
    rf"(?:as )?(?:{_SIMPLE}(?: ?\w{{0,6}} ?/ ?[\w .²³]{{1,14}})?|\w{{1,6}}/(?:100 ?)?{_SIMPLE})"
    rf"(?: as \S+| (?-i:[A-Z][A-Za-z]*\d|[A-Z]+)| {_SIMPLE}[-⁻][1-3¹]| @ ?\S+)?",
    re.I,
)
_ELEMENT = re.compile(r"(?!Pa|Hz|Bq|L$)[A-Z][a-z]?")  # Mg, Cl, S; and the G of 4G

_POWERS = {"k": 3, "h": 2, "": 0, "d": -1, "c": -2, "m": -3, "u": -6, "n": -9, "p": -12}
_MULTIPLE = r"([khdcmunp]?)(mol|eq|bq|pa|g|l|m3|m|s|v)"
_RATIO = re.compile(rf"{_MULTIPLE}(?:/(100)?{_MULTIPLE})?((?:as|@| ).*)?")
_PARTS = {"ppm": -6, "ppb": -9}


def bare(text: str) -> str:
    """A unit without the brackets around it."""
    enclosed = re.fullmatch(r"[(\[]([^()\[\]]*)[)\]]", text)
    return (enclosed[1] if enclosed else text).strip()


def is_unit(text: str) -> bool:
    text = bare(text)
    return bool(_UNIT.fullmatch(text)) and not _ELEMENT.fullmatch(text)


def unit_in_name(name: str) -> str:
    """The unit of a header such as "EC [µS/cm]"."""
    ending = re.search(r"[(\[][^()\[\]]+[)\]]$", name)
    return bare(ending[0]) if ending and is_unit(ending[0]) else ""


def power_between(unit: str, target: str) -> int | None:
    """The power of ten that turns `unit` into `target`, or None if there is none."""
    (what, power), (target_what, target_power) = _dimension(unit), _dimension(target)
    # Parts per million are mg/kg, and in water mg/L.
    if what == target_what or {what, target_what} in ({"g/g", "parts"}, {"g/l", "parts"}):
        shift = 3 * ((target_what == "g/l") - (what == "g/l"))
        return power - target_power + shift
    return None


def _dimension(unit: str) -> tuple[str, int]:
    """What a unit measures, and its power of ten."""
    text = re.sub("[µμ]|mc(?=g)", "u", bare(unit).lower()).replace("³", "3")
    text = re.sub(r" ?/ ?", "/", re.sub(r"met(re|er)s?", "m", text)).replace("100 ", "100")
    text = re.sub("mhos?", "s", text).replace("dm3", "l").replace("cm3", "ml")
    if text in _PARTS:
        return "parts", _PARTS[text]
    match = _RATIO.fullmatch(text)
    if not match:
        return text, 0
    prefix, base, hundred, per_prefix, per, basis = match.groups("")
    power = _POWERS[prefix] - _POWERS[per_prefix] - 2 * bool(hundred)
    if per == "m3":
        per, power = "l", power - 3
    return f"{base}/{per}{basis.strip()}", power


def scaled(values: np.ndarray, power: int) -> np.ndarray:
    """Shift the decimal point: multiplying would make 0.07 mg/L differ from 70 µg/L."""
    if not power:
        return values
    distinct, positions = np.unique(values, return_inverse=True)
    return np.array([float(f"{x * 10.0**power:.15g}") for x in distinct.tolist()])[positions]
