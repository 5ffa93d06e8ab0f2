"""Random numbers for kernels, by SplitMix64 (Steele, Lea and Flood 2014).

Any position of a seed's stream can be read, so there is no state.
"""

import numpy as np

from rfviz.core.compiled import helper


def seeds_from(rng: np.random.Generator, count: int) -> np.ndarray:
    return rng.integers(2**63, size=count)


@helper
def seed_at(seed: int, position: int) -> int:
    """Return 63 random bits, from a position in the seed's stream."""
    bits = np.uint64(seed) + np.uint64(position + 1) * np.uint64(0x9E3779B97F4A7C15)
    bits = (bits ^ (bits >> np.uint64(30))) * np.uint64(0xBF58476D1CE4E5B9)
    bits = (bits ^ (bits >> np.uint64(27))) * np.uint64(0x94D049BB133111EB)
    return np.int64((bits ^ (bits >> np.uint64(31))) >> np.uint64(1))  # type: ignore[return-value]


@helper
def fraction(seed: int, position: int) -> float:
    """Return a uniform number from 0 up to 1."""
    return (seed_at(seed, position) >> 10) * 2.0**-53


@helper
def below(seed: int, position: int, stop: int) -> int:
    """Return a whole number from 0 up to `stop`, which is under 2³¹."""
    return (seed_at(seed, position) >> 31) * stop >> 32


@helper
def shuffle(seed: int, order: np.ndarray) -> None:
    """Fill `order` with its own positions, in random order."""
    for i in range(len(order)):
        order[i] = i
        swap(order, i, below(seed, i, i + 1))


@helper
def swap(items: np.ndarray, first: int, second: int) -> None:
    i, j = np.uint64(first), np.uint64(second)  # numba tests a signed index for wrapping round
    items[i], items[j] = items[j], items[i]
