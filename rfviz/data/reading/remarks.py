"""What the reader has to say, gathered so that one sentence covers many columns."""

from collections.abc import Sequence


class Remarks:
    """Notes and doubts. The items given with the same sentence are listed in place of its `{}`."""

    def __init__(self) -> None:
        self._notes: dict[str, list[str]] = {}
        self._doubts: dict[str, list[str]] = {}

    def note(self, sentence: str, *items: object) -> None:
        self._notes.setdefault(sentence, []).extend(map(str, items))

    def doubt(self, sentence: str, *items: object) -> None:
        self._doubts.setdefault(sentence, []).extend(map(str, items))

    def forget(self, *sentences: str) -> None:
        for sentence in sentences:
            self._notes.pop(sentence, None)

    @property
    def notes(self) -> tuple[str, ...]:
        return _sentences(self._notes)

    @property
    def doubts(self) -> tuple[str, ...]:
        return _sentences(self._doubts)


def _sentences(remarks: dict[str, list[str]]) -> tuple[str, ...]:
    return tuple(
        sentence.replace("{}", listed(items), 1) if items else sentence
        for sentence, items in remarks.items()
    )


def listed(items: Sequence[str], most: int = 5) -> str:
    """The items as "a, b and c", or the first few and a count of the rest."""
    items = list(dict.fromkeys(items))
    if len(items) > most:
        items = [*items[: most - 1], f"{len(items) - most + 1:,} more"]
    return " and ".join(filter(None, [", ".join(items[:-1]), *items[-1:]]))


def quoted(text: str) -> str:
    """A cell or a name, short enough for a sentence."""
    return f"“{text if len(text) <= 40 else text[:39] + '…'}”"


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"
