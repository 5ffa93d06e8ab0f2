"""Whether clusters differ in a column, with and without survey weights.

The weighted tests are those of R's survey package: `svyranktest`, and `svychisq` with Rao and
Scott's correction.
"""

import numpy as np
from scipy import special

_FEWEST_EXPECTED = 5  # in a cell, for the chi-square distribution to hold
_N_SHUFFLES = 4_000


def mid_ranks(values: np.ndarray, weights: np.ndarray) -> np.ndarray:
    """From 0 to 1."""
    levels = np.unique(values, return_inverse=True)[1]
    totals = np.bincount(levels, weights)
    return ((np.cumsum(totals) - totals / 2) / totals.sum())[levels]


def means_and_variances(
    values: np.ndarray, groups: np.ndarray, weights: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """Each group's weighted mean, and that mean's variance by linearisation."""
    totals, n = np.bincount(groups, weights), len(values)
    means = np.bincount(groups, weights * values) / totals
    squares = np.bincount(groups, (weights * (values - means[groups])) ** 2)
    return means, squares / totals**2 * n / (n - 1)


def effective_sizes(groups: np.ndarray, weights: np.ndarray) -> np.ndarray:
    """Kish's: the number of unweighted rows that would be as precise."""
    return np.bincount(groups, weights) ** 2 / np.bincount(groups, weights**2)


def of_numbers(values: np.ndarray, groups: np.ndarray, weights: np.ndarray) -> float:
    """Kruskal and Wallis's p. Every one of `groups`, from 0, must occur."""
    ranks, n, freedom = mid_ranks(values, weights), len(values), groups.max()
    if not np.ptp(ranks):
        return 1.0
    means, variances = means_and_variances(ranks, groups, weights)
    sizes = effective_sizes(groups, weights)
    if np.ptp(weights) and variances.min() > 1e-15 and sizes.min() >= 2 * _FEWEST_EXPECTED:
        wald = ((means - np.average(means, weights=1 / variances)) ** 2 / variances).sum()
        return float(special.fdtrc(freedom, n - 1 - freedom, wald / freedom))
    # With equal weights this is the usual statistic. A small cluster cannot show its own variance.
    between = sizes @ (means - np.average(means, weights=sizes)) ** 2
    return float(special.chdtrc(freedom, between / np.cov(ranks, aweights=weights)))


def of_levels(levels: np.ndarray, groups: np.ndarray, weights: np.ndarray) -> float:
    """Pearson's p; by shuffling if cells are small. Levels and groups from 0 must all occur."""
    shape, n = (groups.max() + 1, levels.max() + 1), len(levels)
    cells, freedom = groups * shape[1] + levels, (shape[0] - 1) * (shape[1] - 1)
    if not freedom:
        return 1.0
    shares = np.bincount(cells, weights, shape[0] * shape[1]).reshape(shape) / weights.sum()
    expected = np.outer(shares.sum(axis=1), shares.sum(axis=0))
    pearson = n * ((shares - expected) ** 2 / expected).sum()
    is_sparse = (n * expected).min() < 1 or (n * expected < _FEWEST_EXPECTED).mean() > 0.2
    if is_sparse and special.chdtrc(freedom, pearson) > 1e-12:
        return _by_shuffling(levels, groups, weights, expected, pearson / n)
    if not np.ptp(weights) or is_sparse:
        return float(special.chdtrc(freedom, pearson))
    effects = _design_effects(
        shares, np.bincount(cells, weights**2, shares.size) / weights.sum() ** 2, n
    )
    adjusted = np.trace(effects) ** 2 / np.trace(effects @ effects)
    return float(special.fdtrc(adjusted, adjusted * (n - 1), pearson / np.trace(effects)))


def _by_shuffling(
    levels: np.ndarray,
    groups: np.ndarray,
    weights: np.ndarray,
    expected: np.ndarray,
    observed: float,
) -> float:
    """The share of random relabellings that depart as far from independence."""
    rng, n_reached, n_tried = np.random.default_rng(0), 0, 0
    most = min(_N_SHUFFLES, max(1_000, 4_000_000 // len(levels)))
    while n_tried < most and n_reached < 50:  # by then it is plainly not small
        cells = rng.permutation(groups) * expected.shape[1] + levels
        shares = np.bincount(cells, weights, expected.size).reshape(expected.shape) / weights.sum()
        own = shares.sum(axis=1, keepdims=True) * expected.sum(axis=0)
        n_reached += ((shares - own) ** 2 / own).sum() >= observed * (1 - 1e-9)
        n_tried += 1
    return (n_reached + 1) / (n_tried + 1)


def _design_effects(shares: np.ndarray, squares: np.ndarray, n: int) -> np.ndarray:
    """How the weights inflate the variance of each interaction, against equal weights."""
    p = shares.ravel()
    covariance = np.diag(squares) - np.outer(p, squares) - np.outer(squares, p)
    covariance = (covariance + np.outer(p, p) * squares.sum()) * n / (n - 1)
    contrasts = np.kron(*((np.eye(size) - 1 / size)[:, 1:] for size in shares.shape))
    scaled = contrasts / np.where(p > 0, p, np.inf)[:, None]
    return np.linalg.lstsq(contrasts.T @ scaled / n, scaled.T @ covariance @ scaled)[0]


def higher_than(
    scores: np.ndarray, groups: np.ndarray, weights: np.ndarray, level: float
) -> np.ndarray:
    """(k, k): whether one group's mean score is clearly above another's, among so many pairs.

    The scores are ranks, as in Dunn's test, or 0 and 1 for a share.
    """
    means, sizes = means_and_variances(scores, groups, weights)[0], effective_sizes(groups, weights)
    both, spread = np.add.outer(sizes, sizes), np.cov(scores, aweights=weights)
    if np.isin(scores, (0, 1)).all():
        pooled = np.add.outer(means * sizes, means * sizes) / both
        spread = pooled * (1 - pooled)
    errors = np.sqrt(spread * both / np.outer(sizes, sizes))
    needed = -special.ndtri(level / (len(means) * (len(means) - 1)))
    return np.subtract.outer(means, means) > needed * errors + 1e-12
