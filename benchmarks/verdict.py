"""How often the verdict and the suggested k are right on simulated tables.

python -m benchmarks.verdict
"""

import argparse

import pandas as pd
from joblib import Parallel, delayed

from benchmarks.simulated import with_groups, without_groups
from rfviz.checks.verdict import suggest
from rfviz.data.frames import from_frame
from rfviz.pipeline import Analysis, stages
from rfviz.settings import Settings


def judged(seed: int, grouped: bool) -> tuple[str, str, bool]:
    """The truth, the verdict, and whether the suggested k is right."""
    if grouped:
        frame, labels = with_groups(seed)
        truth, k = "groups", labels.max() + 1
    else:
        (frame, truth), k = without_groups(seed), 0
    analysis = Analysis(from_frame(frame), Settings(seed=seed), n_jobs=1)
    suggested = suggest(analysis.get(stages.evidence), Settings.max_k).k
    return truth, str(analysis.get(stages.structure).verdict), suggested == k


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--tables", type=int, default=200, help="with groups, and as many without")
    parser.add_argument("--first-seed", type=int, default=2_400, help="the rule was set on others")
    parsed = parser.parse_args()
    seeds = range(parsed.first_seed, parsed.first_seed + parsed.tables)
    tasks = (delayed(judged)(seed, grouped) for grouped in (False, True) for seed in seeds)
    results = pd.DataFrame(Parallel(-1, verbose=1)(tasks), columns=["truth", "verdict", "k right"])
    print(pd.crosstab(results["truth"], results["verdict"]))
    print(f"Suggested k right for {results['k right'].sum()} of {parsed.tables} tables with groups")


if __name__ == "__main__":
    main()
