"""Omics: cluster on the measurements, without the QC samples, the dilution or the batches."""

import re
from collections.abc import Sequence

import numpy as np
import pandas as pd

from rfviz import text
from rfviz.errors import InputError
from rfviz.fields import GENERAL
from rfviz.fields.omics import OMICS, features, geo, matrix, maxquant
from rfviz.fields.omics.examples import EXAMPLES
from rfviz.table.meanings.account import Account, Accounts, meaning
from rfviz.table.options import Meaning, Normalisation
from rfviz.table.preparation.expression import is_count
from rfviz.table.preparation.quotient import fit_quotient, logarithms
from rfviz.table.questions.question import Answer, Question, histogram
from rfviz.table.reading.exports import Exports
from rfviz.table.reading.names import name_phrase
from rfviz.table.reasons import Cause
from rfviz.table.redundancy import prediction_errors
from rfviz.table.roles import SuggestedRole, field_role
from rfviz.table.rules import WIDE_FROM, FieldOptions, Roles, Rules
from rfviz.table.suspect_rows import SuspectRows, marked_rows
from rfviz.table.table import Column, Table
from rfviz.table.visits import Visits

MOST_VARIABLE = 500
USUAL_QC_VARIATION = 30  # percent
_FEWEST_POOLS = 3
_ABOUT_SAMPLES = re.compile(
    r"(\w+ )?(age|bmi|weight|height|sex|gender|batch|plate|order|run|injection|class|group|label|id"
    r"|idx|index|time(point)?|day|week|year|dose|stage|grade|survival|status|replicate|qc|rin"
    r"|dilution|volume|diagnosis|outcome|visit|position)( (no|number|id|years|months|days|at \w+))?"
)
_POOL = re.compile(r"\b(qc|ltr|pool(ed)?|quality control)\b")
_QC = re.compile(
    rf"{_POOL.pattern}|\b(blanks?|solvent|std|standards?|calibra\w+)\b(?! (care|diet))"
)
_CONFOUNDED = 0.5  # of the errors in guessing a class remain, given the batch


class OmicsRules(Rules):
    measured = "measurement"
    has_follow_ups = False
    of_one_kind = True
    spared = frozenset({"typing", "typing.sql", "charts"})
    exports = Exports([geo.head], transposes=[geo.turn, maxquant.turn, matrix.turn])
    examples = EXAMPLES

    def recognise(self, table: Table) -> str:
        if any(column.part == "measurement" for column in table.columns):
            return f"it comes from {table.tool}"
        names = [column.name for column in features.glance(features.of_one_kind(table.columns))]
        if names and (
            features.most_match(features.FEATURE_ID, names) or features.are_symbols(names)
        ):
            return f"its columns are named like genes, proteins or taxa, such as {names[-1]}"
        return (
            "it has many measurements, and QC samples" if names and len(pooled_rows(table)) else ""
        )

    def accounts(self, table: Table) -> Accounts:
        matrix = [column for column in table.columns if column.part == "measurement"] or [
            column
            for column in features.of_one_kind(table.columns)
            if not (
                column.part or column.is_key or _ABOUT_SAMPLES.fullmatch(name_phrase(column.name))
            )
        ]
        are_counts = bool(matrix) and features.scale_of(matrix) == "counts"
        kind: Meaning = "count" if are_counts else "measurement"
        account = Account(kind, f"one of {len(matrix):,} features", is_feature=True)
        # The first may number the samples, and a 0 or 1 among measurements is a label.
        sure = (
            c
            for c in matrix
            if c is not table.columns[0] and (are_counts or not c.may_be_whole or c.part)
        )
        return {column.name: account for column in sure if are_counts or column.kind == "number"}

    def roles(self, used: Sequence[Column], accounts: Accounts) -> Roles:
        whole = {
            c.name for c in used if c.may_be_whole and (c.observed == c.observed.round()).all()
        }
        if len(whole) > min(WIDE_FROM, len(used) / 10):
            whole = set()  # only a few among decimals are a grade or a treatment
        others = [
            c.name
            for c in used
            if c.part != "measurement"
            if _ABOUT_SAMPLES.fullmatch(name_phrase(c.name))
            or (c.kind != "number" and accounts[c.name].meaning != "count")
            or c.name in whole
        ]
        if len(used) - len(others) < 2:
            return {}
        controls = [c.name for c in used if c.name.startswith("AFFX")]  # as Affymetrix names them
        roles = dict.fromkeys(controls, field_role("ignore", "a control probe"))
        return roles | dict.fromkeys(others, SuggestedRole.of("describe", Cause.ANNOTATION))

    def preparation(self, used: Sequence[Column]) -> tuple[Normalisation, int]:
        numbers = list(filter(is_count, used))
        scale = features.scale_of(numbers) if numbers else "none"
        is_cut = scale == "counts" or len(numbers) > features.MANY_FEATURES
        return scale, MOST_VARIABLE if is_cut else 0

    def questions(self, used: Sequence[Column], rows: np.ndarray) -> list[Question]:
        """Ask whether a matrix of unknown columns is one instrument's, if that would change it."""
        if not (matrix := features.of_one_kind(used)):
            return []
        scale, most = self.preparation(matrix)
        is_dense = np.mean([column.values > 0 for column in features.glance(matrix)]) > 0.7
        may_be_diluted = scale == "quotient" and is_dense
        if not most and not (
            may_be_diluted and fit_quotient(matrix, rows, asked=False, of_one_kind=True).columns
        ):
            return []
        totals = np.nansum([column.values[rows] for column in matrix], axis=0)
        answers = [
            Answer("Yes: prepare them as omics", {"field": OMICS.name}),
            Answer("No: use them as they are", {"field": GENERAL.name}),
        ]
        asks = f"Are the {len(matrix):,} columns genes, metabolites or taxa?"
        meanwhile = "they are not normalised, so a row's overall level counts"
        return [Question(asks, meanwhile, answers, histogram("Each row's total", totals))]

    def suspect_rows(self, table: Table, used: Sequence[Column]) -> list[SuspectRows]:
        return [SuspectRows("qc", *marked_rows(table, _QC))]

    def batch(self, table: Table, accounts: Accounts) -> str:
        """Return the column of batches, unless levelling by it would also remove a class."""
        if not (batches := meaning(accounts, "batch")):
            return ""
        batch = table[batches[0]]
        real = np.setdiff1d(np.arange(table.n_rows), marked_rows(table, _QC)[0])
        for column in table.columns:
            if 1 < len(column.levels) <= 12 and column.name not in batches:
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
