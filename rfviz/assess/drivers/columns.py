"""Clusters that follow one column and its near-copies, or the level of all the columns."""

import numpy as np
from scipy import special

from rfviz import text
from rfviz.assess.drivers.scene import Driver, Scene
from rfviz.core.statistics import eta_squared
from rfviz.table.preparation.quotient import FEWEST_COLUMNS, FOLLOWS, NEARLY_ALL

_N_TRIED = 6
_PURE = 0.85  # of a split's variance is between the clusters
_LEAST_SIDE = 0.1  # of the rows
_COPY, _COPY_WITHIN, _SAME_SPLIT = 0.85, 0.6, 0.85  # correlations
_ALONE = 0.25  # of the split's variance, at most, is told by all the other columns together
_EXACT, _ECHOES = 0.995, 2  # so many columns with the very same split are one fact, not a group
_FEWEST_FOR_A_LEVEL = 4  # columns
_BY_LEVEL = 0.8  # of the differences between the clusters' means


def one_column(scene: Scene) -> list[Driver] | None:
    """Real groups show in several columns that have nothing else in common."""
    terms, owners = scene.terms
    if len(scene.features.variables) < 3:
        return None
    told = eta_squared(terms, scene.labels)
    for j in list(dict.fromkeys(owners[np.argsort(-told.round(9), kind="stable")]))[:_N_TRIED]:
        side = _split_by(scene, j)
        if side is None:
            continue
        family = _near_copies(scene, j, side)
        others = terms[:, ~np.isin(owners, family)]
        if not others.shape[1]:
            return []  # all the columns say one thing, which is the overall level
        same = np.unique(owners[eta_squared(terms, side) > _EXACT])
        names = [scene.features.names[i] for i in family]
        how = "The clusters follow" if scene.members.shape[1] == 2 else "The clusters are split by"
        if _told_by(others, side) <= _ALONE:
            first, *copies = scene.label.of(names)
            what = f"{first} and its near-copies ({text.listing(copies, 4)})" if copies else first
            sentence = f"{how} {what}; the other columns hardly differ across that split."
        elif len(same) >= _ECHOES:
            names = [scene.features.names[i] for i in same]
            sentence = (
                f"{how} one fact that {len(names)} columns repeat "
                f"({text.listing(scene.label.of(names), 3)}), so it weighs more than any other."
            )
        else:
            continue
        changes = scene.without(names)
        remedy = f"Cluster without {'them' if len(names) > 1 else 'it'}" if changes else ""
        return [Driver("column", sentence, remedy, changes)]
    return []


def _split_by(scene: Scene, j: int) -> np.ndarray | None:
    """Two sides of the column, such that nearly every cluster lies on one of them."""
    values = scene.features.values[:, j]
    known = ~np.isnan(values)
    if scene.features.n_levels[j]:
        counts = np.array(
            [
                np.bincount(values[m & known].astype(int), minlength=scene.features.n_levels[j])
                for m in scene.members.T
            ]
        )
        home = counts.argmax(axis=0)  # of each level
        sides = [np.isin(values, np.flatnonzero(home == i)) for i in range(len(counts))]
        sides += [values == level for level in np.unique(counts.argmax(axis=1))]
    else:
        middles = (scene.scores[:, j] @ scene.members) / np.maximum(scene.members.sum(axis=0), 1)
        below = np.cumsum(scene.members[known].sum(axis=0)[np.argsort(middles)])[:-1]
        ordered = np.sort(values[known])
        cuts = ordered[np.clip(np.concatenate([below - 1, below]), 0, len(ordered) - 1)]
        sides = [values > cut for cut in cuts] + [values >= cut for cut in cuts]
    sides = [side for side in sides if _LEAST_SIDE <= side[known].mean() <= 1 - _LEAST_SIDE]
    if not sides or known.mean() < 0.5:
        return None
    purity = eta_squared(np.column_stack(sides)[known].astype(float), scene.labels[known])
    if purity.max() < _PURE:
        return None
    side = sides[purity.argmax()]
    on_it = side[known] @ scene.members[known].astype(float) > scene.members[known].sum(axis=0) / 2
    return np.where(known, side, on_it[scene.labels])


def _near_copies(scene: Scene, j: int, side: np.ndarray) -> list[int]:
    """Columns that agree with it on each side too or, if it is flat there, split as it does."""
    terms, owners = scene.terms
    within = terms - np.where(side[:, None], terms[side].mean(axis=0), terms[~side].mean(axis=0))
    by_side = np.sqrt(eta_squared(terms, side).clip(0))
    own = np.flatnonzero(owners == j)[by_side[owners == j].argmax()]

    def agreement(table: np.ndarray) -> np.ndarray:
        sizes = np.linalg.norm(table, axis=0)
        return np.abs(table[:, own] @ table) / np.maximum(sizes * sizes[own], 1e-12)

    copies = (agreement(terms) >= _COPY) & (agreement(within) >= _COPY_WITHIN)
    # Normal scores split in two tell only 0.8 of a number; more takes a column with few values.
    copies |= (by_side >= _SAME_SPLIT) & (by_side[own] >= _SAME_SPLIT)
    return list(dict.fromkeys([j, *owners[copies].tolist()]))


def _told_by(terms: np.ndarray, side: np.ndarray) -> float:
    """Each half of the rows is scored by the differences of the means in the other half."""
    told, half = np.zeros(len(side)), np.random.default_rng(0).random(len(side)) < 0.5
    centred = side - side.mean()
    for fitted in (half, ~half):
        slopes = centred[fitted] @ terms[fitted] / (side.std() * max(fitted.sum(), 1))
        clear = np.abs(slopes) > 2 / np.sqrt(max(fitted.sum(), 1))
        told[~fitted] = terms[~fitted] @ (slopes * clear)
    return float(eta_squared(told[:, None], side)[0]) if told.any() else 0.0


def overall_level(scene: Scene) -> list[Driver] | None:
    ordered = scene.features.n_levels == 0
    if ordered.sum() < max(_FEWEST_FOR_A_LEVEL, 0.7 * len(ordered)):
        return None
    scores = scene.scores[:, ordered]
    level = scores.mean(axis=1)
    following = level @ scores / max(np.linalg.norm(level) * np.sqrt(len(level)), 1e-12)
    sizes = scene.members.sum(axis=0)
    means = scene.members.T @ scores / np.maximum(sizes, 1)[:, None]
    # Each cluster's means as one pattern of the columns, turned up or down.
    along = sizes @ (means @ following) ** 2 / max(following @ following, 1e-12)
    share = along / max(sizes @ (means**2).sum(axis=1), 1e-12)
    rises = (following > FOLLOWS) & (sizes * (means @ following) @ means > 0)
    # With few columns, each is a good part of the level and so follows it anyway.
    related = np.var(level) * scores.shape[1] > 2
    if rises.mean() < NEARLY_ALL or share < _BY_LEVEL or not related or _chance_of(rises) > 0.02:
        return []
    variables = scene.features.columns(ordered)
    amounts = [
        not v.levels and not (x < 0).any()
        for v, x in zip(variables.variables, variables.values.T, strict=True)
    ]
    can_divide = sum(amounts) >= FEWEST_COLUMNS and not scene.adjustment.division.columns
    sentence = (
        f"The clusters differ mostly in overall level: {text.percent(rises.mean())} of the columns "
        f"are higher in cluster {(means @ following).argmax() + 1}. That can be the finding "
        "itself, "
        "or only size, dilution or generous rating."
    )
    return [
        Driver(
            "level",
            sentence,
            "Compare shapes, not levels" if can_divide else "",
            {"normalise": "quotient"} if can_divide else {},
        )
    ]


def _chance_of(rises: np.ndarray) -> float:
    """That so many columns would go one way if each tossed a coin."""
    return float(2 * special.bdtrc(rises.sum() - 1, len(rises), 0.5))
