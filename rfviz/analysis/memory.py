"""How much more memory this process may use, and returning what it no longer does."""

import ctypes
import platform
import sys
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path, PurePosixPath

import psutil
import pyarrow as pa

OWN_GROUPS = Path("/proc/self/cgroup")
ALL_GROUPS = Path("/sys/fs/cgroup")
# By controller, which is nameless in version 2: the limit, the use, and the cache within the use.
_FILES = {
    "": ("memory.max", "memory.current", "inactive_file"),
    "memory": ("memory.limit_in_bytes", "memory.usage_in_bytes", "total_inactive_file"),
}


def available() -> int:
    """Return the free bytes. psutil sees only the host, and a container has its own limit."""
    return max(0, min([psutil.virtual_memory().available, *_room_in_control_groups()]))


def _room_in_control_groups() -> Iterator[int]:
    for line in OWN_GROUPS.read_text().splitlines() if OWN_GROUPS.exists() else ():
        _, controller, path = line.split(":", 2)
        own = PurePosixPath(path.lstrip("/"))
        for group in (own, *own.parents) if controller in _FILES else ():
            folder = ALL_GROUPS / controller / group
            limit, use, cache = _FILES[controller]
            with suppress(OSError, ValueError):  # the group is hidden, or its limit is "max"
                room = int((folder / limit).read_text()) - int((folder / use).read_text())
                counts = dict(map(str.split, (folder / "memory.stat").read_text().splitlines()))
                yield room + int(counts.get(cache, 0))


def give_back() -> None:
    """Return freed memory to the system. The allocators would keep it for the process."""
    pa.default_memory_pool().release_unused()
    # Elsewhere, libc_ver opens Python's own program, which some Windows installs refuse.
    if sys.platform == "linux" and platform.libc_ver()[0] == "glibc":
        ctypes.CDLL(None).malloc_trim(0)
