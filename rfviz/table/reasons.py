"""Why a column has its role. Code decides by the cause; the words are only for reading."""

from dataclasses import dataclass
from enum import StrEnum

from rfviz import text


class Cause(StrEnum):
    """Each has the name that projects save it under, and a template for its words."""

    template: str

    def __new__(cls, saved_as: str, template: str) -> "Cause":
        cause = str.__new__(cls, saved_as)
        cause._value_ = saved_as
        cause.template = template
        return cause

    ORDINARY = "ordinary", ""
    CHOSEN = "chosen", "your choice"
    EMPTY = "empty", "empty"
    EMPTY_IN_USE = "empty_in_use", "empty in the rows in use"
    MOSTLY_MISSING = "mostly_missing", "missing in {share} of rows"
    MOSTLY_MISSING_IN_USE = "mostly_missing_in_use", "missing in {share} of the rows in use"
    NEVER_DETECTED = "never_detected", "never detected"
    CONSTANT = "constant", "the same value in every row that has one"
    ROW_NUMBER = "row_number", "a row number"
    ALL_DIFFERENT = "all_different", "a different value in almost every row"
    SAMPLE_KEY = "sample_key", "names the sample"
    SHARED_ID = "shared_id", "an ID that several rows share"
    COORDINATE = "coordinate", "a coordinate"
    DATE = "date", "a date"
    TIME_OF_DAY = "time_of_day", "a time of day"
    TIMESTAMP = "timestamp", "a timestamp"
    FREE_TEXT = "free_text", "free text"
    RARELY_SHARED = "rarely_shared", "few rows share a value"
    CODE = "code", "a code, not a measurement"
    FLAGS = "flags", "flags on another column's results"
    SURVEY_WEIGHT = "survey_weight", "a survey weight"
    OUTCOME = "outcome", "named like an outcome"
    REPEAT = "repeat", "repeats {original}"
    BANDS = "bands", "only bands of {original}"
    ANNOTATION = "annotation", "background to the row, not a measurement"
    PARADATA = "paradata", "a tool's own record"
    LIST = "list", "its options have columns of their own"
    SERIAL = "serial", "a serial number"
    AT_THE_FLOOR = "at_the_floor", "at the noise floor"
    LESS_VARIABLE = "less_variable", "not among the most variable"
    NESTED = "nested", "one hierarchy with {original}"
    MANY_LEVELS = "many_levels", "too many different values"
    SITE = "site", "names what was sampled repeatedly"
    BATCH = "batch", "a batch"
    BACKGROUND = "background", "who answered, not what they think or do"
    NO_ITEM = "no_item", "outside the batteries of items"
    NO_RATING = "no_rating", "outside the main batteries of ratings"
    FOLLOW_UP = "follow_up", "blank where {original}"
    SURVIVAL = "survival", "part of a survival outcome"
    PLACE = "place", "a place"
    COLLECTION = "collection", "how the rows were collected"
    YEAR = "year", "a year"
    IN_DOUBT = "in_doubt", "may be a date"
    OF_A_GROUP = "of_a_group", "one value for each {original}"
    RANK = "rank", "a ranking of the rows"
    MAYBE_OUTCOME = "maybe_outcome", "may be an outcome"
    LEAK = "leak", "made from the outcome"
    DUMMY = "dummy", "with its neighbours, spells out one category"
    OF_FIELD = "of_field", "{detail}"


_ANSWERS = (
    Cause.ORDINARY,
    Cause.BACKGROUND,
    Cause.NO_ITEM,
    Cause.NO_RATING,
    Cause.OUTCOME,
    Cause.MAYBE_OUTCOME,
    Cause.PLACE,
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
        words = self.cause.template.format(share=share, original=self.original, detail=self.detail)
        return f"{words} ({self.formula})" if self.formula else words


Reasons = dict[str, Reason]  # by column
