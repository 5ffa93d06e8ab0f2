"""The product that is summed in order, beside its plain twin."""

import numpy as np
import pytest
from numpy.testing import assert_array_equal

from rfviz.core.forest.proximity import row_by_row


@pytest.mark.parametrize("dtype", [np.float32, np.float64])
def test_the_terms_are_added_in_order_to_the_last_digit(dtype):
    rng = np.random.default_rng(0)
    rows, matrix = rng.normal(size=(50, 30)).astype(dtype), rng.normal(size=(30, 7))
    assert_array_equal(row_by_row(rows, matrix), (rows[:, :, None] * matrix).cumsum(axis=1)[:, -1])


def test_a_matrix_of_another_size_is_refused():
    with pytest.raises(ValueError, match="does not fit"):
        row_by_row(np.ones((2, 3)), np.ones((2, 3)))
