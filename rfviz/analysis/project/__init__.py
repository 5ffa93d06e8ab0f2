"""Saving an analysis as one `.rfviz` file, and opening it without refitting."""

from rfviz.analysis.project.opening import open_project
from rfviz.analysis.project.saving import save_project

__all__ = ["open_project", "save_project"]
