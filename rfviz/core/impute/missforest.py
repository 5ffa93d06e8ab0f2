"""missForest (Stekhoven and Bühlmann 2012): predict each column from the others, in sweeps.

The kind of tree, the order of the columns, the choice of predictors in a wide table and the limits
on the work are rfviz's own.
"""

from functools import partial
from itertools import groupby

import numpy as np

from rfviz.core import progress
from rfviz.core.dataset import Dataset
from rfviz.core.forest.batches import mapper_for
from rfviz.core.forest.column_shapes import log_scales_of
from rfviz.core.forest.extra_trees import predict
from rfviz.core.forest.grid import SplitGrid
from rfviz.core.forest.splitmix import seeds_from
from rfviz.core.forest.task import Task, TreeParams
from rfviz.core.impute.baseline import Change, change, fill_typical
from rfviz.core.parallel import in_chunks, in_threads
from rfviz.core.params import MAX_FITTED_ROWS
from rfviz.core.scaling import from_log_scaled, log_scaled, sample_rows, spread_rows

MAX_SWEEPS = 10
NEW_ROW_SWEEPS = 4  # a fixed number, so that no new row affects another
NEGLIGIBLE = 0.01  # as a `Change`
TRAINING_ROWS = 20_000  # more add little
ROWS_PER_TREE = 2_000
# Beyond so many incomplete columns, each gets fewer trees, with larger leaves to make up for it.
FULL_EFFORT_COLUMNS = 150
MOST_TREES = 50
FEWEST_TREES = 10
ROWS_PER_ESTIMATE = 100  # trees × leaf size
MAX_REFITS = 1_500  # of single columns after the first sweep
WORTH_REFITTING = 0.01  # of the rows: fewer cells than that cannot sway another column's forest
TREES_PER_TASK = 25
N_WAVES = 32  # per sweep, at least; the columns of one wave are predicted side by side
TASKS_PER_WAVE = 16
MAX_PREDICTORS = 48
CORRELATED_ROWS = 1_000
MAX_CANDIDATES = 4_000  # so that time grows with the columns, not with their square
COMPARED_LEVELS = 4  # of a category, the commonest, by which it is compared
SCORE_STEPS = 100  # whole scores up to this sum exactly in float32, so rounding breaks no tie
COLUMNS_PER_TASK = 500


class ColumnImputer:
    """Predicts any column from others, with forests on the rows in which it was observed."""

    def __init__(self, data: Dataset, filled: np.ndarray, cells: np.ndarray, seed: int) -> None:
        """Learn from the `data`, `filled` somehow, to predict the columns that have any `cells`."""
        self.data = data
        self.seed = seed
        self.log_scales = log_scales_of(data)
        sample = filled[spread_rows(len(filled), MAX_FITTED_ROWS)]
        self.grid = SplitGrid(sample, data.n_levels, self.log_scales)
        self.table = np.asfortranarray(self.grid.rows(filled))
        self.predictors = choose_predictors(data, np.flatnonzero(cells.any(axis=0)))
        n_missing = data.missing.sum(axis=0)
        self.order = np.argsort(-n_missing, kind="stable")
        share = min(1, FULL_EFFORT_COLUMNS / max(int(np.count_nonzero(n_missing)), 1)) ** 0.5
        self.n_trees = max(FEWEST_TREES, round(MOST_TREES * share))

    def most_missing_first(self, cells: np.ndarray) -> np.ndarray:
        """Return the columns that have any of the `cells`, with the data's most missing first."""
        return self.order[np.count_nonzero(cells, axis=0)[self.order] > 0]

    def estimate(self, j: int, todo: np.ndarray, rows: np.ndarray) -> np.ndarray:
        """Predict column `j`'s cells `todo` in some `rows` on the grid, each row alone."""
        predictors = self.predictors[j]
        wanted = rows.T.take(predictors, 0).T[todo[:, j]]
        encoding = self.data.encodings[j]
        # The same seeds in every sweep, so that a change between sweeps is not merely new luck.
        rng = np.random.default_rng([self.seed, j])
        observed = np.flatnonzero(~self.data.missing[:, j])
        observed = observed[sample_rows(len(observed), TRAINING_ROWS, rng)]
        known = self.data.values[observed, j]
        if len(self.table) > TRAINING_ROWS:  # the cut that leaves less to copy comes first
            table = self.table[observed].take(predictors, 1)
        else:
            table = np.ascontiguousarray(self.table[:, predictors][observed])

        def predictions(table: np.ndarray, target: np.ndarray) -> np.ndarray:
            """Grow a forest, and return its (n_trees, n_wanted) predictions."""
            task = Task(table, self.data.n_levels[predictors], target, np.ones(len(predictors)))
            seeds = seeds_from(rng, self.n_trees)
            leaf_size = min(ROWS_PER_ESTIMATE // self.n_trees, max(2, len(table) // 10))
            params = TreeParams(ROWS_PER_TREE, False, (len(predictors) + 1) // 2, leaf_size)
            batches = [seeds[i : i + TREES_PER_TASK] for i in range(0, len(seeds), TREES_PER_TASK)]
            mapper = mapper_for(table.size) if len(batches) > 1 else map
            return np.concatenate(list(mapper(partial(predict, task, params, wanted), batches)))

        if encoding.n_levels > 2:
            return _commonest(predictions(table, known.astype(int)))
        # First whether it is a non-detect, since a few detections would lift any mean over a limit.
        result = np.full(len(wanted), np.nan)
        for stand_in in encoding.stand_ins:
            if 0 < (censored := known == stand_in).sum() < len(known):
                voted = _mean(predictions(table, censored * 1.0)) > 0.5
                result[np.isnan(result) & voted] = stand_in
                table, known = table[~censored], known[~censored]
        if log_scale := self.log_scales[j]:
            shares = _mean(predictions(table, log_scaled(known, log_scale)))
            amount = from_log_scaled(shares, known, log_scale)
        else:
            low, high = known.min(), known.max()
            size = max(-low, high) or 1.0
            amount = _mean(predictions(table, known / size)) * size
            amount = np.minimum(np.maximum(amount, low), high)
        # With two levels, the amount is the share of the second.
        amount = amount.round() if encoding.n_levels else encoding.snap(amount)
        return np.where(np.isnan(result), amount, result)

    def sweep(self, step: str, todo: np.ndarray, values: np.ndarray, rows: np.ndarray) -> None:
        """Estimate the cells `todo` again, in `values` and in their `rows` on the grid."""

        def estimate(j: int) -> tuple[np.ndarray, np.ndarray]:
            estimates = self.estimate(j, todo, rows)
            return estimates, self.grid.column(estimates, j)

        columns = self.most_missing_first(todo).tolist()
        size = max(1, len(self.order) // N_WAVES)
        wave_of = np.argsort(self.order) // size
        waves = [list(wave) for _, wave in groupby(columns, wave_of.__getitem__)]
        for wave in progress.track(step, waves, len(waves)):
            results = list(in_chunks(estimate, wave, len(wave) // TASKS_PER_WAVE))
            for j, result in zip(wave, results, strict=True):
                values[todo[:, j], j], rows[todo[:, j], j] = result


def _mean(outputs: np.ndarray) -> np.ndarray:
    return outputs.cumsum(axis=0)[-1] / len(outputs)  # in order, for any number of rows


def _commonest(votes: np.ndarray) -> np.ndarray:
    """Return each row's commonest of (n_trees, n_rows) `votes`; in a tie, the earliest tree's."""
    support = sum((votes == vote for vote in votes), np.zeros(votes.shape, np.uint8))
    return votes[support.argmax(axis=0), np.arange(votes.shape[1])].astype(float)


def missforest(data: Dataset, seed: int) -> tuple[np.ndarray, tuple[Change, ...], int]:
    """Return the filled values, each sweep's change, and the number of the sweep that was kept."""
    filled = fill_typical(data)
    missing = data.missing
    imputer = ColumnImputer(data, filled, missing, seed)
    # Only a row with several missing values was predicted from any that a sweep has improved.
    repeated = missing & (missing.sum(axis=1, keepdims=True) > 1)
    repeated &= repeated.mean(axis=0) >= WORTH_REFITTING
    todo = missing
    refits_left = MAX_REFITS
    changes = []
    for sweep in range(1, MAX_SWEEPS + 1):
        before = filled[missing]
        imputer.sweep(f"Filling missing values, sweep {sweep}", todo, filled, imputer.table)
        changes.append(now := change(data, before, filled[missing]))
        if not (now.numbers > NEGLIGIBLE or now.categories > NEGLIGIBLE):
            break
        if sweep > 1 and not _fell(changes[-2], now):
            filled[missing] = before
            return filled, tuple(changes), sweep - 1
        columns = imputer.most_missing_first(repeated)[:refits_left]
        if not len(columns):
            break
        todo = repeated & np.isin(np.arange(data.n_columns), columns)
        refits_left -= len(columns)
    return filled, tuple(changes), len(changes)


def _fell(earlier: Change, later: Change) -> bool:
    """Return whether a change fell by over a tenth; less is the noise of regrowing the trees."""
    return later.numbers < 0.9 * earlier.numbers or later.categories < 0.9 * earlier.categories


def fill_new_rows(data: Dataset, filled: np.ndarray, new: np.ndarray, seed: int) -> np.ndarray:
    """Fill `new` from forests on the fitted rows alone, so that no new row affects another."""
    missing = np.isnan(new)
    imputer = ColumnImputer(data, filled, missing, seed)
    result = fill_typical(data, new)
    rows = imputer.grid.rows(result)
    repeated = missing & (missing.sum(axis=1, keepdims=True) > 1)
    n_sweeps = min(NEW_ROW_SWEEPS, 1 + MAX_REFITS // missing.shape[1])
    for todo in [missing] + [repeated] * (n_sweeps - 1):
        imputer.sweep("Filling the new rows' missing values", todo, result, rows)
    return result


def choose_predictors(data: Dataset, targets: np.ndarray) -> dict[int, np.ndarray]:
    """Return each target's predictors: all other columns, or in a wide table the most related."""
    everything = np.arange(data.n_columns)
    if len(everything) <= MAX_PREDICTORS + 1:
        return {j: np.delete(everything, j) for j in targets.tolist()}
    rng = np.random.default_rng(0)
    scores, owner = _scores(data.sample(CORRELATED_ROWS, rng)[1])
    candidates = sample_rows(len(everything), MAX_CANDIDATES, rng)
    sizes = np.sqrt(np.maximum((scores**2).sum(axis=0), 1))
    offered = np.isin(owner, candidates)

    def most_related(start: int) -> dict[int, np.ndarray]:
        columns = targets[start : start + COLUMNS_PER_TASK]
        asked = np.isin(owner, columns)
        links = np.abs(scores[:, asked].T @ scores[:, offered])
        links = links / sizes[offered] / sizes[asked, None]
        for axis, owners in enumerate((owner[asked], owner[offered])):
            if len(firsts := np.unique(owners, return_index=True)[1]) < len(owners):
                links = np.maximum.reduceat(links, firsts, axis)
        links[columns[:, None] == candidates] = -1
        least = np.partition(links, -MAX_PREDICTORS, axis=1)[:, [-MAX_PREDICTORS]]
        chosen = {}
        for j, row, bar in zip(columns.tolist(), links, least, strict=True):
            above_then_tied = np.append(np.flatnonzero(row > bar), np.flatnonzero(row == bar))
            chosen[j] = candidates[above_then_tied[:MAX_PREDICTORS]]
        return chosen

    starts = range(0, len(targets), COLUMNS_PER_TASK)
    parts = progress.each("Finding related columns", most_related, starts, in_threads)
    return {j: chosen for part in parts for j, chosen in part.items()}


def _scores(data: Dataset) -> tuple[np.ndarray, np.ndarray]:
    """Return centred ranks, or indicators of levels, with 0 where missing; and their columns."""
    known = ~data.missing
    n_observed = np.maximum(data.n_observed, 1).astype(np.float32)
    ranks = (2 * data.ranks - n_observed - 1) / n_observed * known
    blocks = list(ranks.T[:, :, None])
    for j in np.flatnonzero(data.n_levels > 2):
        counts = np.bincount(data.values[known[:, j], j].astype(int), minlength=1)
        members = data.values[:, [j]] == np.argsort(-counts, kind="stable")[:COMPARED_LEVELS]
        blocks[j] = (members - members.sum(axis=0) / n_observed[j]) * known[:, [j]]
    owner = np.repeat(np.arange(len(blocks)), [block.shape[1] for block in blocks])
    return np.rint(SCORE_STEPS * np.hstack(blocks)).astype(np.float32), owner
