"""A folder of results, which holds one whole run or the one before it, and never a mixture.

A record in the folder has the checksum of each file that rfviz wrote. No other file is touched.
"""

import hashlib
import os
import shutil
import tempfile
from collections.abc import Callable, Collection, Iterator
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass, field
from pathlib import Path

import msgspec
from filelock import FileLock, Timeout

from rfviz import text
from rfviz.errors import InputError

LOCK = ".rfviz.lock"
WORK = Path(".rfviz.partial")
NEW = WORK / "new"
OLD = WORK / "old"
RECORD = ".rfviz.written"
ELSEWHERE = "Choose another --out."


@dataclass(frozen=True)
class Origin:
    """What made a folder's results. Two runs with equal origins give the same files."""

    command: str = ""
    source: str = ""  # the checksum of the input
    choices: str = ""  # the checksum of the version and the settings


@dataclass(frozen=True)
class Record:
    origin: Origin = field(default_factory=Origin)
    sha256: dict[str, str] = field(default_factory=dict)  # by name


class Folder:
    """Files are written aside, and appear together on `publish`."""

    def __init__(self, path: Path, inputs: Collection[Path]) -> None:
        self.path = path
        self._inputs = inputs
        self.written: dict[str, str] = {}  # the checksum of each new file, by name
        self._record = Record()
        with suppress(OSError, msgspec.MsgspecError):
            self._record = msgspec.json.decode((path / RECORD).read_bytes(), type=Record)
        self.origin = self._record.origin  # of the earlier results

    def earlier(self, names: Collection[str]) -> list[str]:
        """Return those of the files that are as rfviz wrote them, and are no input now."""
        return [name for name in names if self._is_ours(name) and not self._is_input(name)]

    def _is_ours(self, name: str) -> bool:
        path = self.path / name
        if name not in self._record.sha256 or not path.is_file():
            return False
        with _explained(f"Could not read {path}"), path.open("rb") as file:
            return hashlib.file_digest(file, "sha256").hexdigest() == self._record.sha256[name]

    def _is_input(self, name: str) -> bool:
        return (self.path / name).exists() and any(map((self.path / name).samefile, self._inputs))

    def check_room_for(self, names: Collection[str]) -> None:
        """Refuse to write over anything but an earlier result."""
        for name in names:
            if (self.path / name).is_dir():
                raise InputError(f"{self.path / name} is a folder. {ELSEWHERE}")
            if self._is_input(name):
                raise InputError(f"Writing to {self.path} would overwrite {name}. {ELSEWHERE}")
        ours = self.earlier(names)
        if foreign := [n for n in names if os.path.lexists(self.path / n) and n not in ours]:
            raise InputError(
                f"{self.path} holds {text.listing(foreign, 10)}, which rfviz has no record of "
                "writing, or which changed since. Choose another --out, or move or delete "
                f"{'it' if len(foreign) == 1 else 'them'}."
            )

    def write(self, name: str, content: bytes) -> None:
        aside = self.path / NEW / name
        with _explained(f"Could not write {self.path / name}"), aside.open("wb") as file:
            file.write(content)
            file.flush()
            os.fsync(file.fileno())
        self.written[name] = hashlib.sha256(content).hexdigest()

    def publish(self, origin: Origin, removing: Collection[str] = ()) -> list[str]:
        """Put the new files in place, and return which earlier ones of `removing` went.

        All the old files go before any new one comes. Any failure brings them back, and leaves
        the new ones in a folder of their own.
        """
        names = list(self.written)
        staying = {n: sha for n, sha in self._record.sha256.items() if n not in removing}
        self.write(RECORD, msgspec.json.encode(Record(origin, staying | self.written)))
        try:
            self.check_room_for(names)  # again, since the work may have taken long
            removed = self.earlier(removing)
            self._swap([*removed, *names, RECORD], [RECORD, *names])
        except InputError as error:
            with _explained(str(error).removesuffix(".")):
                kept = Path(tempfile.mkdtemp(prefix="finished-", dir=self.path))
                kept.rmdir()  # only its name is wanted
                (self.path / NEW).rename(kept)
            raise InputError(
                f"{error} The earlier files are unchanged, and the finished run is in {kept}."
            ) from error
        return removed

    def _swap(self, going: list[str], coming: list[str]) -> None:
        moves = [(self.path / n, self.path / OLD / n) for n in going if (self.path / n).exists()]
        moves += [(self.path / NEW / name, self.path / name) for name in coming]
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
def claimed(path: Path, inputs: Collection[Path]) -> Iterator[Folder]:
    """Yield the folder, once it is known to take writing. No other run can use it meanwhile."""
    with ExitStack() as cleaning:
        with _explained(f"Cannot write to the folder {path}"):
            for absent in reversed([p for p in (path, *path.parents) if not p.exists()]):
                absent.mkdir(exist_ok=True)
                cleaning.callback(_if_possible, absent.rmdir)  # which it is if it stays empty
            try:
                cleaning.enter_context(FileLock(path / LOCK, blocking=False))
            except Timeout:
                raise InputError(
                    f"Another run is writing to {path}. Wait for it, or choose another --out."
                ) from None
            # Windows refuses while the lock is held, and filelock removes it there.
            cleaning.callback(_if_possible, (path / LOCK).unlink)
            shutil.rmtree(path / WORK, ignore_errors=True)  # of a run that was killed
            cleaning.callback(shutil.rmtree, path / WORK, ignore_errors=True)
            for part in (NEW, OLD):
                (path / part).mkdir(parents=True)
        yield Folder(path, inputs)


def _if_possible(remove: Callable[[], None]) -> None:
    with suppress(OSError):
        remove()


@contextmanager
def _explained(what: str) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        advice = ELSEWHERE
        if isinstance(error, PermissionError):
            advice = "If it is open in Excel or elsewhere, close it; or choose another --out."
        raise InputError(f"{what}: {error.strerror}. {advice}") from error
