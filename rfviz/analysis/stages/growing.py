"""The forests, and the maps of their proximity."""

from dataclasses import fields

from rfviz.analysis import costs
from rfviz.analysis.stages.filling import imputation
from rfviz.analysis.stages.reading import in_use, table
from rfviz.analysis.staging import Inputs, stage
from rfviz.assess.diagnostics import Diagnostics, diagnose
from rfviz.core.forest.growing import Forest, Recipe, grow
from rfviz.core.maps.layout import Map
from rfviz.core.maps.mds import mds_map
from rfviz.core.maps.umap import umap_map
from rfviz.table.selection import check_size, response
from rfviz.table.table import Column

RECIPE = tuple(field.name for field in fields(Recipe))


@stage(table, "guide", by_result=True)
def guide(given: Inputs) -> Column | None:
    return given[table][given.settings.guide] if given.settings.guide else None


@stage(in_use, imputation, guide, "guide", "seed", *RECIPE)
def forest(given: Inputs) -> Forest:
    used, known = given[in_use], given[guide]
    recipe = Recipe(**{name: getattr(given.settings, name) for name in RECIPE})
    columns = [column.name for column in used.columns if column.name != given.settings.guide]
    check_size(len(used.rows), columns)
    costs.check_memory(len(used.rows), len(columns), recipe)
    classes = response(known, used.rows, "the forests") if known else None
    grown = grow(given[imputation].filled.select(columns), recipe, given.rng(), classes)
    grown.check_leaf_size(2)
    return grown


@stage(forest, "seed")
def diagnostics(given: Inputs) -> Diagnostics:
    return diagnose(given[forest], given.rng())


@stage(forest)
def mds(given: Inputs) -> Map:
    return mds_map(given[forest])


@stage(forest, "seed")
def umap_2d(given: Inputs) -> Map:
    return umap_map(given[forest], 2, given.rng())


@stage(forest, "seed")
def umap_3d(given: Inputs) -> Map:
    return umap_map(given[forest], 3, given.rng())
