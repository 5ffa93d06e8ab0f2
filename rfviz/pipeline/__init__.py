"""One pipeline behind the dashboard, the command line and the estimators."""

from rfviz.pipeline import stages
from rfviz.pipeline.analysis import Analysis
from rfviz.pipeline.staging import Stage

__all__ = ["Analysis", "Stage", "stages"]
