"""What a field adds to the documents, to the files and to the command."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any, ClassVar

from rfviz.analysis.pipeline import Analysis
from rfviz.analysis.settings import Settings
from rfviz.analysis.staging import Stage
from rfviz.fields import FIELDS
from rfviz.fields.field import Nothing

if TYPE_CHECKING:
    from rfviz.present.document import Document
    from rfviz.present.sections.registry import Section


@dataclass(frozen=True)
class OpenQuestion:
    """A question as summary.json and the command give it."""

    question: str  # with what is assumed meanwhile
    flag: str  # that changes it
    answers: Mapping[str, str] = field(default_factory=dict)  # the flags of each, if they are few


@dataclass(frozen=True, eq=False)
class Outputs:
    """For one analysis. This class adds nothing; a field overrides what it needs."""

    analysis: Analysis
    with_new_rows: bool = False
    named: bool = True  # whether single rows may be named

    subject: ClassVar[str] = "Clusters"  # of the default title
    sections_note: ClassVar[str] = ""  # beside the choice of sections

    @property
    def applies(self) -> bool:
        """Whether the field has anything to say of this analysis."""
        return False

    def needs(self) -> list[Stage[Any]]:
        """Return the field's stages that a page should wait for, with a bar."""
        return []

    def sections(self, general: list["Section"], document: "Document") -> list["Section"]:
        """Return the document's sections, given the general ones."""
        return general

    def findings(self, *, in_brief: bool = False) -> list[str]:
        """Return the field's own headline and sentences, which come before the clusters'."""
        return []

    def on_the_clusters(self) -> list[str]:
        """Return what the clusters mean for those findings."""
        return []

    def caveats(self) -> list[str]:
        return []

    def questions(self) -> list[OpenQuestion]:
        """Return what only the analyst can settle."""
        return []

    def methods(self) -> dict[str, list[str]]:
        """Return more paragraphs for the methods, by heading."""
        return {}

    def defining_columns(self) -> list[str]:
        """Return the described columns that are no outcomes, since the findings start from them."""
        return []

    def identifying_columns(self) -> set[str]:
        """Return the columns whose values a private document must withhold."""
        return set()

    def needed_columns(self) -> set[str]:
        """Return the columns that are wanted of new rows, besides those of the clusters."""
        return set()

    def things_to_name(self) -> str:
        """Return the word for what readers will need named; each download then asks about it."""
        return ""

    def files(self) -> list[str]:
        """Return those of the field's `files` that this table has the columns for."""
        return []

    def file(self, name: str) -> bytes:
        raise NotImplementedError(name)

    def repeated(self, settings: Settings) -> tuple[Settings, Any]:
        """Return the settings, and the field's `flags`, for the command that repeats the run."""
        return settings, Nothing()

    # `rfviz run` asks these of every field, with that field's `flags`.

    def before_run(self, flags: Any) -> tuple[Analysis, list[str]]:
        """Return the analysis to run, and notes. Refuse mistakes here, before the long work."""
        return self.analysis, []

    def will_apply(self, flags: Any) -> bool:
        return self.applies

    def after_clustering(self, flags: Any) -> Analysis:
        return self.analysis


def outputs_of(analysis: Analysis, with_new_rows: bool = False, *, named: bool = True) -> Outputs:
    """Return the outputs of the first field that applies, or else ones that add nothing."""
    each = (known.outputs(analysis, with_new_rows, named) for known in FIELDS)
    return next((outputs for outputs in each if outputs.applies), Outputs(analysis))
