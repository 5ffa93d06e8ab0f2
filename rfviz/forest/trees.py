"""One scikit-learn tree on a table with categories."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cache
from typing import Any

import numpy as np
from sklearn import config_context
from sklearn.tree import DecisionTreeRegressor


@dataclass(frozen=True, eq=False)
class Tree:
    """A tree's splits as plain arrays, a seventh of the size of scikit-learn's own.

    Nodes are in depth-first order, so a node's left child is the next one.
    """

    column: np.ndarray  # (n_nodes,) int32; -1 for a leaf
    threshold: np.ndarray  # (n_nodes,) float32; values up to it go left
    right: np.ndarray  # (n_nodes,) int32
    level_orders: dict[int, np.ndarray]  # this tree's random order of each category's levels

    def router(self) -> Callable[[np.ndarray], np.ndarray]:
        """A function from rows on the `Grid` to the nodes that they end in."""
        make, arguments, state = _empty_tree()
        n_nodes, splits = len(self.column), self.column >= 0
        nodes = np.zeros(n_nodes, dtype=state["nodes"].dtype)
        nodes["feature"], nodes["threshold"] = self.column, self.threshold
        nodes["left_child"] = np.where(splits, np.arange(1, n_nodes + 1), -1)
        nodes["right_child"] = np.where(splits, self.right, -1)
        compiled, values = make(*arguments), np.zeros((n_nodes, 1, 1))
        compiled.__setstate__({**state, "node_count": n_nodes, "nodes": nodes, "values": values})
        return lambda rows: compiled.apply(_reorder(rows, self.level_orders))

    def leaves(self, rows: np.ndarray) -> np.ndarray:
        return self.router()(rows)


@cache
def _empty_tree() -> Any:
    """How this version of scikit-learn rebuilds a tree; its compiled descent is what we want."""
    return DecisionTreeRegressor().fit([[0]], [0]).tree_.__reduce__()


def fit_tree(
    model: Any,
    rows: np.ndarray,
    target: np.ndarray,
    n_levels: np.ndarray,
    rng: np.random.Generator,
    weights: np.ndarray | None = None,
    columns: np.ndarray | None = None,
) -> tuple[Tree, np.ndarray]:
    """Fit an unfitted scikit-learn tree to rows on the `Grid` that hold only `columns`.

    Also returns what each node predicts: (n_nodes, n_classes) shares, or (n_nodes, 1) means.
    """
    orders = {int(j): rng.permutation(n_levels[j]).astype("f4") for j in shuffled_columns(n_levels)}
    model.random_state = np.random.RandomState(rng.bit_generator)  # far quicker than a seed
    columns = np.arange(len(n_levels)) if columns is None else columns
    rows = _reorder(
        rows, {int(i): orders[int(columns[i])] for i in shuffled_columns(n_levels[columns])}
    )
    # On small tables scikit-learn's checks take longer than the tree.
    with config_context(skip_parameter_validation=True, assume_finite=True):
        model.fit(rows, target, sample_weight=weights, check_input=False)
    fitted = model.tree_
    # Rounding down sends every float32 the same way as the float64 threshold would.
    threshold = fitted.threshold.astype(np.float32)
    threshold = np.where(threshold > fitted.threshold, np.nextafter(threshold, -np.inf), threshold)
    column = np.where(fitted.feature < 0, -1, columns[np.maximum(fitted.feature, 0)]).astype("i4")
    tree = Tree(column, threshold, fitted.children_right.astype(np.int32), orders)
    return tree, fitted.value[:, 0].copy()


def is_brief(rows: np.ndarray) -> bool:
    """Whether a tree on these rows takes less time than the Python around it."""
    return rows.size < 10_000


def shuffled_columns(n_levels: np.ndarray) -> np.ndarray:
    """Two levels split the same way in either order."""
    return np.flatnonzero(n_levels > 2)


def _reorder(rows: np.ndarray, orders: dict[int, np.ndarray]) -> np.ndarray:
    if not orders:
        return rows
    rows = rows.copy()
    for j, order in orders.items():
        rows[:, j] = order[rows[:, j].astype(np.intp)]
    return rows
