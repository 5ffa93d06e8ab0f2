"""Do the clusters merely follow something dull? One test for each thing that they might follow."""

from collections.abc import Callable
from dataclasses import replace

from rfviz.assess.drivers import collection, columns, rows
from rfviz.assess.drivers.inputs import ConfounderInputs, Driver, Kind

__all__ = ["ConfounderInputs", "Driver", "Kind", "find_drivers"]

# A test returns None where it does not apply, and [] if it finds nothing.
_TESTS: tuple[Callable[[ConfounderInputs], list[Driver] | None], ...] = (
    rows.repeated,
    rows.answering,
    rows.missing,
    collection.batch,
    collection.date,
    collection.site,
    collection.order,
    columns.one_column,
    columns.overall_level,
)
_OF_COLLECTION = ("batch", "date", "site", "row_order")


def find_drivers(confounder_inputs: ConfounderInputs) -> tuple[Driver, ...]:
    inputs = replace(confounder_inputs)  # a copy, so that the samples that it caches are freed
    found = [driver for test in _TESTS for driver in test(inputs) or ()]
    # Batches are run one after another, so the same finding would be made three times.
    timed = [driver for driver in found if driver.kind in _OF_COLLECTION and not driver.is_handled]
    return tuple(driver for driver in found if driver not in timed[1:])
