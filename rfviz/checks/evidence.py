"""Measurements of structure, against tables with a single group and against shuffled columns.

They use small forests of their own on a sample, so they serve either method and any settings.
"""

from dataclasses import dataclass

import numpy as np
from scipy import linalg

from rfviz import progress
from rfviz.checks import null_tables
from rfviz.checks.clumps import Clumps
from rfviz.data.features import Features
from rfviz.data.scaling import bent_range, sample_rows, unit_range
from rfviz.eigen import leading_of
from rfviz.forest.builder import grow_trees
from rfviz.forest.chance import seeds_from
from rfviz.forest.column_plan import best_bend, link_scores, plan_scaled
from rfviz.forest.proximity import Proximity
from rfviz.forest.task import Rules, Task
from rfviz.parallel import in_threads

MAX_K = 10
JUDGED_ROWS, MAX_COLUMNS = 400, 50  # that the forests see
SCREENED_ROWS, SCREENED_COLUMNS = 2_000, 1_000
N_TREES, N_REPEATS, N_NULLS, N_SHUFFLES = 100, 6, 15, 30
N_SPLIT_TRENDS = 3
TREES_PER_REFERENCE = 5  # that share one draw of synthetic rows
WIDE_FROM, MAX_TREND_COLUMNS, N_TRENDS = 200, 10_000, 8


@dataclass(frozen=True, eq=False)
class Evidence:
    """A leak is 1 - eigenvalue. With k separate groups, the first k leaks are small."""

    leaks: np.ndarray  # (N_REPEATS, MAX_K + 1)
    null_leaks: np.ndarray  # (N_NULLS, MAX_K + 1)
    splits: np.ndarray  # (N_REPEATS, n_trends) see `_splits`
    null_splits: np.ndarray  # (N_NULLS, n_trends)
    link: float  # how far the strongest shared trend exceeds shuffled columns', in their SDs
    n_rows: int


def gather(observed: Features, rng: np.random.Generator, clumps: Clumps | None = None) -> Evidence:
    """With `clumps`, every measurement is on one row of each site."""
    order = rng.permutation(len(observed.values))
    if clumps:
        firsts = clumps.one_each(rng)
        order = np.concatenate([firsts, order[~np.isin(order, firsts)]])
    sample = observed.rows(order[:SCREENED_ROWS])
    sites = clumps and clumps.of(order[:SCREENED_ROWS])
    n_independent = sites.count if sites else len(sample.values)
    head = sample.values[:JUDGED_ROWS]
    varying = rng.permutation(np.flatnonzero(np.fmax.reduce(head) > np.fmin.reduce(head)))
    if not len(varying):
        flat = np.ones((N_NULLS, MAX_K + 1))
        return Evidence(flat, flat, flat, flat, 0.0, len(head))
    columns = varying[:SCREENED_COLUMNS]
    values, n_levels = sample.values[:, columns], sample.n_levels[columns]
    nominal = n_levels > 0
    for j in np.flatnonzero(~nominal):
        known = ~np.isnan(values[:, j])
        values[known, j] = bent_range(values[known, j], best_bend(values[known, j]))

    # Before columns are chosen, which would favour those linked by chance.
    link = _link(values[:n_independent, :MAX_COLUMNS], nominal[:MAX_COLUMNS], rng)
    if (trends := _main_trends(sample.values[:, varying])) is not None:
        values, n_levels = trends, np.zeros(trends.shape[1], dtype=int)
        nominal = n_levels > 0

    complete = null_tables.with_borrowed_values(values[:1_000], rng)
    shown, uniform = plan_scaled(complete, n_levels)
    kept = np.lexsort([link_scores(complete, n_levels), uniform, shown])[-MAX_COLUMNS:]
    values = null_tables.with_ordered_levels(values[:, kept], nominal[kept])
    root = null_tables.latent_root(values, rng)

    def measure(run: tuple[bool, np.random.Generator]) -> tuple[np.ndarray, np.ndarray]:
        is_null, rng = run
        rows = (
            sites.one_each(rng)[:JUDGED_ROWS]
            if sites
            else sample_rows(len(values), JUDGED_ROWS, rng)
        )
        table = values[rows]
        table = np.where(np.isnan(table).all(axis=0), 0, table)
        table = null_tables.null_table(table, root, rng) if is_null else table
        table = null_tables.with_borrowed_values(table, rng)
        return _leaks(table, n_levels[kept], shown[kept], uniform[kept], rng), _splits(table)

    kinds = [False] * N_REPEATS + [True] * N_NULLS
    runs = list(zip(kinds, rng.spawn(len(kinds)), strict=True))
    measured = progress.each("Testing for groups", measure, runs, in_threads)
    leaks, splits = (np.split(np.array(m), [N_REPEATS]) for m in zip(*measured, strict=True))
    return Evidence(leaks[0], leaks[1], splits[0], splits[1], link, min(n_independent, JUDGED_ROWS))


def _splits(table: np.ndarray) -> np.ndarray:
    """Per leading trend, the share of its variance that the best single cut leaves.

    Groups along one trend are in the nulls' correlations too, and so hardly show in the leaks.
    """
    scores = null_tables.standardised(table)
    axes = np.linalg.eigh(scores.T @ scores)[1][:, ::-1][:, :N_SPLIT_TRENDS]
    trends, n_rows = np.sort(scores @ axes, axis=0), len(table)
    below = np.arange(1, n_rows)[:, None]
    between = trends.cumsum(axis=0)[:-1] ** 2 * n_rows / (below * (n_rows - below))
    return 1 - between.max(axis=0) / ((trends**2).sum(axis=0) + 1e-6)


def _main_trends(values: np.ndarray) -> np.ndarray | None:
    """Principal components of a wide table, in which groups can be too faint in any 50 columns.

    Only of columns with few ties: those of yes-or-no or floored columns bend one trait into arcs.
    """
    if values.shape[1] <= WIDE_FROM:
        return None
    ordered, heap = np.sort(values, axis=0), max(3, len(values) // 12)
    untied = ~(ordered[heap:] == ordered[:-heap]).any(axis=0)
    if untied.sum() <= max(WIDE_FROM, len(untied) / 2):
        return None
    scores = null_tables.normal_scores(values[:, untied][:, :MAX_TREND_COLUMNS])
    count = min(N_TRENDS, len(scores) - 1)
    return unit_range(leading_of(scores @ scores.T, count, "Testing for groups")[1])


def _leaks(
    values: np.ndarray,
    n_levels: np.ndarray,
    shown: np.ndarray,
    uniform: np.ndarray,
    rng: np.random.Generator,
) -> np.ndarray:
    """Of a forest with large leaves, which sees the broad shape and little of the noise."""
    n_rows, n_columns = values.shape
    values = np.where(n_levels > 0, values, unit_range(values)).astype(np.float32)
    classes, leaves, bunched = np.repeat([1, 0], n_rows), [], np.flatnonzero(uniform)
    rules = Rules(2 * n_rows, False, int(np.sqrt(n_columns)), least_split=n_rows // 16)
    for _ in range(N_TREES // TREES_PER_REFERENCE):
        synthetic = rng.permuted(values, axis=0)
        chances, even = rng.random((2, n_rows, len(bunched)))
        synthetic[:, bunched] = np.where(chances < uniform[bunched], even, synthetic[:, bunched])
        task = Task(np.vstack([values, synthetic]), n_levels, classes, shown)
        leaves.append(
            grow_trees(task, rules, seeds_from(rng, TREES_PER_REFERENCE)).trees.leaves(values)
        )
    meetings = Proximity(np.vstack(leaves).T).dense() - np.eye(n_rows)
    weight = np.maximum(meetings.sum(axis=1), 1 / N_TREES) ** -0.5
    eigenvalues = np.append(
        np.linalg.eigvalsh(meetings * np.outer(weight, weight))[::-1], [0] * MAX_K
    )
    return np.maximum(1 - eigenvalues[: MAX_K + 1], 0)


def _link(values: np.ndarray, nominal: np.ndarray, rng: np.random.Generator) -> float:
    scores, blocks = null_tables.normal_scores(values), []
    for j, column in enumerate(values.T):
        if nominal[j]:
            known = np.isfinite(column)
            levels, counts = np.unique(column[known], return_counts=True)
            members = column[:, None] == levels[np.argsort(-counts, kind="stable")[:8]]
            blocks.append(
                linalg.orth((members - members[known].mean(axis=0)) * known[:, None], 1e-6)
            )
        else:
            blocks.append(scores[:, [j]] / np.sqrt(len(values)))

    def strongest_trend(blocks: list[np.ndarray]) -> float:
        table = np.hstack(blocks)
        return float(np.linalg.eigvalsh(table.T @ table)[-1])

    chance = [
        strongest_trend([rng.permutation(block) for block in blocks]) for _ in range(N_SHUFFLES)
    ]
    return float((strongest_trend(blocks) - np.mean(chance)) / max(np.std(chance), 1e-9))
