"""The major ions among a table's columns, and their milliequivalents."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass

from rfviz.fields.water.analytes import AnalyteName, parse_analyte
from rfviz.table.preparation.shares import Composition, Term
from rfviz.table.reading.units import power_between
from rfviz.table.table import Column

_CHARGES = {"ca": 2, "mg": 2, "na": 1, "k": 1, "hco3": 1, "co3": 2, "so4": 2, "cl": 1, "no3": 1}
# Milligrams in a milliequivalent, by what a result is expressed as.
EQUIVALENT_WEIGHTS = {
    "ca": 20.039, "mg": 12.1525, "na": 22.99, "k": 39.098, "cl": 35.453,
    "hco3": 61.017, "co3": 30.004, "caco3": 50.043,
    "so4": 48.03, "s": 16.03, "po4": 31.657, "p": 10.325,
    "no3": 62.004, "no2": 46.006, "nh4": 18.039, "nh3": 17.031, "n": 14.007,
}  # fmt: skip
CATIONS = {"Ca": ("ca",), "Mg": ("mg",), "Na": ("na", "k")}
ANIONS = {"HCO3": ("hco3", "co3"), "SO4": ("so4",), "Cl": ("cl",)}
_NEEDED = ("ca", "mg", "na", "hco3", "so4", "cl")
SHARES = {f"{ion} share": ion for ion in (*CATIONS, *ANIONS)}


@dataclass(frozen=True)
class Ion:
    column: str
    factor: float  # from the column's unit to meq/L
    assumed: str = ""  # what the file does not say


def analyte_in(column: Column) -> AnalyteName:
    """Parse what a column is called, with its unit."""
    return parse_analyte(column.label or column.full_name or column.name, column.unit)


def find_ions(columns: Iterable[Column]) -> dict[str, Ion]:
    """Return each ion's fullest column, by key; nothing unless all the major ones are there."""
    ions: dict[str, Ion] = {}
    numbers = [c for c in columns if c.kind == "number" and not c.missing.all()]
    for column in sorted(numbers, key=lambda c: (c.missing.sum(), "total" in c.name.lower())):
        name = analyte_in(column)
        if name.substance in (*_CHARGES, "alkalinity") and (ion := _ion(name, column)):
            ions.setdefault(name.substance, ion)
    if (alkalinity := ions.pop("alkalinity", None)) and "hco3" not in ions:
        ions["hco3"] = alkalinity
        ions.pop("co3", None)  # alkalinity includes it
    return {key: ions[key] for key in _CHARGES if key in ions} if ions.keys() >= {*_NEEDED} else {}


def _ion(name: AnalyteName, column: Column) -> Ion | None:
    """Return the ion in a column, or None if its unit is no concentration, as in `Na (%)`."""
    weight = EQUIVALENT_WEIGHTS[name.expressed_as]
    assumed = ["as CaCO₃"] if name.substance == "alkalinity" and not name.basis else []
    if "%" in column.name:
        return None
    if not name.unit:
        return Ion(column.name, 1 / weight, " ".join(["in mg/L", *assumed]))
    charge = _CHARGES.get(name.substance, 1)
    for usual, factor in (("mg/l", 1 / weight), ("meq/l", 1.0), ("mmol/l", float(charge))):
        if (power := power_between(name.unit.replace("/kg", "/L"), usual)) is not None:
            return Ion(column.name, factor * 10.0**power, " ".join(assumed * (usual == "mg/l")))
    return None


def compositions(ions: Mapping[str, Ion]) -> list[Composition]:
    """Return the cations and the anions in milliequivalents, grouped as in a Piper diagram."""
    terms = {key: Term(ion.column, ion.factor, key in _NEEDED) for key, ion in ions.items()}
    cations, anions = (
        {f"{ion} share": tuple(terms[k] for k in keys if k in terms) for ion, keys in side.items()}
        for side in (CATIONS, ANIONS)
    )
    note = "The major ions' shares of the cations or anions, in milliequivalents, were added."
    return [Composition(cations, note), Composition(anions)]
