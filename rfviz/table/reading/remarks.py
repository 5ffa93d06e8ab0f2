"""What the reader has to say, gathered so that one sentence covers many columns."""

from rfviz.table.table import OpenPoint, Topic
from rfviz.text import count, listing

_LONGEST_ITEM = 90


class Remarks:
    """Notes and doubts. A sentence's items are listed at its `{}`, or counted at `{n}`."""

    def __init__(self) -> None:
        self._notes: dict[str, list[str]] = {}
        self._doubts: dict[str, list[str]] = {}
        self._open: dict[str, tuple[Topic, list[str]]] = {}
        self.found_codes: set[tuple[str | None, str]] = set()  # by column, and under None for any

    def note(self, sentence: str, *items: object) -> None:
        self._notes.setdefault(sentence, []).extend(map(str, items))

    def doubt(self, sentence: str, *items: object) -> None:
        self._doubts.setdefault(sentence, []).extend(map(str, items))

    def ask(self, topic: Topic, column: str, sentence: str, *items: object) -> None:
        """Raise a doubt that can be put as a question. Its items are the column, unless given."""
        self.doubt(sentence, *(items or filter(None, [column])))
        self._open.setdefault(sentence, (topic, []))[1].append(column)

    def forget(self, *sentences: str) -> None:
        for sentence in sentences:
            self._notes.pop(sentence, None)

    @property
    def notes(self) -> tuple[str, ...]:
        return _sentences(self._notes)

    @property
    def doubts(self) -> tuple[str, ...]:
        return _sentences(self._doubts)

    @property
    def open_points(self) -> tuple[OpenPoint, ...]:
        worded = dict(zip(self._doubts, self.doubts, strict=True))
        return tuple(OpenPoint(t, tuple(names), worded[s]) for s, (t, names) in self._open.items())


def _sentences(remarks: dict[str, list[str]]) -> tuple[str, ...]:
    return tuple(
        sentence.replace("{n}", count(len(set(items)), "column"), 1)
        .replace("{}", _listed(items), 1)
        .replace("?.", "?")
        if items
        else sentence
        for sentence, items in remarks.items()
    )


def _listed(items: list[str]) -> str:
    """List the items, with long ones cut in the middle: a survey's questions differ at the end."""
    distinct = list(dict.fromkeys(items))
    long = max(map(len, distinct[:5])) > _LONGEST_ITEM
    half = _LONGEST_ITEM // 2
    short = (f"{i[:half]}…{i[-half:]}" if len(i) > _LONGEST_ITEM else i for i in distinct)
    return listing(short, 2 if long else 5)


def quoted(text: str) -> str:
    """Return a cell or a name in quotation marks, cut short enough for a sentence."""
    return f"“{text if len(text) <= 40 else text[:39] + '…'}”"
