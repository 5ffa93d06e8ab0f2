"""The other kernels, each beside plain NumPy."""

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy.spatial.distance import cdist

from rfviz.core.cluster import pam, refined
from rfviz.core.forest.extra_trees import grow_trees
from rfviz.core.forest.grid import STEPS, SplitGrid
from rfviz.core.forest.out_of_bag import tally
from rfviz.core.forest.proximity import Proximity
from rfviz.core.forest.task import Task, TreeParams
from rfviz.core.scaling import log_scaled

RNG = np.random.default_rng


@pytest.mark.parametrize("n_trees", [1, 5, 70])
@pytest.mark.parametrize("width", [1, 8, 45])
def test_products_with_the_proximity(n_trees, width):
    ours, theirs = (RNG(n).integers(n, size=(30, n_trees), dtype=np.uint16) for n in (4, 9))
    vectors, groups, proximity = RNG(0).normal(size=(30, width)), np.arange(30) % 3, Proximity(ours)
    own, other = ((leaves[:, None] == ours).mean(axis=2) for leaves in (ours, theirs))
    assert_allclose(proximity.times(vectors), own @ vectors, atol=1e-5)
    assert_allclose(proximity.times(vectors, theirs), other @ vectors, atol=1e-5)
    assert_array_equal(proximity.times(vectors, theirs[7:8]), proximity.times(vectors, theirs)[7:8])
    assert_allclose(proximity.to_rows(theirs, np.arange(30)), other, atol=1e-7)
    assert_allclose(proximity.between(groups), np.eye(3)[groups].T @ own @ np.eye(3)[groups])


@pytest.mark.parametrize("n_classes", [2, 4])
def test_the_out_of_bag_error_skips_rows_without_votes_and_splits_ties(n_classes):
    table, classes = RNG(0).random((40, 3), dtype=np.float32), np.arange(40) % n_classes
    task, votes = Task(table, np.zeros(3, int), classes, np.ones(3)), np.zeros((n_classes, 40))
    expected, counted = votes.copy(), []
    for seeds in (np.arange(4), np.arange(4, 9)):
        grown = grow_trees(task, TreeParams(40, True, 1), seeds)
        votes, errors = tally(votes, classes, grown, grown.trees.leaves(table))
        for said, draws, error in zip(grown.predictions(table), grown.draws, errors, strict=True):
            expected += (said == np.arange(n_classes)[:, None]) & (draws == 0)
            top = (expected == expected.max(axis=0))[:, expected.any(axis=0)]
            credit = top[classes[expected.any(axis=0)], np.arange(top.shape[1])] / top.sum(axis=0)
            assert error == pytest.approx(1 - credit.mean())
            counted.append(top.shape[1])
        assert_array_equal(votes, expected)
    assert counted[0] < 30 < counted[-1]


@pytest.mark.parametrize("n_rows", [1, 2, 37, 64])
def test_the_grid_is_numpys_interpolation_to_the_last_digit(n_rows):
    fitted = np.column_stack([RNG(0).lognormal(size=n_rows).round(1), RNG(1).normal(size=n_rows)])
    values = np.vstack([fitted, 4 * RNG(2).normal(size=(500, 2)), [[1e308, -1e308]]])
    placed = SplitGrid(fitted, np.zeros(2, int), np.array([30.0, 0])).rows(values)
    for j, log_scale in enumerate([30.0, 0]):
        knots = np.sort(fitted[:, j])
        steps = (
            np.round(log_scaled(knots, log_scale) * STEPS)
            + np.unique(knots, return_inverse=True)[1]
        )
        assert_array_equal(placed[:, j], np.interp(values[:, j], knots, steps).astype(np.float32))


@pytest.mark.parametrize("dtype", [np.float32, np.float64])
def test_pams_totals_and_changes_for_weighted_rows(dtype):
    points, counts = RNG(0).normal(size=(25, 3)), RNG(1).integers(1, 5, 25)
    matrix, medoids = refined._costs(points.T, counts).astype(dtype), [2, 11, 20]
    assert_allclose(matrix, cdist(points, points, "sqeuclidean") * counts[:, None], rtol=1e-4)

    def total(medoids):
        return matrix[:, medoids].min(axis=1).sum(dtype=float)

    first, second = np.sort(matrix[:, medoids])[:, :2].T
    assert_allclose(
        pam._totals_with(matrix, 5, 25, first), [total([*medoids, j]) for j in range(5, 25)]
    )
    changes = pam._changes(matrix, 5, 25, matrix[:, medoids].argmin(axis=1), first, second, 3)
    exchanged = [[total([*np.delete(medoids, m), j]) for j in range(5, 25)] for m in range(3)]
    assert_allclose(changes, np.array(exchanged) - total(medoids), atol=1e-9)
