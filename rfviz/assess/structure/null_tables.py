"""Tables with one group that are otherwise like the data: same correlations, ties and gaps.

Values here are from 0 to 1, or level codes where `nominal`; NaN is a gap.
"""

import numpy as np
import pandas as pd
from scipy import optimize, special

N_DONORS = 5


def standardised(values: np.ndarray) -> np.ndarray:
    """Standard scores over the observed cells, with 0 in the gaps."""
    means = np.nansum(values, axis=0) / np.maximum((~np.isnan(values)).sum(axis=0), 1)
    centred = np.nan_to_num(values - means)
    return centred / np.maximum(np.sqrt((centred**2).mean(axis=0)), 1e-12)


def normal_scores(values: np.ndarray) -> np.ndarray:
    ranks = pd.DataFrame(values).rank().to_numpy()
    return standardised(special.ndtri(ranks / (np.isfinite(values).sum(axis=0) + 1)))


def with_ordered_levels(values: np.ndarray, nominal: np.ndarray) -> np.ndarray:
    """Recode each category along the trend that it shares with the other columns.

    A null that follows one hidden trait can then imitate an unordered category too.
    """
    values, scores = values.copy(), normal_scores(values)
    blocks = [scores[:, [j]] / np.sqrt(len(values)) for j in range(values.shape[1])]
    for j in np.flatnonzero(nominal):
        members = values[:, [j]] == np.unique(values[np.isfinite(values[:, j]), j])
        blocks[j] = (members - members.mean(axis=0)) / np.sqrt(members.sum(axis=0))
    for j in np.flatnonzero(nominal & (len(blocks) > 1)):
        shared = blocks[j].T @ np.hstack(blocks[:j] + blocks[j + 1 :])
        trend = blocks[j] @ np.linalg.svd(shared, full_matrices=False)[0][:, 0]
        known = np.isfinite(values[:, j])
        _, first, level = np.unique(values[known, j], return_index=True, return_inverse=True)
        values[known, j] = trend[known][first].argsort().argsort()[level]
    return values


def latent_root(values: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """The root of the normal correlations that give the data's own after the same ties and gaps."""
    scores, known = normal_scores(values), np.isfinite(values)
    both = np.maximum(known.T @ known.astype(float), 1) / len(values)
    target = (
        scores.T @ scores / len(values) * np.sqrt(np.outer(both.diagonal(), both.diagonal())) / both
    )
    noise = rng.normal(size=(4_000, values.shape[1]))
    noise = noise @ np.linalg.inv(np.linalg.cholesky(np.atleast_2d(np.cov(noise.T)))).T
    ladders = [np.sort(column[seen]) for column, seen in zip(scores.T, known.T, strict=True)]
    latent = target
    # Ties weaken correlations, so raise the latent ones until the weakened ones match.
    for _ in range(10):
        sizes, axes = np.linalg.eigh(latent)
        root = axes * np.sqrt(np.maximum(sizes, 1e-4)) @ axes.T
        root /= np.linalg.norm(root, axis=0)
        shares = special.ndtr(noise @ root).T * (1 - 1e-9)
        drawn = [
            rungs[(p * len(rungs)).astype(int)] for rungs, p in zip(ladders, shares, strict=True)
        ]
        weakened = standardised(np.column_stack(drawn))
        latent = root.T @ root + target - weakened.T @ weakened / len(weakened)
    return root


def null_table(values: np.ndarray, root: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    normal, table = rng.normal(size=values.shape) @ root, values.copy()
    for j, column in enumerate(values.T):
        rows = np.flatnonzero(np.isfinite(column))
        table[rows[normal[rows, j].argsort()], j] = _single_peaked(column[rows], rng)
    return table


def _single_peaked(column: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """Sorted values with the same ties. A column's own two peaks would put groups in the null."""
    distinct, counts = np.unique(column, return_counts=True)
    if len(distinct) >= 20:
        steps, span = np.diff(distinct), len(distinct) // 5
        peak = (distinct[span:] - distinct[:-span]).argmin() + span // 2
        closing = optimize.isotonic_regression(steps[:peak], increasing=False).x
        steps = np.concatenate([closing, optimize.isotonic_regression(steps[peak:]).x])
        distinct = np.cumsum([0, *(steps * rng.exponential(size=len(steps)))])
    return np.repeat(distinct, counts)


def with_borrowed_values(values: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """Fill each gap from a near row. Data and nulls are filled alike, so filling makes no group."""
    gaps, values = np.isnan(values), values.copy()
    if not gaps.any():
        return values
    incomplete = gaps.any(axis=1)
    distances = _distances_where_known(standardised(values), ~gaps, incomplete)
    order = (distances + 1e-3 * rng.random(distances.shape)).argsort(axis=1)
    for j in np.flatnonzero(gaps.any(axis=0)):
        gap = gaps[:, j]
        near = order[gap[incomplete], : gap.sum() + N_DONORS]
        skip = rng.integers(min(N_DONORS, (~gap).sum()), size=(gap.sum(), 1))
        chosen = ((~gap)[near].cumsum(axis=1) > skip).argmax(axis=1)
        values[gap, j] = values[near[np.arange(len(near)), chosen], j]
    return values


def _distances_where_known(scores: np.ndarray, known: np.ndarray, rows: np.ndarray) -> np.ndarray:
    """From `rows` to all, on the columns that both have, scaled up to all the columns."""
    ones, squares = known.astype(float), scores**2
    shared = ones[rows] @ ones.T
    total = squares[rows] @ ones.T + ones[rows] @ squares.T - 2 * scores[rows] @ scores.T
    scaled = np.maximum(total, 0) * known.shape[1] / np.maximum(shared, 1)
    return np.where(shared > 0, np.sqrt(scaled), 1e6)
