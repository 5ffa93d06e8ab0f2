"""The forests, and the maps of their proximity."""

from numpy.random import Generator

from rfviz.analysis import costs
from rfviz.analysis.settings import Method, Reference
from rfviz.analysis.staging import stage, stage_by_result
from rfviz.assess.diagnostics import Diagnostics, diagnose
from rfviz.core.forest.growing import Forest, Recipe, grow
from rfviz.core.impute.imputation import Imputation
from rfviz.core.maps.layout import Map
from rfviz.core.maps.mds import mds_map
from rfviz.core.maps.umap import umap_map
from rfviz.table.selection import InUse, check_size, response
from rfviz.table.table import Column, Table


@stage_by_result
def guide(table: Table, *, guide: str | None) -> Column | None:
    return table[guide] if guide else None


@stage
def forest_params(
    in_use: InUse,
    guide: Column | None,
    *,
    method: Method,
    n_forests: int,
    n_trees: int,
    reference: Reference,
    max_features: int | None,
    leaf_size: int,
) -> Recipe:
    """Return how to grow the forests. A table too small or too large is refused before filling."""
    params = Recipe(method, n_forests, n_trees, reference, max_features, leaf_size)
    columns = [column.name for column in in_use.columns if not guide or column.name != guide.name]
    check_size(len(in_use.rows), columns)
    costs.check_memory(len(in_use.rows), len(columns), params)
    if guide:
        response(guide, in_use.rows, "the forests")
    return params


@stage
def forest(
    forest_params: Recipe,
    in_use: InUse,
    imputation: Imputation,
    guide: Column | None,
    *,
    rng: Generator,
) -> Forest:
    classes = response(guide, in_use.rows, "the forests") if guide else None
    filled = imputation.filled.without(guide.name if guide else None)
    grown = grow(filled, forest_params, rng, classes)
    grown.check_leaf_size(2)
    return grown


@stage
def diagnostics(forest: Forest, *, rng: Generator) -> Diagnostics:
    return diagnose(forest, rng)


@stage
def mds(forest: Forest) -> Map:
    return mds_map(forest)


@stage
def umap_2d(forest: Forest, *, rng: Generator) -> Map:
    return umap_map(forest, 2, rng)


@stage
def umap_3d(forest: Forest, *, rng: Generator) -> Map:
    return umap_map(forest, 3, rng)
