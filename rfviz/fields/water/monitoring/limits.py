"""Upper limits of background: for tolerance (UTL 95/95) and for prediction (UPL 95)."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import lru_cache

import numpy as np
from scipy import special

from rfviz.fields.water.monitoring.censored import Censored, normal_fit

FEWEST_VALUES = 8
COVERAGE = CONFIDENCE = 0.95
MOST_FOR_A_MODEL = 150  # values; with more, a slight misfit costs more than a model gains
MOST_UNDETECTED = 0.5
FEWEST_DETECTED = 6
FAR_ABOVE = 4  # times the highest value: a model's limit beyond that is its tail, not the data's
_MISFIT = 0.1  # the chance of rejecting a model that is right
_FEW_FOR_A_TAIL, _CONFIDENCE_OF_A_TAIL = 15, 0.85  # as found in simulation
_N_TRIALS = 400

Transform = Callable[[np.ndarray], np.ndarray]
# The most cautious first. The cube root makes a gamma distribution nearly normal.
MODELS: dict[str, tuple[Transform, Transform]] = {
    "lognormal": (np.log, np.exp),
    "gamma": (np.cbrt, lambda x: x**3),
    "normal": (np.positive, np.positive),
}


@dataclass(frozen=True)
class Limits:
    method: str
    utl: float = np.nan
    upl: float = np.nan
    confidence: float = np.nan  # that 95% of background is under the UTL
    model: str = ""
    is_reporting_limit: bool = False  # the UTL is a non-detect's limit
    upl_is_reporting_limit: bool = False

    @property
    def in_words(self) -> str:
        is_lower = round(self.confidence, 2) < CONFIDENCE
        return f"{self.method} ({self.confidence:.0%} confidence)" if is_lower else self.method


def upper_limits(data: Censored) -> Limits:
    if len(data) < FEWEST_VALUES:
        return Limits(f"none: under {FEWEST_VALUES} values")
    n_detected = len(data.detected)
    enough = n_detected >= max(FEWEST_DETECTED, (1 - MOST_UNDETECTED) * len(data))
    if enough and len(data) <= MOST_FOR_A_MODEL and len(np.unique(data.detected)) > 2:
        for model in MODELS:
            if (found := by_model(data, model)) and _fits(data, model):
                # A thinner tail would only be the wrong model with a false confidence.
                return _with_doubt(found, data) if _is_near(found, data) else by_order(data)
    return by_order(data)


def by_model(data: Censored, model: str) -> Limits | None:
    """None if the values cannot have come from it."""
    if model != "normal" and data.values[0] <= 0:
        return None
    there, back = MODELS[model]
    n, (mean, sd) = len(data), normal_fit(there(data.values), data.below)
    shift = special.ndtri(COVERAGE) * np.sqrt(n)
    tolerance = special.nctdtrit(n - 1, shift, CONFIDENCE) / np.sqrt(n)
    prediction = special.stdtrit(n - 1, COVERAGE) * np.sqrt(1 + 1 / n)
    with np.errstate(over="ignore"):
        utl, upl = back(mean + sd * np.array([tolerance, prediction]))
    if not data.below.any():
        return Limits(model, float(utl), float(upl), CONFIDENCE, model)
    # Only detected values show the spread, and its maximum-likelihood estimate runs low.
    freedom = len(data.detected) - 1
    confidence = special.nctdtr(freedom, shift, tolerance * np.sqrt(n * freedom / (freedom + 1)))
    return Limits(f"{model}, maximum likelihood", float(utl), float(upl), float(confidence), model)


def _is_near(found: Limits, data: Censored) -> bool:
    return found.model == "normal" or bool(found.utl <= FAR_ABOVE * data.values[-1])


def _with_doubt(found: Limits, data: Censored) -> Limits:
    """A few values cannot show that a model is wrong, and those that pass are often narrow."""
    if len(data.detected) < _FEW_FOR_A_TAIL:
        return replace(found, confidence=min(found.confidence, _CONFIDENCE_OF_A_TAIL))
    return found


def _fits(data: Censored, model: str) -> bool:
    """Whether the probability plot is as straight as those of samples from the model itself."""
    straightness = np.corrcoef(MODELS[model][0](data.detected), data.normal_scores)[0, 1]
    return bool(straightness >= _least_straightness(len(data), len(data.detected)))


@lru_cache(maxsize=1_024)
def _least_straightness(n: int, n_detected: int) -> float:
    trials = np.sort(np.random.default_rng(0).normal(size=(_N_TRIALS, n)))[:, -n_detected:]
    scores = special.ndtri((np.arange(n - n_detected, n) + 0.625) / (n + 0.25))
    trials, scores = trials - trials.mean(axis=1, keepdims=True), scores - scores.mean()
    straightness = trials @ scores / np.linalg.norm(trials, axis=1) / np.linalg.norm(scores)
    return float(np.quantile(straightness, _MISFIT))


def by_order(data: Censored) -> Limits:
    """One of the values themselves. A non-detect counts as its limit, which can only raise it."""
    values, below = data.values, data.below
    n = len(values)
    confidences = special.bdtr(np.arange(n), n, COVERAGE)
    place = min(int(np.searchsorted(confidences, CONFIDENCE)), n - 1)
    following = min(int(np.ceil(COVERAGE * (n + 1))), n) - 1
    method = "highest value" if place == n - 1 else f"order statistic: {place + 1:,} of {n:,}"
    if below[place]:
        method = "never detected, limit not given" if np.isnan(values[0]) else "reporting limit"
    return Limits(
        method,
        float(values[place]),
        float(values[following]),
        float(confidences[place]),
        "",
        bool(below[place]),
        bool(below[following]),
    )
