"""The open questions about a table, the weightiest first."""

from collections import Counter
from collections.abc import Iterator, Mapping
from itertools import chain, islice

import numpy as np

from rfviz import text
from rfviz.fields import FIELDS, GENERAL
from rfviz.table.labels import Labels
from rfviz.table.meanings.account import Accounts, meaning
from rfviz.table.meanings.batteries import answer_key, answers_of
from rfviz.table.meanings.ordering import unordered_batteries
from rfviz.table.meanings.survival import Survival, event_values
from rfviz.table.options import Meaning, Normalisation, Role
from rfviz.table.preparation.codes import is_long_tailed
from rfviz.table.questions import on_rows
from rfviz.table.questions.on_reading import reading_questions
from rfviz.table.questions.question import Answer, Picture, Question, histogram
from rfviz.table.reasons import Cause
from rfviz.table.rules import FieldChoice
from rfviz.table.selection import Selection
from rfviz.table.source import Source
from rfviz.table.table import Column, Table
from rfviz.table.visits import Visits

MOST_QUESTIONS = 3  # at a time; the next come when these are answered
_MOST_COLUMNS = 200  # that are searched for zeros
_FEWEST_BATTERIES = 3
_SHORT_CODE = 20
_SAME_ROWS = 0.85
_FEWEST_ZEROED = 4  # columns; fewer are often zero together because one follows from another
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
    timed = {pair.time for pair in survivals if pair.is_sure}
    moot = meaning(accounts, "outcome", "identifier")
    series = list(on_rows.on_series(table, accounts, selection.rows, settled))
    is_general = field.name == GENERAL.name
    asks_fields = is_general and not field.is_chosen and normalise is None
    questions = chain(
        reading_questions(table, data, moot),
        (series or on_rows.on_the_rows(table, accounts)) if is_general else (),
        chain.from_iterable(
            known.rules.questions(used, selection.rows) for known in FIELDS if asks_fields
        ),
        _on_codes([c for c in used if c.name not in real], accounts, labels),
        _on_zeros([c for c in used if c.name not in real], accounts, labels),
        _on_non_answers([c for c in used if c.name not in real], accounts),
        _on_orders(used, accounts, labels),
        (_on_survival(s, table) for s in survivals if s.time not in {*settled, *timed}),
        _on_meanings(
            table, {n: a for n, a in accounts.items() if n not in settled}, selection, labels
        ),
        on_rows.on_replicates(table, visits) if replicates is None else (),
    )
    return list(islice(questions, MOST_QUESTIONS))


def _may_have_codes(column: Column) -> bool:
    """Return whether a suspected code is more than a stray -2 in noise, or a rare count."""
    codes = list(map(float, column.suspected_codes))
    is_marked = any(abs(code) >= 9 or (column.values == code).mean() > 0.02 for code in codes)
    return is_marked and not is_long_tailed(column)


def _on_codes(used: list[Column], accounts: Accounts, labels: Labels) -> Iterator[Question]:
    if coded := [c for c in used if _may_have_codes(c)]:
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


def _on_zeros(used: list[Column], accounts: Accounts, labels: Labels) -> Iterator[Question]:
    """Ask about rows that have 0 in several short codes at once, where hardly any others do."""
    coded = [c for c in used if c.kind == "number" and not accounts[c.name].battery]
    coded = [
        c for c in coded[:_MOST_COLUMNS] if c.may_be_whole and 1 < c.observed.max() <= _SHORT_CODE
    ]
    zeros = {c: c.values == 0 for c in coded if accounts[c.name].meaning != "amount"}
    zeros = {c: z for c, z in zeros.items() if c.observed.min() == 0 and 0.02 < z.mean() < 1 / 3}
    for rows in zeros.values():
        alike = [c for c, z in zeros.items() if (z & rows).sum() > _SAME_ROWS * (z | rows).sum()]
        if len(alike) >= _FEWEST_ZEROED:
            where = text.listing(labels.of(column.name for column in alike), 4)
            missing = {"column_missing_codes": {column.name: ("0",) for column in alike}}
            real = {"meanings": {c.name: accounts[c.name].meaning for c in alike}}
            yield Question(
                f"{rows.sum():,} rows have 0 in {where} at once. Does 0 mean “not recorded”?",
                "it counts as a number",
                [Answer("Not recorded", reading=missing), Answer("A real value", real)],
                histogram(labels(alike[0].name), alike[0].values),
            )
            return


def _on_non_answers(used: list[Column], accounts: Accounts) -> Iterator[Question]:
    """Ask about an answer that batteries share although they have no other in common."""
    items = [column for column in used if column.levels and not column.ordered]
    by_battery = {accounts[c.name].battery: c for c in items if accounts[c.name].battery}
    times = Counter(chain(*map(answers_of, by_battery.values())))
    shared = [key for key, n in times.items() if n >= _FEWEST_BATTERIES]
    if len(shared) != 1:
        return
    spelled = tuple({x: None for c in items for x in c.levels if answer_key(x) == shared[0]})
    first = next(column for column in by_battery.values() if shared[0] in answers_of(column))
    real = {
        column.name: accounts[column.name].meaning
        for column in items
        if shared[0] in answers_of(column)
    }
    yield Question(
        f"Is “{spelled[0]}” a way of giving no answer?",
        "it counts as an answer, and may form a cluster",
        [
            Answer("Yes: it is missing", reading={"missing_codes": spelled}),
            Answer("No", {"meanings": real}),
        ],
        Picture(
            first.name,
            np.bincount(first.observed.astype(int), minlength=len(first.levels)).tolist(),
            first.levels,
        ),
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
    both = {"survival": (pair.time, pair.event)}
    answers = [
        Answer(f"Yes: {value} is the event", both | {"event_value": value})
        for value in event_values(table[pair.event])
    ]
    return Question(
        f"Is “{pair.time}” a follow-up time, with its event, such as death, in “{pair.event}”?",
        "both are left out of the clusters",
        [Answer("No: cluster on them", {"survival": ()}), *answers],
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
