"""The order of a battery's answers, from how they go together.

Answers are scored so that the items correlate as strongly as they can (optimal scaling). On a true
scale, the next best scores then fall and rise again along that order: the horseshoe, or Guttman
effect. Neither says which end is the high one, so the commoner end is taken for it.
"""

from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import chain

import numpy as np

from rfviz import text
from rfviz.core.scaling import spread_rows
from rfviz.table.meanings.batteries import groups_of_items
from rfviz.table.reading.names import level_key
from rfviz.table.reading.scales import opts_out
from rfviz.table.table import Column, Table

_MOST_ROWS = 4_000
_MOST_ITEMS = 40
_FEWEST_ANSWERS = 4  # with three, any order has a horseshoe
_ROUNDS = 15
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
        spellings = {level_key(x): x for x in chain(*(c.levels for c in items)) if not opts_out(x)}
        is_worded = sum(map(len, spellings)) >= _SHORTEST_WORD * len(spellings)
        if len(spellings) > 2 and is_worded and not {"yes", "no"} <= spellings.keys():
            rows = spread_rows(len(items[0].values), _MOST_ROWS)
            codes = np.column_stack([_codes(c, list(spellings))[rows] for c in items[:_MOST_ITEMS]])
            ticks = (codes[:, :, None] == np.arange(len(spellings))).astype(float)
            order, is_sure = _likeliest_order(ticks)
            is_sure = is_sure and all(
                _likeliest_order(ticks[i::2]) == (order, True) for i in (0, 1)
            )
            counts = ticks.sum(axis=(0, 1))
            if counts[order] @ np.linspace(-1, 1, len(order)) < 0:
                order = order[::-1]
            answers = list(spellings.values())
            yield Battery(items, [answers[i] for i in order], counts[order], is_sure)


def _codes(column: Column, keys: list[str]) -> np.ndarray:
    """Return each row's position among the keys, or NaN."""
    place = [keys.index(key) if key in keys else np.nan for key in map(level_key, column.levels)]
    return np.array([*place, np.nan])[np.nan_to_num(column.values, nan=-1).astype(int)]


def _likeliest_order(ticks: np.ndarray) -> tuple[list[int], bool]:
    """Return an order for (rows, items, answers) ticks, and whether it alone has the horseshoe."""
    n_rows, n_items, n_answers = ticks.shape
    answered = ticks.sum(axis=2, keepdims=True)
    shares = ticks.sum(axis=0) / answered.sum(axis=0).clip(1)
    root = np.sqrt(shares.mean(axis=0)).clip(1e-3)
    centred = ((ticks - answered * shares) / root).reshape(n_rows, -1)
    pairs = (centred.T @ centred).reshape(n_items, n_answers, n_items, n_answers) / max(n_rows, 1)
    pairs[range(n_items), :, range(n_items), :] = 0

    def axes(weights: np.ndarray) -> np.ndarray:
        return np.linalg.eigh(np.einsum("iajb,ij->ab", pairs, weights))[1].T[::-1]

    found = {}
    for scores in axes(np.ones((n_items, n_items))):
        for _ in range(_ROUNDS):
            links = np.einsum("iajb,a,b->ij", pairs, scores, scores)
            scores = axes(links)[0]
        order = np.argsort(scores / root)
        order = order if order[0] < order[-1] else order[::-1]
        # A reversed item turns the first scores round, but not the second.
        bend = (axes(np.abs(links)) / root)[:2, order]
        second = bend[np.abs((bend * root[order]) @ scores[order]).argmin()]
        turns = np.count_nonzero(np.diff(np.sign(np.diff(second))))
        found[tuple(order.tolist())] = (turns == 1, float((links**2).sum()))
    best = max(found, key=found.__getitem__)
    is_only = sum(has_horseshoe for has_horseshoe, _ in found.values()) == 1
    return list(best), is_only and n_answers >= _FEWEST_ANSWERS


def with_batteries_ordered(table: Table, chosen: Collection[str]) -> Table:
    """Return the table with every order that is sure, except in the columns of `chosen` kind."""
    columns = dict(table.by_name)
    notes = []
    for battery in unordered_batteries([c for c in table.columns if c.name not in chosen]):
        if battery.is_sure:
            keys = list(map(level_key, battery.answers))
            scale = {"levels": tuple(battery.answers), "ordered": True}
            columns |= {c.name: replace(c, values=_codes(c, keys), **scale) for c in battery.items}  # type: ignore[arg-type]
            outside = {x for item in battery.items for x in item.levels if opts_out(x)}
            notes.append(
                f"The answers of {len(battery.items):,} items were put in order by how they go "
                f"together: {' < '.join(battery.answers)}."
                + f" Read as missing: {text.listing(sorted(outside))}."
                * bool(outside)
            )
    return replace(table, columns=tuple(columns.values()), notes=(*table.notes, *notes))
