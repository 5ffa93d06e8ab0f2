"""The compiled builder and router, beside plain twins and scikit-learn's trees."""

from dataclasses import replace

import numpy as np
import pytest
from numba import njit
from numpy.testing import assert_allclose, assert_array_equal
from scipy.stats import chisquare, ks_2samp
from sklearn.tree import DecisionTreeRegressor, ExtraTreeClassifier, ExtraTreeRegressor

from rfviz.core.forest import extra_trees, splitmix
from rfviz.core.forest.best_split import grow_best_split
from rfviz.core.forest.extra_trees import grow_trees, predict
from rfviz.core.forest.task import Task, TreeParams

TARGETS = ["two classes", "five classes", "numbers"]
seed_at = njit(lambda seed, position: splitmix.seed_at(seed, position))


def below(seed, position, stop):
    return (seed_at(seed, position) >> 31) * stop >> 32


def fraction(seed, position):
    return (seed_at(seed, position) >> 10) / 2**53


def make_task(kind, n_rows=120, seed=0, categories=True):
    """Numbers, a scale with ties, a constant and, if wanted, categories of two and six levels."""
    rng = np.random.default_rng(seed)
    table = rng.integers([10**6] * 3 + [4, 1, 2, 6], size=(n_rows, 7)).astype(np.float32)
    signal = table[:, 0] / 2e6 + (table[:, 6] % 2) / 4 + rng.random(n_rows) / 4
    target = {"two classes": signal > 0.5, "five classes": signal * 5}.get(kind)
    n_levels = np.array([0] * 5 + [2, 6]) * categories
    return Task(table, n_levels, signal if target is None else target.astype(int), np.ones(7))


def seeds(count):
    return splitmix.seeds_from(np.random.default_rng(1), count)


def tree_of(grown, t):
    """Its columns, thresholds, links and order of the last column's levels."""
    trees, start = grown.trees, grown.trees.n_nodes[:t].sum()
    own = slice(start, start + trees.n_nodes[t])
    return trees.column[own], trees.threshold[own], trees.link[own], trees.level_orders[t]


def reordered(table, order):
    return np.column_stack([table[:, :-1], order[table[:, -1].astype(int)]]).astype(np.float32)


def impurity(target):
    if target.dtype.kind == "f":
        return target.var() * len(target)
    return len(target) - (np.bincount(target) ** 2).sum() / len(target)


def plain_cuts(seed, table, target, params):
    """The (column, threshold) pairs that a node tries, each with the impurity it leaves."""
    deck, varies, found = list(range(table.shape[1])), False, {}
    for i in range(len(deck)):
        if i >= params.columns_per_split and varies:
            break
        pick = i + below(seed, 2 * i, len(deck) - i)
        deck[i], deck[pick] = deck[pick], deck[i]
        values = table[:, deck[i]]
        low, high = values.min(), values.max()
        cut = np.float32(float(low) + fraction(seed, 2 * i + 1) * float(high - low))
        left, varies = values <= (cut := cut if cut < high else low), varies or low < high
        if min(left.sum(), (~left).sum()) >= params.leaf_size:
            found[deck[i], cut] = impurity(target[left]) + impurity(target[~left])
    return found


@pytest.mark.parametrize("kind", TARGETS)
@pytest.mark.parametrize(
    "params",
    [
        TreeParams(120, True, 2),
        TreeParams(90, False, 7, leaf_size=4),
        TreeParams(500, False, 1, 1, 15),
    ],
)
def test_every_node_is_what_a_plain_recursive_builder_would_make_it(kind, params):
    task = make_task(kind)
    grown = grow_trees(task, params, seeds(4))
    outputs = iter(grown.outputs)

    def check(node, seed, table, target):
        may_split = len(target) >= params.least_split and np.ptp(target) > 0
        cuts = (
            plain_cuts(seed_at(seed, extra_trees.CUTS), table, target, params) if may_split else {}
        )
        if not cuts:
            assert column[node] == -1
            if task.has_classes:
                assert (target == next(outputs)).sum() == np.bincount(target).max()
            else:
                assert next(outputs) == pytest.approx(target.mean())
            return 1
        assert cuts[column[node], threshold[node]] == pytest.approx(min(cuts.values()), abs=1e-6)
        left = table[:, column[node]] <= threshold[node]
        size = 1 + check(node + 1, seed_at(seed, extra_trees.LEFT), table[left], target[left])
        assert link[node] == size
        return size + check(
            node + size, seed_at(seed, extra_trees.RIGHT), table[~left], target[~left]
        )

    for t, seed in enumerate(seeds(4)):
        column, threshold, link, order = tree_of(grown, t)
        drawn = np.repeat(np.arange(120), grown.draws[t])
        assert len(drawn) == min(params.n_draws, 120)
        table = reordered(task.table, order)[drawn]
        assert check(0, seed_at(seed, extra_trees.ROOT), table, task.target[drawn]) == len(column)


@pytest.mark.parametrize("n_rows", [0, 1, 300])
def test_rows_end_where_a_plain_descent_ends(n_rows):
    grown = grow_trees(make_task("five classes"), TreeParams(120, True, 3), seeds(5))
    others = make_task("numbers", n_rows, seed=2).table
    expected = np.empty((5, n_rows))
    for t in range(5):
        column, threshold, link, order = tree_of(grown, t)
        for i, row in enumerate(reordered(others, order)):
            node = 0
            while column[node] >= 0:
                node += 1 if row[column[node]] <= threshold[node] else link[node]
            expected[t, i] = (column[:node] < 0).sum()
    assert_array_equal(grown.trees.leaves(others), expected)
    assert_array_equal(grown.trees.leaves(others, range(2, 4)), expected[2:4])


def test_a_table_of_another_width_is_refused_and_an_unknown_level_stays_in_bounds():
    task = make_task("numbers")
    trees = grow_trees(task, TreeParams(120, True, 3), seeds(5)).trees
    with pytest.raises(ValueError, match="not grown on 6 columns"):
        trees.leaves(task.table[:, :6])
    last, beyond = (np.column_stack([task.table[:, :6], np.full(120, x)]) for x in (5, 1e6))
    assert_array_equal(trees.leaves(beyond), trees.leaves(last))


@pytest.mark.parametrize("kind", TARGETS)
def test_growing_only_some_rows_paths_gives_them_the_whole_trees_answers(kind):
    task, params = make_task(kind), TreeParams(100, False, 3, 2)
    wanted = make_task(kind, 20, seed=2).table
    whole = grow_trees(task, params, seeds(8))
    assert_array_equal(predict(task, params, wanted, seeds(8)), whole.predictions(wanted))
    assert (
        extra_trees._run(task, params, seeds(8), wanted[:1])[0].sum()
        < whole.trees.n_nodes.sum() / 2
    )


def test_a_tree_is_the_same_in_any_batch():
    task, params = make_task("numbers"), TreeParams(120, True, 3)
    alone, among = (grow_trees(task, params, part) for part in (seeds(6)[4:5], seeds(6)))
    for ours, theirs in zip(tree_of(alone, 0), tree_of(among, 4), strict=True):
        assert_array_equal(ours, theirs)


@pytest.mark.parametrize("kind", TARGETS)
@pytest.mark.parametrize("leaf_size", [1, 5])
def test_the_trees_are_distributed_as_scikit_learns_extremely_randomised_ones(kind, leaf_size):
    task, others = make_task(kind, categories=False), make_task(kind, 200, seed=2)
    grown = grow_trees(task, TreeParams(120, False, 3, leaf_size), seeds(400))
    model = ExtraTreeClassifier if task.has_classes else ExtraTreeRegressor
    theirs = [
        model(max_features=3, min_samples_leaf=leaf_size, random_state=seed).fit(
            task.table, task.target
        )
        for seed in range(400)
    ]
    assert ks_2samp(grown.trees.n_nodes, [m.tree_.node_count for m in theirs]).pvalue > 1e-3
    shares = [
        np.bincount(columns[columns >= 0], minlength=7) / (columns >= 0).sum()
        for columns in (grown.trees.column, np.concatenate([m.tree_.feature for m in theirs]))
    ]
    assert_allclose(*shares, atol=0.04)
    said = grown.predictions(others.table), np.array([m.predict(others.table) for m in theirs])
    assert ks_2samp(*(((s - others.target) ** 2).mean(axis=1) for s in said)).pvalue > 1e-3


@pytest.mark.parametrize("with_replacement", [False, True])
def test_rows_and_orders_of_levels_are_drawn_evenly(with_replacement):
    grown = grow_trees(make_task("two classes"), TreeParams(40, with_replacement, 1), seeds(600))
    assert chisquare(grown.draws.sum(axis=0)).pvalue > 1e-3
    assert (grown.draws.max() > 1) == with_replacement
    assert_array_equal(np.sort(grown.trees.level_orders), np.tile(np.arange(6), (600, 1)))
    for places in grown.trees.level_orders.T:
        assert chisquare(np.bincount(places)).pvalue > 1e-3


def test_a_column_is_seen_by_its_share_of_the_trees_and_no_tree_sees_too_many():
    task = replace(make_task("numbers"), shown=np.array([0.25, 0, 1, 1, 1, 1, 1]))
    trees = grow_trees(task, TreeParams(120, False, 7), seeds(400)).trees
    seen = np.bincount(np.concatenate([trees.columns_of(t) for t in range(400)])) / 400
    assert_allclose(seen[:3], [0.25, 0, 1], atol=0.07)
    trees = grow_trees(task, TreeParams(120, False, 7, most_columns=2), seeds(50)).trees
    assert max(len(trees.columns_of(t)) for t in range(50)) == 2


@pytest.mark.parametrize("n_rows", [1, 2, 50])
@pytest.mark.parametrize("shown", [0, 1])
def test_rows_that_cannot_be_told_apart_make_one_leaf_whose_tie_goes_either_way(n_rows, shown):
    task = Task(
        np.ones((n_rows, 3), "f4"), np.zeros(3, int), np.arange(n_rows) % 2, np.full(3, shown)
    )
    grown = grow_trees(task, TreeParams(n_rows, False, 1), seeds(200))
    assert set(grown.trees.n_nodes) == {1}
    assert grown.outputs.mean() == pytest.approx(0.5 * (n_rows > 1), abs=0.12)


def test_tiny_differences_between_large_numbers_are_learned():
    task = make_task("numbers")
    shifted = replace(task, target=1 - 1e-9 * task.target)
    ours, theirs = (grow_trees(t, TreeParams(120, False, 7, 10), seeds(5)) for t in (task, shifted))
    assert_array_equal(ours.trees.column, theirs.trees.column)


def test_a_published_tree_sends_rows_where_scikit_learns_does(monkeypatch):
    models, fit = [], DecisionTreeRegressor.fit
    monkeypatch.setattr(DecisionTreeRegressor, "fit", lambda *a, **k: models.append(fit(*a, **k)))
    task, others = make_task("two classes"), make_task("numbers", 300, seed=2).table
    grown = grow_best_split(task, TreeParams(120, True, 2), np.random.default_rng(0).spawn(3))
    for t, model in enumerate(models):
        table = reordered(others, grown.trees.level_orders[t])
        leaves = np.flatnonzero(model.tree_.feature < 0)
        assert_array_equal(leaves[grown.trees.leaves(others)[t]], model.apply(table))
        assert_array_equal(grown.predictions(others)[t], model.predict(table) > 0.5)
    assert len(models) == 3
