"""Growing the forests: real rows against synthetic ones, or against a known column."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, fields, replace
from functools import partial
from itertools import chain

import numpy as np

from rfviz import text
from rfviz.analysis.settings import MAX_FITTED_ROWS, Method, Reference, Settings
from rfviz.core import progress
from rfviz.core.forest.batches import mapper_for
from rfviz.core.forest.column_plan import ColumnPlan, plain_plan, plan_columns
from rfviz.core.forest.grid import SplitGrid
from rfviz.core.forest.lessons import Lesson, make_task, on_columns, on_mixtures, set_sizes
from rfviz.core.forest.mixtures import Mixtures, principal_loadings
from rfviz.core.forest.out_of_bag import tally
from rfviz.core.forest.proximity import Proximity
from rfviz.core.forest.task import Rules, Task
from rfviz.core.forest.trees import LEAF, Trees
from rfviz.errors import InputError
from rfviz.table.features import Features
from rfviz.table.selection import Response

DRAWS_PER_TREE = 2_000  # at most, in the refined method
MIXED_SHARE = 0.3  # of the refined forests, which see mixtures of the columns
LARGE_LEAF = 0.1  # of the rows


@dataclass(frozen=True)
class Recipe:
    """How to grow."""

    method: Method = Settings.method
    n_forests: int = Settings.n_forests
    n_trees: int = Settings.n_trees
    reference: Reference = Settings.reference
    max_features: int | None = Settings.max_features
    leaf_size: int = Settings.leaf_size

    def rules_for(self, task: Task) -> Rules:
        n_rows, refined = len(task.table), self.method == "refined"
        n_draws = min(n_rows, DRAWS_PER_TREE) if refined else n_rows
        return Rules(n_draws, True, self.max_features or 1, self.leaf_size, best_split=not refined)


@dataclass(frozen=True, eq=False)
class Ground:
    """What forests are grown on."""

    recipe: Recipe
    plan: ColumnPlan
    grid: SplitGrid
    mixtures: Mixtures
    fitted: np.ndarray  # positions, among the rows in use, of those the trees were grown on
    features: Features  # those rows, filled
    table: np.ndarray  # and on the grid
    guide: Response | None  # for those rows
    notes: tuple[str, ...]

    @property
    def classes(self) -> np.ndarray | None:
        """The guide's, numbered among those that occur."""
        return np.unique(self.guide.classes, return_inverse=True)[1] if self.guide else None

    def components(self, table: np.ndarray) -> np.ndarray:
        return self.mixtures.components(table, self.features.n_levels)


@dataclass(frozen=True, eq=False)
class Forest(Ground):
    """All the trees of all the forests."""

    trees: Trees
    proximity: Proximity
    oob_curves: np.ndarray  # per forest that sees the columns, its OOB error as trees are added
    oob_votes: np.ndarray  # (n_fitted, n_classes) the real rows' OOB votes over all forests

    @property
    def made_by(self) -> str:
        """One line to stand under any result."""
        guided = f", guided by {self.guide.name}" if self.guide else ""
        return f"{self.recipe.method.capitalize()} method, {len(self.trees):,} trees{guided}."

    def check_leaf_size(self, n_clusters: int) -> None:
        """Refuse if it is the leaves, and not the rows, that are too alike for so many clusters."""
        size, n_distinct = self.recipe.leaf_size, self.proximity.n_distinct
        if size > 1 and n_distinct <= n_clusters < len(np.unique(self.features.values, axis=0)):
            raise InputError(
                f"A leaf size of {size:,} is too large for {len(self.fitted):,} rows: the trees "
                f"can hardly split them, let alone into {n_clusters:,} clusters. Lower the leaf "
                f"size; the default is {Settings.leaf_size}."
            )

    def leaves(self, table: np.ndarray) -> np.ndarray:
        """(n_rows, n_trees) where other rows, filled and on the grid, end."""
        return leaves_in(self.trees, self.mixtures, table, self.features.n_levels)


def leaves_in(
    trees: Trees, mixtures: Mixtures, table: np.ndarray, n_levels: np.ndarray
) -> np.ndarray:
    mixed = mixtures.mixed(mixtures.components(table, n_levels))
    return trees.leaves(np.vstack([table.T, mixed.T]).T).T


def grow(
    features: Features,
    recipe: Recipe,
    rng: np.random.Generator,
    guide: Response | None = None,
) -> Forest:
    """Grow on the filled `features`, or on a sample if they have too many rows."""
    n_rows = len(features.values)
    fitted, features = features.sample(MAX_FITTED_ROWS, rng)
    guide = guide and guide.of_rows(fitted)
    recipe, notes = _fit_recipe_to(features, recipe)
    if len(fitted) < n_rows:
        notes.append(
            f"The forests and clusters were fitted on a random {len(fitted):,} of the {n_rows:,} "
            "rows. Every other row was then passed down the trees and given its cluster."
        )

    plan = _plan(features, recipe, guide is not None, rng)
    grid = SplitGrid(features.values, features.n_levels, plan.bends)
    table, mixtures = grid.rows(features.values), Mixtures()
    if recipe.method == "refined" and not guide:
        mixtures = Mixtures(principal_loadings(table, features.n_levels, plan.shown))
    ground = Ground(recipe, plan, grid, mixtures, fitted, features, table, guide, tuple(notes))
    return _grown(ground, rng)


def regrow(forest: Forest, rows: np.ndarray, recipe: Recipe, rng: np.random.Generator) -> Forest:
    """On some of the fitted rows, with the columns on the same scales."""
    guide, features = forest.guide and forest.guide.of_rows(rows), forest.features.rows(rows)
    fitted, table = forest.fitted[rows], forest.table[rows]
    part = replace(
        forest, recipe=recipe, fitted=fitted, features=features, table=table, guide=guide
    )
    return _grown(part, rng)


def _grown(ground: Ground, rng: np.random.Generator) -> Forest:
    recipe, real, plan, guide = ground.recipe, ground.table, ground.plan, ground.guide
    n_levels, classes, sizes = ground.features.n_levels, ground.classes, [recipe.n_trees]
    if recipe.method == "refined" and not guide:
        sizes = set_sizes(recipe.n_trees, real.size)
    n_mixed = round(MIXED_SHARE * recipe.n_forests) * (ground.mixtures.loadings.shape[1] > 1)
    mixtures = ground.mixtures.blended(n_mixed * len(sizes), rng)
    mixed = mixtures.mixed(ground.components(real))
    all_levels = np.append(n_levels, np.zeros(mixed.shape[1], int))

    def on_real(targets: Iterable[np.ndarray | None]) -> Iterator[Lesson]:
        for target, own in zip(targets, rng.spawn(recipe.n_forests), strict=False):
            new_task = partial(make_task, real, n_levels, plan, target, own)
            yield from on_columns(new_task, recipe.rules_for, len(real), sizes, own)

    lessons = chain(
        on_real([classes] * (recipe.n_forests - n_mixed)),
        on_mixtures(mixed, len(n_levels), recipe.rules_for, sizes * n_mixed, rng),
    )
    truth = np.repeat([1, 0], len(real)) if classes is None else classes
    votes = np.zeros((recipe.n_forests - n_mixed, len(guide.levels) if guide else 2, len(truth)))
    trees, leaves, errors = _learn(lessons, recipe, real, all_levels, truth, votes)
    oob_votes = votes.sum(axis=0).T[: len(real)]
    if guide:
        # Trees memorise the classes that they learn, so that any column would be "found" again.
        # These learn each row's class as the trees that never saw that row predict it.
        guesses = (_drawn(oob_votes, rng) for _ in range(recipe.n_forests))
        trees, leaves, _ = _learn(on_real(guesses), recipe, real, all_levels, truth, votes[:0])
    given = {field.name: getattr(ground, field.name) for field in fields(Ground)}
    given["mixtures"] = mixtures
    return Forest(
        **given,
        trees=trees,
        proximity=Proximity(leaves.T),
        oob_curves=errors,
        oob_votes=oob_votes,
    )


def _learn(
    lessons: Iterable[Lesson],
    recipe: Recipe,
    real: np.ndarray,
    n_levels: np.ndarray,
    truth: np.ndarray,
    votes: np.ndarray,
) -> tuple[Trees, np.ndarray, np.ndarray]:
    """The trees, the real rows' leaves, and the errors of the forests with room in `votes`."""
    total, done, parts = recipe.n_forests * recipe.n_trees, 0, []
    leaves, errors = np.empty((total, len(real)), LEAF), np.empty(len(votes) * recipe.n_trees)
    progress.report("Growing the forests")
    mapper = mapper_for(real.size, best_split=recipe.method == "published")
    for grown, reached, first_column in mapper(Lesson.learn, lessons):
        own, f = slice(done, done + len(reached)), done // recipe.n_trees
        leaves[own], done = reached[:, : len(real)], own.stop
        if f < len(votes):
            votes[f], errors[own] = tally(votes[f], truth, grown, reached)
        parts.append(grown.trees.within(n_levels, first_column))
        progress.report("Growing the forests", done / total)
    return Trees.joined(parts), leaves, errors.reshape(len(votes), recipe.n_trees)


def _drawn(votes: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """A class for each row. The squares favour the winner, but leave a close vote open."""
    chances = (votes**2 + 1e-9).cumsum(axis=1)
    return (chances > rng.random((len(votes), 1)) * chances[:, -1:]).argmax(axis=1)


def _fit_recipe_to(features: Features, recipe: Recipe) -> tuple[Recipe, list[str]]:
    n_columns = len(features.variables)
    notes = []
    if recipe.max_features and recipe.max_features > n_columns:
        notes.append(
            f"Columns per split was lowered from {recipe.max_features:,} to the "
            f"{text.count(n_columns, 'column')} in use."
        )
    if recipe.leaf_size > max(1, LARGE_LEAF * min(len(features.values), DRAWS_PER_TREE)):
        notes.append(
            f"A leaf size of {recipe.leaf_size:,} lets each tree split the rows only a few times, "
            "so the forests may learn little whatever the data hold."
        )
    per_split = min(recipe.max_features or max(1, int(np.sqrt(n_columns))), n_columns)
    return replace(recipe, max_features=per_split), notes


def _plan(features: Features, recipe: Recipe, guided: bool, rng: np.random.Generator) -> ColumnPlan:
    plain = plain_plan(len(features.variables))
    plan = plan_columns(features, rng) if recipe.method == "refined" else plain
    if guided:  # a column may bear on the response and on nothing else
        return replace(plan, shown=plain.shown)
    return replace(plan, uniform=plain.uniform + 1) if recipe.reference == "uniform" else plan
