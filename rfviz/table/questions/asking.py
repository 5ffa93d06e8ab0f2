"""The open questions about a table, the weightiest first."""

from collections.abc import Iterator, Mapping
from itertools import chain, islice

import numpy as np

from rfviz import text
from rfviz.fields import FIELDS, GENERAL
from rfviz.table import replicates as replicate_ids
from rfviz.table.labels import Labels
from rfviz.table.meanings.account import Accounts, meaning
from rfviz.table.meanings.ordering import unordered_batteries
from rfviz.table.meanings.survival import Survival
from rfviz.table.options import Meaning, Normalisation, Role
from rfviz.table.preparation.codes import is_long_tailed
from rfviz.table.questions.on_reading import reading_questions
from rfviz.table.questions.question import Answer, Picture, Question, histogram
from rfviz.table.reasons import Cause
from rfviz.table.reshaping import logs
from rfviz.table.reshaping.logs import codes_of
from rfviz.table.rules import FieldChoice
from rfviz.table.selection import Selection
from rfviz.table.source import Source
from rfviz.table.table import Column, Table
from rfviz.table.visits import Visits

MOST_QUESTIONS = 3  # at a time; the next come when these are answered
_MOST_IDS = 3  # that are offered to make one row for
_SERIAL_OF_EPOCH = 25_569
_AS_A_NOUN: Mapping[Meaning, str] = {"date": "a date", "code": "a code", "outcome": "an outcome"}


def open_questions(
    table: Table,
    field: FieldChoice,
    accounts: Accounts,
    survivals: tuple[Survival, ...],
    visits: Visits,
    selection: Selection,
    labels: Labels,
    *,
    data: Source | Table,
    roles: Mapping[str, Role],
    normalise: Normalisation | None,
    replicates: str | None,
) -> list[Question]:
    """Return the first few questions. A choice of a column's role or meaning answers for it."""
    used = [table[name] for name in selection.named("use")]
    settled = {*roles, *(name for name, account in accounts.items() if account.is_chosen)}
    real = {name for name, account in accounts.items() if account.is_chosen or account.is_feature}
    moot = {*meaning(accounts, "outcome"), *(c.name for c in table.columns if c.part == "paradata")}
    is_general = field.name == GENERAL.name
    asks_fields = is_general and not field.is_chosen and normalise is None
    questions = chain(
        reading_questions(table, data, moot),
        _on_the_rows(table, accounts) if is_general else (),
        chain.from_iterable(
            known.rules.questions(used, selection.rows) for known in FIELDS if asks_fields
        ),
        _on_codes([c for c in used if c.name not in real], accounts, labels),
        _on_orders(used, accounts, labels),
        (_on_survival(s, table) for s in survivals if not s.is_sure and s.time not in settled),
        _on_meanings(
            table, {n: a for n, a in accounts.items() if n not in settled}, selection, labels
        ),
        _on_replicates(table, visits) if replicates is None else (),
    )
    return list(islice(questions, MOST_QUESTIONS))


def _on_the_rows(table: Table, accounts: Accounts) -> Iterator[Question]:
    """Ask whether the rows are what to cluster, where an ID recurs."""
    if (
        table.decided.one_row_per is not None
        or table.decided.pivot
        or table.suggested_pivot
        or table.suggested_transpose
    ):
        return
    if ids := [c for c in logs.recurring_ids(table, accounts) if logs.may_own_rows(c, accounts)]:
        ids = ids[:_MOST_IDS]
        sizes = np.bincount(codes_of(ids[0]) + 1)[1:]
        answers = [Answer(f"One row per {c.name}", reading={"one_row_per": c.name}) for c in ids]
        yield Question(
            f"The {table.n_rows:,} rows have only {len(sizes):,} values of {ids[0].name}. "
            "Is it those that you want to group?",
            f"one {ids[0].name} can be in several clusters",
            [*answers, Answer("No, the rows", reading={"one_row_per": ""})],
            histogram(f"Rows per {ids[0].name}", sizes.astype(float)),
        )


def _on_codes(used: list[Column], accounts: Accounts, labels: Labels) -> Iterator[Question]:
    if coded := [c for c in used if c.suspected_codes and not is_long_tailed(c)]:
        codes = text.listing(dict.fromkeys(chain(*(column.suspected_codes for column in coded))), 4)
        missing = {"column_missing_codes": {c.name: c.suspected_codes for c in coded}}
        where = text.listing(labels.of(column.name for column in coded), 3)
        real = {"meanings": {c.name: accounts[c.name].meaning for c in coded}}
        yield Question(
            f"Is {codes} a code for “missing” in {where}?",
            "it counts as a number",
            [Answer("Missing", reading=missing), Answer("A real value", real)],
            histogram(labels(coded[0].name), coded[0].values),
        )


def _on_orders(used: list[Column], accounts: Accounts, labels: Labels) -> Iterator[Question]:
    for battery in unordered_batteries(used):
        is_slight = (
            len(battery.answers) < 4 and len(battery.items) < 5
        )  # an order would change little
        if is_slight or any(accounts[item.name].is_chosen for item in battery.items):
            continue
        fullest = max(battery.items, key=lambda item: len(item.levels)).name
        order = {"level_orders": {fullest: tuple(battery.answers)}}
        yield Question(
            f"{len(battery.items):,} columns, such as “{labels(fullest)}”, share their answers. "
            "Is this their order?",
            "the answers have no order",
            [
                Answer("Yes, this order", reading=order),
                Answer("They have no order", {"meanings": {fullest: "category"}}),
            ],
            Picture("How often each was given", battery.counts.tolist(), battery.answers),
            "For another order, use “Order a category's levels” below.",
        )


def _on_survival(pair: Survival, table: Table) -> Question:
    return Question(
        f"Is “{pair.time}” a follow-up time, with “{pair.event}” as its event?",
        "both are left out of the clusters",
        [
            Answer("No: cluster on them", {"survival": ()}),
            Answer("Yes", {"survival": (pair.time, pair.event)}),
        ],
        histogram(pair.time, table[pair.time].values),
    )


def _on_meanings(
    table: Table, accounts: Accounts, selection: Selection, labels: Labels
) -> Iterator[Question]:
    for name, account in accounts.items():
        if not account.rival or selection.reasons[name].cause is not account.cause:
            continue
        picture = histogram(labels(name), table[name].values)
        confirmed = Answer(
            _AS_A_NOUN[account.meaning].capitalize(), {"meanings": {name: account.meaning}}
        )
        if account.cause is Cause.IN_DOUBT:
            picture = histogram(f"{name}, read as dates", table[name].values, _as_date)
            confirmed = Answer(confirmed.label, reading={"kinds": {name: "date"}})
        elif levels := table[name].levels:
            picture = Picture(
                labels(name), np.bincount(table[name].observed.astype(int)).tolist(), levels
            )
        answers = [Answer("Cluster on it", {"meanings": {name: account.rival}}), confirmed]
        asks = f"Is “{labels(name)}” {_AS_A_NOUN[account.meaning]}, or something to cluster on?"
        yield Question(asks, "it is left out of the clusters", answers, picture)


def _as_date(serial: float) -> str:
    return str(np.datetime64(int(serial) - _SERIAL_OF_EPOCH, "D"))


def _on_replicates(table: Table, visits: Visits) -> Iterator[Question]:
    if (name := visits.replicates) and not replicate_ids.is_plain(name, table[name]):
        yield Question(
            f"Are rows whose “{name}” differs only at the end replicates of one sample?",
            "each set counts once in the verdict and the tests",
            [
                Answer("No, all are independent", {"replicates": ""}),
                Answer("Yes", {"replicates": name}),
            ],
            Picture(name, words=table[name].levels[:6]),
        )
