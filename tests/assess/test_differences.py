import numpy as np
import pandas as pd
import pytest
from scipy import stats

from rfviz.analysis import stages
from rfviz.assess.description.differences import Design, find_differences, find_effect_sizes
from rfviz.core import statistics
from rfviz.present.summary import summarise
from tests.support import analyse, customers, features, groups, reported

ROWS = np.arange(300)
GROUPS = ROWS % 3
NUMBERS = (ROWS * 37 % 101 + 6 * GROUPS).astype(float)
LEVELS = (ROWS * 7 % 11 + (GROUPS == 1)) // 4
WEIGHTS = 0.5 + ROWS * 13 % 17 / 8


def differences(frame, labels, scales=(), weights=None):
    mass = np.ones(len(frame)) if weights is None else weights
    design = Design(labels, labels.max() + 1, mass, np.arange(len(frame)))
    shown = reported(frame, weights)
    compared = features(frame)
    sizes = find_effect_sizes(compared, labels, design.k, mass)
    return find_differences(compared, shown, [], list(frame.columns), scales, design, sizes)


def test_without_weights_the_tests_are_the_usual_ones():
    equal = np.ones(300)
    kruskal = stats.kruskal(*(NUMBERS[i == GROUPS] for i in range(3)))
    pearson = stats.chi2_contingency(pd.crosstab(GROUPS, LEVELS))
    assert statistics.kruskal_p(NUMBERS, GROUPS, equal) == pytest.approx(kruskal.pvalue)
    assert statistics.chi_square_p(LEVELS, GROUPS, equal) == pytest.approx(pearson.pvalue)


def test_with_weights_they_are_those_of_the_survey_package():
    """From R's svyranktest(test = "KruskalWallis") and svychisq, on svydesign(~1, weights = ~w)."""
    untied = NUMBERS + ROWS / 1_000  # R's ranks of ties depend on the order of the rows
    assert statistics.kruskal_p(untied, GROUPS, WEIGHTS) == pytest.approx(0.05486007, rel=1e-4)
    assert statistics.chi_square_p(LEVELS, GROUPS, WEIGHTS) == pytest.approx(0.4744357, rel=1e-4)


def test_estimates_intervals_and_letters():
    bought = np.where(np.array([10, 13, 60])[GROUPS] > ROWS // 3, "yes", "no")
    found = differences(pd.DataFrame({"bought": bought, "x": NUMBERS}), GROUPS).table
    shares = found.query("level == 'yes'")
    means = found.query("column == 'x'")
    wilson = stats.binomtest(10, 100).proportion_ci(method="wilson")
    assert shares["estimate"].tolist() == pytest.approx([0.1, 0.13, 0.6])
    assert shares.iloc[0][["low", "high"]].tolist() == pytest.approx(list(wilson))
    assert shares["letters"].tolist() == ["", "", "A B"]
    interval = stats.ttest_1samp(NUMBERS[GROUPS == 0], 0).confidence_interval()
    assert means.iloc[0][["low", "high"]].tolist() == pytest.approx(list(interval))


def test_a_scale_gets_its_top_two_share():
    frame = pd.DataFrame({"Q1": ROWS % 5 + 1, "x": NUMBERS})
    top = differences(frame, GROUPS, ["Q1"]).table.query("level == 'top two (4, 5)'")
    assert top["estimate"].tolist() == pytest.approx([0.4] * 3)


def test_a_tick_box_gets_a_share_and_no_mean():
    frame = pd.DataFrame({"box": np.where(ROWS % 5, -1, 1), "x": NUMBERS})
    found = differences(frame, GROUPS).table.query("column == 'box'")
    assert found["estimate"].tolist() == pytest.approx([0.2] * 3)


@pytest.mark.parametrize("is_weighted", [False, True])
def test_thirty_columns_of_noise_are_seldom_claimed(is_weighted):
    n_claiming = 0
    for rng in map(np.random.default_rng, range(40)):
        numbers = {f"x{j}": rng.lognormal(size=300) for j in range(15)}
        levels = {f"c{j}": rng.choice(list("abc"), 300) for j in range(15)}
        weights = rng.lognormal(0, 0.5, 300) if is_weighted else None
        found = differences(pd.DataFrame(numbers | levels), GROUPS, weights=weights)
        assert len(found.tests) == 30
        n_claiming += any(map(found.passes, found.tests.index))
    assert n_claiming <= 2


def test_only_a_real_difference_is_claimed_and_only_an_amount_has_a_total():
    frame = customers()
    rng = np.random.default_rng(5)
    frame["Response"] = np.where(rng.random(900) < 0.12, "yes", "no")
    frame["Age"] = (30 + frame["Tenure (months)"] / 2 + rng.normal(0, 5, 900)).round()
    described = dict.fromkeys(("Response", "Age", "Spend"), "describe")
    analysis = analyse(frame, n_clusters=3, max_k=3, roles=described)
    summary = summarise(analysis)
    table = analysis.get(stages.differences).table
    outcomes = {outcome.column: outcome for outcome in summary.outcomes}
    assert set(outcomes) == {"Churn", "Age", "Spend"}
    assert outcomes["Age"].shares_of_total is None
    spend = frame["Spend"].groupby(analysis.get(stages.clustering).labels).sum()
    assert any(f"bring {spend.max() / spend.sum():.0%} of Spend" in s for s in summary.finding)
    assert table.query("role == 'use'")["p"].isna().all()


def test_no_two_clusters_get_the_same_suggested_name():
    frame = pd.DataFrame(np.random.default_rng(0).normal(size=(300, 2)), columns=["a", "b"])
    names = analyse(frame, n_clusters=12).get(stages.suggested_names)
    assert len(set(names)) == 12


def test_markers_of_a_wide_table_are_the_columns_that_differ():
    frame = groups()[0].drop(columns="kind")
    rng = np.random.default_rng(0)
    noise = pd.DataFrame(rng.normal(20, 1, (90, 80)).round(2)).add_prefix("noise")
    markers = analyse(frame.join(noise), n_clusters=3, field="general").get(stages.markers)
    assert set(markers.table.query("rank == 1")["column"]) <= set(frame.columns)
    assert markers.table["cluster"].nunique() == 3


def test_an_effect_is_not_swollen_by_the_number_of_levels():
    labels = np.arange(60) % 2
    rng = np.random.default_rng(0)
    noise = {f"c{j}": rng.choice(list("abcdefghij"), 60) for j in range(40)}
    frame = pd.DataFrame({"same": np.take(["x", "y"], labels), **noise})
    same, *by_chance = find_effect_sizes(features(frame), labels, 2, np.ones(60))
    assert same == pytest.approx(1)
    assert np.median(by_chance) < 0.15
