"""The test of a border: how often it errs, and what it calls a gap."""

import numpy as np
import pytest

from rfviz.core.cluster.valleys import Valley

RNG = np.random.default_rng


def halved(points, share=0.5):
    beyond = points[:, 0] > np.quantile(points[:, 0], 1 - share)
    return Valley(points[~beyond], points[beyond])


@pytest.mark.parametrize("shape", ["normal", "uniform", "exponential", "laplace"])
@pytest.mark.parametrize("share", [0.5, 0.02])
@pytest.mark.parametrize("n_axes", [1, 15])
def test_a_cut_through_one_cloud_is_a_cut(shape, share, n_axes):
    assert halved(getattr(RNG(0), shape)(size=(2_000, n_axes)), share).kind() == "cut"


def test_a_line_fitted_to_few_rows_on_many_axes_finds_no_valley():
    assert {Valley(*RNG(i).normal(size=(2, 12, 20))).kind() for i in range(30)} == {"cut"}


@pytest.mark.parametrize("n_rows", [60, 400, 3_000])
def test_an_even_spread_seldom_dips_even_if_it_is_cut_where_it_is_sparsest(n_rows):
    def kind(rng):
        points = np.sort(rng.uniform(size=(n_rows, 1)), axis=0)
        reach = n_rows // 20
        widths = points[2 * reach :, 0] - points[: -2 * reach, 0]
        border = n_rows // 4 + reach + widths[n_rows // 4 : -n_rows // 4].argmax()
        return Valley(points[:border], points[border:]).kind()

    assert np.mean([kind(RNG(i)) != "cut" for i in range(400)]) <= 0.05


@pytest.mark.parametrize("n_rows", [60, 400, 3_000])
def test_a_valley_half_as_dense_as_its_sides_is_seldom_a_gap(n_rows):
    def kind(rng):
        points = rng.uniform(-1, 1, size=(n_rows, 1))
        return halved(points[(np.abs(points[:, 0]) > 0.25) | (rng.random(n_rows) < 0.5)]).kind()

    assert np.mean([kind(RNG(i)) == "gap" for i in range(200)]) <= 0.05


@pytest.mark.parametrize(("apart", "kind"), [(2, "cut"), (3.3, "dip"), (4, "dip"), (7, "gap")])
def test_only_a_nearly_empty_border_is_a_gap_however_many_rows_prove_the_dip(apart, kind):
    points = RNG(0).normal(size=(10_000, 3))
    points[::2, 0] += apart
    assert halved(points).kind() == kind


def test_an_empty_stretch_inside_a_cluster_is_not_its_border():
    points = RNG(0).uniform(size=(1_000, 1))
    points[:400] -= 2
    assert halved(points).kind() != "gap"
