import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from hypothesis.extra.numpy import array_shapes, arrays
from numpy.testing import assert_allclose, assert_array_equal

from rfviz.core.forest.proximity import Proximity, dissimilarity

BY_HAND = np.array([[3, 5, 1, 2], [3, 6, 1, 2], [4, 6, 2, 2], [7, 7, 7, 7]], dtype=np.uint16)


def test_proximity_is_the_share_of_trees_in_which_two_rows_meet():
    expected = [[1, 0.75, 0.25, 0], [0.75, 1, 0.5, 0], [0.25, 0.5, 1, 0], [0, 0, 0, 1]]
    assert_array_equal(Proximity(BY_HAND).dense(), expected)


@pytest.mark.parametrize(("kind", "expected"), [("sqrt", 0.5), ("linear", 0.25)])
def test_dissimilarity_of_rows_that_meet_in_three_of_four_trees(kind, expected):
    assert dissimilarity(Proximity(BY_HAND).dense(), kind)[0, 1] == expected


@settings(derandomize=True, max_examples=40, deadline=None, database=None)
@given(
    arrays(np.uint16, array_shapes(min_dims=2, max_dims=2, max_side=15), elements=st.integers(0, 4))
)
def test_proximity_is_symmetric_and_positive_semidefinite_with_a_unit_diagonal(leaves):
    proximity = Proximity(leaves)
    q = proximity.dense()
    assert_array_equal(q, q.T)
    assert_array_equal(q.diagonal(), 1)
    assert np.linalg.eigvalsh(q).min() > -1e-5
    assert_allclose(q, (leaves[:, None] == leaves).mean(axis=2), atol=1e-6)
    assert_allclose(proximity.times(np.eye(len(q))), q, atol=1e-5)


def test_the_matrix_is_whole_when_built_in_strips(monkeypatch):
    monkeypatch.setattr("rfviz.core.forest.proximity.ROWS_PER_STRIP", 3)
    leaves = np.random.default_rng(0).integers(3, size=(8, 16)).astype(np.uint16)
    assert_array_equal(Proximity(leaves).dense(), (leaves[:, None] == leaves).mean(axis=2))


def test_a_new_row_in_a_leaf_that_no_fitted_row_reached_meets_nobody_there():
    new = np.array([[9, 6, 30, 9]], dtype=np.uint16)
    assert_array_equal(Proximity(BY_HAND).to_rows(new, np.arange(4)), [[0, 0.25, 0.25, 0]])
