"""From a project file to an analysis. The file may come from anyone, so nothing is trusted."""

from dataclasses import replace
from typing import Any

import msgspec
import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq

from rfviz.analysis import stages
from rfviz.analysis.carrying import Membership
from rfviz.analysis.pipeline import Analysis
from rfviz.analysis.project import archive, schema
from rfviz.analysis.project.archive import DamagedError
from rfviz.analysis.project.keeping import with_defaults_kept
from rfviz.analysis.project.old_rules import OldRule, with_rule
from rfviz.analysis.project.saving import copied
from rfviz.analysis.settings import MAX_LEAF_ENTRIES, Settings
from rfviz.analysis.solutions import MOST_KEPT, Solution
from rfviz.analysis.staging import Stage
from rfviz.core import progress
from rfviz.core.cluster.clustering import Clustering
from rfviz.core.cluster.partitions import PartitionsByK
from rfviz.core.cluster.reassignment import Reassignment
from rfviz.core.cluster.refined import RefinedSpace
from rfviz.core.cluster.space import Partition, Placement, Space
from rfviz.core.cluster.splitting import Split, among
from rfviz.core.forest.grid import SplitGrid
from rfviz.core.forest.growing import Forest, leaves_in
from rfviz.core.forest.mixtures import MIXTURES_PER_TREE, N_COMPONENTS
from rfviz.core.forest.proximity import Proximity
from rfviz.core.forest.trees import Trees, level_starts
from rfviz.core.impute.baseline import Change
from rfviz.core.impute.imputation import Imputation
from rfviz.core.methods import space_of
from rfviz.core.parallel import threads
from rfviz.core.params import MAX_FITTED_ROWS, MAX_PAIRWISE_ROWS
from rfviz.errors import InputError
from rfviz.table.features import Features
from rfviz.table.options import by_field
from rfviz.table.preparation.steps import cleaned
from rfviz.table.reading.limits import check_shape
from rfviz.table.source import Source
from rfviz.table.sums import completed
from rfviz.table.table import Column, Table

_UNREADABLE = (DamagedError, msgspec.MsgspecError, pa.ArrowException, OSError)
_INCONSISTENT = (ValueError, LookupError, TypeError, OverflowError, AttributeError)


def open_project(file: bytes, n_jobs: int | None = -1) -> Analysis:
    """Return the analysis in a project file, with its results as they were saved.

    Parameters
    ----------
    file : bytes
    n_jobs : int, default=-1
        Threads for any further work.

    Raises
    ------
    InputError
        If the file is not a project, is damaged or too large, or comes from a newer rfviz.
    """
    progress.report("Opening the project")
    try:
        saved, members = archive.unpack(file, schema.SavedAnalysis)
        with threads(n_jobs):
            results = _results(saved, members["cells.parquet"])
        table = results[stages.as_read]
        data = Source(table.name, members["source"]) if "source" in members else table
        analysis = Analysis(data, with_defaults_kept(saved, table), n_jobs, results).settled()
        analysis.solutions = _solutions(saved, analysis)
        # Whatever in the file does not fit together shows now, and not on some later page.
        analysis.get(stages.names)
        analysis.get(stages.row_names)
        if saved.resamples or saved.resamples_at_k:
            analysis.get(stages.stability)
    except InputError:
        raise
    except _UNREADABLE + _INCONSISTENT as error:
        cause = error if isinstance(error, DamagedError) else "its contents do not fit together"
        message = f"The project cannot be opened: {cause}. Use another copy of it."
        raise InputError(message) from error
    return analysis


def _require(condition: Any, what: str) -> None:
    if not condition:
        raise DamagedError(f"its {what} are not valid")


def _indices(array: np.ndarray, stop: int, what: str, length: int | None = None) -> None:
    fits = array.ndim == 1 and array.dtype.kind in "iu" and length in (None, len(array))
    _require(fits and ((array >= 0) & (array < stop)).all(), what)


def _numbers(array: np.ndarray, shape: tuple[int, ...], what: str) -> None:
    _require(array.shape == shape and array.dtype.kind == "f" and np.isfinite(array).all(), what)


def _level_codes(values: np.ndarray, levels: tuple[str, ...]) -> None:
    _require(np.isin(values[~np.isnan(values)], np.arange(len(levels))).all(), "levels")


def _results(saved: schema.SavedAnalysis, cells: bytes) -> dict[Stage[Any], Any]:
    as_read = _table(saved.table, cells)
    settings = saved.settings
    selection = saved.selection
    table = cleaned(as_read, saved.field, saved.codes, saved.compositions, settings.derived)
    for suspect in (*selection.suspect, *selection.suspect_kept):
        _indices(suspect.rows, table.n_rows, "rows left out")
    _indices(selection.rows, table.n_rows, "rows in use")
    for by_name in (selection.roles, selection.reasons, saved.suggested_roles):
        _require(list(by_name) == list(table.by_name), "roles")
    logs = saved.adjustment.logs
    _numbers(logs.usual, (len(logs.summed),), "totals")
    known = completed(table.by_name, saved.sums)
    imputation = _imputation(saved.imputation, known, selection.rows)
    _require(imputation.observed.names == selection.named("use"), "columns in use")
    forest = _forest(saved.forest, imputation.filled.without(settings.guide), settings)
    partitions, parts = _clusters(saved, forest)
    for layout, n_axes in ((saved.mds, 3), (saved.umap_2d, 2), (saved.umap_3d, 3)):
        if layout:
            _indices(layout.rows, len(selection.rows), "maps")
            _numbers(layout.coordinates, (len(layout.rows), n_axes), "maps")
    _require(not saved.mds or saved.mds.axis_shares.shape == (3,), "maps")
    for resample in [*(saved.resamples or []), *(saved.resamples_at_k or [])]:
        _indices(resample.rows, len(forest.fitted), "resamples")
        for k, labels in resample.labels.items():
            _indices(labels, min(k, len(resample.rows)), "checks", len(resample.rows))
    as_they_are = {s: getattr(saved, s.name) for s in (*schema.AS_THEY_ARE, *schema.OPTIONAL)}
    return {
        stages.as_read: as_read,
        stages.features: imputation.observed,
        stages.imputation: imputation,
        stages.forest: forest,
        stages.partitions: partitions,
        stages.parts: parts,
        stages.splits: _splits(saved, forest, parts),
        **{stage: result for stage, result in as_they_are.items() if result is not None},
    }


def _solutions(saved: schema.SavedAnalysis, analysis: Analysis) -> tuple[Solution, ...]:
    solutions = list(saved.solutions)
    used = analysis.get(stages.in_use)
    fitted = used.file_rows[analysis.get(stages.forest).fitted]
    columns = tuple(analysis.get(stages.shaping).names)
    for name, labels in saved.old_rivals.items():
        groups, labels = np.unique(labels, return_inverse=True)
        members = Membership(name, used.layout, fitted, labels)
        solutions.append(Solution(name, None, members, ("Unnamed",) * len(groups), columns))
    _require(len({solution.name for solution in solutions}) == len(solutions), "solutions")
    _require(len(solutions) <= MOST_KEPT, "solutions")
    for solution in solutions:
        members = solution.members
        _indices(members.file_rows, 2**31, "solutions")
        _indices(members.labels, solution.k, "solutions", len(members.file_rows))
        _require(len(np.unique(members.labels)) == solution.k > 0, "solutions")
        if solution.stability is not None:
            _numbers(solution.stability, (solution.k,), "solutions")
        n_written = len(saved.settings.names.get(members.fingerprint, solution.suggested_names))
        _require(n_written == solution.k, "solutions")
    return tuple(solutions)


def _table(saved: schema.SavedTable, parquet: bytes) -> Table:
    shape = n_columns, n_rows = len(saved.columns), len(saved.file_rows)
    check_shape(n_rows, n_columns)
    _indices(saved.file_rows, 2**31, "row numbers")
    _require(saved.values.shape == saved.censored.shape == shape, "values")
    _require(saved.values.dtype == float, "values")
    file = pq.ParquetFile(pa.BufferReader(parquet))
    _require((file.metadata.num_columns, file.metadata.num_rows) == (1, saved.values.size), "cells")
    for i in range(file.num_row_groups):
        chunk = file.metadata.row_group(i).column(0)
        _require(chunk.compression == "UNCOMPRESSED", "cells")
        _require(set(chunk.encodings) <= {"PLAIN", "RLE"}, "cells")
    all_cells = file.read().column(0)
    _require(len(all_cells) == saved.values.size, "cells")

    def column(j: int) -> Column:
        info = saved.columns[j]
        if info.kind in ("category", "text"):
            _level_codes(saved.values[j], info.levels)
        cells = all_cells.slice(j * n_rows, n_rows).combine_chunks().cast(pa.string())
        cells.validate(full=True)
        return copied(Column, info, cells=cells, values=saved.values[j], censored=saved.censored[j])

    return copied(Table, saved, columns=tuple(map(column, range(n_columns))))


def _imputation(
    saved: schema.SavedImputation, columns: dict[str, Column], rows: np.ndarray
) -> Imputation[Features]:
    _numbers(saved.values, (len(rows), len(saved.variables)), "filled values")
    variables = []
    for variable, values in zip(saved.variables, saved.values.T, strict=True):
        if variable.levels:
            _level_codes(values, variable.levels)
        info = {name: getattr(columns[variable.name], name) for name in schema.OF_THE_COLUMN}
        variables.append(replace(variable, **info))
    if saved.response:
        _indices(saved.response.classes, len(saved.response.levels), "classes", len(rows))
    missing = np.column_stack([columns[variable.name].missing[rows] for variable in variables])
    observed = Features.of(variables, np.where(missing, np.nan, saved.values), saved.variable_notes)
    changes = tuple(Change(*row) for row in saved.changes.tolist())
    guide = saved.response.as_guide(observed.names) if saved.response else None
    return copied(Imputation, saved, guide=guide, observed=observed, changes=changes)


def _forest(saved: schema.SavedForest, filled: Features, settings: Settings) -> Forest:
    n_fitted = len(saved.fitted)
    n_trees = saved.recipe.n_forests * saved.recipe.n_trees
    _indices(saved.fitted, len(filled.values), "fitted rows")
    _require(1 < n_fitted <= MAX_FITTED_ROWS, "sizes")
    _require(0 < n_fitted * n_trees <= MAX_LEAF_ENTRIES, "sizes")
    n_curves, length = saved.oob_curves.shape
    _require(0 < n_curves <= saved.recipe.n_forests, "error curves")
    _require(length == saved.recipe.n_trees, "error curves")
    _numbers(saved.oob_votes, (n_fitted, len(saved.guide.levels) if saved.guide else 2), "votes")
    if saved.guide:
        _indices(saved.guide.classes, len(saved.guide.levels), "classes", n_fitted)
    for array in by_field(saved.plan).values():
        _numbers(array, (len(filled.variables),), "column scales")
    features = filled.rows(saved.fitted)
    for array in (saved.mixtures.loadings, saved.mixtures.blends):
        _numbers(array, (len(array), array.shape[1]), "mixtures")
    n_mixtures = saved.mixtures.blends.shape[1]
    _require(saved.mixtures.loadings.shape[1] <= N_COMPONENTS, "mixtures")
    _require(n_mixtures <= n_trees * MIXTURES_PER_TREE, "mixtures")
    trees = _trees(saved, n_trees, np.append(features.n_levels, np.zeros(n_mixtures, int)))
    grid = SplitGrid(features.values, features.n_levels, saved.plan.log_scales)
    table = grid.rows(features.values)
    return copied(
        Forest,
        saved,
        params=saved.recipe,
        max_features_asked=settings.max_features,
        n_rows=len(filled.values),
        guide=saved.guide and saved.guide.as_guide(),
        grid=grid,
        data=features,
        table=table,
        trees=trees,
        proximity=Proximity(leaves_in(trees, saved.mixtures, table, features.n_levels)),
    )


def _trees(saved: schema.SavedForest, n_trees: int, n_levels: np.ndarray) -> Trees:
    """Return the trees if every path ends inside its own. Compiled code follows them unchecked."""
    _indices(saved.n_nodes, 2**16, "trees", n_trees)
    _require(saved.n_nodes.min() > 0 and saved.n_nodes.sum() == len(saved.column), "trees")
    _require(saved.column.dtype.kind == "i", "trees")
    _indices(saved.column.astype(np.int64) + 1, len(n_levels) + 1, "trees")
    splits = np.flatnonzero(saved.column >= 0)
    ends = np.cumsum(saved.n_nodes, dtype=np.int64)
    _indices(saved.to_right, 2**16, "trees", len(splits))
    _numbers(saved.threshold, saved.to_right.shape, "trees")
    n_splits = np.diff(np.searchsorted(splits, ends), prepend=0)
    _require(np.array_equal(2 * n_splits + 1, saved.n_nodes), "trees")
    inside = splits + saved.to_right < np.repeat(ends, n_splits)
    _require((saved.to_right > 1).all() and inside.all(), "trees")
    _require(saved.level_orders.shape == (n_trees, level_starts(n_levels)[-1]), "trees")
    nodes = saved.n_nodes, saved.column, saved.threshold, saved.to_right
    return Trees.of_splits(*nodes, saved.level_orders, n_levels)


def _clusters(saved: schema.SavedAnalysis, forest: Forest) -> tuple[PartitionsByK, Clustering]:
    clusters = saved.clusters
    _indices(clusters.scored_rows, len(forest.fitted), "scored rows")
    _require(len(clusters.scored_rows) <= MAX_PAIRWISE_ROWS, "scored rows")
    space = _space(forest, saved.settings, clusters.vectors)
    for k, partition in clusters.partitions.items():
        clusters.partitions[k] = _checked(partition, k, space, clusters.old_rules.get(k))
    k = saved.settings.n_clusters or saved.suggestion.k
    partition = clusters.partitions[k]
    _indices(clusters.labels, k, "clusters", len(saved.selection.rows))
    _require(np.array_equal(clusters.labels[forest.fitted], partition.labels), "clusters")
    _numbers(clusters.probabilities, (len(clusters.labels), k), "probabilities")
    parts = Clustering.of(Placement(clusters.labels, clusters.probabilities), partition, forest)
    return PartitionsByK(space, clusters.scored_rows, clusters.partitions), parts


def _splits(saved: schema.SavedAnalysis, forest: Forest, parts: Clustering) -> tuple[Split, ...]:
    asked = saved.settings.splits.get(parts.fingerprint, ())
    _require(asked == tuple(split.cluster for split in saved.clusters.splits), "splits")
    made = []
    labels = parts.part_labels
    for split in saved.clusters.splits:
        _require(split.cluster in labels, "splits")
        space = _space(among(forest, labels == split.cluster), saved.settings, split.vectors)
        made.append(Split(split.cluster, space, _checked(split.halves, 2, space)))
        labels = made[-1].relabelled(labels)
    return tuple(made)


def _space(forest: Forest, settings: Settings, vectors: np.ndarray | None) -> Space:
    if vectors is not None:
        _numbers(vectors, (len(forest.fitted), min(vectors.shape[-1], 1_000)), "eigenvectors")
    return space_of(forest, settings.dissimilarity, vectors)


def _checked(partition: Partition, k: int, space: Space, old: OldRule | None = None) -> Partition:
    n_fitted = len(space.forest.fitted)
    _indices(partition.medoids, n_fitted, "medoids", k)
    _indices(partition.labels, k, "clusters", n_fitted)
    _require(np.array_equal(partition.labels[partition.medoids], np.arange(k)), "medoids")
    if isinstance(space, RefinedSpace):
        partition = with_rule(partition, old, space) if old else partition
        _check_rule(partition.reassignment, space, k)
    return partition


def _check_rule(rule: Reassignment | None, space: RefinedSpace, k: int) -> None:
    if rule is None:
        raise DamagedError("its borders are not valid")
    n_fitted, n_vectors = space.vectors.shape
    n_centres = min(len(rule.owners), n_fitted)
    _indices(rule.owners, k, "clusters")
    _require(n_centres and len(rule.centres), "borders")
    _numbers(rule.centres, (min(len(rule.centres), n_vectors), n_centres), "borders")
    _numbers(rule.slopes, (space.fitted.components.shape[1], k), "borders")
    _numbers(rule.middle, (len(rule.slopes),), "borders")
    _numbers(rule.offsets, (k,), "borders")
    _numbers(rule.closeness, (n_vectors, k), "borders")
    _numbers(rule.needed, (k, k), "borders")
