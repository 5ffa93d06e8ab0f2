import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import adjusted_rand_score

from rfviz.analysis import stages
from rfviz.present.tables import clustered_rows, filled_rows
from tests.support import analyse, features, groups


def coded(*cells):
    result = features(pd.DataFrame({"x": [str(cell) for cell in cells]}))
    return result.variables[0], result.values[:, 0]


def reported(values, limits):
    return np.where(
        values < limits,
        np.char.add("<", np.asarray(limits).astype(str)),
        values.round(4).astype(str),
    )


def test_non_detects_rank_beyond_their_limit_and_are_shown_as_reported():
    variable, values = coded("<0.01", 0.01, 0.5, 3, 8, ">8", "ND")
    assert values[6] == values[0] < 0.01
    assert values[5] > 8
    assert [variable.show(v) for v in values] == ["<0.01", "0.01", "0.5", "3", "8", ">8", "<0.01"]


def test_a_non_detect_without_a_limit_ranks_under_every_measured_value():
    _, values = coded("BDL", 0.0, 4, 7)
    assert values[0] < values[1] == 0


def test_under_two_limits_values_below_the_higher_are_one_and_are_counted():
    result = features(pd.DataFrame({"x": ["<0.1"] * 3 + ["<1"] * 3 + ["0.4", "0.7", "2", "5"]}))
    assert len(set(result.values[:8, 0])) == 1
    assert "2 values of x as <1" in result.notes[0]


def test_one_diluted_sample_does_not_flatten_the_column():
    variable, values = coded(*["<1"] * 4, *range(2, 30), "<500")
    assert variable.floor.limit == 1
    assert values[4:-1].tolist() == list(range(2, 30))
    assert values[-1] < 500


@pytest.mark.parametrize("method", ["refined", "published"])
def test_one_population_measured_under_two_limits_does_not_cluster_by_limit(method):
    rng = np.random.default_rng(0)
    lab = rng.integers(2, size=300)
    limits = np.where(lab, 3.0, 0.2)
    frame = pd.DataFrame({name: reported(rng.lognormal(size=300), limits) for name in "abcdef"})

    def follows_the_lab(**settings):
        labels = (
            analyse(frame, n_clusters=2, method=method, **settings).get(stages.clustering).labels
        )
        return adjusted_rand_score(lab, labels)

    assert follows_the_lab() < 0.03
    assert follows_the_lab(common_limits=False) > 0.1


@pytest.mark.parametrize("imputer", ["missforest", "proximity", "median"])
def test_non_detects_are_never_filled_and_are_exported_as_such(imputer):
    frame = groups(gaps=0.1)[0]
    low = (frame["v0"] < 23).to_numpy()
    frame["v0"] = frame["v0"].astype(object).mask(low, "<23")
    analysis = analyse(frame, imputer=imputer, n_clusters=3)
    filled = filled_rows(analysis).to_pandas()["v0"]
    assert set(filled[low]) == set(clustered_rows(analysis).to_pandas()["v0"][low]) == {"<23"}
    assert all(cell == "<23" or float(cell) >= 23 for cell in filled)
    assert analysis.get(stages.imputation).values[low, 0].max() < 23
