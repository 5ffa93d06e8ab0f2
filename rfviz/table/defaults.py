"""The general suggestions for roles and adjustments, with what the field knows on top."""

from collections.abc import Sequence
from dataclasses import replace

from rfviz.errors import InputError
from rfviz.fields import FIELDS
from rfviz.table.options import Derived, Normalisation
from rfviz.table.preparation.adjusting import Adjustment
from rfviz.table.preparation.batch_correction import batch_column, fit_batch_correction
from rfviz.table.preparation.quotient import Quotient, fit_quotient
from rfviz.table.reasons import Cause, Reason
from rfviz.table.roles import SuggestedRole, suggest_roles
from rfviz.table.rules import FieldChoice, FieldOptions, Roles
from rfviz.table.selection import Selection
from rfviz.table.table import Table
from rfviz.table.visits import Visits

_CLEAR_BATCHES = 0.2  # of the columns differ between them, where chance would give 0.001


def roles_in(
    table: Table,
    field: FieldChoice,
    visits: Visits,
    coordinates: tuple[str, ...] | None,
    field_options: FieldOptions,
) -> Roles:
    """Return a suggested role for every column."""
    roles = suggest_roles(table)
    for name in coordinates or ():
        roles[table[name].name] = SuggestedRole("describe", Reason(Cause.COORDINATE))
    for name, cause in ((visits.site, Cause.SITE), (visits.date, Cause.DATE)):
        if name and roles[name].reason.cause in (Cause.ORDINARY, Cause.MANY_LEVELS, Cause.NESTED):
            roles[name] = SuggestedRole("describe", Reason(cause))
    used = [c for c in table.columns if roles[c.name].role == "use" and c.part != "derived"]
    roles |= field.rules.roles(used)
    for known in reversed(FIELDS):  # so that the first has the last word
        roles |= known.rules.roles_set(table, roles, field_options, known.rules is field.rules)
    return roles


def adjustment_in(
    table: Table,
    field: FieldChoice,
    suggested_roles: Roles,
    selection: Selection,
    visits: Visits,
    normalise: Normalisation | None,
    level_by: str | None,
    derived: Sequence[Derived],
) -> Adjustment:
    """Fit the normalising and levelling that were asked for, or that the field does unasked."""
    rules = field.rules
    rows = selection.rows
    used = [table[name] for name in selection.named("use")]
    ratios = {new.name for new in derived if new.operation == "ratio"}
    amounts = [column for column in used if column.name not in ratios]  # a ratio has no dilution
    division = Quotient()
    # Unasked only for measurements of one kind: elsewhere the level is often the finding.
    if normalise == "quotient" or (normalise is None and rules.of_one_kind):
        division = fit_quotient(amounts, rows, asked=bool(normalise), of_one_kind=rules.of_one_kind)
    adjustment = Adjustment(division, divided_unasked=bool(division.columns) and not normalise)

    asked = level_by is not None
    if not (by := level_by if asked else rules.batch(table, suggested_roles)):
        return adjustment
    numbers = {c.name: c for c in used if c.kind == "number" and c.name != by}
    batches = batch_column(table, by)
    if numbers and not batches.missing[rows].all():
        divided = list(adjustment.applied(numbers, None).values())
        levelling, differing = fit_batch_correction(
            batches, divided, rows, is_site=by == visits.site
        )
        if asked or differing >= _CLEAR_BATCHES:
            return replace(adjustment, levelling=levelling, levelled_unasked=not asked)
    elif asked:
        raise InputError(f"Levelling by “{by}” needs values in it, and numbers in use.")
    return adjustment
