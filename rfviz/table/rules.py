"""What kind of study a table is from, and what an expert in it would do first."""

import re
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from rfviz.fields import FIELDS, GENERAL, field_named
from rfviz.table.examples import Example
from rfviz.table.meanings.account import Accounts
from rfviz.table.options import Normalisation
from rfviz.table.preparation.expression import is_count
from rfviz.table.preparation.shares import Composition
from rfviz.table.questions.question import Question
from rfviz.table.reading.exports import Exports
from rfviz.table.reading.names import name_phrase
from rfviz.table.reasons import Cause
from rfviz.table.roles import SuggestedRole
from rfviz.table.suspect_rows import SuspectRows
from rfviz.table.table import Column, Table
from rfviz.table.totals import find_totals
from rfviz.table.visits import Visits

FieldOptions = Mapping[str, Any]  # the `table_settings` of all the fields, by name
Roles = dict[str, SuggestedRole]

WIDE_FROM = 50  # columns of numbers, for a matrix of features
_MANY_NUMBERS = 20  # beside which a few categories only label the rows
_FEW_CODES = 7
_WHO = re.compile(
    r"\b(?:cust(?:omer|\b)|(client|patient|student|employee|household|member|user|store))"
)


def _has_few_codes(column: Column) -> bool:
    is_whole = column.may_be_whole or column.kind == "category"
    return is_whole and not column.censored.any() and len(np.unique(column.observed)) <= _FEW_CODES


class Rules:
    """For any table, such as one of customers. A field overrides what it knows better."""

    measured = "column"  # the word for what is clustered on
    of_one_kind = False  # whether those are all the same kind of measurement
    has_follow_ups = True  # whether a blank may be a question that did not apply
    has_coded_answers = False  # whether small whole numbers are rating scales and tick boxes
    spared: frozenset[str] = (
        frozenset()
    )  # the sections and files that it does without, unless asked
    compares_sites = False  # whether the rows are samples of sites, whose differences are the point

    def recognise(self, table: Table) -> str:
        """Say why the table is of this field, to follow "because"; or return "" if it is not."""
        return ""

    def accounts(self, table: Table) -> Accounts:
        """Return the accounts of the columns that this field knows better than the general rule."""
        return {}

    def roles(self, used: Sequence[Column], accounts: Accounts) -> Roles:
        """Return other roles for those of the columns that this field would not cluster on."""
        labels = [column.name for column in used if not is_count(column)]
        numbers = [c for c in used if c.kind == "number" and not accounts[c.name].battery]
        if len(numbers) < max(_MANY_NUMBERS, 5 * len(labels)):
            return {}
        coded = [c.name for c in used if is_count(c) and _has_few_codes(c)]
        if len(numbers) >= max(WIDE_FROM, 10 * len(coded)):  # such as a grade among metabolites
            labels += coded
        return dict.fromkeys(labels, SuggestedRole.of("describe", Cause.ANNOTATION))

    def preparation(self, used: Sequence[Column]) -> tuple[Normalisation, int]:
        """Return the usual normalisation, and how many of the most variable to keep; 0 for all."""
        return "none", 0

    def suspect_rows(self, table: Table, used: Sequence[Column]) -> list[SuspectRows]:
        """Return the rows that are left out unless the analyst keeps them."""
        return [SuspectRows("total", find_totals(table, used))]

    def batch(self, table: Table, accounts: Accounts) -> str:
        """Return the column whose differences are taken out unasked, if they are clear."""
        return ""

    def row_word(self, table: Table, ids: Sequence[str], visits: Visits) -> str:
        """Return what to call the rows, in the plural."""
        found = _WHO.search(" ".join(name_phrase(name) for name in ids))
        word = (found[1] or "customer") if found else "row"
        return "rows" if visits.repeated else f"{word}s"

    def may_be_weight(self, name: str) -> bool:
        """Return whether to offer a described number of this name as a sampling weight."""
        return bool(re.search(r"weight|wg?t|^w$", name.lower()))

    # The rest is asked of every field, whichever the table is taken for.

    exports = Exports()
    examples: tuple[Example, ...] = ()

    def questions(self, used: Sequence[Column], rows: np.ndarray) -> list[Question]:
        """Return what to ask of a table that no field was recognised or chosen for."""
        return []

    def measurand(self, name: str, unit: str = "") -> str:
        """Return one key for all the spellings of a quantity that the field knows, or else ""."""
        return ""

    def unit_in(self, name: str) -> str:
        """Return the unit that a name such as arsenic_ugl holds, or else ""."""
        return ""

    def added_columns(self, options: FieldOptions) -> Collection[str]:
        """Return the names of the columns that `compositions` will add."""
        return ()

    def compositions(self, table: Table, options: FieldOptions) -> list[Composition]:
        """Return the shares that the field's settings add as columns."""
        return []

    def roles_set(self, table: Table, roles: Roles, options: FieldOptions, is_own: bool) -> Roles:
        """Return the changes that the field's settings make to the `roles`."""
        return {}


@dataclass(frozen=True)
class FieldChoice:
    name: str = GENERAL.name
    reason: str = ""  # empty if the user chose it
    is_chosen: bool = False

    @property
    def rules(self) -> Rules:
        return field_named(self.name).rules

    @property
    def notes(self) -> tuple[str, ...]:
        why = f", because {self.reason}" if self.reason else ""
        sentence = f"The table was treated as {field_named(self.name).described_as}{why}."
        return () if self.name == GENERAL.name else (sentence,)


def choose_field(as_read: Table, field: str | None) -> FieldChoice:
    """Return the chosen field, or else the first that recognises the table."""
    if field:
        return FieldChoice(field, is_chosen=True)
    reasons = (FieldChoice(known.name, known.rules.recognise(as_read)) for known in FIELDS)
    return next((choice for choice in reasons if choice.reason), FieldChoice())
