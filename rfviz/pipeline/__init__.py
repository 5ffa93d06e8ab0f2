"""One pipeline behind the dashboard, the command line and the estimators."""

from rfviz.pipeline.analysis import Analysis

__all__ = ["Analysis"]
