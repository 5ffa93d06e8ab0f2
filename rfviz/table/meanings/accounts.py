"""The one account of each column: the analyst's, or else the field's, or else the general one."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

import numpy as np

from rfviz.core.statistics import eta_squared, normal_scores, standardised
from rfviz.errors import InputError
from rfviz.table.meanings import filing, quantities
from rfviz.table.meanings.account import CHOSEN, Account, Accounts, meaning
from rfviz.table.meanings.batteries import find_batteries
from rfviz.table.meanings.survival import Survival
from rfviz.table.options import Meaning
from rfviz.table.reading.names import name_phrase
from rfviz.table.reasons import Cause
from rfviz.table.table import Column, Table

_BY_PART = {
    "list": Account("text", "a list of options", Cause.LIST),
    "option": Account("yes or no", "one option of a list"),
    "measurement": Account("measurement", "a row of the file's matrix"),
}
_YES_OR_NO = ({"yes", "no"}, {"0", "1"}, {"true", "false"}, {"y", "n"})
_FEWEST_IDS = 200
_GIVES_AWAY = 0.3  # of a column's variance, on the scale of its ranks
_LONGEST_NAME = 8  # words; in a question, "code" or "date" may be about anything
_OF_NUMBERS = ("measurement", "count", "amount", "rate", "weight")


def account_for(
    table: Table,
    claimed: Accounts,
    survivals: tuple[Survival, ...] = (),
    *,
    meanings: Mapping[str, Meaning],
    coordinates: tuple[str, ...] | None = None,
) -> Accounts:
    """Return every column's account. The field has `claimed` those that it knows."""
    known = {c.name: _BY_PART[c.part] for c in table.columns if c.part in _BY_PART} | claimed
    for pair in survivals:
        known[pair.time] = Account("outcome", f"the time to {pair.event}", Cause.SURVIVAL)
        known[pair.event] = Account("outcome", f"the event after {pair.time}", Cause.SURVIVAL)
    for name in coordinates or ():
        known[table[name].name] = Account("place", CHOSEN, Cause.COORDINATE)
    accounts = general_accounts(table, known)
    for name, chosen in meanings.items():
        if chosen in _OF_NUMBERS and table[name].kind != "number":
            raise InputError(f"“{name}” cannot be a {chosen}, since it is not read as numbers.")
        own = accounts[table[name].name]
        own = own if own.meaning == chosen else Account(chosen, "")
        accounts[name] = replace(own, evidence=CHOSEN, rival=None)
    return accounts


def general_accounts(table: Table, known: Accounts) -> Accounts:
    """Return the `known` accounts, and one for every other column. Values count before names."""
    rest = [column for column in table.columns if column.name not in known]
    batteries = find_batteries(rest)
    coordinates = filing.coordinates(rest)
    ordinary = quantities.like_their_neighbours(rest)
    accounts = dict(known)
    for column in rest:
        name = column.name
        words = name_phrase(name)
        own = batteries.get(name) or quantities.by_values(column, words)
        accounts[name] = own
        if column.part in ("derived", "summary") or column.missing.all():
            continue
        words = words if words.count(" ") < _LONGEST_NAME else ""
        named = coordinates.get(name) or filing.by_name(column, words)
        possible = None if name in ordinary else filing.possibly(column, words, own)
        if name in batteries:  # two answers are too few to show that it is like the others
            is_either = named and named.meaning == "outcome" and own.meaning == "yes or no"
            named, possible = None, named if is_either else None
        is_first = column is table.columns[0]
        sure = filing.by_values(column, words, is_first=is_first)
        if sure and sure.meaning == "identifier" and name in batteries and not is_first:
            sure = None
        doubtful = possible and replace(possible, rival=own.meaning)
        accounts[name] = sure or named or filing.by_levels(column) or doubtful or own
    accounts = {name: accounts[name] for name in table.by_name}
    if table.columns and not known:
        accounts |= _first_as_id(table.columns[0], accounts)
    accounts |= _made_from_an_outcome(rest, table, accounts)
    return accounts | _last_as_outcome(table.columns[-1], accounts) if rest else accounts


def _first_as_id(first: Column, accounts: Accounts) -> Accounts:
    """Take whole numbers that open dated rows for IDs, if each recurs and none is common."""
    if accounts[first.name].meaning not in ("measurement", "count") or not first.may_be_whole:
        return {}
    sizes = np.unique(first.observed, return_counts=True)[1]
    is_spread = len(sizes) > _FEWEST_IDS and sizes.mean() > 1.3 and sizes.max() < sizes.sum() / 100
    # The values of a measurement recur about as often as their neighbours do.
    is_uneven = is_spread and np.mean(np.diff(sizes) ** 2) > 2.5 * sizes.mean()
    if is_uneven and meaning(accounts, "date") and not meaning(accounts, "identifier"):
        return {first.name: Account("identifier", "recurs as an ID does", Cause.SHARED_ID)}
    return {}


def _made_from_an_outcome(columns: Sequence[Column], table: Table, accounts: Accounts) -> Accounts:
    """Find numbers that are named after an outcome and all but give it away, as a score does."""
    found = {}
    for name in meaning(accounts, "outcome"):
        stem = f" {name_phrase(name).removesuffix(' flag').removesuffix(' label')} "
        labels = np.unique(np.nan_to_num(table[name].values, nan=-1), return_inverse=True)[1]
        for column in columns:
            is_free = column.kind == "number" and accounts[column.name].meaning != "outcome"
            if (
                is_free
                and labels.max() < filing.FEW_LEVELS
                and stem in f" {name_phrase(column.name)} "
            ):
                ranks = standardised(normal_scores(column.values[:, None]))
                if eta_squared(ranks, labels)[0] > _GIVES_AWAY:
                    found[column.name] = Account("outcome", f"follows {name}", Cause.LEAK)
    return found


def _last_as_outcome(last: Column, accounts: Accounts) -> Accounts:
    """Doubt a lone yes or no in the last column of named rows, where an outcome usually stands."""
    own = accounts[last.name]
    is_flag = {level.lower() for level in last.levels} in _YES_OR_NO
    is_lone = own.meaning == "yes or no" and not (own.battery or last.part)
    if is_flag and is_lone and meaning(accounts, "identifier") and not meaning(accounts, "outcome"):
        return {last.name: Account("outcome", "the last column", Cause.MAYBE_OUTCOME, own.meaning)}
    return {}
