"""Background limits and trends.

The three data sets are examples 17-3, 15-1 and 17-6 of the US EPA's Unified Guidance (2009), and
the expected figures are those of R's EnvStats 3.1.
"""

from itertools import permutations

import numpy as np
import pytest
from scipy import stats

from rfviz.core.statistics import q_values
from rfviz.fields.water.monitoring.censored import Censored
from rfviz.fields.water.monitoring.limits import upper_limits
from rfviz.fields.water.monitoring.screening import obsolete_limits
from rfviz.fields.water.monitoring.trends import intervals, mann_kendall
from rfviz.fields.water.report.tables import method_text

CHRYSENE = np.array([19.7, 39.2, 7.8, 12.8, 10.2, 7.2, 16.1, 5.7])
MANGANESE = np.array(
    [5, 12.1, 16.9, 21.6, 2, 5, 7.7, 53.6, 9.5, 45.9, 5, 5.3, 12.6, 106.3, 34.5, 6.3, 11.9, 10, 2,
     77.2, 17.9, 22.7, 3.3, 8.4, 2]
)  # fmt: skip
SULFATE = np.array(
    [480, 450, 490, 520, 485, 510, 510, 530, 510, 560, 560, 540, 590, 550, 600, 700, 570, 610, 650,
     620, 830, 720, 590]
)  # fmt: skip


def censored(values, limit=-np.inf):
    return Censored.of(np.maximum(values, limit), values < limit)


def test_the_lognormal_limits_of_chrysene():
    found = upper_limits(censored(CHRYSENE))
    assert (found.method, found.utl, found.upl) == (
        "lognormal",
        pytest.approx(90.9247, abs=1e-4),
        pytest.approx(43.3992, abs=1e-4),
    )


def test_manganese_with_two_detection_limits():
    data = Censored.of(MANGANESE, np.isin(MANGANESE, (2, 5)))
    assert data.mean_and_sd() == pytest.approx((20.14, 25.1299), abs=1e-4)
    assert upper_limits(data).utl == pytest.approx(205.22, abs=0.005)


def trend(values, below=False):
    values = np.asarray(values, float)
    low, high = intervals(values, -np.broadcast_to(below, len(values)).astype(int))
    return mann_kendall(365.25 * np.arange(len(values))[None], low[None], high[None])


def test_the_trend_of_sulfate():
    found = trend(SULFATE)
    assert (found.s[0], round(found.z[0], 4), float(f"{found.p[0]:.3g}")) == (194, 5.1073, 3.27e-7)
    assert found.slope[0] == pytest.approx(stats.theilslopes(SULFATE).slope)


def test_two_results_tie_only_if_their_order_cannot_be_known():
    pairs = {(10, 2): [1, 0], (10, 1): [1, 1], (2, 5): [0, 0], (2, 2): [1, 0], (1, 2): [0, 1]}
    assert [trend(values, below).s[0] for values, below in pairs.items()] == [0, 0, 1, 1, 0]


def test_the_variance_with_non_detects_is_that_over_all_orders():
    values, below = np.array([10, 2, 5, 1, 3, 12]), np.array([1, 0, 0, 1, 1, 0])
    every = [trend(values[order], below[order]).s[0] for order in map(list, permutations(range(6)))]
    found = trend(values, below)
    assert (found.s[0] - 1) / found.z[0] == pytest.approx(np.std(every))


def test_the_slope_is_not_flattened_by_non_detects():
    values = np.arange(1.0, 13)
    assert trend(np.maximum(values, 6), values < 6).slope[0] == pytest.approx(1)


def test_too_few_values_give_no_limit_and_a_short_order_says_its_confidence():
    assert np.isnan(upper_limits(censored(CHRYSENE[:7])).utl)
    found = upper_limits(censored(np.arange(20.0), 15))
    assert (found.utl, found.confidence) == (19, pytest.approx(1 - 0.95**20))
    assert method_text(found) == "highest value (64% confidence)"
    assert method_text(upper_limits(censored(np.arange(59.0), 50))) == "highest value"


def test_without_a_detection_the_limit_is_the_reporting_limit_and_not_a_diluted_one():
    values, below = np.array([0.5] * 11 + [50.0]), np.ones(12, bool)
    kept = ~obsolete_limits(values, below, 0.5)
    found = upper_limits(Censored.of(values[kept], below[kept]))
    assert (found.method, found.utl, found.is_reporting_limit) == ("reporting limit", 0.5, True)


def test_an_earlier_limit_that_lies_under_the_detections_is_kept():
    values = np.array([5.0] * 18 + [2.0] * 4 + [6, 7, 8, 9, 11, 13])
    assert not obsolete_limits(values, values <= 5, 2).any()


def test_a_lognormal_limit_far_above_every_value_is_not_given():
    values = np.exp(3 * stats.norm.ppf(np.linspace(0.06, 0.94, 9)))
    assert upper_limits(censored(values)).utl == values.max()


@pytest.mark.parametrize("population", [stats.norm(10, 2), stats.lognorm(1), stats.gamma(2)])
@pytest.mark.parametrize(("n", "share"), [(20, 0), (60, 0.3), (100, 0.7)])
def test_the_utl_has_the_confidence_that_it_states(population, n, share):
    samples = population.rvs((150, n), random_state=0)
    found = [upper_limits(censored(values, population.ppf(share))) for values in samples]
    real = np.mean([limits.utl >= population.ppf(0.95) for limits in found])
    assert real > np.mean([limits.confidence for limits in found]) - 0.06


def test_a_falling_detection_limit_is_no_trend():
    limits = np.array([5, 5, 5, 2, 2, 1.5, 1, 0.7, 0.5])
    found = trend(limits, np.arange(9) != 5)
    assert found.p[0] > 0.1 and not found.testable[0]


def test_q_values_are_scipys():
    p = np.random.default_rng(0).random(30) ** 3
    assert q_values(np.append(p, np.nan))[:-1] == pytest.approx(stats.false_discovery_control(p))
