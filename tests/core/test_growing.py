import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy.stats import ks_2samp
from sklearn.tree import DecisionTreeClassifier, DecisionTreeRegressor

from rfviz.analysis import stages
from rfviz.core.forest.grid import SplitGrid
from rfviz.core.forest.task import synthetic_rows
from rfviz.errors import InputError
from rfviz.present.wording.method import forest_notes
from tests.support import analyse, groups


@pytest.fixture
def correlated():
    x = np.random.default_rng(0).lognormal(size=4000)
    return np.column_stack([x, 2 * x, x > 2])


def test_marginal_rows_keep_the_marginals_and_lose_the_correlations(correlated):
    rows = synthetic_rows(correlated, np.array([0, 0, 2]), np.zeros(3), np.random.default_rng(1))
    for real, synthetic in zip(correlated.T, rows.T, strict=True):
        assert set(synthetic) <= set(real)
        assert ks_2samp(real, synthetic).statistic < 0.03
    assert_allclose(np.corrcoef(rows.T), np.eye(3), atol=0.05)


def test_uniform_rows_spread_evenly_over_each_range_and_over_levels(correlated):
    rows = synthetic_rows(correlated, np.array([0, 0, 2]), np.ones(3), np.random.default_rng(1))
    low, high = correlated[:, 0].min(), correlated[:, 0].max()
    quartiles = (np.quantile(rows[:, 0], [0, 0.25, 0.5, 0.75, 1]) - low) / (high - low)
    assert_allclose(quartiles, [0, 0.25, 0.5, 0.75, 1], atol=0.03)
    assert set(rows[:, 2]) == {0, 1}
    assert rows[:, 2].mean() == pytest.approx(0.5, abs=0.03)


@pytest.mark.parametrize(
    "values",
    [[-1.7e308, 0, 1, 2, 1e308], [1e-30, 2e-30, 3e-30], [1.7e12, 1.7e12 + 1, 1.7e12 + 2, 9e12]],
)
def test_distinct_values_stay_distinct_for_the_trees(values):
    column = np.array(values)[:, None]
    assert np.diff(SplitGrid(column, np.array([0])).rows(column)[:, 0]).min() >= 1


def test_on_two_classes_squared_error_splits_as_gini_does():
    rng = np.random.default_rng(0)
    rows = rng.normal(size=(400, 3))
    classes = (rows.sum(axis=1) + rng.normal(size=400) > 0).astype(int)
    gini, squared = (
        kind(max_depth=3, random_state=0).fit(rows, classes).apply(rows)
        for kind in (DecisionTreeClassifier, DecisionTreeRegressor)
    )
    assert_array_equal(gini, squared)


def test_oob_error_is_near_half_for_independent_columns_and_low_for_groups():
    noise = pd.DataFrame(np.random.default_rng(0).normal(size=(300, 5)), columns=list("abcde"))
    independent = analyse(noise, method="published").get(stages.diagnostics)
    grouped = analyse(groups()[0], method="published").get(stages.diagnostics)
    assert independent.oob_error > 0.45
    assert not independent.learned
    assert grouped.oob_error < 0.1
    assert grouped.learned


def test_importance_gives_nothing_to_a_noise_column_with_many_levels():
    rng = np.random.default_rng(0)
    flag = rng.integers(2, size=500)
    frame = pd.DataFrame(
        {
            "flag": np.array(["no", "yes"])[flag],
            "linked": flag + rng.normal(0, 0.3, 500),
            "many": [f"level {i}" for i in rng.integers(60, size=500)],
            "noise": rng.normal(size=500),
        }
    )
    importance = analyse(frame, roles={"many": "use"}).get(stages.diagnostics).importance["mean"]
    assert set(importance.index[:2]) == {"flag", "linked"}
    assert importance["many"] < 0.1 * importance["flag"]


@pytest.mark.parametrize(("n_trees", "within"), [(10, 0.05), (200, 0.01)])
def test_the_settling_estimate_matches_a_second_run(n_trees, within):
    ticks = pd.DataFrame(np.random.default_rng(0).integers(2, size=(90, 40))).add_prefix("q")
    frame = groups()[0] if n_trees == 10 else ticks
    first, second = (analyse(frame, seed=seed, n_forests=10, n_trees=n_trees) for seed in (0, 1))
    pairs = np.triu_indices(90, 1)
    actual = np.corrcoef(
        [run.get(stages.forest).proximity.dense()[pairs] for run in (first, second)]
    )
    settling = first.get(stages.diagnostics).settling
    assert settling.iloc[-1] == pytest.approx(actual[0, 1], abs=within)
    assert settling.iloc[0] < settling.iloc[-1]


def test_a_guided_forest_does_not_see_its_guide_and_has_a_confusion_table():
    analysis = analyse(groups()[0], guide="kind")
    assert "kind" not in analysis.get(stages.shaping).names
    confusion = analysis.get(stages.diagnostics).confusion
    assert list(confusion.index) == ["type a", "type b", "type c"]
    assert_array_equal(confusion, np.diag([40, 30, 20]))


def test_a_guide_with_missing_values_is_refused_by_name():
    frame = groups()[0]
    frame.loc[:2, "kind"] = None
    with pytest.raises(InputError, match="“kind” has no value in 3 rows"):
        analyse(frame, guide="kind").get(stages.forest)


def test_too_many_columns_per_split_are_lowered_with_a_note():
    forest = analyse(groups()[0], max_features=50).get(stages.forest)
    assert forest.params.max_features == 6
    assert "lowered from 50 to the 6 columns" in forest_notes(forest)[0]
