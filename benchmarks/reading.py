"""Time and memory of reading simulated CSV files and suggesting their roles.

python -m benchmarks.reading [CASE ...]
"""

import resource
import sys
import tempfile
import time
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.csv

from rfviz.core.parallel import threads
from rfviz.table.meanings.accounts import general_accounts
from rfviz.table.reading import load, read
from rfviz.table.roles import suggest_roles

# Rows, columns, and the target in seconds for reading.
CASES = {
    "medium": (100_000, 20, 2.0),
    "long": (1_000_000, 20, 30.0),
    "wide": (200, 20_000, 10.0),
}


def simulate(path: Path, n_rows: int, n_columns: int) -> None:
    """Write an ID, a date, a category in every fifth column, and numbers with non-detects."""
    rng = np.random.default_rng(0)
    columns: dict[str, np.ndarray] = {
        "sample": np.char.add("S", np.arange(n_rows).astype(str)),
        "date": np.datetime64("2020-01-01") + rng.integers(0, 1500, n_rows),
    }
    for i in range(2, n_columns):
        values = rng.lognormal(2, 1.5, n_rows).round(4)
        if i % 5 == 0:
            values = rng.choice(["sand", "clay", "gravel", "NA"], n_rows)
        elif i % 5 == 1:
            values = np.where(values < 1, "<1", values.astype(str))
        columns[f"x{i}"] = values
    pyarrow.csv.write_csv(pa.table(columns), path, pyarrow.csv.WriteOptions(quoting_style="none"))


def measure(path: Path) -> tuple[float, float, float]:
    """Return the seconds to read, the seconds for the roles, and the peak memory in GB."""
    start = time.perf_counter()
    with threads(-1):  # as a stage runs it
        table = read(load(path))
        done = time.perf_counter()
        suggest_roles(table, general_accounts(table, {}))
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
    gigabytes = peak / (1e9 if sys.platform == "darwin" else 1e6)
    return done - start, time.perf_counter() - done, gigabytes


def main() -> None:
    # A fresh process for each step, so that its peak memory is its own.
    pool = ProcessPoolExecutor(1, get_context("spawn"), max_tasks_per_child=1)
    with pool, tempfile.TemporaryDirectory() as folder:
        for case in sys.argv[1:] or CASES:
            n_rows, n_columns, target = CASES[case]
            path = Path(folder) / f"{case}.csv"
            pool.submit(simulate, path, n_rows, n_columns).result()
            reading, roles, gigabytes = pool.submit(measure, path).result()
            print(
                f"{n_rows:,} × {n_columns:,} ({path.stat().st_size / 1e6:.0f} MB): "
                f"read {reading:.1f} s (target {target:g} s), roles {roles:.1f} s, "
                f"peak {gigabytes:.1f} GB"
            )


if __name__ == "__main__":
    main()
