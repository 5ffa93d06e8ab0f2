"""The sites, the background and the trends, as sentences, tables and files for any reader."""

from rfviz.fields.water.report.study import Study

__all__ = ["Study"]
