"""The published method's trees (Breiman 2001), which try every cut of the columns that they draw.

They are scikit-learn's. Splitting a category in a random order of its levels is rfviz's own.
"""

from collections.abc import Sequence

import numpy as np

from rfviz.core.forest.task import FittedTrees, Task, TreeParams
from rfviz.core.forest.trees import Trees, level_starts
from rfviz.core.parallel import late_import


def grow_best_split(
    task: Task, params: TreeParams, rngs: Sequence[np.random.Generator]
) -> FittedTrees:
    """Grow one tree per generator, each on a bootstrap draw of the rows."""
    trees, outputs, draws = zip(*(_one_tree(task, params, rng) for rng in rngs), strict=True)
    return FittedTrees(Trees.joined(trees), np.concatenate(outputs), np.array(draws, np.uint8))


def _one_tree(
    task: Task, params: TreeParams, rng: np.random.Generator
) -> tuple[Trees, np.ndarray, np.ndarray]:
    sklearn = late_import("sklearn")
    models = late_import("sklearn.tree")
    n_rows = len(task.table)
    shuffled = np.flatnonzero(np.diff(level_starts(task.n_levels)))
    draws = np.bincount(rng.integers(n_rows, size=n_rows), minlength=n_rows)
    orders = [rng.permutation(task.n_levels[j]) for j in shuffled]
    table = task.table.copy() if orders else task.table
    for j, order in zip(shuffled, orders, strict=True):
        table[:, j] = order[table[:, j].astype(np.intp)]
    # On classes 0 and 1 squared error picks the same splits as Gini, with less overhead per tree.
    binary = task.target.max() <= 1
    model = (models.DecisionTreeRegressor if binary else models.DecisionTreeClassifier)(
        max_features=params.columns_per_split,
        min_samples_leaf=params.leaf_size,
        random_state=np.random.RandomState(rng.bit_generator),  # far quicker than a seed
    )
    # On small tables scikit-learn's checks take longer than the tree.
    with sklearn.config_context(skip_parameter_validation=True, assume_finite=True):
        model.fit(table, task.target, sample_weight=draws.astype(float), check_input=False)
    fitted = model.tree_
    splits = np.flatnonzero(fitted.feature >= 0)
    # Rounding down sends every float32 the same way as the float64 threshold would.
    exact = fitted.threshold[splits]
    threshold = exact.astype(np.float32)
    tree = Trees.of_splits(
        np.array([fitted.node_count]),
        np.maximum(fitted.feature, -1),
        np.where(threshold > exact, np.nextafter(threshold, -np.inf), threshold),
        fitted.children_right[splits] - splits,
        np.concatenate([[], *orders])[None],
        task.n_levels,
    )
    shares = fitted.value[fitted.feature < 0, 0]
    votes = shares[:, 0] > 0.5 if binary else model.classes_[shares.argmax(axis=1)]
    return tree, votes.astype(float), draws
