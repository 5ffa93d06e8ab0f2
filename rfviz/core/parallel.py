"""Many small tasks on threads, or on a cluster if one has been named. This is rfviz's own."""

import threading
from collections import deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import CancelledError, Executor, Future, ThreadPoolExecutor
from contextlib import contextmanager, suppress
from contextvars import ContextVar, copy_context
from functools import cache, partial
from importlib import import_module
from itertools import chain, islice
from typing import Any, TypeVar

from joblib import effective_n_jobs
from threadpoolctl import ThreadpoolController

from rfviz.core import progress

Item = TypeVar("Item")
Result = TypeVar("Result")

TASKS_AHEAD = 3  # per thread: enough to keep it busy, and few enough to hold their results

_n_threads: ContextVar[int] = ContextVar("n_threads", default=1)
cluster: ContextVar[tuple[Executor, int] | None] = ContextVar("cluster", default=None)  # its size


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
        self._lock = threading.Lock()
        self._n_jobs = 0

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
_importing = threading.Lock()


@contextmanager
def threads(n_jobs: int | None) -> Iterator[None]:
    """Give the work inside the block this many threads; -1 is one per core.

    Linear algebra keeps to one: its threads would compete with ours, and change last digits.
    """
    token = _n_threads.set(n_jobs if n_jobs == 1 else effective_n_jobs(n_jobs))
    try:
        with _shared_limit, _limit_blas():  # in MKL, each thread has a limit of its own
            yield
    finally:
        _n_threads.reset(token)


def late_import(name: str) -> Any:
    """Import a library that takes a second to load, and that a default run may not need.

    One at a time: two threads that enter a package by different modules can block each other.
    """
    with _importing:
        return import_module(name)


def in_threads(function: Callable[[Item], Result], items: Iterable[Item]) -> Iterator[Result]:
    """Map over items on threads, in order. Items carry their own seeds, so no result changes.

    Work inside a task keeps to its thread, reports as usual, and stops when its caller does.
    """
    rest = iter(items)
    first = list(islice(rest, 2))
    n_threads = _n_threads.get()
    if n_threads == 1 or len(first) < 2:
        yield from map(function, chain(first, rest))
        return
    listener = progress.current.get()
    stopped = threading.Event()

    def listen(step: str, share: float) -> None:
        if stopped.is_set():
            raise CancelledError
        listener(step, share)

    def task(item: Item) -> Result:
        _n_threads.set(1)
        with progress.listening(listen):
            return function(item)

    with ThreadPoolExecutor(n_threads, "rfviz worker", _limit_blas) as pool:
        try:
            futures = (pool.submit(copy_context().run, task, item) for item in chain(first, rest))
            yield from _in_order(futures, n_threads)
        finally:
            stopped.set()


def in_chunks(
    function: Callable[[Item], Result], items: Sequence[Item], size: int
) -> Iterator[Result]:
    """Map on threads, with `size` items to a task, since each is too brief to hand over."""
    chunks = (items[i : i + max(size, 1)] for i in range(0, len(items), max(size, 1)))
    return chain.from_iterable(in_threads(lambda chunk: list(map(function, chunk)), chunks))


def on_workers(function: Callable[[Item], Result], items: Iterable[Item]) -> Iterator[Result]:
    """Map over items on the cluster if there is one, and else on threads."""
    if (remote := cluster.get()) is None:
        return in_threads(function, items)
    executor, n_threads = remote
    # Bound to the task: Dask would keep a large argument on one worker, and lose it with that one.
    return _in_order((executor.submit(partial(function, item)) for item in items), n_threads)


def _in_order(futures: Iterator[Future[Result]], n_threads: int) -> Iterator[Result]:
    started = deque(islice(futures, TASKS_AHEAD * n_threads))
    try:
        while started:
            yield started.popleft().result()
            started.extend(islice(futures, 1))
    finally:
        for future in started:
            future.cancel()
