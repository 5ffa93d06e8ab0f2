"""The kernels that project, group, map and refill rows, each beside plain NumPy."""

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy.spatial.distance import cdist
from sklearn.cluster import KMeans
from sklearn.decomposition import PCA

from rfviz.core.cluster import fill_doubt
from rfviz.core.cluster.kmeans import kmeans
from rfviz.core.forest.mixtures import principal_loadings, project
from rfviz.core.maps import landmarks

RNG = np.random.default_rng


@pytest.mark.parametrize("n_numbers", [4, 90])
def test_components_are_those_of_the_weighted_standard_scores(n_numbers):
    rng = RNG(0)
    numbers = rng.normal(size=(60, 3)) * [5, 3, 2] @ rng.normal(size=(3, n_numbers))
    codes, weights = rng.integers(3, size=60), rng.uniform(0.5, 1, n_numbers + 1)
    table, n_levels = np.column_stack([codes, numbers]), np.array([3] + [0] * n_numbers)
    levels = np.eye(3)[codes]
    terms = np.hstack(
        [
            levels * weights[0] / np.sqrt(levels.var(axis=0).sum()),
            numbers * weights[1:] / numbers.std(axis=0),
        ]
    )
    ours = project(table, n_levels, principal_loadings(table, n_levels, weights))[:, :3]
    theirs = PCA(3, svd_solver="full").fit_transform(terms)
    assert_allclose(np.abs(ours - ours.mean(axis=0)), np.abs(theirs), atol=0.01)


def test_a_projection_reads_nothing_beyond_its_loadings():
    loadings, n_levels = RNG(0).normal(size=(3, 2)), np.array([3])
    assert_allclose(project(np.array([[9], [-1]]), n_levels, loadings), loadings[[2, 0]], 1e-6)
    with pytest.raises(ValueError, match="not those"):
        project(np.zeros((1, 1)), n_levels + 1, loadings)


def test_k_means_ends_where_scikit_learns_does():
    points, weights = RNG(0).normal(size=(80, 3)), RNG(1).uniform(1, 3, 80)
    start = np.arange(80) % 4
    means = [np.average(points[start == i], 0, weights[start == i]) for i in range(4)]
    model = KMeans(4, init=np.array(means), n_init=1, tol=0).fit(points, sample_weight=weights)
    assert_array_equal(kmeans(points, weights, [start])[0][0], model.labels_)


def test_a_step_of_smacof_is_the_guttman_transform():
    points, target = RNG(0).normal(size=(2, 30, 3))
    points -= points.mean(axis=0)
    distances = cdist(target, target)
    ratios = distances / (cdist(points[:, :2], points[:, :2]) + 1e-3)
    expected = (np.diag(ratios.sum(axis=1)) - ratios) @ points[:, :2] / 30
    moved = landmarks._relaxed(distances, points, points, 2, 1)
    assert_allclose(moved, np.column_stack([expected, points[:, 2]]), atol=1e-4)


def test_each_draw_takes_the_nearest_donor_of_its_stretch_that_has_the_value():
    rng = RNG(0)
    table, donors = rng.normal(size=(5, 4)), rng.normal(size=(600, 4))
    missing, lacking = rng.random(table.shape) < 0.4, rng.random(donors.shape) < 0.3
    drawn = fill_doubt._drawn(
        table, missing, missing.sum(), np.zeros(4), donors.T, lacking.T, np.ones(4)
    )
    for cell, (i, j) in enumerate(np.argwhere(missing)):
        distances = ((donors - table[i]) ** 2 * ~missing[i]).sum(axis=1) + 1e9 * lacking[:, j]
        nearest = distances.reshape(20, 30).argmin(axis=1) + np.arange(0, 600, 30)
        assert_allclose(drawn[:, cell], donors[nearest, j], 1e-6)
