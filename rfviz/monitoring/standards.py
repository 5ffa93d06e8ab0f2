"""Standards as people type or paste them, matched to the analytes and brought to their units."""

import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field

import numpy as np

from rfviz import text
from rfviz.data.analytes import analyte_of
from rfviz.data.features import without_unit
from rfviz.data.ions import NITRATE_PER_NITROGEN
from rfviz.data.reading.draft import letters
from rfviz.data.reading.numbers import parse_cell
from rfviz.data.reading.units import bare, is_unit, power_between, scaled, unit_in_name
from rfviz.data.table import ABOVE, BELOW, Column, Table
from rfviz.errors import InputError

_NUMBER = r"\d[\d.,]*\d(?:e-?\d+)?|\d(?:e-?\d+)?|\.\d+"
_LINE = re.compile(
    rf"(?P<name>.*?[^\s,;:=<≤])[\s,;:=<≤]+(?:(?P<low>{_NUMBER}) ?(?:-|–|to) ?)?(?P<high>{_NUMBER})"
    r"(?:[\s,;]*(?P<unit>[^\d\s,;.-][^\t,;]*))?(?:[\t,;].*)?",
    re.I,
)
_ROUNDING = 1e-14  # a spreadsheet's 0.30000000000000004 is not over 0.3


@dataclass
class Standards:
    highest: dict[str, float] = field(default_factory=dict)  # by column, in its unit
    lowest: dict[str, float] = field(default_factory=dict)
    notes: list[str] = field(default_factory=list)


def read_standards(lines: Iterable[str], columns: Sequence[Column]) -> Standards:
    """Each line is a name, a number or a range, and perhaps a unit: `Arsenic 10 µg/L`."""
    found, unmatched, unitless, unread = Standards(), [], [], []
    numbers = [column for column in columns if column.kind == "number"]
    for line in filter(None, map(str.strip, lines)):
        if not (parts := _LINE.fullmatch(line.replace("\t\t", "\t"))):
            unread += [line] * bool(
                re.search(r"\d", line) or _columns_named(line.split("\t")[0], numbers)
            )
            continue
        name, unit = _name_and_unit(parts["name"], (parts["unit"] or "").strip())
        if not (matched := _columns_named(name, numbers)):
            unmatched.append(name)
        for column in matched:
            for end, limits in (("high", found.highest), ("low", found.lowest)):
                if parts[end]:
                    limits[column.name] = _converted(_amount(parts[end], line), name, unit, column)
            if bool(unit) != bool(column.unit) and analyte_of(name) != "ph":
                unitless.append(column.name)
    for sentence, items in (
        ("No limit could be read from: {}.", unread),
        ("The table has no column for these standards: {}.", unmatched),
        ("With a unit on one side only, the number was taken as it is for {}.", unitless),
    ):
        found.notes += [sentence.format(text.listing(items))] if items else []
    if not found.highest:
        how = "Give a name, a limit and its unit on each line, as in “Arsenic 10 µg/L”."
        raise InputError(" ".join(["No standard fits a column.", *found.notes, how]))
    return found


def as_lines(table: Table, highest: Mapping[str, float], lowest: Mapping[str, float]) -> list[str]:
    """What `read_standards` would read back as these."""
    return [
        f"{name}\t{f'{lowest[name]:.12g}-' if name in lowest else ''}{limit:.12g} "
        f"{table[name].unit}".strip()
        for name, limit in highest.items()
    ]


def _amount(digits: str, line: str) -> float:
    cell = parse_cell(digits)
    if np.isnan(cell.value) or (cell.ambiguous and "," in digits):
        raise InputError(
            f"“{digits}” in “{line}” is unclear. Write it without a thousands separator, and "
            "with a point."
        )
    return cell.value


def _name_and_unit(name: str, after: str) -> tuple[str, str]:
    """The unit may also be in the name, or in a column before the number."""
    name, _, before = re.sub(r" *[;\t] *|, *(?=\S+/)", "\t", name).partition("\t")
    unit = next((u for u in (after, before.strip()) if u and is_unit(u)), unit_in_name(name))
    if after and not unit and "/" in after:
        unit = after  # refused below, and not passed over
    return without_unit(name, unit_in_name(name)).strip('" '), bare(unit)


def _key(name: str) -> str:
    key = analyte_of(re.sub(r"(?i),? \(?total\)?$", "", name))
    return "no3" if key == "no3n" else key


def _columns_named(name: str, columns: Sequence[Column]) -> list[Column]:
    """A standard for iron holds for its total and its dissolved fraction."""
    spellings = [
        (c, letters(without_unit(n, c.unit))) for c in columns for n in (c.name, c.label) if n
    ]
    exact = [column for column, spelling in spellings if spelling == letters(name)]
    key = _key(name)
    return exact[:1] or [c for c in columns if key and key == _key(c.label or c.name)]


def _as_nitrogen(name: str, unit: str) -> bool:
    return analyte_of(name) == "no3n" or (_key(name) == "no3" and bool(re.search(r"\bN$", unit)))


def _converted(amount: float, name: str, unit: str, column: Column) -> float:
    ours, theirs = (re.sub(r" (as )?[A-Z]\w*$", "", u) for u in (unit, column.unit))
    is_ph = analyte_of(name) == "ph"
    power = power_between(ours, theirs) if ours and theirs and not is_ph else 0
    if power is None:
        raise InputError(
            f"The standard for {name} is in {unit}, which cannot be converted to the "
            f"{column.unit} of “{column.name}”."
        )
    turns = _as_nitrogen(name, unit) - _as_nitrogen(column.label or column.name, column.unit)
    converted = float(scaled(np.array([amount]), power)[0])
    return float(f"{converted * NITRATE_PER_NITROGEN**turns:.4g}") if turns else converted


def breaches(
    column: Column, rows: np.ndarray, highest: float, lowest: float = np.nan
) -> np.ndarray:
    """A non-detect under a higher limit could be either, and is not counted."""
    values, censored = column.values[rows], column.censored[rows]
    values = np.where(np.isclose(values, highest, _ROUNDING, 0), highest, values)
    over = np.where(censored == ABOVE, values >= highest, (censored != BELOW) & (values > highest))
    return over | ((censored != ABOVE) & (values < lowest))
