"""Tables of counts, scores, effect sizes, tests and distances. Arrays in, numbers out.

The tests are Kruskal and Wallis's (1952), Pearson's chi-square and Dunn's (1964). Under unequal
weights they follow R's survey package: `svyranktest` (Lumley and Scott 2013), and `svychisq` with
Rao and Scott's (1984) correction. Effective sizes are Kish's (1965), q-values Benjamini and
Hochberg's (1995), and the distance between mixed rows is Gower's (1971).

SciPy's `stats` has some of these without weights, but takes half a second to import.
"""

import numpy as np
import pandas as pd
from scipy import sparse, special
from scipy.spatial.distance import cdist

from rfviz.core.dataset import Dataset

LEVEL = 0.05  # of significance
Z = special.ndtri(1 - LEVEL / 2)  # standard errors on either side of an estimate
_FEWEST_EXPECTED = 5  # in a cell, for the chi-square distribution to hold
_N_PERMUTATIONS = 4_000


# Codings and counts


def indicators(labels: np.ndarray, k: int | None = None) -> np.ndarray:
    """Return the one-hot coding of labels, as booleans along a new last axis of length `k`."""
    return labels[..., None] == np.arange(labels.max() + 1 if k is None else k)


def level_indicators(codes: np.ndarray, most: int | None = None) -> np.ndarray:
    """Return the one-hot coding of the levels that occur, or of the `most` commonest in order.

    A missing value has no level.
    """
    levels, counts = np.unique(codes[~np.isnan(codes)], return_counts=True)
    return codes[:, None] == (levels[np.argsort(-counts, kind="stable")[:most]] if most else levels)


def cross_table(
    first: np.ndarray, second: np.ndarray, k: int = 0, m: int = 0, weights: np.ndarray | None = None
) -> np.ndarray:
    """Count each pair of labels, or sum its weights, in `k` rows by `m` columns.

    Without `m`, the table is as large as the labels need, and has at least `k` rows.
    """
    if not m and len(first):
        k, m = max(k, int(first.max()) + 1), int(second.max()) + 1
    return np.bincount(first * np.intp(m) + second, weights, k * m).reshape(k, m)


def level_counts(
    labels: np.ndarray, codes: np.ndarray, k: int, n_levels: int, weights: np.ndarray | None = None
) -> np.ndarray:
    """Return the `cross_table` of labels and level codes, over the rows that have a code."""
    observed = ~np.isnan(codes)
    weights = None if weights is None else weights[observed]
    return cross_table(labels[observed], codes[observed].astype(int), k, n_levels, weights)


# Scores


def standardised(values: np.ndarray) -> np.ndarray:
    """Return each column with mean 0 and variance 1, where a missing value counts as the mean."""
    means = np.nansum(values, axis=0) / np.maximum((~np.isnan(values)).sum(axis=0), 1)
    centred = np.nan_to_num(values - means)
    return centred / np.maximum(np.sqrt((centred**2).mean(axis=0)), 1e-12)


def normal_scores(values: np.ndarray) -> np.ndarray:
    """Return each column's van der Waerden scores, `standardised`."""
    ranks = pd.DataFrame(values).rank().to_numpy()
    return standardised(special.ndtri(ranks / (np.isfinite(values).sum(axis=0) + 1)))


def mid_ranks(values: np.ndarray, weights: np.ndarray) -> np.ndarray:
    """Return weighted mid-ranks, from 0 to 1."""
    levels = np.unique(values, return_inverse=True)[1]
    totals = np.bincount(levels, weights)
    return ((np.cumsum(totals) - totals / 2) / totals.sum())[levels]


# Effect sizes and estimates


def eta_squared(values: np.ndarray, groups: np.ndarray) -> np.ndarray:
    """Return each column's share of variance between the groups, adjusted to be 0 by chance."""
    groups = np.unique(groups, return_inverse=True)[1]
    sizes = np.bincount(groups)
    n = len(groups)
    centred = values - values.mean(axis=0)
    sums = sparse.csc_array((np.ones(n), groups, np.arange(n + 1))) @ centred
    share = (sums**2 / sizes[:, None]).sum(axis=0) / np.maximum((centred**2).sum(axis=0), 1e-12)
    return beyond_chance(share, n, len(sizes))


def beyond_chance(share: np.ndarray, n: np.ndarray | int, n_groups: np.ndarray | int) -> np.ndarray:
    """Return a share of variance between groups, adjusted to be 0 by chance (Kelley 1935)."""
    return 1 - (1 - share) * (n - 1) / np.maximum(n - n_groups, 1)


def correlation_ratio(
    values: np.ndarray, observed: np.ndarray, members: np.ndarray, weights: np.ndarray
) -> np.ndarray:
    """Return each column's weighted eta, with no adjustment for chance.

    `values` are 0 where not `observed`, and `members` are the groups' `indicators`.
    """
    weighted = (members * weights[:, None]).T
    totals = weighted @ observed
    sums = weighted @ values
    overall = sums.sum(axis=0) ** 2 / np.maximum(totals.sum(axis=0), 1e-300)
    between = (sums**2 / np.maximum(totals, 1e-300)).sum(axis=0) - overall
    total = np.maximum(weights @ values**2 - overall, 1e-9 * overall + 1e-300)
    return np.sqrt((between / total).clip(0, 1))


def cramers_v(counts: np.ndarray) -> float:
    """Return Cramér's V of a cross-table, leaving out its empty rows and columns."""
    counts = counts[np.ix_(counts.any(axis=1), counts.any(axis=0))]
    phi_squared = (counts**2 / np.outer(counts.sum(axis=1), counts.sum(axis=0))).sum() - 1
    return np.sqrt(np.clip(phi_squared / max(min(counts.shape) - 1, 1), 0, 1))


def cliffs_delta(rank_sums: np.ndarray, n_inside: np.ndarray, n_outside: np.ndarray) -> np.ndarray:
    """Return how much more often a group's member is above an outsider than below: -1 to 1."""
    n_above = rank_sums - n_inside * (n_inside + 1) / 2  # Mann and Whitney's U
    return 2 * n_above / np.maximum(n_inside * n_outside, 1) - 1


def phi_coefficient(first: np.ndarray, second: np.ndarray) -> float:
    """Return the correlation of two boolean arrays, or 0 if either is constant."""
    spread = first.std() * second.std()
    covariance = (first & second).mean() - first.mean() * second.mean()
    return float(covariance / spread) if spread else 0.0


def jaccard(counts: np.ndarray) -> np.ndarray:
    """Return, per cell of a cross-table, the rows in both groups over the rows in either."""
    either = counts.sum(axis=1, keepdims=True) + counts.sum(axis=0) - counts
    return counts / np.maximum(either, 1)


def wilson_interval(share: np.ndarray, n: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Return the ends of Wilson's (1927) confidence interval for a share of `n` rows."""
    middle = (share + Z**2 / (2 * n)) / (1 + Z**2 / n)
    margin = Z * np.sqrt(share * (1 - share) / n + (Z / (2 * n)) ** 2) / (1 + Z**2 / n)
    return (middle - margin).clip(0, 1), (middle + margin).clip(0, 1)


def effective_sizes(groups: np.ndarray, weights: np.ndarray, k: int = 0) -> np.ndarray:
    """Return, per group, the number of unweighted rows that would be as precise."""
    return np.bincount(groups, weights, k) ** 2 / np.bincount(groups, weights**2, k)


# Tests. Groups and levels count from 0, and each must occur.


def kruskal_p(values: np.ndarray, groups: np.ndarray, weights: np.ndarray) -> float:
    """Return the p-value of Kruskal and Wallis's test that the groups' values are alike."""
    ranks = mid_ranks(values, weights)
    if not np.ptp(ranks):
        return 1.0
    n = len(values)
    freedom = groups.max()
    sizes = effective_sizes(groups, weights)
    totals = np.bincount(groups, weights)
    means = np.bincount(groups, weights * ranks) / totals
    squares = np.bincount(groups, (weights * (ranks - means[groups])) ** 2)
    variances = squares / totals**2 * n / (n - 1)  # of the means, by linearisation
    if np.ptp(weights) and variances.min() > 1e-15 and sizes.min() >= 2 * _FEWEST_EXPECTED:
        wald = ((means - np.average(means, weights=1 / variances)) ** 2 / variances).sum()
        return float(special.fdtrc(freedom, n - 1 - freedom, wald / freedom))
    # With equal weights this is the usual statistic. A small group cannot show its own variance.
    between = sizes @ (means - np.average(means, weights=sizes)) ** 2
    return float(special.chdtrc(freedom, between / np.cov(ranks, aweights=weights)))


def chi_square_p(levels: np.ndarray, groups: np.ndarray, weights: np.ndarray) -> float:
    """Return the p-value of Pearson's test of independence, by permutation if cells are small."""
    n = len(levels)
    freedom = groups.max() * levels.max()
    if not freedom:
        return 1.0
    shares = cross_table(groups, levels, weights=weights) / weights.sum()
    expected = np.outer(shares.sum(axis=1), shares.sum(axis=0))
    pearson = n * ((shares - expected) ** 2 / expected).sum()
    is_sparse = (n * expected).min() < 1 or (n * expected < _FEWEST_EXPECTED).mean() > 0.2
    if is_sparse and special.chdtrc(freedom, pearson) > 1e-12:
        return _permutation_p(levels, groups, weights, expected, pearson / n)
    if not np.ptp(weights) or is_sparse:
        return float(special.chdtrc(freedom, pearson))
    squares = cross_table(groups, levels, weights=weights**2).ravel() / weights.sum() ** 2
    effects = _design_effects(shares, squares, n)
    adjusted = np.trace(effects) ** 2 / np.trace(effects @ effects)
    return float(special.fdtrc(adjusted, adjusted * (n - 1), pearson / np.trace(effects)))


def _permutation_p(
    levels: np.ndarray, groups: np.ndarray, weights: np.ndarray, table: np.ndarray, observed: float
) -> float:
    """Return the share of random relabellings that depart as far from the expected `table`."""
    rng = np.random.default_rng(0)
    k, m = table.shape
    by_level = table.sum(axis=0)
    most = min(_N_PERMUTATIONS, max(1_000, 4_000_000 // len(levels)))
    n_reached = n_tried = 0
    while n_tried < most and n_reached < 50:  # by then it is plainly not small
        shares = cross_table(rng.permutation(groups), levels, k, m, weights) / weights.sum()
        expected = shares.sum(axis=1, keepdims=True) * by_level
        n_reached += ((shares - expected) ** 2 / expected).sum() >= observed * (1 - 1e-9)
        n_tried += 1
    return (n_reached + 1) / (n_tried + 1)


def _design_effects(shares: np.ndarray, squares: np.ndarray, n: int) -> np.ndarray:
    """Return how the weights inflate the variance of each interaction, against equal weights."""
    p = shares.ravel()
    covariance = np.diag(squares) - np.outer(p, squares) - np.outer(squares, p)
    covariance = (covariance + np.outer(p, p) * squares.sum()) * n / (n - 1)
    contrasts = np.kron(*((np.eye(size) - 1 / size)[:, 1:] for size in shares.shape))
    scaled = contrasts / np.where(p > 0, p, np.inf)[:, None]
    return np.linalg.lstsq(contrasts.T @ scaled / n, scaled.T @ covariance @ scaled)[0]


def pairwise_higher(scores: np.ndarray, groups: np.ndarray, weights: np.ndarray) -> np.ndarray:
    """Return (k, k) whether one group's mean score is above another's, at Bonferroni's level.

    The scores are ranks, as in Dunn's test, or 0 and 1 for a share.
    """
    means = np.bincount(groups, weights * scores) / np.bincount(groups, weights)
    sizes = effective_sizes(groups, weights)
    both = np.add.outer(sizes, sizes)
    variance = np.cov(scores, aweights=weights)
    if np.isin(scores, (0, 1)).all():
        pooled = np.add.outer(means * sizes, means * sizes) / both
        variance = pooled * (1 - pooled)
    errors = np.sqrt(variance * both / np.outer(sizes, sizes))
    needed = -special.ndtri(LEVEL / (len(means) * (len(means) - 1)))
    return np.subtract.outer(means, means) > needed * errors + 1e-12


def q_values(p: np.ndarray) -> np.ndarray:
    """Return the false discovery rate at which each p-value passes. A NaN is no test, and stays."""
    q = np.full(len(p), np.nan)
    tested = np.flatnonzero(~np.isnan(p))
    order = tested[np.argsort(-p[tested], kind="stable")]
    q[order] = np.minimum.accumulate(p[order] * len(order) / np.arange(len(order), 0, -1))
    return q.clip(max=1)


# Distances


def gower(rows: np.ndarray, others: np.ndarray, fitted: Dataset) -> np.ndarray:
    """Return Gower's distances between filled rows, on the ranges of `fitted`."""
    nominal = fitted.n_levels > 0
    low, high = fitted.values[:, ~nominal].min(axis=0), fitted.values[:, ~nominal].max(axis=0)
    span = np.where(high > low, high / 2 - low / 2, 1)
    first, second = (
        ((np.clip(x[:, ~nominal], low, high) / 2 - low / 2) / span, x[:, nominal])
        for x in (rows, others)
    )
    return gower_sum(first, second) / len(nominal)


def gower_sum(
    rows: tuple[np.ndarray, np.ndarray], others: tuple[np.ndarray, np.ndarray]
) -> np.ndarray:
    """Return summed differences between rows, each given as (scaled numbers, level codes)."""
    total = cdist(rows[0], others[0], "cityblock")
    if n_nominal := rows[1].shape[1]:
        total += cdist(rows[1], others[1], "hamming") * n_nominal
    return total
