import pickle

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal

from rfviz import RFClustering
from rfviz.analysis import stages
from rfviz.errors import InputError
from rfviz.fields.water.examples import groundwater
from rfviz.present.tables import assigned_rows
from rfviz.table.matching import NewRows
from rfviz.table.options import Pivot, ReadOptions
from tests.support import analyse, groups, source

ARSENIC = "Arsenic (µg/L)"


def survey(n_wells, seed):
    wells = groundwater(n_wells, n_wells // 6, seed).assign(**{"Lead (µg/L)": "<0.5"})
    return wells.assign(
        Aquifer=np.random.default_rng(seed).choice(["sand", "chalk", "clay"], n_wells)
    )


@pytest.fixture(scope="module")
def fitted():
    return analyse(survey(240, 1), n_clusters=2, roles={"True status": "describe"}, field="general")


@pytest.fixture(scope="module")
def new():
    return survey(120, 2)


def assign(analysis, frame, **matches):
    return (
        analysis.with_new_rows(NewRows(source(frame))).with_matches(matches).get(stages.assignment)
    )


@pytest.mark.parametrize("method", ["refined", "published"])
def test_the_fitted_rows_get_their_own_labels_probabilities_and_places_back(method):
    frame = survey(120, 1)
    frame.loc[3, ARSENIC] = "<500"
    analysis = analyse(frame, n_clusters=6, method=method).with_new_rows(NewRows(source(frame)))
    assert_array_equal(
        analysis.get(stages.assignment).labels, analysis.get(stages.clustering).labels
    )
    assert_allclose(
        analysis.get(stages.assignment).probabilities,
        analysis.get(stages.clustering).probabilities,
        atol=1e-5,
    )
    assert_allclose(
        analysis.get(stages.new_positions), analysis.get(stages.main_map).coordinates, atol=5e-3
    )


def test_new_rows_join_the_right_cluster_and_few_ordinary_ones_are_flagged(fitted, new):
    assignment = assign(fitted, new)
    affected = fitted.get(stages.clustering).sizes.argmin()
    assert_array_equal(assignment.labels == affected, new["True status"] == "affected")
    assert (assignment.probabilities.argmax(axis=1) == assignment.labels).mean() > 0.98
    assert assignment.flagged.mean() <= 0.05
    assert assignment.shares_beside(fitted.get(stages.clustering)).loc[affected, "new"] == 20 / 120


def test_a_rows_result_does_not_depend_on_the_rows_that_arrive_with_it(fitted, new):
    together = assign(fitted, new)
    for row in np.flatnonzero(new.isna().any(axis=1))[:3]:
        alone = assign(fitted, new.iloc[[row]])
        assert_allclose(alone.probabilities[0], together.probabilities[row], atol=1e-6)
        assert alone.unusual[0] == together.unusual[row]


@pytest.mark.parametrize(
    ("column", "value"), [(ARSENIC, 1000), ("Lead (µg/L)", 40), ("pH", 2), ("Depth (m)", np.inf)]
)
def test_a_value_far_outside_is_flagged_by_name_even_in_a_column_never_detected(
    fitted, new, column, value
):
    flags = assigned_rows(
        fitted.with_new_rows(NewRows(source(new.assign(**{column: value}))))
    ).to_pandas()["unusual"]
    assert flags.str.contains(f"{column} is {value}", regex=False).all()


def test_a_value_far_above_an_upper_limit_is_flagged(new):
    frame = survey(120, 1)
    frame["Depth (m)"] = frame["Depth (m)"].astype(object).mask(frame["Depth (m)"] > 40, ">40")
    flags = assign(analyse(frame, n_clusters=2), new.assign(**{"Depth (m)": 9000})).unusual
    assert all("Depth (m) is 9000" in flag for flag in flags)


def test_a_remark_in_place_of_a_number_is_a_gap_even_in_a_batch_of_one(fitted, new):
    alone = assign(fitted, new[:1].assign(pH="dry"))
    assert "Read as missing, because no cell is a number: pH." in alone.notes
    assert_allclose(alone.probabilities, assign(fitted, new[:1].assign(pH=np.nan)).probabilities)


def test_a_constant_column_with_no_value_in_the_rows_in_use_is_not_watched():
    frame = groups()[0].assign(remark=["broken"] * 2 + [None] * 88)
    frame.iloc[:2, :-1] = np.nan
    assignment = assign(analyse(frame, n_clusters=3), frame[2:].assign(remark="broken"))
    assert (len(assignment.rows), assignment.flagged.sum()) == (88, 0)


def test_a_flag_says_whose_range_it_gives():
    frame, truth = groups()
    frame["answer"] = truth * 2 + np.arange(90) % 2
    new = pd.concat([frame[:1].assign(answer=99), frame[:1].assign(v0=999)])
    flags = assign(analyse(frame, n_clusters=3), new).unusual
    own = frame["v0"][truth == truth[0]]
    assert "answer is 99 (the original rows ran from 0 to 5)" in flags[0]
    assert f"v0 is 999 (its cluster ran from {own.min():g} to {own.max():g})" in flags[1]


@pytest.mark.parametrize("fitted_is_long", [True, False])
@pytest.mark.parametrize("new_is_long", [True, False])
def test_new_rows_may_come_as_one_row_per_result_or_per_sample(fitted_is_long, new_is_long):
    wide = groups()[0].drop(columns="kind").assign(Well=[f"W{i}" for i in range(90)])
    long = wide.melt("Well", var_name="Analyte", value_name="Result")
    read = ReadOptions(pivot=Pivot(("Well",), "Analyte", "Result") if fitted_is_long else None)
    analysis = analyse(long if fitted_is_long else wide, n_clusters=3, read=read)
    assignment = assign(analysis, long if new_is_long else wide)
    assert_array_equal(assignment.labels, analysis.get(stages.clustering).labels)


def test_a_non_detect_under_a_high_limit_is_not_a_high_value(fitted, new):
    flags = assign(fitted, new.assign(**{"Lead (µg/L)": "<100"})).unusual
    assert not any("Lead" in flag for flag in flags)


def test_a_row_of_ordinary_values_in_an_unseen_combination_resembles_nothing():
    frame, truth = groups()
    mixed = pd.DataFrame(
        {name: [frame[name][truth == j % 3].iloc[0]] for j, name in enumerate(frame)}
    )
    assert assign(analyse(frame, n_clusters=3), mixed).unusual[0].startswith("resembles none")


def test_order_case_spacing_and_units_of_the_columns_do_not_matter(fitted, new):
    changed = new.copy()
    changed["Boron (mg/L)"] = (changed.pop("Boron (µg/L)").astype(float) / 1000).round(9)
    changed = changed.rename(columns={"pH": "PH", "Depth (m)": "depth(m)"}).iloc[:, ::-1]
    changed["Aquifer"] = changed["Aquifer"].str.upper()
    assignment = assign(fitted, changed)
    assert_array_equal(assignment.probabilities, assign(fitted, new).probabilities)
    assert "Units were converted: Boron (µg/L) from mg/L to µg/L." in assignment.notes


def test_a_renamed_column_is_proposed_and_used_only_once_confirmed(fitted, new):
    renamed = new.rename(columns={"pH": "pHf"})
    notes = " ".join(assign(fitted, renamed).notes)
    assert "Absent, so filled in from the other columns: pH." in notes
    assert "“pHf” may be “pH”" in notes
    assert_array_equal(
        assign(fitted, renamed, pH="pHf").probabilities, assign(fitted, new).probabilities
    )


def test_a_unit_that_cannot_be_converted_is_not_used(fitted, new):
    notes = assign(fitted, new.rename(columns={"Sodium (mg/L)": "Sodium (mmol/L)"})).notes
    assert any("cannot be converted" in note and "mmol/L" in note for note in notes)


def test_an_unseen_level_is_filled_and_flagged_and_an_empty_row_gets_no_cluster(fitted, new):
    odd = new[:12].copy()
    odd.loc[0, "Aquifer"] = "granite"
    odd.iloc[1, 2:] = np.nan
    rows = assigned_rows(fitted.with_new_rows(NewRows(source(odd)))).to_pandas()
    assert "Aquifer is “granite” (not seen before)" in rows["unusual"][0]
    assert rows["cluster"].isna().tolist() == [False, True] + [False] * 10
    assert rows["unusual"][1] == "too few values to assign"
    assert assign(fitted, odd).finding.startswith("11 of the 12 new rows")


def test_numeric_codes_that_were_made_a_category_are_recognised():
    frame, truth = groups()
    frame["code"] = np.where(np.arange(90) % 9, truth + 1.0, np.nan)  # written as 1.0
    analysis = analyse(
        frame, n_clusters=3, read=ReadOptions(kinds={"code": "category"}), roles={"code": "use"}
    )
    assignment = assign(analysis, frame)
    assert not assignment.flagged.any()
    assert_allclose(
        assignment.probabilities, analysis.get(stages.clustering).probabilities, atol=1e-5
    )


def test_another_table_altogether_is_refused(fitted):
    with pytest.raises(InputError, match="lacks 13 of the 13 columns"):
        assign(fitted, groups()[0])


def test_the_stored_missing_codes_and_merges_apply_to_new_rows():
    frame = groups(gaps=0.05)[0].fillna({"v1": -999})
    read = ReadOptions(column_missing_codes={"v1": ("-999",)})
    analysis = analyse(frame, n_clusters=3, read=read).merged([[0, 2]])
    assignment = assign(analysis, frame.rename(columns={"v1": "V1"}))
    assert_array_equal(assignment.labels, analysis.get(stages.clustering).labels)
    assert not assignment.flagged.any()


def test_the_estimator_predicts_as_the_pipeline_assigns_also_after_pickling(fitted, new):
    model = RFClustering(2, n_forests=2, n_estimators=60, random_state=0)
    model = pickle.loads(pickle.dumps(model.fit(survey(240, 1).drop(columns="True status"))))
    expected = assign(fitted, new)
    assert_array_equal(model.predict(new.iloc[:, ::-1]), expected.labels)
    assert_allclose(model.predict_proba(new), expected.probabilities)
    with pytest.warns(UserWarning, match="Absent.*pH"):
        model.predict(new.drop(columns="pH"))


@pytest.mark.parametrize("method", ["refined", "published"])
@pytest.mark.parametrize("n_rows", [20, 200])
def test_a_rows_place_in_the_batch_changes_no_digit(method, n_rows):
    frame = groups((n_rows // 2,) * 2)[0]
    model = RFClustering(2, method=method, n_estimators=5, random_state=0).fit(frame)
    new = groups((19, 18), seed=1)[0]
    together, order = model.predict_proba(new), np.random.default_rng(0).permutation(37)
    assert_array_equal(model.predict_proba(new.iloc[order]), together[order])
    assert_array_equal([model.predict_proba(new[i : i + 1])[0] for i in range(9)], together[:9])


@pytest.mark.parametrize("label", [(2019, 2020), ("Wave 1", "Wave 2")], ids=["number", "text"])
@pytest.mark.parametrize("how", ["suggested", "excluded", "filtered"])
def test_a_new_label_of_the_batch_is_said_once_and_real_alarms_stand_out(new, label, how):
    frame, settings = survey(240, 1).assign(Year=label[0]), {}
    if how == "filtered":
        frame.loc[:20, "Year"] = label[1]
        settings = {"keep_only": {"Year": (str(label[0]),)}, "meanings": {"Year": "category"}}
    roles = {"True status": "describe"} | ({"Year": "ignore"} if how == "excluded" else {})
    analysis = analyse(frame, n_clusters=2, roles=roles, field="general", **settings)
    batch = new.assign(Year=label[1])
    batch.loc[:2, "Lead (µg/L)"] = "40"
    assignment = assign(analysis, batch)
    assert not any("Year" in flag for flag in assignment.unusual)
    assert ["Lead" in flag for flag in assignment.unusual] == [True] * 3 + [False] * 117
    assert sum("Year" in note for note in assignment.notes) == (how != "excluded")


def test_one_row_that_departs_from_a_constant_is_flagged_unless_the_column_was_excluded():
    frame = groups()[0].assign(dose=5)
    batch = frame[:10].assign(dose=[500] + [5] * 9)
    assert "dose is 500" in assign(analyse(frame, n_clusters=3), batch).unusual[0]
    assert assign(analyse(frame, n_clusters=3, roles={"dose": "ignore"}), batch).unusual[0] == ""


def test_levels_kept_apart_are_apart_in_new_rows():
    frame = groups()[0].replace({"type a": "aa", "type b": "Aa", "type c": "AA"})
    read = ReadOptions(level_orders={"kind": ("aa", "Aa", "AA")})
    analysis = analyse(frame, n_clusters=3, read=read)
    assert_array_equal(assign(analysis, frame).filled, analysis.get(stages.features).values)


def test_a_stored_missing_code_need_not_occur_in_new_rows():
    frame = groups(gaps=0.05)[0]
    analysis = analyse(
        frame.fillna({"v1": -999}), n_clusters=3, read=ReadOptions(missing_codes=("-999",))
    )
    assert assign(analysis, frame).table.doubts == ()
