import json
import os
import subprocess
from pathlib import Path

import numpy as np
import pytest
from numpy.testing import assert_array_equal
from scipy.spatial.distance import cdist

from rfviz import InputError, pam
from rfviz.analysis import stages
from rfviz.core.cluster.pam import break_ties
from rfviz.core.forest.proximity import dissimilarity
from tests.support import analyse, groups


def on_a_line(*points):
    return np.abs(np.subtract.outer(points, points))


def test_swap_improves_on_the_middle_row_that_build_starts_with():
    result = pam(on_a_line(0, 1, 2, 5, 10, 11, 12), 2)
    assert result.cost == 8
    assert result.medoids.tolist() in ([1, 5], [2, 5])
    assert_array_equal(result.labels, [0, 0, 0, 0, 1, 1, 1])


@pytest.mark.parametrize("seed", range(5))
def test_no_single_exchange_lowers_the_cost(seed):
    points = np.random.default_rng(seed).normal(size=(40, 3))
    matrix = cdist(points, points)
    result = pam(matrix, 4)
    exchanges = [[*np.delete(result.medoids, m), row] for m in range(4) for row in range(40)]
    assert min(matrix[medoids].min(axis=0).sum() for medoids in exchanges) == pytest.approx(
        result.cost
    )


def test_pam_gives_the_cost_and_medoids_of_scikit_learn_extra():
    python = os.environ.get("RFVIZ_ORACLE_PYTHON")
    if not python:
        pytest.skip("RFVIZ_ORACLE_PYTHON does not name a Python with scikit-learn-extra")
    rng, cases = np.random.default_rng(0), []
    for i in range(24):
        points = rng.normal(size=(rng.integers(60, 160), 4))
        cases.append((cdist(points, points, ("euclidean", "cityblock")[i % 2]), 2 + i % 7))
    q = analyse(groups()[0], method="published").get(stages.forest).proximity.dense().astype(float)
    cases += [(dissimilarity(q, "sqrt"), k) for k in range(2, 8)]

    answers = subprocess.check_output(
        [python, Path(__file__).with_name("oracle.py")],
        input=json.dumps([(matrix.tolist(), k) for matrix, k in cases]).encode(),
    )
    for (matrix, k), (medoids, cost) in zip(cases, json.loads(answers), strict=True):
        result = pam(matrix, k)
        assert result.medoids.tolist() == medoids
        assert result.cost == pytest.approx(cost)


@pytest.mark.parametrize("order", [slice(None), slice(None, None, -1)])
@pytest.mark.parametrize(("neighbour", "medoid"), [(1, 0), (5, 4)])
def test_a_row_equally_far_from_all_medoids_joins_the_cluster_it_is_nearest_to(
    order, neighbour, medoid
):
    matrix = np.ones((9, 9))
    matrix[:4, :4] = matrix[4:8, 4:8] = 0.9
    matrix[0, :4] = matrix[:4, 0] = matrix[4, 4:8] = matrix[4:8, 4] = 0.1
    matrix[8, neighbour] = matrix[neighbour, 8] = 0.8
    np.fill_diagonal(matrix, 0)
    result = pam(matrix[order, order], 2)
    assert result.tied[order].tolist() == [False] * 8 + [True]
    assert result.labels[order][8] == result.labels[order][medoid]


def test_a_tie_is_settled_through_other_tied_rows_and_an_island_by_the_last_resort():
    links = np.zeros((5, 5))
    links[2, 1] = links[3, 2] = 1
    candidates = np.array([[1, 0], [0, 1], [1, 1], [1, 1], [1, 1]], dtype=bool)
    labels, settled_by = break_ties(
        candidates, lambda w: links @ w, lambda _: np.tile([1, 0], (5, 1))
    )
    assert labels.tolist() == [0, 1, 1, 1, 0]
    assert settled_by.tolist() == [-1, -1, 0, 0, 1]


def test_duplicates_never_make_an_empty_cluster():
    result = pam(on_a_line(0, 0, 0, 0, 5, 5, 9, 30), 3)
    assert np.bincount(result.labels).tolist() == [4, 3, 1]


@pytest.mark.parametrize(
    ("matrix", "k", "message"),
    [
        (on_a_line(0, 0, 1, 2), 3, "3 distinct rows are too few for 3 clusters. Ask for at most 2"),
        (np.ones((2, 3)), 1, "square"),
        ([[0, np.nan], [np.nan, 0]], 1, "finite"),
        ([[0, 1], [2, 0]], 1, "symmetric"),
        (on_a_line(0, 1, 2), 1.5, "whole number"),
    ],
)
def test_bad_arguments_are_named(matrix, k, message):
    with pytest.raises(InputError, match=message):
        pam(matrix, k)
