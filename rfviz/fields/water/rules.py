"""Water and soil: cluster on the chemistry, and leave the lab's checks out."""

import re
from collections.abc import Collection, Sequence
from itertools import compress

import numpy as np

from rfviz import text
from rfviz.errors import InputError
from rfviz.fields.water import ions
from rfviz.fields.water.analytes import analyte_of, parse_analyte
from rfviz.fields.water.examples import EXAMPLES
from rfviz.fields.water.exports import esdat, usgs, wqp
from rfviz.table.meanings.account import Account, Accounts
from rfviz.table.preparation.shares import Composition
from rfviz.table.reading.exports import Exports
from rfviz.table.reading.names import name_phrase
from rfviz.table.reasons import Cause, Reason
from rfviz.table.roles import SuggestedRole, field_role
from rfviz.table.rules import FieldOptions, Roles, Rules
from rfviz.table.selection import fewest_values
from rfviz.table.suspect_rows import SuspectRows, marked_rows
from rfviz.table.table import Column, Table
from rfviz.table.visits import Visits

_CONCENTRATION = re.compile(r"[mµμun]g ?/ ?(l|kg)|meq|pp[mb]\b|[µμum](s|mhos?) ?/ ?c?m", re.I)
_CLINICAL = re.compile(r"/ ?dl|patient|glucose|creatinine|cholesterol|albumin|ha?emoglobin", re.I)
_ONLY_IN_WATER = {"ec", "tds", "hardness", "alkalinity", "hco3", "so4", "no3"}
_NOT_CHEMISTRY = re.compile(
    r"depth|\b(level|elev\w*|alt(itude)?|height|head|screen|casing|diam\w*|yield|dist\w*|flow"
    r"|discharge|load|rain\w*|precip\w*|pressure|temp\w*|t|tª|year|yr|age|month|day|quarter|round"
    r"|season|wells?|site|station|pop\w*|users|households?|area|slope|gwl?|swl|dtw|wl|l?d?napl|x|y"
    r"|thickness|volume|zone|type|class|group|batch|order|number|constr\w*|lat|long?|geology"
    r"|sar|rsc|wqi|\w*index|ratio|balance|cbe|error)\b"
)
_NOT_OF_CHEMISTRY = re.compile(
    r"(c|k|m)?m|f(ee)?t|level|m ?[ab][sg]l|(°|º|deg\.? ?)[cf]|mmhg", re.I
)
_QC = re.compile(
    r"\b(q[ac]|quality control|blanks?|spiked?|dup(licate)?|rinsate|crm|lcs)\b(?! (creek"
    r"|river|spring|road))"
)
_QC_TYPES = r"[fetlm]b|f[dr]|msd?|lr|(field )?(d|replicate)|standard"
_BLANK = re.compile(r"\b(blanks?|rinsate)\b(?! (creek|river|spring|road|spike))")
_LEAST_SHARE = 0.4  # of the columns of numbers
_MAIN_SUITE = 0.85  # of the samples have each of its analytes
_FEWEST_IN_A_SUITE = 6  # a field probe alone gives up to five


def is_analyte(column: Column) -> bool:
    """Return whether a column's name, unit or non-detects show it to be an analyte."""
    return column.kind == "number" and bool(
        _CONCENTRATION.search(column.unit or column.name)
        or column.censored.any()
        or analyte_of(column.label or column.name)
    )


def is_chemistry(column: Column) -> bool:
    """Return whether a column may be an analyte, as a number of no known meaning most likely is."""
    other = _NOT_CHEMISTRY.search(name_phrase(column.name)) or _NOT_OF_CHEMISTRY.fullmatch(
        column.unit
    )
    return column.kind == "number" and (is_analyte(column) or not (other or _is_code(column)))


def blank_rows(table: Table) -> np.ndarray:
    return marked_rows(table, _BLANK, "[fetlm]b")[0]


def _is_code(column: Column) -> bool:
    """Return whether it has no unit and only a few small whole numbers, as an aquifer's has."""
    return not column.unit and bool(np.isin(column.observed, range(6)).all())


def _rarely_run(analytes: Sequence[Column]) -> Roles:
    """Describe the analytes beyond the main suite, if lacking them would cost samples."""
    observed = np.column_stack([~column.missing for column in analytes])
    shares = observed[observed.any(axis=1)].mean(axis=0)
    in_suite = shares >= _MAIN_SUITE
    counts = observed.sum(axis=1)
    has_suite = observed[:, in_suite].sum(axis=1) > in_suite.sum() / 2
    lost = has_suite & (counts < fewest_values(counts, len(analytes)))
    if in_suite.sum() < _FEWEST_IN_A_SUITE or lost.mean() < 1 - _MAIN_SUITE:
        return {}
    rare = compress(analytes, observed[lost].mean(axis=0) <= 0.5)
    reasons = {c.name: Reason(Cause.MOSTLY_MISSING, float(c.missing.mean())) for c in rare}
    return {name: SuggestedRole("describe", reason) for name, reason in reasons.items()}


class WaterRules(Rules):
    measured = "analyte"
    has_follow_ups = False
    compares_sites = True
    exports = Exports([usgs.head, esdat.head], [(usgs.TOOL, usgs.columns)], pivots=[wqp.pivot])
    examples = EXAMPLES

    def recognise(self, table: Table) -> str:
        numbers = [c for c in table.columns if c.kind == "number" and c.part != "measurement"]
        if len(numbers) > 1_000 or any(_CLINICAL.search(c.title) for c in table.columns):
            return ""
        analytes = [column for column in numbers if is_analyte(column)]
        known = {analyte_of(column.label or column.name) for column in analytes} - {""}
        by_units = sum(bool(_CONCENTRATION.search(c.unit or c.name)) for c in analytes)
        with_limits = any(column.censored.any() for column in analytes)
        # Glass and food have calcium and iron too, and a few metabolites have non-detects.
        is_water = (by_units >= 2 and (known or len(analytes) < 50)) or (
            len(known) >= 2 and (with_limits or len(known & _ONLY_IN_WATER) >= 2)
        )
        chemistry = sum(map(is_chemistry, numbers))
        if not is_water or len(analytes) < _LEAST_SHARE * chemistry:
            return ""
        return f"it has analytes such as {text.listing(c.label or c.name for c in analytes[:3])}"

    def accounts(self, table: Table) -> Accounts:
        analytes = [c for c in table.columns if is_analyte(c) and c.part != "annotation"]
        return {c.name: Account("measurement", "an analyte") for c in analytes}

    def roles(self, used: Sequence[Column], accounts: Accounts) -> Roles:
        others = [column.name for column in used if not is_chemistry(column)]
        if len(used) - len(others) < 2:
            return {}
        described = field_role("describe", "not the chemistry")
        return dict.fromkeys(others, described) | _rarely_run(list(filter(is_chemistry, used)))

    def suspect_rows(self, table: Table, used: Sequence[Column]) -> list[SuspectRows]:
        return [SuspectRows("qc", *marked_rows(table, _QC, _QC_TYPES))]

    def row_word(self, table: Table, ids: Sequence[str], visits: Visits) -> str:
        return "samples" if visits.repeated or visits.word == "sites" else visits.word

    def may_be_weight(self, name: str) -> bool:
        return False

    def measurand(self, name: str, unit: str = "") -> str:
        parsed = parse_analyte(name, unit)
        return " ".join(parsed.measurand) if parsed.is_known else ""

    def unit_in(self, name: str) -> str:
        return parse_analyte(name).unit

    def added_columns(self, options: FieldOptions) -> Collection[str]:
        return ions.SHARES if options["ion_shares"] else ()

    def compositions(self, table: Table, options: FieldOptions) -> list[Composition]:
        if not options["ion_shares"]:
            return []
        if found := ions.find_ions(table.columns):
            return ions.compositions(found)
        raise InputError("The ions' shares need Ca, Mg, Na, Cl, SO4, and HCO3 or alkalinity.")

    def roles_set(self, table: Table, roles: Roles, options: FieldOptions, is_own: bool) -> Roles:
        if not options["ion_shares"]:
            return {}
        amounts = [n for n, role in roles.items() if role.role == "use" and n not in ions.SHARES]
        return dict.fromkeys(amounts, field_role("describe", "the ions' shares are used instead"))
