"""Growing the forests: real rows against synthetic ones, or against a known column."""

from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np

from rfviz import progress, text
from rfviz.data.features import Features
from rfviz.data.selection import Response
from rfviz.errors import InputError
from rfviz.forest.batches import Batch, batches_of, mapper_for
from rfviz.forest.column_plan import ColumnPlan, plain_plan, plan_columns
from rfviz.forest.grid import Grid
from rfviz.forest.out_of_bag import tally
from rfviz.forest.proximity import Proximity
from rfviz.forest.synthetic import synthetic_rows
from rfviz.forest.task import Grown, Rules, Task
from rfviz.forest.trees import LEAF, Trees
from rfviz.settings import MAX_FITTED_ROWS, Method, Reference, Settings

DRAWS_PER_TREE = 2_000  # at most, in the refined method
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
class Forest:
    """All the trees of all the forests."""

    recipe: Recipe
    plan: ColumnPlan
    grid: Grid
    fitted: np.ndarray  # positions, among the rows in use, of those the trees were grown on
    features: Features  # those rows, filled
    guide: Response | None  # for those rows
    trees: Trees
    proximity: Proximity
    oob_curves: np.ndarray  # (n_forests, n_trees) each forest's OOB error as trees are added
    oob_votes: np.ndarray  # (n_fitted, n_classes) the real rows' OOB votes over all forests
    notes: tuple[str, ...] = ()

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

    def leaves(self, values: np.ndarray) -> np.ndarray:
        """(n_rows, n_trees) where other filled rows end."""
        return self.trees.leaves(self.grid.rows(values)).T


def grow(
    features: Features,
    recipe: Recipe,
    rng: np.random.Generator,
    guide: Response | None = None,
    like: Forest | None = None,
) -> Forest:
    """Grow on the filled `features`, or on a sample if they have too many rows.

    Some rows of a forest can be regrown `like` it, with the columns on the same scales.
    """
    n_rows = len(features.values)
    fitted, features = features.sample(MAX_FITTED_ROWS, rng)
    guide = guide and guide.of_rows(fitted)
    recipe, notes = _fit_recipe_to(features, recipe)
    if len(fitted) < n_rows:
        notes.append(
            f"The forests and clusters were fitted on a random {len(fitted):,} of the {n_rows:,} "
            "rows. Every other row was then passed down the trees and given its cluster."
        )

    plan = like.plan if like else _plan(features, recipe, guide is not None, rng)
    grid = like.grid if like else Grid(features.values, features.n_levels, plan.bends)
    real = grid.rows(features.values)

    def batches() -> Iterator[Batch]:
        for forest_rng in rng.spawn(recipe.n_forests):
            task = make_task(real, features.n_levels, plan, guide, forest_rng)
            yield from batches_of(task, recipe.rules_for(task), recipe.n_trees, forest_rng)

    n_classes, total = len(guide.levels) if guide else 2, recipe.n_forests * recipe.n_trees
    classes = _classes(len(real), guide)
    parts, leaves, errors = [], np.empty((total, len(real)), dtype=LEAF), np.empty(total)
    votes, done = np.zeros((recipe.n_forests, n_classes, len(classes)), np.int32), 0
    progress.report("Growing the forests")
    mapper = mapper_for(real.size, best_split=recipe.method == "published")
    for grown, reached in mapper(_grow_and_route, batches()):
        own, f = slice(done, done + len(reached)), done // recipe.n_trees
        leaves[own], done = reached[:, : len(real)], own.stop
        votes[f], errors[own] = tally(votes[f], classes, grown, reached)
        parts.append(grown.trees)
        progress.report("Growing the forests", done / total)
    return Forest(
        recipe,
        plan,
        grid,
        fitted,
        features,
        guide,
        Trees.joined(parts),
        Proximity(leaves.T),
        errors.reshape(recipe.n_forests, recipe.n_trees),
        votes.sum(axis=0, dtype=float).T[: len(real)],
        tuple(notes),
    )


def _grow_and_route(batch: Batch) -> tuple[Grown, np.ndarray]:
    grown = batch.grow()
    return grown, grown.trees.leaves(batch.task.table)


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


def make_task(
    real: np.ndarray,
    n_levels: np.ndarray,
    plan: ColumnPlan,
    guide: Response | None,
    rng: np.random.Generator,
) -> Task:
    """What one forest learns from. The real rows come first."""
    table = real if guide else np.vstack([real, synthetic_rows(real, n_levels, plan.uniform, rng)])
    return Task(table, n_levels, _classes(len(real), guide), plan.shown)


def _classes(n_real: int, guide: Response | None) -> np.ndarray:
    return np.unique(guide.classes, return_inverse=True)[1] if guide else np.repeat([1, 0], n_real)
