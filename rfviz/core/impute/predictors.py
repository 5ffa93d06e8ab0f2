"""Which columns a column is predicted from: all the others, or in a wide table the most related.

This is rfviz's own.
"""

import numpy as np

from rfviz.core import progress
from rfviz.core.dataset import Dataset
from rfviz.core.parallel import in_threads
from rfviz.core.scaling import sample_rows

MAX_PREDICTORS = 48
CORRELATED_ROWS = 1_000
MAX_CANDIDATES = 4_000  # so that time grows with the columns, not with their square
MAX_LEVELS = 4  # of a category, the commonest, by which it is compared
STEPS = 100  # whole scores up to this sum exactly in float32, so the processor cannot break a tie
COLUMNS_PER_TASK = 500


def choose_predictors(data: Dataset, targets: np.ndarray) -> dict[int, np.ndarray]:
    """Return, for each of the `targets`, the positions of the columns that predict it."""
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
        links = (
            np.abs(scores[:, asked].T @ scores[:, offered]) / sizes[offered] / sizes[asked, None]
        )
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
        members = data.values[:, [j]] == np.argsort(-counts, kind="stable")[:MAX_LEVELS]
        blocks[j] = (members - members.sum(axis=0) / n_observed[j]) * known[:, [j]]
    owner = np.repeat(np.arange(len(blocks)), [block.shape[1] for block in blocks])
    return np.rint(STEPS * np.hstack(blocks)).astype(np.float32), owner
