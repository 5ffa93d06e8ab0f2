"""Clusters that follow one column and its near-copies, or the level of all the columns."""

import numpy as np
from scipy import special

from rfviz.assess.agreement import share_matched
from rfviz.assess.drivers.inputs import ConfounderInputs, Driver
from rfviz.core.scaling import spread_rows
from rfviz.core.statistics import cross_table, eta_squared, level_counts
from rfviz.table.preparation.quotient import FEWEST_COLUMNS, FOLLOWS, NEARLY_ALL

_N_TRIED = 6
_PURE = 0.85  # of a split's variance is between the clusters
_LEAST_SIDE = 0.1  # of the rows
_LEADING = 1 / 3  # of the clusters' entropy; less, and the split is one detail among others
_COPY = 0.85  # correlation with a near-copy
_COPY_WITHIN = 0.6  # the same, on either side of the split
_SAME_SPLIT = 0.85  # correlation with the split
_ALONE = 0.25  # of the split's variance, at most, is explained by all the other columns together
_EXACT = 0.995  # of a column's variance: two with the very same split are one fact, not a group
_REGROWN_ROWS = 500
_FINER = 4  # more clusters are tried too, since the split may only have lost its first place
_KEPT = 0.4  # of the split's variance lies between the new clusters
_SAME = 0.9  # of the rows keep their cluster
_REPRODUCED = 0.85  # of the rows are grouped alike by two seeds, for a remedy to be of use
_FEWEST_FOR_A_LEVEL = 4  # columns
_BY_LEVEL = 0.8  # of the differences between the clusters' means


def one_column(inputs: ConfounderInputs) -> list[Driver] | None:
    """Find a column that alone splits the clusters. Real groups show in several unlike ones."""
    terms, owners = inputs.terms
    if len(inputs.features.variables) < 3 or inputs.forest.guide:
        return None
    shares = eta_squared(terms, inputs.labels)
    for j in list(dict.fromkeys(owners[np.argsort(-shares.round(9), kind="stable")]))[:_N_TRIED]:
        side = _split_by(inputs, j)
        if side is None or _entropy(np.bincount(side)) < _LEADING * _entropy(inputs.sizes):
            continue
        family = _near_copies(inputs, j, side)
        others = terms[:, ~np.isin(owners, family)]
        if not others.shape[1]:
            return []  # all the columns say one thing, which is the overall level
        # A measurement that goes with the others is a good one, even if a finer cut is its alone.
        halves = inputs.scores[:, j] > 0
        sides = [side] if inputs.features.n_levels[j] or not halves.any() else [side, halves]
        is_alone = max(_cross_validated_share(others, split) for split in sides) <= _ALONE
        exact = np.unique(owners[eta_squared(terms, side) > _EXACT])
        if is_alone or len(exact) > 1:
            names = tuple(inputs.features.names[i] for i in (family if is_alone else exact))
            return _tested(inputs, names, side, is_one_fact=not is_alone)
    return []


def _entropy(counts: np.ndarray) -> float:
    return float(special.entr(counts / counts.sum()).sum())


def _tested(
    inputs: ConfounderInputs, names: tuple[str, ...], side: np.ndarray, *, is_one_fact: bool
) -> list[Driver]:
    """Cluster without the columns. They are a driver only if the split is then gone."""
    are_features = all(inputs.accounts[name].is_feature for name in names)
    changes = inputs.without(names)
    if not changes or (are_features and len(names) > 1):  # genes that go together are a finding
        return []
    k = len(inputs.sizes)
    rows = spread_rows(len(side), _REGROWN_ROWS)
    ks = range(2, k + _FINER + 1)
    first, second = (inputs.labels_without(names, rows, ks, seed) for seed in range(2))
    split = side[rows, None].astype(float)
    is_kept = any(eta_squared(split, labels)[0] > _KEPT for labels in first.values())
    if is_kept and not is_one_fact:
        return []
    agreeing = [share_matched(cross_table(first[n], second[n])) for n in first if n in second]
    is_usable = max(agreeing[: k + 1], default=0) >= _REPRODUCED
    if k in first and share_matched(cross_table(inputs.labels[rows], first[k])) > _SAME:
        return []
    remedy = changes if is_usable else {}
    return [Driver("column", remedy, names, tuple(range(k)), is_one_fact=is_one_fact)]


def _split_by(inputs: ConfounderInputs, j: int) -> np.ndarray | None:
    """Return a split of the rows by column `j` that leaves nearly every cluster whole, if any."""
    values = inputs.features.values[:, j]
    known = ~np.isnan(values)
    sizes = inputs.members[known].sum(axis=0)
    if inputs.features.n_levels[j]:
        counts = level_counts(inputs.labels, values, len(sizes), inputs.features.n_levels[j])
        home = counts.argmax(axis=0)  # of each level
        sides = [np.isin(values, np.flatnonzero(home == i)) for i in range(len(counts))]
        sides += [values == level for level in np.unique(counts.argmax(axis=1))]
    else:
        middles = (inputs.scores[:, j] @ inputs.members) / np.maximum(inputs.sizes, 1)
        below = np.cumsum(sizes[np.argsort(middles)])[:-1]
        ordered = np.sort(values[known])
        cuts = ordered[np.clip(np.concatenate([below - 1, below]), 0, len(ordered) - 1)]
        sides = [values > cut for cut in cuts] + [values >= cut for cut in cuts]
    sides = [side for side in sides if _LEAST_SIDE <= side[known].mean() <= 1 - _LEAST_SIDE]
    if not sides or known.mean() < 0.5:
        return None
    purity = eta_squared(np.column_stack(sides)[known].astype(float), inputs.labels[known])
    if purity.max() < _PURE:
        return None
    side = sides[purity.argmax()]
    on_it = side[known] @ inputs.members[known].astype(float) > sizes / 2
    return np.where(known, side, on_it[inputs.labels])


def _near_copies(inputs: ConfounderInputs, j: int, side: np.ndarray) -> list[int]:
    """Return `j` and the columns that correlate with it on each side too, or split as it does."""
    terms, owners = inputs.terms
    within = terms - np.where(side[:, None], terms[side].mean(axis=0), terms[~side].mean(axis=0))
    by_side = np.sqrt(eta_squared(terms, side).clip(0))
    own = np.flatnonzero(owners == j)[by_side[owners == j].argmax()]

    def correlations(table: np.ndarray) -> np.ndarray:
        sizes = np.linalg.norm(table, axis=0)
        return np.abs(table[:, own] @ table) / np.maximum(sizes * sizes[own], 1e-12)

    copies = (correlations(terms) >= _COPY) & (correlations(within) >= _COPY_WITHIN)
    # Normal scores split in two explain only 0.8 of a number; more takes a column with few values.
    copies |= (by_side >= _SAME_SPLIT) & (by_side[own] >= _SAME_SPLIT)
    return list(dict.fromkeys([j, *owners[copies].tolist()]))


def _cross_validated_share(terms: np.ndarray, side: np.ndarray) -> float:
    """Return the share of a split that the terms explain, each half scored by the other's fit."""
    scores = np.zeros(len(side))
    half = np.random.default_rng(0).random(len(side)) < 0.5
    centred = side - side.mean()
    for fitted in (half, ~half):
        slopes = centred[fitted] @ terms[fitted] / (side.std() * max(fitted.sum(), 1))
        clear = np.abs(slopes) > 2 / np.sqrt(max(fitted.sum(), 1))
        scores[~fitted] = terms[~fitted] @ (slopes * clear)
    return float(eta_squared(scores[:, None], side)[0]) if scores.any() else 0.0


def overall_level(inputs: ConfounderInputs) -> list[Driver] | None:
    """Find clusters that differ mostly in being high or low in all the columns at once."""
    ordered = inputs.features.n_levels == 0
    if inputs.adjustment.logs.changed:
        return None  # the level has been divided out
    if ordered.sum() < max(_FEWEST_FOR_A_LEVEL, 0.7 * len(ordered)):
        return None
    scores = inputs.scores[:, ordered]
    level = scores.mean(axis=1)
    following = level @ scores / max(np.linalg.norm(level) * np.sqrt(len(level)), 1e-12)
    sizes = inputs.sizes
    means = inputs.members.T @ scores / np.maximum(sizes, 1)[:, None]
    # Each cluster's means as one pattern of the columns, turned up or down.
    along = sizes @ (means @ following) ** 2 / max(following @ following, 1e-12)
    share = along / max(sizes @ (means**2).sum(axis=1), 1e-12)
    rises = (following > FOLLOWS) & (sizes * (means @ following) @ means > 0)
    # With few columns, each is a good part of the level and so follows it anyway.
    related = np.var(level) * scores.shape[1] > 2
    sign_test_p = 2 * special.bdtrc(rises.sum() - 1, len(rises), 0.5)
    if rises.mean() < NEARLY_ALL or share < _BY_LEVEL or not related or sign_test_p > 0.02:
        return []
    is_amount = ~inputs.features.is_category & ~(inputs.features.values < 0).any(axis=0)
    can_divide = is_amount.sum() >= FEWEST_COLUMNS and not inputs.adjustment.division.columns
    can_divide &= not inputs.adjustment.logs.columns  # logarithms are not divided
    changes = {"normalise": "quotient"} if can_divide else {}
    highest = int((means @ following).argmax())
    return [Driver("level", changes, clusters=(highest,), shares=(rises.mean(),))]
