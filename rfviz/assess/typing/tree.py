"""Growing the typing tree, and pruning it until it is small."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from rfviz.assess.typing.questions import MOST_BINS, Binned, Question
from rfviz.core.statistics import cross_table
from rfviz.table.table import Table

USUAL_LEAVES = 12
MOST_LEAVES = 16  # more than the usual only while under the wanted accuracy
WANTED_ACCURACY = 0.92
_GROWN_LEAVES = 40
_WORTH_A_LEAF = 0.004  # of the rows put right
Path = tuple[tuple[Question, bool], ...]


@dataclass(eq=False)
class Node:
    counts: np.ndarray  # of the fitted rows, by cluster
    question: Question | None = None
    branches: tuple["Node", ...] = ()  # for yes, and for no

    @property
    def cluster(self) -> int:
        return int(self.counts.argmax())

    def walk(self, path: Path = ()) -> Iterator[tuple["Node", Path]]:
        yield self, path
        for branch, answer in zip(self.branches, (True, False), strict=False):
            assert self.question
            yield from branch.walk((*path, (self.question, answer)))

    @property
    def leaves(self) -> list[tuple["Node", Path]]:
        return [(node, path) for node, path in self.walk() if not node.branches]

    @property
    def n_right(self) -> int:
        return sum(b.n_right for b in self.branches) if self.branches else int(self.counts.max())

    @property
    def columns(self) -> list[str]:
        """The columns that it asks about, in order of Gini importance."""
        gains: dict[str, float] = {}
        for node, _ in self.walk():
            if node.question:
                gain = sum(_purity(b.counts) for b in node.branches) - _purity(node.counts)
                gains[node.question.column] = gains.get(node.question.column, 0) + gain
        return sorted(gains, key=lambda name: -gains[name])

    def predict(self, table: Table, rows: np.ndarray) -> np.ndarray:
        labels = np.full(len(rows), self.cluster)
        if self.question:
            yes = self.question.asked_of(table[self.question.column], rows)
            for branch, side in zip(self.branches, (yes, ~yes), strict=True):
                labels[side] = branch.predict(table, rows[side])
        return labels


def _purity(counts: np.ndarray) -> np.ndarray:
    """Return the number of rows times 1 less their Gini impurity."""
    return (counts.astype(float) ** 2).sum(axis=-1) / np.maximum(counts.sum(axis=-1), 1)


def best_question(
    columns: Sequence[Binned], rows: np.ndarray, labels: np.ndarray, k: int
) -> tuple[float, Binned, np.ndarray]:
    """Return the best question's gain in purity, its column, and which bins say yes."""
    labels = labels[rows]
    counts = np.array([cross_table(c.bins[rows], labels, MOST_BINS + 1, k) for c in columns])
    known = counts[:, :-1]
    total = counts[0].sum(axis=0)
    # A number's bins are tried from either end; a category's in order of each cluster's share.
    orders = np.broadcast_to(np.arange(MOST_BINS), (len(columns), 2 * k, MOST_BINS)).copy()
    orders[:, 1::2] = orders[:, 1::2, ::-1]
    for j, binned in enumerate(columns):
        if binned.column.part == "option":  # always "is it ticked?", which a blank box can answer
            orders[j] = np.roll(np.arange(MOST_BINS), 1 - len(binned.cuts))
        elif binned.column.levels and not binned.column.ordered:
            sizes = known[j].sum(axis=1)
            shares = (known[j] / np.maximum(sizes, 1)[:, None]).T
            keys = np.where(sizes, np.vstack([-shares, shares]), np.inf)
            orders[j] = np.argsort(keys, kind="stable")
    yes = known[np.arange(len(columns))[:, None, None], orders].cumsum(axis=2)
    n_yes = yes.sum(axis=3)
    gains = _purity(yes) + _purity(total - yes) - _purity(total)
    gains[(n_yes == 0) | (n_yes == known.sum(axis=(1, 2))[:, None, None])] = -1
    # Of equals, the one whose yes side is smaller, so that missing values go with the majority.
    j, order, last = np.unravel_index((gains.round(9) - 1e-12 * n_yes).argmax(), gains.shape)
    says_yes = np.isin(np.arange(MOST_BINS + 1), orders[j, order, : last + 1])
    return float(gains[j, order, last]), columns[j], says_yes


def grow(columns: Sequence[Binned], labels: np.ndarray, k: int) -> Node:
    """Grow a tree by always making the best split next, and prune it."""
    root = Node(np.bincount(labels, minlength=k))
    rows = np.arange(len(labels))
    waiting = [(root, rows, best_question(columns, rows, labels, k))] if columns else []
    for _ in range(max(_GROWN_LEAVES, 3 * k) - 1):
        waiting.sort(key=lambda entry: entry[2][0])
        if not waiting or waiting[-1][2][0] < 1e-6:
            break
        node, rows, (_, binned, says_yes) = waiting.pop()
        yes = says_yes[binned.bins[rows]]
        sides = (rows[yes], rows[~yes])
        node.question = binned.question(says_yes)
        node.branches = tuple(Node(np.bincount(labels[side], minlength=k)) for side in sides)
        for branch, side in zip(node.branches, sides, strict=True):
            if branch.counts.max() < len(side):
                waiting.append((branch, side, best_question(columns, side, labels, k)))
    _prune(root, k)
    return root


def _prune(root: Node, k: int) -> None:
    """Prune by the weakest link: the subtree that puts the fewest rows right for its leaves."""
    n_rows = root.counts.sum()
    while root.branches:
        leaves = [leaf for leaf, _ in root.leaves]
        n_of_cluster = np.bincount([leaf.cluster for leaf in leaves], minlength=k)
        costs = {}
        for node, _ in root.walk():
            if node.branches:
                inside = [leaf.cluster for leaf, _ in node.leaves]
                costs[node] = (node.n_right - node.counts.max()) / (len(inside) - 1)
                # A small cluster keeps a leaf, if that is right for more than a stray row.
                lost = {i for i in inside if inside.count(i) == n_of_cluster[i]} - {node.cluster}
                costs[node] += n_rows * any(node.counts[i] > 2 for i in lost)
        weakest = min(costs, key=costs.__getitem__)
        is_accurate = root.n_right - costs[weakest] >= WANTED_ACCURACY * n_rows
        most = max(USUAL_LEAVES if is_accurate else MOST_LEAVES, k + 4)
        if len(leaves) <= most and costs[weakest] > max(_WORTH_A_LEAF * n_rows, 1):
            return
        weakest.question = None
        weakest.branches = ()
