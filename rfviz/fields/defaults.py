"""The general suggestions, with what the field knows on top."""

from collections.abc import Mapping, Sequence

from rfviz.analysis.settings import RowKind, Settings
from rfviz.errors import InputError
from rfviz.fields.general import General
from rfviz.fields.omics import rules as omics
from rfviz.fields.water.ions import SHARES
from rfviz.table.odd_rows import OddRows, of_kind
from rfviz.table.options import Role
from rfviz.table.preparation.adjusting import Adjustment, fit_division, with_levelling
from rfviz.table.reasons import Cause, Reason
from rfviz.table.roles import SuggestedRole, suggest_roles
from rfviz.table.selection import Selection
from rfviz.table.table import Table
from rfviz.table.visits import Visits


def roles_in(
    field: General, table: Table, visits: Visits, settings: Settings
) -> dict[str, SuggestedRole]:
    roles, max_qc_variation = suggest_roles(table), settings.max_qc_variation
    for name in settings.coordinates or ():
        roles[table[name].name] = SuggestedRole("describe", Reason(Cause.COORDINATE))
    for name, cause in ((visits.site, Cause.SITE), (visits.date, Cause.DATE)):
        if name and roles[name].reason.cause in (Cause.ORDINARY, Cause.MANY_LEVELS, Cause.NESTED):
            roles[name] = SuggestedRole("describe", Reason(cause))
    roles |= field.roles(
        [c for c in table.columns if roles[c.name].role == "use" and c.part != "derived"]
    )
    if max_qc_variation and not len(omics.pooled_rows(table)):
        raise InputError(
            "The variation among QC samples cannot be judged: that takes at least three rows with "
            "“QC” or “pool” in their name or type."
        )
    if max_qc_variation or (max_qc_variation is None and field.of_one_kind):
        used = [column for column in table.columns if roles[column.name].role == "use"]
        roles |= omics.unsteady(table, used, max_qc_variation)
    if settings.ion_shares:
        amounts = [
            name for name, role in roles.items() if role.role == "use" and name not in SHARES
        ]
        roles |= dict.fromkeys(amounts, SuggestedRole("describe", Reason(Cause.NOT_A_SHARE)))
    return roles


def odd_rows_in(
    field: General,
    table: Table,
    suggested: Mapping[str, SuggestedRole],
    chosen: Mapping[str, Role],
    dropped: Sequence[RowKind],
) -> tuple[list[OddRows], list[OddRows]]:
    """Those that the field would leave out, and those of the kinds that the user has `dropped`."""
    used = [c for c in table.columns if chosen.get(c.name, suggested[c.name].role) == "use"]
    return field.odd_rows(table, used), [of_kind(kind, used, table.n_rows) for kind in dropped]


def adjustment_in(
    field: General,
    table: Table,
    suggested: Mapping[str, SuggestedRole],
    selection: Selection,
    visits: Visits,
    settings: Settings,
) -> Adjustment:
    used, rows = [table[name] for name in selection.named("use")], selection.rows
    ratios = {recipe.name for recipe in settings.derived if recipe.operation == "ratio"}
    amounts = [column for column in used if column.name not in ratios]  # a ratio has no dilution
    adjustment = fit_division(amounts, rows, settings.normalise, of_one_kind=field.of_one_kind)
    asked = settings.level_by is not None
    if by := settings.level_by if asked else field.batch(table, suggested):
        return with_levelling(
            adjustment, table, used, rows, by, asked=asked, is_site=by == visits.site
        )
    return adjustment
