"""The sites, the background and the trends, as sentences, tables and files for any reader."""

from rfviz.fields.water.report.study import STAGES, Study

__all__ = ["STAGES", "Study"]
