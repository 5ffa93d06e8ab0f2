"""People see what the lab reported, as a spreadsheet would summarise it."""

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose

from rfviz.analysis import stages
from rfviz.assess.description import profiles
from rfviz.present.figures.distributions import by_group
from rfviz.present.wording import doubts, outcomes
from rfviz.present.wording.traits import describe
from tests.support import analyse, features, groups, reported

TWO_LIMITS = pd.DataFrame(
    {"x": ["<1"] * 6 + ["<6"] * 10 + ["1.5"] * 24 + [str(10 + i) for i in range(30)]}
)
LOW = np.arange(70) < 40


def column_of(cells, weights=None):
    return reported(pd.DataFrame({"x": cells}), weights)["x"]


@pytest.mark.parametrize(
    ("cells", "median"),
    [
        ([9_000, 13_500], "11,250"),
        (["<1", "<1", "3", "5"], "<1"),
        (["<1", "3", "5", "9"], "4"),
        (["1", "3", ">8", ">8"], "3"),
        (["ND", "ND", "ND", "0.4"], "ND"),
        (pd.Categorical(["lo", "lo", "hi", "hi"], ["lo", "mid", "hi"], True), "lo"),
    ],
)
def test_the_median_is_excels_unless_a_middle_value_is_a_limit_or_a_level(cells, median):
    assert column_of(cells).typical == median


def test_percentiles_are_excels_with_or_without_equal_weights():
    values = np.random.default_rng(0).lognormal(size=24)
    shares = [0, 0.05, 0.25, 0.5, 0.9, 1]
    for weights in (None, np.ones(24)):
        assert_allclose(column_of(values, weights).quantiles(shares), np.quantile(values, shares))
    assert column_of([2.0, 3, 9], np.array([1, 1, 3.0])).median == 9


def test_each_cell_is_shown_as_reported_under_two_limits():
    column = reported(TWO_LIMITS)["x"]
    assert list(map(column.variable.show, column.values)) == TWO_LIMITS["x"].tolist()
    dots = by_group(column, (~LOW).astype(int), ["a", "b"]).data[1]
    assert set(dots.text) == {"&lt;1", "&lt;6", "1.5"}
    assert dots.marker.symbol.count("circle-open") == 16
    row = outcomes.percentile_table(column, (~LOW).astype(int), ["a", "b"]).loc["a"]
    assert row[["Non-detects", "Lowest", "Median", "Highest"]].tolist() == [16, "<1", "1.5", "1.5"]
    assert len(set(features(TWO_LIMITS).values[LOW, 0])) == 1


def test_no_sentence_calls_a_detection_undetected():
    frame = pd.DataFrame({"x": ["1.5"] * 24 + ["<6"] * 46 + [str(10 + i) for i in range(20)]})
    members = np.arange(90) < 40
    (trait,) = profiles.contrast(features(frame), reported(frame), (~members).astype(int), 4)
    assert describe(trait).detail == "at least 6 in 0%; others 40%"
    evidence = doubts.row_evidence(features(frame), reported(frame), (~members).astype(int), 0, 1)
    assert evidence.loc["x", ["value", "own"]].tolist() == ["1.5", "<6 to 1.5"]


def test_a_filled_non_detect_is_shown_under_the_common_limit():
    frame = pd.concat([TWO_LIMITS, pd.DataFrame({"x": [None]})])
    variable, values = features(frame).column("x")
    column = reported(frame)["x"].filled(variable, np.nan_to_num(values, nan=values[0]))
    assert [column.variable.show(column.values[i]) for i in (0, 20, -1)] == ["<1", "1.5", "<6"]


@pytest.mark.parametrize("merges", [[], [[0, 1]]])
def test_the_most_central_row_has_the_highest_mean_proximity_in_its_cluster(merges):
    analysis = analyse(groups((120, 60, 20))[0], n_clusters=3).merged(merges)
    clustering = analysis.get(stages.clustering)
    q = analysis.get(stages.forest).proximity.dense()
    for i, medoid in enumerate(clustering.medoids):
        members = clustering.labels == i
        assert members[medoid]
        assert q[medoid, members].mean() == pytest.approx(q[members][:, members].mean(1).max())
