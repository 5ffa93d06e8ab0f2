"""Simulated tables on which the verdict, the number of clusters or their borders went wrong."""

import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import adjusted_rand_score

from benchmarks.hard_cases import CASES
from benchmarks.tables import planted
from rfviz.analysis import stages
from rfviz.analysis.project import open_project, save_project
from rfviz.assess.structure import borders
from rfviz.assess.structure.evidence import MAX_K, Evidence
from rfviz.assess.structure.suggestion import suggest
from rfviz.core.cluster import density_gaps
from rfviz.present.report import report_html
from rfviz.present.summary import summarise
from rfviz.present.wording import number_of_clusters, verdict
from tests.support import analyse

RNG = np.random.default_rng


@pytest.mark.parametrize("case", CASES.values())
def test_the_groups_are_found_counted_and_recovered_with_no_setting_changed(case):
    frame, truth = case(0)
    analysis = analyse(frame, n_forests=10, n_trees=200)
    assert analysis.get(stages.verdict).verdict == "groups"
    assert analysis.get(stages.suggestion).k == truth.max() + 1
    assert adjusted_rand_score(truth, analysis.get(stages.clustering).labels) > 0.75


def test_more_groups_than_are_scanned_can_be_saved_and_presented():
    analysis = open_project(save_project(analyse(planted([30] * 13, 8, seed=0)[0])))
    assert 13 in analysis.offered_ks
    noise = analyse(pd.DataFrame(RNG(0).normal(size=(390, 8))).add_prefix("x"), n_clusters=13)
    for phrase in (b"Every border is a real gap.", b"real gaps parted"):
        assert phrase in report_html(analysis)
        assert phrase not in report_html(noise)
    assert summarise(analysis).k == 13


@pytest.mark.parametrize("shape", ["normal", "uniform", "exponential", "laplace"])
@pytest.mark.parametrize("share", [0.5, 0.02])
@pytest.mark.parametrize("n_axes", [1, 15])
def test_no_cut_through_one_cloud_is_a_gap(shape, share, n_axes):
    points = getattr(RNG(0), shape)(size=(2_000, n_axes))
    beyond = points[:, 0] > np.quantile(points[:, 0], 1 - share)
    assert density_gaps.gap_score(points[beyond], points[~beyond]) < density_gaps.CLEAR


def test_a_line_fitted_to_few_rows_on_many_axes_finds_no_gap():
    assert (
        max(density_gaps.gap_score(*RNG(i).normal(size=(2, 12, 20))) for i in range(30))
        < density_gaps.CLEAR
    )


def test_limits_and_coarse_scales_are_not_searched_for_gaps():
    values = RNG(0).normal(size=(600, 4))
    columns = {
        "exact": values[:, 0],
        "rounded": values[:, 1].round(1),
        "floored": np.maximum(values[:, 2], -0.5),
        "coarse": values[:, 3].round(),
    }
    forest = analyse(pd.DataFrame(columns)).get(stages.forest)
    assert density_gaps.measured_columns(forest).tolist() == [True, True, False, False]


def test_the_verdict_says_which_borders_are_cuts():
    frame, truth = planted([300, 60], 4, seed=0)
    analysis = analyse(frame, n_clusters=3)
    halves = np.unique(analysis.get(stages.clustering).numbers[truth == 0])
    assert verdict.borders(analysis.get(stages.verdict)) == (
        f"Clusters {halves[0]} and {halves[1]} are cuts through one continuum. "
        "The other borders are real gaps."
    )
    assert "Every border" in verdict.borders(
        analysis.with_settings(n_clusters=2).get(stages.verdict)
    )


def test_clusters_that_do_not_follow_the_gaps_are_not_called_groups():
    rng = RNG(0)
    values = rng.normal(size=(400, 1)) + 0.7 * rng.normal(size=(400, 10))
    frame = pd.DataFrame(values).add_prefix("v").assign(two=rng.normal(size=400))
    frame.loc[::2, "two"] += 9
    followed = analyse(frame)
    assert followed.get(stages.verdict).verdict == "groups"
    assert adjusted_rand_score(np.arange(400) % 2, followed.get(stages.clustering).labels) > 0.95
    found = followed.with_settings(method="published").get(stages.verdict)
    assert (found.verdict, "do not follow" in verdict.sentence(found)) == ("continuum", True)


@pytest.mark.parametrize("method", ["refined", "published"])
@pytest.mark.parametrize("shuffled", [True, False])
def test_a_guide_is_recovered_only_as_far_as_it_can_be_predicted(method, shuffled):
    frame, truth = planted([60] * 3, 6, seed=0, apart=6)
    guide = RNG(0).permutation(truth) if shuffled else truth
    frame["known"] = np.array(list("abc"))[guide]
    analysis = analyse(frame, guide="known", n_clusters=3, method=method)
    agreement = adjusted_rand_score(guide, analysis.get(stages.clustering).labels)
    assert agreement < 0.05 if shuffled else agreement > 0.9
    assert ("cannot be predicted" in verdict.caution(analysis.get(stages.verdict))) == shuffled
    assert b"real gaps parted" not in report_html(analysis)


def measured(*leading):
    """Evidence whose samples have these first costs, and then large ones."""
    costs = np.array([[0, *first, *[0.7] * (MAX_K - len(first))] for first in leading])
    nulls = 0.7 + 0.001 * RNG(0).normal(size=(15, MAX_K + 1))
    return Evidence(costs, nulls, nulls[:, :3], nulls[:, :3], 10.0, 400)


def test_a_near_tie_is_a_close_call_with_a_reason_for_each_number():
    plain = suggest(measured(*[[0.01, 0.02]] * 6), borders.Islands(), 10, lambda _: True)
    assert (plain.k, plain.close, plain.others) == (3, False, {})
    tied = measured(*[[0.01, 0.02]] * 3, *[[0.01, 0.65]] * 3)
    found = suggest(tied, borders.Islands(1, 1, 5), 10, lambda _: True)
    assert (found.close, {found.k, *found.others}) == (True, {2, 3, 5})
    lines = zip(found.others, number_of_clusters.alternatives(found), strict=True)
    assert all(line.count(str(k)) == 2 for k, line in lines)
