import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_array_equal

from rfviz.impute.imputation import impute
from rfviz.pipeline import stages
from tests.support import analyse, features, groups

every_imputer = pytest.mark.parametrize("imputer", ["missforest", "proximity", "median"])


@every_imputer
def test_observed_cells_stay_and_gaps_get_values_that_the_column_could_hold(imputer):
    frame = groups(gaps=0.15)[0]
    frame["stage"] = (frame["v0"] // 5).clip(4, 6)
    given = features(frame)
    filled = impute(given, imputer, 0).values
    assert_array_equal(filled[~given.gaps], given.values[~given.gaps])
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
@pytest.mark.parametrize("n_gaps", [0, 1])
def test_no_incomplete_column_or_exactly_one(imputer, n_gaps):
    frame = groups()[0]
    frame.loc[: n_gaps - 1, "v1"] = np.nan
    result = impute(features(frame), imputer, 0)
    assert np.isfinite(result.values).all()
    assert len(result.notes) == n_gaps


def test_missforest_settles_and_a_columns_units_do_not_matter():
    frame = groups(gaps=0.15)[0]
    frame["v0"] *= np.pi
    plain = impute(features(frame), "missforest", 0)
    scaled = impute(features(frame.assign(v0=frame["v0"] * 2.0**-200)), "missforest", 0)
    assert_array_equal(plain.values[:, 1:], scaled.values[:, 1:])
    assert plain.changes[-1].numbers < plain.changes[0].numbers / 4
    assert plain.kept_round < 10


def test_hundreds_of_incomplete_columns_default_to_proximity_and_say_so(monkeypatch):
    monkeypatch.setattr("rfviz.settings.MAX_MISSFOREST_COLUMNS", 3)
    result = impute(features(groups(gaps=0.1)[0]), None, 0)
    assert result.imputer == "proximity"
    assert "missForest is too slow" in result.notes[0]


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
    missing, account = (analyse(frame).get(s) for s in (stages.missingness, stages.gap_account))
    assert missing.incomplete_columns == ["v1", "v3"]
    assert account.finding[0] == "6% of the table's values are missing: 7 gaps in 2 columns."
    assert account.finding[1].startswith("There are 2 non-detects")
    assert missing.together.loc["v1", "v3"] == pytest.approx(2 / 5)
    assert missing.row_gaps[2] == 2
    assert missing.pattern["v1"].tolist() == [1] * 4 + [0] * 16
