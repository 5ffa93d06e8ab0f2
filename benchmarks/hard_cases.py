"""Simulated tables on which a verdict, a number of clusters or a confidence easily goes wrong."""

from collections.abc import Callable

import numpy as np
import pandas as pd

from benchmarks.tables import planted

Case = tuple[pd.DataFrame, np.ndarray]


def _labels(sizes: list[int], rng: np.random.Generator) -> np.ndarray:
    return rng.permutation(np.repeat(np.arange(len(sizes)), sizes))


def _table(values: np.ndarray) -> pd.DataFrame:
    return pd.DataFrame(values.round(4)).add_prefix("v")


def _shifted(values: np.ndarray, truth: np.ndarray, rng: np.random.Generator) -> Case:
    """Move the second group 6 standard deviations away, in any direction."""
    direction = rng.normal(size=values.shape[1])
    return _table(values + 6 * np.outer(truth, direction / np.linalg.norm(direction))), truth


def along_a_trend(seed: int) -> Case:
    """Simulate two groups 4 apart on a trait that 20 columns measure."""
    rng = np.random.default_rng([2, seed])
    size = (100, 150, 250, 500, 1_500)[seed % 5]
    truth = _labels([size, size], rng)
    trait = rng.normal(size=len(truth)) + 4 * truth
    return _table(trait[:, None] + rng.normal(size=(len(truth), 20))), truth


def rare_group(seed: int) -> Case:
    rng = np.random.default_rng([3, seed])
    n_rows = (1_500, 3_000, 6_000, 20_000, 100_000)[seed % 5]
    n_rare = (30, 30, 30, 200, 500)[seed % 5]
    truth = _labels([n_rows - n_rare, n_rare], rng)
    return _shifted(rng.normal(size=(n_rows, rng.choice([4, 8, 20]))), truth, rng)


def correlated_background(seed: int) -> Case:
    rng = np.random.default_rng([4, seed])
    size = (20, 30, 50, 100, 300)[seed % 5]
    truth = _labels([9 * size, size], rng)
    shared, own = (rng.normal(size=(len(truth), n)) for n in (1, rng.choice([6, 10, 20])))
    return _shifted((shared + own) / np.sqrt(2), truth, rng)


def many_groups(seed: int) -> Case:
    rng = np.random.default_rng([5, seed])
    size = (30, 40, 50, 100, 200)[seed % 5]
    return planted([size] * int(rng.integers(12, 21)), rng.choice([6, 10, 20]), seed, apart=6)


def beside_copies(seed: int) -> Case:
    """Simulate three groups in three columns, beside 5 to 30 near-copies of one trait."""
    rng = np.random.default_rng([6, seed])
    size = (100, 150, 200, 300, 1_000)[seed % 5]
    groups, truth = planted([size] * 3, 3, seed, apart=6)
    trait, errors = (rng.normal(size=(len(truth), n)) for n in (1, rng.integers(5, 31)))
    return _table(np.hstack([groups, trait + rng.uniform(0.1, 0.45) * errors])), truth


def two_camps(seed: int) -> Case:
    """Simulate two camps, 4 apart on an attitude that five-point scales measure."""
    rng = np.random.default_rng([8, seed])
    size = (100, 150, 250, 500, 1_000)[seed % 5]
    truth = _labels([size, size], rng)
    attitude = rng.normal(size=len(truth)) + 4 * truth - 2
    answers = attitude[:, None] + 1.5 * rng.normal(size=(len(truth), rng.choice([8, 12, 20])))
    return _table(np.digitize(answers, [-3, -1, 1, 3]) + 1.0), truth


def segments_on_scales(seed: int) -> Case:
    """Simulate five to seven segments that answer 20 five-point scales in ways of their own."""
    rng = np.random.default_rng([11, seed])
    truth = _labels([(40, 60, 100, 200, 400)[seed % 5]] * (5 + seed % 3), rng)
    answers = 1.2 * rng.normal(size=(truth.max() + 1, 20))[truth]
    answers += rng.normal(size=answers.shape)
    return _table(np.digitize(answers, [-1.5, -0.5, 0.5, 1.5]) + 1.0), truth


def faint_in_many(seed: int) -> Case:
    rng = np.random.default_rng([9, seed])
    truth = _labels([(30, 8, 12, 20, 50)[seed % 5]] * (3 + seed % 2), rng)
    centres = 0.5 * rng.normal(size=(truth.max() + 1, 600))
    return _table(centres[truth] + rng.normal(size=(len(truth), 600))), truth


def wide_beside_tight(seed: int) -> Case:
    """Simulate a tight background, and a quarter as many rows that are three times as spread."""
    rng = np.random.default_rng([10, seed])
    size = (30, 50, 100, 200, 400)[seed % 5]
    truth = _labels([4 * size, size], rng)
    values = rng.normal(size=(len(truth), 8)) * (1 + 2 * truth[:, None])
    return _table(values + 4 * truth[:, None]), truth


CASES: dict[str, Callable[[int], Case]] = {
    "two groups along a trend": along_a_trend,
    "a group of 0.5% to 2%": rare_group,
    "10% beside a correlated background": correlated_background,
    "12 to 20 groups": many_groups,
    "three groups beside near-copies": beside_copies,
    "two camps on rating scales": two_camps,
    "5 to 7 segments on rating scales": segments_on_scales,
    "faint in each of 600 columns": faint_in_many,
    "a wide group beside a tight one": wide_beside_tight,
}


def uninformed_rows(seed: int) -> tuple[pd.DataFrame, np.ndarray, np.ndarray]:
    """Return groups in four of ten columns, the truth, and the rows that lack those four."""
    rng = np.random.default_rng([7, seed])
    size = (100, 200, 500)[seed % 3]
    groups, truth = planted([size] * (2 + seed % 2), 4, seed, apart=6)
    lacking = rng.random(len(truth)) < 0.2
    groups[lacking] = np.nan
    return _table(np.hstack([groups, rng.normal(size=(len(truth), 6))])), truth, lacking
