"""Clusters of rows that are odd in one way: missing values, one answer throughout, or copies."""

from itertools import compress

import numpy as np

from rfviz.assess.drivers.inputs import FEWEST_ROWS, ConfounderInputs, Driver
from rfviz.core.statistics import eta_squared
from rfviz.table.suspect_rows import INCOMPLETE

_MARKING = 0.6  # more of a cluster's rows lack a column than of the others
_MOSTLY = 0.6
_FEW_DISTINCT = 0.2  # of a cluster's rows
_BY_CHANCE = 1e-3  # twins that a row would have, if the columns were unrelated


def missing(inputs: ConfounderInputs) -> list[Driver] | None:
    """Find a cluster that its missing values mark out about as well as any observed column."""
    if not inputs.features.missing.any():
        return None
    lacking = inputs.features.missing.astype(float)
    counts = inputs.members.T @ lacking
    inside = counts / np.maximum(inputs.sizes, 1)[:, None]
    outside = (counts.sum(axis=0) - counts) / np.maximum(len(lacking) - inputs.sizes, 1)[:, None]
    terms, owners = inputs.terms
    drop = {"drop_rows": ("incomplete",)}
    for i in np.flatnonzero(inputs.sizes >= FEWEST_ROWS / 2).tolist():
        marking = inside[i] - outside[i] >= _MARKING
        if marking.any():
            j = int((inside[i] - outside[i]).argmax())
            by_missing = eta_squared(lacking[:, [j]], inputs.members[:, i])[0]
            by_values = eta_squared(terms[:, ~marking[owners]], inputs.members[:, i]).max(initial=0)
            if by_missing >= by_values - 0.1:
                names = inputs.features.names
                without = marking.mean() <= 0.5 and inputs.without(list(compress(names, marking)))
                shares = (inside[i, j], outside[i, j])
                return [Driver("missing", without or drop, (names[j],), (i,), shares)]
        elif inside[i].mean() > max(INCOMPLETE, 3 * outside[i].mean()):
            return [Driver("missing", drop, (), (i,), (inside[i].mean(), outside[i].mean()))]
    return []


def answering(inputs: ConfounderInputs) -> list[Driver] | None:
    """Find clusters of straight-liners, who gave the same answer throughout."""
    if inputs.same_answer is None:
        return None
    shares = inputs.same_answer @ inputs.members.astype(float) / np.maximum(inputs.sizes, 1)
    found = np.flatnonzero((shares >= _MOSTLY) & (inputs.sizes >= FEWEST_ROWS / 2)).tolist()
    return [Driver("answering", {"drop_rows": ("same_answer",)}, (), tuple(found))] if found else []


def repeated(inputs: ConfounderInputs) -> list[Driver] | None:
    """Find clusters that are a few rows, repeated many times."""
    values = np.nan_to_num(inputs.features.values, nan=np.inf)
    if not values.size:
        return None
    # Samples in which nothing was detected are alike for a good reason.
    columns = zip(inputs.features.encodings, values.T, strict=True)
    free = np.mean([np.isin(x, encoding.stand_ins) for encoding, x in columns], axis=0) < 0.5
    if inputs.same_answer is not None:
        free &= ~inputs.same_answer
    rows = np.ascontiguousarray(values + 0.0).view(f"V{8 * values.shape[1]}").ravel()
    kinds = np.where(free, np.unique(rows, return_inverse=True)[1], -1 - np.arange(len(rows)))
    n_distinct = np.array([len(np.unique(kinds[members])) for members in inputs.members.T])
    is_few = (inputs.sizes >= FEWEST_ROWS) & (n_distinct <= _FEW_DISTINCT * inputs.sizes)
    if not (found := tuple(np.flatnonzero(is_few).tolist())):
        return []
    distinct = values[np.unique(kinds, return_index=True)[1]]
    alike = [((np.unique(x, return_counts=True)[1] / len(x)) ** 2).sum() for x in distinct.T]
    if len(distinct) * np.prod(alike) > _BY_CHANCE:
        return None  # a few yes-or-no columns have only so many combinations
    count = int(n_distinct[is_few].sum())
    return [Driver("repeats", {"drop_rows": ("repeated",)}, clusters=found, count=count)]
