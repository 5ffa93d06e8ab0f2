"""Simulated tables on which the verdict, the number of clusters or their borders went wrong."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import adjusted_rand_score

from benchmarks.hard_cases import CASES
from benchmarks.tables import planted
from rfviz.analysis import stages
from rfviz.analysis.project import open_project, save_project
from rfviz.assess.structure.evidence import MAX_K, Evidence
from rfviz.assess.structure.suggestion import suggest
from rfviz.core.cluster.islands import measured_columns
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
    for phrase in (b"13 distinct groups", b"A search of the measured columns"):
        assert phrase in report_html(analysis)
        assert phrase not in report_html(noise)
    assert summarise(analysis).k == 13


def test_limits_and_coarse_scales_are_not_searched_for_gaps():
    values = RNG(0).normal(size=(600, 4))
    columns = {
        "exact": values[:, 0],
        "rounded": values[:, 1].round(1),
        "floored": np.maximum(values[:, 2], -0.5),
        "coarse": values[:, 3].round(),
    }
    forest = analyse(pd.DataFrame(columns)).get(stages.forest)
    assert measured_columns(forest).tolist() == [True, True, False, False]


def test_the_verdict_says_which_borders_are_cuts():
    frame, truth = planted([300, 60], 4, seed=0)
    analysis = analyse(frame, n_clusters=3)
    halves = np.unique(analysis.get(stages.clustering).numbers[truth == 0])
    assert verdict.borders(analysis.get(stages.verdict)) == (
        f"Clusters {halves[0]} and {halves[1]} run into each other. "
        "The other borders are real gaps."
    )
    assert "only cluster" in verdict.sentence(analysis.get(stages.verdict))
    assert "Every border" in verdict.borders(
        analysis.with_settings(n_clusters=2).get(stages.verdict)
    )


def test_a_chain_of_cuts_does_not_deny_the_gap_between_its_ends():
    rng = RNG(0)
    trait = rng.uniform(0, 12, 600)
    analysis = analyse(pd.DataFrame(trait[:, None] + rng.normal(size=(600, 4))))
    borders, thirds = analysis.get(stages.borders), (trait // 4).astype(int)
    assert borders.between(thirds, 0, 2).kind == "gap"
    found = replace(analysis.get(stages.verdict), layout=borders.layout(thirds))
    assert verdict.borders(found) == "Each cluster runs into another."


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
    assert b"A search of the measured columns" not in report_html(analysis)


def measured(*leading):
    """Evidence whose samples have these first costs, and then large ones."""
    costs = np.array([[0, *first, *[0.7] * (MAX_K - len(first))] for first in leading])
    nulls = 0.7 + 0.001 * RNG(0).normal(size=(15, MAX_K + 1))
    return Evidence(costs, nulls, nulls[:, :3], nulls[:, :3], 10.0, 400)


def suggested(evidence, islands=(400,), scales=None, divides=True):
    return suggest(evidence, np.array(islands), scales or {2: "broad"}, 10, lambda _: divides)


def test_a_near_tie_is_a_close_call():
    plain = suggested(measured(*[[0.01, 0.02]] * 6))
    assert (plain.k, plain.close) == (3, False)
    assert suggested(measured(*[[0.01, 0.02]] * 3, *[[0.01, 0.65]] * 3)).close


def test_the_shortlist_has_the_suggestion_first_and_is_shown_from_coarse_to_fine():
    scales = {2: "broad", 3: "middling", 7: "fine"}
    found = suggested(measured(*[[0.01, 0.02]] * 6), scales=scales)
    assert found.shortlist == [3, 2, 7]
    reasons = number_of_clusters.shortlist(found)
    assert list(reasons) == ["Coarser: 2", "Suggested: 3", "Finer: 7"]
    assert len(set(reasons.values())) == 3


@pytest.mark.parametrize(("divides", "k"), [(True, 3), (False, 2)])
def test_a_dominant_island_is_divided_only_along_valleys(divides, k):
    assert suggested(measured(*[[0.01, 0.02]] * 6), (360, 40), divides=divides).k == k


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize("flat", [True, False])
def test_a_trait_that_is_flat_or_floored_is_a_continuum(flat, seed):
    rng = RNG(seed)
    trait = rng.uniform(0, 3, (1_200, 1)) if flat else rng.normal(size=(1_200, 1)).clip(min=-0.4)
    values = trait + 0.25 * rng.normal(size=(1_200, 8))
    assert analyse(pd.DataFrame(values).add_prefix("v")).get(stages.verdict).verdict == "continuum"


def test_groups_that_overlap_are_not_distinct_and_have_no_real_gap():
    found = analyse(CASES["two groups along a trend"](3)[0]).get(stages.verdict)
    assert verdict.sentence(found) == "The rows fall into 2 groups."
    assert verdict.borders(found) == (
        "At the border 1–2, the rows thin out but leave no clear gap."
    )


@pytest.mark.parametrize(
    ("overlaps", "words"),
    [
        ([0.99, 0.9, 0.8], "fall into 3 distinct groups."),
        ([0.99, 0.9, 0.7], "fall into 3 groups."),
        ([0.99, 0.9, 0.13], "The rows hold 3 groups, but cluster 3 is unstable."),
        ([0.7, 0.6, 0.7], "none of these 3 clusters is stable."),
    ],
)
def test_the_headline_counts_only_stable_clusters_as_groups(overlaps, words):
    found = analyse(planted([60] * 3, 5, seed=0)[0]).get(stages.verdict)
    assert verdict.sentence(found, overlaps=np.array(overlaps)).endswith(words)


def test_a_border_that_one_category_makes_is_said_to_be_so():
    frame, truth = planted([300, 100], 4, seed=0)
    halves = np.where(truth, "young", np.where(np.arange(400) % 2, "young", "adult"))
    borders = analyse(frame.assign(age=halves)).get(stages.borders)
    layout = borders.layout(np.where(truth, 2, halves == "young"))
    assert (len(layout.gaps), layout.in_categories) == (3, ((0, 1),))


def test_a_few_rows_are_not_declared_a_continuum():
    values = RNG(0).normal(size=(30, 1)) + 0.5 * RNG(1).normal(size=(30, 6))
    found = analyse(pd.DataFrame(values).add_prefix("v")).get(stages.verdict)
    assert verdict.sentence(found) == "With only 30 rows, groups cannot be told from a continuum."


def test_a_rare_group_in_a_long_table_is_not_thinned_out_of_the_subsets():
    analysis = analyse(planted([5_970, 30], 4, seed=0)[0])
    assert analysis.get(stages.stability).min() > 0.9
