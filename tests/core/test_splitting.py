"""Cutting one cluster in two."""

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.metrics import adjusted_rand_score

from rfviz import InputError
from rfviz.analysis import stages
from rfviz.analysis.project import open_project, save_project
from rfviz.assess.picking import Picked
from rfviz.cli import main
from rfviz.core.forest import growing
from rfviz.present.command import repeat_words
from rfviz.present.report import report_html
from rfviz.table.matching import NewRows
from tests.support import analyse, customers, source


def nested(seed=0, scale=1):
    """Simulate two near groups of 60 and 30, and two remote ones."""
    rng = np.random.default_rng(seed)
    truth = rng.permutation(np.repeat(np.arange(4), np.array([60, 30, 50, 40]) * scale))
    centres = np.array([[0, 0, 0, 0], [0, 0, 6, 6], [30, 0, 30, 0], [0, 30, 0, 30]])
    values = centres[truth] + rng.normal(size=(len(truth), 4))
    return pd.DataFrame(values.round(2)).add_prefix("v"), truth


def before_and_after(frame, truth, **settings):
    whole = analyse(frame, n_clusters=3, **settings)
    joint = np.bincount(whole.get(stages.clustering).labels[truth == 0]).argmax()
    return whole, whole.split(int(joint)), joint


@pytest.mark.parametrize("method", ["refined", "published"])
def test_the_larger_half_keeps_the_number_and_the_other_clusters_are_left_alone(method):
    whole, split, joint = before_and_after(*nested(), method=method)
    before, after = whole.get(stages.clustering), split.get(stages.clustering)
    others = before.labels != joint
    assert_array_equal(after.labels[others], before.labels[others])
    assert_allclose(after.confidence[others], before.confidence[others])
    assert set(after.labels[~others]) == {joint, 3}
    assert after.sizes[joint] >= after.sizes[3]
    assert_allclose(after.probabilities.sum(axis=1), 1)
    assert_array_equal(after.labels[after.medoids], np.arange(4))


def test_a_split_finds_the_group_that_was_missed_and_is_stable_only_if_there_is_one():
    frame, truth = nested()
    whole, split, joint = before_and_after(frame, truth)
    assert adjusted_rand_score(truth, split.get(stages.clustering).labels) == 1
    assert split.known_stability is None
    assert split.get(stages.stability).min() > 0.9
    assert split.split(int(joint)).get(stages.stability)[4] < 0.8
    kept = [i for i in range(3) if i != joint]
    names = (np.array(analysis.get(stages.names))[kept] for analysis in (whole, split))
    assert_array_equal(*names)


def test_names_and_merges_outlast_a_split_and_all_can_be_undone():
    frame, truth = nested()
    whole, _, joint = before_and_after(frame, truth)
    others = [i for i in range(3) if i != joint]
    merged = whole.merged([others])
    named = merged.annotated("names", merged.get(stages.clustering).merged_into[others[0]], "Far")
    split = named.split(int(joint))
    assert sorted(split.get(stages.clustering).sizes) == [30, 60, 90]
    assert sum(name.endswith("Far") for name in split.get(stages.names)) == 1
    assert_array_equal(*(a.get(stages.clustering).labels for a in (split.with_k(3), whole)))


@pytest.mark.parametrize("method", ["refined", "published"])
def test_a_split_is_saved_and_applied_to_new_rows(method):
    _, split, _ = before_and_after(*nested(), method=method)
    split = split.split(3)
    opened = open_project(save_project(split))
    assert_array_equal(*(a.get(stages.clustering).probabilities for a in (split, opened)))
    new = NewRows(source(pd.concat([nested()[0], nested(seed=1)[0]])))
    first, second = (a.with_new_rows(new).get(stages.assignment).labels for a in (split, opened))
    assert_array_equal(first, second)
    assert_array_equal(first[:180], split.get(stages.clustering).labels)


def test_the_rows_of_a_long_table_that_were_not_fitted_are_split_too(monkeypatch):
    monkeypatch.setattr(growing, "MAX_FITTED_ROWS", 200)
    frame, truth = nested(scale=3)
    labels = before_and_after(frame, truth)[1].get(stages.clustering).labels
    assert adjusted_rand_score(truth, labels) > 0.97


def test_the_methods_state_a_split_and_their_command_repeats_it(tmp_path, monkeypatch):
    frame, truth = nested()
    _, split, joint = before_and_after(frame, truth)
    assert f"Cluster 4 was split off from cluster {joint + 1}".encode() in report_html(split)
    monkeypatch.chdir(tmp_path)
    frame.to_csv("table.csv", index=False)
    assert main([*repeat_words(split)[1:], "--write", "clusters.csv"]) == 0
    repeated = pd.read_csv("results/clusters.csv")["cluster"]
    assert_array_equal(repeated, split.get(stages.clustering).numbers)


def test_a_split_that_cannot_be_made_is_refused_by_name():
    frame = pd.concat([nested()[0], pd.DataFrame([[-40] * 4] * 12).add_prefix("v")])
    analysis = analyse(frame, n_clusters=5)
    with pytest.raises(InputError, match="Only clusters 1 to 5"):
        analysis.split(5)
    with pytest.raises(InputError, match="too few different rows"):
        analysis.split(analysis.get(stages.clustering).labels[-1])


@pytest.mark.parametrize("group", [0, 1])
def test_rows_that_were_drawn_around_are_split_off_along_the_forests_own_border(
    group, tmp_path, monkeypatch
):
    frame, truth = nested()
    whole = analyse(frame, n_clusters=2)
    sloppy = truth == group
    sloppy[[sloppy.argmax(), sloppy.argmin()]] = False, True
    split = whole.split_off(Picked.of(sloppy))
    labels = split.get(stages.clustering).labels
    assert Picked.of(truth == group).clusters(labels) != []
    others = truth != group
    assert adjusted_rand_score(whole.get(stages.clustering).labels[others], labels[others]) == 1
    monkeypatch.chdir(tmp_path)
    frame.to_csv("table.csv", index=False)
    assert main([*repeat_words(split)[1:], "--write", "clusters.csv"]) == 0
    assert_array_equal(pd.read_csv("results/clusters.csv")["cluster"], labels + 1)


def test_rows_with_no_border_around_them_are_not_split_off():
    analysis = analyse(nested()[0], n_clusters=3)
    with pytest.raises(InputError, match="no border around these rows"):
        analysis.split_off(Picked.of(np.arange(180) % 5 == 0))
    nearly = analysis.get(stages.clustering).labels == 1
    nearly[nearly.argmax()] = False
    with pytest.raises(InputError, match="is the closest that can be cut"):
        analysis.split_off(Picked.of(nearly))


def test_all_that_a_picture_draws_of_a_cluster_stands_for_the_cluster():
    labels = np.array([0, 0, 1, 1, 2, 2])
    rows = np.array([1, 0, 1, 1, 0, 0], bool)
    assert Picked.of(rows).clusters(labels) == []
    assert Picked(rows, np.array([1, 0, 1, 1, 1, 0], bool)).clusters(labels) == [0, 1]


def test_edits_elsewhere_change_neither_a_clusters_stability_nor_its_confidences():
    whole = analyse(customers(300), n_clusters=2)
    edited = whole.split(0, 0, 2, 3).merged([[0, 2, 3, 5]])
    before, after = whole.get(stages.clustering), edited.get(stages.clustering)
    assert edited.get(stages.stability)[1] == whole.get(stages.stability)[1] < 1
    assert_allclose(*(clustering.confidence[before.labels == 1] for clustering in (before, after)))


def test_a_piece_is_as_confident_however_finely_the_rest_was_cut_and_merged_again():
    whole = analyse(customers(300), n_clusters=2)
    once = whole.split(0)
    often = once.split(0, 0, 3).merged([[0, 3, 4, 5]])
    assert_allclose(*(a.get(stages.clustering).probabilities for a in (once, often)), atol=1e-6)


def test_a_merged_cluster_is_split_along_its_own_widest_border():
    frame, truth = nested()
    whole, _, joint = before_and_after(frame, truth)
    merged = whole.merged([[joint, (joint + 1) % 3]])
    halved = merged.halved(int(merged.get(stages.clustering).merged_into[joint]))
    assert adjusted_rand_score(*(a.get(stages.clustering).labels for a in (whole, halved))) == 1
