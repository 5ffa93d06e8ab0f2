"""Standards as people type or paste them, matched to the analytes and brought to their units."""

import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field

import numpy as np

from rfviz.errors import InputError
from rfviz.fields.water.analytes import AnalyteName, parse_analyte
from rfviz.fields.water.ions import EQUIVALENT_WEIGHTS, analyte_in
from rfviz.table.reading.numbers import parse_cell
from rfviz.table.reading.remarks import Remarks
from rfviz.table.reading.units import bare, is_unit, power_between, scaled, unit_in_name
from rfviz.table.table import Column, Table, without_unit

_NUMBER = r"\d[\d.,]*\d(?:e-?\d+)?|\d(?:e-?\d+)?|\.\d+"
_LIMIT = re.compile(
    rf"(?<=[^\s,;:=<≤>≥])(?P<sign>[\s,;:=<≤>≥]+)(?:(?P<low>{_NUMBER}) ?(?:-|–|to) ?)?"
    rf"(?P<high>{_NUMBER})(?![\d-])",
    re.I,
)
_FURTHER = re.compile(rf"[\s,;]+({_NUMBER})(?![\d,-])")
_UNIT_WITH_BASIS = re.compile(
    r"([^\s,;]+(?: [NP]/[Ll])?)"
    r"( *\(?as ?\w+\)?| (?:(?:N[OH]\d-)?N|P|NO[23]|CaCO3)(?= *($|[\t,;])))?"
)
_ASIDE = re.compile(r"^(\(.*?\)|(at |@ ?)\d+ ?°?C)[\s,;]*")  # such as a source, after the unit
_SEPARATORS = " \t,;"
# These limits, in mg/L, are set as nitrogen and often quoted without saying so.
_QUOTED_AS_NITROGEN = {("no3", 10), ("no3", 11.3), ("no2", 1)}
_Limits = tuple[float, float]  # the highest and the lowest allowed value; NaN where there is none


@dataclass
class Standards:
    highest: Mapping[str, float] = field(default_factory=dict)  # by column, in its unit
    lowest: Mapping[str, float] = field(default_factory=dict)
    notes: Sequence[str] = ()

    def of(self, name: str) -> _Limits:
        return self.highest.get(name, np.nan), self.lowest.get(name, np.nan)

    @property
    def columns(self) -> list[str]:
        return list({**self.highest, **self.lowest})


@dataclass(frozen=True)
class _Standard:
    name: str
    analyte: AnalyteName
    highest: float
    lowest: float


def read_standards(lines: Iterable[str], columns: Sequence[Column]) -> Standards:
    """Read lines such as `Arsenic 10 µg/L`. The notes name whatever was not applied."""
    numbers = [column for column in columns if column.kind == "number"]
    remarks = Remarks()
    typed = [one for line in lines for one in _standards_in(line.strip(), numbers, remarks)]
    for standard in typed:
        if not _has_column(standard.name, numbers):
            remarks.note("The table has no column for these standards: {}.", standard.name)
    limits = {column.name: _limits_for(column, typed, remarks) for column in numbers}
    highest = {name: high for name, (high, _) in limits.items() if not np.isnan(high)}
    lowest = {name: low for name, (_, low) in limits.items() if not np.isnan(low)}
    if not (highest or lowest):
        how = "Give a name, a limit and its unit on each line, as in “Arsenic 10 µg/L”."
        raise InputError(" ".join(["No standard fits a column.", *remarks.notes, how]))
    return Standards(highest, lowest, remarks.notes)


def as_lines(table: Table, standards: Standards) -> list[str]:
    """Return the lines that `read_standards` would read back as these standards."""
    lines = []
    for name in standards.columns:
        highest, lowest = standards.of(name)
        ends = "-".join(f"{end:.12g}" for end in (lowest, highest) if not np.isnan(end))
        limit = f">{ends}" if np.isnan(highest) else ends
        lines.append(f"{name}\t{limit} {table[name].unit}".strip())
    return lines


def _standards_in(line: str, columns: Sequence[Column], remarks: Remarks) -> Iterator[_Standard]:
    """Yield each standard on a line. A name may hold numbers, so the columns say where it ends."""
    rest = line
    while limits := list(_LIMIT.finditer(rest)):
        named = [m for m in limits if _has_column(_name_and_unit(rest[: m.start()])[0], columns)]
        limit = max(named, key=lambda m: len(_name_and_unit(rest[: m.start()])[0]), default=None)
        limit = limit or limits[0]
        name, unit_before = _name_and_unit(rest[: limit.start()])
        rest = rest[limit.end() :]
        low, high = (_amount(limit[end], line) for end in ("low", "high"))
        while further := _FURTHER.match(rest):
            rest = rest[further.end() :]
            if np.isnan(low) and parse_analyte(name).substance == "ph":  # its range, in two cells
                low, high = sorted([high, _amount(further[1], line)])
            else:
                remarks.note("Only the first of several limits was used for {}.", name)
        if set(limit["sign"]) & set(">≥"):
            low, high = high, np.nan
        unit, rest = _leading_unit(rest.lstrip(_SEPARATORS))
        rest = _ASIDE.sub("", rest)
        yield _Standard(name, parse_analyte(name, unit or unit_before), high, low)
    if re.search(r"\d", rest) or (rest == line and _has_column(line.split("\t")[0], columns)):
        remarks.note("No limit could be read from: {}.", f"“{line}”" if rest == line else rest)


def _amount(digits: str | None, line: str) -> float:
    if digits is None:
        return np.nan
    cell = parse_cell(digits)
    if np.isnan(cell.value) or (cell.ambiguous and "," in digits):
        raise InputError(
            f"“{digits}” in “{line}” is unclear. Write it without a thousands separator, and "
            "with a point."
        )
    return cell.value


def _name_and_unit(words: str) -> tuple[str, str]:
    """Split the words before a limit into a name and a unit, which is in the name or after it."""
    name, _, after = re.sub(r" *[;\t] *|, *(?=\S+/l\b)", "\t", words, flags=re.I).partition("\t")
    unit = _leading_unit(after.strip())[0] or unit_in_name(name)
    return without_unit(name, unit_in_name(name)).strip('" '), unit


def _leading_unit(words: str) -> tuple[str, str]:
    """Split off the unit with its basis. Anything with a slash counts, known or not."""
    match = _UNIT_WITH_BASIS.match(words)
    if not (match and (is_unit(match[1]) or re.search(r"\w/\w", match[1]) or match[2])):
        return "", words
    return bare(match[0]), re.sub(r"^[\s,;]*(and )?", "", words[match.end() :])


def _has_column(name: str, columns: Sequence[Column]) -> bool:
    analyte = parse_analyte(name)
    return any(_same_substance(name, analyte, column) for column in columns)


def _same_substance(name: str, analyte: AnalyteName, column: Column) -> bool:
    """Return whether the column is of the standard's substance, in whatever form."""
    spellings = (analyte_in(column), parse_analyte(column.name, column.unit))
    return name == column.name or any(analyte.substance == one.substance for one in spellings)


def _limits_for(column: Column, standards: list[_Standard], remarks: Remarks) -> _Limits:
    """Return the limits of the standard that names a column most exactly; or the strictest."""
    measured = analyte_in(column)
    named = [one for one in standards if _same_substance(one.name, one.analyte, column)]
    merits = {}
    for standard in named:
        fraction = standard.analyte.fraction
        is_exact = standard.name == without_unit(column.name, column.unit)
        # Any part over a limit puts the total over it, but the total says nothing of a part.
        covers = fraction in ("", "total", measured.fraction) or not measured.fraction
        if is_exact or (covers and standard.analyte.species == measured.species):
            merits[standard] = (is_exact, fraction == measured.fraction, not fraction)
    best = [standard for standard, merit in merits.items() if merit == max(merits.values())]
    converted = list(filter(None, (_converted(standard, column, remarks) for standard in best)))
    if named and not merits:
        remarks.note("No standard reached these, which are of another form: {}.", column.name)
    if len(set(map(repr, converted))) > 1:
        remarks.note("The strictest of several standards was used for {}.", column.name)
    highs, lows = zip((np.nan, np.nan), *converted, strict=True)
    return float(np.fmin.reduce(highs)), float(np.fmax.reduce(lows))


def _converted(standard: _Standard, column: Column, remarks: Remarks) -> _Limits | None:
    """Return a standard's limits in the column's unit and basis, or None if that cannot be done."""
    stated = standard.analyte
    measured = analyte_in(column)
    name = column.name
    if measured.substance == "ph":
        return standard.highest, standard.lowest
    power = power_between(stated.unit, measured.unit) if stated.unit and measured.unit else 0
    if bool(stated.unit) != bool(measured.unit):
        remarks.note("With a unit on one side only, the number was taken as it is for {}.", name)
    source, target = stated.expressed_as, measured.expressed_as
    in_mg = round(standard.highest * 10.0 ** (power_between(stated.unit, "mg/L") or 0), 6)
    if not stated.basis and target == "n" and (measured.substance, in_mg) in _QUOTED_AS_NITROGEN:
        remarks.note("The standard was taken to be as N, like the results, for {}.", name)
        source = target
    by_weight = power_between(measured.unit or "mg/L", "mg/L") is not None or "g/" in measured.unit
    same_basis = source == target or stated.substance != measured.substance or not by_weight
    if power is None or not (same_basis or {source, target} <= EQUIVALENT_WEIGHTS.keys()):
        where = f"{name} (from {stated.unit} to {measured.unit})"
        remarks.note("No standard reached these, as its unit cannot be converted: {}.", where)
        return None
    highest, lowest = scaled(np.array([standard.highest, standard.lowest]), power).tolist()
    if not same_basis:
        factor = EQUIVALENT_WEIGHTS[target] / EQUIVALENT_WEIGHTS[source]
        highest, lowest = (float(f"{limit * factor:.4g}") for limit in (highest, lowest))
        old, new = ("CaCO3" if basis == "caco3" else basis.upper() for basis in (source, target))
        change = f"{standard.highest:g} as {old} is {highest:g} as {new} in {name}"
        remarks.note("The basis was converted: {}.", change)
    return highest, lowest
