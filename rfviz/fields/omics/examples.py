"""A simulated study to try rfviz on."""

import numpy as np
import pandas as pd

from rfviz.table.examples import Example


def metabolites(n_samples: int = 120, n_pools: int = 12, n_columns: int = 150) -> pd.DataFrame:
    """Simulate a urine study with three subtypes, under a dilution that outweighs them."""
    rng = np.random.default_rng(3)
    subtype = rng.choice(3, n_samples, p=[0.45, 0.33, 0.22])
    shifts = rng.choice([-1.0, 0, 1.0], (3, n_columns), p=[0.06, 0.88, 0.06])
    logs = shifts[subtype] + rng.normal(0, 0.3, (n_samples, n_columns))
    logs = np.vstack([logs + rng.normal(0, 0.7, (n_samples, 1)), np.zeros((n_pools, n_columns))])
    technical = np.where(rng.random(n_columns) < 0.05, 0.7, 0.08)  # a few are badly measured
    logs += rng.normal(0, technical, logs.shape) + rng.normal(4, 1.2, n_columns)
    study = pd.DataFrame(np.exp(logs).round(2), columns=[f"M{j + 1:03d}" for j in range(n_columns)])
    responds = np.where(rng.random(n_samples) < np.array([0.2, 0.3, 0.75])[subtype], "yes", "no")
    about = {
        "Sample": [f"U{i + 1:03d}" for i in range(n_samples)]
        + [f"QC{i + 1:02d}" for i in range(n_pools)],
        "True subtype": pd.Series(np.array(list("ABC"))[subtype]),
        "Responded": pd.Series(responds),
        "Age": pd.Series(rng.integers(35, 80, n_samples), dtype="Int64"),
    }
    study = pd.concat([pd.DataFrame(about, study.index), study], axis=1).sample(
        frac=1, random_state=3
    )
    study.insert(1, "Batch", [f"B{1 + 3 * i // len(study)}" for i in range(len(study))])
    return study


EXAMPLES = (
    Example(
        "Urine metabolites",
        "120 simulated samples of 150 metabolites in three subtypes, with dilution and QC runs.",
        "metabolites_simulated.csv",
        metabolites,
    ),
)
