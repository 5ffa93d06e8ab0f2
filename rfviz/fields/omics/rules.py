"""Omics: cluster on the measurements, without the QC samples, the dilution or the batches."""

import re
from collections import Counter
from collections.abc import Sequence

import numpy as np
import pandas as pd

from rfviz import text
from rfviz.errors import InputError
from rfviz.fields.omics import geo, matrix, maxquant
from rfviz.fields.omics.examples import EXAMPLES
from rfviz.table.preparation.quotient import logarithms
from rfviz.table.reading.exports import Exports
from rfviz.table.reading.names import name_phrase
from rfviz.table.reasons import Cause, Reason
from rfviz.table.redundancy import prediction_errors
from rfviz.table.roles import SuggestedRole, field_role
from rfviz.table.rules import FieldOptions, Roles, Rules
from rfviz.table.suspect_rows import SuspectRows, marked_rows
from rfviz.table.table import Column, Table
from rfviz.table.visits import Visits

FEWEST_MEASUREMENTS = 50
USUAL_QC_VARIATION = 30  # percent
_FEWEST_POOLS = 3
_SAMPLE_COLUMNS = 300
_SAMPLE_ROWS = 200
_ABOUT_SAMPLES = re.compile(
    r"(\w+ )?(age|bmi|weight|height|sex|gender|batch|plate|order|run|injection|class|group|label|id"
    r"|idx|index|time(point)?|day|week|year|dose|stage|grade|survival|status|replicate|qc|rin"
    r"|dilution|volume|diagnosis|outcome|visit|position)( (no|number|id|years|months|days|at \w+))?"
)
_BATCH = re.compile(r"(\w+ )?(batch|plate)( (no|number|id))?")
_POOL = re.compile(r"\b(qc|ltr|pool(ed)?|quality control)\b")
_QC = re.compile(
    rf"{_POOL.pattern}|\b(blanks?|solvent|std|standards?|calibra\w+)\b(?! (care|diet))"
)
_CONFOUNDED = 0.5  # of the errors in guessing a class remain, given the batch


class OmicsRules(Rules):
    measured = "measurement"
    has_follow_ups = False
    of_one_kind = True
    exports = Exports([geo.head], transposes=[geo.turn, maxquant.turn, matrix.turn])
    examples = EXAMPLES

    def recognise(self, table: Table) -> str:
        if any(column.part == "measurement" for column in table.columns):
            return f"it comes from {table.tool}"
        numbers = [column for column in table.columns if column.kind == "number"]
        if len(numbers) < FEWEST_MEASUREMENTS:
            return ""
        unit, n_alike = Counter(column.unit for column in numbers).most_common(1)[0]
        alike = [column for column in numbers if column.unit == unit]
        step = n_alike // _SAMPLE_COLUMNS + 1
        sample = np.column_stack([column.values[:_SAMPLE_ROWS] for column in alike[::step]])
        n_distinct = (np.diff(np.sort(sample, axis=0), axis=0) > 0).sum(axis=0)
        share = ((n_distinct > min(20, len(sample) / 3)) & ~(sample < 0).any(axis=0)).mean()
        if share * n_alike < max(FEWEST_MEASUREMENTS, 0.7 * len(numbers)):
            return ""
        return "it has a great many positive measurements of one kind"

    def roles(self, used: Sequence[Column]) -> Roles:
        others = [
            c.name
            for c in used
            if c.part not in ("measurement", "derived")
            and (c.kind != "number" or _ABOUT_SAMPLES.fullmatch(name_phrase(c.name)))
        ]
        if len(used) - len(others) < 2:
            return {}
        return dict.fromkeys(others, SuggestedRole("describe", Reason(Cause.ANNOTATION)))

    def suspect_rows(self, table: Table, used: Sequence[Column]) -> list[SuspectRows]:
        return [SuspectRows("qc", *marked_rows(table, _QC))]

    def batch(self, table: Table, roles: Roles) -> str:
        """Return the column of batches, unless levelling by it would also remove a class."""
        about = [c for c in table.columns if roles[c.name].role == "describe"]
        batch = next((c for c in about if _BATCH.fullmatch(name_phrase(c.name))), None)
        if batch is None:
            return ""
        real = np.setdiff1d(np.arange(table.n_rows), marked_rows(table, _QC)[0])
        for column in about:
            if 1 < len(column.levels) <= 12 and not _BATCH.fullmatch(name_phrase(column.name)):
                blind, informed = prediction_errors(batch.values[real], column.values[real])
                if informed < _CONFOUNDED * blind:
                    return ""
        return batch.name

    def row_word(self, table: Table, ids: Sequence[str], visits: Visits) -> str:
        return "samples"

    def may_be_weight(self, name: str) -> bool:
        return False

    def roles_set(self, table: Table, roles: Roles, options: FieldOptions, is_own: bool) -> Roles:
        most = options["max_qc_variation"]
        if most and not len(pooled_rows(table)):
            raise InputError(
                "The variation among QC samples cannot be judged: that takes at least three rows "
                "with “QC” or “pool” in their name or type."
            )
        if not (most or (most is None and is_own)):
            return {}
        return _imprecise(table, [c for c in table.columns if roles[c.name].role == "use"], most)


def pooled_rows(table: Table) -> np.ndarray:
    """Return the QC samples that are one material run again and again, if there are enough."""
    rows = marked_rows(table, _POOL)[0]
    return rows if len(rows) >= _FEWEST_POOLS else rows[:0]


def _imprecise(table: Table, used: Sequence[Column], most: int | None) -> Roles:
    """Leave out the columns whose coefficient of variation in the pooled QC rows is over `most` %.

    Unasked, this is not done if it would take half of them: the samples are then no true pool.
    """
    pools = pooled_rows(table)
    numbers = [column for column in used if column.kind == "number"]
    if not (len(pools) and numbers):
        return {}
    values = pd.DataFrame(np.exp(logarithms(numbers, pools)))
    variation = (values.std() / values.mean()).where(values.count() >= _FEWEST_POOLS).to_numpy()
    over = variation > (most or USUAL_QC_VARIATION) / 100
    if most is None and over.mean() > 0.5:
        return {}
    shares = {numbers[j].name: text.percent(variation[j]) for j in np.flatnonzero(over)}
    words = "varies by {} among the QC samples"
    return {name: field_role("ignore", words.format(share)) for name, share in shares.items()}
