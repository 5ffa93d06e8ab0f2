"""Extremely randomised trees (Geurts and others), grown by compiled code.

A node's chances follow from its tree's seed and its path, so no branch affects another, and one
that nobody needs can be left ungrown.
"""

from typing import NamedTuple

import numpy as np

from rfviz.core.compiled import LANES, Doubles, Floats, FloatTable, Integers, Longs, helper, kernel
from rfviz.core.forest.splitmix import below, fraction, seed_at, shuffle, swap
from rfviz.core.forest.splits import Sample, best_cut, end_of_class, new_buffers
from rfviz.core.forest.task import FittedTrees, Task, TreeParams
from rfviz.core.forest.trees import Trees, level_starts, partition, ranked

ROWS, COLUMNS, ROOT, FIRST_ORDER = range(4)  # what a tree draws from its seed
LEFT, RIGHT, CUTS, TIES = range(4)  # and a node from its own


class Nodes(NamedTuple):
    """The first three are as in `Trees`."""

    column: np.ndarray
    threshold: np.ndarray
    link: np.ndarray
    output: np.ndarray


def grow_trees(task: Task, rules: TreeParams, seeds: np.ndarray) -> FittedTrees:
    """One tree per seed."""
    n_nodes, nodes, orders, draws, _ = _run(task, rules, seeds, task.table[:0])
    column, threshold, link, output = (array[: n_nodes.sum()].copy() for array in nodes)
    trees = Trees(n_nodes, column, threshold, link, orders, level_starts(task.n_levels))
    return FittedTrees(trees, output[column < 0], draws)


def predict(task: Task, rules: TreeParams, wanted: np.ndarray, seeds: np.ndarray) -> np.ndarray:
    """(n_trees, n_wanted) what the trees would say. For a few rows, only their paths are grown."""
    if 0 < len(wanted) < min(len(task.table), rules.n_draws) / 4:
        return _run(task, rules, seeds, wanted)[-1]
    return grow_trees(task, rules, seeds).predictions(wanted)


def _run(
    task: Task, rules: TreeParams, seeds: np.ndarray, wanted: np.ndarray
) -> tuple[np.ndarray, Nodes, np.ndarray, np.ndarray, np.ndarray]:
    return _grow(
        task.table,
        task.target,
        task.has_classes,
        np.argsort(task.target, kind="stable") if task.has_classes else np.arange(len(task.table)),
        level_starts(task.n_levels),
        task.shown,
        wanted,
        seeds,
        rules.n_draws if rules.with_replacement else min(rules.n_draws, len(task.table)),
        rules.with_replacement,
        rules.most_columns,
        rules.columns_per_split,
        rules.leaf_size,
        max(rules.least_split, 2 * rules.leaf_size),
    )


@kernel
def _grow(
    table: FloatTable,
    target: Doubles,
    has_classes: bool,
    by_class: Integers,
    level_starts: Longs,
    shown: Floats,
    wanted: FloatTable,
    seeds: Longs,
    n_draws: int,
    with_replacement: bool,
    most_columns: int,
    per_split: int,
    leaf_size: int,
    least_split: int,
) -> tuple[np.ndarray, Nodes, np.ndarray, np.ndarray, np.ndarray]:
    n_trees, room = len(seeds), 2 * n_draws * len(seeds)
    column, link = np.empty(room, np.int32), np.empty(room, np.int32)
    nodes = Nodes(column, np.empty(room, np.float32), link, np.empty(room, np.float64))
    n_nodes, orders = np.empty(n_trees, np.int32), np.empty((n_trees, level_starts[-1]), np.int32)
    draws, said = np.zeros((n_trees, len(table)), np.uint8), np.empty((n_trees, len(wanted)))
    classes, amounts, first = np.empty(n_draws, np.int32), np.empty(n_draws, np.float64), 0
    for t in range(n_trees):
        rows = _draw_rows(seed_at(seeds[t], ROWS), n_draws, with_replacement, by_class, draws[t])
        seen = _draw_columns(seed_at(seeds[t], COLUMNS), shown, most_columns)
        for j in range(len(shown) if level_starts[-1] else 0):
            order = orders[t, level_starts[j] : level_starts[j + 1]]
            shuffle(seed_at(seeds[t], FIRST_ORDER + j), order)
        for i in range(n_draws):
            classes[i], amounts[i] = (
                (target[rows[i]], 1.0) if has_classes else (0.0, target[rows[i]])
            )
        block = _copy_out(table, rows, wanted, seen, orders[t], level_starts)
        sample, rules = Sample(block, seen, classes, amounts), (per_split, leaf_size, least_split)
        n_nodes[t] = _grow_tree(
            seed_at(seeds[t], ROOT), sample, has_classes, rules, nodes, first, said[t]
        )
        first += n_nodes[t]
    return n_nodes, nodes, orders, draws, said


@helper
def _draw_rows(
    seed: int, n_draws: int, with_replacement: bool, by_class: np.ndarray, draws: np.ndarray
) -> np.ndarray:
    """Count the `draws` of each row, and list them with each class together."""
    for last in range(len(draws) - n_draws, len(draws)):
        row = below(seed, last, len(draws) if with_replacement else last + 1)
        draws[row if with_replacement or not draws[row] else last] += 1  # Floyd's sampling
    rows, n_listed = np.empty(n_draws + 1, np.uint32), 0
    for row in by_class:
        rows[n_listed] = row  # overwritten if it was not drawn, which spares a branch
        for again in range(1, draws[row]):
            rows[n_listed + again] = row
        n_listed += draws[row]
    return rows[:n_draws]


@helper
def _draw_columns(seed: int, shown: np.ndarray, most: int) -> np.ndarray:
    columns, n_shown = np.empty(len(shown), np.uint32), 0
    for j in range(len(shown)):
        columns[n_shown] = j
        n_shown += fraction(seed, j) < shown[j]
    for c in range(most if n_shown > most else 0):
        swap(columns, c, c + below(seed, len(shown) + c, n_shown - c))
    return columns[: min(n_shown, most)]


@helper
def _copy_out(
    table: np.ndarray,
    rows: np.ndarray,
    wanted: np.ndarray,
    seen: np.ndarray,
    orders: np.ndarray,
    level_starts: np.ndarray,
) -> np.ndarray:
    block = np.zeros((len(rows) + len(wanted), -(-len(seen) // LANES) * LANES), np.float32)
    for i in range(len(block)):
        source = table[rows[i]] if i < len(rows) else wanted[i - len(rows)]
        for c in range(len(seen)):
            block[i, c] = source[seen[c]]
    for c in range(len(seen)):
        order = orders[level_starts[seen[c]] : level_starts[seen[c] + 1]]
        for i in range(len(block) if len(order) else 0):
            block[i, c] = ranked(block[i, c], order)
    return block


@helper
def _grow_tree(
    seed: int,
    sample: Sample,
    has_classes: bool,
    rules: tuple[int, int, int],
    nodes: Nodes,
    first: int,
    said: np.ndarray,
) -> int:
    """A node is one slice of the block's `places` for its draws, and one for its wanted rows."""
    per_split, leaf_size, least_split = rules
    n_draws, n_places = len(sample.classes), len(sample.block)
    places, spare = np.empty(n_places, np.uint32), np.empty(n_places, np.uint32)
    for i in range(n_places):
        places[i] = i
    workings, node, n_leaves = new_buffers(sample), first, 0
    waiting = [(seed, -1, 0, n_draws, n_draws, n_places)]
    while waiting:
        seed, parent, start, stop, first_wanted, last_wanted = waiting.pop()
        if parent >= 0:
            nodes.link[parent] = node - parent
        members, wanted, best = places[start:stop], places[first_wanted:last_wanted], -1
        mean, varies = _mean_amount(sample, members)
        if varies and len(members) >= least_split and (len(wanted) > 0 or n_places == n_draws):
            best = best_cut(
                seed_at(seed, CUTS), sample, members, mean, per_split, leaf_size, workings
            )
        if best < 0:
            output = _commonest(seed_at(seed, TIES), sample, members) if has_classes else mean
            nodes.column[node], nodes.threshold[node] = -1, 0
            nodes.link[node], nodes.output[node] = n_leaves, output
            for place in wanted:
                said[place - n_draws] = output
            n_leaves += 1
        else:
            values, cut, no_order = sample.block[:, best], workings.cuts[best], nodes.link[:0]
            nodes.column[node], nodes.threshold[node] = sample.columns[best], cut
            middle = start + partition(members, spare, values, no_order, cut)
            between = first_wanted + partition(wanted, spare, values, no_order, cut)
            waiting.append((seed_at(seed, RIGHT), node, middle, stop, between, last_wanted))
            waiting.append((seed_at(seed, LEFT), -1, start, middle, first_wanted, between))
        node += 1
    return node - first


@helper
def _mean_amount(sample: Sample, members: np.ndarray) -> tuple[float, bool]:
    """And whether the members differ at all."""
    total, varies = 0.0, sample.classes[members[0]] != sample.classes[members[-1]]
    for member in members:
        total += sample.amounts[member]
        varies |= sample.amounts[member] != sample.amounts[members[0]]
    return total / len(members), varies


@helper
def _commonest(seed: int, sample: Sample, members: np.ndarray) -> int:
    """A tie is settled by chance."""
    best, most, start = 0, 0.0, 0
    while start < len(members):
        stop = end_of_class(sample, members, start)
        votes = stop - start + fraction(seed, stop)
        if votes > most:
            best, most = sample.classes[members[start]], votes
        start = stop
    return best
