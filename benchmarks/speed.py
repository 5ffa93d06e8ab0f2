"""Time and memory of rfviz beside R, and of whole runs beside another checkout of rfviz.

python -m benchmarks.speed SATELLITE_CSV [--files FILE ...] [--baseline FOLDER] [--cases CASE ...]
"""

import argparse
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from concurrent.futures import wait
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd
from sklearn.metrics import adjusted_rand_score

from benchmarks.imputation import error, hide
from benchmarks.tables import planted
from rfviz import MissForest, RFClustering
from rfviz.analysis import stages
from rfviz.analysis.pipeline import Analysis
from rfviz.analysis.settings import Settings
from rfviz.core import compiled
from rfviz.table.frames import from_frame

ROOT = Path(__file__).parents[1]
# R uses one core, so its processor time is its time on an otherwise idle machine.
R_FOREST = """
x <- read.csv(commandArgs(TRUE)[1]); set.seed(0)
cat(system.time({
  forest <- randomForest::randomForest(x, ntree = 1000, proximity = TRUE, oob.prox = FALSE)
  cluster::pam(as.dist(sqrt(1 - forest$proximity)), 6)
})[["user.self"]])
"""
R_MISSFOREST = """
path <- commandArgs(TRUE)[1]; x <- read.csv(path); set.seed(0)
cat(system.time(filled <- missForest::missForest(x))[["user.self"]])
write.csv(filled$ximp, path, row.names = FALSE)
"""
# Runs the command in this process, and then prints its peak memory in kB.
MEASURED = """
import resource, sys
from rfviz.cli import main
assert main(sys.argv[1:]) == 0
print(resource.getrusage(resource.RUSAGE_SELF).ru_maxrss)
"""


def seconds(work: Callable[[], object]) -> float:
    start = time.perf_counter()
    work()
    return time.perf_counter() - start


def in_r(rscript: str, code: str, frame: pd.DataFrame, folder: Path) -> float:
    frame.to_csv(folder / "r.csv", index=False)
    return float(subprocess.check_output([rscript, "-e", code, folder / "r.csv"]).split()[-1])


def forests(parsed: argparse.Namespace, folder: Path) -> None:
    frame = pd.read_csv(parsed.satellite).drop(columns="label")
    theirs = in_r(parsed.rscript, R_FOREST, frame, folder)
    print(f"R, 1,000 trees and PAM: {theirs:.1f} s")
    for method in ("refined", "published"):
        model = RFClustering(n_clusters=6, method=method, n_estimators=100, random_state=0)
        ours = seconds(partial(model.fit, frame))
        print(f"{method}: {ours:.1f} s, {theirs / ours:.1f} times faster")


def imputation(parsed: argparse.Namespace, folder: Path) -> None:
    complete = pd.read_csv(parsed.satellite).drop(columns="label")
    theirs = in_r(parsed.missforest_rscript, R_MISSFOREST, hide(complete), folder)
    their_error = error(complete, pd.read_csv(folder / "r.csv").to_numpy())
    print(f"R's missForest: {theirs:.0f} s, error {their_error:.4f}")
    model = MissForest(random_state=0)
    ours = seconds(lambda: model.fit(hide(complete)))
    our_error = error(complete, model.transform(hide(complete)).to_numpy())
    print(f"MissForest: {ours:.1f} s, error {our_error:.4f}, {theirs / ours:.1f} times faster")


def whole_run(checkout: Path, file: Path, out: Path, *flags: str) -> tuple[float, float]:
    """Return the seconds and peak GB of `rfviz run` with its defaults."""
    command = [sys.executable, "-c", MEASURED, "run", str(file.resolve()), f"--out={out}", *flags]
    start = time.perf_counter()
    peak = int(subprocess.check_output(command, cwd=checkout).split()[-1]) / 2**20
    return time.perf_counter() - start, peak


def compare_runs(name: str, file: Path, baseline: Path | None, folder: Path, *flags: str) -> None:
    ours, peak = whole_run(ROOT, file, folder / "out", *flags)
    print(f"{name}: {ours:.1f} s, {peak:.2f} GB", flush=True)
    if baseline:
        theirs, peak = whole_run(baseline, file, folder / "baseline", *flags)
        print(f"  baseline: {theirs:.1f} s, {peak:.2f} GB; {theirs / ours:.2f} times as long")


def real_runs(parsed: argparse.Namespace, folder: Path) -> None:
    for i, file in enumerate(parsed.files):
        compare_runs(file.name, file, parsed.baseline, folder / str(i))


def simulated_run(n_rows: int, n_columns: int, parsed: argparse.Namespace, folder: Path) -> None:
    """Time a run on five planted groups, with 3% of the values missing."""
    sizes = [n_rows * share // 100 for share in (35, 25, 20, 12, 8)]
    frame, truth = planted(sizes, n_columns, seed=0, missing=0.03, apart=max(8, n_columns**0.5 / 2))
    frame.to_csv(folder / "table.csv", index=False)
    del frame
    compare_runs(f"{n_rows:,} × {n_columns:,}", folder / "table.csv", parsed.baseline, folder)
    labels = pd.read_csv(folder / "out/clusters.csv", usecols=["cluster"])["cluster"]
    print(f"  {labels.nunique()} clusters, ARI {adjusted_rand_score(truth, labels.fillna(0)):.3f}")


def array_run(n_genes: int, parsed: argparse.Namespace, folder: Path) -> None:
    """Time a run on simulated logarithms of 48 arrays, with the genes in the rows."""
    rng = np.random.default_rng(0)
    values = rng.normal(7, 2, (n_genes, 1)) + rng.normal(0, 0.4, (n_genes, 48))
    values[:600] += rng.normal(0, 1.5, (600, 3))[:, np.arange(48) % 3]
    probes = pd.Index([f"{i}_at" for i in range(n_genes)], name="ID_REF")
    pd.DataFrame(values.round(4), probes).add_prefix("GSM").to_csv(file := folder / "table.csv")
    compare_runs(f"{n_genes:,} genes × 48", file, parsed.baseline, folder, "--transpose")


def sampling(_: argparse.Namespace, __: Path) -> None:
    """Print what fitting on a sample costs, on groups that overlap enough for it to show."""
    frame, truth = planted([12_000, 9_000, 6_000, 2_400, 600], 20, seed=0, apart=4)
    analysis = Analysis(from_frame(frame), Settings(n_clusters=5))
    labels = analysis.get(stages.clustering).labels
    fitted = np.isin(np.arange(len(truth)), analysis.get(stages.forest).fitted)
    for name, rows in (("fitted", fitted), ("assigned", ~fitted)):
        print(
            f"{rows.sum():,} {name} rows: ARI {adjusted_rand_score(truth[rows], labels[rows]):.3f}"
        )


CASES: dict[str, Callable[[argparse.Namespace, Path], None]] = {
    "forests": forests,
    "imputation": imputation,
    "files": real_runs,
    "10k": partial(simulated_run, 10_000, 20),
    "100k": partial(simulated_run, 100_000, 20),
    "1m": partial(simulated_run, 1_000_000, 20),
    "wide": partial(simulated_run, 200, 20_000),
    "22k-genes": partial(array_run, 22_500),
    "45k-genes": partial(array_run, 45_000),
    "sampling": sampling,
}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("satellite", type=Path, help="5,000 rows of numbers, and a column label")
    parser.add_argument("--cases", nargs="+", choices=CASES, default=list(CASES))
    parser.add_argument("--rscript", default="Rscript", help="with randomForest and cluster")
    parser.add_argument("--missforest-rscript", default="Rscript", help="with missForest")
    parser.add_argument("--files", nargs="*", type=Path, default=[], help="for whole runs")
    parser.add_argument("--baseline", type=Path, help="a checkout to time the whole runs against")
    parsed = parser.parse_args()
    wait(compiled.prepare())
    for case in parsed.cases:
        with tempfile.TemporaryDirectory() as folder:
            CASES[case](parsed, Path(folder))


if __name__ == "__main__":
    main()
