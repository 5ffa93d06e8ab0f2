import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose

from rfviz.analysis import stages
from rfviz.assess.description import columns, context, one_row, profiles
from rfviz.errors import InputError
from rfviz.present.summary import summarise
from rfviz.present.wording import doubts, outcomes
from rfviz.present.wording.traits import describe
from rfviz.table.frames import from_frame
from tests.support import analyse, features, groups, reported

LABELS = np.array([0, 0, 0, 0, 1, 1, 1, 1])
TABLE = pd.DataFrame(
    {
        "Iron (mg/L)": [9, 8, 7, 2, 1, 3, 4, None],
        "plan": ["a", "a", "a", "b", "b", "b", "b", "c"],
        "As": ["<1", "<1", "<1", "<1", "<1", "5", "<50", "20"],
        "spend": [10, 10, 10, 30, 5, 5, 5, 25],
        "churn": ["no", "no", "no", "yes", "no", "no", "yes", "yes"],
    }
)


def test_effects_by_hand():
    # Of the 12 pairs of iron values, the first cluster's is higher in 10.
    assert_allclose(
        profiles.effects(features(TABLE), LABELS, 2)[:2], [[8 / 12, -8 / 12], [0.75, 0.5]]
    )


def test_traits_are_in_words_and_original_units():
    found = {
        t.column: f"{t.label} ({t.detail})"
        for t in map(describe, profiles.contrast(features(TABLE), reported(TABLE), LABELS, 4))
    }
    assert found["Iron (mg/L)"] == "high Iron (median 7.5 mg/L; others 3)"
    assert found["plan"] == "plan: a (75%; others 0%)"
    assert found["As"] == "low As (detected in 0%; others 50%)"


def test_a_fact_repeated_in_several_columns_is_said_once():
    table = TABLE.assign(again=TABLE["plan"].replace({"a": "x", "c": "b"}))
    assert "again" not in [
        t.variable.name for t in profiles.contrast(features(table), reported(table), LABELS, 4)
    ]


def test_percentiles_use_observed_values_and_count_the_rest():
    table = outcomes.percentile_table(reported(TABLE)["Iron (mg/L)"], LABELS, [0, 1])
    assert table.loc[1, ["Observed", "Missing", "Lowest", "Median", "Highest"]].tolist() == [
        3,
        1,
        "1",
        "3",
        "4",
    ]
    assert reported(TABLE)["As"].of(LABELS == 0).typical == "<1"


def test_a_non_detect_under_a_limit_above_the_threshold_is_not_counted_either_way():
    counts = columns.exceedances(from_frame(TABLE)["As"], np.arange(8), LABELS, 2, 10)
    assert outcomes.exceedance_table(counts, ["a", "b"]).to_dict("list") == {
        "Over": [0, 1],
        "Observed": [4, 4],
        "Share over": ["0%", "25%"],
        "Cannot tell": [0, 1],
    }


def test_rates_and_shares_of_the_total_with_and_without_weights():
    def outcome(name, weights=None):
        (found,) = columns.outcomes(reported(TABLE, weights)[name], LABELS, 2)
        return found

    assert (outcome("churn").label, outcome("churn").values) == ("churn: yes", (0.25, 0.5))
    weights = np.array([3.0, 1, 1, 1, 1, 1, 1, 1])
    amounts = pd.DataFrame({"spend (€)": np.arange(1, 41), "depth": np.arange(1, 41)})
    halves = np.arange(40) // 20
    heavy = np.repeat([2.0, 1.0], 20)
    (spend,) = columns.outcomes(reported(amounts)["spend (€)"], halves, 2)
    assert outcomes.sentence(spend, 0) == "mean 10.5, against 20.5 overall"
    assert outcomes.sentence(spend, 1).endswith("20.5 overall; that is 74% of the total")
    (spend,) = columns.outcomes(reported(amounts, heavy)["spend (€)"], halves, 2)
    assert_allclose(spend.shares_of_total, [420 / 1030, 610 / 1030])
    assert columns.outcomes(reported(amounts)["depth"], halves, 2)[0].shares_of_total is None
    assert_allclose(outcome("churn", weights).values, [1 / 6, 0.5])
    assert columns.outcomes(reported(TABLE)["As"], LABELS, 2) == []


def test_a_weight_changes_the_shares_but_not_the_clusters():
    frame, truth = groups()
    frame["w"] = np.where(truth == 2, 4.0, 1.0)
    plain = analyse(frame, n_clusters=3, roles={"w": "describe"})
    weighted = plain.with_settings(weight="w")
    assert_allclose(sorted(summarise(weighted).shares), np.array([30, 40, 80]) / 150)
    assert plain.peek(stages.clustering) is weighted.get(stages.clustering)
    with pytest.raises(InputError, match="As a weight, “kind” needs a number"):
        plain.with_settings(weight="kind").get(stages.weights)


def test_one_rows_neighbours_and_the_value_that_points_elsewhere():
    frame, truth = groups()
    other_row = np.flatnonzero(truth != truth[0])[0]
    frame.loc[0, "v2"] = frame.loc[other_row, "v2"]
    analysis = analyse(frame, n_clusters=3)
    labels = analysis.get(stages.clustering).labels
    readings = doubts.row_evidence(
        analysis.get(stages.features), analysis.get(stages.reported), labels, 0, labels[other_row]
    ).set_index("column")["reading"]
    assert readings["v2"] == "points to the other"
    assert readings["kind"] == "pulls it to its cluster"
    nearest, proximity = one_row.neighbours(
        analysis.get(stages.forest), analysis.get(stages.imputation).filled, 5
    )
    assert 5 not in nearest
    assert_allclose(
        proximity, np.sort(analysis.get(stages.forest).proximity.dense()[5])[-2:-10:-1], atol=1e-6
    )


@pytest.mark.parametrize(("query", "rows"), [("MW-1 ", [1]), ("w-1", [0, 1]), (".", [2]), ("", [])])
def test_search_gives_the_rows_of_that_name_or_else_those_that_contain_it(query, rows):
    assert one_row.search(np.array(["MW-10", "mw-1", "PZ.1"]), query) == rows


def test_two_sets_of_rows_are_compared_without_the_others():
    frame = pd.DataFrame({"x": [1.5, 2.5, 3.5, 11, 12, 13, 101, 102, 103, 104]})
    sides = np.repeat([1, 0, -1], [3, 3, 4])
    (trait,) = profiles.contrast(features(frame), reported(frame), sides, 4)
    assert (trait.effect, trait.inside, trait.outside) == (1, 12, 2.5)


def test_counts_over_time_pick_a_readable_period():
    period, counts = context.counts_over_time(
        np.array([0, 10, 500, np.nan]), np.array([0, 1, 1, 0]), 3
    )
    assert period == "month"
    assert counts.to_numpy().tolist() == [[1, 1, 0], [0, 1, 0]]
