"""What kind of study a table is from, and what an expert in it would do first."""

from dataclasses import dataclass

from rfviz.analysis.settings import FieldName
from rfviz.fields.general import General
from rfviz.fields.omics.rules import Omics
from rfviz.fields.survey.rules import Survey
from rfviz.fields.water.rules import Water
from rfviz.table.table import Table

# In the order in which they are tried: a wide table of trace elements is water, not omics.
FIELDS: dict[FieldName, General] = {
    "water": Water(),
    "survey": Survey(),
    "omics": Omics(),
    "general": General(),
}


@dataclass(frozen=True)
class FieldChoice:
    name: FieldName = "general"
    reason: str = ""  # empty if the user chose it

    @property
    def knowledge(self) -> General:
        return FIELDS[self.name]

    @property
    def notes(self) -> tuple[str, ...]:
        if self.name == "general":
            return ()
        why = f", because {self.reason}" if self.reason else ""
        return (f"The table was treated as {self.knowledge.described_as}{why}.",)


def choose_field(table: Table, chosen: FieldName | None) -> FieldChoice:
    if chosen:
        return FieldChoice(chosen)
    found = ((name, field.recognise(table)) for name, field in FIELDS.items())
    return next(FieldChoice(name, reason) for name, reason in found if reason)
