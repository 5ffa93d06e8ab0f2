"""The general suggestions for roles and adjustments, with what the field knows on top."""

from collections.abc import Sequence

from rfviz.fields import FIELDS
from rfviz.table.options import Derived, Normalisation
from rfviz.table.preparation.adjusting import Adjustment, fit_division, with_levelling
from rfviz.table.reasons import Cause, Reason
from rfviz.table.roles import SuggestedRole, suggest_roles
from rfviz.table.rules import FieldOptions, Roles, Rules
from rfviz.table.selection import Selection
from rfviz.table.table import Table
from rfviz.table.visits import Visits


def roles_in(
    rules: Rules, table: Table, visits: Visits, coordinates: Sequence[str], options: FieldOptions
) -> Roles:
    """Return a suggested role for every column."""
    roles = suggest_roles(table)
    for name in coordinates:
        roles[table[name].name] = SuggestedRole("describe", Reason(Cause.COORDINATE))
    for name, cause in ((visits.site, Cause.SITE), (visits.date, Cause.DATE)):
        if name and roles[name].reason.cause in (Cause.ORDINARY, Cause.MANY_LEVELS, Cause.NESTED):
            roles[name] = SuggestedRole("describe", Reason(cause))
    used = [c for c in table.columns if roles[c.name].role == "use" and c.part != "derived"]
    roles |= rules.roles(used)
    for field in reversed(FIELDS):  # so that the first has the last word
        roles |= field.rules.roles_set(table, roles, options, field.rules is rules)
    return roles


def adjustment_in(
    rules: Rules,
    table: Table,
    suggested: Roles,
    selection: Selection,
    visits: Visits,
    normalise: Normalisation | None,
    level_by: str | None,
    derived: Sequence[Derived],
) -> Adjustment:
    """Fit the normalising and levelling that were asked for, or that the field does unasked."""
    used = [table[name] for name in selection.named("use")]
    ratios = {new.name for new in derived if new.operation == "ratio"}
    amounts = [column for column in used if column.name not in ratios]  # a ratio has no dilution
    division = fit_division(amounts, selection.rows, normalise, of_one_kind=rules.of_one_kind)
    asked = level_by is not None
    if not (by := level_by if asked else rules.batch(table, suggested)):
        return division
    is_site = by == visits.site
    return with_levelling(division, table, used, selection.rows, by, asked=asked, is_site=is_site)
