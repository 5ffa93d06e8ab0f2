"""Why a column has its role. Code decides by the cause; the words are only for reading."""

from dataclasses import dataclass
from enum import StrEnum, auto

from rfviz import text


class Cause(StrEnum):
    """Saved in projects by these names, in lower case."""

    ORDINARY = auto()
    CHOSEN = auto()
    EMPTY = auto()
    EMPTY_IN_USE = auto()
    MOSTLY_MISSING = auto()
    MOSTLY_MISSING_IN_USE = auto()
    NEVER_DETECTED = auto()
    CONSTANT = auto()
    ROW_NUMBER = auto()
    ALL_DIFFERENT = auto()
    SAMPLE_KEY = auto()
    SHARED_ID = auto()
    COORDINATE = auto()
    DATE = auto()
    TIME_OF_DAY = auto()
    TIMESTAMP = auto()
    FREE_TEXT = auto()
    RARELY_SHARED = auto()
    CODE = auto()
    FLAGS = auto()
    SURVEY_WEIGHT = auto()
    OUTCOME = auto()
    REPEAT = auto()
    BANDS = auto()
    ANNOTATION = auto()
    PARADATA = auto()
    LIST = auto()
    SERIAL = auto()
    NESTED = auto()
    MANY_LEVELS = auto()
    SITE = auto()
    BATCH = auto()
    BACKGROUND = auto()
    FOLLOW_UP = auto()
    OF_FIELD = auto()


_WORDS = {
    Cause.ORDINARY: "",
    Cause.CHOSEN: "your choice",
    Cause.EMPTY: "empty",
    Cause.EMPTY_IN_USE: "empty in the rows in use",
    Cause.MOSTLY_MISSING: "missing in {share} of rows",
    Cause.MOSTLY_MISSING_IN_USE: "missing in {share} of the rows in use",
    Cause.NEVER_DETECTED: "never detected",
    Cause.CONSTANT: "the same value in every row that has one",
    Cause.ROW_NUMBER: "a row number",
    Cause.ALL_DIFFERENT: "a different value in almost every row",
    Cause.SAMPLE_KEY: "names the sample",
    Cause.SHARED_ID: "an ID that several rows share",
    Cause.COORDINATE: "a coordinate",
    Cause.DATE: "a date",
    Cause.TIME_OF_DAY: "a time of day",
    Cause.TIMESTAMP: "a timestamp",
    Cause.FREE_TEXT: "free text",
    Cause.RARELY_SHARED: "few rows share a value",
    Cause.CODE: "a code, not a measurement",
    Cause.FLAGS: "flags on another column's results",
    Cause.SURVEY_WEIGHT: "a survey weight",
    Cause.OUTCOME: "named like an outcome",
    Cause.REPEAT: "repeats {original}",
    Cause.BANDS: "only bands of {original}",
    Cause.ANNOTATION: "about the sample, not measured in it",
    Cause.PARADATA: "about the session, not an answer",
    Cause.SERIAL: "a serial number",
    Cause.NESTED: "one hierarchy with {original}",
    Cause.MANY_LEVELS: "a level for every few rows",
    Cause.BATCH: "a batch or the order of a run",
    Cause.SITE: "names what was sampled repeatedly",
    Cause.BACKGROUND: "who answered, not what they think or do",
    Cause.FOLLOW_UP: "blank where {original}",
    Cause.OF_FIELD: "{detail}",
    Cause.LIST: "its options have columns of their own",
}
_ANSWERS = (
    Cause.ORDINARY,
    Cause.BACKGROUND,
    Cause.OUTCOME,
    Cause.REPEAT,
    Cause.BANDS,
    Cause.NESTED,
    Cause.MOSTLY_MISSING,
)


@dataclass(frozen=True)
class Reason:
    cause: Cause = Cause.ORDINARY
    share: float = 0.0  # of the rows that are missing, or a variation
    original: str = ""  # the column that is repeated, or the answer that explains blanks
    formula: str = ""  # by which it is repeated, unless it is simply the same
    detail: str = ""  # a field's own reason

    @property
    def is_a_count(self) -> bool:
        return self.cause in (Cause.ROW_NUMBER, Cause.SERIAL)

    @property
    def may_be_an_answer(self) -> bool:
        """Whether the column says what a row is, rather than when or where it was collected."""
        return self.cause in _ANSWERS

    @property
    def words(self) -> str:
        share = text.percent(self.share)
        words = _WORDS[self.cause].format(share=share, original=self.original, detail=self.detail)
        return f"{words} ({self.formula})" if self.formula else words
