"""What each column is good for, which follows from what it is."""

from dataclasses import dataclass

import numpy as np

from rfviz.table.meanings.account import Account, Accounts
from rfviz.table.options import Role
from rfviz.table.reasons import Cause, Reason
from rfviz.table.redundancy import find_bands, find_dummies, find_nested, find_repeats
from rfviz.table.table import BELOW, Column, Table

MOST_MISSING = 0.9
_NAMING = (Cause.ROW_NUMBER, Cause.ALL_DIFFERENT)
_FILING = (Cause.MANY_LEVELS, Cause.CODE, Cause.PLACE)


@dataclass(frozen=True)
class SuggestedRole:
    role: Role
    reason: Reason

    @classmethod
    def of(cls, role: Role, cause: Cause, detail: str = "") -> "SuggestedRole":
        return cls(role, Reason(cause, detail=detail))


def suggest_roles(table: Table, accounts: Accounts) -> dict[str, SuggestedRole]:
    """Return a role for every column, by name."""
    roles = {c.name: _uninformative(c) or _by_account(c, accounts[c.name]) for c in table.columns}
    used = [c for c in table.columns if c.part not in ("option", "derived")]  # those were chosen
    used = [column for column in used if not accounts[column.name].is_feature]
    # A village described for its many levels still makes a hierarchy of its district.
    filed = [column for column in table.columns if roles[column.name].reason.cause in _FILING]
    for find, others in (
        (find_repeats, []),
        (find_nested, filed),
        (find_bands, []),
        (find_dummies, []),
    ):
        used = [column for column in used if roles[column.name].role == "use"]
        for name, reason in find(used + others).items():
            if roles[name].role == "use" and not accounts[name].is_chosen:
                roles[name] = SuggestedRole("describe", reason)
    return roles


def _by_account(column: Column, account: Account) -> SuggestedRole:
    cause = account.cause
    if cause is Cause.SERIAL and len(np.unique(column.observed)) == len(column.observed):
        return SuggestedRole.of("id", cause)
    if cause in _NAMING or cause is Cause.LIST:
        return SuggestedRole.of("ignore" if cause is Cause.LIST else "id", cause)
    if cause is Cause.ORDINARY and column.part == "annotation":
        cause = Cause.ANNOTATION
    return SuggestedRole.of("use" if cause is Cause.ORDINARY else "describe", cause)


def _uninformative(column: Column) -> SuggestedRole | None:
    filled = ~column.missing
    if not filled.any():
        return SuggestedRole.of("ignore", Cause.EMPTY)
    values = column.values[filled]
    censored = column.censored[filled]
    if (censored == BELOW).all():
        return SuggestedRole.of("ignore", Cause.NEVER_DETECTED)
    if (censored == censored[0]).all() and not (values > np.fmin.reduce(values)).any():
        return SuggestedRole.of("ignore", Cause.CONSTANT)
    if filled.mean() < 1 - MOST_MISSING:
        return SuggestedRole("ignore", Reason(Cause.MOSTLY_MISSING, float(column.missing.mean())))
    return None


def field_role(role: Role, detail: str) -> SuggestedRole:
    """Return a role that a field suggests for a reason of its own."""
    return SuggestedRole.of(role, Cause.OF_FIELD, detail)
