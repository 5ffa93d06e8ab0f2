import numpy as np
import pandas as pd
import pytest
from scipy.sparse.csgraph import minimum_spanning_tree
from scipy.spatial.distance import cdist

from benchmarks.quality import among_own
from benchmarks.tables import planted
from rfviz.analysis import stages
from tests.support import analyse


@pytest.mark.parametrize("method", ["refined", "published"])
def test_no_group_lies_under_another(method):
    frame, truth = planted([150, 100, 60, 60, 40, 40, 30, 20], 12, seed=0)
    layout = analyse(frame, method=method).get(stages.main_map)
    assert among_own(layout.coordinates, truth) > 0.97


@pytest.mark.parametrize("loading", [0, 1.5])
def test_one_population_is_one_cloud(loading):
    rng = np.random.default_rng(0)
    values = loading * rng.normal(size=(800, 1)) + rng.normal(size=(800, 6))
    points = analyse(pd.DataFrame(values), n_forests=10).get(stages.main_map).coordinates[:, :2]
    assert minimum_spanning_tree(cdist(points, points)).max() < 0.12 * np.ptp(points, axis=0).max()


def test_the_map_does_not_depend_on_the_clusters():
    analysis = analyse(planted([40, 30, 20], 4, seed=0)[0])
    assert analysis.key(stages.main_map) == analysis.with_settings(n_clusters=5).key(
        stages.main_map
    )
