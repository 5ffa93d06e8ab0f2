"""The method's refusals, as messages for the user."""

from collections.abc import Iterator
from contextlib import contextmanager

from rfviz.core.errors import LeafSizeError, TooFewRowsError
from rfviz.core.params import ForestParams
from rfviz.errors import InputError


@contextmanager
def refusals_in_words() -> Iterator[None]:
    """Turn a refusal by `rfviz.core` inside the block into an `InputError`."""
    try:
        yield
    except TooFewRowsError as error:
        most = error.n_distinct - 1
        advice = f"Ask for at most {most:,}, or load" if most > 1 else "Load"
        raise InputError(
            f"{error.n_distinct:,} distinct rows are too few for {error.n_clusters:,} clusters. "
            f"{advice} more varied rows or columns."
        ) from None
    except LeafSizeError as error:
        raise InputError(
            f"A leaf size of {error.leaf_size:,} is too large for {error.n_rows:,} rows: the trees "
            f"can hardly split them, let alone into {error.n_clusters:,} clusters. Lower the leaf "
            f"size; the default is {ForestParams.leaf_size}."
        ) from None
