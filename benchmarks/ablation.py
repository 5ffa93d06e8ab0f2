"""What each step of the refined method and of the verdict is worth, by switching it off.

python -m benchmarks.ablation FOLDER [FOLDER ...]
"""

import argparse
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from functools import partial
from itertools import combinations
from operator import attrgetter
from pathlib import Path
from typing import Any
from unittest.mock import patch

import numpy as np
import pandas as pd
from joblib import Parallel, delayed
from sklearn.metrics import adjusted_rand_score

from benchmarks.hard_cases import CASES, Case
from benchmarks.quality import of_every_row
from benchmarks.simulated import TRAITS, with_groups, without_groups
from benchmarks.tables import labelled, noisy, skewed
from rfviz.analysis import stages
from rfviz.analysis.pipeline import Analysis
from rfviz.core.cluster.reassignment import NEVER
from rfviz.core.forest.column_plan import ColumnPlan, plan_columns

FIRST_SEED = 3_000
NOTHING = "Nothing"


@dataclass(frozen=True)
class Step:
    target: str  # the name within rfviz that is replaced to switch it off
    replacement: Any
    unaffected: tuple[str, ...]  # the stages that need not be computed again


def _marginal_only(*arguments: Any) -> ColumnPlan:
    plan = plan_columns(*arguments)
    return replace(plan, uniform=0 * plan.uniform)


def _unsettled(points: np.ndarray, weights: np.ndarray, starts: list[np.ndarray]) -> list[Any]:
    def cost(labels: np.ndarray) -> float:
        members = np.eye(labels.max() + 1)[labels] * weights[:, None]
        centres = members.T @ points / members.sum(axis=0)[:, None]
        return float(weights @ ((points - centres[labels]) ** 2).sum(axis=1))

    return sorted(((labels, cost(labels)) for labels in starts), key=lambda start: start[1])


of_forests = partial(Step, unaffected=("imputation", "outliers"))
of_cut = partial(Step, unaffected=("imputation", "forest"))
of_islands = partial(Step, unaffected=("imputation", "forest", "evidence"))
of_nulls = partial(Step, unaffected=("imputation", "forest", "partitions"))
of_verdict = partial(Step, unaffected=("imputation", "forest", "partitions", "evidence"))
_ISLANDS = "core.cluster.refined.find_islands", lambda _, pieces: 0 * pieces

METHOD = {
    "Log-like scales": of_forests("core.forest.column_shapes.LOG_MARGIN", np.inf),
    "Hiding unrelated columns": of_forests("core.forest.column_plan.FULL_LINK", 1e-9),
    "Weighing down near-copies": of_forests("core.forest.column_plan.CROWD", np.inf),
    "Uniform synthetic values": of_forests("core.forest.growing.plan_columns", _marginal_only),
    "Fresh synthetic rows": of_forests("core.forest.growing.FEWEST_TREES_PER_SET", 10**6),
    "Slanting cuts": of_forests("core.forest.growing.MIXED_SHARE", 0),
    "Several numbers of pieces": of_cut("core.cluster.refined.MOST_PIECES_EACH", 1),
    "k-means": of_cut("core.cluster.refined.kmeans", _unsettled),
    "Islands": of_cut(*_ISLANDS),
    "The discriminant": of_cut("core.cluster.refined.BORDERLINE_RATIO", 1 / NEVER),
    "Its guard": of_cut("core.cluster.refined.BORDERLINE_RATIO", NEVER),
}
VERDICT = {
    "The forests' test": of_verdict("assess.structure.verdict.SEPARATION_NEEDED", (0.75, 1e9)),
    "The test of a main trend": of_verdict("assess.structure.verdict.BIMODALITY_NEEDED", (1, 1e9)),
    "Needing a valley": of_verdict("assess.structure.borders.Borders.has_valley", lambda *_: True),
    "Islands": of_islands(*_ISLANDS),
    "Remote sets as islands": of_islands("core.cluster.valleys.REMOTE", (1e10, 1e11)),
    "Nulls with ordered levels": of_nulls(
        "assess.structure.null_tables.with_ordered_levels", lambda values, _: values
    ),
}


def without_each(
    whole: Analysis, steps: dict[str, Step], measure: Callable[[Analysis], Any]
) -> dict[str, Any]:
    results = {NOTHING: measure(whole)}
    for name, step in steps.items():
        kept = {stage: whole.get(stage) for stage in attrgetter(*step.unaffected)(stages)}
        with patch(f"rfviz.{step.target}", step.replacement):
            results[name] = measure(Analysis(whole.data, whole.settings, 1, kept))
    return results


def clusters(case: Case, seeds: range) -> pd.DataFrame:
    """Return, per step, the agreement with the true groups and between the seeds."""
    frame, truth = case
    analyses = (of_every_row(frame, int(truth.max() + 1), seed) for seed in seeds)
    runs = [without_each(one, METHOD, lambda a: a.get(stages.parts).labels) for one in analyses]
    figures = {}
    for name in runs[0]:
        pairs = [adjusted_rand_score(a[name], b[name]) for a, b in combinations(runs, 2)]
        right = np.mean([adjusted_rand_score(truth, run[name]) for run in runs])
        figures[name] = {"ARI": right, "two seeds": np.mean(pairs) if pairs else np.nan}
    return pd.DataFrame(figures).T


def verdicts(frame: pd.DataFrame, seed: int) -> pd.DataFrame:
    def has_groups(analysis: Analysis) -> bool:
        return analysis.get(stages.structure).verdict == "groups"

    return pd.Series(without_each(of_every_row(frame, 2, seed), VERDICT, has_groups)).to_frame()


def _seeds(count: int) -> range:
    return range(FIRST_SEED, FIRST_SEED + count)


def method_jobs(folders: list[Path], n_seeds: int) -> Iterator[tuple[str, Any]]:
    for folder in folders:
        for _, frame, truth in labelled(folder):
            yield "labelled", delayed(clusters)((frame, truth), _seeds(n_seeds))
            for copy in (skewed, noisy) * (folder == folders[0]):
                yield copy.__name__, delayed(clusters)((copy(frame), truth), _seeds(1))
    for name, case in {**CASES, "simulated groups": with_groups}.items():
        for seed in _seeds(20 if case is with_groups else 5):
            yield name, delayed(clusters)(case(seed), range(seed, seed + 1))


def verdict_jobs(folders: list[Path]) -> Iterator[tuple[str, Any]]:
    for folder in folders:
        for _, frame, _ in labelled(folder):
            yield "labelled", delayed(verdicts)(frame, FIRST_SEED)
    for trait in TRAITS:
        for seed in _seeds(48):
            yield f"one {trait} trait", delayed(verdicts)(without_groups(seed, trait)[0], seed)
    for name, case in {**CASES, "simulated groups": with_groups}.items():
        for seed in _seeds(50 if case is with_groups else 5):
            yield name, delayed(verdicts)(case(seed)[0], seed)


def show(jobs: Iterator[tuple[str, Any]]) -> None:
    """Print the mean of each figure, by the kind of table and the step that was switched off."""
    kinds, tasks = zip(*jobs, strict=True)
    results = pd.concat(Parallel(-1)(tasks), keys=kinds).astype(float)
    means = results.groupby(level=[1, 0], sort=False).mean().unstack(sort=False)
    print(means.dropna(axis=1).round(3).to_csv(), flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folders", type=Path, nargs="*", help="the first is copied, too")
    parser.add_argument("--parts", nargs="+", default=["method", "verdict"])
    parser.add_argument("--seeds", type=int, default=6, help="for each labelled table")
    parsed = parser.parse_args()
    if "method" in parsed.parts:
        show(method_jobs(parsed.folders, parsed.seeds))
    if "verdict" in parsed.parts:
        show(verdict_jobs(parsed.folders))


if __name__ == "__main__":
    main()
