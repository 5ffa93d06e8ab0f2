import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy.stats import spearmanr

from benchmarks.tables import planted, skewed
from rfviz.analysis import stages
from rfviz.assess.structure import null_tables
from rfviz.present.report import report_html
from tests.support import analyse, groups


def related(loading, n_rows=300):
    rng = np.random.default_rng(0)
    values = loading * rng.normal(size=(n_rows, 1)) + rng.normal(size=(n_rows, 6))
    return pd.DataFrame(values).add_prefix("v")


def likert(frame):
    return frame.round().clip(-2, 2)


def lettered(frame):
    return frame.map(lambda value: "cadeb"[int(np.clip(round(value), -2, 2)) + 2])


def with_missing(frame):
    return frame.mask(np.random.default_rng(1).random(frame.shape) < 0.2)


@pytest.mark.parametrize("recorded", [lambda frame: frame, skewed, likert, lettered, with_missing])
@pytest.mark.parametrize(("loading", "verdict"), [(0, "none"), (1.5, "continuum")])
def test_one_population_is_never_called_groups(recorded, loading, verdict):
    assert analyse(recorded(related(loading))).get(stages.structure).verdict == verdict


@pytest.mark.parametrize("sizes", [[285, 15], [210, 75, 15], [60] * 5])
def test_clear_groups_are_found_and_counted(sizes):
    analysis = analyse(planted(sizes, 8, seed=0, missing=0.03)[0], imputer="median")
    assert analysis.get(stages.structure).verdict == "groups"
    assert analysis.get(stages.suggestion).k == len(sizes)


def test_groups_in_one_of_several_unrelated_columns_are_found():
    frame = related(0).assign(v2=lambda f: f["v2"] + 9 * (f.index % 2))
    assert analyse(frame).get(stages.structure).verdict == "groups"


@pytest.mark.parametrize("grouped", [True, False])
def test_groups_that_are_faint_in_each_of_many_columns_are_told_from_a_floored_trend(grouped):
    rng = np.random.default_rng(0)
    values = rng.normal(size=(120, 600))
    if grouped:
        values += 0.5 * rng.normal(size=(4, 600))[np.arange(120) % 4]
    else:
        values = np.maximum(values + rng.normal(size=(120, 1)), -0.7)
    analysis = analyse(pd.DataFrame(values).add_prefix("gene "))
    assert analysis.get(stages.structure).verdict == ("groups" if grouped else "continuum")
    assert (analysis.get(stages.suggestion).k == 4) == grouped


def test_the_suggestion_stays_within_the_scan_and_the_analysts_choice_wins():
    analysis = analyse(planted([40] * 5, 8, seed=0)[0], max_k=3, n_clusters=2)
    assert analysis.get(stages.suggestion).k <= 3
    assert analysis.get(stages.clustering).k == 2


def test_the_verdict_is_the_same_under_either_method():
    analysis = analyse(groups()[0])
    published = analysis.with_settings(method="published")
    assert analysis.get(stages.structure) == published.get(stages.structure)


def test_a_null_keeps_the_values_the_missing_ones_and_the_rank_correlations():
    rng = np.random.default_rng(0)
    frame = related(1.5, 2_000)
    values = np.column_stack([likert(frame).iloc[:, :2], frame["v2"] + 20 * (frame["v2"] > 0)])
    values[:50, 0] = np.nan
    null = null_tables.null_table(values, null_tables.latent_root(values, rng), rng)
    assert_array_equal(np.isnan(null), np.isnan(values))
    assert_array_equal(np.sort(null, axis=0), np.sort(values, axis=0))
    assert_allclose(spearmanr(null[50:]).statistic, spearmanr(values[50:]).statistic, atol=0.05)


def test_without_structure_there_are_still_clusters_and_the_report_says_so():
    analysis = analyse(related(0, 100), max_k=3)
    assert analysis.get(stages.clustering).sizes.sum() == 100
    assert b"No structure was found" in report_html(analysis)
    assert b"Do not act on them" in report_html(analysis)
