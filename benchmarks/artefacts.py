"""Whether the defaults, or else a driver's remedy, recover a grouping under an artefact.

python -m benchmarks.artefacts
"""

import argparse

import numpy as np
import pandas as pd
from joblib import Parallel, delayed
from sklearn.metrics import adjusted_rand_score

from benchmarks import planted
from rfviz.analysis import stages
from rfviz.analysis.pipeline import Analysis
from rfviz.analysis.settings import Settings
from rfviz.table.source import Source

RECOVERED = 0.8


def analysis_of(study: planted.Study, seed: int, **settings: int) -> Analysis:
    source = Source("study.csv", study.frame().to_csv(index=False).encode())
    chosen = Settings(seed=seed, n_clusters=int(study.truth.max()) + 1)
    return Analysis(source, chosen, n_jobs=1).with_settings(**settings)


def agreement(analysis: Analysis, truth: np.ndarray) -> float:
    """Return the adjusted Rand index over the rows in a group. One left out counts against it."""
    labels = np.full(len(truth), -1)
    labels[analysis.get(stages.selection).rows] = analysis.get(stages.clustering).labels
    return float(adjusted_rand_score(truth[truth >= 0], labels[truth >= 0]))


def trial(field: str, plant: planted.Plant | None, seed: int) -> dict[str, object]:
    rng = np.random.default_rng([seed, planted.ALL.index(field)])
    study = planted.clean(field, rng)
    study = plant(study, rng) if plant else study
    analysis = analysis_of(study, seed)
    found = [driver for driver in analysis.get(stages.drivers) if not driver.is_handled]
    by_default = agreement(analysis, study.truth) >= RECOVERED
    result: dict[str, object] = {
        "artefact": plant.__name__ if plant else "none",
        "field": field,
        "field guessed": analysis.get(stages.field).name == field,
        "by default": by_default,
        "any driver": bool(found),
    }
    if not plant:
        at_each_k = (analysis.with_k(k).get(stages.drivers) for k in range(2, 9))
        result["drivers at k = 2 to 8"] = sum(any(not d.is_handled for d in x) for x in at_each_k)
    if plant and not by_default:
        named = [driver for driver in found if driver.kind == planted.ARTEFACTS[plant][1]]
        result |= {"otherwise named": bool(named), "remedied": False}
        if named and named[0].changes:
            remedied = analysis.with_remedy(named[0])
            result["remedied"] = agreement(remedied, study.truth) >= RECOVERED
    return result


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seeds", type=int, default=10, help="tables of each kind")
    parser.add_argument("--first-seed", type=int, default=0)
    parser.add_argument("--only", nargs="+", help="artefacts, by name; none for the clean tables")
    parsed = parser.parse_args()
    seeds = range(parsed.first_seed, parsed.first_seed + parsed.seeds)
    kinds = [
        (field, plant)
        for plant, (fields, _) in [(None, (planted.ALL, "")), *planted.ARTEFACTS.items()]
        for field in fields
        if not parsed.only or (plant.__name__ if plant else "none") in parsed.only
    ]
    results = pd.DataFrame(Parallel(-1)(delayed(trial)(*kind, s) for kind in kinds for s in seeds))
    counts = results.set_index(["artefact", "field"]).astype(float).assign(tables=1)
    for levels in (["artefact", "field"], ["artefact"]):
        print(counts.groupby(levels, sort=False).sum().astype(int).to_string(), end="\n\n")


if __name__ == "__main__":
    main()
