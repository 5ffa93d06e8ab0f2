"""One column's meaning, with the evidence for it."""

from dataclasses import dataclass

from rfviz.table.options import Meaning
from rfviz.table.reasons import Cause

CHOSEN = Cause.CHOSEN.template
# Why a column of each meaning forms no clusters, unless its account gives a closer cause.
USUAL_CAUSES: dict[Meaning, Cause] = {
    "outcome": Cause.OUTCOME,
    "place": Cause.PLACE,
    "date": Cause.DATE,
    "batch": Cause.BATCH,
    "record": Cause.PARADATA,
    "weight": Cause.SURVEY_WEIGHT,
    "code": Cause.CODE,
    "text": Cause.FREE_TEXT,
    "identifier": Cause.ALL_DIFFERENT,
}


@dataclass(frozen=True)
class Account:
    meaning: Meaning
    evidence: str
    closer_cause: Cause | None = None
    rival: Meaning | None = None  # what else it may be, where the values cannot tell
    battery: str = ""  # the first of the items that share its answers
    is_feature: bool = False  # one of a matrix of like measurements

    @property
    def is_chosen(self) -> bool:
        return self.evidence == CHOSEN

    @property
    def cause(self) -> Cause:
        return self.closer_cause or USUAL_CAUSES.get(self.meaning, Cause.ORDINARY)


Accounts = dict[str, Account]  # by column


def meaning(accounts: Accounts, *meanings: Meaning) -> list[str]:
    """Return the columns that have one of these meanings."""
    return [name for name, account in accounts.items() if account.meaning in meanings]


def because(accounts: Accounts, cause: Cause) -> list[str]:
    return [name for name, account in accounts.items() if account.cause is cause]
