"""The usual names of what is measured in water and soil."""

import re
import unicodedata

# The first of each is its key.
_SPELLINGS = """
ph | ec cond conductivity electricalconductivity specificconductance spc spcond
| tds totaldissolvedsolids | do dissolvedoxygen o2 | eh | orp redox
| hardness hard totalhardness | alkalinity alk totalalkalinity | toc | doc | cod | bod
| turbidity turb | ca calcium | mg magnesium | na sodium | k potassium | cl chloride
| so4 sulfate sulphate | hco3 bicarbonate | co3 carbonate | no3 nitrate
| no3n nitraten nitrateasn no3asn nitratenitrogen
| no2 nitrite | nh4 ammonium | nh3 ammonia | po4 phosphate orthophosphate | f fluoride | br bromide
| sio2 silica | si silicon | fe iron | mn manganese | as arsenic | b boron | al aluminium aluminum
| ba barium | cd cadmium | co cobalt | cr chromium | cu copper | hg mercury | li lithium
| mo molybdenum | ni nickel | pb lead | sb antimony | se selenium | sr strontium | u uranium
| v vanadium | zn zinc | p phosphorus | benzene | toluene | ethylbenzene | xylene xylenes | mtbe
| tph | tce trichloroethene trichloroethylene | pce tetrachloroethene tetrachloroethylene
"""
_KEYS = {name: names.split()[0] for names in _SPELLINGS.split("|") for name in names.split()}
_IN_CAPITALS = {"SC": "ec", "TH": "hardness", "TA": "alkalinity"}  # Sc, Th and Ta are elements
_UNIT_OR_NOTE = re.compile(
    r"[(\[](?!as ).*?[)\]]|[ _.]([mµμun]g|meq|[µμu]s)[ _./]*(l|kg|cm)\b.*|[ _]pp[mb]$"
)
_CHARGE = re.compile(r"(?<=ca|mg|fe|mn) ?2 ?\+|(?<=o[34]) ?[23] ?-$|(?<=o[34])-[23]$|(?<=ca|mg)\+2")
_FRACTION = re.compile(r"\b(dissolved|diss|filtered|field|lab)\b(?! (oxygen|solids))")


def analyte_of(name: str) -> str:
    """The same for `Cl -`, `chloride` and `Cl (mg/L)`; empty for a name that is not known."""
    text = _UNIT_OR_NOTE.sub("", unicodedata.normalize("NFKC", name).lower().replace("−", "-"))
    text = _FRACTION.sub("", _CHARGE.sub("", text.strip()).replace("_", " "))
    key = re.sub(r"[\W_]+", "", re.sub(r"\bas (caco3|hco3|no3|so4)\b", "", text))
    in_capitals = _IN_CAPITALS.get(key.upper(), "") if key.upper() in name.replace(".", "") else ""
    return _KEYS.get(key, in_capitals)


def matching_key(name: str) -> str:
    """The analyte with its fraction, since total iron must not stand in for dissolved iron."""
    fractions = sorted(set(re.findall(r"tot(?=al\b)|diss|(?:un)?filt", name.lower())))
    key = analyte_of(name)
    own = key in ("tds", "do", "hardness", "alkalinity")  # these have such a word in their name
    return key and " ".join([key, *([] if own else fractions)])
