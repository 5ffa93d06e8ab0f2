"""Proximity: the share of trees in which two rows reach the same leaf."""

import hashlib
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy import sparse

from rfviz import progress
from rfviz.parallel import in_parallel
from rfviz.settings import Dissimilarity

ROWS_PER_BLOCK, ROWS_PER_STRIP = 50, 800
TREES_PER_BLOCK, LEAST_BLOCK = 16, 40_000  # the second in rows × trees
N_GROUPS = 8
THREADS_FROM = 40_000_000  # multiplications; fewer are done before a thread starts


@dataclass(frozen=True, eq=False)
class Proximity:
    """Q = Z Zᵀ / T, held as the leaves so that N × N is built only when asked for."""

    leaves: np.ndarray  # (n_rows, n_trees) the node in which each row ends

    @property
    def n_rows(self) -> int:
        return self.leaves.shape[0]

    @property
    def n_trees(self) -> int:
        return self.leaves.shape[1]

    @cached_property
    def _widths(self) -> np.ndarray:
        """Columns of Z per tree. The last is spare, for new rows in a leaf beyond all of ours."""
        return self.leaves.max(axis=0).astype(np.int32) + 2

    def _indicator(self, leaves: np.ndarray, trees: slice = slice(None)) -> sparse.csr_array:
        """Z for any rows' `leaves`: a one for each leaf that the row reaches."""
        widths = self._widths[trees]
        offsets = (np.cumsum(widths) - widths).astype(np.int32)
        columns = np.minimum(leaves[:, trees], widths - 1) + offsets
        starts = np.arange(len(leaves) + 1, dtype=np.int32) * len(widths)
        ones = np.ones(columns.size, dtype=np.float32)
        return sparse.csr_array((ones, columns.ravel(), starts), shape=(len(leaves), widths.sum()))

    @cached_property
    def _blocks(self) -> list[tuple[slice, sparse.csr_array]]:
        """Z in strips of a few trees, whose leaves fit the processor's cache."""
        size = max(TREES_PER_BLOCK, LEAST_BLOCK // self.n_rows)
        strips = [slice(i, i + size) for i in range(0, self.n_trees, size)]
        return [(trees, self._indicator(self.leaves, trees)) for trees in strips]

    def _mean(self, term: Callable[[int], np.ndarray], work: int) -> np.ndarray:
        """Over the trees. Always summed in the same groups, so that threads change no digit."""
        groups = np.array_split(np.arange(len(self._blocks)), min(N_GROUPS, len(self._blocks)))
        per_task = 1 if work * self.n_trees > THREADS_FROM else N_GROUPS
        sums = in_parallel(lambda group: sum(map(term, group)), groups, per_task, here=True)
        return np.array(list(sums)).sum(axis=0) / self.n_trees

    def times(self, vectors: np.ndarray) -> np.ndarray:
        """Q `vectors`."""
        vectors, blocks = np.ascontiguousarray(vectors, dtype=np.float32), self._blocks
        return self._mean(lambda i: blocks[i][1] @ (blocks[i][1].T @ vectors), vectors.size)

    def from_others(self, vectors: np.ndarray) -> Callable[[np.ndarray], np.ndarray]:
        """A function from any rows' leaves to their proximities to our rows, times `vectors`."""
        vectors = np.ascontiguousarray(vectors, dtype=np.float32)
        if vectors.shape[1] > self.n_rows:  # then the matrix is smaller than the leaves' sums
            everyone = np.arange(self.n_rows)
            return lambda leaves: row_by_row(self.to_rows(leaves, everyone), vectors)
        sums = [(trees, z.T @ vectors) for trees, z in self._blocks]
        return lambda leaves: self._mean(
            lambda i: self._indicator(leaves, sums[i][0]) @ sums[i][1],
            len(leaves) * vectors.shape[1],
        )

    def to_rows(self, leaves: np.ndarray, rows: np.ndarray) -> np.ndarray:
        """The dense proximity of any rows' `leaves` to our `rows`."""
        members = self._indicator(self.leaves[rows]).T.tocsr()
        result = np.empty((len(leaves), len(rows)), dtype=np.float32)

        def fill(start: int) -> None:
            block = slice(start, start + ROWS_PER_BLOCK)
            result[block] = (self._indicator(leaves[block]) @ members).toarray() / self.n_trees

        starts = range(0, len(leaves), ROWS_PER_BLOCK)
        for _ in progress.track(
            "Comparing rows", in_parallel(fill, starts, 8, here=True), len(starts)
        ):
            pass
        return result

    def among(self, rows: np.ndarray) -> np.ndarray:
        """Strip by strip, mirroring each, so that most pairs are counted only once."""
        result = np.empty((len(rows), len(rows)), dtype=np.float32)

        def fill(start: int) -> None:
            own = slice(start, start + ROWS_PER_STRIP)
            strip = self.to_rows(self.leaves[rows[own]], rows[start:])
            result[own, start:], result[start:, own] = strip, strip.T

        progress.each("Comparing rows", fill, range(0, len(rows), ROWS_PER_STRIP))
        return result

    def dense(self) -> np.ndarray:
        return self.among(np.arange(self.n_rows))

    @cached_property
    def _first_with_leaves(self) -> dict[bytes, int]:
        return {_digest(self.leaves[i]): i for i in reversed(range(self.n_rows))}

    def twins(self, leaves: np.ndarray) -> np.ndarray:
        """Per row of `leaves`, our first row with the same leaf in every tree, or -1."""
        return np.array([self._first_with_leaves.get(_digest(row), -1) for row in leaves])

    @property
    def n_distinct(self) -> int:
        """How many rows the trees tell apart."""
        return len(self._first_with_leaves)


def row_by_row(rows: np.ndarray, matrix: np.ndarray) -> np.ndarray:
    """`rows @ matrix`, summed in order. BLAS rounds a row by its place and by the processor."""
    return sparse.csr_array(rows) @ matrix


def _digest(leaves: np.ndarray) -> bytes:
    return hashlib.sha256(leaves.tobytes()).digest()


def dissimilarity(proximity: np.ndarray, kind: Dissimilarity) -> np.ndarray:
    """`sqrt(1 - q)`, which is Euclidean, or R's `1 - q`."""
    result = 1 - proximity
    return np.sqrt(result, out=result) if kind == "sqrt" else result
