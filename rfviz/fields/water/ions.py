"""The major ions among a table's columns, and their milliequivalents."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace

import numpy as np

from rfviz.fields.water.analytes import AnalyteName, parse_analyte
from rfviz.table.reading.units import power_between
from rfviz.table.table import BELOW, Column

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
    """Return None if the column's unit is no concentration, as that of `Na (%)` is not."""
    weight = EQUIVALENT_WEIGHTS[name.expressed_as]
    assumed = ["as CaCO₃"] if name.substance == "alkalinity" and not name.basis else []
    if "%" in column.name:
        return None
    if not name.unit:
        return Ion(column.name, 1 / weight, " ".join(["in mg/L", *assumed]))
    unit, charge = name.unit.replace("/kg", "/L"), _CHARGES.get(name.substance, 1)
    for usual, factor in (("mg/l", 1 / weight), ("meq/l", 1.0), ("mmol/l", float(charge))):
        if (power := power_between(unit, usual)) is not None:
            return Ion(column.name, factor * 10.0**power, " ".join(assumed * (usual == "mg/l")))
    return None


def milliequivalents(
    ions: Mapping[str, Ion], columns: Mapping[str, Column]
) -> dict[str, np.ndarray]:
    """A non-detect counts as none, and so does a minor ion that was not measured."""
    result = {}
    for key in _CHARGES:
        column = columns.get(ions[key].column) if key in ions else None
        values = np.full(len(next(iter(columns.values())).values), np.nan)
        if column is not None:
            values = (
                np.where(column.censored == BELOW, 0, column.values.clip(0, 1e100))
                * ions[key].factor
            )
        result[key] = values if key in _NEEDED else np.nan_to_num(values)
    return result


def shares(meq: Mapping[str, np.ndarray]) -> dict[str, np.ndarray]:
    """In percent of the cations or of the anions, as a Piper diagram has them."""
    result: dict[str, np.ndarray] = {}
    for side in (CATIONS, ANIONS):
        sums = {ion: np.sum([meq[key] for key in keys], axis=0) for ion, keys in side.items()}
        total = np.sum(list(sums.values()), axis=0)
        result |= {ion: 100 * own / np.where(total > 0, total, np.nan) for ion, own in sums.items()}
    return result


def share_columns(ions: Mapping[str, Ion], columns: Mapping[str, Column]) -> dict[str, Column]:
    if not (ions and columns):
        return {}
    found, result = shares(milliequivalents(ions, columns)), {}
    for name, ion in SHARES.items():
        flags = np.zeros(len(found[ion]), np.int8)
        column = Column(name, "number", None, found[ion].round(2), flags, unit="%", part="derived")
        result[name] = replace(column, cells=column.texts())
    return result
