"""A file that the user gave."""

import hashlib


class Source:
    """Its name and bytes. It is no dataclass, so that a project stores it whole and only once."""

    def __init__(self, name: str, content: bytes) -> None:
        self.name = name
        self.content = content
        self.sha256 = hashlib.sha256(content).hexdigest()

    def __repr__(self) -> str:
        return f"Source({self.name!r}, sha256={self.sha256})"

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Source) and repr(self) == repr(other)

    def __hash__(self) -> int:
        return hash(repr(self))
