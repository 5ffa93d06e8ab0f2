"""Filled values are plausible, and do not lend a row confidence that its own values do not."""

import io

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose
from sklearn.metrics import adjusted_rand_score

from benchmarks.hard_cases import uninformed_rows
from rfviz.analysis import stages
from rfviz.present import tables
from rfviz.present.report import report_html
from rfviz.present.wording.method import ON_FILLS
from rfviz.table.matching import NewRows
from tests.support import analyse, groups, source


@pytest.mark.parametrize("imputer", ["missforest", "proximity"])
def test_a_sample_like_the_non_detects_is_filled_with_a_non_detect(imputer):
    rng = np.random.default_rng(0)
    affected = rng.random((400, 1)) < 0.35
    values = np.where(affected, np.exp(rng.normal(1, 2, (400, 3))), 0).round(3)
    values[rng.random(400) < 0.05, 1] = 3.0  # a few high ones among the clean samples
    cells = np.where(values < 0.01, "<0.01", values.astype(str))
    alone = np.flatnonzero(~affected[:, 0])[:12]
    cells[alone, 1:] = ""
    frame = pd.DataFrame(cells, columns=["benzene", "toluene", "TPH"])
    filled = analyse(frame, imputer=imputer, keep_sparse_rows=True).get(stages.imputation).filled
    assert {filled.variables[1].show(value) for value in filled.values[alone, 1]} == {"<0.01"}


def test_a_skewed_column_is_filled_near_its_typical_value():
    values = np.exp(2.5 * np.random.default_rng(0).normal(size=(600, 3)))
    values[:100, 0] = np.nan
    filled = analyse(pd.DataFrame(values).add_prefix("v")).get(stages.imputation).values[:100, 0]
    assert 0.5 < np.median(filled) < 2  # the mean is about 20


@pytest.mark.parametrize("method", ["refined", "published"])
def test_rows_without_the_informative_columns_are_doubted_and_say_so(method):
    frame, truth, lacking = uninformed_rows(1)
    analysis = analyse(frame, n_clusters=3, method=method)
    found = analysis.get(stages.clustering)
    assert np.mean(found.confidence[lacking] > 0.9) <= 0.05
    assert not found.resting_on_fills[~lacking].any()
    assert_allclose(found.probabilities.sum(axis=1), 1)
    assert (found.probabilities.argmax(axis=1) == found.labels)[~lacking].mean() > 0.95
    rows = pd.read_csv(io.BytesIO(tables.clusters_csv(analysis)))
    assert ((rows["remark"] == ON_FILLS) == found.resting_on_fills).all()
    counted = f"For {found.resting_on_fills.sum()} rows, the cluster rests on filled values"
    assert counted.encode() in report_html(analysis)
    if method == "refined":
        assert found.resting_on_fills[lacking].mean() > 0.8
        assert adjusted_rand_score(truth[~lacking], found.labels[~lacking]) > 0.95


def test_new_rows_are_doubted_too_even_in_columns_that_were_complete():
    frame, _, lacking = uninformed_rows(1)
    new = NewRows(source(frame.head(200), "new.csv"))
    analysis = analyse(frame[~lacking], n_clusters=3).with_new_rows(new)
    placed = analysis.get(stages.assignment)
    assert np.mean(placed.confidence[lacking[:200]] > 0.9) <= 0.05
    assert placed.resting_on_fills[lacking[:200]].mean() > 0.8
    assert not placed.resting_on_fills[~lacking[:200]].any()
    assert ON_FILLS in tables.assigned_rows(analysis)["remark"].to_pylist()
    assert "rests on filled values" in placed.notes[-1]


def test_a_missing_value_that_the_other_columns_make_up_for_costs_no_confidence():
    analysis = analyse(groups((100, 80, 60), gaps=0.05)[0], n_clusters=3)
    found = analysis.get(stages.clustering)
    assert not found.resting_on_fills.any()
    assert found.confidence.min() > 0.9


def test_a_heap_of_rows_that_were_filled_alike_gives_no_medoid_and_is_warned_of():
    frame, _, lacking = uninformed_rows(1)
    analysis = analyse(frame, n_clusters=3)
    assert not lacking[analysis.get(stages.clustering).medoids].any()
    assert "its size is uncertain" in analysis.get(stages.cautions).notes[-1]
