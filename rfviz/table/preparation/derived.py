"""Sums, means and ratios of other columns, with missing values and non-detects carried through."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from rfviz import text
from rfviz.core.scaling import significant
from rfviz.errors import InputError
from rfviz.table.options import Derived
from rfviz.table.reading.units import power_between, scaled
from rfviz.table.table import ABOVE, BELOW, Column

_DIGITS = 12  # so that 0.1 + 0.2 is 0.3


def derive(recipe: Derived, parts: Sequence[Column]) -> Column:
    _check(recipe, parts)
    unit = next((part.unit for part in parts if part.unit), "")
    powers = [power_between(part.unit, unit) if part.unit else 0 for part in parts]
    if None in powers and recipe.operation != "ratio":
        listed = text.listing(dict.fromkeys(part.unit for part in parts if part.unit))
        raise InputError(f"“{recipe.name}” cannot add up columns that are in {listed}.")
    values = np.array([scaled(p.values, n or 0) for p, n in zip(parts, powers, strict=True)])
    sides = np.array([part.censored for part in parts])
    with np.errstate(all="ignore"):
        if recipe.operation == "ratio":
            result, censored = _ratio(values, sides)
            unit = ""
        else:
            result, censored = _sum(values, sides)
            result /= len(parts) if recipe.operation == "mean" else 1
    missing = np.any([part.missing for part in parts], axis=0)
    result = np.where(missing | np.isinf(result), np.nan, significant(result, _DIGITS))
    censored = np.where(missing, 0, censored).astype(np.int8)
    column = Column(recipe.name, "number", parts[0].cells, result, censored)
    return replace(column, cells=column.texts(), unit=unit, part="derived")


def _check(recipe: Derived, parts: Sequence[Column]) -> None:
    if len(parts) < 2 or (recipe.operation == "ratio" and len(parts) > 2):
        needs = "exactly two columns" if recipe.operation == "ratio" else "at least two columns"
        raise InputError(f"As a {recipe.operation}, “{recipe.name}” needs {needs}.")
    for part in parts:
        if part.kind != "number" and part.levels != ("0", "1"):
            raise InputError(f"“{recipe.name}” needs numbers, and “{part.name}” is a {part.kind}.")


def _sum(values: np.ndarray, sides: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Add up what was detected, as labs do. With nothing detected, it is under all the limits."""
    none_detected = (sides == BELOW).all(axis=0)
    detected = np.where(sides == BELOW, 0, values).sum(axis=0)
    censored = np.where(none_detected, BELOW, ABOVE * (sides == ABOVE).any(axis=0))
    return np.where(none_detected, values.sum(axis=0), detected), censored


def _ratio(values: np.ndarray, sides: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Divide. A limit over a value is a limit, and over another on the same side says nothing."""
    unknown = ((sides[0] == sides[1]) & (sides[0] != 0)) | (values[1] == 0)
    unknown |= (sides != 0).any(axis=0) & (values < 0).any(axis=0)
    censored = np.sign(sides[0] - sides[1]) * ~unknown
    return np.where(unknown, np.nan, values[0] / values[1]), censored


def derived_note(recipe: Derived, parts: Sequence[Column]) -> str:
    what = f"the {recipe.operation} of {text.listing(recipe.columns, 8)}"
    limits = " Non-detects add nothing, and if all are non-detects, so is it."
    if recipe.operation == "ratio":
        what = "{} divided by {}".format(*recipe.columns)
        limits = " With one non-detect it is a limit, and with two it is missing."
    missing = " It is missing where one of them is." if any(p.missing.any() for p in parts) else ""
    return f"{recipe.name} is {what}.{missing}{limits * any(p.censored.any() for p in parts)}"
