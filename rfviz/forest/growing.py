"""Growing the forests: real rows against synthetic ones, or against a known column."""

from dataclasses import dataclass, replace
from functools import cached_property, partial

import numpy as np
from sklearn.tree import DecisionTreeClassifier, DecisionTreeRegressor

from rfviz import progress, text
from rfviz.data.features import Features
from rfviz.data.scaling import sample_rows
from rfviz.data.selection import Response
from rfviz.errors import InputError
from rfviz.forest.column_plan import ColumnPlan, plain_plan, plan_columns
from rfviz.forest.grid import Grid
from rfviz.forest.proximity import Proximity
from rfviz.forest.synthetic import synthetic_rows
from rfviz.forest.trees import Tree, fit_tree, is_brief
from rfviz.parallel import in_parallel
from rfviz.settings import MAX_FITTED_ROWS, Method, Reference, Settings

# Bounds on one tree of the refined method.
DRAWS_PER_TREE, COLUMNS_PER_TREE = 2_000, 500
LARGE_LEAF = 0.1  # of the rows
LEAF = np.uint16  # a tree on 2 × MAX_FITTED_ROWS rows has fewer than 65,536 nodes


@dataclass(frozen=True)
class Recipe:
    """How to grow."""

    method: Method = Settings.method
    n_forests: int = Settings.n_forests
    n_trees: int = Settings.n_trees
    reference: Reference = Settings.reference
    max_features: int | None = Settings.max_features
    leaf_size: int = Settings.leaf_size


@dataclass(frozen=True, eq=False)
class Task:
    """What one forest learns from. The real rows come first."""

    rows: np.ndarray
    classes: np.ndarray
    n_levels: np.ndarray
    shown: np.ndarray  # per column, the share of trees that see it


@dataclass(frozen=True, eq=False)
class Forest:
    """All the trees of all the forests."""

    recipe: Recipe
    plan: ColumnPlan
    fitted: np.ndarray  # positions, among the rows in use, of those the trees were grown on
    features: Features  # those rows, filled
    guide: Response | None  # for those rows
    trees: tuple[Tree, ...]
    proximity: Proximity
    oob_curves: np.ndarray  # (n_forests, n_trees) each forest's OOB error as trees are added
    oob_votes: np.ndarray  # (n_fitted, n_classes) the real rows' OOB votes over all forests
    notes: tuple[str, ...] = ()

    @cached_property
    def grid(self) -> Grid:
        return Grid(self.features.values, self.features.n_levels, self.plan.bends)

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
        return route(self.trees, self.grid.rows(values))


def route(trees: tuple[Tree, ...], rows: np.ndarray) -> np.ndarray:
    by_tree = in_parallel(lambda tree: tree.leaves(rows).astype(LEAF), trees, here=True)
    return np.ascontiguousarray(np.array(list(by_tree)).T)


def grow(
    features: Features,
    recipe: Recipe,
    rng: np.random.Generator,
    guide: Response | None = None,
    plan: ColumnPlan | None = None,
) -> Forest:
    """Grow on the filled `features`, or on a sample if they have too many rows."""
    n_rows = len(features.values)
    fitted = sample_rows(n_rows, MAX_FITTED_ROWS, rng)
    features = features.rows(fitted)
    guide = guide and guide.of_rows(fitted)
    recipe, notes = _fit_recipe_to(features, recipe)
    if len(fitted) < n_rows:
        notes.append(
            f"The forests and clusters were fitted on a random {len(fitted):,} of the {n_rows:,} "
            "rows. Every other row was then passed down the trees and given its cluster."
        )

    plan = plan or _plan(features, recipe, guide is not None, rng)
    real = Grid(features.values, features.n_levels, plan.bends).rows(features.values)
    n_classes = len(guide.levels) if guide else 2
    total = recipe.n_forests * recipe.n_trees
    trees: list[Tree] = []
    leaves = np.empty((total, len(real)), dtype=LEAF)
    curves = np.empty((recipe.n_forests, recipe.n_trees))
    real_votes = np.zeros((len(real), n_classes))
    for f, forest_rng in enumerate(rng.spawn(recipe.n_forests)):
        task = make_task(real, features.n_levels, plan, guide, forest_rng)
        votes = np.zeros((n_classes, len(task.rows)), dtype=np.int32)
        grown = in_parallel(
            partial(grow_tree, task, recipe),
            forest_rng.spawn(recipe.n_trees),
            brief=is_brief(task.rows),
        )
        for t, one in enumerate(grown):
            progress.report("Growing the forests", len(trees) / total)
            leaves[len(trees)] = one.leaves[: len(real)]
            trees.append(one.tree)
            votes[one.node_classes[one.leaves[one.out_of_bag]], one.out_of_bag] += 1
            curves[f, t] = vote_error(votes, task.classes)
        real_votes += votes.T[: len(real)]
    proximity = Proximity(np.ascontiguousarray(leaves.T))
    return Forest(
        recipe,
        plan,
        fitted,
        features,
        guide,
        tuple(trees),
        proximity,
        curves,
        real_votes,
        tuple(notes),
    )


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
    if guide:
        return Task(real, np.unique(guide.classes, return_inverse=True)[1], n_levels, plan.shown)
    rows = np.vstack([real, synthetic_rows(real, n_levels, plan.uniform, rng)])
    return Task(rows, np.repeat([1, 0], len(real)), n_levels, plan.shown)


@dataclass(frozen=True, eq=False)
class GrownTree:
    tree: Tree
    node_classes: np.ndarray  # (n_nodes,) the class that each node votes for
    leaves: np.ndarray  # (n_task_rows,)
    out_of_bag: np.ndarray  # positions of the rows that the tree did not draw


def grow_tree(task: Task, recipe: Recipe, rng: np.random.Generator) -> GrownTree:
    n_rows, n_columns = task.rows.shape
    refined = recipe.method == "refined"
    n_draws = min(n_rows, DRAWS_PER_TREE) if refined else n_rows
    draws = np.bincount(rng.integers(n_rows, size=n_draws), minlength=n_rows)
    rows, classes, weights, columns = task.rows, task.classes, draws, np.arange(n_columns)
    if refined:
        shown = np.flatnonzero(rng.random(n_columns) < task.shown)
        columns = shown[sample_rows(len(shown), COLUMNS_PER_TREE, rng)]
        drawn = np.flatnonzero(draws)
        rows, classes, weights = _cells(rows, drawn, columns), classes[drawn], draws[drawn]
    # On classes 0 and 1 squared error picks the same splits as Gini, with less overhead per tree.
    binary = task.classes.max() <= 1
    model = (DecisionTreeRegressor if binary else DecisionTreeClassifier)(
        splitter="random" if refined else "best",
        max_features=min(recipe.max_features or 1, len(columns)),
        min_samples_leaf=recipe.leaf_size,
    )
    tree, shares = fit_tree(
        model, rows, classes, task.n_levels, rng, weights.astype(float), columns
    )
    votes = (shares[:, 0] > 0.5).astype(int) if binary else model.classes_[shares.argmax(axis=1)]
    return GrownTree(tree, votes, tree.leaves(task.rows), np.flatnonzero(draws == 0))


def _cells(values: np.ndarray, rows: np.ndarray, columns: np.ndarray) -> np.ndarray:
    """Whichever selection shrinks the table more goes first."""
    if len(columns) * len(values) < len(rows) * values.shape[1]:
        return values.take(columns, axis=1).take(rows, axis=0)
    return values.take(rows, axis=0).take(columns, axis=1)


def vote_error(votes: np.ndarray, classes: np.ndarray) -> float:
    """Share of the voted-on rows that (n_classes, n_rows) `votes` get wrong; ties are split."""
    most = votes.max(axis=0)
    credit = (votes[classes, np.arange(len(classes))] == most) / (votes == most).sum(axis=0)
    return 1 - float(credit[most > 0].mean()) if most.any() else np.nan
