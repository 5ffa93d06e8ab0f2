"""UMAP in a process of its own, shared by all visitors.

Its first use compiles for a minute, which would slow every page; two fits at once can abort the
process that runs them; and a fit cannot be interrupted.
"""

import threading
import warnings
from concurrent.futures import BrokenExecutor, wait
from functools import cache

import numpy as np
from joblib.externals.loky import ProcessPoolExecutor

from rfviz import progress
from rfviz.errors import InputError

IDLE_SECONDS = 1_800
_lock = threading.Lock()


@cache
def _worker() -> ProcessPoolExecutor:
    return ProcessPoolExecutor(1, timeout=IDLE_SECONDS)


def _fit(distances: np.ndarray, n_axes: int, seed: int) -> np.ndarray:
    with warnings.catch_warnings(action="ignore"):
        from umap import UMAP

        neighbours = min(15, len(distances) - 1)
        model = UMAP(neighbours, n_axes, metric="precomputed", random_state=seed, n_jobs=1)
        return model.fit_transform(distances)


def fit_umap(distances: np.ndarray, n_axes: int, seed: int) -> np.ndarray:
    future = None
    try:
        with _lock:
            future = _worker().submit(_fit, distances, n_axes, seed)
        while wait([future], timeout=0.2).not_done:
            progress.report("Running UMAP; its first use takes about a minute")
        return future.result()
    except Exception as error:
        if isinstance(error, BrokenExecutor):
            _worker.cache_clear()
        raise InputError("UMAP failed on this table. Use the MDS map.") from error
    finally:
        if future:
            future.cancel()
