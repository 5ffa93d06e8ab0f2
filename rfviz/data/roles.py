"""What each column is good for."""

from dataclasses import dataclass

from rfviz.data.options import Role
from rfviz.data.table import Table


@dataclass(frozen=True)
class Suggestion:
    """A column's role, and why in a short phrase."""

    role: Role
    reason: str = ""


def suggest_roles(table: Table) -> dict[str, Suggestion]:
    """A role for every column, by name."""
    return {column.name: Suggestion("use") for column in table.columns}
