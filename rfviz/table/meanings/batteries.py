"""Batteries: items that share their answers, in whatever language."""

from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import chain
from typing import Any

import numpy as np

from rfviz.table.meanings.account import Account, Accounts
from rfviz.table.options import Meaning
from rfviz.table.reading.names import level_key
from rfviz.table.reading.scales import LONGEST_SCALE, on_a_scale
from rfviz.table.table import Column

FEWEST_ITEMS = 3
_SHARED = 0.6  # of two items' answers are common to both; a rare one may go unchosen
_SAME_TOP = 0.6  # of numbered items; counts and codes that stand side by side end anywhere
_LOWEST_CODE = 77
Answers = frozenset[Any]


def answer_key(level: str) -> str:
    """Return one key for an answer however it is spaced; exports lose the breaks between lines."""
    return level_key(level).replace(" ", "")


def answers_of(column: Column) -> Answers:
    """Return a category's few levels, or a numbered scale's points; or else none."""
    if column.kind == "category":
        is_short = len(column.levels) <= LONGEST_SCALE + 1  # with "Don't know"
        return frozenset(map(answer_key, column.levels) if is_short else ())
    if column.unit or not column.may_be_whole or column.censored.any():
        return frozenset()
    points = np.unique(column.observed[:5_000])
    points = np.setdiff1d(points[points < _LOWEST_CODE], list(map(float, column.suspected_codes)))
    return frozenset(points.tolist() if on_a_scale(points) else ())


def _alike(ours: Answers, theirs: Answers) -> bool:
    if min(len(ours), len(theirs)) <= 2:
        return len(ours) == 2 and ours == theirs
    return len(ours & theirs) >= _SHARED * len(ours | theirs)


def groups_of_items(columns: Sequence[Column]) -> Iterator[list[Column]]:
    """Yield each battery's items. Numbers, and a mere yes or no, must also stand side by side."""
    groups: dict[Any, list[Column]] = {}
    worded: list[Answers] = []
    before: tuple[Answers, Any] = (frozenset(), None)
    for column in columns:
        answers = frozenset() if column.part else answers_of(column)
        key: Any = column.name
        if column.levels and len(answers) > 2:
            key = next((known for known in worded if _alike(known, answers)), answers)
            worded += [key] * (key not in worded)
        elif _alike(before[0], answers):
            key = before[1]
            answers |= before[0]
        before = answers, key
        if answers:
            groups.setdefault(key, []).append(column)
    for items in groups.values():
        tops = Counter(max(answers_of(item)) for item in items if not item.levels)
        if len(items) >= FEWEST_ITEMS and max(tops.values(), default=0) >= _SAME_TOP * tops.total():
            yield items


def find_batteries(columns: Sequence[Column]) -> Accounts:
    """Return the account of each item of a battery."""
    accounts = {}
    for items in groups_of_items(columns):
        n_answers = len(set(chain(*map(answers_of, items))))
        evidence = f"one of {len(items):,} with the same answers"
        for item in items:
            kind: Meaning = "scale" if item.ordered or not item.levels else "category"
            accounts[item.name] = Account(
                kind if n_answers > 2 else "yes or no", evidence, battery=items[0].name
            )
    return accounts
