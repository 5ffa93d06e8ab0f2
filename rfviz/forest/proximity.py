"""Proximity: the share of trees in which two rows reach the same leaf."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy import sparse

from rfviz import progress
from rfviz.settings import Dissimilarity

ROWS_PER_BLOCK = 250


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

    def indicator(self, leaves: np.ndarray) -> sparse.csr_array:
        """Z for any rows' `leaves`: a one for each leaf that the row reaches."""
        offsets = (np.cumsum(self._widths) - self._widths).astype(np.int32)
        columns = (np.minimum(leaves, self._widths - 1).astype(np.int32) + offsets).ravel()
        starts = np.arange(len(leaves) + 1, dtype=np.int32) * self.n_trees
        ones = np.ones(len(columns), dtype=np.float32)
        return sparse.csr_array((ones, columns, starts), shape=(len(leaves), self._widths.sum()))

    @cached_property
    def _z(self) -> sparse.csr_array:
        return self.indicator(self.leaves)

    def leaf_sums(self, vectors: np.ndarray) -> np.ndarray:
        """Zᵀ `vectors` / T. Any rows' indicator times this is their proximities times `vectors`."""
        return self._z.T @ (vectors / self.n_trees).astype(np.float32)

    def times(self, vectors: np.ndarray) -> np.ndarray:
        """Q `vectors`."""
        return self._z @ self.leaf_sums(vectors)

    def to_rows(self, leaves: np.ndarray, rows: np.ndarray) -> np.ndarray:
        """The dense proximity of any rows' `leaves` to our `rows`."""
        members = self.indicator(self.leaves[rows]).T.tocsr()
        result = np.empty((len(leaves), len(rows)), dtype=np.float32)
        starts = range(0, len(leaves), ROWS_PER_BLOCK)
        for start in progress.track("Comparing rows", starts, len(starts)):
            block = slice(start, start + ROWS_PER_BLOCK)
            result[block] = (self.indicator(leaves[block]) @ members).toarray() / self.n_trees
        return result

    def among(self, rows: np.ndarray) -> np.ndarray:
        return self.to_rows(self.leaves[rows], rows)

    def dense(self) -> np.ndarray:
        return self.among(np.arange(self.n_rows))

    @cached_property
    def _first_with_leaves(self) -> dict[int, int]:
        return {hash(self.leaves[i].tobytes()): i for i in reversed(range(self.n_rows))}

    def twins(self, leaves: np.ndarray) -> np.ndarray:
        """Per row of `leaves`, our first row with the same leaf in every tree, or -1."""
        return np.array([self._first_with_leaves.get(hash(row.tobytes()), -1) for row in leaves])

    @property
    def n_distinct(self) -> int:
        """How many rows the trees tell apart."""
        return len(self._first_with_leaves)


def dissimilarity(proximity: np.ndarray, kind: Dissimilarity) -> np.ndarray:
    """`sqrt(1 - q)`, which is Euclidean, or R's `1 - q`."""
    result = 1 - proximity
    return np.sqrt(result, out=result) if kind == "sqrt" else result
