"""Extremely randomised trees (Geurts and others): the best of a few random cuts at each node.

Classes and numbers share one score. Each row has a class and an amount: for classes the amount is
1, and for numbers there is one class. A cut gains what it moves each class's amount away from an
even share, which is the fall in Gini impurity or in squared error.

A node's chances follow from its tree's seed and its path, so no branch affects another. Its rows
are read whole, since a processor handles many adjacent columns as quickly as one.
"""

import numpy as np

from rfviz.compiled import LANES, Doubles, Floats, FloatTable, Integers, Longs, helper, kernel
from rfviz.forest.chance import below, fraction, seed_at, shuffle, swap
from rfviz.forest.task import Grown, Rules, Task
from rfviz.forest.trees import Trees, level_starts, partition, ranked

ROWS, COLUMNS, ROOT, FIRST_ORDER = range(4)  # what a tree draws from its seed
LEFT, RIGHT, TIE, FIRST_CUT = range(4)  # and a node from its own


def grow_trees(
    task: Task, rules: Rules, seeds: np.ndarray, only_for: np.ndarray | None = None
) -> Grown:
    """One tree per seed. Branches that none of the rows `only_for` takes are left ungrown."""
    n_rows, starts = len(task.target), level_starts(task.n_levels)
    classes = task.target if task.has_classes else np.zeros(n_rows)
    n_nodes, nodes, orders, draws = _grow(
        task.table,
        task.table[:0] if only_for is None else only_for,
        starts,
        task.shown,
        np.argsort(classes, kind="stable"),
        classes,
        np.ones(n_rows) if task.has_classes else task.target,
        seeds,
        rules.n_draws if rules.with_replacement else min(rules.n_draws, n_rows),
        rules.with_replacement,
        rules.most_columns,
        rules.columns_per_split,
        rules.leaf_size,
        max(rules.least_split, 2 * rules.leaf_size),
    )
    column, threshold, link, mean = (array[: n_nodes.sum()].copy() for array in nodes)
    outputs = (threshold.astype(np.int32) if task.has_classes else mean)[column < 0]
    return Grown(Trees(n_nodes, column, threshold, link, orders, starts), outputs, draws)


@kernel
def _grow(
    table: FloatTable,
    wanted: FloatTable,
    level_starts: Longs,
    shown: Floats,
    by_class: Integers,
    classes: Integers,
    amounts: Doubles,
    seeds: Longs,
    n_draws: int,
    with_replacement: bool,
    most_columns: int,
    per_split: int,
    leaf_size: int,
    least_split: int,
) -> tuple[np.ndarray, tuple[np.ndarray, ...], np.ndarray, np.ndarray]:
    """Each tree works on a `block`: a copy of its draws and the wanted rows, in its columns."""
    room = 2 * n_draws * len(seeds)
    nodes = (
        np.empty(room, np.int32),
        np.empty(room, np.float32),
        np.empty(room, np.int32),
        np.empty(room, np.float64),
    )
    n_nodes, first = np.empty(len(seeds), np.int32), 0
    orders = np.empty((len(seeds), level_starts[-1]), np.int32)
    draws = np.zeros((len(seeds), len(table)), np.uint8)
    rows, columns = np.empty(n_draws + 1, np.uint32), np.empty(len(shown), np.int32)
    for t in range(len(seeds)):
        _draw_rows(seed_at(seeds[t], ROWS), n_draws, with_replacement, by_class, draws[t], rows)
        seen = columns[: _draw_columns(seed_at(seeds[t], COLUMNS), shown, most_columns, columns)]
        for j in range(len(shown)):
            shuffle(
                seed_at(seeds[t], FIRST_ORDER + j), orders[t, level_starts[j] : level_starts[j + 1]]
            )
        block = _copy_out(table, rows[:n_draws], wanted, seen, orders[t], level_starts)
        sample, rules = (
            (block, seen, rows[:n_draws], classes, amounts),
            (per_split, leaf_size, least_split),
        )
        n_nodes[t] = _grow_tree(seed_at(seeds[t], ROOT), sample, rules, nodes, first)
        first += n_nodes[t]
    return n_nodes, nodes, orders, draws


@helper
def _draw_rows(
    seed: int,
    n_draws: int,
    with_replacement: bool,
    by_class: np.ndarray,
    draws: np.ndarray,
    rows: np.ndarray,
) -> None:
    """Count the `draws` of each row, and list them in `rows` with each class together."""
    for last in range(len(draws) - n_draws, len(draws)):
        row = below(seed, last, len(draws) if with_replacement else last + 1)
        draws[row if with_replacement or not draws[row] else last] += 1  # Floyd's sampling
    n_listed = 0
    for row in by_class:
        rows[n_listed] = row  # overwritten if it was not drawn, which spares a branch
        for again in range(1, draws[row]):
            rows[n_listed + again] = row
        n_listed += draws[row]


@helper
def _draw_columns(seed: int, shown: np.ndarray, most: int, columns: np.ndarray) -> int:
    """Put those that the tree sees at the front of `columns`, and count them."""
    n_shown = 0
    for j in range(len(shown)):
        columns[n_shown] = j
        n_shown += fraction(seed, j) < shown[j]
    for c in range(most if n_shown > most else 0):
        swap(columns, c, c + below(seed, len(shown) + c, n_shown - c))
    return min(n_shown, most)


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
            block[i, c] = source[np.uint32(seen[c])]
    for c in range(len(seen)):
        order = orders[level_starts[seen[c]] : level_starts[seen[c] + 1]]
        for i in range(len(block) if len(order) else 0):
            block[i, c] = ranked(block[i, c], order)
    return block


@helper
def _grow_tree(
    seed: int,
    sample: tuple[np.ndarray, ...],
    rules: tuple[int, int, int],
    nodes: tuple[np.ndarray, ...],
    first: int,
) -> int:
    """A node is a slice of the block's `places` for its draws, and another for its wanted rows."""
    block, seen, rows, classes, amounts = sample
    per_split, leaf_size, least_split = rules
    column, threshold, link, mean = nodes
    n_draws, n_places, width = len(rows), len(block), block.shape[1]
    places, spare = np.empty(n_places, np.uint32), np.empty(n_places, np.uint32)
    own_class, own_amount = np.empty(n_draws, np.int32), np.empty(n_draws, np.float64)
    deck, picks = np.empty(len(seen), np.int32), np.empty(len(seen), np.int32)
    low, high, cuts = (
        np.empty(width, np.float32),
        np.empty(width, np.float32),
        np.zeros(width, np.float32),
    )
    n_left, left, sums = (
        np.empty(width, np.float32),
        np.empty(width, np.float32),
        np.empty((2, width), np.float64),
    )
    for i in range(n_places):
        places[i] = i
    for i in range(n_draws):
        own_class[i], own_amount[i] = classes[rows[i]], amounts[rows[i]]
    for c in range(len(deck)):
        deck[c] = c
    node, n_leaves = first, 0
    waiting = [(seed, -1, 0, n_draws, n_draws, n_places)]
    while waiting:
        seed, parent, start, stop, first_wanted, last_wanted = waiting.pop()
        if parent >= 0:
            link[parent] = node - parent
        members, best = places[start:stop], -1
        mean[node], is_pure = _mean_amount(members, own_class, own_amount)
        is_wanted = first_wanted < last_wanted or n_places == n_draws
        if is_wanted and not is_pure and len(members) >= least_split:
            _find_ranges(block, members, low, high)
            n_tried = _draw_cuts(seed, per_split, low, high, deck, picks, cuts)
            best = _best_cut(
                block,
                members,
                own_class,
                own_amount,
                mean[node],
                cuts,
                deck[:n_tried],
                leaf_size,
                n_left,
                left,
                sums,
            )
            for i in range(n_tried - 1, -1, -1):  # the next node finds the deck as this one did
                swap(deck, i, picks[i])
        if best < 0:
            column[node], link[node] = -1, n_leaves
            threshold[node] = _commonest(seed_at(seed, TIE), members, own_class)
            n_leaves += 1
        else:
            column[node], threshold[node] = seen[best], cuts[best]
            wanted, values = places[first_wanted:last_wanted], block[:, best]
            middle = start + partition(members, spare, values, deck[:0], cuts[best])
            between = first_wanted + partition(wanted, spare, values, deck[:0], cuts[best])
            waiting.append((seed_at(seed, RIGHT), node, middle, stop, between, last_wanted))
            waiting.append((seed_at(seed, LEFT), -1, start, middle, first_wanted, between))
        node += 1
    return node - first


@helper
def _mean_amount(
    members: np.ndarray, classes: np.ndarray, amounts: np.ndarray
) -> tuple[float, bool]:
    """And whether all the members are alike."""
    total, varies = 0.0, classes[members[0]] != classes[members[-1]]
    for member in members:
        total += amounts[member]
        varies |= amounts[member] != amounts[members[0]]
    return total / len(members), not varies


@helper
def _four(members: np.ndarray, i: int) -> tuple[int, int, int, int]:
    """From the `i`th on, repeating the last. A step over four rows costs little more than one."""
    last = len(members) - 1
    return (
        members[i],
        members[min(i + 1, last)],
        members[min(i + 2, last)],
        members[min(i + 3, last)],
    )


@helper
def _find_ranges(block: np.ndarray, members: np.ndarray, low: np.ndarray, high: np.ndarray) -> None:
    for j in range(len(low)):
        low[j], high[j] = np.inf, -np.inf
    for i in range(0, len(members), 4):
        a, b, c, d = _four(members, i)
        for j in range(len(low)):
            values = block[a, j], block[b, j], block[c, j], block[d, j]
            low[j], high[j] = min(min(values), low[j]), max(max(values), high[j])


@helper
def _draw_cuts(
    seed: int,
    per_split: int,
    low: np.ndarray,
    high: np.ndarray,
    deck: np.ndarray,
    picks: np.ndarray,
    cuts: np.ndarray,
) -> int:
    """Deal `per_split` columns to the front of the `deck`, and more while all are constant."""
    n_tried, any_varies = 0, False
    while n_tried < len(deck) and (n_tried < per_split or not any_varies):
        picks[n_tried] = n_tried + below(seed, FIRST_CUT + 2 * n_tried, len(deck) - n_tried)
        swap(deck, n_tried, picks[n_tried])
        c = np.uint32(deck[n_tried])
        cut = np.float32(low[c] + fraction(seed, FIRST_CUT + 2 * n_tried + 1) * (high[c] - low[c]))
        cuts[c] = cut if cut < high[c] else low[c]
        any_varies |= low[c] < high[c]
        n_tried += 1
    return n_tried


@helper
def _add_left(
    block: np.ndarray,
    members: np.ndarray,
    amounts: np.ndarray,
    centre: float,
    cuts: np.ndarray,
    n_left: np.ndarray,
    left: np.ndarray,
) -> float:
    """Per column, add up the members under its cut, and their amounts. Returns the whole amount."""
    total = 0.0
    for i in range(0, len(members), 4):
        a, b, c, d = _four(members, i)
        ones = (
            np.float32(1),
            np.float32(len(members) > i + 1),
            np.float32(len(members) > i + 2),
            np.float32(len(members) > i + 3),
        )
        own = (
            np.float32(amounts[a] - centre),
            np.float32(amounts[b] - centre),
            np.float32(amounts[c] - centre),
            np.float32(amounts[d] - centre),
        )
        total += own[0] * ones[0] + own[1] * ones[1] + own[2] * ones[2] + own[3] * ones[3]
        for j in range(len(cuts)):
            w, x = ones[0] * (block[a, j] <= cuts[j]), ones[1] * (block[b, j] <= cuts[j])
            y, z = ones[2] * (block[c, j] <= cuts[j]), ones[3] * (block[d, j] <= cuts[j])
            n_left[j] += w + x + y + z
            left[j] += w * own[0] + x * own[1] + y * own[2] + z * own[3]
    return total


@helper
def _best_cut(
    block: np.ndarray,
    members: np.ndarray,
    classes: np.ndarray,
    amounts: np.ndarray,
    mean: float,
    cuts: np.ndarray,
    tried: np.ndarray,
    leaf_size: int,
    n_left: np.ndarray,
    left: np.ndarray,
    sums: np.ndarray,
) -> int:
    """The gain is the sum over classes of (left amount - its even share)², over n_left × n_right."""
    centre = (
        mean if classes[members[0]] == classes[members[-1]] else 0.0
    )  # keeps float32 exact enough
    for j in range(len(cuts)):
        n_left[j] = left[j] = sums[0, j] = sums[1, j] = 0
    start, totals = 0, 0.0
    while start < len(members):
        stop = _end_of_class(members, classes, start)
        total = _add_left(block, members[start:stop], amounts, centre, cuts, n_left, left)
        for j in range(len(cuts)):
            sums[0, j] += np.float64(left[j]) ** 2
            sums[1, j] += left[j] * total
            left[j] = 0
        start, totals = stop, totals + total**2
    best, best_gain = -1, -1.0
    for c in tried:
        n_right, share = len(members) - n_left[c], n_left[c] / len(members)
        gain = (sums[0, c] - 2 * share * sums[1, c] + share**2 * totals) / (n_left[c] * n_right)
        if (min(n_left[c], n_right) >= leaf_size) & (gain > best_gain):
            best, best_gain = c, gain
    return best


@helper
def _end_of_class(members: np.ndarray, classes: np.ndarray, start: int) -> int:
    stop = len(members) if classes[members[start]] == classes[members[-1]] else start
    while stop < len(members) and classes[members[stop]] == classes[members[start]]:
        stop += 1
    return stop


@helper
def _commonest(seed: int, members: np.ndarray, classes: np.ndarray) -> int:
    """A tie is settled by chance."""
    best, most, start = 0, 0.0, 0
    while start < len(members):
        stop = _end_of_class(members, classes, start)
        votes = stop - start + fraction(seed, stop)
        if votes > most:
            best, most = classes[members[start]], votes
        start = stop
    return best
