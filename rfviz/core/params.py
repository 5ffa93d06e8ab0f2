"""The method's choices, defaults and limits. The limits are rfviz's own.

Only the standard library is imported, so that `rfviz --help` does not wait for NumPy.
"""

from dataclasses import dataclass
from typing import Literal

Method = Literal["refined", "published"]
Reference = Literal["marginal", "uniform"]
Imputer = Literal["missforest", "proximity", "median"]
Dissimilarity = Literal["sqrt", "linear"]

DEFAULT_IMPUTER: Imputer = "missforest"
# Forests and PAM use at most this many rows; the others are then assigned to their clusters.
MAX_FITTED_ROWS = 10_000
# Silhouettes and UMAP need every pair of rows, so they use at most this many.
MAX_PAIRWISE_ROWS = 3_000


@dataclass(frozen=True)
class ForestParams:
    method: Method = "refined"
    n_forests: int = 10
    n_trees: int = 200  # in each forest
    reference: Reference = "marginal"
    max_features: int | None = None  # columns tried per split; None is the root of their number
    leaf_size: int = 1
