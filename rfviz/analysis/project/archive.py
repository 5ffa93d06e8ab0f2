"""The container: a ZIP of JSON, Parquet and raw arrays, with a checksum for each member."""

import hashlib
import io
import zipfile
import zlib
from dataclasses import dataclass
from typing import Any, Literal, TypeVar

import msgspec
import numpy as np

from rfviz import __version__
from rfviz.analysis.project.migrations import VERSION, migrated
from rfviz.analysis.project.schema import translated
from rfviz.errors import InputError, TooLargeError
from rfviz.table.source import Source

Value = TypeVar("Value")
MAX_BYTES = 500 * 2**20
MAX_UNPACKED_BYTES = 4_000 * 2**20
MAX_JSON_BYTES = 200 * 2**20
MAX_MEMBERS = 10_000


class DamagedError(Exception):
    """The project does not hold together; the message says where."""


@dataclass
class Manifest:
    format: Literal["rfviz"]
    version: int
    written_by: str = ""
    sha256: Any = None  # by member; left untyped so that any later version can still be named


@dataclass
class ArrayEntry:
    member: str
    dtype: Literal["|i1", "|u1", "<i2", "<u2", "<i4", "<i8", "<f4", "<f8", "|b1"]
    shape: tuple[int, ...]


@dataclass
class FileEntry:
    member: str
    name: str


def pack(content: object, files: dict[str, bytes]) -> bytes:
    """Return the archive, with `content` as analysis.json and each array a member of its own."""
    members: dict[str, bytes | memoryview] = dict(files)

    def set_aside(value: Any) -> Any:
        if isinstance(value, np.generic):
            return value.item()
        if isinstance(value, Source):
            members[f"files/{value.sha256}"] = value.content
            return FileEntry(f"files/{value.sha256}", value.name)
        array = value.astype(value.dtype.newbyteorder("<"), copy=False)
        name = f"arrays/{len(members)}"
        members[name] = np.ascontiguousarray(array).reshape(-1).view(np.uint8).data
        return ArrayEntry(name, array.dtype.str, array.shape)

    plain = msgspec.to_builtins(content, enc_hook=set_aside)
    members["analysis.json"] = msgspec.json.encode(translated(plain, type(content), saving=True))
    digests = {name: hashlib.sha256(data).hexdigest() for name, data in members.items()}
    manifest = msgspec.json.encode(Manifest("rfviz", VERSION, f"rfviz {__version__}", digests))
    output = io.BytesIO()
    with zipfile.ZipFile(output, "w") as archive:
        for name, data in {"manifest.json": manifest, **members}.items():
            archive.writestr(zipfile.ZipInfo(name), data, zipfile.ZIP_DEFLATED, compresslevel=1)
    if output.tell() > MAX_BYTES or sum(map(len, members.values())) > MAX_UNPACKED_BYTES:
        raise TooLargeError(
            f"The project would pass the limit of {MAX_BYTES // 2**20} MB, or "
            f"{MAX_UNPACKED_BYTES // 2**20:,} MB unpacked. Use fewer rows, columns or trees."
        )
    return output.getvalue()


def unpack(file: bytes, kind: type[Value]) -> tuple[Value, dict[str, bytes]]:
    """Return analysis.json, brought up to date and checked as a `kind`, and the members."""
    manifest, members = _members(file)

    def fetch(wanted: type, value: Any) -> np.ndarray | Source:
        if wanted is Source:
            stored = msgspec.convert(value, FileEntry)
            return Source(stored.name, members[stored.member])
        entry = msgspec.convert(value, ArrayEntry)
        return np.frombuffer(members[entry.member], entry.dtype).reshape(entry.shape)

    content = migrated(msgspec.json.decode(members["analysis.json"]), manifest.version)
    content = translated(content, kind, saving=False)
    return msgspec.convert(content, kind, dec_hook=fetch, str_keys=True), members


def _members(file: bytes) -> tuple[Manifest, dict[str, bytes]]:
    if len(file) > MAX_BYTES:
        raise InputError(f"The project is larger than the limit of {MAX_BYTES // 2**20} MB.")
    if not file.startswith(b"PK"):
        raise InputError("This is not an rfviz project. Choose a file that rfviz saved as .rfviz.")
    try:
        with zipfile.ZipFile(io.BytesIO(file)) as archive:
            _check_sizes(archive.infolist())
            if "manifest.json" not in archive.namelist():
                raise InputError("This is not an rfviz project: it has no manifest.")
            manifest = msgspec.json.decode(_read(archive, "manifest.json"), type=Manifest)
            if manifest.version > VERSION:
                raise InputError(
                    f"This project has format {manifest.version}, and this rfviz reads up to "
                    f"format {VERSION}. Install a newer rfviz to open it."
                )
            digests = msgspec.convert(manifest.sha256, dict[str, str])
            members = {name: _read(archive, name) for name in digests}
    except (zipfile.BadZipFile, zlib.error, EOFError, RuntimeError, OSError) as error:
        raise DamagedError("it is cut short or corrupted") from error
    for name, data in members.items():
        if hashlib.sha256(data).hexdigest() != digests[name]:
            raise DamagedError(f"{name} was altered after it was saved")
    return manifest, members


def _check_sizes(entries: list[zipfile.ZipInfo]) -> None:
    n_bytes = sum(entry.file_size for entry in entries)
    long_json = any(e.filename.endswith(".json") and e.file_size > MAX_JSON_BYTES for e in entries)
    if len(entries) > MAX_MEMBERS or n_bytes > MAX_UNPACKED_BYTES or long_json:
        limit = f"{MAX_UNPACKED_BYTES // 2**20:,} MB in all"
        raise InputError(f"The project unpacks to more than rfviz accepts ({limit}).")
    if {entry.compress_type for entry in entries} - {zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED}:
        raise DamagedError("it uses a compression that rfviz does not write")


def _read(archive: zipfile.ZipFile, name: str) -> bytes:
    """Return a member, reading no more than the size that it declares, which was checked."""
    with archive.open(name) as member:
        return member.read(archive.getinfo(name).file_size)
