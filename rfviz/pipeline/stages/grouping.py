"""The verdict, the number of clusters, and the clusters."""

from dataclasses import replace
from typing import Any

import numpy as np

from rfviz.checks.evidence import Evidence, gather
from rfviz.checks.verdict import Structure, Suggestion, guided, judge, suggest, suggest_guided
from rfviz.cluster.carrying import Membership, carried_merges
from rfviz.cluster.clustering import Clustering, cluster, merge
from rfviz.cluster.ladder import Ladder, Scan, scan_ladder, scanned_ks
from rfviz.cluster.methods import space_of
from rfviz.data.scaling import sample_rows
from rfviz.data.selection import check_size
from rfviz.maps.heatmap import Heatmap, ordered_heatmap
from rfviz.pipeline.stages.filling import imputation
from rfviz.pipeline.stages.growing import forest
from rfviz.pipeline.stages.reading import features, in_use
from rfviz.pipeline.staging import Inputs, stage
from rfviz.settings import MAX_PAIRWISE_ROWS


@stage(features, "seed")
def evidence(given: Inputs) -> Evidence:
    check_size(len(given[features].values), given[features].names)
    return gather(given[features], given.rng())


@stage(evidence, "guide")
def structure(given: Inputs) -> Structure:
    return guided(given.settings.guide) if given.settings.guide else judge(given[evidence])


@stage(evidence, forest, "max_k")
def suggestion(given: Inputs) -> Suggestion:
    most = scanned_ks(given[forest], given.settings.max_k)[-1]
    if given[forest].guide:
        return suggest_guided(given[forest], most)
    return suggest(given[evidence], most)


@stage(forest, "dissimilarity", "seed")
def ladder(given: Inputs) -> Ladder:
    scored_rows = sample_rows(len(given[forest].fitted), MAX_PAIRWISE_ROWS, given.rng())
    return Ladder(space_of(given[forest], given.settings.dissimilarity), scored_rows, {})


@stage(imputation, forest, ladder)
def unfitted(given: Inputs) -> Any:
    """The rows of a long table that the forests were not grown on, as the space locates them."""
    filled = given[imputation].filled.select(given[forest].features.names)
    values = np.delete(filled.values, given[forest].fitted, axis=0)
    return given[ladder].space.locate(values) if len(values) else None


@stage(ladder, "max_k")
def scan(given: Inputs) -> Scan:
    return scan_ladder(given[ladder], given.settings.max_k)


@stage(in_use, ladder, unfitted, suggestion, "n_clusters")
def parts(given: Inputs) -> Clustering:
    """PAM's clusters, before any merging."""
    k = given.settings.n_clusters or given[suggestion].k
    return cluster(given[ladder], k, len(given[in_use].rows), given[unfitted])


@stage(in_use, forest, parts, "merges", "merged_before")
def clustering(given: Inputs) -> Clustering:
    unmerged, merges = given[parts], given.settings.merges
    if unmerged.fingerprint in merges:
        return merge(unmerged, merges[unmerged.fingerprint], given[forest])
    plan = carried_merges(Membership.of(unmerged, given[in_use]), given.merged_before, merges)
    return replace(merge(unmerged, plan, given[forest]), carried=True) if plan else unmerged


@stage(forest, clustering, "seed")
def heatmap(given: Inputs) -> Heatmap:
    return ordered_heatmap(given[forest], given[clustering].labels, given.rng())
