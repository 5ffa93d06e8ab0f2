"""Numbering, merging, stability, confidence, outliers and other choices."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.metrics import adjusted_rand_score

from rfviz.analysis import stages
from rfviz.analysis.project import open_project, save_project
from rfviz.assess.agreement import agreement
from rfviz.assess.doubts import doubtful_rows
from rfviz.assess.stability import Resample, mean_jaccard
from rfviz.core.cluster.space import Placement, as_probabilities, matching_order
from rfviz.core.statistics import cross_table, gower
from rfviz.errors import InputError
from rfviz.present.wording import drivers
from rfviz.present.wording.doubts import doubtful_table
from rfviz.present.wording.stability import in_words
from tests.support import analyse, features, groups

every_method = pytest.mark.parametrize("method", ["refined", "published"])


def blob(n_rows=240):
    rng = np.random.default_rng(0)
    return pd.DataFrame(rng.normal(size=(n_rows, 1)) + rng.normal(size=(n_rows, 5))).add_prefix("v")


@every_method
def test_a_cluster_keeps_its_number_as_k_grows(method):
    labels = analyse(groups((40, 30, 25, 20))[0], method=method).get(stages.scan).labels
    for k in (2, 3, 4):
        assert_array_equal(cross_table(labels[k + 1], labels[k]).argmax(axis=1)[:k], range(k))


def test_merging_a_split_group_gives_the_groups_back():
    frame, truth = groups()
    analysis = analyse(frame, n_clusters=4)
    home = cross_table(analysis.get(stages.parts).labels, truth).argmax(axis=1)
    merged = analysis.merged([np.flatnonzero(home == np.bincount(home).argmax()).tolist()])
    clustering = merged.get(stages.clustering)
    assert adjusted_rand_score(truth, clustering.labels) == 1
    assert_allclose(clustering.probabilities.sum(axis=1), 1)
    assert_array_equal(clustering.labels[clustering.medoids], [0, 1, 2])
    assert any("made by merging" in note for note in merged.notes())
    assert merged.merged([]).get(stages.clustering).k == 4


@pytest.mark.parametrize(("sets", "words"), [([[0, 1], [1, 2]], "only one"), ([[0, 7]], "1 to 3")])
def test_an_impossible_merge_is_refused(sets, words):
    with pytest.raises(InputError, match=words):
        analyse(groups()[0], n_clusters=3).merged(sets)


def test_names_and_merges_belong_to_the_partition_they_were_given_to():
    named = analyse(groups()[0], n_clusters=4).merged([[0, 3]]).annotated("names", 1, "Background")
    assert named.get(stages.names)[1] == "2. Background"
    other = named.with_settings(n_clusters=5)
    assert other.get(stages.clustering).k == 5
    was = named.get(stages.clustering).labels == 1
    for i, name in enumerate(other.get(stages.names)):
        same = np.mean((other.get(stages.clustering).labels == i) == was) > 0.95
        assert name.endswith("Background") == same
    assert other.with_settings(n_clusters=4).get(stages.names) == named.get(stages.names)


def test_stability_by_hand():
    ours = np.array([0, 0, 0, 0, 1, 1, 1])
    same = Resample(np.arange(6), {2: np.array([1, 1, 1, 1, 0, 0])})
    moved = Resample(np.arange(1, 7), {2: np.array([0, 0, 1, 1, 1, 1])})
    assert_allclose(mean_jaccard([same, moved], ours), [(1 + 2 / 3) / 2, (1 + 3 / 4) / 2])
    assert [in_words(x) for x in (0.75, 0.6, 0.59)] == ["stable", "uncertain", "unstable"]


def test_real_groups_are_stable_and_cuts_of_noise_are_not():
    assert analyse(groups()[0], n_clusters=3, max_k=3).get(stages.stability).min() > 0.95
    noise = pd.DataFrame(np.random.default_rng(0).normal(size=(150, 6))).add_prefix("v")
    assert analyse(noise, n_clusters=3, max_k=3).get(stages.stability).max() < 0.75


@pytest.mark.parametrize("method", ["refined", "published"])
def test_stability_is_the_same_for_one_k_alone_as_among_all_and_is_saved(method):
    alone, among = (analyse(blob(90), n_clusters=3, max_k=4, method=method) for _ in range(2))
    among.get(stages.resamples)
    assert alone.known_stability is None
    assert alone.get(stages.stability).tolist() == among.known_stability.tolist()
    assert not alone.has(stages.resamples)
    reopened = open_project(save_project(alone))
    assert reopened.known_stability.tolist() == among.known_stability.tolist()


@every_method
def test_confidence_is_lower_on_rows_that_change_cluster_between_seeds(method):
    first, second = (
        analyse(blob(), n_clusters=3, method=method, seed=s).get(stages.clustering) for s in (0, 1)
    )
    matched = np.argsort(matching_order(cross_table(first.labels, second.labels)))[second.labels]
    changed = matched != first.labels
    assert changed.sum() > 5
    assert first.confidence[changed].mean() < first.confidence[~changed].mean() - 0.05


def test_confidence_is_the_true_share_even_where_another_cluster_is_closer():
    shares = as_probabilities(np.array([[6.0, 3, 1], [8, 1, -1], [0, 0, 0]]))
    placed = Placement(np.array([0, 1, 2]), shares)
    assert_allclose(placed.confidence, [0.6, 1 / 9, 1 / 3])


def test_the_least_confident_row_is_listed_first_with_the_cluster_that_is_closer():
    analysis = analyse(groups((60, 50, 40))[0], n_clusters=3)
    clustering = analysis.get(stages.clustering)
    row = int(np.flatnonzero(clustering.labels == 0)[0])
    shares = clustering.probabilities.copy()
    shares[row] = 0.16, 0.14, 0.7
    doubted = replace(clustering, probabilities=shares)
    doubts = doubtful_rows(analysis.get(stages.forest), doubted, {}, np.random.default_rng(0))
    doubts = replace(doubts, outlying=np.zeros(len(shares), bool))
    first = doubtful_table(doubts, doubted, np.arange(len(shares)), list("abc")).iloc[0]
    assert first[["Row", "Confidence", "Likeliest other"]].tolist() == [row, 0.16, "c"]
    assert doubted.ranking(row) == [0, 2, 1]


@every_method
def test_a_row_made_of_several_groups_is_doubtful_and_ordinary_rows_are_not(method):
    frame, truth = groups((60, 50, 40))
    for j in range(5):
        frame.iloc[0, j] = frame.iloc[np.flatnonzero(truth == j % 3)[-1], j]
    doubts = analyse(frame, n_clusters=3, method=method).get(stages.doubtful_rows)
    assert np.isfinite(doubts.outlier_scores).all()
    assert doubts.outlying[0] or doubts.borderline[0]
    assert (doubts.outlying | doubts.borderline).mean() < 0.06


def test_agreement_by_hand():
    found = agreement(np.array([0, 0, 0, 1, 1]), np.array([2, 2, 0, 0, 0]), 2, ["a", "b", "c"])
    assert found.groups == ["c", "a"]
    assert_array_equal(found.counts, [[2, 1], [0, 2]])
    assert (found.n_different, found.share_same) == (1, 0.8)


def test_gower_by_hand():
    table = features(pd.DataFrame({"x": [2.0, 4.0, 12.0], "kind": ["a", "b", "a"]}))
    assert_allclose(gower(table.values[:1], table.values, table), [[0, 0.6, 0.5]])


def test_a_cluster_of_filled_in_rows_is_said_to_reflect_what_was_missing():
    frame = blob(200).join(blob(400)[200:].reset_index(drop=True).add_suffix("b"))
    frame.iloc[:60, 3:] = np.nan
    analysis = analyse(frame, n_clusters=2, imputer="median")
    filled = analysis.get(stages.filled_shares)
    assert filled.max() > 0.6
    sentence = drivers.sentence(analysis.get(stages.drivers)[0], analysis.get(stages.labels))
    assert "may mostly reflect what was missing" in sentence
    assert analyse(groups(gaps=0.1)[0], n_clusters=3).get(stages.drivers) == ()
