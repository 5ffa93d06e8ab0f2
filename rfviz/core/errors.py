"""What the method refuses, as numbers that are put into words outside. This is rfviz's own."""

from dataclasses import dataclass


@dataclass(eq=False)
class TooFewRowsError(ValueError):
    """There must be more distinct rows than clusters."""

    n_distinct: int
    n_clusters: int


@dataclass(eq=False)
class LeafSizeError(ValueError):
    """The rows differ, but the leaves are too large to tell enough of them apart."""

    leaf_size: int
    n_rows: int
    n_clusters: int
