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
