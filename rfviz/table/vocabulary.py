"""What the fields, between them, know of a column's name."""

from rfviz.fields import FIELDS


def measurand(name: str, unit: str = "") -> str:
    """Return one key for all the spellings of a known quantity, or else ""."""
    return next(filter(None, (field.rules.measurand(name, unit) for field in FIELDS)), "")


def unit_in(name: str) -> str:
    """Return the unit that a name such as arsenic_ugl holds, or else ""."""
    return next(filter(None, (field.rules.unit_in(name) for field in FIELDS)), "")
