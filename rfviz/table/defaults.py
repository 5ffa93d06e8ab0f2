"""The general suggestions for roles, with what the field knows on top."""

from rfviz.fields import FIELDS
from rfviz.table.meanings.account import Accounts
from rfviz.table.reasons import Cause
from rfviz.table.roles import SuggestedRole, suggest_roles
from rfviz.table.rules import FieldChoice, FieldOptions, Roles
from rfviz.table.table import Table
from rfviz.table.visits import Visits

_OPEN_TO_VISITS = (Cause.ORDINARY, Cause.MANY_LEVELS, Cause.NESTED, Cause.PLACE)


def roles_in(
    table: Table,
    field: FieldChoice,
    accounts: Accounts,
    visits: Visits,
    field_options: FieldOptions,
) -> Roles:
    """Return a suggested role for every column."""
    roles = suggest_roles(table, accounts)
    for name, cause in ((visits.site, Cause.SITE), (visits.date, Cause.DATE)):
        if name and roles[name].reason.cause in _OPEN_TO_VISITS:
            roles[name] = SuggestedRole.of("describe", cause)
    used = [c for c in table.columns if roles[c.name].role == "use" and c.part != "derived"]
    roles |= {
        n: r for n, r in field.rules.roles(used, accounts).items() if not accounts[n].is_chosen
    }
    for known in reversed(FIELDS):  # so that the first has the last word
        roles |= known.rules.roles_set(table, roles, field_options, known.rules is field.rules)
    return roles
