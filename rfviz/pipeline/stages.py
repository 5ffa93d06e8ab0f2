"""The stages of an analysis, and the only place where they are wired together."""

from collections.abc import Callable
from dataclasses import fields
from typing import Any

import numpy as np
import pandas as pd

from rfviz import costs, progress
from rfviz.assigning import Assigner, Assignment
from rfviz.cluster import evidence, ladder, maps, rivals, stability, structure
from rfviz.cluster.agreement import Agreement, agreement
from rfviz.cluster.clustering import Clustering, cluster, merge
from rfviz.cluster.methods import LabelsByK, space_of
from rfviz.data import missingness, selection
from rfviz.data.features import Features, encode
from rfviz.data.matching import Matches, read_like
from rfviz.data.reading import read
from rfviz.data.roles import Suggestion, suggest_roles
from rfviz.data.scaling import sample_rows
from rfviz.data.table import Table
from rfviz.explain import doubts
from rfviz.explain.columns import MAX_OUTCOMES, Outcome, exceedances, outcomes, survey_weights
from rfviz.explain.profiles import Profiles, numbered, profile
from rfviz.explain.rules import Rule, find_rules
from rfviz.forest.diagnostics import Diagnostics, diagnose
from rfviz.forest.growing import Forest, Recipe, grow
from rfviz.impute import accuracy
from rfviz.impute.imputation import Imputation, impute
from rfviz.pipeline.staging import Inputs, Stage
from rfviz.settings import MAX_PAIRWISE_ROWS

STAGES: dict[str, Stage] = {}
RECIPE = tuple(field.name for field in fields(Recipe))


def stage(*needs: str) -> Callable[[Callable[[Inputs], Any]], Callable[[Inputs], Any]]:
    """Declare a stage, named after its function, with the stages and settings that it needs."""

    def register(compute: Callable[[Inputs], Any]) -> Callable[[Inputs], Any]:
        upstream = tuple(name for name in needs if name in STAGES)
        settings = tuple(name for name in needs if name not in STAGES)
        STAGES[compute.__name__.lstrip("_")] = Stage(compute, upstream, settings)
        return compute

    return register


@stage("read")
def _table(given: Inputs) -> Table:
    progress.report("Reading the file")
    return given.data if isinstance(given.data, Table) else read(given.data, given.read)


@stage("table")
def _suggested_roles(given: Inputs) -> dict[str, Suggestion]:
    return suggest_roles(given.table)


@stage("table", "suggested_roles", "roles", "keep_only", "leave_out", "keep_sparse_rows")
def _selection(given: Inputs) -> selection.Selection:
    return selection.select(
        given.table,
        given.suggested_roles,
        roles=given.roles,
        keep_only=given.keep_only,
        leave_out=given.leave_out,
        keep_sparse_rows=given.keep_sparse_rows,
    )


@stage("table", "selection")
def _row_names(given: Inputs) -> np.ndarray:
    return selection.row_names(given.table, given.selection.named("id"), given.selection.rows)


@stage("table", "selection", "row_names")
def _missingness(given: Inputs) -> missingness.Missingness:
    columns = [given.table[name] for name in given.selection.named("use")]
    selection.check_size(len(given.selection.rows), given.selection.named("use"))
    return missingness.summarise(columns, given.selection.rows, given.row_names)


@stage("table", "selection", "common_limits")
def _features(given: Inputs) -> Features:
    columns = [given.table[name] for name in given.selection.named("use")]
    return encode(columns, given.selection.rows, common_limits=given.common_limits)


@stage("table", "selection", "features", "common_limits")
def _observed(given: Inputs) -> Features:
    """The columns that profiles show: those in use, then the described ones."""
    columns = [given.table[name] for name in given.selection.named("describe")]
    described = encode(columns, given.selection.rows, common_limits=given.common_limits)
    return given.features.beside(described)


def _response(given: Inputs, name: str | None) -> selection.Response | None:
    return selection.response(given.table[name], given.selection.rows) if name else None


@stage("table", "selection", "features", "imputer", "impute_response", "seed")
def _imputation(given: Inputs) -> Imputation:
    response = _response(given, given.impute_response) if given.imputer == "proximity" else None
    return impute(given.features, given.imputer, int(given.rng().integers(2**32)), response)


@stage("imputation", "seed")
def _accuracy(given: Inputs) -> dict[str, accuracy.ColumnAccuracy]:
    (result,) = progress.each(
        "Testing the filling on hidden values",
        lambda rng: accuracy.measure(given.imputation, rng),
        [given.rng()],
    )
    return result


@stage("table", "selection", "imputation", "guide", "seed", *RECIPE)
def _forest(given: Inputs) -> Forest:
    columns = [name for name in given.selection.named("use") if name != given.guide]
    selection.check_size(len(given.selection.rows), columns)
    n_trees = given.n_forests * given.n_trees
    costs.check_memory(len(given.selection.rows), len(columns), n_trees, given.method)
    guide = _response(given, given.guide)
    recipe = Recipe(**{name: getattr(given, name) for name in RECIPE})
    return grow(given.imputation.filled.without(given.guide), recipe, given.rng(), guide)


@stage("forest", "seed")
def _diagnostics(given: Inputs) -> Diagnostics:
    return diagnose(given.forest, given.rng())


@stage("forest")
def _mds(given: Inputs) -> maps.Map:
    return maps.mds(given.forest)


@stage("forest", "seed")
def _umap_2d(given: Inputs) -> maps.Map:
    return maps.umap(given.forest, 2, given.rng())


@stage("forest", "seed")
def _umap_3d(given: Inputs) -> maps.Map:
    return maps.umap(given.forest, 3, given.rng())


@stage("forest", "dissimilarity", "seed")
def _ladder(given: Inputs) -> ladder.Ladder:
    scored_rows = sample_rows(len(given.forest.fitted), MAX_PAIRWISE_ROWS, given.rng())
    return ladder.Ladder(space_of(given.forest, given.dissimilarity), scored_rows, {})


@stage("imputation", "forest", "ladder", "guide")
def _unfitted(given: Inputs) -> Any:
    """The rows of a long table that the forests were not grown on."""
    values = np.delete(given.imputation.filled.without(given.guide).values, given.forest.fitted, 0)
    return given.ladder.space.locate(values) if len(values) else None


@stage("ladder", "max_k")
def _scan(given: Inputs) -> ladder.Scan:
    return ladder.scan(given.ladder, given.max_k)


@stage("features", "seed")
def _evidence(given: Inputs) -> evidence.Evidence:
    selection.check_size(len(given.features.values), given.features.names)
    return evidence.gather(given.features, given.rng())


@stage("evidence", "guide")
def _structure(given: Inputs) -> structure.Structure:
    return structure.guided(given.guide) if given.guide else structure.judge(given.evidence)


@stage("evidence", "forest", "guide", "max_k")
def _suggestion(given: Inputs) -> structure.Suggestion:
    most = ladder.scanned_ks(given.forest, given.max_k)[-1]
    if given.guide:
        return structure.suggest_guided(given.forest, most)
    return structure.suggest(given.evidence, most)


@stage("selection", "ladder", "unfitted", "suggestion", "n_clusters")
def _parts(given: Inputs) -> Clustering:
    """PAM's clusters, before any merging."""
    k = given.n_clusters or given.suggestion.k
    return cluster(given.ladder, k, len(given.selection.rows), given.unfitted)


@stage("parts", "merges")
def _clustering(given: Inputs) -> Clustering:
    return merge(given.parts, given.merges.get(given.parts.fingerprint))


@stage("ladder", "clustering")
def _silhouettes(given: Inputs) -> np.ndarray:
    return given.ladder.silhouettes(given.clustering.fitted_labels)


@stage("ladder", "clustering")
def _direct(given: Inputs) -> Agreement:
    """Merged clusters against asking for their number directly."""
    k = given.clustering.k
    return agreement(given.clustering.fitted_labels, given.ladder[k].labels, k)


@stage("forest", "dissimilarity", "max_k", "seed")
def _resamples(given: Inputs) -> list[stability.Resample]:
    ks = range(2, given.max_k + 1)
    return stability.resample(given.forest, given.dissimilarity, ks, given.rng())


@stage("resamples", "forest", "clustering", "dissimilarity", "max_k", "seed")
def _stability(given: Inputs) -> np.ndarray:
    k = given.clustering.n_parts
    if k <= given.max_k:
        return stability.of_clustering(given.resamples, given.clustering)
    own = stability.resample(given.forest, given.dissimilarity, [k], given.rng())
    return stability.of_clustering(own, given.clustering)


@stage("resamples", "scan")
def _stability_by_k(given: Inputs) -> pd.Series:
    return stability.by_k(given.resamples, given.scan.labels)


@stage("forest", "imputation", "dissimilarity", "max_k", "seed")
def _rivals(given: Inputs) -> dict[str, LabelsByK]:
    ks = range(2, given.max_k + 1)
    return rivals.rivals(given.forest, given.imputation, given.dissimilarity, ks, given.rng())


@stage("forest", "clustering", "seed")
def _doubtful_rows(given: Inputs) -> doubts.DoubtfulRows:
    return doubts.doubtful_rows(given.forest, given.clustering, given.rng())


@stage("features", "clustering", "guide")
def _filled_shares(given: Inputs) -> doubts.FilledShares:
    return doubts.filled_shares(given.features.without(given.guide), given.clustering)


@stage("forest", "clustering", "seed")
def _heatmap(given: Inputs) -> maps.Heatmap:
    return maps.heatmap(given.forest, given.clustering.labels, given.rng())


@stage("observed", "forest", "clustering")
def _profiles(given: Inputs) -> Profiles:
    return profile(given.observed, given.forest.features.names, given.clustering)


@stage("profiles", "clustering", "names")
def _names(given: Inputs) -> list[str]:
    own = given.names.get(given.clustering.fingerprint, ())
    return numbered(given.profiles.suggested_names, own)


@stage("features", "clustering", "guide", "seed")
def _rules(given: Inputs) -> list[Rule | None]:
    return find_rules(given.features.without(given.guide), given.clustering, given.rng())


@stage("table", "selection", "weight")
def _weights(given: Inputs) -> np.ndarray | None:
    return survey_weights(given.table[given.weight], given.selection.rows) if given.weight else None


@stage("table", "selection", "observed", "profiles", "clustering", "weights", "weight")
def _outcomes(given: Inputs) -> list[Outcome]:
    """Of the described columns that are results in their own right, most separated first."""
    names = set(given.selection.outcomes(given.table)) - {given.weight}
    ordered = [name for name in given.profiles.effects.index if name in names][:MAX_OUTCOMES]
    labels, k = given.clustering.labels, given.clustering.k
    return [
        found
        for variable, values in map(given.observed.column, ordered)
        for found in outcomes(variable, values, labels, k, given.weights)
    ]


@stage("table", "selection", "clustering", "thresholds")
def _exceedances(given: Inputs) -> dict[str, pd.DataFrame]:
    """By column. One that has since been given another kind keeps its threshold, unused."""
    rows, labels, k = given.selection.rows, given.clustering.labels, given.clustering.k
    return {
        name: exceedances(given.table[name], rows, labels, k, limit)
        for name, limit in given.thresholds.items()
        if given.table[name].kind == "number"
    }


@stage("table", "selection", "features", "imputation", "ladder", "clustering")
def _assigner(given: Inputs) -> Assigner:
    flat = encode([given.table[name] for name in given.selection.flat], given.selection.rows)
    watched = given.features.beside(flat.columns(flat.n_observed > 0))
    return Assigner.of(given.table, watched, given.imputation, given.ladder.space, given.clustering)


@stage("table", "read", "new_file")
def _new_table(given: Inputs) -> Table:
    progress.report("Reading the new rows")
    source, overrides = given.new_file
    return read_like(source, given.read, overrides, wide=not given.table.suggested_pivot)


@stage("assigner", "new_table", "matches")
def _matched(given: Inputs) -> Matches:
    return given.assigner.match(given.new_table, given.matches)


@stage("assigner", "new_table", "matched")
def _assignment(given: Inputs) -> Assignment:
    return given.assigner.assign(given.new_table, given.matched)


@stage("forest", "mds", "assignment")
def _new_positions(given: Inputs) -> np.ndarray:
    return maps.onto_mds(given.forest, given.mds, given.assignment.filled)
