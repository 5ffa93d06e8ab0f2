"""Questions on how a file is read. They are asked of new rows too."""

from collections.abc import Collection, Iterator
from dataclasses import replace

from rfviz import text
from rfviz.table.questions.question import Answer, Picture, Question
from rfviz.table.reading.delimited import LIKELY_ENCODINGS, encoding_previews
from rfviz.table.reading.formats import content_of
from rfviz.table.reading.remarks import quoted
from rfviz.table.source import Source
from rfviz.table.table import OpenPoint, Table

_CELLS_SHOWN = 6


def reading_questions(
    table: Table, data: Source | Table, moot: Collection[str] = ()
) -> Iterator[Question]:
    """Yield a question for each open point, unless it is only about `moot` or absent columns."""
    for point in table.open_points:
        asks, meanwhile, answers = _worded(point, table, data)
        is_gone = point.topic == "words" and table.by_name.keys().isdisjoint(point.columns)
        if len(answers) > 1 and not (is_gone or set(point.columns).issubset(moot)):
            yield Question(asks, meanwhile, answers, _cells(point, table))


def encoding_answers(source: Source) -> list[Answer]:
    """Return the file's odd words in each likely encoding, which a person can tell apart."""
    previews = encoding_previews(content_of(source)).items()
    return [
        Answer(f"{words} ({LIKELY_ENCODINGS[name]})", reading={"encoding": name})
        for name, words in previews
    ]


def _cells(point: OpenPoint, table: Table) -> Picture:
    if point.topic == "header":
        cells = [column.cells[0].as_py() or "" for column in table.columns[:_CELLS_SHOWN]]
        return Picture(f"Row {table.file_rows[0]}", words=cells)
    if column := table.by_name.get(point.columns[0]):
        cells = column.cells[:2_000].drop_null().unique().to_pylist()
        cells.sort(key=lambda cell: cell.strip().replace(".", "").isdecimal())  # the odd ones first
        return Picture(
            column.name, words=[*cells[: _CELLS_SHOWN - 2], *cells[_CELLS_SHOWN - 2 :][-2:]]
        )
    return Picture("", words=[point.sentence] * (point.topic == "splits"))


def _worded(point: OpenPoint, table: Table, data: Source | Table) -> tuple[str, str, list[Answer]]:
    """Return what is asked, what holds meanwhile, and the answers."""
    where = text.listing(map(quoted, dict.fromkeys(point.columns)), 3)
    decided = table.decided

    def read_as(label: str, **options: object) -> Answer:
        return Answer(label, reading=options)

    def of_kind(label: str, kind: str) -> Answer:
        return read_as(label, kinds=dict.fromkeys(point.columns, kind))

    def missing(word: str) -> Answer:
        return read_as("Missing", column_missing_codes=dict.fromkeys(point.columns, (word,)))

    match point.topic:
        case "header":
            row = int(table.file_rows[0])
            answers = [read_as("The columns' names", header_row=row), read_as("Data", header_row=0)]
            return f"Does row {row} hold the columns' names, or data?", "it is data", answers
        case "decimal":
            marks = {",": "comma", ".": "point"}
            answers = [read_as(f"The {word}", decimal=mark) for mark, word in marks.items()]
            answers.sort(key=lambda answer: answer.reading["decimal"] == decided.decimal)
            return (
                f"Which is the decimal mark in {where}?",
                f"it is the {marks[decided.decimal or '.']}",
                answers,
            )
        case "dates":
            answers = [read_as("2 January", day_first=False), read_as("1 February", day_first=True)]
            answers.sort(key=lambda answer: answer.reading["day_first"] == decided.day_first)
            return f"Which day would 01/02 be in {where}?", f"it is {answers[1].label}", answers
        case "words":
            answers = [of_kind("Numbers", "number"), of_kind("Categories", "category")]
            return (
                f"Numbers and words are mixed in {where}. Which is meant?",
                "every cell is a category",
                answers,
            )
        case "none":
            return (
                f"What does “None” mean in {where}?",
                "it is 0",
                [missing("None"), of_kind("Zero", "number")],
            )
        case "na":
            answers = [missing("NA"), of_kind("A code like the others", "category")]
            return f"What does “NA” mean in {where}?", "it is a code like the others", answers
        case "encoding":
            answers = encoding_answers(data) if isinstance(data, Source) else []
            answers.sort(key=lambda answer: answer.reading["encoding"] == decided.encoding)
            return (
                "In which of these are the letters right?",
                "the text is Western European",
                answers,
            )
    assert decided.pivot
    clear = tuple(name for name in table.split_by if name not in point.columns)
    apart = read_as(
        "Different things", pivot=replace(decided.pivot, splits=(*clear, point.columns[0]))
    )
    together = read_as("Repeats of one thing", pivot=replace(decided.pivot, splits=clear))
    asks = f"Are results that differ only in {where} different things, or repeats?"
    if point.columns[0] in table.split_by:
        return asks, "they are kept apart", [together, apart]
    return asks, "they are combined", [apart, together]
