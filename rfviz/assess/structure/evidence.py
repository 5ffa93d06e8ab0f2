"""Measurements of structure, against tables with a single group and against shuffled columns.

They use small forests of their own on a sample, so they serve either method and any settings.
"""

from dataclasses import dataclass, replace

import numpy as np
from numpy.random import Generator
from scipy import linalg

from rfviz.assess.structure import null_tables
from rfviz.assess.structure.site_groups import SiteGroups
from rfviz.core import progress
from rfviz.core.forest.column_plan import link_scores, plan_scaled
from rfviz.core.forest.column_shapes import best_log_scales
from rfviz.core.forest.extra_trees import grow_trees
from rfviz.core.forest.proximity import Proximity
from rfviz.core.forest.splitmix import seeds_from
from rfviz.core.forest.task import Task, TreeParams
from rfviz.core.forest.trees import Trees
from rfviz.core.parallel import in_threads
from rfviz.core.scaling import log_scaled, sample_rows, unit_range
from rfviz.core.statistics import level_indicators, normal_scores, standardised
from rfviz.table.features import Features
from rfviz.table.selection import check_size

MAX_K = 10
JUDGED_ROWS = 400  # that the forests see
MAX_COLUMNS = 50  # likewise
SCREENED_ROWS = 2_000  # from which those are drawn
SCREENED_COLUMNS = 1_000
RANKING_ROWS = 1_000  # enough to tell a related column from noise
N_TREES = 100
TREES_PER_REFERENCE = 5  # that share one draw of synthetic rows
N_REPEATS = 6  # samples of the rows
N_NULLS = 15  # tables with a single group
N_SHUFFLES = 30  # tables with unrelated columns
N_SPLIT_TRENDS = 3  # principal components that are tried for two groups


@dataclass(frozen=True, eq=False)
class Evidence:
    """The measurements that a verdict rests on. With k separate groups, k cut costs are small."""

    cut_costs: np.ndarray  # (N_REPEATS, MAX_K + 1) see `_cut_costs`
    null_cut_costs: np.ndarray  # (N_NULLS, MAX_K + 1)
    splits: np.ndarray  # (N_REPEATS, n_trends) see `_splits`
    null_splits: np.ndarray  # (N_NULLS, n_trends)
    shared_trend: float  # see `_shared_trend`
    n_rows: int


@dataclass(frozen=True, eq=False)
class _Screened:
    """The columns that the forests judge, with their missing values."""

    values: np.ndarray  # (n_rows, n_columns)
    n_levels: np.ndarray  # 0 for a number
    tree_shares: np.ndarray  # of the trees that see each column
    uniform: np.ndarray  # share of each column's synthetic values that are drawn evenly


def gather(
    features: Features, site_groups: SiteGroups | None, outliers: dict[int, str], rng: Generator
) -> Evidence:
    """Measure the structure of a table. With sites, that is done on one row of each."""
    check_size(len(features.values), features.names)
    drawn = rng.permutation(len(features.values))
    if site_groups:  # one row of each site before any second one
        firsts = site_groups.one_each(rng)
        drawn = np.concatenate([firsts, drawn[~np.isin(drawn, firsts)]])
    drawn = drawn[~np.isin(drawn, list(outliers))]
    sample = features.rows(drawn[:SCREENED_ROWS])
    sites = site_groups and site_groups.of(drawn[:SCREENED_ROWS])
    n_independent = sites.count if sites else len(sample.values)
    head = sample.values[:JUDGED_ROWS]
    varying = rng.permutation(np.flatnonzero(np.fmax.reduce(head) > np.fmin.reduce(head)))
    if not len(varying):
        flat = np.ones((N_NULLS, MAX_K + 1))
        return Evidence(flat, flat, flat, flat, 0.0, len(head))
    scaled, n_levels = _on_own_scales(sample, varying[:SCREENED_COLUMNS])

    # Before columns are chosen, which would favour those related by chance.
    shared = _shared_trend(scaled[:n_independent, :MAX_COLUMNS], n_levels[:MAX_COLUMNS] > 0, rng)
    screened = _screen(scaled, n_levels, rng)
    costs, splits = (np.split(m, [N_REPEATS]) for m in _samples_then_nulls(screened, sites, rng))
    n_judged = min(n_independent, JUDGED_ROWS)
    return Evidence(costs[0], costs[1], splits[0], splits[1], shared, n_judged)


def _on_own_scales(sample: Features, columns: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Return these columns, the skewed ones on a log-like scale, and their numbers of levels."""
    scaled = sample.values[:, columns]
    n_levels = sample.n_levels[columns]
    numbers = scaled[:, n_levels == 0]
    scaled[:, n_levels == 0] = log_scaled(numbers, best_log_scales(numbers))
    return scaled, n_levels


def _screen(scaled: np.ndarray, n_levels: np.ndarray, rng: Generator) -> _Screened:
    """Keep the columns most likely to reveal groups, as the refined method ranks them."""
    complete = null_tables.hot_deck(scaled[:RANKING_ROWS], rng)
    tree_shares, uniform = plan_scaled(complete, n_levels)
    kept = np.lexsort([link_scores(complete, n_levels), uniform, tree_shares])[-MAX_COLUMNS:]
    ordered = null_tables.with_ordered_levels(scaled[:, kept], n_levels[kept] > 0)
    return _Screened(ordered, n_levels[kept], tree_shares[kept], uniform[kept])


def _samples_then_nulls(
    screened: _Screened, sites: SiteGroups | None, rng: Generator
) -> list[np.ndarray]:
    """Return the cut costs and the splits: of samples of the rows, and then of null tables."""
    root = null_tables.latent_root(screened.values, rng)

    def measure(run: tuple[bool, Generator]) -> tuple[np.ndarray, np.ndarray]:
        is_null, rng = run
        rows = sites.one_each(rng) if sites else sample_rows(len(screened.values), JUDGED_ROWS, rng)
        table = screened.values[rows[:JUDGED_ROWS]]
        table = np.where(np.isnan(table).all(axis=0), 0, table)
        table = null_tables.null_table(table, root, rng) if is_null else table
        table = null_tables.hot_deck(table, rng)
        return _cut_costs(replace(screened, values=table), rng), _splits(table)

    kinds = [False] * N_REPEATS + [True] * N_NULLS
    runs = list(zip(kinds, rng.spawn(len(kinds)), strict=True))
    measured = progress.each("Testing for groups", measure, runs, in_threads)
    return [np.array(part) for part in zip(*measured, strict=True)]


def _splits(table: np.ndarray) -> np.ndarray:
    """Return, per leading component, the share of its variance that the best single cut leaves.

    Groups along one trend are in the nulls' correlations too, and so hardly show in the costs.
    """
    scores = standardised(table)
    axes = np.linalg.eigh(scores.T @ scores)[1][:, ::-1][:, :N_SPLIT_TRENDS]
    trends = np.sort(scores @ axes, axis=0)
    n_rows = len(table)
    below = np.arange(1, n_rows)[:, None]
    between = trends.cumsum(axis=0)[:-1] ** 2 * n_rows / (below * (n_rows - below))
    return 1 - between.max(axis=0) / ((trends**2).sum(axis=0) + 1e-6)


def _cut_costs(table: _Screened, rng: Generator) -> np.ndarray:
    """Return the smallest eigenvalues of the normalised Laplacian of a forest's proximity.

    The forest has large leaves, so it sees the broad shape and little of the noise.
    """
    n_rows, n_columns = table.values.shape
    values = np.where(table.n_levels > 0, table.values, unit_range(table.values)).astype(np.float32)
    classes = np.repeat([1, 0], n_rows)
    bunched = np.flatnonzero(table.uniform)
    sets = []
    rules = TreeParams(2 * n_rows, False, int(np.sqrt(n_columns)), least_split=n_rows // 16)
    for _ in range(N_TREES // TREES_PER_REFERENCE):
        synthetic = rng.permuted(values, axis=0)
        chances, even = rng.random((2, n_rows, len(bunched)))
        is_even = chances < table.uniform[bunched]
        synthetic[:, bunched] = np.where(is_even, even, synthetic[:, bunched])
        task = Task(np.vstack([values, synthetic]), table.n_levels, classes, table.tree_shares)
        sets.append(grow_trees(task, rules, seeds_from(rng, TREES_PER_REFERENCE)).trees)
    meetings = Proximity(Trees.joined(sets).leaves(values).T).dense() - np.eye(n_rows)
    weight = np.maximum(meetings.sum(axis=1), 1 / N_TREES) ** -0.5
    eigenvalues = np.linalg.eigvalsh(meetings * np.outer(weight, weight))[::-1]
    return np.maximum(1 - np.append(eigenvalues, [0] * MAX_K)[: MAX_K + 1], 0)


def _shared_trend(values: np.ndarray, nominal: np.ndarray, rng: Generator) -> float:
    """Return the z-score of the first eigenvalue among those of shuffled columns."""
    scores = normal_scores(values)
    blocks = [scores[:, [j]] / np.sqrt(len(values)) for j in range(values.shape[1])]
    for j in np.flatnonzero(nominal):
        known = np.isfinite(values[:, j])
        members = level_indicators(values[:, j], 8)
        blocks[j] = linalg.orth((members - members[known].mean(axis=0)) * known[:, None], 1e-6)

    def first_eigenvalue(blocks: list[np.ndarray]) -> float:
        table = np.hstack(blocks)
        return float(np.linalg.eigvalsh(table.T @ table)[-1])

    chance = [first_eigenvalue(list(map(rng.permutation, blocks))) for _ in range(N_SHUFFLES)]
    return float((first_eigenvalue(blocks) - np.mean(chance)) / max(np.std(chance), 1e-9))
