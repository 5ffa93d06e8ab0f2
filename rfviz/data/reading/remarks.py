"""What the reader has to say, gathered so that one sentence covers many columns."""

from rfviz.text import listing


class Remarks:
    """Notes and doubts. The items given with the same sentence are listed in place of its `{}`."""

    def __init__(self) -> None:
        self._notes: dict[str, list[str]] = {}
        self._doubts: dict[str, list[str]] = {}
        self.found_codes: set[tuple[str | None, str]] = set()  # by column, and under None for any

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
        sentence.replace("{}", listing(dict.fromkeys(items), 5), 1) if items else sentence
        for sentence, items in remarks.items()
    )


def quoted(text: str) -> str:
    """A cell or a name, short enough for a sentence."""
    return f"“{text if len(text) <= 40 else text[:39] + '…'}”"
