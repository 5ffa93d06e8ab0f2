"""Find groups in messy tables with unsupervised random forests."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from rfviz.errors import InputError
    from rfviz.estimators import MissForest, RFClustering
    from rfviz.medoids import pam
    from rfviz.table.frames import read_table

__version__ = "0.3.0"
__all__ = ["InputError", "MissForest", "RFClustering", "pam", "read_table"]

_HOMES = {
    "InputError": "errors",
    "MissForest": "estimators",
    "RFClustering": "estimators",
    "pam": "medoids",
    "read_table": "table.frames",
}


def __getattr__(name: str) -> Any:
    """Import on first use, so that `rfviz --help` does not wait for scikit-learn."""
    if name not in _HOMES:
        raise AttributeError(f"module 'rfviz' has no attribute {name!r}")
    return getattr(import_module(f"rfviz.{_HOMES[name]}"), name)
