"""Trees as plain arrays, and the way of rows down them. The layout is rfviz's own."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from rfviz.core.compiled import Floats, FloatTable, Integers, IntegerTable, Longs, helper, kernel
from rfviz.core.parallel import in_threads

LEAF = np.uint16  # a tree on 2 × MAX_FITTED_ROWS rows has fewer than 65,536 nodes
DESCENTS_PER_TASK = 250_000


@dataclass(frozen=True, eq=False)
class Trees:
    """Trees end to end, each in depth-first order, so that a node's left child is the next one."""

    n_nodes: np.ndarray  # (n_trees,)
    column: np.ndarray  # per node, int32; -1 for a leaf
    threshold: np.ndarray  # per node, float32; values up to it go left
    link: np.ndarray  # per node, int32: the steps to its right child, or a leaf's number
    level_orders: np.ndarray  # (n_trees, …) int32: the random order of each category's levels
    level_starts: np.ndarray  # see the function of that name

    @classmethod
    def of_splits(
        cls,
        n_nodes: np.ndarray,
        column: np.ndarray,
        threshold: np.ndarray,
        to_right: np.ndarray,
        level_orders: np.ndarray,
        n_levels: np.ndarray,
    ) -> "Trees":
        """Build trees from a `threshold` and steps `to_right` for only those nodes that split."""
        splits = column >= 0
        n_leaves = (n_nodes.astype(np.int64) + 1) // 2
        thresholds = np.zeros(len(column), np.float32)
        thresholds[splits] = threshold
        link = np.zeros(len(column), np.int32)
        link[splits] = to_right
        link[~splits] = np.arange(n_leaves.sum()) - np.repeat(_starts(n_leaves)[:-1], n_leaves)
        orders = level_orders.astype(np.int32)
        return cls(
            n_nodes, column.astype(np.int32), thresholds, link, orders, level_starts(n_levels)
        )

    @classmethod
    def joined(cls, parts: Sequence["Trees"]) -> "Trees":
        names = ("n_nodes", "column", "threshold", "link", "level_orders")
        arrays = {name: np.concatenate([getattr(part, name) for part in parts]) for name in names}
        return cls(**arrays, level_starts=parts[0].level_starts)

    def within(self, n_levels: np.ndarray, first_column: int) -> "Trees":
        """Return the trees for a wider table, in which their columns start at `first_column`.

        Only the first columns of that table may have levels.
        """
        starts = level_starts(n_levels)
        orders = np.zeros((len(self), starts[-1]), np.int32)
        orders[:, : self.level_orders.shape[1]] = self.level_orders
        column = self.column + np.int32(first_column) * (self.column >= 0)
        return replace(self, column=column, level_orders=orders, level_starts=starts)

    def __len__(self) -> int:
        return len(self.n_nodes)

    @cached_property
    def _node_starts(self) -> np.ndarray:
        return _starts(self.n_nodes)

    @cached_property
    def leaf_starts(self) -> np.ndarray:
        """Where each tree's leaves begin, in an array with an entry for every leaf."""
        return _starts((self.n_nodes + 1) // 2)[:-1]

    def columns_of(self, tree: int) -> np.ndarray:
        used = np.unique(self.column[self._node_starts[tree] : self._node_starts[tree + 1]])
        return used[used >= 0]

    def leaves(self, table: np.ndarray, trees: range | None = None) -> np.ndarray:
        """Return the (n_trees, n_rows) leaves in which the rows of a table on the grid end."""
        wanted = trees or range(len(self))
        columns = np.ascontiguousarray(table.T, np.float32)
        used = self.column[self._node_starts[wanted.start] : self._node_starts[wanted.stop]]
        if used.max() >= len(columns):
            raise ValueError(f"The trees were not grown on {len(columns)} columns")
        size = max(1, DESCENTS_PER_TASK // max(len(table), 1))

        def route(first: int) -> np.ndarray:
            stop = min(first + size, wanted.stop)
            nodes = self._node_starts[first:stop], self.column, self.threshold, self.link
            return _route(columns, *nodes, self.level_orders[first:stop], self.level_starts)

        return np.concatenate(list(in_threads(route, wanted[::size])))


def level_starts(n_levels: np.ndarray) -> np.ndarray:
    """Return the (n_columns + 1,) places where each column's levels start in a tree's orders.

    A number has none there, and nor do two levels, which split the same way in either order.
    """
    return _starts(np.where(n_levels > 2, n_levels, 0))


def _starts(sizes: np.ndarray) -> np.ndarray:
    return np.concatenate([[0], np.cumsum(sizes, dtype=np.int64)])


@kernel
def _route(
    columns: FloatTable,
    roots: Longs,
    column: Integers,
    threshold: Floats,
    link: Integers,
    level_orders: IntegerTable,
    level_starts: Longs,
) -> np.ndarray:
    """Send all the rows down together; singly, the processor guesses half their turns wrong."""
    n_rows = columns.shape[1]
    leaves = np.empty((len(roots), n_rows), np.uint16)
    rows = np.empty(n_rows, np.uint32)
    spare = np.empty(n_rows, np.uint32)
    for t in range(len(roots)):
        for i in range(n_rows):
            rows[i] = i
        waiting = [(roots[t], 0, n_rows)]
        while waiting:
            node, start, stop = waiting.pop()
            while start < stop and column[node] >= 0:
                j = column[node]
                order = level_orders[t, level_starts[j] : level_starts[j + 1]]
                middle = start + partition(
                    rows[start:stop], spare, columns[j], order, threshold[node]
                )
                if middle < stop:
                    waiting.append((node + link[node], middle, stop))
                node += 1
                stop = middle
            for row in rows[start:stop]:
                leaves[t, row] = link[node]
    return leaves


@helper
def partition(
    rows: np.ndarray, spare: np.ndarray, values: np.ndarray, order: np.ndarray, threshold: float
) -> int:
    """Move the rows that go left to the front, keeping their order, and count them.

    Each row is written to both sides and only one side advances, so there is no branch to guess.
    """
    n_left, n_right = np.uint64(0), np.uint64(0)
    for i in range(len(rows)):
        row = rows[i]
        goes_left = ranked(values[row], order) <= threshold
        rows[n_left] = spare[n_right] = row
        n_left += np.uint64(goes_left)
        n_right += np.uint64(not goes_left)
    right = rows[n_left:]
    for i in range(len(right)):
        right[i] = spare[i]
    return len(rows) - len(right)


@helper
def ranked(value: float, order: np.ndarray) -> np.float32:
    """Return a level's place in a tree's order, or a number itself. No code reads past the end."""
    if len(order):
        return np.float32(order[min(np.uint64(value), np.uint64(len(order) - 1))])
    return np.float32(value)
