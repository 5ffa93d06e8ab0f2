"""The sections of the documents. They appear in the order in which they are declared."""

from rfviz.present.sections import opening
from rfviz.present.sections import worksheets
from rfviz.present.sections import clusters
from rfviz.present.sections import columns
from rfviz.present.sections import survival
from rfviz.present.sections import typing
from rfviz.present.sections import methods
from rfviz.present.sections.registry import parts

__all__ = ["clusters", "columns", "methods", "opening", "parts", "survival", "typing", "worksheets"]
