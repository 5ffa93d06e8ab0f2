"""From the file to the rows and columns in use."""

from collections.abc import Mapping
from dataclasses import replace

import numpy as np

from rfviz.analysis.settings import Derived, FieldName, Normalisation, RowKind, Settings
from rfviz.analysis.staging import stage, stage_by_result
from rfviz.core import progress
from rfviz.errors import InputError
from rfviz.fields import FieldChoice, choose_field, defaults
from rfviz.fields.water.ions import Ion, find_ions
from rfviz.table.features import Features, encode
from rfviz.table.labels import Labels
from rfviz.table.options import ReadOptions, Role
from rfviz.table.preparation.adjusting import Adjustment
from rfviz.table.preparation.cleaning import cleaned
from rfviz.table.preparation.codes import Codes, find_codes
from rfviz.table.reading import reader
from rfviz.table.roles import SuggestedRole
from rfviz.table.selection import InUse, Selection, names_of_rows, select
from rfviz.table.skips import Skip, find_skips
from rfviz.table.sums import Sum, completed, find_sums
from rfviz.table.table import Column, Source, Table
from rfviz.table.visits import Visits, find_visits
from rfviz.text import Noun


@stage
def as_read(*, data: Source | Table, read: ReadOptions) -> Table:
    progress.report("Reading the file")
    return data if isinstance(data, Table) else reader.read(data, read)


@stage
def field(as_read: Table, *, field: FieldName | None) -> FieldChoice:
    return choose_field(as_read, field)


@stage
def codes(as_read: Table, field: FieldChoice, *, keep_codes: bool) -> Codes:
    if keep_codes:
        return {}
    return find_codes(as_read, has_floors=field.knowledge.of_one_kind)


@stage
def shared_ions(as_read: Table, *, ion_shares: bool) -> dict[str, Ion]:
    """The ions whose shares are clustered on, if they are."""
    if not ion_shares:
        return {}
    if ions := find_ions(as_read.columns):
        return ions
    raise InputError("The ions' shares need Ca, Mg, Na, Cl, SO4, and HCO3 or alkalinity.")


@stage
def table(
    as_read: Table,
    field: FieldChoice,
    codes: Codes,
    shared_ions: dict[str, Ion],
    *,
    derived: tuple[Derived, ...],
) -> Table:
    """Return the table with its codes read as missing, and any derived columns added."""
    has_ticks = field.name == "survey"
    return cleaned(
        as_read,
        codes,
        derived,
        shared_ions,
        has_ticks=has_ticks,
    )


@stage
def sums(table: Table) -> tuple[Sum, ...]:
    return find_sums(table.columns)


@stage
def computed(table: Table, sums: tuple[Sum, ...]) -> Table:
    """Return the table with the missing values that a total and its parts fix."""
    columns = completed(table.by_name, sums)
    return replace(table, columns=tuple(columns.values()))


@stage
def labels(table: Table, *, labels: Mapping[str, str]) -> Labels:
    for name in labels:
        table[name]  # raises, listing the columns there are
    return Labels(table, labels)


@stage_by_result
def visits(table: Table, field: FieldChoice, *, site: str | None, date: str | None) -> Visits:
    return find_visits(table, site, date, of_water=field.name == "water")


@stage
def suggested_roles(
    table: Table,
    field: FieldChoice,
    visits: Visits,
    *,
    max_qc_variation: int | None,
    ion_shares: bool,
    coordinates: tuple[str, ...] | None,
) -> dict[str, SuggestedRole]:
    chosen = Settings(
        max_qc_variation=max_qc_variation, ion_shares=ion_shares, coordinates=coordinates
    )
    return defaults.roles_in(field.knowledge, table, visits, chosen)


@stage
def skips(
    computed: Table, field: FieldChoice, suggested_roles: dict[str, SuggestedRole]
) -> dict[str, Skip]:
    if not field.knowledge.has_follow_ups:
        return {}
    answers = [c for c in computed.columns if suggested_roles[c.name].reason.may_be_an_answer]
    return find_skips(computed.columns, answers)


@stage
def selection(
    computed: Table,
    field: FieldChoice,
    suggested_roles: dict[str, SuggestedRole],
    skips: dict[str, Skip],
    *,
    roles: Mapping[str, Role],
    keep_only: Mapping[str, tuple[str, ...]],
    leave_out: Mapping[str, tuple[str, ...]],
    keep_sparse_rows: bool,
    keep_qc_rows: bool,
    drop_rows: tuple[RowKind, ...],
) -> Selection:
    by_field, by_choice = defaults.odd_rows_in(
        field.knowledge, computed, suggested_roles, roles, drop_rows
    )
    return select(
        computed,
        suggested_roles,
        skips=skips,
        roles=roles,
        keep_only=keep_only,
        leave_out=leave_out,
        keep_sparse_rows=keep_sparse_rows,
        odd=by_choice if keep_qc_rows else by_field + by_choice,
        odd_kept=by_field if keep_qc_rows else [],
    )


@stage
def noun(
    table: Table, field: FieldChoice, selection: Selection, visits: Visits, *, row_word: str
) -> Noun:
    return Noun(row_word.strip() or field.knowledge.row_word(table, selection.named("id"), visits))


@stage
def adjustment(
    table: Table,
    field: FieldChoice,
    suggested_roles: dict[str, SuggestedRole],
    selection: Selection,
    visits: Visits,
    *,
    normalise: Normalisation | None,
    level_by: str | None,
    derived: tuple[Derived, ...],
) -> Adjustment:
    return defaults.adjustment_in(
        field.knowledge,
        table,
        suggested_roles,
        selection,
        visits,
        Settings(normalise=normalise, level_by=level_by, derived=derived),
    )


@stage
def prepared(computed: Table, adjustment: Adjustment) -> Table:
    """Return the table with the values that are clustered on and shown in profiles."""
    return adjustment.applied_to(computed)


@stage_by_result
def in_use(prepared: Table, selection: Selection) -> InUse:
    return InUse.of(prepared, selection)


@stage_by_result
def repeated_site(table: Table, visits: Visits) -> Column | None:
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
