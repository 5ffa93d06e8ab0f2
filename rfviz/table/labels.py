"""What columns are called on pages and in documents. Data files keep their names."""

import html
import re
from collections import Counter
from collections.abc import Collection, Iterable, Mapping
from functools import cached_property

from rfviz.table.reading.units import unit_in_name
from rfviz.table.table import Table, without_unit
from rfviz.text import opening

MOST_LETTERS = 48
_MOST_WORDED = 300  # columns; in a wider table the names are identifiers
_JOINED = re.compile(r"[^\W\d_]{2,}(_[^\W_]+)+")
_SHORT_WORD = re.compile("of|in|to|on|at|or|by|for|per|and|no|age|day|net|fee|off|one", re.I)
_INSTRUCTION = re.compile(
    r"\(?(please )?(select|tick|check|choose|mark) (all|one|up to|any)\b[^.)]*[.)]*|<[^<>]{1,80}>",
    re.I,
)
_LEAD_IN = re.compile(
    r"^(q\d+\w*[.:)] |\w+\[\w+\]\. "
    r"|(in general|overall|generally|thinking [^,]*|on a scale [^,]*), |please "
    r"|(state|indicate|tell us|say) (whether|if|how much)? ?(you )?|would you say (that )?"
    r"|(which|what) of (the following|these) |(to what extent|how (much|strongly)) (do|would) you "
    r"(agree (or disagree )?(with|that) )?|do you consider yourself (to be )?(an? )?)+",
    re.I,
)
_FILLER = re.compile(
    r"\b(the following|the|a|(do|did|have|are|would) you|your|please|any of) ", re.I
)
_IN_BRACKETS = re.compile(r"((?:\w+\[\w+\]\. )?.+?) ?\[(.+)\]")
_ITEM = re.compile(r"(.+?)(?: - |\? (?=\w))(.+)")


class Labels:
    """The user's `edits` replace the file's labels; an empty one goes back to the name."""

    def __init__(self, table: Table, edits: Mapping[str, str]) -> None:
        self._table = table
        self.in_full = {c.name: edits.get(c.name, c.label) for c in table.columns}
        self._unlabelled = {name for name, label in edits.items() if not label}
        self._edited = {name for name, label in edits.items() if label}

    def __call__(self, name: str) -> str:
        """Return a label that is short enough for an axis, and different for every column."""
        return self._short.get(name, name)

    def bare(self, name: str) -> str:
        """Return the label without its unit, for lists."""
        column = self._table.by_name.get(name)  # a later file may have brought it
        return without_unit(self(name), column.unit if column else unit_in_name(name))

    def of(self, names: Iterable[str]) -> list[str]:
        return [self(name) for name in names]

    def with_name(self, name: str) -> str:
        """Return the label with the file's name for the column, where that matters too."""
        label = self(name)
        return f"{label} ({name})" if self.in_full.get(name) and label != name else label

    @cached_property
    def _short(self) -> dict[str, str]:
        texts = {
            n: label or n for n, label in self.in_full.items() if label or len(n) > MOST_LETTERS
        }
        typed = {n: t for n, t in texts.items() if n in self._edited and len(t) <= MOST_LETTERS}
        bare = {n: without_unit(t, self._table[n].unit) for n, t in texts.items() if n not in typed}
        short = _in_words(self._table, {*texts, *self._unlabelled}) | shortened(bare) | typed
        times = Counter(short.get(name, name) for name in self.in_full)
        for number, name in enumerate(self.in_full, 1):
            if name in short and times[short[name]] > 1:
                short[name] += f" ({name if len(name) < 20 else f'column {number}'})"
        return short


def _in_words(table: Table, skipped: Collection[str]) -> dict[str, str]:
    """Return a database's names, such as PURCHASES_TRX, as words. Genes and units keep theirs."""
    free = [
        c for c in table.columns if not (c.name in skipped or c.unit or c.part == "measurement")
    ]
    names = [column.name for column in free if len(table.columns) <= _MOST_WORDED]
    joined = [name for name in names if _JOINED.fullmatch(name) and re.search(r"[^\W\d_]{4}", name)]
    shouting = any(name.isupper() for name in joined)
    lone = [name for name in names if shouting and re.fullmatch(r"[A-Z]{5,}", name)]

    def word(part: str) -> str:
        is_word = part.isalpha() and (len(part) > 3 or _SHORT_WORD.fullmatch(part))
        return part.lower() if is_word and part.isupper() else part

    return {name: opening(" ".join(map(word, name.split("_")))) for name in (*joined, *lone)}


def shortened(texts: Mapping[str, str]) -> dict[str, str]:
    """Shorten labels. A question's items keep its words only if they need them."""
    parts = {name: _parts(text) for name, text in texts.items()}
    ends = _by_their_ends({name: question for name, (question, item) in parts.items() if not item})
    parts |= ends
    by_question: dict[str, list[str]] = {}
    for question, item in parts.values():
        by_question.setdefault(question, []).append(item)
    items = Counter(item for _, item in parts.values())
    shared = {question: _shared_start(group) for question, group in by_question.items()}
    result = {}
    for name, (question, item) in parts.items():
        is_long = len(question) > MOST_LETTERS / 2 and "…" in _cut(question, MOST_LETTERS // 4)
        # The end of a sentence is no statement.
        is_whole = not (name in ends and item.endswith("?")) and item.count(" ") > 2
        is_statement = items[item] == 1 and is_whole and is_long
        if not item:
            result[name] = _cut(question, MOST_LETTERS)
        elif is_statement:
            result[name] = _cut(item, MOST_LETTERS)
        else:
            if len(question + item) > MOST_LETTERS:
                item = item.removeprefix(shared[question])
            item = _cut(item, max(MOST_LETTERS // 2, MOST_LETTERS - len(question)))
            result[name] = f"{_cut(question, MOST_LETTERS - len(item)).rstrip('?')}: {item}"
    return result


def _parts(text: str) -> tuple[str, str]:
    """Split a label into the question and, if that has several, the item."""
    text = " ".join(_INSTRUCTION.sub(" ", html.unescape(text)).split()) or text
    if text.isupper() and " " in text:  # as old statistics packages wrote them
        text = text.capitalize()
    match = _IN_BRACKETS.fullmatch(text) or _ITEM.fullmatch(text)
    question, item = (match[1], match[2].removeprefix("- ")) if match else (text, "")
    return question.rstrip(" .:") or question, item.rstrip(".")


def _by_their_ends(questions: Mapping[str, str]) -> dict[str, tuple[str, str]]:
    """Split the long questions that start alike where they begin to differ."""
    alike: dict[str, dict[str, list[str]]] = {}
    for name, question in questions.items():
        if len(question) > MOST_LETTERS:
            alike.setdefault(question[: MOST_LETTERS * 2 // 3], {})[name] = question.split()
    parts: dict[str, tuple[str, str]] = {}
    for group in alike.values():
        differ = [len(set(words)) > 1 for words in zip(*group.values(), strict=False)]
        if any(differ) and not differ[0]:
            n_shared = differ.index(True)
            parts |= {n: (" ".join(w[:n_shared]), " ".join(w[n_shared:])) for n, w in group.items()}
    return parts


def _shared_start(items: list[str]) -> str:
    """Return the prefix that all the items have, such as "Star Wars: " before each film."""
    start = "".join(items[0].partition(": ")[:2])
    is_shared = len(items) > 1 and all(item.startswith(start) and item != start for item in items)
    return start if is_shared else ""


def _cut(text: str, most: int) -> str:
    """Shorten to `most` letters. Words that carry little go first, and a "not" never does."""
    for needless in (_LEAD_IN, _FILLER):
        if len(text) > most and (rest := needless.sub("", text)) not in ("", text):
            text = opening(rest)
    if len(text) <= most:
        return text
    start = text[:most].rpartition(" ")[0] if " " in text[most // 2 : most] else text[: most - 1]
    return re.sub(r"( (of|in|to|and|or|with|for|on))*[ ,;:]*$", "", start) + "…"
