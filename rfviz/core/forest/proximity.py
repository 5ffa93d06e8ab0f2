"""Breiman's proximity: the share of trees in which two rows reach the same leaf.

It and the dissimilarity that follows from it are as in Shi and Horvath (2006).
"""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from rfviz.core import progress
from rfviz.core.compiled import (
    LANES,
    DoubleTable,
    FloatTable,
    Integers,
    LeafTable,
    Matrix,
    helper,
    kernel,
)
from rfviz.core.parallel import in_threads
from rfviz.core.params import Dissimilarity

N_GROUPS = 8  # of trees: always summed in the same groups, so that threads change no digit
VECTORS_AT_ONCE = 32  # more would push the leaves' sums out of the processor's cache
THREADS_FROM = 500_000  # rows × trees; fewer are done before a thread starts
ROWS_PER_STRIP = 128


@dataclass(frozen=True, eq=False)
class Proximity:
    """Q = Z Zᵀ / T, held as the leaves so that N × N is built only when asked for."""

    leaves: np.ndarray  # (n_rows, n_trees) the leaf in which each row ends

    @property
    def n_rows(self) -> int:
        return self.leaves.shape[0]

    @property
    def n_trees(self) -> int:
        return self.leaves.shape[1]

    @cached_property
    def _by_tree(self) -> np.ndarray:
        return np.ascontiguousarray(self.leaves.T)

    def times(self, vectors: np.ndarray, leaves: np.ndarray | None = None) -> np.ndarray:
        """Return Q times `vectors`. Given other rows' `leaves`, Q is their proximity to ours."""
        fitted = self._by_tree
        queried = fitted if leaves is None else np.ascontiguousarray(leaves.T)
        table = vectors.reshape(self.n_rows, -1)
        ends = np.linspace(0, self.n_trees, N_GROUPS + 1).astype(int)
        mapper = in_threads if queried.size + fitted.size > THREADS_FROM else map

        def product(first: int) -> np.ndarray:
            part = table[:, first : first + VECTORS_AT_ONCE]
            padded = np.zeros((len(part), -(-part.shape[1] // LANES) * LANES), np.float32)
            padded[:, : part.shape[1]] = part
            sums = mapper(
                lambda trees: _through_leaves(padded, fitted[trees], queried[trees]),
                map(slice, ends, ends[1:]),
            )
            return np.asarray(sum(sums))[:, : part.shape[1]] / np.float32(self.n_trees)

        result = np.hstack([product(j) for j in range(0, table.shape[1], VECTORS_AT_ONCE)])
        return result.reshape(queried.shape[1], *vectors.shape[1:])

    def between(self, groups: np.ndarray) -> np.ndarray:
        """Return the (n_groups, n_groups) sums of the proximities between groups of rows."""
        return _meetings(groups, groups.max() + 1, self._by_tree) / self.n_trees

    def to_rows(self, leaves: np.ndarray, rows: np.ndarray) -> np.ndarray:
        """Return the dense proximity of any rows' `leaves` to our `rows`."""
        fitted = np.ascontiguousarray(self.leaves[rows])
        result = np.empty((len(leaves), len(rows)), dtype=np.float32)

        def fill(start: int) -> None:
            stop = start + ROWS_PER_STRIP
            result[start:stop] = _shares_met(leaves[start:stop], fitted)

        progress.each("Comparing rows", fill, range(0, len(leaves), ROWS_PER_STRIP), in_threads)
        return result

    def among(self, rows: np.ndarray) -> np.ndarray:
        """Return the dense proximity among `rows`. Each strip is mirrored, to count pairs once."""
        leaves = np.ascontiguousarray(self.leaves[rows])
        result = np.empty((len(rows), len(rows)), dtype=np.float32)

        def fill(start: int) -> None:
            stop = start + ROWS_PER_STRIP
            strip = _shares_met(leaves[start:stop], leaves[start:])
            result[start:stop, start:] = strip
            result[start:, start:stop] = strip.T

        progress.each("Comparing rows", fill, range(0, len(rows), ROWS_PER_STRIP), in_threads)
        return result

    def dense(self) -> np.ndarray:
        return self.among(np.arange(self.n_rows))

    @cached_property
    def _first_with_leaves(self) -> dict[int, int]:
        distinct, first = np.unique(digests(self.leaves), return_index=True)
        return dict(zip(distinct.tolist(), first.tolist(), strict=True))

    def twins(self, leaves: np.ndarray) -> np.ndarray:
        """Return, per row of `leaves`, our first row with the same leaf in every tree, or -1."""
        return np.array([self._first_with_leaves.get(key, -1) for key in digests(leaves).tolist()])

    @property
    def n_distinct(self) -> int:
        """The number of rows that the trees tell apart."""
        return len(self._first_with_leaves)


@helper
def _count_leaves(reached: np.ndarray) -> int:
    last = np.uint16(0)
    for i in range(len(reached)):
        last = max(last, reached[i])
    return int(last) + 1


@kernel
def _through_leaves(vectors: FloatTable, fitted: LeafTable, queried: LeafTable) -> np.ndarray:
    """In each tree, sum the fitted rows' vectors by leaf, and give each row its leaf's sum."""
    width = vectors.shape[1]
    result = np.zeros((queried.shape[1], width), np.float32)
    for t in range(len(fitted)):
        spare = _count_leaves(fitted[t])  # stands for the later leaves, which no fitted row reaches
        sums = np.zeros((spare + 1, width), np.float32)
        for i in range(fitted.shape[1]):
            leaf = fitted[t, i]
            for v in range(width):
                sums[leaf, v] += vectors[i, v]
        for i in range(queried.shape[1]):
            reached = min(np.uint32(queried[t, i]), np.uint32(spare))
            for v in range(width):
                result[i, v] += sums[reached, v]
    return result


@kernel
def _meetings(groups: Integers, n_groups: int, leaves: LeafTable) -> np.ndarray:
    """Count the pairs that share a leaf, by group. Most leaves hold few groups, so it is quick."""
    result = np.zeros((n_groups, n_groups), np.int64)
    for t in range(len(leaves)):
        counts = np.zeros((_count_leaves(leaves[t]), n_groups), np.int32)
        for i in range(len(groups)):
            counts[leaves[t, i], np.uint32(groups[i])] += 1
        for leaf in range(len(counts)):
            for g in range(n_groups):
                for h in range(n_groups if counts[leaf, g] else 0):
                    result[g, h] += counts[leaf, g] * counts[leaf, h]
    return result


@kernel
def _shares_met(few: LeafTable, many: LeafTable) -> np.ndarray:
    """Return the proximities between two (n_rows, n_trees) tables. The `few` stay in the cache."""
    result = np.empty((len(few), len(many)), np.float32)
    for j in range(len(many)):
        for i in range(len(few)):
            n_met = np.int32(0)
            for t in range(few.shape[1]):
                n_met = np.int32(n_met + (few[i, t] == many[j, t]))
            result[i, j] = n_met / few.shape[1]
    return result


def digests(rows: np.ndarray) -> np.ndarray:
    """Hash each row of unsigned numbers to 64 bits. Two that differ match at odds under 10⁻⁹."""
    factors = np.random.default_rng(0).integers(2**64, size=rows.shape[1], dtype=np.uint64)
    return np.einsum("it,t->i", rows, factors)


@kernel
def row_by_row(rows: Matrix, matrix: DoubleTable) -> np.ndarray:
    """Return `rows @ matrix`, summed in order. BLAS rounds a row by its place and processor."""
    if rows.shape[1] != len(matrix):
        raise ValueError("The matrix does not fit the rows")
    result = np.zeros((len(rows), matrix.shape[1]))
    for i in range(len(rows)):
        for j in range(len(matrix)):
            for c in range(matrix.shape[1]):
                result[i, c] += rows[i, j] * matrix[j, c]
    return result


def dissimilarity(proximity: np.ndarray, kind: Dissimilarity) -> np.ndarray:
    """Return `sqrt(1 - q)`, which is Euclidean, or R's `1 - q`."""
    result = 1 - proximity
    return np.sqrt(result, out=result) if kind == "sqrt" else result
