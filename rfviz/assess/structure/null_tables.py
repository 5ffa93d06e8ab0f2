"""Tables with one group that are otherwise like the data: a Gaussian copula with its margins.

Values here are from 0 to 1, or level codes where `nominal`. Ties and missing values are kept.
"""

import numpy as np
from scipy import special

from rfviz.core.statistics import level_indicators, normal_scores, standardised

N_DONORS = 5  # near rows, of which one lends a value


def with_ordered_levels(values: np.ndarray, nominal: np.ndarray) -> np.ndarray:
    """Recode each category along the trend that it shares with the other columns.

    A null that follows one hidden trait can then imitate an unordered category too.
    """
    scores = normal_scores(values)
    values = values.copy()
    blocks = [scores[:, [j]] / np.sqrt(len(values)) for j in range(values.shape[1])]
    for j in np.flatnonzero(nominal):
        members = level_indicators(values[:, j])
        blocks[j] = (members - members.mean(axis=0)) / np.sqrt(members.sum(axis=0))
    for j in np.flatnonzero(nominal & (len(blocks) > 1)):
        shared = blocks[j].T @ np.hstack(blocks[:j] + blocks[j + 1 :])
        trend = blocks[j] @ np.linalg.svd(shared, full_matrices=False)[0][:, 0]
        known = np.isfinite(values[:, j])
        _, first, level = np.unique(values[known, j], return_index=True, return_inverse=True)
        values[known, j] = trend[known][first].argsort().argsort()[level]
    return values


def latent_root(values: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """Return the root of the normal correlations that become the data's once values are tied."""
    scores = normal_scores(values)
    known = np.isfinite(values)
    both = np.maximum(known.T @ known.astype(float), 1) / len(values)
    each = both.diagonal()
    target = scores.T @ scores / len(values) * np.sqrt(np.outer(each, each)) / both
    noise = rng.normal(size=(4_000, values.shape[1]))
    noise = noise @ np.linalg.inv(np.linalg.cholesky(np.atleast_2d(np.cov(noise.T)))).T
    margins = [np.sort(column[seen]) for column, seen in zip(scores.T, known.T, strict=True)]
    latent = target
    # Ties weaken correlations, so raise the latent ones until the weakened ones match.
    for _ in range(10):
        sizes, axes = np.linalg.eigh(latent)
        root = axes * np.sqrt(np.maximum(sizes, 1e-4)) @ axes.T
        root /= np.linalg.norm(root, axis=0)
        shares = special.ndtr(noise @ root).T * (1 - 1e-9)
        drawn = [x[(p * len(x)).astype(int)] for x, p in zip(margins, shares, strict=True)]
        weakened = standardised(np.column_stack(drawn))
        latent = root.T @ root + target - weakened.T @ weakened / len(weakened)
    return root


def null_table(values: np.ndarray, root: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """Draw a table like `values` from the copula whose correlations have this `root`."""
    normal = rng.normal(size=values.shape) @ root
    table = values.copy()
    for j, column in enumerate(values.T):
        rows = np.flatnonzero(np.isfinite(column))
        table[rows[normal[rows, j].argsort()], j] = np.sort(column[rows])
    return table


def hot_deck(values: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """Fill each missing value from a near row. Data and nulls are filled alike, so it is fair."""
    missing = np.isnan(values)
    values = values.copy()
    if not missing.any():
        return values
    incomplete = missing.any(axis=1)
    distances = _distances_where_known(standardised(values), ~missing, incomplete)
    order = (distances + 1e-3 * rng.random(distances.shape)).argsort(axis=1)
    for j in np.flatnonzero(missing.any(axis=0)):
        lacking = missing[:, j]
        near = order[lacking[incomplete], : lacking.sum() + N_DONORS]
        skip = rng.integers(min(N_DONORS, (~lacking).sum()), size=(lacking.sum(), 1))
        chosen = ((~lacking)[near].cumsum(axis=1) > skip).argmax(axis=1)
        values[lacking, j] = values[near[np.arange(len(near)), chosen], j]
    return values


def _distances_where_known(scores: np.ndarray, known: np.ndarray, rows: np.ndarray) -> np.ndarray:
    """Return distances from `rows` to all, on the columns that both have, scaled up to all."""
    ones = known.astype(float)
    squares = scores**2
    shared = ones[rows] @ ones.T
    total = squares[rows] @ ones.T + ones[rows] @ squares.T - 2 * scores[rows] @ scores.T
    scaled = np.maximum(total, 0) * known.shape[1] / np.maximum(shared, 1)
    return np.where(shared > 0, np.sqrt(scaled), 1e6)
