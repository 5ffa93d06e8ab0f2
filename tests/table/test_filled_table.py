"""Questions that were not asked stay blank, and totals fix what they can."""

import io

import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import adjusted_rand_score

from rfviz import MissForest
from rfviz.analysis import stages
from rfviz.analysis.project import open_project, save_project
from rfviz.present.tables import filled_csv
from rfviz.table.matching import NewRows
from rfviz.table.options import ReadOptions
from tests.support import analyse, groups, source

FOLLOW_UPS = ["cars", "fuel", "mileage"]
PARTS = ["food", "drink", "other"]


def filled(analysis):
    return pd.read_csv(io.BytesIO(filled_csv(analysis)), keep_default_na=False, na_values=[""])


def drivers(share_without=0.45):
    """Groups that have nothing to do with driving, and the rows of those who do not drive."""
    frame, truth = groups((80, 70, 50), n_columns=4)
    rng = np.random.default_rng(1)
    without = rng.random(200) < share_without
    frame = frame.drop(columns="kind").assign(
        drives=np.where(without, "no", "yes"),
        cars=rng.integers(1, 4, 200),
        fuel=rng.choice(["petrol", "diesel", "electric"], 200),
        mileage=rng.integers(2_000, 30_000, 200),
    )
    frame[FOLLOW_UPS] = frame[FOLLOW_UPS].mask(np.tile(without[:, None], 3))
    return frame, truth, without


def test_a_question_that_was_not_asked_stays_blank_and_forms_no_clusters():
    frame, truth, without = drivers()
    analysis = analyse(frame)
    assert filled(analysis).loc[without, FOLLOW_UPS].isna().all(axis=None)
    assert adjusted_rand_score(truth, analysis.get(stages.clustering).labels) == 1
    note = analysis.get(stages.selection).follow_up_notes[0]
    assert "blank where drives is no: cars, fuel and mileage" in note
    assert analysis.get(stages.missing_summary).finding[0] == "Nothing is missing."


@pytest.mark.parametrize(("share", "roles"), [(0.07, {}), (0.45, dict.fromkeys(FOLLOW_UPS, "use"))])
def test_a_follow_up_in_use_is_filled_only_for_those_who_were_asked(share, roles):
    frame, _, without = drivers(share)
    frame.loc[np.flatnonzero(~without)[:4], "mileage"] = np.nan
    analysis = analyse(frame, roles=roles)
    assert filled(analysis)["mileage"].isna().tolist() == without.tolist()
    account = analysis.get(stages.missing_summary)
    assert (account.n_to_fill, account.total("estimated")) == (4, 3 * without.sum())
    assert (
        analysis.get(stages.filling).notes[0]
        == "Filled 4 missing values in 1 column with missForest."
    )


def test_follow_ups_are_used_among_those_who_were_asked():
    analysis = analyse(drivers()[0], keep_only={"drives": ("yes",)})
    assert set(FOLLOW_UPS) <= set(analysis.get(stages.selection).named("use"))


def test_a_follow_up_to_a_follow_up_and_to_an_amount_of_zero_are_found():
    frame = drivers()[0]
    frame["charger"] = np.where(frame["fuel"] == "electric", frame["v0"] * 3, np.nan)
    frame["debt"] = np.where(frame.index % 3, frame["v1"] * frame.index, 0)
    frame["rate"] = np.where(frame["debt"] > 0, frame["v2"] % 1, np.nan)
    skips = analyse(frame).get(stages.skips)
    for name in ("charger", "rate"):
        assert skips[name].rows.tolist() == frame[name].isna().tolist()


def test_a_section_for_a_few_and_one_that_a_few_skip_are_both_found():
    frame = groups((200, 200, 200))[0]
    few = frame.index < 8
    frame["user"] = np.where(few, "never", np.resize(["daily", "weekly"], 600))
    frame["why not"] = np.where(few, np.resize(["cost", "time"], 600), None)
    frame["enjoys"] = frame["v0"].round().mask(few | (frame.index % 29 == 0))
    skips = analyse(frame).get(stages.skips)
    assert skips["why not"].rows.tolist() == (~few).tolist()
    assert skips["enjoys"].rows.tolist() == few.tolist()


def test_a_sensor_that_was_out_for_a_month_is_filled():
    frame = groups((80, 80, 80))[0].assign(mm=np.repeat(np.arange(1, 13), 20))
    assert filled(analyse(frame.assign(v0=frame["v0"].mask(frame["mm"] == 12))))["v0"].notna().all()


@pytest.mark.parametrize(("third", "n_blank"), [("Talks", 18), ("None of these", 0)])
def test_a_multiple_choice_left_blank_is_filled_only_if_none_was_on_offer(third, n_blank):
    answers = ["Fairs;Clubs", "Clubs;Fairs", "Clubs", third, ""]
    result = filled(analyse(groups()[0].assign(attended=np.resize(answers, 90))))
    assert result["attended - Fairs"].isna().sum() == n_blank


@pytest.mark.parametrize("seed", range(5))
def test_blanks_at_random_are_neither_unasked_nor_computed(seed):
    rng = np.random.default_rng(seed)
    frame = pd.DataFrame(rng.integers(1, 6, (150, 25))).add_prefix("q")
    analysis = analyse(frame.mask(rng.random(frame.shape) < 0.1 + 0.1 * seed))
    assert (analysis.get(stages.skips), analysis.get(stages.sums)) == ({}, ())


def shops():
    rng = np.random.default_rng(0)
    frame = pd.DataFrame(rng.gamma(4, 50, (150, 3)).round(2), columns=PARTS)
    frame.insert(1, "staff", rng.integers(3, 40, 150))
    return frame.assign(total=frame[PARTS].sum(axis=1).round(2))


@pytest.mark.parametrize("roles", [{}, {"total": "describe"}])
def test_what_a_total_and_its_parts_fix_is_computed_and_the_rest_adds_up(roles):
    frame = shops()
    frame.loc[0:9, "drink"] = frame.loc[10:19, "total"] = np.nan
    frame.loc[20:24, ["food", "other"]] = np.nan
    analysis = analyse(frame, roles=roles)
    result = filled(analysis)
    pd.testing.assert_frame_equal(result[:20], shops()[:20])
    np.testing.assert_allclose(result[PARTS].sum(axis=1), result["total"])
    assert "Computed 20 missing values, since" in analysis.get(stages.missing_summary).notes[0]
    reopened = open_project(save_project(analysis))
    assert filled_csv(reopened) == filled_csv(analysis)
    again = reopened.with_new_rows(NewRows(analysis.data)).get(stages.assignment)
    np.testing.assert_array_equal(again.filled, analysis.get(stages.imputation).values)


def test_subtotals_differences_and_shares_of_a_hundred_are_sums_too():
    frame = shops().assign(meals=lambda f: (f["food"] + f["drink"]).round(2))
    shares = np.random.default_rng(1).dirichlet([4, 3, 2], 150) * 100
    frame[["sand", "silt", "clay"]] = shares.round(1)
    holed = frame.copy()
    for i, name in enumerate(["meals", "food", "other", "clay"]):
        holed.loc[10 * i : 10 * i + 5, name] = np.nan
    pd.testing.assert_frame_equal(filled(analyse(holed)), frame, atol=0.11)


def test_a_blank_part_is_zero_where_the_others_make_up_the_total():
    frame = shops()
    frame.loc[frame.index % 2 == 0, "other"] = frame.loc[frame.index % 2 == 1, "drink"] = 0
    frame["total"] = frame[PARTS].sum(axis=1).round(2)
    pd.testing.assert_frame_equal(filled(analyse(frame.replace(0, np.nan))), frame)


def test_proximity_imputation_does_not_keep_its_first_guess():
    rng = np.random.default_rng(0)
    male = rng.random(300) < 0.55
    frame = pd.DataFrame(rng.normal(1.5 * male[:, None], size=(300, 3)).round(2)).add_prefix("v")
    frame["sex"] = np.where(frame.index < 60, None, np.where(male, "male", "female"))
    sexes = filled(analyse(frame, imputer="proximity"))["sex"][:60]
    assert ((sexes == "male") == male[:60]).mean() > 0.8


def test_the_estimator_fills_no_cell_that_says_something():
    frame = groups()[0].astype(object)
    frame.loc[0, "v0"] = "dry"
    frame.loc[1, "v0"] = None
    result = MissForest(random_state=0).fit_transform(frame)
    assert result.loc[0, "v0"] == "dry"
    assert 15 < result.loc[1, "v0"] < 40


def test_a_part_that_can_be_negative_is_computed_for_a_new_row_by_itself():
    frame = shops().assign(other=lambda f: (f["other"] - 200).round(2))
    frame["total"] = frame[PARTS].sum(axis=1).round(2)
    holed = frame.assign(other=frame["other"].mask(frame.index < 10))
    row = int(np.argmax(frame["other"] < 0))
    analysis = analyse(holed).with_new_rows(NewRows(source(holed[row : row + 1])))
    assert analysis.get(stages.assignment).filled[0].tolist() == frame.loc[row].tolist()


def test_a_levelled_column_of_zeros_and_ones_is_filled_with_those():
    frame, truth = groups()
    frame = frame.assign(
        x=np.where(frame.index < 9, np.nan, truth == 0), batch=np.resize(["a", "b"], 90)
    )
    analysis = analyse(frame, read=ReadOptions(kinds={"x": "number"}), level_by="batch")
    assert filled(analysis)["x"].tolist() == (truth == 0).tolist()


def test_where_most_questions_are_follow_ups_those_put_to_a_minority_are_set_aside():
    rng = np.random.default_rng(0)
    frame = groups((120, 80), n_columns=2)[0].drop(columns="kind")
    for gate, share, n_questions in (("works", 0.8, 7), ("smokes", 0.3, 3)):
        frame[gate] = np.where(rng.random(200) < share, "yes", "no")
        for j in range(n_questions):
            frame[f"{gate} {j}"] = np.where(frame[gate] == "yes", rng.normal(size=200), np.nan)
    described = analyse(frame).get(stages.selection).named("describe")
    assert {"smokes 0", "smokes 1", "smokes 2"} <= set(described)
