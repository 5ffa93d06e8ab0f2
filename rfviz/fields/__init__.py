"""The fields of study that rfviz knows. Each is a folder, and a line here.

Nothing outside this package names a field. See `Field` for what one can supply.
"""

from pkgutil import resolve_name

from rfviz.fields.field import Field

GENERAL = Field("general", "General", "a general table")
# In the order in which they are tried: a wide table of trace elements is water, not omics.
FIELDS: list[Field] = [
    resolve_name("rfviz.fields.water:WATER"),
    resolve_name("rfviz.fields.omics:OMICS"),
    resolve_name("rfviz.fields.survey:SURVEY"),
    GENERAL,
]


def field_named(name: str) -> Field:
    return {field.name: field for field in FIELDS}[name]
