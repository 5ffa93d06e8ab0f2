"""The best of a few random cuts of one node, as in Geurts, Ernst and Wehenkel (2006).

Classes and numbers share one score. Each row has a class and an amount: for classes the amount is
1, and for numbers there is one class. A cut gains what it moves each class's amount away from an
even share, which is the fall in Gini impurity or in squared error.

Rows are read whole and four at a time, since a processor handles many adjacent columns as quickly
as one.
"""

from typing import NamedTuple

import numpy as np

from rfviz.core.compiled import helper
from rfviz.core.forest.splitmix import below, fraction, swap


class Sample(NamedTuple):
    """What one tree sees. Its draws have each class together, and so have a node's members."""

    block: np.ndarray  # the draws, then any wanted rows; padded with constant columns
    columns: np.ndarray  # which of the table's those are
    classes: np.ndarray
    amounts: np.ndarray


class SplitBuffers(NamedTuple):
    """Scratch arrays, per column of the block. A node is too brief to make its own."""

    deck: np.ndarray  # the columns; those tried are dealt to the front
    picks: np.ndarray  # where each came from
    low: np.ndarray
    high: np.ndarray
    cuts: np.ndarray
    n_left: np.ndarray
    left: np.ndarray  # the amount of one class
    squares: np.ndarray  # over the classes, of left²
    products: np.ndarray  # and of left × total


@helper
def new_buffers(sample: Sample) -> SplitBuffers:
    n_columns = len(sample.columns)
    deck = np.empty(n_columns, np.uint32)
    picks = np.empty(n_columns, np.uint32)
    for c in range(n_columns):
        deck[c] = c
    f = np.zeros((5, sample.block.shape[1]), np.float32)
    d = np.empty((2, sample.block.shape[1]))
    return SplitBuffers(deck, picks, f[0], f[1], f[2], f[3], f[4], d[0], d[1])


@helper
def best_cut(
    seed: int,
    sample: Sample,
    members: np.ndarray,
    mean: float,
    per_split: int,
    leaf_size: int,
    w: SplitBuffers,
) -> int:
    """Return the block's column whose cut in `w.cuts` gains most, or -1 if none is allowed.

    The gain is the sum over classes of (left amount - its even share)², over n_left × n_right.
    """
    _find_ranges(sample.block, members, w)
    n_tried = _draw_cuts(seed, per_split, w)
    totals = _sum_left(sample, members, mean, w)
    best = -1
    best_gain = -1.0
    for i in range(n_tried - 1, -1, -1):
        c = w.deck[i]
        swap(w.deck, i, w.picks[i])  # back, so that the next node finds the deck as this one did
        n_left, n_right = np.float64(w.n_left[c]), len(members) - w.n_left[c]
        share = n_left / len(members)
        gain = (w.squares[c] - 2 * share * w.products[c] + share**2 * totals) / (n_left * n_right)
        if (min(n_left, n_right) >= leaf_size) & (gain > best_gain):
            best = c
            best_gain = gain
    return best


@helper
def _four(members: np.ndarray, i: int) -> tuple[int, int, int, int]:
    """Return four members from the `i`th on, repeating the last if they run out."""
    end = len(members) - 1
    return members[i], members[min(i + 1, end)], members[min(i + 2, end)], members[min(i + 3, end)]


@helper
def _find_ranges(block: np.ndarray, members: np.ndarray, w: SplitBuffers) -> None:
    low, high = w.low, w.high
    for j in range(len(low)):
        low[j], high[j] = np.inf, -np.inf
    for i in range(0, len(members), 4):
        a, b, c, d = _four(members, i)
        for j in range(len(low)):
            values = block[a, j], block[b, j], block[c, j], block[d, j]
            low[j], high[j] = min(min(values), low[j]), max(max(values), high[j])


@helper
def _draw_cuts(seed: int, per_split: int, w: SplitBuffers) -> int:
    """Draw cuts in `per_split` columns, and in more while all are constant; return how many."""
    n_tried = 0
    any_varies = False
    while n_tried < len(w.deck) and (n_tried < per_split or not any_varies):
        w.picks[n_tried] = n_tried + below(seed, 2 * n_tried, len(w.deck) - n_tried)
        swap(w.deck, n_tried, w.picks[n_tried])
        c = w.deck[n_tried]
        cut = np.float32(w.low[c] + fraction(seed, 2 * n_tried + 1) * (w.high[c] - w.low[c]))
        w.cuts[c] = cut if cut < w.high[c] else w.low[c]
        any_varies |= w.low[c] < w.high[c]
        n_tried += 1
    return n_tried


@helper
def _sum_left(sample: Sample, members: np.ndarray, mean: float, w: SplitBuffers) -> float:
    """Sum what lies left of each cut, and return the sum over the classes of total²."""
    one_class = sample.classes[members[0]] == sample.classes[members[-1]]
    centre = mean if one_class else 0.0  # so that float32 sees small differences of large numbers
    for j in range(len(w.cuts)):
        w.n_left[j] = w.left[j] = w.squares[j] = w.products[j] = 0
    start = 0
    totals = 0.0
    while start < len(members):
        stop = end_of_class(sample, members, start)
        total = _add_class(sample, members[start:stop], centre, w)
        for j in range(len(w.cuts)):
            w.squares[j] += np.float64(w.left[j]) ** 2
            w.products[j] += w.left[j] * total
            w.left[j] = 0
        start = stop
        totals += total**2
    return totals


@helper
def _add_class(sample: Sample, members: np.ndarray, centre: float, w: SplitBuffers) -> float:
    block = sample.block
    cuts, n_left, left = w.cuts, w.n_left, w.left
    total = 0.0
    for i in range(0, len(members), 4):
        a, b, c, d = _four(members, i)
        n_a, of_a = _count_and_amount(sample, a, centre, True)
        n_b, of_b = _count_and_amount(sample, b, centre, i + 1 < len(members))
        n_c, of_c = _count_and_amount(sample, c, centre, i + 2 < len(members))
        n_d, of_d = _count_and_amount(sample, d, centre, i + 3 < len(members))
        total += float(of_a + of_b + of_c + of_d)
        for j in range(len(cuts)):
            p, q = np.float32(block[a, j] <= cuts[j]), np.float32(block[b, j] <= cuts[j])
            r, s = np.float32(block[c, j] <= cuts[j]), np.float32(block[d, j] <= cuts[j])
            n_left[j] += p * n_a + q * n_b + r * n_c + s * n_d
            left[j] += p * of_a + q * of_b + r * of_c + s * of_d
    return total


@helper
def _count_and_amount(
    sample: Sample, member: int, centre: float, counts: bool
) -> tuple[np.float32, np.float32]:
    """Return 1 and the member's amount, or zeros if it is only repeated to make up four."""
    return np.float32(counts), np.float32((sample.amounts[member] - centre) * counts)


@helper
def end_of_class(sample: Sample, members: np.ndarray, start: int) -> int:
    classes = sample.classes
    stop = len(members) if classes[members[start]] == classes[members[-1]] else start
    while stop < len(members) and classes[members[stop]] == classes[members[start]]:
        stop += 1
    return stop
