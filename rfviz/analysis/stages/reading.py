"""From the file to the rows and columns in use."""

from collections.abc import Mapping
from dataclasses import replace
from itertools import chain

import numpy as np

from rfviz.analysis.staging import stage, stage_by_result
from rfviz.core import progress
from rfviz.fields import FIELDS
from rfviz.table import defaults, loading
from rfviz.table.features import Features, encode
from rfviz.table.labels import Labels
from rfviz.table.meanings.account import Accounts, meaning
from rfviz.table.meanings.accounts import account_for
from rfviz.table.meanings.survival import find_survivals
from rfviz.table.options import ReadOptions
from rfviz.table.preparation.adjusting import Adjustment
from rfviz.table.preparation.codes import Codes, find_codes
from rfviz.table.preparation.fitting import fit_adjustment, narrowed
from rfviz.table.preparation.shares import Composition
from rfviz.table.preparation.steps import cleaned
from rfviz.table.questions.asking import open_questions
from rfviz.table.replicates import stems, with_replicates
from rfviz.table.rules import FieldChoice, FieldOptions, Roles, choose_field
from rfviz.table.selection import InUse, Selection, names_of_rows, select
from rfviz.table.source import Source
from rfviz.table.sums import Sum, completed, find_sums
from rfviz.table.table import Column, Table
from rfviz.table.unfillable import Skip, find_skips
from rfviz.table.visits import Visits, find_visits
from rfviz.text import Noun


@stage
def as_read(*, data: Source | Table, read: ReadOptions) -> Table:
    progress.report("Reading the file")
    return data if isinstance(data, Table) else loading.read(data, read)


field = stage(choose_field, "field")  # the kind of study


@stage
def claimed(as_read: Table, field: FieldChoice) -> Accounts:
    """Return the accounts of the columns that the field knows."""
    return field.rules.accounts(as_read)


@stage
def codes(as_read: Table, field: FieldChoice, claimed: Accounts, *, keep_codes: bool) -> Codes:
    counts = set(meaning(claimed, "count"))
    return {} if keep_codes else find_codes(as_read, counts, has_floors=field.rules.of_one_kind)


@stage
def compositions(as_read: Table, *, field_options: FieldOptions) -> tuple[Composition, ...]:
    """Return the shares that the fields' settings add as columns."""
    return tuple(chain(*(known.rules.compositions(as_read, field_options) for known in FIELDS)))


table = stage(cleaned, "table")  # with its codes read as missing, and any derived columns


survivals = stage(find_survivals, "survivals")
accounts = stage(account_for, "accounts")  # what each column is


@stage
def sums(table: Table) -> tuple[Sum, ...]:
    return find_sums(table.columns)


@stage
def computed(table: Table, sums: tuple[Sum, ...]) -> Table:
    """Return the table with the missing values that a total and its parts fix."""
    return replace(table, columns=tuple(completed(table.by_name, sums).values()))


@stage
def labels(table: Table, *, labels: Mapping[str, str]) -> Labels:
    for name in labels:
        table[name]  # raises, listing the columns there are
    return Labels(table, labels)


@stage_by_result
def visits(
    table: Table, field: FieldChoice, *, site: str | None, date: str | None, replicates: str | None
) -> Visits:
    found = find_visits(table, site, date, of_sites=field.rules.compares_sites)
    return with_replicates(found, table, replicates)


suggested_roles = stage(defaults.roles_in, "suggested_roles")


@stage
def skips(computed: Table, field: FieldChoice, suggested_roles: Roles) -> dict[str, Skip]:
    if not field.rules.has_follow_ups:
        return {}
    answers = [c for c in computed.columns if suggested_roles[c.name].reason.may_be_an_answer]
    return find_skips(computed.columns, answers)


candidates = stage(select, "candidates")  # before any features are left out for varying little
adjustment = stage(fit_adjustment, "adjustment")
selection = stage(narrowed, "selection")


@stage
def noun(
    table: Table, field: FieldChoice, selection: Selection, visits: Visits, *, row_word: str
) -> Noun:
    return Noun(row_word.strip() or field.rules.row_word(table, selection.named("id"), visits))


@stage
def prepared(computed: Table, adjustment: Adjustment) -> Table:
    """Return the table with the values that are clustered on and shown in profiles."""
    return adjustment.applied_to(computed)


in_use = stage(InUse.of, "in_use", by_result=True)


@stage_by_result
def site_word(visits: Visits) -> str:
    return visits.word if visits.repeated or visits.replicates else ""


@stage_by_result
def repeated_site(table: Table, visits: Visits) -> Column | None:
    if visits.replicates:
        return stems(table[visits.replicates])
    return table[visits.site] if visits.repeated else None


@stage
def row_names(table: Table, selection: Selection, visits: Visits) -> np.ndarray:
    visit = filter(None, [visits.site, visits.date] if visits.repeated else [])
    ids = [n for n in selection.named("id") if not selection.reasons[n].is_a_count]
    names = ids or list(visit) or selection.named("id")
    return names_of_rows(table, names, selection.rows)


@stage
def features(in_use: InUse, *, common_limits: bool) -> Features:
    return encode(in_use.columns, in_use.rows, common_limits=common_limits)


@stage
def shaping(features: Features, *, guide: str | None) -> Features:
    """Return the columns that shape the clusters: those in use, less any that guides them."""
    return features.without(guide)


questions = stage(open_questions, "questions")


@stage
def site_noun(visits: Visits, noun: Noun) -> Noun:
    """Return the word for what was sampled: the sites if a column names them, or else the rows."""
    return Noun(visits.word) if visits.site else noun
