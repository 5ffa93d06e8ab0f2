import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_array_equal

from rfviz.analysis import stages
from rfviz.core.impute import missforest
from rfviz.core.impute.missforest import MAX_PREDICTORS, choose_predictors
from rfviz.core.parallel import threads
from rfviz.core.published import impute
from rfviz.present.wording.method import imputation_notes
from tests.support import analyse, features, groups

every_imputer = pytest.mark.parametrize("imputer", ["missforest", "proximity", "median"])


@every_imputer
def test_observed_cells_stay_and_missing_ones_get_values_that_the_column_could_hold(imputer):
    frame = groups(gaps=0.15)[0]
    frame["stage"] = (frame["v0"] // 5).clip(4, 6)
    given = features(frame)
    filled = impute(given, imputer, 0).values
    assert_array_equal(filled[~given.missing], given.values[~given.missing])
    assert np.isfinite(filled).all()
    assert set(filled[:, given.names.index("kind")]) == {0, 1, 2}
    assert set(filled[:, given.names.index("stage")]) == {4, 5, 6}


def test_median_and_mode_by_hand():
    frame = pd.DataFrame({"x": [1.5, 2.5, 90.0, None], "y": [None, "b", "a", "a"]})
    result = impute(features(frame), "median", 0)
    assert result.values[3, 0] == 2.5
    assert result.filled.variables[1].show(result.values[0, 1]) == "a"


@pytest.mark.parametrize(
    ("settings", "most"),
    [
        ({"imputer": "missforest"}, 0.25),
        ({"imputer": "proximity"}, 0.5),
        ({"imputer": "proximity", "impute_response": "kind"}, 0.3),
    ],
)
def test_forests_fill_far_better_than_the_median(settings, most):
    complete, holed = groups()[0], groups(gaps=0.15)[0].assign(kind=groups()[0]["kind"])

    def error(**choice):
        filled = analyse(holed, **choice).get(stages.imputation).values[:, :5]
        return np.sqrt(np.mean((filled - complete.iloc[:, :5].to_numpy()) ** 2))

    assert error(**settings) < most * error(imputer="median")


@every_imputer
@pytest.mark.parametrize("n_missing", [0, 1])
def test_no_incomplete_column_or_exactly_one(imputer, n_missing):
    frame = groups()[0]
    frame.loc[: n_missing - 1, "v1"] = np.nan
    result = impute(features(frame), imputer, 0)
    assert np.isfinite(result.values).all()
    assert len(imputation_notes(imputer, result.observed.missing.sum(axis=0))) == n_missing


def test_missforest_settles_and_a_columns_units_do_not_matter():
    frame = groups(gaps=0.15)[0]
    frame["v0"] *= np.pi
    plain = impute(features(frame), "missforest", 0)
    scaled = impute(features(frame.assign(v0=frame["v0"] * 2.0**-200)), "missforest", 0)
    assert_array_equal(plain.values[:, 1:], scaled.values[:, 1:])
    assert plain.changes[-1].numbers < plain.changes[0].numbers / 4
    assert plain.kept_round < 10


def modules(n_rows, n_columns):
    """Simulated columns in tens that share a trait, and the same with a twentieth hidden."""
    rng = np.random.default_rng(0)
    values = rng.normal(size=(n_rows, n_columns // 10 + 1))[:, np.arange(n_columns) // 10]
    frame = pd.DataFrame(values + 0.3 * rng.normal(size=values.shape)).add_prefix("v")
    return frame, frame.mask(rng.random(frame.shape) < 0.05)


@pytest.mark.parametrize("n_columns", [40, 300, 301, 900])
def test_a_wide_table_is_filled_from_its_related_columns_at_any_width(n_columns):
    complete, holed = modules(100, n_columns)
    result = impute(features(holed), None, 0)
    assert result.imputer == "missforest"
    assert np.sqrt(np.mean((result.values - complete.to_numpy())[holed.isna()] ** 2)) < 0.52


def test_a_category_is_among_the_related_columns_whatever_its_codes():
    frame = modules(200, 90)[0]
    level = np.arange(200) % 3
    frame = frame.assign(kind=np.array(["a", "b", "c"])[level], v0=(level == 1) + frame["v0"] / 9)
    predictors = choose_predictors(features(frame), np.array([0, 90]))
    assert 90 in predictors[0]
    assert 0 in predictors[90]
    assert 0 not in predictors[0]
    assert len(set(predictors[0])) == MAX_PREDICTORS


def test_only_rows_with_several_missing_values_are_estimated_again(monkeypatch):
    frame, asked, predict = groups()[0], [], missforest.predict
    frame.loc[:4, "v0"] = frame.loc[4:6, "v1"] = frame.loc[9, "v2"] = np.nan

    def recording(task, params, wanted, seeds):
        asked.append(len(wanted))
        return predict(task, params, wanted, seeds)

    monkeypatch.setattr(missforest, "predict", recording)
    monkeypatch.setattr(missforest, "TREES_PER_TASK", 50)
    n_sweeps = len(impute(features(frame), None, 0).changes)
    assert n_sweeps > 1
    assert asked == [5, 3, 1] + [1, 1] * (n_sweeps - 1)


def test_threads_change_no_filled_value_of_a_wide_table():
    given, results = features(modules(60, 130)[1]), []
    for n_jobs in (1, 3):
        with threads(n_jobs):
            results.append(impute(given, None, 0).values)
    assert_array_equal(*results)


@every_imputer
def test_a_new_row_is_filled_the_same_alone_or_in_company(imputer):
    given = features(groups(gaps=0.1)[0])
    fitted = impute(given, imputer, 0)
    new = fitted.values[:6] + np.array([0.5] * 5 + [0])
    new[np.arange(6), np.arange(6)] = np.nan
    assert_array_equal(fitted.fill(new)[2], fitted.fill(new[2:3])[0])
    assert_array_equal(fitted.fill(given.values), fitted.values)


def test_error_is_per_column_in_its_own_units_beside_the_medians():
    frame = groups((150, 150), gaps=0.1)[0]
    accuracy = analyse(frame.assign(v0=frame["v0"] * 1000)).get(stages.accuracy)
    assert 700 < accuracy["v0"].error < 1500  # the noise within a group is 1,000
    assert accuracy["v0"].baseline_error > 3000
    assert accuracy["kind"].error == 0
    assert accuracy["kind"].baseline_error == pytest.approx(0.5, abs=0.3)


def test_missingness_by_hand():
    frame = groups((10, 10))[0]
    frame.loc[0:3, "v1"] = np.nan
    frame.loc[2:4, "v3"] = np.nan
    frame["v4"] = frame["v4"].astype(object).mask(frame.index < 2, "<1")
    missing, account = (analyse(frame).get(s) for s in (stages.missingness, stages.missing_summary))
    assert missing.together.index.tolist() == ["v1", "v3"]
    assert account.finding[0] == "6% of the table's values are missing: 7 in 2 columns."
    assert account.finding[1].startswith("2 values, such as “<1”, are known only by a limit.")
    assert missing.together.loc["v1", "v3"] == pytest.approx(2 / 5)
    assert missing.n_missing_by_row[2] == 2
    assert missing.pattern["v1"].tolist() == [1] * 4 + [0] * 16
