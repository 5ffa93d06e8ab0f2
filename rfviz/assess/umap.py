"""UMAP in a process of its own, shared by all visitors.

Its first use compiles for a minute, which would slow every page; two fits at once can abort the
process that runs them; and a fit cannot be interrupted.
"""

import threading
import warnings
from concurrent.futures import BrokenExecutor, wait
from functools import cache

import numpy as np
import psutil
from joblib.externals.loky import ProcessPoolExecutor

from rfviz.core import progress
from rfviz.core.forest.growing import Forest
from rfviz.core.forest.proximity import dissimilarity
from rfviz.core.maps.layout import Map
from rfviz.core.params import MAX_PAIRWISE_ROWS
from rfviz.core.scaling import sample_rows
from rfviz.errors import InputError

IDLE_SECONDS = 1_800
N_NEAREST = 3  # more would often put a row between two islands
ROWS_AT_ONCE = 1_000
_lock = threading.Lock()


def umap_map(forest: Forest, n_axes: int, rng: np.random.Generator) -> Map:
    rows = sample_rows(forest.proximity.n_rows, MAX_PAIRWISE_ROWS, rng)
    # Twins would fill each other's lists of neighbours and drift off as islands.
    twins = forest.proximity.twins(forest.proximity.leaves[rows])
    distinct, position = np.unique(twins, return_inverse=True)
    if len(distinct) < n_axes + 3:
        raise InputError(f"{len(distinct)} distinct rows are too few for UMAP. Use the MDS map.")
    distances = dissimilarity(forest.proximity.among(distinct), "sqrt")
    coordinates = _fit_in_worker(distances, n_axes, int(rng.integers(2**31)))
    if not np.isfinite(coordinates).all():
        raise InputError("UMAP could not place rows that are far from all others. Use the MDS map.")
    places = np.empty((forest.proximity.n_rows, n_axes), coordinates.dtype)
    places[rows] = coordinates[position]
    others = np.setdiff1d(np.arange(len(places)), rows)
    for start in range(0, len(others), ROWS_AT_ONCE):
        some = others[start : start + ROWS_AT_ONCE]
        q = forest.proximity.to_rows(forest.proximity.leaves[some], distinct)
        places[some] = _among_nearest(q, coordinates)
    drawn = ~np.isnan(places[:, 0])
    return Map("UMAP", forest.fitted[drawn], places[drawn], np.empty(0))


def _among_nearest(proximity: np.ndarray, coordinates: np.ndarray) -> np.ndarray:
    """Place rows among the nearest that UMAP laid out, or at NaN if they meet none in any tree."""
    nearest = np.argpartition(-proximity, N_NEAREST, axis=1)[:, :N_NEAREST]
    weights = np.take_along_axis(proximity, nearest, axis=1)[..., None] ** 2
    totals = weights.sum(axis=1)
    return (weights * coordinates[nearest]).sum(axis=1) / np.where(totals, totals, np.nan)


@cache
def _worker() -> ProcessPoolExecutor:
    return ProcessPoolExecutor(1, timeout=IDLE_SECONDS, initializer=_give_way)


def _give_way() -> None:
    """Lower the process's priority: it often works on a map that nobody has asked for yet."""
    psutil.Process().nice(getattr(psutil, "BELOW_NORMAL_PRIORITY_CLASS", 19))


def _fit(distances: np.ndarray, n_axes: int, seed: int) -> np.ndarray:
    with warnings.catch_warnings(action="ignore"):
        from umap import UMAP

        neighbours = min(15, len(distances) - 1)
        model = UMAP(neighbours, n_axes, metric="precomputed", random_state=seed, n_jobs=1)
        return model.fit_transform(distances)


def _fit_in_worker(distances: np.ndarray, n_axes: int, seed: int) -> np.ndarray:
    future = None
    try:
        with _lock:
            future = _worker().submit(_fit, distances, n_axes, seed)
        while wait([future], timeout=0.2).not_done:
            progress.report("Running UMAP; its first use takes about a minute")
        return future.result()
    except BrokenExecutor as error:
        _worker.cache_clear()
        message = "UMAP's process ended, perhaps for lack of memory. Try again, or use the MDS map."
        raise InputError(message) from error
    except Exception as error:
        raise InputError("UMAP failed on this table. Use the MDS map.") from error
    finally:
        if future:
            future.cancel()
