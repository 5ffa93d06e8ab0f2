"""Stages: results that are computed on demand, and keyed by everything that they depend on.

A stage's parameters are its needs, as a pytest fixture's are. Each names an earlier stage, or else
a setting or another input of the analysis, such as `rng`. One after a `*` never names a stage.
"""

import inspect
import threading
import zlib
from collections import OrderedDict
from collections.abc import Callable, Collection
from dataclasses import dataclass, field
from typing import Any, Generic, TypeVar, get_args, get_origin, get_type_hints
from weakref import WeakValueDictionary

from numpy.random import Generator, default_rng

from rfviz.analysis.settings import Settings

Result = TypeVar("Result")

ALWAYS_KEPT = 2  # per stage, however little memory there is: the present result and the one before
_PENDING = object()
_OTHER_INPUTS = ("data", "field_options", "new_rows", "merged_before", "named_before")
_INPUT_TYPES = get_type_hints(Settings) | {"rng": Generator} | dict.fromkeys(_OTHER_INPUTS)


@dataclass(frozen=True)
class Lazy(Generic[Result]):
    """What a stage receives for a need that it annotates so: a result that it may not ask for."""

    get: Callable[[], Result]
    is_ready: Callable[[], bool]


@dataclass(frozen=True, eq=False, repr=False)
class Stage(Generic[Result]):
    name: str
    compute: Callable[..., Result]
    result_type: Any
    upstream: tuple["Stage[Any]", ...]
    lazy: frozenset[str]  # the names of those of them that it receives as `Lazy`
    inputs: tuple[str, ...]
    by_result: bool
    stream: str

    def __repr__(self) -> str:
        return self.name

    def rng(self, seed: int) -> Generator:
        """Return the stage's own random numbers, so that the order of work changes nothing."""
        return default_rng([seed, zlib.crc32(self.stream.encode())])


STAGES: dict[str, Stage[Any]] = {}  # each comes after those that it needs


def stage(
    compute: Callable[..., Result], name: str = "", *, by_result: bool = False, stream: str = ""
) -> Stage[Result]:
    """Declare a function or a class as a stage. A need of the wrong type is refused."""
    name = name or compute.__name__
    if name in STAGES:
        raise TypeError(f"There is a stage named {name} already")
    signature = inspect.signature(compute, eval_str=True)
    earlier: dict[str, Stage[Any]] = {}
    lazy = frozenset(n for n, p in signature.parameters.items() if get_origin(p.annotation) is Lazy)
    for need, parameter in signature.parameters.items():
        wanted = get_args(parameter.annotation)[0] if need in lazy else parameter.annotation
        if need in STAGES and parameter.kind is not parameter.KEYWORD_ONLY:
            earlier[need] = STAGES[need]
        elif need not in _INPUT_TYPES:
            raise TypeError(f"Stage {name} needs {need}, which is no earlier stage and no setting")
        offered = earlier[need].result_type if need in earlier else _INPUT_TYPES[need]
        if offered and wanted is not parameter.empty and not _fits(offered, wanted):
            raise TypeError(f"Stage {name} takes {need} as {wanted}, but it is {offered}")
    upstream = tuple(earlier.values())
    inputs = tuple(need for need in signature.parameters if need not in earlier)
    result = compute if isinstance(compute, type) else signature.return_annotation
    STAGES[name] = Stage(name, compute, result, upstream, lazy, inputs, by_result, stream or name)
    return STAGES[name]


def _fits(offered: Any, wanted: Any) -> bool:
    """Return whether the types are equal, or differ only as a tuple and a `Sequence` do."""
    items = tuple(item for item in get_args(offered) if item is not ...)
    is_alike = bool(items) and items == get_args(wanted)
    return offered == wanted or (is_alike and issubclass(get_origin(offered), get_origin(wanted)))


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

    def slot(self, owner: Stage[Any], key: str) -> Slot:
        with self._lock:
            if key in (finished := self._finished.get(owner, OrderedDict())):
                finished.move_to_end(key)
            return self._in_use.setdefault(key, Slot(key))

    def give(self, slot: Slot, value: Any) -> None:
        """Pin a result that was loaded from a project, since computing it again could change it."""
        slot.value = value
        self._given.append(slot)

    def keep(self, owner: Stage[Any], slot: Slot, room: Callable[[], int]) -> None:
        """Drop the stage's least recently used results until the others fit in `room` bytes."""
        with self._lock:
            finished = self._finished.setdefault(owner, OrderedDict())
            finished[slot.key] = slot
            while len(finished) > ALWAYS_KEPT and sum(s.size for s in finished.values()) > room():
                finished.popitem(last=False)

    def keep_only(self, slots: Collection[Slot]) -> None:
        with self._lock:
            for finished in self._finished.values():
                for key in [key for key, slot in finished.items() if slot not in slots]:
                    del finished[key]
