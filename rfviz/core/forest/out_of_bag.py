"""The out-of-bag error (Breiman 2001): each row is judged by the trees that did not draw it."""

import numpy as np

from rfviz.core.compiled import ByteTable, Integers, IntegerTable, LeafTable, Longs, kernel
from rfviz.core.forest.task import FittedTrees

FULL_CREDIT = 720_720  # a whole number, so that sums are exact; ties of up to 16 divide it


def tally(
    votes: np.ndarray, classes: np.ndarray, fitted: FittedTrees, leaves: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """Return the (n_classes, n_rows) `votes` with those of more trees, and the error after each.

    The error is the share of the rows with votes that they get wrong, with ties split.
    """
    return _tally(votes, classes, fitted.outputs, fitted.trees.leaf_starts, leaves, fitted.draws)


@kernel
def _tally(
    earlier: IntegerTable,
    classes: Integers,
    outputs: Integers,
    leaf_starts: Longs,
    leaves: LeafTable,
    draws: ByteTable,
) -> tuple[np.ndarray, np.ndarray]:
    n_rows = len(classes)
    votes = earlier.copy()
    errors = np.empty(len(leaves))
    chosen = np.empty(n_rows, np.int32)
    most = np.zeros(n_rows, np.int32)  # the votes of a row's leading class
    n_tied = np.zeros(n_rows, np.int32)  # the classes that have so many
    right = np.zeros(n_rows, np.int32)  # whether its true class is among them
    for t in range(len(leaves)):
        by_leaf = outputs[leaf_starts[t] :]
        for i in range(n_rows):
            chosen[i] = by_leaf[leaves[t, i]]
        for c in range(len(votes)):
            for i in range(n_rows):
                votes[c, i] += (chosen[i] == c) & (draws[t, i] == 0)
                most[i] = max(most[i], votes[c, i])
        for c in range(len(votes)):
            for i in range(n_rows):
                n_tied[i] += votes[c, i] == most[i]
                right[i] += (votes[c, i] == most[i]) & (classes[i] == c)
        n_judged = credit = 0
        for i in range(n_rows):
            n_judged += most[i] > 0
            share = np.int32(np.float32(FULL_CREDIT) / np.float32(n_tied[i]))
            credit += share * right[i] * (most[i] > 0)
            right[i] = n_tied[i] = 0
        errors[t] = 1 - credit / (FULL_CREDIT * n_judged)
    return votes, errors
