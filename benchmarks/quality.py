"""Adjusted Rand index of each method against known groups, with the true number of clusters.

python -m benchmarks.quality FOLDER
"""

import argparse
from itertools import combinations
from pathlib import Path

import numpy as np
import pandas as pd
from joblib import Parallel, delayed
from scipy.spatial import KDTree
from sklearn.metrics import adjusted_rand_score

from benchmarks.classical import gower_pam, k_means
from benchmarks.tables import labelled, noisy, planted, skewed
from rfviz.analysis import stages
from rfviz.analysis.pipeline import Analysis
from rfviz.analysis.settings import Settings
from rfviz.present.wording.number_of_clusters import rival
from rfviz.table.frames import from_frame

COPIES = {"plain": lambda frame: frame, "skewed": skewed, "noisy": noisy}
UNEVEN = ["zoo", "ecoli", "yeast"]
METHODS = ["refined", "published", "k-means", "Gower + PAM"]


def of_every_row(frame: pd.DataFrame, k: int, seed: int) -> Analysis:
    settings = Settings(n_clusters=k, seed=seed, keep_sparse_rows=True, field="general")
    return Analysis(from_frame(frame), settings, n_jobs=1)


def scores(
    frame: pd.DataFrame, truth: np.ndarray, seed: int, methods: list[str]
) -> dict[str, float]:
    """Return each method's adjusted Rand index. All see the same filled table."""
    k = int(truth.max() + 1)
    analysis = of_every_row(frame, k, seed)
    filled = analysis.get(stages.imputation).filled
    rng = np.random.default_rng(seed)
    result = {}
    for method in methods:
        if method in ("refined", "published"):
            labels = analysis.with_settings(method=method).get(stages.clustering).labels
        else:
            labels = (k_means if method == "k-means" else gower_pam)(filled, [k], rng)[k]
        result[method] = adjusted_rand_score(truth, labels)
    return result


def among_own(coordinates: np.ndarray, labels: np.ndarray, *, by_row: bool = False) -> float:
    """Return the share of a dot's ten nearest on the flat map that are in its cluster."""
    nearest = KDTree(coordinates[:, :2]).query(coordinates[:, :2], 11)[1][:, 1:]
    shares = (labels[nearest] == labels[:, None]).mean(axis=1)
    return float(np.mean(shares if by_row else np.bincount(labels, shares) / np.bincount(labels)))


def steadiness(frame: pd.DataFrame, truth: np.ndarray, n_seeds: int) -> dict[str, float]:
    """Return how well two seeds agree at the true k, and how well each map shows five clusters."""
    labels = []
    said = []
    for seed in range(n_seeds):
        analysis = of_every_row(frame, int(truth.max() + 1), seed)
        labels.append(analysis.get(stages.parts).labels)
        said.append(bool(rival(analysis.get(stages.parts))))
    agreements = [adjusted_rand_score(*pair) for pair in combinations(labels, 2)]
    result = {"two seeds": float(np.mean(agreements))}
    steady = "from 0.92" if result["two seeds"] >= 0.92 else "under 0.92"
    result[f"another cut is offered, {steady}"] = float(np.mean(said))
    five = analysis.get(stages.partitions)[5].labels
    for name, stage in (("map", stages.main_map), ("classical", stages.mds)):
        points = analysis.get(stage).coordinates
        result[f"{name}, by cluster"] = among_own(points, five)
        result[f"{name}, by row"] = among_own(points, five, by_row=True)
    return result


def shortlist(frame: pd.DataFrame, truth: np.ndarray, n_seeds: int) -> dict[str, float]:
    """Return the adjusted Rand index at the true k, the suggested one, and the best one offered."""
    found = []
    for seed in range(n_seeds):
        analysis = of_every_row(frame, int(truth.max() + 1), seed)
        ks = analysis.get(stages.suggestion).shortlist
        cuts = (analysis.with_settings(n_clusters=k) for k in (analysis.settings.n_clusters, *ks))
        true, *offered = (adjusted_rand_score(truth, cut.get(stages.parts).labels) for cut in cuts)
        found.append({"true k": true, "suggested": offered[0], "best offered": max(offered)})
    return pd.DataFrame(found).mean().to_dict()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path, help="CSV files with a column named label")
    parser.add_argument("--seeds", type=int, default=3)
    parser.add_argument("--copies", nargs="*", choices=COPIES, default=list(COPIES))
    parser.add_argument("--methods", nargs="+", choices=METHODS, default=METHODS)
    parser.add_argument("--jobs", type=int, default=-1)
    parser.add_argument("--steadiness", action="store_true", help="of seeds and maps, instead")
    parser.add_argument("--shortlist", action="store_true", help="of numbers of clusters, instead")
    parsed = parser.parse_args()
    if parsed.steadiness or parsed.shortlist:
        measure = steadiness if parsed.steadiness else shortlist
        tables = {name: (frame, truth) for name, frame, truth in labelled(parsed.folder)}
        runs = (delayed(measure)(*table, parsed.seeds) for table in tables.values())
        found = pd.DataFrame(Parallel(parsed.jobs)(runs), list(tables))
        print(found.round(3).to_string(), found.mean().round(3).to_string(), sep="\n\n")
        return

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
    index = pd.MultiIndex.from_tuples(cases)
    results = pd.DataFrame(Parallel(parsed.jobs, verbose=1)(tasks), index)

    by_table = results.groupby(level=[0, 1], sort=False).mean()
    print(by_table.round(3).to_string(), end="\n\n")
    summary = by_table.groupby(level=0, sort=False).mean()
    if uneven := [("plain", name) for name in UNEVEN if ("plain", name) in by_table.index]:
        summary.loc[", ".join(name for _, name in uneven)] = by_table.loc[uneven].mean()
    print(summary.round(3).to_string())


if __name__ == "__main__":
    main()
