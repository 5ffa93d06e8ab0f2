"""Labelled tables, and harder copies of them."""

from collections.abc import Iterator
from pathlib import Path

import numpy as np
import pandas as pd
from scipy.spatial.distance import pdist


def labelled(folder: Path) -> Iterator[tuple[str, pd.DataFrame, np.ndarray]]:
    """Yield each CSV's name, its table without the column `label`, and that column as codes."""
    for path in sorted(folder.glob("*.csv")):
        frame = pd.read_csv(path)
        yield path.stem, frame.drop(columns="label"), pd.factorize(frame["label"])[0]


def skewed(frame: pd.DataFrame) -> pd.DataFrame:
    numbers = frame.select_dtypes("number")
    scores = (numbers - numbers.mean()) / numbers.std().replace(0, 1)
    return frame.assign(**np.exp(1.5 * scores.clip(-8, 8)))


def noisy(frame: pd.DataFrame) -> pd.DataFrame:
    noise = pd.DataFrame(np.random.default_rng(0).normal(size=frame.shape))
    return pd.concat([frame, noise.add_prefix("noise ")], axis=1)


def planted(
    sizes: list[int], n_columns: int, seed: int, missing: float = 0.0, apart: float = 8
) -> tuple[pd.DataFrame, np.ndarray]:
    """Simulate normal groups whose nearest centres are `apart` standard deviations apart."""
    rng = np.random.default_rng(seed)
    centres = rng.normal(size=(len(sizes), n_columns))
    centres *= apart / pdist(centres).min()
    truth = rng.permutation(np.repeat(np.arange(len(sizes)), sizes))
    values = (centres[truth] + rng.normal(size=(len(truth), n_columns))).round(3)
    values[rng.random(values.shape) < missing] = np.nan
    return pd.DataFrame(values).add_prefix("v"), truth


def in_wrong_units(frame: pd.DataFrame, n_rows: int, factor: float, seed: int) -> pd.DataFrame:
    """Multiply all the numbers of so many rows."""
    rows = np.random.default_rng(seed).choice(len(frame), n_rows, replace=False)
    factors = np.where(np.isin(np.arange(len(frame)), rows), factor, 1)
    return frame.assign(**frame.select_dtypes("number").mul(factors, axis=0))


def with_wild_cells(frame: pd.DataFrame, seed: int) -> pd.DataFrame:
    """Multiply one number by 1,000 in 1% of the rows."""
    rng = np.random.default_rng(seed)
    numbers = frame.select_dtypes("number")
    rows = rng.choice(len(frame), -(-len(frame) // 100), replace=False)
    factors = np.ones(numbers.shape)
    factors[rows, rng.integers(numbers.shape[1], size=len(rows))] = 1_000
    return frame.assign(**numbers * factors)
