"""Trees in small batches, to share out, show and stop the work. This is rfviz's own."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from rfviz.core.forest.best_split import grow_best_split
from rfviz.core.forest.extra_trees import grow_trees
from rfviz.core.forest.splitmix import seeds_from
from rfviz.core.forest.task import DRAWS_PER_TREE, FittedTrees, Task, TreeParams
from rfviz.core.parallel import in_threads, on_workers
from rfviz.core.params import ForestParams
from rfviz.core.progress import Mapper

EXTRA_TREES_PER_BATCH = 50
BEST_SPLIT_TREES_PER_BATCH = 5  # they are far slower
SMALL_TABLE = 5_000  # cells


@dataclass(frozen=True, eq=False)
class TreeBatch:
    task: Task
    params: TreeParams
    seeds: Any  # one per tree, of the kind that its builder takes
    routed: np.ndarray  # the real rows, then any synthetic ones on which the forest is tested
    n_shared: int  # how many of those are also the task's first rows
    first_column: int = 0  # of the task's, among the columns and mixtures

    def grow(self) -> FittedTrees:
        builder = grow_best_split if self.params.best_split else grow_trees
        return builder(self.task, self.params, self.seeds)

    def grow_and_route(self) -> tuple[FittedTrees, np.ndarray, int]:
        """Return the trees, with the routed rows' draws; those rows' leaves; and `first_column`."""
        fitted = self.grow()
        draws = np.zeros((len(fitted.trees), len(self.routed)), np.uint8)
        draws[:, : self.n_shared] = fitted.draws[:, : self.n_shared]
        return replace(fitted, draws=draws), fitted.trees.leaves(self.routed), self.first_column


def forest_batches(
    tasks: Iterable[tuple[Task, int]], params: ForestParams, rng: np.random.Generator
) -> Iterator[TreeBatch]:
    """Yield one forest's batches, with so many trees for each task.

    All are tested on the rows of the first task. Any others share its real rows, the first half.
    """
    published = params.method == "published"
    size = BEST_SPLIT_TREES_PER_BATCH if published else EXTRA_TREES_PER_BATCH
    routed = None
    for task, n_trees in tasks:
        n_shared = len(task.table) if routed is None else len(task.table) // 2
        routed = np.asfortranarray(task.table) if routed is None else routed
        n_draws = len(task.table) if published else min(len(task.table), DRAWS_PER_TREE)
        per_split = params.max_features or 1
        tree_params = TreeParams(n_draws, True, per_split, params.leaf_size, best_split=published)
        seeds = rng.spawn(n_trees) if published else seeds_from(rng, n_trees)
        for i in range(0, n_trees, size):
            yield TreeBatch(task, tree_params, seeds[i : i + size], routed, n_shared)


def mapper_for(n_cells: int, *, best_split: bool = False) -> Mapper:
    """Choose how to share out the batches of a table. A small one is not worth sending away.

    scikit-learn's trees on a small table are mostly Python, which even threads would slow.
    """
    if n_cells >= SMALL_TABLE:
        return on_workers
    return map if best_split else in_threads
