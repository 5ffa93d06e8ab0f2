"""Seeded, simulated tables with and without groups."""

import numpy as np
import pandas as pd
from scipy.spatial.distance import pdist
from scipy.special import ndtr
from scipy.stats import zscore

WITHOUT_GROUPS = ("normal", "skewed", "likert", "binary", "nominal", "censored", "mixed", "missing")
TRAITS = ("bell", "flat", "floored")
WITH_GROUPS = (
    *("even", "uneven", "rare", "line", "column"),
    *("classes", "mixed", "skewed", "noisy", "missing"),
)


def without_groups(seed: int, trait: str = "bell") -> tuple[pd.DataFrame, str]:
    """Return one population and its right verdict. A third of the bells' columns are unrelated."""
    rng = np.random.default_rng([0, seed])
    cycle, position = divmod(seed, len(WITHOUT_GROUPS))
    kind = WITHOUT_GROUPS[position]
    independent = trait == "bell" and cycle % 3 == 0
    n_rows = rng.choice([50, 100, 300, 1_000, 3_000])
    n_columns = rng.choice([2, 4, 8, 15, 40])
    n_traits = 1 if kind == "nominal" else rng.integers(1, min(3, n_columns // 2) + 1)
    loadings = (0.6, 0.92) if trait == "bell" else (0.8, 0.98)  # the shape shows through less noise
    loading = np.zeros(n_columns) if independent else rng.uniform(*loadings, n_columns)
    traits = _shaped(rng.normal(size=(n_rows, n_traits)), trait)[:, np.arange(n_columns) % n_traits]
    latent = loading * traits + np.sqrt(1 - loading**2) * rng.normal(size=traits.shape)
    columns = [
        _recorded(z, rng.choice(WITHOUT_GROUPS[:6]) if kind == "mixed" else kind, rng)
        for z in latent.T
    ]
    return _table(columns, kind, rng), "none" if independent else "continuum"


def with_groups(seed: int) -> tuple[pd.DataFrame, np.ndarray]:
    """Simulate two to six groups of at least 10 rows, at least 7 standard deviations apart."""
    rng = np.random.default_rng([1, seed])
    kind = WITH_GROUPS[seed % len(WITH_GROUPS)]
    k = 2 if kind == "rare" else int(rng.integers(2, 7))
    shares = np.ones(k) if kind == "even" else rng.uniform(1, 2, k)
    if kind in ("uneven", "rare"):
        shares = np.geomspace(19 if kind == "rare" else 8, 1, k)
    shares /= shares.sum()
    sizes = np.ceil(shares * max(rng.choice([60, 150, 300, 1_000, 3_000]), 10 / shares.min()))
    truth = rng.permutation(np.repeat(np.arange(k), sizes.astype(int)))
    if kind == "classes":
        return _table(_classes(truth, rng.choice([8, 12, 20]), rng), kind, rng), truth
    n_columns = rng.choice([6, 10] if kind == "missing" else [2, 4, 8, 15, 30])
    if kind in ("line", "column"):
        direction = rng.normal(size=n_columns) if kind == "line" else np.eye(n_columns)[0]
        centres = np.outer(np.arange(k), direction)
    else:
        layouts = rng.normal(size=(20, k, n_columns))
        centres = min(layouts, key=lambda layout: pdist(layout).max() / pdist(layout).min())
    apart = max(rng.uniform(7, 10), 2 * np.sqrt(n_columns))
    values = centres[truth] * apart / pdist(centres).min()
    values += rng.normal(size=values.shape)
    if kind == "skewed":
        values = np.exp(1.2 * (values - values.mean(axis=0)) / values.std(axis=0))
    columns = list(values.T)
    if kind == "noisy":
        columns += list(rng.normal(size=(min(2 * n_columns, 10), len(truth))))
    if kind == "mixed":
        columns += [*_classes(truth, 3, rng), _letters(rng.integers(3, size=len(truth)))]
    return _table(columns, kind, rng), truth


def _shaped(z: np.ndarray, trait: str) -> np.ndarray:
    """Spread standard normal values evenly, or put the lowest third of them at one floor."""
    if trait == "bell":
        return z
    return zscore(ndtr(z) if trait == "flat" else np.maximum(z, -0.43))


def _recorded(z: np.ndarray, shape: str, rng: np.random.Generator) -> np.ndarray:
    """Return a standard normal trait as it would be recorded in a column of this shape."""
    if shape == "skewed":
        return np.exp(rng.uniform(1, 2) * z)
    if shape == "likert":
        return np.digitize(z, np.linspace(-1.3, 1.3, rng.choice([4, 6])) + rng.normal(0, 0.4))
    if shape == "binary":
        return (z > rng.uniform(-1, 1)).astype(int)
    if shape == "nominal":
        slopes = 2 * rng.permutation(np.linspace(-1, 1, rng.integers(3, 7)))
        utilities = np.outer(z, slopes) + rng.gumbel(size=(len(z), len(slopes)))
        return _letters(utilities.argmax(axis=1))
    if shape == "censored":
        limit = round(np.exp(rng.uniform(-0.8, 0.8)), 1)
        return np.where(np.exp(z) < limit, f"<{limit}", np.exp(z).round(4).astype(str))
    return z


def _classes(truth: np.ndarray, n_columns: int, rng: np.random.Generator) -> list[np.ndarray]:
    """Simulate categories that take their group's own level, except for 15% drawn at random."""
    columns = []
    for n_levels in rng.integers(3, 6, n_columns):
        own = (rng.permutation(truth.max() + 1) % n_levels)[truth]
        stray = rng.integers(n_levels, size=len(truth))
        columns.append(_letters(np.where(rng.random(len(truth)) < 0.15, stray, own)))
    return columns


def _letters(codes: np.ndarray) -> np.ndarray:
    return np.array(list("abcdefgh"))[codes]


def _table(columns: list[np.ndarray], kind: str, rng: np.random.Generator) -> pd.DataFrame:
    table = pd.DataFrame({f"v{j}": column for j, column in enumerate(columns)})
    if kind == "missing":
        return table.mask(rng.random(table.shape) < rng.uniform(0.1, 0.3))
    return table
