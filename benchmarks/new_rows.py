"""Fit on 70% of each labelled table, assign the rest, and plant far-off values in it.

python -m benchmarks.new_rows FOLDER
"""

import argparse
from pathlib import Path

import numpy as np
import pandas as pd
from joblib import Parallel, delayed
from sklearn.metrics import adjusted_rand_score

from benchmarks.tables import labelled
from rfviz import RFClustering

FAR = 10  # times a column's range, beyond its highest value


def measure(frame: pd.DataFrame, truth: np.ndarray, seed: int) -> dict[str, float]:
    rng = np.random.default_rng(seed)
    fitted = rng.permutation(len(frame)) < 0.7 * len(frame)
    model = RFClustering(int(truth.max() + 1), random_state=seed, n_jobs=1).fit(frame[fitted])
    held_out = frame[~fitted].reset_index(drop=True)
    assigned = model.assign(held_out)
    result = {
        "fitted ARI": adjusted_rand_score(truth[fitted], model.labels_),
        "assigned ARI": adjusted_rand_score(truth[~fitted], assigned["label"]),
        "ordinary flagged": (assigned["unusual"][assigned["label"] >= 0] != "").mean(),
    }
    numbers = frame.select_dtypes("number")
    if len(names := numbers.columns[numbers.nunique() > 2]):
        far = numbers.max() + FAR * (numbers.max() - numbers.min())
        altered = held_out[assigned["label"] >= 0].astype(dict.fromkeys(names, float))
        targets = rng.choice(names, len(altered))
        for name in names:
            altered.loc[targets == name, name] = far[name]
        flags = model.assign(altered)["unusual"]
        named = [f"{name} is " in flag for name, flag in zip(targets, flags, strict=True)]
        result["far value named"] = np.mean(named)
    return result


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path, help="CSV files with a column named label")
    parser.add_argument("--seeds", type=int, default=3)
    parsed = parser.parse_args()
    cases = [(*table, seed) for table in labelled(parsed.folder) for seed in range(parsed.seeds)]
    results = Parallel(-1, verbose=1)(delayed(measure)(*case[1:]) for case in cases)
    by_table = pd.DataFrame(results, [case[0] for case in cases]).groupby(level=0).mean()
    by_table.loc["mean"] = by_table.mean()
    print(by_table.round(3).to_string())


if __name__ == "__main__":
    main()
