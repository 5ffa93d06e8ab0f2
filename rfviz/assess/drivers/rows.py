"""Clusters made of rows that are odd in the same way: gaps, one answer throughout, or copies."""

import numpy as np

from rfviz import text
from rfviz.assess.drivers.scene import FEWEST_ROWS, Driver, Scene, clusters_in_words
from rfviz.core.statistics import eta_squared
from rfviz.table.odd_rows import INCOMPLETE, same_answer

_GAPS_MARK = 0.6  # more of a cluster's rows lack a column than of the others
_MOSTLY = 0.6
_FEW_DISTINCT = 0.2  # of a cluster's rows
_BY_CHANCE = 1e-3  # twins that a row would have, if the columns were unrelated


def missing(scene: Scene) -> list[Driver] | None:
    """Gaps must mark a cluster out about as well as any column that it does have."""
    gaps, members = scene.features.missing, scene.members
    if not gaps.any():
        return None
    sizes = members.sum(axis=0)
    counts = members.T @ gaps.astype(float)
    inside = counts / np.maximum(sizes, 1)[:, None]
    outside = (counts.sum(axis=0) - counts) / np.maximum(len(gaps) - sizes, 1)[:, None]
    terms, owners = scene.terms
    for i in np.flatnonzero(sizes >= FEWEST_ROWS / 2):
        marking = inside[i] - outside[i] >= _GAPS_MARK
        if marking.any():
            j = int((inside[i] - outside[i]).argmax())
            by_gaps = eta_squared(gaps[:, [j]].astype(float), members[:, i])[0]
            by_values = eta_squared(terms[:, ~marking[owners]], members[:, i]).max(initial=0)
            if by_gaps < by_values - 0.1:
                continue
            names = [
                name for name, marks in zip(scene.features.names, marking, strict=True) if marks
            ]
            sentence = (
                f"Cluster {i + 1} may mostly reflect what was missing: "
                f"{scene.label(scene.features.names[j])} was filled in for "
                f"{text.percent(inside[i, j])} of its rows, and for {text.percent(outside[i, j])} "
                "of the others."
            )
            if marking.mean() <= 0.5 and (changes := scene.without(names)):
                return [
                    Driver(
                        "missing",
                        sentence,
                        "Cluster without "
                        f"{'it' if len(names) == 1 else f'those {len(names)} columns'}",
                        changes,
                    )
                ]
        elif inside[i].mean() > max(INCOMPLETE, 3 * outside[i].mean()):
            sentence = (
                f"Cluster {i + 1} may mostly reflect what was missing: "
                f"{text.percent(inside[i].mean())} of its values were filled in, against "
                f"{text.percent(outside[i].mean())} in the others."
            )
        else:
            continue
        return [
            Driver(
                "missing", sentence, "Leave out the incomplete rows", {"drop_rows": ("incomplete",)}
            )
        ]
    return []


def answering(scene: Scene) -> list[Driver] | None:
    same = same_answer([scene.table[name] for name in scene.features.names])
    if same is None:
        return None
    sizes = scene.members.sum(axis=0)
    shares = same[scene.rows] @ scene.members.astype(float) / np.maximum(sizes, 1)
    if not len(found := np.flatnonzero((shares >= _MOSTLY) & (sizes >= FEWEST_ROWS / 2))):
        return []
    sentence = (
        f"{clusters_in_words(found)} mostly people who gave the same answer throughout, which is a "
        "way of answering more than an opinion."
    )
    return [Driver("answering", sentence, "Leave them out", {"drop_rows": ("same_answer",)})]


def repeated(scene: Scene) -> list[Driver] | None:
    values = np.nan_to_num(scene.features.values, nan=np.inf)
    if not values.size:
        return None
    # Samples in which nothing was detected are alike for a good reason.
    limits = [
        np.isin(x, v.encoding.stand_ins)
        for v, x in zip(scene.features.variables, values.T, strict=True)
    ]
    free = np.mean(limits, axis=0) < 0.5
    if (same := same_answer([scene.table[name] for name in scene.features.names])) is not None:
        free &= ~same[scene.rows]
    rows = np.ascontiguousarray(values + 0.0).view(f"V{8 * values.shape[1]}").ravel()
    kinds = np.where(free, np.unique(rows, return_inverse=True)[1], -1 - np.arange(len(rows)))
    n_distinct = np.array([len(np.unique(kinds[members])) for members in scene.members.T])
    sizes = scene.members.sum(axis=0)
    if not len(
        found := np.flatnonzero((sizes >= FEWEST_ROWS) & (n_distinct <= _FEW_DISTINCT * sizes))
    ):
        return []
    distinct = values[np.unique(kinds, return_index=True)[1]]
    alike = [((np.unique(x, return_counts=True)[1] / len(x)) ** 2).sum() for x in distinct.T]
    if len(distinct) * np.prod(alike) > _BY_CHANCE:
        return None  # a few yes-or-no columns have only so many combinations
    sentence = (
        f"{clusters_in_words(found)} only "
        f"{text.count(int(n_distinct[found].sum()), 'distinct row')}, "
        "repeated many times."
    )
    return [Driver("repeats", sentence, "Count each only once", {"drop_rows": ("repeated",)})]
