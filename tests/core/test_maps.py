import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.manifold import ClassicalMDS
from sklearn.metrics import silhouette_score

from rfviz.analysis import stages
from rfviz.core.scaling import sample_by_cluster
from rfviz.errors import InputError
from rfviz.present.figures.maps import Canvas
from tests.support import analyse, groups


@pytest.mark.parametrize("sizes", [(40, 30, 20, 12), (200, 150, 90, 40)])
def test_mds_is_classical_scaling_of_the_dissimilarity(sizes):
    analysis = analyse(groups(sizes)[0])
    distances = np.sqrt(1 - analysis.get(stages.forest).proximity.dense().astype(float))
    expected = ClassicalMDS(3, metric="precomputed").fit(distances)
    layout = analysis.get(stages.mds)
    assert_allclose(np.abs(layout.coordinates), np.abs(expected.embedding_), atol=5e-3)
    total = (distances**2).sum() / (2 * len(distances))
    assert layout.share(2) == pytest.approx(expected.eigenvalues_[:2].sum() / total, rel=1e-3)


def test_umap_places_islands_and_twins_and_keeps_groups_apart():
    frame, truth = groups()
    layout = analyse(pd.concat([frame, frame[:5]])).get(stages.umap_3d)
    assert np.isfinite(layout.coordinates).all()
    assert_array_equal(layout.coordinates[:5], layout.coordinates[-5:])
    assert silhouette_score(layout.coordinates[:90], truth) > 0.6


def test_umap_on_very_few_distinct_rows_is_a_plain_note():
    with pytest.raises(InputError, match="too few for UMAP"):
        analyse(pd.concat([groups()[0][:4]] * 5)).get(stages.umap_2d)


def test_the_heatmap_is_ordered_in_blocks():
    analysis = analyse(groups()[0], n_clusters=3)
    heatmap = analysis.get(stages.heatmap)
    assert heatmap.labels.tolist() == sorted(analysis.get(stages.clustering).labels)
    assert_array_equal(heatmap.labels, analysis.get(stages.clustering).labels[heatmap.rows])
    assert_array_equal(heatmap.proximity, analysis.get(stages.forest).proximity.among(heatmap.rows))
    assert heatmap.within > 5 * heatmap.between


def test_a_sample_for_drawing_does_not_hide_a_small_cluster():
    labels = np.repeat([0, 1], [100_000, 12])
    assert np.bincount(
        labels[sample_by_cluster(labels, 600, np.random.default_rng(0))]
    ).tolist() == [599, 12]


def test_identical_rows_are_drawn_as_one_larger_dot():
    frame = groups()[0]
    frame.iloc[:27] = frame.iloc[0]
    analysis = analyse(frame, n_clusters=3)
    canvas = Canvas(analysis.get(stages.mds), None)
    sizes = canvas.points(np.ones(90, bool), "all").marker.size / canvas.size
    assert_allclose(sizes, [3] * 27 + [1] * 63, rtol=1e-6)


@pytest.mark.slow
def test_rows_beyond_umaps_sample_are_placed_among_their_own(monkeypatch):
    monkeypatch.setattr("rfviz.assess.umap.MAX_PAIRWISE_ROWS", 50)
    frame, truth = groups()
    layout = analyse(frame).get(stages.umap_2d)
    assert layout.rows.tolist() == list(range(90))
    centres = np.array([layout.coordinates[truth == i].mean(axis=0) for i in range(3)])
    nearest = np.linalg.norm(layout.coordinates[:, None] - centres, axis=2).argmin(axis=1)
    assert nearest.tolist() == truth.tolist()
