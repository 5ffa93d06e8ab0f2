"""A field from outside the package, which uses each part of the interface once."""

from dataclasses import dataclass
from typing import Annotated

from rfviz.fields.field import Field
from rfviz.forms import ColumnName


@dataclass(frozen=True, kw_only=True)
class OrchardSettings:
    crop: Annotated[str | None, ColumnName("--crop", "the yield", about="the crop in")] = None


ORCHARD = Field(
    "orchard",
    "Orchard",
    "an orchard",
    rules_class=f"{__name__}.parts:OrchardRules",
    outputs_class=f"{__name__}.parts:OrchardOutputs",
    extension_class=f"{__name__}.parts:OrchardExtension",
    result_settings=OrchardSettings,
    files=("harvest.csv",),
)
