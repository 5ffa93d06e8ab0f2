"""The one parser of an analyte's name, for standards, ions and the matching of new columns."""

import re
import unicodedata
from dataclasses import dataclass
from functools import lru_cache

from rfviz.text import letters

# Each substance's spellings, between bars. The first is its key.
_SPELLINGS = """
ph phvalue | ec cond conductivity electricalconductivity specificconductance spc spcond
  specificconductivity conductance
| tds totaldissolvedsolids dissolvedsolids | tss totalsuspendedsolids suspendedsolids
| do dissolvedoxygen o2 oxygen | eh | orp redox redoxpotential oxidationreductionpotential
| hardness hard totalhardness | alkalinity alk totalalkalinity
| toc totalorganiccarbon | doc dissolvedorganiccarbon | cod chemicaloxygendemand | bod
| turbidity turb | ca calcium | mg magnesium | na sodium | k potassium | cl chloride
| so4 sulfate sulphate | hco3 bicarbonate | co3 carbonate | no3 nitrate nitrates
| no2 nitrite nitrites | nox nitratenitrite nitritenitrate no3no2 no2no3
| nh4 ammonium | nh3 ammonia ammoniacal | po4 phosphate orthophosphate | f fluoride | br bromide
| sio2 silica | si silicon | fe iron | mn manganese | as arsenic | b boron | al aluminium aluminum
| ba barium | cd cadmium | co cobalt | cr chromium | cu copper | hg mercury | li lithium
| mo molybdenum | ni nickel | pb lead | sb antimony | se selenium | sr strontium | u uranium
| ag silver | be beryllium | tl thallium | sn tin | cn cyanide
| v vanadium | zn zinc | p phosphorus | benzene | toluene | ethylbenzene | xylene xylenes | mtbe
| tph | tce trichloroethene trichloroethylene | pce tetrachloroethene tetrachloroethylene
"""
_KEYS = {name: names.split()[0] for names in _SPELLINGS.split("|") for name in names.split()}
_IN_CAPITALS = {"SC": "ec", "TH": "hardness", "TA": "alkalinity"}  # Sc, Th and Ta are elements
_FRACTION_IN_NAME = {"tds", "tss", "do", "hardness", "alkalinity", "toc", "doc"}
_FORMS_OF = {"no3": "n", "no2": "n", "nox": "n", "nh3": "n", "nh4": "n", "po4": "p", "so4": "s"}
_ELEMENTS = {"nitrogen": "n", "phosphorus": "p", "sulfur": "s", "sulphur": "s"}
_USUAL_BASES = {"alkalinity": "caco3", "hardness": "caco3", "nox": "n"}
_BASES = {**_ELEMENTS, "calcium carbonate": "caco3", "nitrate": "no3", "nitrite": "no2"}

_BASIS = "|".join([*_BASES, "caco3|hco3|no3|no2|nh3|nh4|po4|so4|n|p|s"])
_AMOUNT = r"(?:[mµμun]g|m?eq|[mµμu]mol|[µμum](?:s|mhos?))"
# As in "as N", "asNO3", "mg-N/L" and "mg/L CaCO3".
_STATED_BASIS = re.compile(
    rf"(?<=[\W_])as ?(?:n[oh]\d-)?({_BASIS})\b"
    rf"|(?<=\b[mµμun]g)[ -]?(?:n[oh]\d-)?({_BASIS})(?= ?/)"
    rf"|(?<=/l)[ -](?:n[oh]\d-)?({_BASIS})\b|(?<=[ (])(caco3)\b"
)
_UNIT = re.compile(
    rf"(?<=[ .(\[,]){_AMOUNT}[ ./]*(l|kg|cm|dm3)\b[^,()\[\]]*|(?<=[ (\[])pp[mb]\b"
    r"|\b(milli|micro)(grams|siemens) per [^,]*|\b(s\.?u\b\.?|(std\.?|standard|ph) units?|units)"
    r"|(?<=[(\[])[^()\[\]]*/(l|kg)(?=[)\]])|(@|\bat) ?2[05] ?(°|deg\w*)? ?c\b"
)
_CONCENTRATION = re.compile(r"(?<![a-z])(?:([mμun]?g|m?eq|[mμu]?mol)[ ./]*(l|kg)|(pp[mb]))\b")
_CHARGE = re.compile(r"(?<=ca|mg|fe|mn) ?2 ?\+|(?<=o[34]) ?[23] ?-$|(?<=o[34])-[23]$|(?<=ca|mg)\+2")
_SPECIES = {
    "vi": r"\bhexavalent\b|(?<=[ (-])vi\b|(?<=\bcr)(vi\b| ?6\+?|\+6)|(?<=chromium)[ -]?\(?\+?6\+?",
    "v": r"(?<=[a-z])[ ]?\(v\)",
    "iii": r"\b(trivalent|ferric)\b|(?<=[ (-])iii\b",
    "ii": r"\bferrous\b|(?<=[ (-])ii\b",
}
_FRACTIONS = {
    "suspended": r"\b(suspended|particulate)\b",
    "dissolved": r"\b(dissolved|diss?|filtered|filt|soluble)\b|\(d\)|(?<=\w)-d$",
    "total": r"\b(total|tot|unfiltered|recoverable|rec)\b|\(t\)|(?<=\w)-t$",
}
_WHERE_MEASURED = re.compile(r"\b(field|lab(oratory)?|and/or|in[ -]?situ|water|fld)\b")
_BRACKETS = re.compile(r"[(\[][^()\[\]]*[)\]]")


@dataclass(frozen=True)
class AnalyteName:
    """What a name such as `Nitrate (NO3-N), dissolved` says."""

    substance: str  # a key of the spellings above, or else the name's own letters
    is_known: bool
    fraction: str = ""  # dissolved, total or suspended
    species: str = ""  # an oxidation state, in Roman numerals
    basis: str = ""  # what the amount is said to be expressed as, such as n or caco3
    unit: str = ""  # without the basis

    @property
    def expressed_as(self) -> str:
        """The basis, or else the customary one."""
        return self.basis or _USUAL_BASES.get(self.substance, self.substance)

    @property
    def measurand(self) -> tuple[str, ...]:
        """A key that is equal for two names whose results can stand in for each other."""
        return self.substance, self.fraction, self.species, self.expressed_as


@lru_cache(maxsize=4_096)
def parse_analyte(name: str, unit: str = "") -> AnalyteName:
    """Split a name into its parts. The unit may give the basis, as `mg-N/L` does."""
    whole = _folded(f"{name} ({unit})")
    stated = _STATED_BASIS.search(whole)
    basis = next(filter(None, stated.groups())) if stated else ""
    amounts = _CONCENTRATION.findall(_STATED_BASIS.sub("", whole))
    text = _STATED_BASIS.sub("", whole.replace(_folded(f"({unit})"), "")).strip()
    text = _CHARGE.sub("", _UNIT.sub("", text).strip())
    species = _first_match(_SPECIES, text)
    text = _WHERE_MEASURED.sub("", re.sub("|".join(_SPECIES.values()), "", text)).strip()
    bare = re.sub("|".join(_FRACTIONS.values()), "", text)
    # "Total dissolved solids" needs the words that "Iron, dissolved" must lose.
    substance, element = next(filter(any, map(_look_up, (text, bare))), ("", ""))
    capitals = letters(_BRACKETS.sub("", bare)).upper()
    if not substance and capitals in name.replace(".", ""):
        substance = _IN_CAPITALS.get(capitals, "")
    return AnalyteName(
        substance or letters(bare) or letters(name),
        is_known=bool(substance),
        fraction="" if substance in _FRACTION_IN_NAME else _first_match(_FRACTIONS, text),
        species=species,
        basis=element or _BASES.get(basis, basis),
        unit="/".join(filter(None, amounts[-1])).replace("/l", "/L") if amounts else unit,
    )


def analyte_of(name: str) -> str:
    """Return one key for `Cl -`, `chloride` and `Cl (mg/L)`, or "" for an unknown name."""
    parsed = parse_analyte(name)
    return parsed.substance if parsed.is_known else ""


def _look_up(text: str) -> tuple[str, str]:
    """Return a known substance's key, and the element that it is expressed as, if any."""
    notes = [letters(note) for note in _BRACKETS.findall(text)]
    parts = _BRACKETS.sub("", re.sub(r"\b(plus|and)\b", "", text)).split(",")
    for joined in (letters("".join(parts)), letters("".join(reversed(parts)))):
        key = _KEYS.get(joined, "")
        if key and key not in _FORMS_OF:
            return key, ""
        for spelling in (joined, *(joined + note for note in notes), *notes):
            if (form := _as_element(spelling))[0] and key in ("", form[0]):
                return form
        if key:
            return key, ""
    return "", ""


def _as_element(spelling: str) -> tuple[str, str]:
    """Read `no3n` or `nitratenitrogen` as nitrate, expressed as nitrogen."""
    for word, element in (*_ELEMENTS.items(), *((e, e) for e in _ELEMENTS.values())):
        key = _KEYS.get(spelling.removesuffix(word), "") if spelling.endswith(word) else ""
        if _FORMS_OF.get(key) == element:
            return key, element
    return "", ""


def _first_match(patterns: dict[str, str], text: str) -> str:
    return next((word for word, pattern in patterns.items() if re.search(pattern, text)), "")


def _folded(text: str) -> str:
    return unicodedata.normalize("NFKC", text).lower().replace("−", "-").replace("_", " ")
