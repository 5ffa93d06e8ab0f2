"""Standards as people type or paste them, matched to the analytes and brought to their units."""

import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace

import numpy as np

from rfviz.errors import InputError
from rfviz.fields.water.analytes import AnalyteName, parse_analyte
from rfviz.fields.water.ions import EQUIVALENT_WEIGHTS, analyte_in
from rfviz.table.features import without_unit
from rfviz.table.reading.numbers import parse_cell
from rfviz.table.reading.remarks import Remarks
from rfviz.table.reading.units import bare, is_unit, power_between, scaled, unit_in_name
from rfviz.table.table import ABOVE, BELOW, Column, Table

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
_ROUNDING = 1e-14  # a spreadsheet's 0.30000000000000004 is not over 0.3
# These limits, in mg/L, are set as nitrogen and often quoted without saying so.
_QUOTED_AS_NITROGEN = {("no3", 10), ("no3", 11.3), ("no2", 1)}


@dataclass
class Standards:
    highest: Mapping[str, float] = field(default_factory=dict)  # by column, in its unit
    lowest: Mapping[str, float] = field(default_factory=dict)
    notes: Sequence[str] = ()

    def of(self, name: str) -> tuple[float, float]:
        """Return a column's highest and lowest allowed value; NaN where there is none."""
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
    numbers, remarks = [column for column in columns if column.kind == "number"], Remarks()
    given = [one for line in lines for one in _standards_in(line.strip(), numbers, remarks)]
    for standard in given:
        if not _has_column(standard.name, numbers):
            remarks.note("The table has no column for these standards: {}.", standard.name)
    highest: dict[str, float] = {}
    lowest: dict[str, float] = {}
    for column in numbers:
        if own := _standard_for(column, given, remarks):
            for limits, value in ((highest, own.highest), (lowest, own.lowest)):
                if not np.isnan(value):
                    limits[column.name] = float(value)
    if not (highest or lowest):
        how = "Give a name, a limit and its unit on each line, as in “Arsenic 10 µg/L”."
        raise InputError(" ".join(["No standard fits a column.", *remarks.notes, how]))
    return Standards(highest, lowest, remarks.notes)


def as_lines(table: Table, standards: Standards) -> list[str]:
    """Return the lines that `read_standards` would read back as these standards."""
    lines = []
    for name in standards.columns:
        highest, lowest = (f"{limit:.12g}" for limit in standards.of(name))
        limit = f">{lowest}" if highest == "nan" else f"{lowest}-{highest}".removeprefix("nan-")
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
    """Split what stands before a limit. The unit may be in the name, or in a column after it."""
    name, _, after = re.sub(r" *[;\t] *|, *(?=\S+/l\b)", "\t", words, flags=re.I).partition("\t")
    unit = _leading_unit(after.strip())[0] or unit_in_name(name)
    return without_unit(name, unit_in_name(name)).strip('" '), unit


def _leading_unit(words: str) -> tuple[str, str]:
    """Split off the unit with its basis. Anything with a slash counts, known or not."""
    found = _UNIT_WITH_BASIS.match(words)
    if not (found and (is_unit(found[1]) or re.search(r"\w/\w", found[1]) or found[2])):
        return "", words
    return bare(found[0]), re.sub(r"^[\s,;]*(and )?", "", words[found.end() :])


def _has_column(name: str, columns: Sequence[Column]) -> bool:
    wanted = parse_analyte(name)
    return any(_names(name, wanted, column) for column in columns)


def _names(name: str, analyte: AnalyteName, column: Column) -> bool:
    """Return whether the column is of the standard's substance, in whatever form."""
    spellings = (analyte_in(column), parse_analyte(column.name, column.unit))
    return name == column.name or any(analyte.substance == own.substance for own in spellings)


def _standard_for(column: Column, given: list[_Standard], remarks: Remarks) -> _Standard | None:
    """Return, in the column's unit, the standard that names it most exactly; or the strictest."""
    own, fitting = analyte_in(column), {}
    named = [standard for standard in given if _names(standard.name, standard.analyte, column)]
    for standard in named:
        theirs = standard.analyte
        is_exact = standard.name == without_unit(column.name, column.unit)
        # Any part over a limit puts the total over it, but the total says nothing of a part.
        covers = theirs.fraction in ("", "total", own.fraction) or not own.fraction
        if is_exact or (covers and theirs.species == own.species):
            fitting[standard] = (is_exact, theirs.fraction == own.fraction, not theirs.fraction)
    best = [standard for standard, merit in fitting.items() if merit == max(fitting.values())]
    converted = list(filter(None, (_converted(standard, column, remarks) for standard in best)))
    if named and not fitting:
        remarks.note("No standard reached these, which are of another form: {}.", column.name)
    if len({repr((standard.highest, standard.lowest)) for standard in converted}) > 1:
        remarks.note("The strictest of several standards was used for {}.", column.name)
    if not converted:
        return None
    return replace(
        converted[0],
        highest=np.fmin.reduce([standard.highest for standard in converted]),
        lowest=np.fmax.reduce([standard.lowest for standard in converted]),
    )


def _converted(standard: _Standard, column: Column, remarks: Remarks) -> _Standard | None:
    """Bring a standard to the column's unit and basis; return None if that cannot be done."""
    theirs, own = standard.analyte, analyte_in(column)
    if own.substance == "ph":
        return standard
    power = power_between(theirs.unit, own.unit) if theirs.unit and own.unit else 0
    if bool(theirs.unit) != bool(own.unit):
        remarks.note(
            "With a unit on one side only, the number was taken as it is for {}.", column.name
        )
    source, target = theirs.expressed_as, own.expressed_as
    in_mg = round(standard.highest * 10.0 ** (power_between(theirs.unit, "mg/L") or 0), 6)
    if not theirs.basis and target == "n" and (own.substance, in_mg) in _QUOTED_AS_NITROGEN:
        remarks.note("The standard was taken to be as N, like the results, for {}.", column.name)
        source = target
    is_by_weight = power_between(own.unit or "mg/L", "mg/L") is not None or "g/" in own.unit
    is_same = source == target or theirs.substance != own.substance or not is_by_weight
    if power is None or not (is_same or {source, target} <= EQUIVALENT_WEIGHTS.keys()):
        where = f"{column.name} (from {theirs.unit} to {own.unit})"
        remarks.note("No standard reached these, as its unit cannot be converted: {}.", where)
        return None
    limits = scaled(np.array([standard.highest, standard.lowest]), power).tolist()
    if not is_same:
        factor = EQUIVALENT_WEIGHTS[target] / EQUIVALENT_WEIGHTS[source]
        limits = [float(f"{limit * factor:.4g}") for limit in limits]
        change = f"{standard.highest:g} as {source.upper()} is {limits[0]:g} as {target.upper()}"
        remarks.note(
            "The basis was converted: {}.", f"{change} in {column.name}".replace("CACO", "CaCO")
        )
    return replace(standard, highest=limits[0], lowest=limits[1])


def breaches(
    column: Column, rows: np.ndarray | slice, highest: float, lowest: float = np.nan
) -> np.ndarray:
    """Mark the results outside a standard. A non-detect under a higher limit is not counted."""
    values, censored = column.values[rows], column.censored[rows]
    values = np.where(np.isclose(values, highest, _ROUNDING, 0), highest, values)
    over = np.where(censored == ABOVE, values >= highest, (censored != BELOW) & (values > highest))
    return over | ((censored != ABOVE) & (values < lowest))
