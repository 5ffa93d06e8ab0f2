"""What each set of trees learns: real against synthetic rows, or the classes of a guide."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace

import numpy as np

from rfviz.core.forest.batches import Batch, batches_of
from rfviz.core.forest.column_plan import ColumnPlan, plain_plan
from rfviz.core.forest.mixtures import MIXTURES_PER_TREE
from rfviz.core.forest.synthetic import synthetic_rows
from rfviz.core.forest.task import Grown, Rules, Task

FEWEST_PER_SET, CELLS_PER_TREE = 25, 10_000
MIXTURES_PER_SPLIT = 4


@dataclass(frozen=True, eq=False)
class Lesson:
    batch: Batch
    judged: np.ndarray  # the real rows, then any synthetic ones on which the forest is tested
    drawn_from: int  # how many of those were the task's
    first_column: int = 0  # of the task's, among the columns and mixtures

    def learn(self) -> tuple[Grown, np.ndarray, int]:
        """The trees, the leaves of the judged rows, and the first column."""
        grown = self.batch.grow()
        draws = np.zeros((len(grown.trees), len(self.judged)), np.uint8)
        draws[:, : self.drawn_from] = grown.draws[:, : self.drawn_from]
        return replace(grown, draws=draws), grown.trees.leaves(self.judged), self.first_column


def set_sizes(n_trees: int, n_cells: int) -> list[int]:
    """Trees that share synthetic rows share their accidents, which matter in a small table."""
    size = max(FEWEST_PER_SET, n_cells // CELLS_PER_TREE)
    return [min(size, n_trees - start) for start in range(0, n_trees, size)]


def make_task(
    real: np.ndarray,
    n_levels: np.ndarray,
    plan: ColumnPlan,
    classes: np.ndarray | None,
    rng: np.random.Generator,
) -> Task:
    """To predict the `classes`, or else to tell the real rows, which come first, from others."""
    if classes is not None:
        return Task(real, n_levels, classes, plan.shown)
    table = np.vstack([real, synthetic_rows(real, n_levels, plan.uniform, rng)])
    return Task(table, n_levels, np.repeat([1, 0], len(real)), plan.shown)


def on_columns(
    new_task: Callable[[], Task],
    rules_for: Callable[[Task], Rules],
    n_real: int,
    sizes: list[int],
    rng: np.random.Generator,
) -> Iterator[Lesson]:
    """One forest, with a task for each set. All are tested on the rows of the first."""
    for i, size in enumerate(sizes):
        task = new_task()
        if not i:
            judged = np.asfortranarray(task.table)
        for batch in batches_of(task, rules_for(task), size, rng):
            yield Lesson(batch, judged, n_real if i else len(judged))


def on_mixtures(
    mixed: np.ndarray,
    first_column: int,
    rules_for: Callable[[Task], Rules],
    sizes: list[int],
    rng: np.random.Generator,
) -> Iterator[Lesson]:
    """Each set has its own part of the `mixed` columns."""
    plan, n_levels = plain_plan(MIXTURES_PER_TREE), np.zeros(MIXTURES_PER_TREE, int)
    for start, size in zip(range(0, mixed.shape[1], MIXTURES_PER_TREE), sizes, strict=True):
        real = np.ascontiguousarray(mixed[:, start : start + MIXTURES_PER_TREE])
        task = make_task(real, n_levels, plan, None, rng)
        rules = replace(rules_for(task), columns_per_split=MIXTURES_PER_SPLIT)
        for batch in batches_of(task, rules, size, rng):
            yield Lesson(batch, real, len(real), first_column + start)
