"""The forests and their maps, the verdict, the number of clusters, and the clusters."""

from collections.abc import Mapping
from dataclasses import replace
from functools import cache
from typing import Any

import numpy as np
from numpy.random import Generator

from rfviz.analysis import costs
from rfviz.analysis.carrying import Membership, carried_merges
from rfviz.analysis.settings import most_compared
from rfviz.analysis.staging import Lazy, stage, stage_by_result, stage_with_stream
from rfviz.assess.diagnostics import Diagnostics
from rfviz.assess.structure.borders import Borders, island_sizes
from rfviz.assess.structure.evidence import MAX_K, Evidence, gather
from rfviz.assess.structure.site_groups import SiteGroups, find_site_groups
from rfviz.assess.structure.suggestion import (
    DOMINANT,
    Scan,
    Suggestion,
    by_modularity,
    cleanest,
    scanned_ks,
    suggest,
    suggest_guided,
)
from rfviz.assess.structure.verdict import Structure, guided, judge, of_clusters
from rfviz.assess.umap import umap_map
from rfviz.core.cluster.clustering import Clustering, cluster, merge, recentred
from rfviz.core.cluster.fill_doubt import FillDoubt
from rfviz.core.cluster.partitions import PartitionsByK
from rfviz.core.cluster.refined import RefinedSpace
from rfviz.core.cluster.splitting import Split, Splitter, divide
from rfviz.core.forest.growing import Forest
from rfviz.core.gross_outliers import gross_outliers
from rfviz.core.impute.imputation import Imputation
from rfviz.core.maps.heatmap import Heatmap, ordered_heatmap
from rfviz.core.maps.landmarks import Landmarks
from rfviz.core.maps.layout import Map
from rfviz.core.maps.mds import mds_map
from rfviz.core.methods import grow, space_of
from rfviz.core.params import MAX_PAIRWISE_ROWS, Dissimilarity, ForestParams
from rfviz.core.scaling import sample_rows
from rfviz.errors import InputError
from rfviz.table.features import Features
from rfviz.table.selection import InUse, Response, check_size, response
from rfviz.table.table import Column, Table


@stage_by_result
def guide(table: Table, *, guide: str | None) -> Column | None:
    return table[guide] if guide else None


@stage
def guide_response(in_use: InUse, guide: Column | None) -> Response | None:
    return response(guide, in_use.rows, "the forests") if guide else None


asked_params = stage(ForestParams, "asked_params")


@stage
def forest_params(
    in_use: InUse, guide_response: Response | None, asked_params: ForestParams
) -> ForestParams:
    """Return how to grow the forests. A table too small or too large is refused before filling."""
    guide = guide_response.name if guide_response else None
    columns = [column.name for column in in_use.columns if column.name != guide]
    check_size(len(in_use.rows), columns)
    costs.check_memory(len(in_use.rows), len(columns), asked_params)
    return asked_params


@stage
def complete(imputation: Imputation[Features], shaping: Features) -> Features:
    """Return what the forests see: the columns that shape the clusters, with no value missing."""
    return imputation.filled.select(shaping.names)


@stage
def outliers(shaping: Features) -> dict[int, str]:
    """Return the gross outliers among the rows in use, each with its most remote column."""
    return {row: shaping.names[j] for row, j in gross_outliers(shaping).items()}


@stage
def forest(
    forest_params: ForestParams,
    complete: Features,
    guide_response: Response | None,
    outliers: dict[int, str],
    rng: Generator,
) -> Forest:
    guide = guide_response.as_guide() if guide_response else None
    grown = grow(complete, forest_params, rng, guide, list(outliers))
    grown.check_leaf_size(2)
    return grown


diagnostics = stage(Diagnostics, "diagnostics")
mds = stage(mds_map, "mds")


@stage
def umap_2d(forest: Forest, *, rng: Generator) -> Map:
    return umap_map(forest, 2, rng)


@stage
def umap_3d(forest: Forest, *, rng: Generator) -> Map:
    return umap_map(forest, 3, rng)


site_groups = stage(find_site_groups, "site_groups")  # if a site's rows count as one
evidence = stage(gather, "evidence")  # of groups, from small forests of its own


@stage_with_stream("ladder")  # its first name, so that a seed keeps its results
def partitions(forest: Forest, *, dissimilarity: Dissimilarity, rng: Generator) -> PartitionsByK:
    scored_rows = sample_rows(len(forest.fitted), MAX_PAIRWISE_ROWS, rng)
    return PartitionsByK(space_of(forest, dissimilarity), scored_rows, {})


@stage
def spectral(partitions: PartitionsByK) -> RefinedSpace:
    """Return the spectral embedding, which the map and the verdict need under either method."""
    space = partitions.space
    return space if isinstance(space, RefinedSpace) else RefinedSpace(space.forest)


landmarks = stage(Landmarks.of, "landmarks")


@stage
def main_map(landmarks: Landmarks) -> Map:
    return landmarks.map()


borders = stage(Borders, "borders")
islands = stage(island_sizes, "islands")


@stage
def compared_ks(*, max_k: int | None) -> range:
    """Return the numbers of clusters that are scanned and resampled."""
    return range(2, most_compared(max_k) + 1)


@stage
def structure(
    evidence: Lazy[Evidence],
    forest: Forest,
    guide: Column | None,
    islands: Lazy[np.ndarray],
    spectral: Lazy[RefinedSpace],
    borders: Lazy[Borders],
    site_groups: SiteGroups | None,
    site_word: str,
) -> Structure:
    """Return the verdict on the table, whatever the clusters."""
    if guide:
        return guided(forest, guide.name)

    def has_valley() -> bool:
        k = cleanest(evidence.get(), scanned_ks(forest, range(2, MAX_K + 1))[-1])[0]
        return any(borders.get().has_valley(spectral.get().partition(n).labels) for n in {2, k})

    sites = site_word if site_groups else ""
    return judge(evidence.get(), len(islands.get()), has_valley, sites)


@stage
def suggestion(
    evidence: Lazy[Evidence],
    forest: Forest,
    spectral: RefinedSpace,
    islands: Lazy[np.ndarray],
    borders: Lazy[Borders],
    compared_ks: range,
    *,
    max_k: int | None,
) -> Suggestion:
    most = scanned_ks(forest, compared_ks)[-1]
    scales = by_modularity(spectral.finest, most)
    if forest.guide:
        return suggest_guided(forest, scales, most)

    @cache
    def divides(k: int) -> bool:
        labels = spectral.partition(k).labels
        is_divided = np.bincount(labels).max() <= DOMINANT * len(labels)
        return is_divided and len(borders.get().layout(labels).apart) == k

    sizes = np.sort(islands.get())[::-1][: most if max_k else None]
    return suggest(evidence.get(), sizes, scales, most, divides)


@stage
def unfitted(complete: Features, forest: Forest, partitions: PartitionsByK) -> Any:
    """Locate the rows of a long table that the forests were not grown on."""
    values = np.delete(complete.values, forest.fitted, axis=0)
    return partitions.space.locate(values) if len(values) else None


scan = stage(Scan, "scan")  # of each number of clusters


@stage
def parts(
    in_use: InUse,
    partitions: PartitionsByK,
    unfitted: Any,
    suggestion: Lazy[Suggestion],
    *,
    n_clusters: int | None,
) -> Clustering:
    """Return the method's clusters, before any splitting or merging."""
    k = n_clusters or suggestion.get().k
    return cluster(partitions, k, len(in_use.rows), unfitted)


splitter = stage(Splitter, "splitter")


@stage
def splits(
    splitter: Splitter, parts: Clustering, *, splits: Mapping[str, tuple[int, ...]]
) -> tuple[Split, ...]:
    made = []
    labels = parts.part_labels
    for part in splits.get(parts.fingerprint, ()):
        if not 0 <= part <= labels.max():
            raise InputError(f"Only clusters 1 to {labels.max() + 1} can be split.")
        if not (split := splitter(labels, part)):
            raise InputError(f"Cluster {part + 1} has too few different rows to be split.")
        made.append(split)
        labels = split.relabelled(labels)
    return tuple(made)


@stage
def divided(
    complete: Features, forest: Forest, parts: Clustering, splits: tuple[Split, ...]
) -> Clustering:
    return divide(parts, splits, forest, complete.values)


@stage
def merged(
    in_use: InUse,
    forest: Forest,
    divided: Clustering,
    *,
    merges: Mapping[str, tuple[int, ...]],
    merged_before: tuple[Membership, ...],
) -> Clustering:
    if divided.fingerprint in merges:
        return merge(divided, merges[divided.fingerprint], forest)
    plan = carried_merges(Membership.of(divided, in_use), merged_before, merges)
    return replace(merge(divided, plan or range(divided.k), forest), carried=bool(plan))


@stage
def fill_doubt(shaping: Features, forest: Forest, merged: Clustering) -> FillDoubt:
    return FillDoubt(forest, shaping.missing[forest.fitted], merged.probabilities[forest.fitted])


@stage
def clustering(
    shaping: Features, complete: Features, forest: Forest, merged: Clustering, fill_doubt: FillDoubt
) -> Clustering:
    """Return the clusters on screen: split, merged, and with the doubt about filled values."""
    return recentred(fill_doubt.applied(merged, complete.values, shaping.missing), forest)


@stage
def verdict(structure: Structure, borders: Lazy[Borders], clustering: Clustering) -> Structure:
    """Return the verdict as it bears on the clusters on screen."""
    if structure.verdict == "groups":
        layout = borders.get().layout(clustering.fitted_labels)
        return of_clusters(structure, layout, clustering.partition.source)
    return structure


@stage
def heatmap(forest: Forest, clustering: Clustering, *, rng: Generator) -> Heatmap:
    return ordered_heatmap(forest, clustering.labels, rng)
