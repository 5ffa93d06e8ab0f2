"""Growing the trees on an existing Dask cluster."""

from collections.abc import Iterator
from contextlib import contextmanager
from importlib.metadata import version

from rfviz import __version__
from rfviz.core import parallel
from rfviz.errors import InputError

TIMEOUT_SECONDS = 5


def _version_of(package: str) -> str:
    return __version__ if package == "rfviz" else version(package)


@contextmanager
def running_on(scheduler: str | None) -> Iterator[None]:
    """Send the trees grown inside the block to that scheduler's workers; None keeps them here."""
    if not scheduler:
        yield
        return
    try:
        from distributed import Client
    except ImportError as error:
        raise InputError(
            'Using a scheduler needs Dask. Install rfviz with its extra: pip install ".[dask]".'
        ) from error
    try:
        client = Client(scheduler, timeout=TIMEOUT_SECONDS, set_as_default=False)
    except (OSError, ValueError) as error:
        raise InputError(
            f"No Dask scheduler answered at {scheduler}. Check the address, and that it is running."
        ) from error
    with client:
        try:
            client.wait_for_workers(1, timeout=TIMEOUT_SECONDS)
        except TimeoutError as error:
            raise InputError(f"The Dask scheduler at {scheduler} has no workers.") from error
        # Other versions could grow other trees from the same seeds.
        for package in ("rfviz", "scikit-learn", "numpy", "numba"):
            ours = _version_of(package)
            try:
                same = set(client.run(_version_of, package).values()) == {ours}
            except Exception:  # such as a worker that cannot import rfviz
                same = False
            if not same:
                raise InputError(f"Every Dask worker needs {package} {ours} installed.")
        size = sum(client.nthreads().values())
        token = parallel.cluster.set((client.get_executor(pure=False), size))
        try:
            yield
        finally:
            parallel.cluster.reset(token)
