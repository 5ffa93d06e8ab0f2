"""Growing forests (Breiman 2001), and what they keep. `published.py` grows the published kind.

The refined forests, and the second round of a guided forest, are rfviz's own.
"""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, fields, replace
from typing import Self

import numpy as np

from rfviz.core import progress
from rfviz.core.dataset import Dataset, Guide
from rfviz.core.errors import LeafSizeError
from rfviz.core.forest.batches import TreeBatch, forest_batches, mapper_for
from rfviz.core.forest.column_plan import ColumnPlan, plain_plan, plan_columns
from rfviz.core.forest.grid import SplitGrid
from rfviz.core.forest.mixtures import MIXTURES_PER_TREE, Mixtures, principal_loadings, project
from rfviz.core.forest.out_of_bag import tally
from rfviz.core.forest.proximity import Proximity
from rfviz.core.forest.task import Task
from rfviz.core.forest.trees import LEAF, Trees
from rfviz.core.params import MAX_FITTED_ROWS, ForestParams

MIXED_SHARE = 0.3  # of the refined forests, which see mixtures of the columns
MIXTURES_PER_SPLIT = 4
# Trees that share synthetic rows share their accidents, which matter most in a small table. So the
# refined method draws them afresh after this many trees, or in a large table after more.
FEWEST_TREES_PER_SET = 5
ROWS_PER_TREE = 400
CELLS_PER_TREE = 10_000
LEAVES_PER_CHUNK = 20_000_000  # of other rows, to bound the memory


@dataclass(frozen=True, eq=False)
class TrainingData:
    """The rows that forests are grown on, as the trees see them."""

    params: ForestParams  # with `max_features` as it is used
    max_features_asked: int | None
    n_rows: int  # in use, whether fitted or not
    fitted: np.ndarray  # positions, among the rows in use, of those that the trees are grown on
    data: Dataset  # those rows, filled
    table: np.ndarray  # and on the grid
    guide: Guide | None  # for those rows
    plan: ColumnPlan
    grid: SplitGrid
    mixtures: Mixtures

    @staticmethod
    def of(
        data: Dataset,
        params: ForestParams,
        rng: np.random.Generator,
        guide: Guide | None = None,
        left_out: Sequence[int] = (),
    ) -> "TrainingData":
        """Sample the filled `data` if it has too many rows, and put its columns on their scales."""
        fitted, sample = data.sample(MAX_FITTED_ROWS, rng, left_out)
        plain = plain_plan(data.n_columns)
        plan = plan_columns(sample, rng) if params.method == "refined" else plain
        if guide:  # a column may bear on the classes and on nothing else
            plan = replace(plan, shown=plain.shown)
        elif params.reference == "uniform":
            plan = replace(plan, uniform=plain.uniform + 1)
        grid = SplitGrid(sample.values, sample.n_levels, plan.log_scales)
        table = grid.rows(sample.values)
        mixtures = Mixtures()
        if params.method == "refined" and not guide:
            mixtures = Mixtures(principal_loadings(table, sample.n_levels, plan.shown))
        per_split = params.max_features or max(1, int(np.sqrt(data.n_columns)))
        used = replace(params, max_features=min(per_split, data.n_columns))
        guide = guide and guide.of_rows(fitted)
        n_rows = len(data.values)
        return TrainingData(
            used, params.max_features, n_rows, fitted, sample, table, guide, plan, grid, mixtures
        )

    def of_rows(self, rows: np.ndarray) -> Self:
        """Return a copy with only some of the fitted rows, and the columns on the same scales."""
        return replace(
            self,
            fitted=self.fitted[rows],
            data=self.data.rows(rows),
            table=self.table[rows],
            guide=self.guide and self.guide.of_rows(rows),
        )

    @property
    def is_sampled(self) -> bool:
        return self.n_rows > len(self.fitted) >= MAX_FITTED_ROWS

    @property
    def classes(self) -> np.ndarray:
        """The guide's classes, numbered among those that occur; or else real and synthetic."""
        if self.guide:
            return np.unique(self.guide.classes, return_inverse=True)[1]
        return np.repeat([1, 0], len(self.table))

    def task(self, rng: np.random.Generator) -> Task:
        """Return the task of predicting the guide, or else of spotting fresh synthetic rows."""
        if self.guide:
            return Task(self.table, self.data.n_levels, self.classes, self.plan.shown)
        return Task.real_against_synthetic(self.table, self.data.n_levels, self.plan, rng)

    def components(self, table: np.ndarray) -> np.ndarray:
        """Return the principal components of rows on the grid."""
        return project(table, self.data.n_levels, self.mixtures.loadings)


@dataclass(frozen=True, eq=False)
class Forest(TrainingData):
    """All the trees of all the forests."""

    trees: Trees
    proximity: Proximity
    oob_curves: np.ndarray  # per forest that sees the columns, its OOB error as trees are added
    oob_votes: np.ndarray  # (n_fitted, n_classes) the real rows' OOB votes over all forests

    def check_leaf_size(self, n_clusters: int) -> None:
        """Refuse if it is the leaves, and not the rows, that are too alike for so many clusters."""
        size = self.params.leaf_size
        too_few = size > 1 and self.proximity.n_distinct <= n_clusters
        if too_few and n_clusters < len(np.unique(self.data.values, axis=0)):
            raise LeafSizeError(size, len(self.fitted), n_clusters)

    def leaves(self, table: np.ndarray) -> np.ndarray:
        """Return the (n_rows, n_trees) leaves of other rows, which are filled and on the grid."""
        return leaves_in(self.trees, self.mixtures, table, self.data.n_levels)

    def route(self, values: np.ndarray) -> Iterator[tuple[np.ndarray, ...]]:
        """Yield chunks of other filled rows: as they are, on the grid, and as leaves."""
        size = max(1, LEAVES_PER_CHUNK // len(self.trees))
        starts = range(0, len(values), size)
        for start in progress.track("Passing rows down the trees", starts, len(starts)):
            table = self.grid.rows(values[start : start + size])
            yield values[start : start + size], table, self.leaves(table)


def leaves_in(
    trees: Trees, mixtures: Mixtures, table: np.ndarray, n_levels: np.ndarray
) -> np.ndarray:
    """Return the (n_rows, n_trees) leaves of rows on the grid, in trees that may see mixtures."""
    return trees.leaves(np.vstack([table.T, mixtures.mixed(table, n_levels).T]).T).T


def fit_trees(training: TrainingData, batches: Iterable[TreeBatch], n_tested: int) -> Forest:
    """Grow the batches of all the forests. The first `n_tested` forests get out-of-bag errors."""
    params = training.params
    n_real = len(training.table)
    n_levels = np.append(training.data.n_levels, np.zeros(training.mixtures.blends.shape[1], int))
    classes = training.classes
    votes = np.zeros((n_tested, training.guide.n_classes if training.guide else 2, len(classes)))
    errors = np.empty(n_tested * params.n_trees)
    leaves = np.empty((params.n_forests * params.n_trees, n_real), LEAF)
    parts = []
    done = 0
    progress.report("Growing the forests")
    mapper = mapper_for(training.table.size, best_split=params.method == "published")
    for fitted, reached, first_column in mapper(TreeBatch.grow_and_route, batches):
        trees = slice(done, done + len(reached))
        leaves[trees] = reached[:, :n_real]
        if (forest := done // params.n_trees) < n_tested:
            votes[forest], errors[trees] = tally(votes[forest], classes, fitted, reached)
        parts.append(fitted.trees.within(n_levels, first_column))
        done = trees.stop
        progress.report("Growing the forests", done / len(leaves))
    return Forest(
        **{field.name: getattr(training, field.name) for field in fields(TrainingData)},
        trees=Trees.joined(parts),
        proximity=Proximity(leaves.T),
        oob_curves=errors.reshape(n_tested, params.n_trees),
        oob_votes=votes.sum(axis=0).T[:n_real],
    )


def grow_refined(training: TrainingData, rng: np.random.Generator) -> Forest:
    """Grow extremely randomised trees against synthetic rows, some on mixtures of the columns."""
    params = training.params
    table = training.table
    size = max(FEWEST_TREES_PER_SET, len(table) // ROWS_PER_TREE, table.size // CELLS_PER_TREE)
    sizes = [min(size, params.n_trees - start) for start in range(0, params.n_trees, size)]
    n_mixed = round(MIXED_SHARE * params.n_forests) * (training.mixtures.loadings.shape[1] > 1)
    n_plain = params.n_forests - n_mixed
    training = replace(training, mixtures=training.mixtures.blended(n_mixed * len(sizes), rng))

    def batches() -> Iterator[TreeBatch]:
        for forest_rng in rng.spawn(params.n_forests)[:n_plain]:
            tasks = ((training.task(forest_rng), n_trees) for n_trees in sizes)
            yield from forest_batches(tasks, params, forest_rng)
        yield from _on_mixtures(training, sizes * n_mixed, rng)

    return fit_trees(training, batches(), n_plain)


def _on_mixtures(
    training: TrainingData, sizes: list[int], rng: np.random.Generator
) -> Iterator[TreeBatch]:
    """Yield the batches for sets of so many trees, each set with mixtures of its own."""
    mixed = training.mixtures.mixed(training.table, training.data.n_levels)
    params = replace(training.params, max_features=MIXTURES_PER_SPLIT)
    plan = plain_plan(MIXTURES_PER_TREE)
    for start, n_trees in zip(range(0, mixed.shape[1], MIXTURES_PER_TREE), sizes, strict=True):
        real = np.ascontiguousarray(mixed[:, start : start + MIXTURES_PER_TREE])
        task = Task.real_against_synthetic(real, np.zeros(MIXTURES_PER_TREE, int), plan, rng)
        first_column = training.data.n_columns + start
        for batch in forest_batches([(task, n_trees)], params, rng):
            yield replace(batch, routed=real, n_shared=len(real), first_column=first_column)


def grow_guided(training: TrainingData, rng: np.random.Generator) -> Forest:
    """Grow forests that predict the guide, and take the proximity from a second round.

    Trees memorise the classes that they learn, so any column would be "found" again. The second
    round learns each row's class as the trees that never saw that row predict it.
    """
    params = training.params
    task = training.task(rng)

    def batches(targets: Iterable[np.ndarray]) -> Iterator[TreeBatch]:
        for target, forest_rng in zip(targets, rng.spawn(params.n_forests), strict=True):
            tasks = [(replace(task, target=target), params.n_trees)]
            yield from forest_batches(tasks, params, forest_rng)

    first = fit_trees(training, batches([task.target] * params.n_forests), params.n_forests)
    guesses = (_draw_classes(first.oob_votes, rng) for _ in range(params.n_forests))
    second = fit_trees(training, batches(guesses), 0)
    return replace(first, trees=second.trees, proximity=second.proximity)


def _draw_classes(votes: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """Draw a class for each row. The squares favour the winner, but leave a close vote open."""
    chances = (votes**2 + 1e-9).cumsum(axis=1)
    return (chances > rng.random((len(votes), 1)) * chances[:, -1:]).argmax(axis=1)
