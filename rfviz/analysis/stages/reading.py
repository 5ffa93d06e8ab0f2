"""From the file to the rows and columns in use."""

from dataclasses import replace

import numpy as np

from rfviz.analysis.staging import Inputs, stage
from rfviz.core import progress
from rfviz.errors import InputError
from rfviz.fields import FieldChoice, choose_field, defaults
from rfviz.fields.water.ions import Ion, find_ions
from rfviz.table.features import Features, encode
from rfviz.table.labels import Labels
from rfviz.table.preparation.adjusting import Adjustment
from rfviz.table.preparation.cleaning import cleaned
from rfviz.table.preparation.codes import Codes, find_codes
from rfviz.table.reading import read
from rfviz.table.roles import SuggestedRole
from rfviz.table.selection import InUse, Selection, names_of_rows, select
from rfviz.table.skips import Skip, find_skips
from rfviz.table.sums import Sum, completed, find_sums
from rfviz.table.table import Column, Table
from rfviz.table.visits import Visits, find_visits
from rfviz.text import Noun


@stage("read")
def as_read(given: Inputs) -> Table:
    progress.report("Reading the file")
    return given.data if isinstance(given.data, Table) else read(given.data, given.settings.read)


@stage(as_read, "field")
def field(given: Inputs) -> FieldChoice:
    return choose_field(given[as_read], given.settings.field)


@stage(as_read, field, "keep_codes")
def codes(given: Inputs) -> Codes:
    if given.settings.keep_codes:
        return {}
    return find_codes(given[as_read], has_floors=given[field].knowledge.of_one_kind)


@stage(as_read, "ion_shares")
def shared_ions(given: Inputs) -> dict[str, Ion]:
    """The ions whose shares are clustered on, if they are."""
    if not given.settings.ion_shares:
        return {}
    if ions := find_ions(given[as_read].columns):
        return ions
    raise InputError("The ions' shares need Ca, Mg, Na, Cl, SO4, and HCO3 or alkalinity.")


@stage(as_read, field, codes, shared_ions, "derived")
def table(given: Inputs) -> Table:
    """With the values that the file gives, and any derived columns."""
    has_ticks = given[field].name == "survey"
    return cleaned(
        given[as_read],
        given[codes],
        given.settings.derived,
        given[shared_ions],
        has_ticks=has_ticks,
    )


@stage(table)
def sums(given: Inputs) -> tuple[Sum, ...]:
    return find_sums(given[table].columns)


@stage(table, sums)
def computed(given: Inputs) -> Table:
    """With the missing values that a total and its parts fix."""
    columns = completed(given[table].by_name, given[sums])
    return replace(given[table], columns=tuple(columns.values()))


@stage(table, "labels")
def labels(given: Inputs) -> Labels:
    for name in given.settings.labels:
        given[table][name]  # raises, listing the columns there are
    return Labels(given[table], given.settings.labels)


@stage(table, field, "site", "date", by_result=True)
def visits(given: Inputs) -> Visits:
    site, date = given.settings.site, given.settings.date
    return find_visits(given[table], site, date, of_water=given[field].name == "water")


@stage(table, field, visits, "max_qc_variation", "ion_shares", "coordinates")
def suggested_roles(given: Inputs) -> dict[str, SuggestedRole]:
    return defaults.roles_in(given[field].knowledge, given[table], given[visits], given.settings)


@stage(computed, field, suggested_roles)
def skips(given: Inputs) -> dict[str, Skip]:
    if not given[field].knowledge.has_follow_ups:
        return {}
    roles, columns = given[suggested_roles], given[computed].columns
    return find_skips(columns, [c for c in columns if roles[c.name].reason.may_be_an_answer])


@stage(
    computed,
    field,
    suggested_roles,
    skips,
    "roles",
    "keep_only",
    "leave_out",
    "keep_sparse_rows",
    "keep_qc_rows",
    "drop_rows",
)
def selection(given: Inputs) -> Selection:
    settings, suggested = given.settings, given[suggested_roles]
    by_field, by_choice = defaults.odd_rows_in(
        given[field].knowledge, given[computed], suggested, settings.roles, settings.drop_rows
    )
    return select(
        given[computed],
        suggested,
        skips=given[skips],
        roles=settings.roles,
        keep_only=settings.keep_only,
        leave_out=settings.leave_out,
        keep_sparse_rows=settings.keep_sparse_rows,
        odd=by_choice if settings.keep_qc_rows else by_field + by_choice,
        odd_kept=by_field if settings.keep_qc_rows else [],
    )


@stage(table, field, selection, visits, "row_word")
def noun(given: Inputs) -> Noun:
    ids, own = given[selection].named("id"), given.settings.row_word.strip()
    return Noun(own or given[field].knowledge.row_word(given[table], ids, given[visits]))


@stage(table, field, suggested_roles, selection, visits, "normalise", "level_by", "derived")
def adjustment(given: Inputs) -> Adjustment:
    return defaults.adjustment_in(
        given[field].knowledge,
        given[table],
        given[suggested_roles],
        given[selection],
        given[visits],
        given.settings,
    )


@stage(computed, adjustment)
def prepared(given: Inputs) -> Table:
    """With the values that are clustered on and shown in profiles."""
    return given[adjustment].applied_to(given[computed])


@stage(prepared, selection, by_result=True)
def in_use(given: Inputs) -> InUse:
    return InUse.of(given[prepared], given[selection])


@stage(table, visits, by_result=True)
def repeated_site(given: Inputs) -> Column | None:
    return given[table][given[visits].site] if given[visits].repeated else None


@stage(table, selection, visits)
def row_names(given: Inputs) -> np.ndarray:
    visit = filter(None, [given[visits].site, given[visits].date] if given[visits].repeated else [])
    ids = [n for n in given[selection].named("id") if not given[selection].reasons[n].is_a_count]
    names = ids or list(visit) or given[selection].named("id")
    return names_of_rows(given[table], names, given[selection].rows)


@stage(in_use, "common_limits")
def features(given: Inputs) -> Features:
    used = given[in_use]
    return encode(used.columns, used.rows, common_limits=given.settings.common_limits)
