"""Any table, such as one of customers. The other fields change what they know better."""

import re
from collections.abc import Mapping, Sequence

from rfviz.table.odd_rows import OddRows
from rfviz.table.reading.draft import name_words
from rfviz.table.roles import SuggestedRole
from rfviz.table.table import Column, Table
from rfviz.table.visits import Visits

_WHO = re.compile(r"\b(customer|client|patient|student|employee|household|member|user|store)")


def words_of(column: Column) -> str:
    return " ".join(name_words(column.name))


class General:
    title = "General"
    described_as = "a general table"
    measured = "column"  # the word for what is clustered on
    of_one_kind = False  # whether those are all the same kind of measurement
    has_follow_ups = True  # whether a blank may be a question that did not apply

    def recognise(self, table: Table) -> str:
        """Why the table seems to be of this field, to follow "because"; empty if it does not."""
        return "it shows no sign of water chemistry, a survey or omics"

    def roles(self, used: Sequence[Column]) -> dict[str, SuggestedRole]:
        """For those of the columns that this field would not cluster on."""
        return {}

    def odd_rows(self, table: Table, used: Sequence[Column]) -> list[OddRows]:
        return []

    def batch(self, table: Table, roles: Mapping[str, SuggestedRole]) -> str:
        """The column whose differences are taken out unasked, if they are clear."""
        return ""

    def row_word(self, table: Table, ids: Sequence[str], visits: Visits) -> str:
        found = _WHO.search(" ".join(words_of(table[name]) for name in ids))
        return f"{found[1]}s" if found and not visits.repeated else "rows"
