"""Long loops report here; whoever started the work decides how to show it, or to stop it."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from contextvars import ContextVar
from typing import TypeVar

Item = TypeVar("Item")
Result = TypeVar("Result")
Listener = Callable[[str, float], None]  # (what is being done, share of it done); may raise

_listener: ContextVar[Listener] = ContextVar("listener", default=lambda step, share: None)


@contextmanager
def listening(listener: Listener) -> Iterator[None]:
    """Send the progress of the work inside the block to `listener`."""
    token = _listener.set(listener)
    try:
        yield
    finally:
        _listener.reset(token)


def report(step: str, share: float = 0.0) -> None:
    _listener.get()(step, share)


def each(step: str, function: Callable[[Item], Result], items: Sequence[Item]) -> list[Result]:
    """Apply `function` to each item. Progress from inside it counts as part of this step."""
    outer = _listener.get()
    results: list[Result] = []
    with listening(lambda _step, _share: outer(step, len(results) / len(items))):
        for item in items:
            report(step)
            results.append(function(item))
    return results


def track(step: str, items: Iterable[Item], total: int) -> Iterator[Item]:
    """Pass `items` through, reporting before each."""
    for done, item in enumerate(items):
        report(step, done / total)
        yield item
