import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.metrics import adjusted_rand_score

from benchmarks.tables import noisy, planted, skewed
from rfviz.analysis import stages
from rfviz.core.cluster.reassignment import Reassignment
from rfviz.core.cluster.refined import joins, spectrum
from rfviz.core.eigen import leading
from rfviz.core.forest.column_plan import plan_columns
from rfviz.core.forest.column_shapes import best_log_scales, bunching_scores
from rfviz.core.forest.proximity import Proximity
from rfviz.present.wording.number_of_clusters import rival
from tests.support import analyse, features, groups


@pytest.mark.parametrize("copy", [lambda frame: frame, skewed, noisy])
@pytest.mark.parametrize("sizes", [[380, 20], [280, 100, 20]])
def test_groups_of_very_uneven_size_are_found(sizes, copy):
    frame, truth = planted(sizes, 6, seed=1)
    labels = analyse(copy(frame), n_clusters=len(sizes), n_forests=5).get(stages.clustering).labels
    assert adjusted_rand_score(truth, labels) > 0.85


def test_groups_that_differ_in_one_column_only_are_found():
    rng = np.random.default_rng(0)
    truth = rng.integers(2, size=300)
    frame = pd.DataFrame(rng.normal(size=(300, 4))).add_prefix("v")
    frame["v0"] += 10 * truth
    assert (
        adjusted_rand_score(truth, analyse(frame, n_clusters=2).get(stages.clustering).labels)
        > 0.95
    )


def test_a_long_tail_gets_a_log_like_scale_and_a_remote_group_does_not():
    rng = np.random.default_rng(0)
    tail = rng.lognormal(0, 1.5, 500)
    bell = rng.normal(size=len(tail))
    columns = np.column_stack([tail, -tail, bell, bell + 12 * (rng.random(len(tail)) < 0.05)])
    scales = best_log_scales(columns)
    assert scales[0] > 10 and scales[1] < -10 and not scales[2:].any()


@pytest.mark.parametrize("score", [best_log_scales, bunching_scores])
def test_a_column_has_the_same_shape_alone_as_among_others(score):
    rng = np.random.default_rng(0)
    values = (rng.lognormal(size=(80, 60)) + 9 * rng.integers(2, size=(80, 60))).round(1)
    values[:, :30] = np.where(rng.random((80, 30)) < 0.1, np.nan, values[:, :30] ** 4)
    alone = [score(column[~np.isnan(column), None])[0] for column in values.T]
    assert np.any(alone) and score(values) == pytest.approx(alone)


def test_columns_of_pure_noise_are_shown_to_few_trees():
    plan = plan_columns(features(noisy(groups((150, 150))[0])), np.random.default_rng(0))
    assert plan.shown[6:].max() < 0.4 * plan.shown[:6].min()


def test_a_crowd_of_near_copies_weighs_as_two_columns_and_noise_gains_nothing_by_it():
    rng = np.random.default_rng(0)
    copies = rng.normal(size=(500, 1)) + 0.2 * rng.normal(size=(500, 10))
    pair, noise = rng.normal(size=(500, 1)) + rng.normal(size=(500, 2)), rng.normal(size=(500, 3))
    shown = plan_columns(features(pd.DataFrame(np.hstack([copies, pair, noise]))), rng).shown
    assert shown[:10].sum() == pytest.approx(shown[10:12].sum())
    assert shown[12:].max() < 0.3 * shown[0]


def test_the_spectrum_without_a_matrix_equals_the_dense_one():
    proximity = analyse(groups((200, 150, 90))[0]).get(stages.forest).proximity
    q = proximity.dense() - np.eye(440)
    scale = q.sum(axis=1) ** -0.5
    expected = np.linalg.eigvalsh(scale[:, None] * q * scale)[::-1]
    assert_allclose(spectrum(proximity)[0][:10], expected[:10], atol=2e-3)


def test_a_row_that_shares_no_leaf_stays_out_of_the_spectrum():
    leaves = np.array([[1, 1], [1, 1], [1, 2], [2, 2], [9, 9]], dtype=np.uint16)
    values, vectors = spectrum(Proximity(leaves))
    assert values[0] == pytest.approx(1)
    assert not vectors[4].any()


def test_pieces_with_most_proximity_between_them_are_joined():
    flow = np.array([[60.0, 0, 40], [0, 100, 0], [40, 0, 60]])
    clusters = joins(flow, 2)[2]
    assert list(joins(flow, 3)) == [3]
    assert_array_equal(clusters, [0, 1, 0])


def test_a_columns_units_change_nothing():
    frame = groups()[0]
    first, second = (analyse(f, n_clusters=6) for f in (frame, frame.assign(v0=frame["v0"] * 1024)))
    assert_array_equal(first.get(stages.clustering).labels, second.get(stages.clustering).labels)


@pytest.mark.parametrize("sizes", [(30, 30, 30), (45, 45)])
def test_rounding_does_not_choose_among_equal_eigenvectors_or_their_signs(sizes):
    island = np.repeat(np.arange(len(sizes)), sizes)
    walk = (island[:, None] == island) / np.take(sizes, island) - 1 / len(island)

    def with_noise(seed):
        noise = np.random.default_rng(seed).normal(size=walk.shape) * 1e-9
        return leading(lambda vectors: (walk + noise + noise.T) @ vectors, 90, 10, "")[1]

    np.testing.assert_allclose(with_noise(0), with_noise(1), atol=1e-4)


@pytest.mark.parametrize("rank", [4, 500])
def test_leading_eigenvectors_of_a_large_matrix_with_a_repeated_value(rank):
    axes = np.linalg.qr(np.random.default_rng(0).normal(size=(500, rank)))[0]
    sizes = np.array([1, 1, 1, *0.6 * 0.8 ** np.arange(rank - 3)])
    matrix = axes * sizes @ axes.T
    values, vectors = leading(lambda block: matrix @ block, 500, 10, "")
    assert values == pytest.approx(np.append(sizes, np.zeros(10))[:10], abs=1e-4)
    assert np.abs(matrix @ vectors - vectors * values).max() < 2e-3
    assert vectors.T @ vectors == pytest.approx(np.eye(10), abs=1e-9)


def test_the_discriminant_moves_only_the_rows_that_the_forests_are_unsure_of():
    closeness = np.array([[1, 0.9], [1, 0.7], [1, 0.6], [0.2, 1], [1, 0.9]], np.float32)
    components = np.array([[0], [0], [0], [0], [30]], np.float32)  # the last is far out
    all_to_the_second = np.zeros((1, 2)), np.array([0.0, 1])
    guard = np.eye(2), np.full((2, 2), 2 / 3), np.zeros(1), 5.0
    rule = Reassignment(np.eye(2), np.arange(2), *all_to_the_second, *guard)
    assert_array_equal(rule.labels(closeness, components), [1, 1, 0, 1, 0])
    assert_array_equal(rule.without_moves().labels(closeness, components), [0, 0, 0, 1, 0])


@pytest.mark.parametrize("k", [2, 3, 7])
def test_a_fitted_row_that_comes_again_gets_its_own_cluster(k):
    partitions = analyse(groups()[0]).get(stages.partitions)
    space = partitions.space
    placed = space.place(partitions[k], space.locate(space.forest.data.values))
    assert_array_equal(placed.labels, partitions[k].labels)


def test_the_page_is_told_when_another_cut_is_about_as_good():
    angles = np.linspace(0, 2 * np.pi, 400, endpoint=False)[:, None]
    ring = np.sin(angles + np.arange(6) * np.pi / 6).round(3)
    anywhere = analyse(pd.DataFrame(ring).add_prefix("v"), n_clusters=3).get(stages.clustering)
    assert "Another cut into 3 is about as good" in rival(anywhere)
    assert rival(analyse(groups()[0], n_clusters=3).get(stages.clustering)) == ""


@pytest.mark.parametrize("seed", [1, 2])
def test_the_discriminant_does_not_move_a_border_until_it_equals_one_question(seed):
    rng = np.random.default_rng(seed)
    leanings = rng.normal(size=(600, 1)) * [1.3, 1, 1, 0.8, 0.8, 0, 0, 0] + rng.normal(
        size=(600, 8)
    )
    answers = pd.DataFrame(leanings > rng.uniform(-0.6, 0.6, 8)).astype(int)
    labels = analyse(answers, n_clusters=2).get(stages.clustering).labels
    assert max(adjusted_rand_score(answers[name], labels) for name in answers) < 0.9
