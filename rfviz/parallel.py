"""Many small tasks on threads, or on a cluster if `distributed.running_on` has named one."""

import threading
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, suppress
from contextvars import ContextVar
from functools import cache, partial
from typing import Any, TypeVar

from joblib import Parallel, delayed
from threadpoolctl import ThreadpoolController

Item = TypeVar("Item")
Result = TypeVar("Result")

# Not joblib's own setting, which falls back to one thread whenever it overrides a backend.
_n_jobs: ContextVar[int | None] = ContextVar("n_jobs", default=None)


@cache
def _pools() -> ThreadpoolController:
    return ThreadpoolController()


def _limit_blas() -> Any:
    return _pools().limit(limits=1, user_api="blas")


class _SharedLimit:
    """OpenBLAS's limit holds for the whole process, and only the thread that set it can lift it.

    So a thread of its own holds it, from the start of the first job to the end of the last.
    """

    def __init__(self) -> None:
        self._lock, self._n_jobs = threading.Lock(), 0

    def __enter__(self) -> None:
        with self._lock:
            if not self._n_jobs:
                self._holder = ThreadPoolExecutor(1)
                self._limit = self._holder.submit(_limit_blas).result()
            self._n_jobs += 1

    def __exit__(self, *_: object) -> None:
        with self._lock:
            self._n_jobs -= 1
            if not self._n_jobs:
                with self._holder, suppress(RuntimeError):  # raised while Python is exiting
                    self._holder.submit(self._limit.restore_original_limits).result()


_shared_limit = _SharedLimit()


@contextmanager
def threads(n_jobs: int | None) -> Iterator[None]:
    """Work inside the block uses this many threads; -1 is one per core.

    Linear algebra keeps to one: its threads would compete with ours, and change last digits.
    """
    token = _n_jobs.set(n_jobs)
    try:
        with _shared_limit, _limit_blas():  # in MKL, each thread has a limit of its own
            yield
    finally:
        _n_jobs.reset(token)


def in_parallel(
    function: Callable[[Item], Result],
    items: Sequence[Item],
    per_task: int = 10,
    *,
    here: bool = False,
    brief: bool = False,
) -> Iterator[Result]:
    """`map`, in order. Items carry their own seeds, so how they are shared out changes nothing.

    `here` is for work that is quicker done than sent to a cluster. `brief` is for calls that
    are mostly Python, which threads would only slow.
    """
    batches = [items[i : i + per_task] for i in range(0, len(items), per_task)]
    if here and len(batches) == 1:
        yield from map(function, items)
        return
    require = "sharedmem" if here else None
    parallel = Parallel(
        1 if brief else _n_jobs.get(), prefer="threads", require=require, return_as="generator"
    )
    # Bound to the task: Dask would keep a large argument on one worker, and lose it with that one.
    task = delayed(partial(_apply, function))
    for results in parallel(task(batch) for batch in batches):
        yield from results


def _apply(function: Callable[[Item], Result], items: Sequence[Item]) -> list[Result]:
    return [function(item) for item in items]
