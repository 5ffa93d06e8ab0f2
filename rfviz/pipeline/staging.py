"""Results that are computed on demand, and keyed by everything that they depend on."""

import hashlib
import threading
import zlib
from collections import OrderedDict
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import Any

import numpy as np

KEPT_PER_STAGE = 2  # so that undoing a change brings its results straight back
_PENDING = object()


@dataclass(frozen=True)
class Stage:
    compute: Callable[[Any], Any]
    upstream: tuple[str, ...]
    settings: tuple[str, ...]


class Inputs:
    """What a stage may see: as attributes, the data and the stages and settings it declared."""

    def __init__(
        self, name: str, stage: Stage, get: Callable[[str], Any], choices: Mapping[str, Any]
    ) -> None:
        self._name, self._stage, self._get, self._choices = name, stage, get, choices

    def __getattr__(self, name: str) -> Any:
        if name in self._stage.upstream:
            return self._get(name)
        if name in ("data", *self._stage.settings):
            return self._choices[name]
        raise AttributeError(f"Stage {self._name} did not declare {name}")

    def rng(self) -> np.random.Generator:
        """From the user's seed and the stage's name, so the order of work changes nothing."""
        return np.random.default_rng([self.seed, zlib.crc32(self._name.encode())])


@dataclass
class Cell:
    """Holds one result. Shared by all versions of an analysis in which it is valid."""

    key: str
    value: Any = _PENDING
    lock: threading.Lock = field(default_factory=threading.Lock)

    @property
    def ready(self) -> bool:
        return self.value is not _PENDING


class Shelf:
    """The recent cells of one table's analysis."""

    def __init__(self) -> None:
        self._recent: dict[str, OrderedDict[str, Cell]] = {}
        self._lock = threading.Lock()

    def cells(
        self, stages: Mapping[str, Stage], choices: Mapping[str, Any], current: Mapping[str, Cell]
    ) -> dict[str, Cell]:
        """A cell per stage for these settings, reusing any that is still valid."""
        cells: dict[str, Cell] = {}
        with self._lock:
            for name, stage in stages.items():
                inputs = [choices[setting] for setting in stage.settings]
                inputs += [cells[upstream].key for upstream in stage.upstream]
                key = hashlib.sha256(repr((name, inputs)).encode()).hexdigest()
                recent = self._recent.setdefault(name, OrderedDict())
                if name in current:
                    recent[current[name].key] = current[name]
                    recent.move_to_end(current[name].key)
                cells[name] = recent[key] = recent.pop(key, Cell(key))
                for old in [k for k, cell in recent.items() if k != key and not cell.ready]:
                    del recent[old]
                while len(recent) > KEPT_PER_STAGE:
                    recent.popitem(last=False)
        return cells
