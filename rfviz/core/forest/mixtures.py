"""Random mixtures of the principal components, on which a tree can cut at a slant.

This is rfviz's own.
"""

from dataclasses import dataclass, field, replace

import numpy as np

from rfviz.core.compiled import FloatTable, Longs, kernel
from rfviz.core.eigen import leading_of

N_COMPONENTS = 40
N_MIXED = 10  # the leading components, which trees see mixed
MIXTURES_PER_TREE = 16
COMPONENT_ROWS = 2_000
FAINTEST = 1e-5  # of the first component's variance; below it there is only rounding
DIGITS = 4  # kept of a loading, so that no processor's rounding reaches the trees


def _nothing() -> np.ndarray:
    return np.zeros((0, 0), np.float32)


@dataclass(frozen=True, eq=False)
class Mixtures:
    """From columns to components to mixtures. Both are empty where trees see only the columns."""

    loadings: np.ndarray = field(default_factory=_nothing)  # see `principal_loadings`
    blends: np.ndarray = field(default_factory=_nothing)  # (leading components, n_mixtures)

    def mixed(self, table: np.ndarray, n_levels: np.ndarray) -> np.ndarray:
        """Return the (n_rows, n_mixtures) mixtures of rows on the grid."""
        leading = project(table, n_levels, self.loadings)[:, : len(self.blends)]
        # Transposed, since the trees read one mixture at a time.
        return project(self.blends.T, np.zeros(len(self.blends), int), leading.T).T

    def blended(self, n_sets: int, rng: np.random.Generator) -> "Mixtures":
        """Return a copy with fresh mixtures for so many sets of trees."""
        shape = min(N_MIXED, self.loadings.shape[1]), n_sets * MIXTURES_PER_TREE
        return replace(self, blends=rng.normal(size=shape).astype(np.float32))


def n_terms(n_levels: np.ndarray) -> int:
    return int(np.maximum(n_levels, 1).sum())


def principal_loadings(table: np.ndarray, n_levels: np.ndarray, weights: np.ndarray) -> np.ndarray:
    """Return (n_terms, n_components) loadings, with a term for each number and for each level.

    A column's variance is the square of its weight, however many levels it has.
    """
    table = table[:: -(-len(table) // COMPONENT_ROWS)]
    owner = np.repeat(np.arange(len(n_levels)), np.maximum(n_levels, 1))
    level = np.arange(len(owner)) - np.searchsorted(owner, owner)
    terms = np.where(n_levels[owner] > 0, table[:, owner] == level, table[:, owner]).astype(float)
    terms -= terms.mean(axis=0)
    spread = np.sqrt(np.bincount(owner, np.einsum("it,it->t", terms, terms)) / len(terms))
    scale = np.divide(weights, spread, out=np.zeros(len(spread)), where=spread > 0)[owner]
    terms *= scale
    wide = len(owner) > len(terms)  # the smaller square matrix has the same components
    inner = terms @ terms.T if wide else terms.T @ terms
    sizes, axes = leading_of(inner, min(N_COMPONENTS, len(inner)), "Finding the main trends")
    axes = axes[:, sizes > FAINTEST * sizes[0]]
    if wide:
        axes = terms.T @ axes
        axes /= np.linalg.norm(axes, axis=0)
    return (axes.round(DIGITS) * scale[:, None]).astype(np.float32)


def project(table: np.ndarray, n_levels: np.ndarray, loadings: np.ndarray) -> np.ndarray:
    """Return the (n_rows, n_components) scores. No row's digits depend on the other rows."""
    if not loadings.size:
        return np.zeros((len(table), loadings.shape[1]), np.float32)
    if len(loadings) != n_terms(n_levels) or table.shape[1] != len(n_levels):
        raise ValueError("The loadings are not those of these columns")
    return _projected(table, n_levels, loadings)


@kernel
def _projected(table: FloatTable, n_levels: Longs, loadings: FloatTable) -> np.ndarray:
    result = np.zeros((len(table), loadings.shape[1]), np.float32)
    for i in range(len(table)):
        first = 0
        for j in range(len(n_levels)):
            term = first
            amount = table[i, j]
            if n_levels[j]:
                term += max(0, min(int(amount), n_levels[j] - 1))
                amount = np.float32(1)
            for c in range(loadings.shape[1]):
                result[i, c] += amount * loadings[term, c]
            first += max(n_levels[j], 1)
    return result
