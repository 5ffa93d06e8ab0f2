"""Do the clusters merely follow something dull? One test for each thing that they might follow."""

from collections.abc import Callable
from dataclasses import dataclass

from rfviz.assess.drivers import collection, columns, rows
from rfviz.assess.drivers.scene import Driver, Scene

__all__ = ["Driver", "Drivers", "Scene", "find_drivers"]

# By what it rules out. A test returns None where it does not apply, and [] if it finds nothing.
_TESTS: dict[str, Callable[[Scene], list[Driver] | None]] = {
    "a few repeated rows": rows.repeated,
    "a way of answering": rows.answering,
    "what was missing": rows.missing,
    "a batch": collection.batch,
    "the date": collection.date,
    "the site": collection.site,
    "the order of the rows": collection.order,
    "one column": columns.one_column,
    "the overall level": columns.overall_level,
}


@dataclass(frozen=True)
class Drivers:
    found: tuple[Driver, ...]
    ruled_out: tuple[str, ...]

    @property
    def all_clear(self) -> str:
        """One quiet line, if nothing was found."""
        if any(not driver.is_handled for driver in self.found) or not self.ruled_out:
            return ""
        listed = " or ".join(filter(None, [", ".join(self.ruled_out[:-1]), self.ruled_out[-1]]))
        return f"The clusters do not merely follow {listed}."

    @property
    def sentences(self) -> list[str]:
        return [driver.sentence for driver in self.found]


def find_drivers(scene: Scene) -> Drivers:
    results = {what: test(scene) for what, test in _TESTS.items()}
    found = [driver for drivers in results.values() for driver in drivers or ()]
    # Batches are run one after another, so the same finding would be made three times.
    timed = [
        d for d in found if d.kind in ("batch", "date", "site", "row_order") and not d.is_handled
    ]
    found = [driver for driver in found if driver not in timed[1:]]
    return Drivers(tuple(found), tuple(what for what, drivers in results.items() if drivers == []))
