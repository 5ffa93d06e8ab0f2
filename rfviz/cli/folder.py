"""A folder of results, which holds one whole run or the one before it, and never a mixture."""

import os
import shutil
from collections.abc import Collection, Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

from filelock import FileLock, Timeout

from rfviz.errors import InputError

LOCK, WORK = ".rfviz.lock", ".rfviz.partial"


class Folder:
    """Files are written aside, and appear together on `publish`."""

    def __init__(self, path: Path) -> None:
        self.path, self._new, self._old = path, path / WORK / "new", path / WORK / "old"

    def holds(self, names: Collection[str]) -> list[str]:
        return [name for name in names if (self.path / name).exists()]

    def write(self, name: str, content: bytes) -> None:
        with (
            _explained(f"Could not write {self.path / name}"),
            (self._new / name).open("wb") as file,
        ):
            file.write(content)
            file.flush()
            os.fsync(file.fileno())

    def publish(self, removing: Collection[str] = ()) -> None:
        """All the old files go before any new one comes, and any failure brings them back."""
        names = [path.name for path in self._new.iterdir()]
        moves = [(self.path / name, self._old / name) for name in self.holds({*names, *removing})]
        moves += [(self._new / name, self.path / name) for name in names]
        with ExitStack() as undo:
            for source, target in moves:
                undo.callback(_move_back, target, source)
                with _explained(f"Could not replace {self.path / source.name}"):
                    source.replace(target)
            undo.pop_all()


def _move_back(moved: Path, home: Path) -> None:
    if not home.exists():
        moved.replace(home)


@contextmanager
def claimed(path: Path, names: Collection[str], inputs: Collection[Path]) -> Iterator[Folder]:
    """Before the long work: the folder takes writing, and no other run can use it meanwhile."""
    for name in names:
        if (path / name).is_dir():
            raise InputError(f"{path / name} is a folder. Choose another --out.")
        if (path / name).exists() and any(map((path / name).samefile, inputs)):
            raise InputError(f"Writing to {path} would overwrite {name}. Choose another --out.")
    with ExitStack() as cleaning:
        with _explained(f"Cannot write to the folder {path}"):
            for absent in reversed([p for p in (path, *path.parents) if not p.exists()]):
                absent.mkdir(exist_ok=True)
                cleaning.callback(_remove_if_empty, absent)
            try:
                cleaning.enter_context(FileLock(path / LOCK, blocking=False))
            except Timeout:
                raise InputError(
                    f"Another run is writing to {path}. Wait for it, or choose another --out."
                ) from None
            cleaning.callback(_unlink, path / LOCK)
            shutil.rmtree(path / WORK, ignore_errors=True)  # of a run that was killed
            cleaning.callback(shutil.rmtree, path / WORK, ignore_errors=True)
            for part in ("new", "old"):
                (path / WORK / part).mkdir(parents=True)
        yield Folder(path)


def _remove_if_empty(folder: Path) -> None:
    with suppress(OSError):
        folder.rmdir()


def _unlink(lock: Path) -> None:
    with suppress(OSError):  # Windows refuses while it is held, and filelock removes it there
        lock.unlink()


@contextmanager
def _explained(what: str) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise InputError(f"{what}: {error.strerror}. Choose another --out.") from error
