"""Find groups in messy tables with unsupervised random forests."""

__version__ = "0.1.0"
