"""Loops that numba compiles once per install, and keeps on disk. This is rfviz's own.

A kernel reads its arguments and returns new arrays, with Python's lock released. Sums are of whole
numbers or in a fixed order, so that every processor gives the same digits. numba notices a change
only in a kernel's own file, so a kernel is kept under a checksum of all that it uses.
"""

import operator
import threading
import zlib
from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor, wait
from contextlib import suppress
from functools import partial, wraps
from inspect import signature
from types import CodeType
from typing import Annotated, Any, ParamSpec, TypeVar, get_args

import numba
import numpy as np

from rfviz.core import progress

Parameters = ParamSpec("Parameters")
Result = TypeVar("Result")

# What a kernel can take, beside int and bool: the number of axes, and the types compiled for.
Integers = Annotated[np.ndarray, 1, np.int32]
Longs = Annotated[np.ndarray, 1, np.int64]
Floats = Annotated[np.ndarray, 1, np.float32]
Doubles = Annotated[np.ndarray, 1, np.float64]
ByteTable = Annotated[np.ndarray, 2, np.uint8]
LeafTable = Annotated[np.ndarray, 2, np.uint16]
IntegerTable = Annotated[np.ndarray, 2, np.int32]
FloatTable = Annotated[np.ndarray, 2, np.float32]
DoubleTable = Annotated[np.ndarray, 2, np.float64]
Matrix = Annotated[np.ndarray, 2, np.float32, np.float64]  # too large to widen, too exact to narrow

LANES = 8  # a loop over a multiple of this many floats is done wholly in vector instructions
PREPARING = "Preparing rfviz for this computer, which is needed only once"
LOADING_SECONDS = 1.5  # loading from disk takes less, and needs no word

_compiler = ThreadPoolExecutor(1, "rfviz compiler")
_starters: list[Callable[[], Future[Any]]] = []


def helper(function: Callable[Parameters, Result]) -> Callable[Parameters, Result]:
    """Compile a function into each kernel that calls it."""
    options: dict[str, Any] = {"forceinline": True, "no_cpython_wrapper": True}
    return numba.njit(function, error_model="numpy", **options)


def kernel(function: Callable[Parameters, Result]) -> Callable[Parameters, Result]:
    """Compile a function for its annotated types alone, to which arguments are converted."""
    kinds = [parameter.annotation for parameter in signature(function).parameters.values()]
    started: list[Future[Any]] = []
    converters = list(map(_converter, kinds))
    lock = threading.Lock()

    def start() -> Future[Any]:
        with lock:
            if not started:
                started.append(_compiler.submit(_compile, function, kinds))
        return started[0]

    @wraps(function)
    def call(*arguments: Any) -> Result:
        if not (started and started[0].done()):
            wait([start()], LOADING_SECONDS)
            while wait(started, 0.2).not_done:
                progress.report(progress.Interjection(PREPARING))
        return started[0].result()(*map(operator.call, converters, arguments))

    _starters.append(start)
    return call  # type: ignore[return-value]


def _compile(function: Any, kinds: list[Any]) -> Any:
    """Return the function compiled, from the cache if that can be read, and into it if it can."""
    ingredients = _ingredients(function.__code__, function.__globals__)
    function.__qualname__ += f"_{zlib.crc32(repr(ingredients).encode()):08x}"  # names its files

    def attempt(*, cached: bool, afresh: bool = False) -> Any:
        compiled: Any = numba.njit(function, nogil=True, error_model="numpy", cache=cached)
        if afresh:
            compiled.recompile()  # empties the cache's index
        for choice in (0, -1):
            compiled.compile(tuple(_numba_type(kind, choice) for kind in kinds))
        compiled.disable_compile()
        return compiled

    # A damaged file can raise anything. A fault of our own is raised again by the last attempt.
    for afresh in (False, True):
        with suppress(Exception):
            return attempt(cached=True, afresh=afresh)
    return attempt(cached=False)


def _ingredients(item: Any, namespace: dict[str, Any]) -> Any:
    """Return a function's code, with the helpers and constants that it names, as plain values."""
    if hasattr(item, "py_func"):
        return _ingredients(item.py_func.__code__, item.py_func.__globals__)
    if not isinstance(item, CodeType):
        return item if isinstance(item, int | float | str | tuple | np.generic) else None
    used = (*item.co_consts, *map(namespace.get, item.co_names))
    return item.co_code, item.co_names, [_ingredients(part, namespace) for part in used]


def prepare() -> list[Future[Any]]:
    """Start compiling or loading all the kernels that have been imported, and return at once."""
    return [start() for start in _starters]


def _numba_type(kind: Any, choice: int) -> Any:
    if not get_args(kind):
        return numba.typeof(kind(0))
    _, n_axes, *dtypes = get_args(kind)
    return numba.types.Array(numba.from_dtype(dtypes[choice]), n_axes, "C", readonly=True)


def _converter(kind: Any) -> Callable[[Any], Any]:
    if not get_args(kind):
        return kind
    _, _, *dtypes = get_args(kind)
    if len(dtypes) > 1:
        return np.ascontiguousarray
    return partial(np.ascontiguousarray, dtype=dtypes[0])
