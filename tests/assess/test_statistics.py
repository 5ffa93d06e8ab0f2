"""The effect sizes against SciPy's, and the rule that assessments return facts."""

import numpy as np
import pytest
from scipy import stats

from rfviz.core import statistics
from tests.support import ROOT

RNG = np.random.default_rng(0)
GROUPS = RNG.integers(3, size=200)
VALUES = RNG.normal(size=(200, 2)) + GROUPS[:, None] * [0, 0.5]


def test_the_two_shares_of_variance_differ_by_the_adjustment_for_chance():
    f = stats.f_oneway(*(VALUES[i == GROUPS] for i in range(3))).statistic
    plain = 2 * f / (2 * f + 197)
    members = statistics.indicators(GROUPS)
    eta = statistics.correlation_ratio(VALUES, np.isfinite(VALUES), members, np.ones(200))
    assert eta**2 == pytest.approx(plain)
    assert statistics.eta_squared(VALUES, GROUPS) == pytest.approx(1 - (1 - plain) * 199 / 197)


def test_cramers_v_passes_over_missing_values_and_absent_levels():
    codes = np.where(VALUES[:, 0] > 1, np.nan, VALUES[:, 1] > 0.5)
    counts = statistics.level_counts(GROUPS, codes, 4, 3)
    assert (counts.shape, counts.sum()) == ((4, 3), np.isfinite(codes).sum())
    expected = stats.contingency.association(counts[:3, :2])
    assert statistics.cramers_v(counts) == pytest.approx(expected)


def test_no_assessment_formats_text():
    sources = {path.name: path.read_text("utf-8") for path in (ROOT / "rfviz/assess").rglob("*.py")}
    imports = ("rfviz.text", "from rfviz import text")
    assert [name for name, source in sources.items() if any(x in source for x in imports)] == []
