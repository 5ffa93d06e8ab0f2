"""Results that are computed on demand, and keyed by everything that they depend on."""

import threading
import zlib
from collections import OrderedDict
from collections.abc import Callable, Collection, Mapping
from dataclasses import dataclass, field
from typing import Any, Generic, TypeVar, cast
from weakref import WeakValueDictionary

import numpy as np

from rfviz.analysis.carrying import Membership
from rfviz.analysis.settings import Settings
from rfviz.table.matching import NewRows
from rfviz.table.table import Source, Table

Result = TypeVar("Result")
ALWAYS_KEPT = 2  # per stage, however little memory there is: the present result and the one before
_PENDING = object()


@dataclass(frozen=True, eq=False, repr=False)
class Stage(Generic[Result]):
    name: str
    compute: Callable[["Inputs"], Result]
    upstream: tuple["Stage[Any]", ...]
    choices: tuple[str, ...]
    by_result: bool

    def __repr__(self) -> str:
        return self.name


STAGES: list[Stage[Any]] = []  # each comes after those that it needs


def stage(
    *needs: Stage[Any] | str, by_result: bool = False
) -> Callable[[Callable[["Inputs"], Result]], Stage[Result]]:
    """Declare a stage, named after its function, with the stages and settings that it needs.

    Later stages know a `by_result` stage by its result's `repr`, and not by its inputs, so they
    outlive a change that comes to the same thing. It must be quick: asking for a key computes it.
    """

    def declare(compute: Callable[["Inputs"], Result]) -> Stage[Result]:
        upstream = tuple(need for need in needs if isinstance(need, Stage))
        choices = tuple(need for need in needs if isinstance(need, str))
        STAGES.append(declared := Stage(compute.__name__, compute, upstream, choices, by_result))
        return declared

    return declare


class _Declared:
    def __init__(self, owner: Stage[Any], choices: Mapping[str, Any]) -> None:
        self._owner, self._choices = owner, choices

    def __getattr__(self, name: str) -> Any:
        if name not in self._owner.choices:
            raise AttributeError(f"Stage {self._owner} did not declare {name}")
        return self._choices[name]


class Inputs:
    """What a stage may see: the data, and the stages and choices that it declared."""

    def __init__(
        self,
        owner: Stage[Any],
        data: Source | Table,
        get: Callable[[Stage[Any]], Any],
        has: Callable[[Stage[Any]], bool],
        choices: Mapping[str, Any],
    ) -> None:
        self._owner, self._get, self._has = owner, get, has
        self._declared = _Declared(owner, choices)
        self.data, self.settings = data, cast(Settings, self._declared)

    def __getitem__(self, upstream: Stage[Result]) -> Result:
        if upstream not in self._owner.upstream:
            raise LookupError(f"Stage {self._owner} did not declare {upstream}")
        return self._get(upstream)

    def if_ready(self, upstream: Stage[Result]) -> Result | None:
        """For a short cut to a result that would be the same without it."""
        return self[upstream] if self._has(upstream) else None

    @property
    def new_rows(self) -> NewRows:
        return self._declared.new_rows

    @property
    def merged_before(self) -> tuple[Membership, ...]:
        return self._declared.merged_before

    @property
    def named_before(self) -> tuple[Membership, ...]:
        return self._declared.named_before

    def rng(self, like: Stage[Any] | None = None) -> np.random.Generator:
        """From the user's seed and the stage's name, so the order of work changes nothing."""
        name = (like or self._owner).name
        return np.random.default_rng([self.settings.seed, zlib.crc32(name.encode())])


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
