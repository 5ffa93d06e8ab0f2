"""The default preparation of counts and arrays, against logarithms, 1,000 features and k-means.

Give a folder of matrices with samples in columns. Each needs `NAME_labels.csv`, with the columns
`sample` and `label`, where its own file's name starts with NAME.
"""

import sys
from pathlib import Path

import numpy as np
from sklearn.cluster import KMeans
from sklearn.metrics import adjusted_rand_score

from rfviz.analysis import stages
from rfviz.analysis.pipeline import Analysis
from rfviz.analysis.settings import Settings
from rfviz.table.options import ReadOptions
from rfviz.table.reading import load

SEEDS = range(3)


def usual_input(analysis: Analysis) -> np.ndarray:
    """Return the 1,000 most variable features, as logarithms."""
    table = analysis.get(stages.table)
    features = [
        name for name, account in analysis.get(stages.accounts).items() if account.is_feature
    ]
    values = np.column_stack([table[name].values for name in features])
    values = np.nan_to_num(values[analysis.get(stages.selection).rows])
    kind = analysis.get(stages.adjustment).normalisation
    if kind == "counts":
        values = values / values.sum(axis=1, keepdims=True) * 1e6
    if kind != "log2":
        values = np.log2(values.clip(0) + 1)
    return values[:, np.argsort(-values.var(axis=0))[:1_000]]


def scores(matrix: Path, labels: Path) -> tuple[float, float]:
    """Return the mean adjusted Rand index at the true k: ours, and that of k-means."""
    options = ReadOptions(transpose=True, join=load(labels))
    analysis = Analysis(load(matrix), Settings(read=options))
    truth = analysis.get(stages.table)["label"].values[analysis.get(stages.selection).rows]
    k = len(np.unique(truth))
    usual = usual_input(analysis)
    ours = [
        analysis.with_settings(n_clusters=k, seed=s).get(stages.clustering).labels for s in SEEDS
    ]
    theirs = [KMeans(k, n_init=10, random_state=seed).fit_predict(usual) for seed in SEEDS]
    own, other = np.mean([[adjusted_rand_score(truth, x) for x in xs] for xs in (ours, theirs)], 1)
    return own, other


def main(folder: Path) -> None:
    results = []
    for labels in sorted(folder.glob("*_labels.csv")):
        name = labels.name.removesuffix("_labels.csv")
        matrix = max(folder.glob(f"{name}*"), key=lambda path: path.stat().st_size)
        results.append(scores(matrix, labels))
        print(f"{name}: rfviz {results[-1][0]:.2f}, k-means {results[-1][1]:.2f}", flush=True)
    print("Mean: rfviz {:.2f}, k-means {:.2f}".format(*np.mean(results, axis=0)))


if __name__ == "__main__":
    main(Path(sys.argv[1]))
