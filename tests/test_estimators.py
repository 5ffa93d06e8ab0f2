import doctest

import numpy as np
import pandas as pd
import pytest
from sklearn.datasets import load_iris
from sklearn.metrics import adjusted_rand_score
from sklearn.pipeline import make_pipeline
from sklearn.utils.estimator_checks import parametrize_with_checks

from rfviz import MissForest, RFClustering, estimators, medoids
from tests.support import groups

ONE_CLUSTER = "sets n_clusters=1, and rfviz refuses fewer than two clusters"
EXCEPTIONS = {
    RFClustering: {
        "check_dont_overwrite_parameters": ONE_CLUSTER,
        "check_fit2d_1feature": ONE_CLUSTER,
        "check_fit2d_1sample": ONE_CLUSTER,
        "check_fit2d_predict1d": ONE_CLUSTER,
        "check_methods_subset_invariance": ONE_CLUSTER,
    }
}


@parametrize_with_checks(
    [MissForest(random_state=0), RFClustering(2, n_forests=2, n_estimators=10, random_state=0)],
    expected_failed_checks=lambda estimator: EXCEPTIONS.get(type(estimator), {}),
    xfail_strict=True,
)
def test_scikit_learns_checks(estimator, check):
    check(estimator)


@pytest.mark.parametrize("module", [estimators, medoids])
def test_the_docstrings_examples_hold(module):
    result = doctest.testmod(module, extraglobs={"pd": pd, "load_iris": load_iris})
    assert (result.failed, result.attempted > 0) == (0, True)


def test_both_work_in_a_pipeline():
    frame, truth = groups(gaps=0.1)
    pipeline = make_pipeline(
        MissForest(random_state=0), RFClustering(3, n_estimators=15, random_state=0)
    )
    assert adjusted_rand_score(truth[:70], pipeline.fit_predict(frame[:70])) > 0.95
    assert adjusted_rand_score(truth[70:], pipeline.predict(frame[70:])) > 0.95


def test_missforest_keeps_the_index_the_dtypes_and_every_observed_cell():
    frame, truth = groups(gaps=0.1)
    hide = frame["v0"].isna()
    frame = frame.assign(
        count=pd.Series(truth * 3, dtype="Int64").mask(hide),
        flag=pd.Series(truth == 1, dtype="boolean").mask(hide),
        grade=pd.Series(pd.Categorical.from_codes(truth, [10, 30, 20], ordered=True)).mask(hide),
        single=frame["v1"].astype("float32"),
        always=pd.Series(["same"] * 90).mask(hide),
        nothing=np.nan,
        when=pd.Timestamp("2024-01-01"),
    ).set_axis(np.arange(90) // 2)
    before = frame.copy()
    filled = MissForest(random_state=0).fit_transform(frame)
    pd.testing.assert_frame_equal(frame, before)
    pd.testing.assert_series_equal(filled.dtypes, frame.dtypes)
    pd.testing.assert_frame_equal(filled.mask(frame.isna().to_numpy()), frame)
    assert filled.columns[filled.isna().any()].tolist() == ["nothing"]
    assert (filled["grade"].cat.codes == truth).all()


def test_a_row_left_out_is_labelled_minus_one():
    frame = groups()[0]
    frame.iloc[4] = np.nan
    model = RFClustering(3, n_estimators=10, random_state=0).fit(frame)
    assert np.flatnonzero(model.labels_ == -1).tolist() == [4]
    assert model.labels_[model.medoid_indices_].tolist() == [0, 1, 2]
    assert any("1 row with almost no values" in note for note in model.notes_)
