"""How often the verdict, the suggested k and the confidence are right on simulated tables.

python -m benchmarks.verdict [--parts PART ...] [--files FILE ...]
"""

import argparse
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from joblib import Parallel, delayed
from sklearn.metrics import adjusted_rand_score

from benchmarks.hard_cases import CASES, Case, uninformed_rows
from benchmarks.simulated import TRAITS, with_groups, without_groups
from benchmarks.tables import planted
from rfviz.analysis import stages
from rfviz.analysis.pipeline import Analysis
from rfviz.analysis.settings import Settings
from rfviz.table.frames import from_frame
from rfviz.table.options import ReadOptions
from rfviz.table.source import Source

Figures = dict[str, Any]


def analysed(frame: pd.DataFrame, seed: int, **settings: Any) -> Analysis:
    return Analysis(from_frame(frame), Settings(seed=seed, **settings), n_jobs=1)


def judged(case: Callable[[int], Case], seed: int) -> Figures:
    frame, truth = case(seed)
    analysis = analysed(frame, seed)
    labels = analysis.get(stages.clustering).labels
    return {
        "groups": analysis.get(stages.verdict).verdict == "groups",
        "k right": labels.max() == truth.max(),
        "ARI": adjusted_rand_score(truth[analysis.get(stages.selection).rows], labels),
        "close call": analysis.get(stages.suggestion).close,
    }


def single(trait: str, seed: int) -> Figures:
    frame, truth = without_groups(seed, trait)
    found = analysed(frame, seed).get(stages.verdict)
    return {
        "groups": found.verdict == "groups",
        "right": found.verdict == truth,
        "close call": found.close,
    }


def shuffled_guide(seed: int) -> Figures:
    rng = np.random.default_rng(seed)
    frame, truth = planted([(40, 100, 400)[seed % 3]] * 3, 8, seed, apart=6)
    guide = rng.permutation(truth)
    frame["guide"] = np.array(list("abc"))[guide]
    analysis = analysed(frame, seed, guide="guide", n_clusters=3)
    return {
        "ARI with it": adjusted_rand_score(guide, analysis.get(stages.clustering).labels),
        "says so": analysis.get(stages.verdict).basis == "unpredictable_guide",
    }


def filled(seed: int) -> Figures:
    frame, truth, lacking = uninformed_rows(seed)
    found = analysed(frame, seed, n_clusters=int(truth.max() + 1)).get(stages.clustering)
    return {
        "over 0.9": (found.confidence[lacking] > 0.9).mean(),
        "remarked": found.resting_on_fills[lacking].mean(),
        "ARI of complete rows": adjusted_rand_score(truth[~lacking], found.labels[~lacking]),
    }


def real(path: Path, seed: int) -> str:
    analysis = Analysis(Source(path.name, path.read_bytes()), Settings(seed=seed), n_jobs=1)
    if pivot := analysis.get(stages.table).suggested_pivot:
        analysis = analysis.with_settings(read=ReadOptions(pivot=pivot))
    verdict = analysis.get(stages.verdict)
    suggestion = analysis.get(stages.suggestion)
    return f"{verdict.verdict}{'?' * verdict.close} {suggestion.k}{'?' * suggestion.close}"


def show(name: str, one: Callable[[int], Figures], seeds: range) -> None:
    means = pd.DataFrame(Parallel(-1)(map(delayed(one), seeds))).mean()
    print(f"{name}, {len(seeds)} tables:", *(f"{k} {v:.3f};" for k, v in means.items()), flush=True)


def main() -> None:
    parts = ["without", "with", "hard", "guide", "filled"]
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--parts", nargs="*", choices=parts, default=parts)
    parser.add_argument("--first-seed", type=int, default=2_400)
    parser.add_argument("--files", nargs="*", type=Path, default=[], help="to try five seeds on")
    parsed = parser.parse_args()
    many, few = (range(parsed.first_seed, parsed.first_seed + n) for n in (200, 20))
    for trait in TRAITS if "without" in parsed.parts else ():
        show(f"One {trait} trait", partial(single, trait), many)
    if "with" in parsed.parts:
        show("With groups", partial(judged, with_groups), many)
    for name, case in CASES.items() if "hard" in parsed.parts else ():
        show(name, partial(judged, case), few)
    if "guide" in parsed.parts:
        show("A shuffled guide", shuffled_guide, few)
    if "filled" in parsed.parts:
        show("Rows without the informative columns", filled, few)
    for path in parsed.files:
        found = Parallel(-1)(delayed(real)(path, seed) for seed in range(5))
        print(f"{path.name} (? is a close call):", ", ".join(found), flush=True)


if __name__ == "__main__":
    main()
