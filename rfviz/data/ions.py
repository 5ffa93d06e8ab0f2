"""The major ions among a table's columns, and their milliequivalents."""

import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace

import numpy as np

from rfviz.data.analytes import analyte_of
from rfviz.data.reading.units import power_between
from rfviz.data.table import BELOW, Column

# By ion: milligrams in a milliequivalent, and its charge.
_WEIGHTS = {
    "ca": (20.039, 2),
    "mg": (12.1525, 2),
    "na": (22.99, 1),
    "k": (39.098, 1),
    "hco3": (61.017, 1),
    "co3": (30.004, 2),
    "so4": (48.03, 2),
    "cl": (35.453, 1),
    "no3": (62.004, 1),
}
_AS = {
    "caco3": 50.043,
    "n": 14.007,
    "s": 16.03,
}  # for a result that is expressed as another species
NITRATE_PER_NITROGEN = _WEIGHTS["no3"][0] / _AS["n"]
CATIONS = {"Ca": ("ca",), "Mg": ("mg",), "Na": ("na", "k")}
ANIONS = {"HCO3": ("hco3", "co3"), "SO4": ("so4",), "Cl": ("cl",)}
_NEEDED = ("ca", "mg", "na", "hco3", "so4", "cl")
SHARES = {f"{ion} share": ion for ion in (*CATIONS, *ANIONS)}


@dataclass(frozen=True)
class Ion:
    column: str
    factor: float  # from the column's unit to meq/L
    assumed: str = ""  # what the file does not say


def find_ions(columns: Iterable[Column]) -> dict[str, Ion]:
    """By key; empty unless all the major ones are there."""
    by_key: dict[str, Column] = {}
    numbers = [c for c in columns if c.kind == "number" and not c.missing.all()]
    for column in sorted(numbers, key=lambda c: (c.missing.sum(), "total" in c.name.lower())):
        by_key.setdefault(
            analyte_of(re.sub(r"(?i),? \(?total\)?$", "", column.label or column.name)), column
        )
    if "hco3" not in by_key and "alkalinity" in by_key:
        by_key |= {"hco3": by_key["alkalinity"]}
        by_key.pop("co3", None)  # alkalinity includes it
    if "no3n" in by_key:
        by_key.setdefault("no3", by_key["no3n"])
    ions = {key: ion for key in _WEIGHTS if key in by_key and (ion := _ion(key, by_key[key]))}
    return ions if ions.keys() >= set(_NEEDED) else {}


def _ion(key: str, column: Column) -> Ion | None:
    words, name = f"{column.name} {column.label} {column.unit}".lower(), column.label or column.name
    weight, charge = _WEIGHTS[key]
    assumed = []
    if expressed := re.search(r"caco3|(?<=as )[ns]\b", words):
        weight = _AS[expressed[0]]
    elif analyte_of(name) == "no3n":
        weight = _AS["n"]
    elif analyte_of(name) == "alkalinity" and "hco3" not in words:
        weight, assumed = _AS["caco3"], ["as CaCO₃"]
    found = re.search(r"[mµμun]?(g|eq|mol)[ _./]*(l|kg)\b|pp[mb]", words)
    if not found:
        return Ion(column.name, 1 / weight, " ".join(["in mg/L", *assumed]))
    unit = re.sub(r"[ _./]*(l|kg)$", "/l", found[0])
    for usual, factor in (("mg/l", 1 / weight), ("meq/l", 1.0), ("mmol/l", float(charge))):
        if (power := power_between(unit, usual)) is not None:
            return Ion(column.name, factor * 10.0**power, " ".join(assumed * (usual == "mg/l")))
    return None


def milliequivalents(
    ions: Mapping[str, Ion], columns: Mapping[str, Column]
) -> dict[str, np.ndarray]:
    """A non-detect counts as none, and so does a minor ion that was not measured."""
    result = {}
    for key in _WEIGHTS:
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
