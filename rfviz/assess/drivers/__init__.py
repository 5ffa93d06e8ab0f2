"""Do the clusters merely follow something dull? One test for each thing that they might follow."""

from collections.abc import Callable
from dataclasses import dataclass, replace

from rfviz.assess.drivers import collection, columns, rows
from rfviz.assess.drivers.inputs import ConfounderInputs, Driver, Kind

__all__ = ["ConfounderInputs", "Driver", "Drivers", "Kind", "find_drivers"]

# A test returns None where it does not apply, and [] if it finds nothing.
_TESTS: dict[Kind, Callable[[ConfounderInputs], list[Driver] | None]] = {
    "repeats": rows.repeated,
    "answering": rows.answering,
    "missing": rows.missing,
    "batch": collection.batch,
    "date": collection.date,
    "site": collection.site,
    "row_order": collection.order,
    "column": columns.one_column,
    "level": columns.overall_level,
}
_OF_COLLECTION = ("batch", "date", "site", "row_order")


@dataclass(frozen=True)
class Drivers:
    found: tuple[Driver, ...]
    ruled_out: tuple[Kind, ...]


def find_drivers(confounder_inputs: ConfounderInputs) -> Drivers:
    inputs = replace(confounder_inputs)  # a copy, so that the samples that it caches are freed
    results = {kind: test(inputs) for kind, test in _TESTS.items()}
    found = [driver for drivers in results.values() for driver in drivers or ()]
    # Batches are run one after another, so the same finding would be made three times.
    timed = [driver for driver in found if driver.kind in _OF_COLLECTION and not driver.is_handled]
    found = [driver for driver in found if driver not in timed[1:]]
    return Drivers(tuple(found), tuple(kind for kind, drivers in results.items() if drivers == []))
