"""The interface between rfviz and a field of study."""

from dataclasses import dataclass
from functools import cached_property
from pkgutil import resolve_name
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from rfviz.present.outputs import Outputs
    from rfviz.table.rules import Rules
    from rfviz.ui.extension import Extension


@dataclass(frozen=True)
class Nothing:
    """The settings or flags of a field that has none."""


@dataclass(frozen=True)
class Field:
    """A field of study. It overrides what it knows better in up to three classes, one per layer.

    They are named as "module:Class" and imported when first needed, so that `rfviz --help` loads no
    NumPy and the computation no Streamlit. Settings are declared as in `rfviz.forms`.
    """

    name: str
    title: str
    described_as: str  # follows "The table was treated as"
    rules_class: str = "rfviz.table.rules:Rules"  # vocabulary, exports, roles and preparation
    outputs_class: str = "rfviz.present.outputs:Outputs"  # stages, report sections and files
    extension_class: str = "rfviz.ui.extension:Extension"  # a page, and widgets on the others
    table_settings: type = Nothing  # they change the table, and its rules receive them
    result_settings: type = Nothing  # only its own stages read them
    flags: type = Nothing  # of `rfviz run`, on which its outputs act
    files: tuple[str, ...] = ()  # that its outputs can write

    @cached_property
    def rules(self) -> "Rules":
        return resolve_name(self.rules_class)()

    @cached_property
    def outputs(self) -> "type[Outputs]":
        return resolve_name(self.outputs_class)

    @cached_property
    def extension(self) -> "Extension":
        return resolve_name(self.extension_class)()
