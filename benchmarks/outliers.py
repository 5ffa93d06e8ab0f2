"""What a few wild rows or cells cost in adjusted Rand index, and how many are pointed out.

python -m benchmarks.outliers FOLDER [--tables NAME ...]
"""

import argparse
from collections.abc import Callable
from pathlib import Path

import numpy as np
import pandas as pd
from joblib import Parallel, delayed
from sklearn.metrics import adjusted_rand_score

from benchmarks.quality import of_every_row
from benchmarks.tables import in_wrong_units, labelled, with_wild_cells
from rfviz.analysis import stages

FAULTS: dict[str, Callable[[pd.DataFrame, int], pd.DataFrame]] = {
    "none": lambda frame, _seed: frame,
    "1 row × 1,000": lambda frame, seed: in_wrong_units(frame, 1, 1_000, seed),
    "5 rows × 1,000": lambda frame, seed: in_wrong_units(frame, 5, 1_000, seed),
    "5 rows × 10": lambda frame, seed: in_wrong_units(frame, 5, 10, seed),
    "5 rows ÷ 1,000": lambda frame, seed: in_wrong_units(frame, 5, 0.001, seed),
    "a cell × 1,000 in 1% of the rows": with_wild_cells,
}
FEWEST_NUMBERS = 3


def has_numbers(frame: pd.DataFrame) -> bool:
    return (frame.select_dtypes("number").nunique() > 2).sum() >= FEWEST_NUMBERS


def scores(frame: pd.DataFrame, truth: np.ndarray, fault: str, seed: int) -> dict[str, float]:
    """Return the index among the rows that were not changed, and the share of the others found."""
    faulty = FAULTS[fault](frame, seed)
    changed = (faulty.ne(frame) & frame.notna()).any(axis=1).to_numpy()
    analysis = of_every_row(faulty, int(truth.max() + 1), seed)
    labels = analysis.get(stages.parts).labels
    found = np.isin(np.arange(len(frame)), list(analysis.get(stages.outliers)))
    return {
        "ARI": adjusted_rand_score(truth[~changed], labels[~changed]),
        "pointed out": found[changed].mean() if changed.any() else np.nan,
        "others pointed out": found[~changed].sum(),
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path, help="CSV files with a column named label")
    parser.add_argument("--tables", nargs="+")
    parser.add_argument("--seeds", type=int, default=2)
    parsed = parser.parse_args()
    cases = {
        (name, fault, seed): (frame, truth, fault, seed)
        for name, frame, truth in labelled(parsed.folder)
        if name in (parsed.tables or [name]) and has_numbers(frame)
        for fault in FAULTS
        for seed in range(parsed.seeds)
    }
    found = Parallel(-1)(delayed(scores)(*case) for case in cases.values())
    results = pd.DataFrame(found, pd.MultiIndex.from_tuples(cases))
    by_table = results["ARI"].groupby(level=[0, 1]).mean().unstack()[list(FAULTS)]
    means = results.groupby(level=1, sort=False).mean()
    print(by_table.round(2).to_string(), means.round(3).to_string(), sep="\n\n")


if __name__ == "__main__":
    main()
