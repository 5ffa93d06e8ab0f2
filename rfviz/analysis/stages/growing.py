"""The forests, and the maps of their proximity."""

from numpy.random import Generator

from rfviz.analysis import costs
from rfviz.analysis.staging import stage, stage_by_result
from rfviz.assess.diagnostics import Diagnostics, diagnose
from rfviz.assess.umap import umap_map
from rfviz.core.forest.growing import Forest
from rfviz.core.impute.imputation import Imputation
from rfviz.core.maps.layout import Map
from rfviz.core.maps.mds import mds_map
from rfviz.core.methods import grow
from rfviz.core.params import ForestParams, Method, Reference
from rfviz.table.features import Features
from rfviz.table.selection import InUse, Response, check_size, response
from rfviz.table.table import Column, Table


@stage_by_result
def guide(table: Table, *, guide: str | None) -> Column | None:
    return table[guide] if guide else None


@stage
def guide_response(in_use: InUse, guide: Column | None) -> Response | None:
    return response(guide, in_use.rows, "the forests") if guide else None


@stage
def forest_params(
    in_use: InUse,
    guide_response: Response | None,
    *,
    method: Method,
    n_forests: int,
    n_trees: int,
    reference: Reference,
    max_features: int | None,
    leaf_size: int,
) -> ForestParams:
    """Return how to grow the forests. A table too small or too large is refused before filling."""
    params = ForestParams(method, n_forests, n_trees, reference, max_features, leaf_size)
    guide = guide_response.name if guide_response else None
    columns = [column.name for column in in_use.columns if column.name != guide]
    check_size(len(in_use.rows), columns)
    costs.check_memory(len(in_use.rows), len(columns), params)
    return params


@stage
def forest(
    forest_params: ForestParams,
    imputation: Imputation[Features],
    shaping: Features,
    guide_response: Response | None,
    *,
    rng: Generator,
) -> Forest:
    guide = guide_response.as_guide() if guide_response else None
    grown = grow(imputation.filled.select(shaping.names), forest_params, rng, guide)
    grown.check_leaf_size(2)
    return grown


@stage
def diagnostics(
    forest: Forest, shaping: Features, guide_response: Response | None, *, rng: Generator
) -> Diagnostics:
    return diagnose(forest, shaping.names, guide_response, rng)


@stage
def mds(forest: Forest) -> Map:
    return mds_map(forest)


@stage
def umap_2d(forest: Forest, *, rng: Generator) -> Map:
    return umap_map(forest, 2, rng)


@stage
def umap_3d(forest: Forest, *, rng: Generator) -> Map:
    return umap_map(forest, 3, rng)
