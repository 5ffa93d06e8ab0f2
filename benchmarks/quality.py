"""Adjusted Rand index of each method against known groups, with the true number of clusters.

python -m benchmarks.quality FOLDER
"""

import argparse
from pathlib import Path

import numpy as np
import pandas as pd
from joblib import Parallel, delayed
from sklearn.metrics import adjusted_rand_score

from benchmarks.tables import labelled, noisy, planted, skewed
from rfviz.checks.rivals import gower_pam, k_means
from rfviz.data.frames import from_frame
from rfviz.pipeline import Analysis, stages
from rfviz.settings import Settings

COPIES = {"plain": lambda frame: frame, "skewed": skewed, "noisy": noisy}
UNEVEN = ["zoo", "ecoli", "yeast"]
METHODS = ["refined", "published", "k-means", "Gower + PAM"]


def scores(
    frame: pd.DataFrame, truth: np.ndarray, seed: int, methods: list[str]
) -> dict[str, float]:
    """All methods see the same filled table, and every row counts."""
    k = int(truth.max() + 1)
    settings = Settings(n_clusters=k, seed=seed, keep_sparse_rows=True)
    analysis = Analysis(from_frame(frame), settings, n_jobs=1)
    filled, rng, result = analysis.get(stages.imputation).filled, np.random.default_rng(seed), {}
    for method in methods:
        if method in ("refined", "published"):
            labels = analysis.with_settings(method=method).get(stages.clustering).labels
        else:
            labels = (k_means if method == "k-means" else gower_pam)(filled, [k], rng)[k]
        result[method] = adjusted_rand_score(truth, labels)
    return result


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path, help="CSV files with a column named label")
    parser.add_argument("--seeds", type=int, default=3)
    parser.add_argument("--copies", nargs="*", choices=COPIES, default=list(COPIES))
    parser.add_argument("--methods", nargs="+", choices=METHODS, default=METHODS)
    parser.add_argument("--jobs", type=int, default=-1)
    parsed = parser.parse_args()

    cases = {
        (copy, name, seed): (COPIES[copy](frame), truth)
        for name, frame, truth in labelled(parsed.folder)
        for copy in parsed.copies
        for seed in range(parsed.seeds)
    }
    for shares in ((95, 5), (70, 25, 5)):
        for n_rows, n_columns in ((100, 4), (400, 2), (400, 10), (1_000, 20)):
            for seed in range(parsed.seeds):
                key = (f"simulated {':'.join(map(str, shares))}", f"{n_rows} × {n_columns}", seed)
                cases[key] = planted([n_rows * share // 100 for share in shares], n_columns, seed)
    tasks = (delayed(scores)(*case, key[2], parsed.methods) for key, case in cases.items())
    results = pd.DataFrame(
        Parallel(parsed.jobs, verbose=1)(tasks), pd.MultiIndex.from_tuples(cases)
    )

    by_table = results.groupby(level=[0, 1], sort=False).mean()
    print(by_table.round(3).to_string(), end="\n\n")
    summary = by_table.groupby(level=0, sort=False).mean()
    if uneven := [("plain", name) for name in UNEVEN if ("plain", name) in by_table.index]:
        summary.loc[", ".join(name for _, name in uneven)] = by_table.loc[uneven].mean()
    print(summary.round(3).to_string())


if __name__ == "__main__":
    main()
