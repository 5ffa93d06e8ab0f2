"""The steps of `core/published.py`, chained by hand, are what the estimator runs."""

import numpy as np
import pytest
from numpy.testing import assert_array_equal

from rfviz import RFClustering
from rfviz.analysis import stages
from rfviz.core.dataset import Dataset, Encoding
from rfviz.core.errors import TooFewRowsError
from rfviz.core.forest.growing import TrainingData
from rfviz.core.params import ForestParams
from rfviz.core.published import PublishedSpace, grow_forests, impute
from rfviz.present.wording.refusals import refusals_in_words

SEED = 7


def test_the_steps_on_a_plain_array_give_the_estimators_labels():
    rng = np.random.default_rng(0)
    values = rng.normal(size=(150, 5)) + rng.integers(3, size=(150, 1))  # overlapping groups
    values[rng.random(values.shape) < 0.05] = np.nan
    rows, new_rows = values[:120], values[120:]

    data = Dataset(rows, (Encoding(),) * 5)
    imputation = impute(data, "missforest", int(stages.imputation.rng(SEED).integers(2**32)))
    rng = stages.forest.rng(SEED)
    training = TrainingData.of(imputation.filled, ForestParams("published", 2, 30), rng)
    space = PublishedSpace(grow_forests(training, rng), "sqrt")
    partition = space.partition(3)
    placement = space.place(partition, imputation.fill(new_rows))

    model = RFClustering(3, method="published", n_forests=2, n_estimators=30, random_state=SEED)
    model.fit(rows)
    # The estimator only renumbers the clusters, so that each keeps its number as k grows.
    numbers = model.labels_[partition.medoids]
    assert_array_equal(model.medoid_indices_[numbers], partition.medoids)
    assert_array_equal(numbers[partition.labels], model.labels_)
    assert_array_equal(numbers[placement.labels], model.predict(new_rows))


def test_a_refusal_carries_numbers_and_is_worded_outside():
    with pytest.raises(ValueError, match=r"^2 distinct rows .* Load more"), refusals_in_words():
        raise TooFewRowsError(n_distinct=2, n_clusters=2)
