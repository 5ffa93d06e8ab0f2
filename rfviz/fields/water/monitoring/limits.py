"""Upper limits of background: for tolerance (UTL 95/95) and for prediction (UPL 95)."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import lru_cache

import numpy as np
from scipy import special

from rfviz.fields.water.monitoring.censored import Censored, blom_scores, normal_fit

FEWEST_VALUES = 8
COVERAGE = CONFIDENCE = 0.95
MOST_FOR_A_MODEL = 150  # values; with more, a slight misfit costs more than a model gains
FAR_ABOVE = 4  # times the highest value: a model's limit beyond that is its tail, not the data's
_FEWEST_DETECTED = 6  # for a model, which also needs half of the values to be detected
_FIT_LEVEL = 0.1  # the chance of rejecting a model that is right
_SMALL_SAMPLE = 15  # detected values; fewer cannot show that a model is wrong
_SMALL_SAMPLE_CONFIDENCE = 0.85  # found in simulation, as small samples that fit are often narrow
_N_SIMULATIONS = 400

Transform = Callable[[np.ndarray], np.ndarray]
# To the normal scale and back, the most cautious first. The cube root is Wilson and Hilferty's.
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


def upper_limits(data: Censored) -> Limits:
    """Return the limits of the first model that fits, or else nonparametric ones."""
    if len(data) < FEWEST_VALUES:
        return Limits(f"none: under {FEWEST_VALUES} values")
    n_detected = len(data.detected)
    enough = n_detected >= max(_FEWEST_DETECTED, len(data) / 2)
    if enough and len(data) <= MOST_FOR_A_MODEL and len(np.unique(data.detected)) > 2:
        for model in MODELS:
            if not ((limits := by_model(data, model)) and _fits(data, model)):
                continue
            if model == "normal" or limits.utl <= FAR_ABOVE * data.values[-1]:
                cap = _SMALL_SAMPLE_CONFIDENCE if n_detected < _SMALL_SAMPLE else 1
                return replace(limits, confidence=min(limits.confidence, cap))
            break  # a thinner tail would only be the wrong model with a false confidence
    return _nonparametric(data)


def by_model(data: Censored, model: str) -> Limits | None:
    """Return the parametric limits, or None if the values cannot have come from the model."""
    if model != "normal" and data.values[0] <= 0:
        return None
    transform, inverse = MODELS[model]
    n = len(data)
    mean, sd = normal_fit(transform(data.values), data.below)
    noncentrality = special.ndtri(COVERAGE) * np.sqrt(n)
    tolerance = special.nctdtrit(n - 1, noncentrality, CONFIDENCE) / np.sqrt(n)
    prediction = special.stdtrit(n - 1, COVERAGE) * np.sqrt(1 + 1 / n)
    with np.errstate(over="ignore"):
        utl, upl = inverse(mean + sd * np.array([tolerance, prediction])).tolist()
    if not data.below.any():
        return Limits(model, utl, upl, CONFIDENCE, model)
    # Only detected values show the spread, and its maximum-likelihood estimate runs low.
    df = len(data.detected) - 1
    confidence = special.nctdtr(df, noncentrality, tolerance * np.sqrt(n * df / (df + 1)))
    return Limits(f"{model}, maximum likelihood", utl, upl, float(confidence), model)


def _fits(data: Censored, model: str) -> bool:
    """Return whether the model passes the probability plot correlation coefficient test."""
    correlation = np.corrcoef(MODELS[model][0](data.detected), data.normal_scores)[0, 1]
    return bool(correlation >= _critical_correlation(len(data), len(data.detected)))


@lru_cache(maxsize=1_024)
def _critical_correlation(n: int, n_detected: int) -> float:
    """Simulate that test's critical value, for normal samples that are as heavily censored."""
    trials = np.sort(np.random.default_rng(0).normal(size=(_N_SIMULATIONS, n)))[:, -n_detected:]
    trials = trials - trials.mean(axis=1, keepdims=True)
    scores = blom_scores(np.arange(n - n_detected, n) + 1, n)
    scores -= scores.mean()
    correlations = trials @ scores / np.linalg.norm(trials, axis=1) / np.linalg.norm(scores)
    return float(np.quantile(correlations, _FIT_LEVEL))


def _nonparametric(data: Censored) -> Limits:
    """Return order statistics. A non-detect counts as its limit, which can only raise them."""
    n = len(data)
    confidences = special.bdtr(np.arange(n), n, COVERAGE)
    utl_at = min(int(np.searchsorted(confidences, CONFIDENCE)), n - 1)
    upl_at = min(int(np.ceil(COVERAGE * (n + 1))), n) - 1
    method = "highest value" if utl_at == n - 1 else f"order statistic: {utl_at + 1:,} of {n:,}"
    utl, upl = data.values[[utl_at, upl_at]].tolist()
    are_censored = data.below[[utl_at, upl_at]].tolist()
    if data.below[utl_at]:
        method = "never detected, limit not given" if np.isnan(utl) else "reporting limit"
    return Limits(method, utl, upl, float(confidences[utl_at]), "", *are_censored)
