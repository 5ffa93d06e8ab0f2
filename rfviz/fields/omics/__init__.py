"""Omics: genes, proteins and metabolites."""

from dataclasses import dataclass
from typing import Annotated

from rfviz.fields.field import Field
from rfviz.forms import Whole


@dataclass(frozen=True, kw_only=True)
class OmicsSettings:
    max_qc_variation: Annotated[
        int | None,
        Whole("--max-qc-variation", "most variation in the QC rows (in %; 0 for any)", 0, 1_000),
    ] = None


OMICS = Field(
    "omics",
    "Omics",
    "omics",
    rules_class=f"{__name__}.rules:OmicsRules",
    extension_class=f"{__name__}.extension:OmicsExtension",
    table_settings=OmicsSettings,
)
