"""Extremely randomised trees (Geurts, Ernst and Wehenkel 2006), grown by compiled code.

A node's random numbers follow from its tree's seed and its path, so no branch affects another, and
one that nobody needs can be left ungrown.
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
    """The nodes of all the trees: three arrays as in `Trees`, and each leaf's prediction."""

    column: np.ndarray
    threshold: np.ndarray
    link: np.ndarray
    output: np.ndarray


def grow_trees(task: Task, params: TreeParams, seeds: np.ndarray) -> FittedTrees:
    """Grow one tree per seed."""
    n_nodes, nodes, orders, draws, _ = _run(task, params, seeds, task.table[:0])
    column, threshold, link, output = (array[: n_nodes.sum()].copy() for array in nodes)
    trees = Trees(n_nodes, column, threshold, link, orders, level_starts(task.n_levels))
    return FittedTrees(trees, output[column < 0], draws)


def predict(task: Task, params: TreeParams, wanted: np.ndarray, seeds: np.ndarray) -> np.ndarray:
    """Return the (n_trees, n_wanted) predictions. For a few rows, only their paths are grown."""
    if 0 < len(wanted) < min(len(task.table), params.n_draws) / 4:
        return _run(task, params, seeds, wanted)[-1]
    return grow_trees(task, params, seeds).predictions(wanted)


def _run(
    task: Task, params: TreeParams, seeds: np.ndarray, wanted: np.ndarray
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
        params.n_draws if params.with_replacement else min(params.n_draws, len(task.table)),
        params.with_replacement,
        params.most_columns,
        params.columns_per_split,
        params.leaf_size,
        max(params.least_split, 2 * params.leaf_size),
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
    n_trees = len(seeds)
    room = 2 * n_draws * n_trees
    column = np.empty(room, np.int32)
    link = np.empty(room, np.int32)
    nodes = Nodes(column, np.empty(room, np.float32), link, np.empty(room, np.float64))
    n_nodes = np.empty(n_trees, np.int32)
    orders = np.empty((n_trees, level_starts[-1]), np.int32)
    draws = np.zeros((n_trees, len(table)), np.uint8)
    predictions = np.empty((n_trees, len(wanted)))
    classes = np.empty(n_draws, np.int32)
    amounts = np.empty(n_draws, np.float64)
    params = (per_split, leaf_size, least_split)
    first = 0
    for t in range(n_trees):
        rows = _draw_rows(seed_at(seeds[t], ROWS), n_draws, with_replacement, by_class, draws[t])
        seen = _draw_columns(seed_at(seeds[t], COLUMNS), shown, most_columns)
        for j in range(len(shown) if level_starts[-1] else 0):
            order = orders[t, level_starts[j] : level_starts[j + 1]]
            shuffle(seed_at(seeds[t], FIRST_ORDER + j), order)
        for i in range(n_draws):
            classes[i] = target[rows[i]] if has_classes else 0.0
            amounts[i] = 1.0 if has_classes else target[rows[i]]
        block = _copy_out(table, rows, wanted, seen, orders[t], level_starts)
        sample = Sample(block, seen, classes, amounts)
        n_nodes[t] = _grow_tree(
            seed_at(seeds[t], ROOT), sample, has_classes, params, nodes, first, predictions[t]
        )
        first += n_nodes[t]
    return n_nodes, nodes, orders, draws, predictions


@helper
def _draw_rows(
    seed: int, n_draws: int, with_replacement: bool, by_class: np.ndarray, draws: np.ndarray
) -> np.ndarray:
    """Count the `draws` of each row, and return the rows drawn with each class together."""
    for last in range(len(draws) - n_draws, len(draws)):
        row = below(seed, last, len(draws) if with_replacement else last + 1)
        draws[row if with_replacement or not draws[row] else last] += 1  # Floyd's sampling
    rows = np.empty(n_draws + 1, np.uint32)
    n_listed = 0
    for row in by_class:
        rows[n_listed] = row  # overwritten if it was not drawn, which spares a branch
        for again in range(1, draws[row]):
            rows[n_listed + again] = row
        n_listed += draws[row]
    return rows[:n_draws]


@helper
def _draw_columns(seed: int, shown: np.ndarray, most: int) -> np.ndarray:
    columns = np.empty(len(shown), np.uint32)
    n_shown = 0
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
    params: tuple[int, int, int],
    nodes: Nodes,
    first: int,
    predictions: np.ndarray,
) -> int:
    """Write a tree's nodes from `first` on, predict the wanted rows, and return the node count.

    A node is one slice of the block's `places` for its draws, and one for its wanted rows.
    """
    per_split, leaf_size, least_split = params
    n_draws = len(sample.classes)
    n_places = len(sample.block)
    places = np.empty(n_places, np.uint32)
    spare = np.empty(n_places, np.uint32)
    for i in range(n_places):
        places[i] = i
    buffers = new_buffers(sample)
    node = first
    n_leaves = 0
    waiting = [(seed, -1, 0, n_draws, n_draws, n_places)]
    while waiting:
        seed, parent, start, stop, first_wanted, last_wanted = waiting.pop()
        if parent >= 0:
            nodes.link[parent] = node - parent
        members = places[start:stop]
        wanted = places[first_wanted:last_wanted]
        best = -1
        mean, varies = _mean_amount(sample, members)
        if varies and len(members) >= least_split and (len(wanted) > 0 or n_places == n_draws):
            best = best_cut(
                seed_at(seed, CUTS), sample, members, mean, per_split, leaf_size, buffers
            )
        if best < 0:
            output = _commonest(seed_at(seed, TIES), sample, members) if has_classes else mean
            nodes.column[node] = -1
            nodes.threshold[node] = 0
            nodes.link[node] = n_leaves
            nodes.output[node] = output
            for place in wanted:
                predictions[place - n_draws] = output
            n_leaves += 1
        else:
            values = sample.block[:, best]
            cut = buffers.cuts[best]
            no_order = nodes.link[:0]  # the block holds ranks already
            nodes.column[node] = sample.columns[best]
            nodes.threshold[node] = cut
            middle = start + partition(members, spare, values, no_order, cut)
            between = first_wanted + partition(wanted, spare, values, no_order, cut)
            waiting.append((seed_at(seed, RIGHT), node, middle, stop, between, last_wanted))
            waiting.append((seed_at(seed, LEFT), -1, start, middle, first_wanted, between))
        node += 1
    return node - first


@helper
def _mean_amount(sample: Sample, members: np.ndarray) -> tuple[float, bool]:
    """Return the mean amount of the members, and whether they differ at all."""
    total = 0.0
    varies = sample.classes[members[0]] != sample.classes[members[-1]]
    for member in members:
        total += sample.amounts[member]
        varies |= sample.amounts[member] != sample.amounts[members[0]]
    return total / len(members), varies


@helper
def _commonest(seed: int, sample: Sample, members: np.ndarray) -> int:
    """Return the commonest class of the members, settling a tie at random."""
    best = start = 0
    most = 0.0
    while start < len(members):
        stop = end_of_class(sample, members, start)
        votes = stop - start + fraction(seed, stop)
        if votes > most:
            best = sample.classes[members[start]]
            most = votes
        start = stop
    return best
