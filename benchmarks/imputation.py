"""Error of each imputer when a fifth of the cells are hidden.

python -m benchmarks.imputation FOLDER
"""

import argparse
from pathlib import Path

import numpy as np
import pandas as pd

from rfviz.core.published import impute
from rfviz.present.wording.method import IMPUTER_NAMES
from rfviz.table.features import encode
from rfviz.table.frames import from_frame

# The error of R's missForest 1.6.1 on the same hidden cells.
R_ERRORS = {"wine": 0.739, "olive": 0.528, "glass": 0.801, "vehicle": 0.413}


def hide(frame: pd.DataFrame) -> pd.DataFrame:
    return frame.mask(np.random.default_rng(0).random(frame.shape) < 0.2)


def error(complete: pd.DataFrame, filled: np.ndarray) -> float:
    """Return the root mean square error of the hidden cells, in standard deviations."""
    scaled = (filled - complete.to_numpy(float)) / complete.std().to_numpy()
    return float(np.sqrt(np.mean(scaled[hide(complete).isna().to_numpy()] ** 2)))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path, help=f"holds CSV files: {', '.join(R_ERRORS)}")
    folder = parser.parse_args().folder
    results = {}
    for name, r_error in R_ERRORS.items():
        complete = pd.read_csv(folder / f"{name}.csv").drop(columns="label")
        features = encode(from_frame(hide(complete)).columns, np.arange(len(complete)))
        results[name] = {"R missForest": r_error}
        for imputer in IMPUTER_NAMES:
            errors = [error(complete, impute(features, imputer, seed).values) for seed in range(3)]
            results[name][imputer] = float(np.mean(errors))
    print(pd.DataFrame(results).T.round(3))


if __name__ == "__main__":
    main()
