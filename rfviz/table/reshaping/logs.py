"""Recognising a log of transactions, and planning what to say of each customer in it."""

import re

import numpy as np
import pandas as pd

from rfviz.table.meanings.account import Accounts, because, meaning
from rfviz.table.meanings.accounts import general_accounts
from rfviz.table.reading.names import name_phrase
from rfviz.table.reasons import Cause
from rfviz.table.table import Column, RollUp, Table

_CUSTOMER = re.compile(r"\b(cust(omer)?|client|buyer|shopper|member|user|household|donor|kunde)")
_ORDER = re.compile(r"order|invoice|transaction|receipt|basket")
_QUANTITY = re.compile(r"\b(quantity|qty|units)\b")
_PRICE = re.compile(r"price")
_SIDE_AMOUNT = re.compile(rf"{_QUANTITY.pattern}|profit|cost|tax|discount|ship|freight")
_NAMING_SEVERAL = (Cause.SHARED_ID, Cause.MANY_LEVELS, Cause.PLACE)
_FEWEST_CUSTOMERS = 20
_FEWEST_LINES = 1.3  # for each customer, on average
_AGREEING = 0.95  # of the lines that follow another of their customer or order
_MOST_LEVELS = 30  # of a category whose shares are given
_LINES_FOR_SHARES = 4  # with fewer, a typical customer's shares are only 0% or 100%
_MOST_SHARES = 8
_MOST_CATEGORIES = 3


def codes_of(column: Column) -> np.ndarray:
    return pd.factorize(column.values, sort=True)[0]


def is_fixed_by(column: Column, groups: np.ndarray) -> bool:
    """Return whether the rows of each group have one value, but for a few slips."""
    known = (groups >= 0) & ~np.isnan(column.values)
    values, groups = column.values[known], groups[known]
    last = np.empty(groups.max(initial=0) + 1)
    last[groups] = values
    n_further = len(values) - np.count_nonzero(np.bincount(groups))
    return bool((values != last[groups]).sum() <= (1 - _AGREEING) * n_further)


def _recurs(column: Column) -> bool:
    if column.kind == "date" or not (column.levels or column.may_be_whole) or column.ordered:
        return False
    n_distinct = len(column.levels) or len(pd.unique(column.values))
    return _FEWEST_CUSTOMERS <= n_distinct <= (~column.missing).sum() / _FEWEST_LINES


def recurring_ids(table: Table, accounts: Accounts) -> list[Column]:
    """Return the columns that name something with several rows, the likeliest customer first."""
    names = [n for n, a in accounts.items() if a.cause in _NAMING_SEVERAL]
    ids = [table[name] for name in names if _recurs(table[name])]
    dates = [column for column in table.columns if column.kind == "date"]
    ids = [c for c in ids if not any(is_fixed_by(date, codes_of(c)) for date in dates[:1])]
    named = [column for column in ids if _CUSTOMER.search(name_phrase(column.name))]
    identifiers = [column for column in ids if accounts[column.name].meaning == "identifier"]
    return list(dict.fromkeys([*named, *(identifiers or ids)]))


def may_own_rows(column: Column, accounts: Accounts) -> bool:
    """Return whether a recurring value may be what the rows are of, and not just their trait."""
    own = accounts[column.name].meaning
    is_dated = bool(meaning(accounts, "date"))
    sizes = np.bincount(codes_of(column) + 1)[1:]
    if is_dated and (sizes == sizes.max()).mean() > 0.5:  # as countries by year are
        return True
    others = [
        name for name in because(accounts, Cause.ALL_DIFFERENT) if not _ORDER.search(name.lower())
    ]
    is_coded = all(re.search(r"\d", level) for level in column.levels[:50])
    is_likely = own == "identifier" or (own == "category" and is_dated and is_coded)
    return bool(_CUSTOMER.search(name_phrase(column.name))) or (is_likely and not others)


def plain_customers(table: Table) -> str:
    """Return the column of customers, if each has dated lines with an amount or an order."""
    named = [c for c in table.columns[:200] if _CUSTOMER.search(name_phrase(c.name)) and _recurs(c)]
    if not named or not any(column.kind == "date" for column in table.columns):
        return ""
    accounts = general_accounts(table, {})
    customers = next((c for c in recurring_ids(table, accounts) if c in named), None)
    recipe = customers and plan(table, customers, accounts)
    return recipe.by if recipe and recipe.date and (recipe.totals or recipe.order) else ""


def plan(table: Table, by: Column, accounts: Accounts | None = None) -> RollUp:
    """Return how to sum up the lines: by what each column is, and whether it varies among them."""
    accounts = accounts or general_accounts(table, {})
    customers = codes_of(by)
    others = [c for c in table.columns if c is not by and not c.missing.all()]
    constants = [c for c in others if is_fixed_by(c, customers)]
    varying = [c for c in others if c not in constants]
    words = {column.name: name_phrase(column.name) for column in varying}
    date = next((column for column in varying if column.kind == "date"), None)
    order = _order(varying, by, accounts)
    quantities = meaning(accounts, "measurement", "count", "amount", "rate", "scale")
    numbers = [c for c in varying if c.name in quantities and c.kind == "number" and c is not order]
    totals = [c for c in numbers if _adds_up(c, words[c.name], accounts)]
    if not (totals or any(map(_QUANTITY.search, words.values()))):  # each line is then one item
        totals = [column for column in numbers if _PRICE.search(words[column.name])][:1]
    is_purchases = _CUSTOMER.search(name_phrase(by.name)) or (date and len(numbers) == 1)
    if not totals and is_purchases:  # amounts have a long upper tail
        totals = [c for c in numbers if np.nanmean(c.values) > 1.1 * np.nanmedian(c.values) > 1]
        totals.sort(key=lambda column: column.may_be_whole)
    totals.sort(key=lambda column: bool(_SIDE_AMOUNT.search(words[column.name])))
    factors = [
        next((c.name for c in numbers if p.search(words[c.name])), "") for p in (_QUANTITY, _PRICE)
    ]
    has_spend = totals and not _SIDE_AMOUNT.search(words[totals[0].name])
    orders = codes_of(order) if order else np.arange(table.n_rows)
    has_baskets = orders.max() + 1 < table.n_rows / _FEWEST_LINES
    categories = [c for c in varying if accounts[c.name].meaning in ("category", "yes or no")]
    categories = [c for c in categories if 1 < len(c.levels) <= _MOST_LEVELS]
    # What was bought differs within an order; how it was paid or shipped does not.
    categories.sort(
        key=lambda c: (
            has_baskets and is_fixed_by(c, orders),
            "categ" not in words[c.name],
            len(c.levels) > _MOST_SHARES,
        )
    )
    return RollUp(
        by.name,
        date.name if date else "",
        order.name if order else "",
        priced=tuple(factors) if all(factors) and not has_spend else (),
        totals=tuple(column.name for column in totals),
        per_order=tuple(
            c.name
            for c in totals
            if has_baskets and is_fixed_by(c, orders) and not _QUANTITY.search(words[c.name])
        ),
        means=tuple(column.name for column in numbers if column not in totals),
        constants=tuple(column.name for column in constants),
        shares={column.name: _commonest(column) for column in categories[:_MOST_CATEGORIES]},
        uses_shares=bool(np.median(np.bincount(customers + 1)[1:]) >= _LINES_FOR_SHARES),
        last_day=float(np.floor(np.nanmax(date.values))) if date else 0.0,
    )


def _adds_up(column: Column, words: str, accounts: Accounts) -> bool:
    is_amount = accounts[column.name].meaning == "amount" or _QUANTITY.search(words)
    return bool(is_amount or "total" in words) and not re.search(r"balance|\bunit\b", words)


def _order(varying: list[Column], by: Column, accounts: Accounts) -> Column | None:
    """Return the column that names the orders: each is of one customer."""
    found = {}
    for column in varying:
        account = accounts[column.name]
        if account.meaning not in ("date", "amount", "rate") and (
            column.levels or column.may_be_whole
        ):
            orders = codes_of(column)
            has_lines = orders.max() + 1 < (orders >= 0).sum() / _FEWEST_LINES
            is_named = _ORDER.search(column.name.lower())
            if (has_lines or is_named) and (orders >= 0).mean() > 0.9 and is_fixed_by(by, orders):
                found[column] = orders.max()
    return min(found, key=found.__getitem__, default=None)


def _commonest(column: Column) -> tuple[str, ...]:
    """Return the levels whose shares are given. Of two, the rarer says it all."""
    counts = np.bincount(column.observed.astype(int), minlength=len(column.levels))
    order = np.argsort(-counts, kind="stable")
    return tuple(column.levels[i] for i in (order[1:] if len(order) == 2 else order[:_MOST_SHARES]))
