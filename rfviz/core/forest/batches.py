"""Trees are grown some at a time, so that the work can be shared out, shown and stopped."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np

from rfviz.core.forest.best_split import grow_best_split
from rfviz.core.forest.builder import grow_trees
from rfviz.core.forest.chance import seeds_from
from rfviz.core.forest.task import Grown, Rules, Task
from rfviz.core.parallel import in_threads, on_workers
from rfviz.core.progress import Mapper

RANDOM_PER_BATCH, BEST_PER_BATCH = 50, 5
SMALL_TABLE = 5_000  # cells


@dataclass(frozen=True, eq=False)
class Batch:
    task: Task
    rules: Rules
    seeds: Any  # one per tree, of the kind that its builder takes

    def grow(self) -> Grown:
        builder = grow_best_split if self.rules.best_split else grow_trees
        return builder(self.task, self.rules, self.seeds)


def batches_of(task: Task, rules: Rules, n_trees: int, rng: np.random.Generator) -> Iterator[Batch]:
    seeds = rng.spawn(n_trees) if rules.best_split else seeds_from(rng, n_trees)
    size = BEST_PER_BATCH if rules.best_split else RANDOM_PER_BATCH
    return (Batch(task, rules, seeds[i : i + size]) for i in range(0, n_trees, size))


def mapper_for(n_cells: int, *, best_split: bool = False) -> Mapper:
    """A small table is not worth sending to a cluster.

    scikit-learn's trees on one are mostly Python, which even threads would slow.
    """
    if n_cells >= SMALL_TABLE:
        return on_workers
    return map if best_split else in_threads
