"""Long loops report here, and the caller decides how to show or stop them. This is rfviz's own."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from contextvars import ContextVar
from typing import Any, TypeVar

Item = TypeVar("Item")
Result = TypeVar("Result")
Listener = Callable[[str, float], None]  # (what is being done, share of it done); may raise
Mapper = Callable[[Callable[[Any], Any], Iterable[Any]], Iterator[Any]]  # works as `map` does

current: ContextVar[Listener] = ContextVar("listener", default=lambda step, share: None)


class Interjection(str):
    """A step that is shown as itself, whatever larger step it is part of."""


@contextmanager
def listening(listener: Listener) -> Iterator[None]:
    """Send the progress of the work inside the block to `listener`."""
    token = current.set(listener)
    try:
        yield
    finally:
        current.reset(token)


def report(step: str, share: float = 0.0) -> None:
    current.get()(step, share)


def each(
    step: str, function: Callable[[Item], Result], items: Sequence[Item], mapper: Mapper = map
) -> list[Result]:
    """Apply `function` to each item. Progress from inside it counts as part of this step."""
    outer = current.get()
    results: list[Result] = []

    def as_this_step(inner: str, _share: float) -> None:
        outer(inner if isinstance(inner, Interjection) else step, len(results) / len(items))

    def announced(item: Item) -> Result:
        report(step)
        return function(item)

    with listening(as_this_step):
        for result in mapper(announced, items):
            results.append(result)  # one at a time, since their number is the share done
    return results


def track(step: str, items: Iterable[Item], total: int) -> Iterator[Item]:
    """Pass `items` through, reporting before each."""
    for done, item in enumerate(items):
        report(step, done / total)
        yield item
