"""Stages: results that are computed on demand, and keyed by everything that they depend on.

A stage's parameters are its needs, as a pytest fixture's are. Those before the `*` name earlier
stages. Those after it name settings, or one of the analysis's other inputs, such as `rng`.
"""

import inspect
import threading
import zlib
from collections import OrderedDict
from collections.abc import Callable, Collection
from dataclasses import dataclass, field
from typing import Any, Generic, TypeVar, get_args, get_origin
from weakref import WeakValueDictionary

import numpy as np

Result = TypeVar("Result")

ALWAYS_KEPT = 2  # per stage, however little memory there is: the present result and the one before
_PENDING = object()


@dataclass(frozen=True)
class Lazy(Generic[Result]):
    """What a stage receives for a need that it annotates so: a result that it may not ask for."""

    get: Callable[[], Result]
    is_ready: Callable[[], bool]


@dataclass(frozen=True, eq=False, repr=False)
class Stage(Generic[Result]):
    name: str
    compute: Callable[..., Result]
    upstream: tuple["Stage[Any]", ...]
    lazy: frozenset[str]  # the names of those of them that it receives as `Lazy`
    inputs: tuple[str, ...]
    by_result: bool
    stream: str

    def __repr__(self) -> str:
        return self.name

    def rng(self, seed: int) -> np.random.Generator:
        """Return the stage's own random numbers, so that the order of work changes nothing."""
        return np.random.default_rng([seed, zlib.crc32(self.stream.encode())])


STAGES: dict[str, Stage[Any]] = {}  # each comes after those that it needs


def stage(
    compute: Callable[..., Result], *, by_result: bool = False, stream: str = ""
) -> Stage[Result]:
    """Declare a function as a stage of that name. A need of the wrong type is refused."""
    name = compute.__name__
    parameters = inspect.signature(compute).parameters.values()
    if name in STAGES:
        raise TypeError(f"There is a stage named {name} already")
    needs = {p.name: p.annotation for p in parameters if p.kind is not p.KEYWORD_ONLY}
    lazy = frozenset(need for need, kind in needs.items() if get_origin(kind) is Lazy)
    for need, kind in needs.items():
        result = STAGES[need].compute.__annotations__["return"]
        if result != (get_args(kind)[0] if need in lazy else kind):
            raise TypeError(f"Stage {name} takes {need} as {kind}, but it is {result}")
    inputs = tuple(p.name for p in parameters if p.name not in needs)
    upstream = tuple(STAGES[need] for need in needs)
    STAGES[name] = Stage(name, compute, upstream, lazy, inputs, by_result, stream or name)
    return STAGES[name]


def stage_by_result(compute: Callable[..., Result]) -> Stage[Result]:
    """Declare a stage that later ones know by its result's `repr`, and not by its needs.

    They then outlive a change that comes to the same thing. It must be quick, since asking for
    their keys computes it.
    """
    return stage(compute, by_result=True)


def stage_with_stream(stream: str) -> Callable[[Callable[..., Result]], Stage[Result]]:
    """Declare a stage whose random numbers go by another name than its own."""
    return lambda compute: stage(compute, stream=stream)


@dataclass(eq=False)
class Slot:
    """Holds one result. Shared by all versions of an analysis in which it is valid."""

    key: str
    value: Any = _PENDING
    size: int = 0  # in bytes, roughly, of all that the result keeps alive
    lock: threading.Lock = field(default_factory=threading.Lock)

    @property
    def ready(self) -> bool:
        return self.value is not _PENDING


class Shelf:
    """The results of all versions of one table's analysis, as far as there is room."""

    def __init__(self) -> None:
        self._in_use: WeakValueDictionary[str, Slot] = WeakValueDictionary()
        self._finished: dict[Stage[Any], OrderedDict[str, Slot]] = {}
        self._given: list[Slot] = []
        self._lock = threading.Lock()

    def cell(self, owner: Stage[Any], key: str) -> Slot:
        with self._lock:
            if key in (finished := self._finished.get(owner, OrderedDict())):
                finished.move_to_end(key)
            return self._in_use.setdefault(key, Slot(key))

    def give(self, cell: Slot, value: Any) -> None:
        """A result from elsewhere is never dropped, since computing it again could change it."""
        cell.value = value
        self._given.append(cell)

    def keep(self, owner: Stage[Any], cell: Slot, room: Callable[[], int]) -> None:
        """Drop the stage's least recently used results until the others fit in `room` bytes."""
        with self._lock:
            finished = self._finished.setdefault(owner, OrderedDict())
            finished[cell.key] = cell
            while len(finished) > ALWAYS_KEPT and sum(c.size for c in finished.values()) > room():
                finished.popitem(last=False)

    def keep_only(self, cells: Collection[Slot]) -> None:
        with self._lock:
            for finished in self._finished.values():
                for key in [key for key, cell in finished.items() if cell not in cells]:
                    del finished[key]
