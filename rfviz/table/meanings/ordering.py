"""The order of a battery's answers, from how they go together.

It is the order under which the items correlate most strongly. On a true scale, correspondence
analysis then has a first axis that only rises along it, and a second that falls and rises again:
the horseshoe, or Guttman effect. Neither says which end is high, so the commoner end is taken.
"""

from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import chain, permutations

import numpy as np

from rfviz import text
from rfviz.core.scaling import spread_rows
from rfviz.table.meanings.batteries import answer_key, groups_of_items
from rfviz.table.reading.names import level_key
from rfviz.table.reading.remarks import quoted
from rfviz.table.reading.scales import UNSURE, numbers_of, opts_out
from rfviz.table.table import Column, Table

_MOST_ROWS = 4_000
_MOST_ITEMS = 25
_FEWEST_ANSWERS = 4  # with three, any order has a horseshoe
_MOST_ANSWERS = 7  # since every order is tried
_OFTEN_UNSURE = 0.25  # of those who were asked
_SHORTEST_WORD = 3  # letters, on average: single ones are codes, such as the bases of DNA


@dataclass(frozen=True, eq=False)
class Battery:
    items: list[Column]
    answers: list[str]  # in their likeliest order
    counts: np.ndarray
    is_sure: bool


def unordered_batteries(columns: Sequence[Column]) -> Iterator[Battery]:
    """Yield the batteries whose worded answers may be a scale that has no order yet."""
    for items in groups_of_items([c for c in columns if c.kind == "category" and not c.ordered]):
        spellings = {answer_key(x): x for x in chain(*(c.levels for c in items)) if not opts_out(x)}
        is_worded = sum(map(len, spellings)) >= _SHORTEST_WORD * len(spellings)
        is_yes_or_no = "no" in spellings and (len(spellings) <= 4 or "yes" in spellings)
        if 2 < len(spellings) <= _MOST_ANSWERS and is_worded and not is_yes_or_no:
            rows = spread_rows(len(items[0].values), _MOST_ROWS)
            codes = np.column_stack([_codes(c, list(spellings))[rows] for c in items[:_MOST_ITEMS]])
            ticks = (codes[:, :, None] == np.arange(len(spellings))).astype(float)
            counts = ticks.sum(axis=(0, 1))
            numbers = numbers_of(list(map(level_key, spellings.values()))) or []
            if is_sure := len(set(numbers)) == len(spellings):
                order = np.argsort(numbers).tolist()
            else:
                order, is_sure = _likeliest_order(ticks)
                halves = (_likeliest_order(ticks[i::2])[0] for i in (0, 1))
                is_sure = is_sure and all(half == order for half in halves)
                if counts[order] @ np.linspace(-1, 1, len(order)) < 0:
                    order = order[::-1]
            answers = list(spellings.values())
            yield Battery(items, [answers[i] for i in order], counts[order], is_sure)


def _codes(column: Column, keys: list[str]) -> np.ndarray:
    """Return each row's position among the keys, or NaN."""
    place = [keys.index(key) if key in keys else np.nan for key in map(answer_key, column.levels)]
    return np.array([*place, np.nan])[np.nan_to_num(column.values, nan=-1).astype(int)]


def _likeliest_order(ticks: np.ndarray) -> tuple[list[int], bool]:
    """Return an order for (rows, items, answers) ticks, and whether it has the horseshoe."""
    n_rows, n_items, n_answers = ticks.shape
    answered = ticks.sum(axis=2, keepdims=True)
    shares = ticks.sum(axis=0) / answered.sum(axis=0).clip(1)
    centred = (ticks - answered * shares).reshape(n_rows, -1)
    blocks = (centred.T @ centred).reshape(n_items, n_answers, n_items, n_answers)
    orders = np.array([p for p in permutations(range(n_answers)) if p[0] < p[-1]])
    scores = orders.argsort(axis=1).astype(float)
    squares = (scores[:, :, None] * scores[:, None, :]).reshape(len(orders), -1)
    links = (squares @ blocks.transpose(1, 3, 0, 2).reshape(n_answers**2, -1)).reshape(
        -1, n_items, n_items
    )
    spreads = np.sqrt(links.diagonal(axis1=1, axis2=2).clip(1e-9))
    links = links / spreads[:, :, None] / spreads[:, None, :] * (1 - np.eye(n_items))
    # A liking for extreme answers links all pairs alike, and what the items ask does not.
    pairs = links[:, ~np.eye(n_items, dtype=bool)]
    best = int(((pairs**2).mean(axis=1) + 2 * pairs.var(axis=1)).round(9).argmax())
    order = orders[best]
    # Pool the pairs of items, with each reversed one turned round.
    blocks = blocks[:, order][:, :, :, order]
    pooled = np.einsum("iajb,ij->ab", blocks, links[best].clip(0))
    pooled -= np.einsum("iajb,ij->ab", blocks[:, :, :, ::-1], links[best].clip(max=0))
    root = np.sqrt(shares.mean(axis=0)[order]).clip(1e-3)
    axes = np.linalg.eigh((pooled + pooled.T) / np.outer(root, root))[1].T[::-1] / root
    turns = [np.count_nonzero(np.diff(np.sign(np.diff(axis)))) for axis in axes[:2]]
    return order.tolist(), turns == [0, 1] and n_answers >= _FEWEST_ANSWERS


def with_batteries_ordered(table: Table, chosen: Collection[str]) -> Table:
    """Return the table with every order that is sure, and without the items' non-answers.

    The columns of `chosen` kind stay as they are.
    """
    columns = dict(table.by_name)
    free = [c for c in table.columns if c.name not in chosen and c.kind == "category"]
    batteries = groups_of_items([column for column in free if not column.ordered])
    items = [item for one in batteries if not any(map(_is_often_unsure, one)) for item in one]
    notes = []
    if outside := sorted({x for item in items for x in item.levels if opts_out(x)}):
        notes.append(
            f"In {len(items):,} items with the same answers, these were read as missing: "
            f"{text.listing(map(quoted, outside))}."
        )
        for item in items:
            columns[item.name] = _with_levels(item, [x for x in item.levels if x not in outside])
    for battery in unordered_batteries([columns[column.name] for column in free]):
        if battery.is_sure:
            for item in battery.items:
                columns[item.name] = replace(_with_levels(item, battery.answers), ordered=True)
            is_numbered = numbers_of(list(map(level_key, battery.answers)))
            notes.append(
                f"The answers of {len(battery.items):,} items were put in order by "
                f"{'their numbers' if is_numbered else 'how they go together'}: "
                f"{' < '.join(battery.answers)}."
            )
    return replace(
        table,
        columns=tuple(columns.values()),
        notes=(*table.notes, *notes),
        key_notes=(*table.key_notes, *notes),
    )


def _is_often_unsure(item: Column) -> bool:
    """Return whether so many said “Don't know” that it is an answer in itself."""
    codes = [code for code, level in enumerate(item.levels) if UNSURE.fullmatch(level_key(level))]
    return bool(np.isin(item.observed, codes).sum() > _OFTEN_UNSURE * len(item.observed))


def _with_levels(column: Column, levels: list[str]) -> Column:
    return replace(
        column, values=_codes(column, list(map(answer_key, levels))), levels=tuple(levels)
    )


def without_non_answers(new: Table, fitted: Table) -> Table:
    """Return new rows without the non-answers that the fitted columns do not have either."""

    def cleaned(column: Column) -> Column:
        known = fitted.by_name.get(column.name)
        if not (known and known.kind == column.kind == "category"):
            return column
        kept = [level for level in column.levels if level in known.levels or not opts_out(level)]
        return column if len(kept) == len(column.levels) else _with_levels(column, kept)

    return replace(new, columns=tuple(map(cleaned, new.columns)))
