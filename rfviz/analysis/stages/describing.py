"""What each cluster is like."""

from collections.abc import Mapping
from dataclasses import replace
from itertools import chain
from typing import Any

import numpy as np
import pandas as pd
from numpy.random import Generator

from rfviz import text
from rfviz.analysis.carrying import Annotations, Membership, annotations_of
from rfviz.analysis.staging import stage, stage_by_result
from rfviz.assess.agreement import Grouping
from rfviz.assess.description import columns
from rfviz.assess.description.context import coordinate_columns
from rfviz.assess.description.differences import Design, Differences, find_differences
from rfviz.assess.description.markers import find_markers
from rfviz.assess.description.profiles import Profiles, profile, typical_values
from rfviz.assess.structure.site_groups import SiteGroups
from rfviz.assess.structure.suggestion import Scan
from rfviz.assess.typing.questions import can_be_asked, irregular_cells
from rfviz.assess.typing.tool import Rule, Typing, fit_typing
from rfviz.core import progress
from rfviz.core.cluster.clustering import Clustering, cluster
from rfviz.core.cluster.partitions import PartitionsByK
from rfviz.errors import InputError
from rfviz.present.wording.traits import numbered, suggest_names
from rfviz.table.features import Features, encode
from rfviz.table.labels import Labels
from rfviz.table.meanings.account import Accounts, meaning
from rfviz.table.options import ByName
from rfviz.table.preparation.adjusting import Adjustment
from rfviz.table.reported import ReportedTable
from rfviz.table.rules import FieldChoice
from rfviz.table.selection import InUse, Selection
from rfviz.table.table import Table

MAX_TABLE_COLUMNS = 20


@stage
def weights(table: Table, selection: Selection, *, weight: str | None) -> np.ndarray | None:
    """Return the survey weights of the rows in use, as shares of the greatest."""
    if not weight:
        return None
    values = table[weight].values[selection.rows]
    bad = ~(np.isfinite(values) & (values >= 0))
    if table[weight].kind != "number" or bad.any() or not values.any():
        where = f"; {text.count(bad.sum(), 'row')} lack one" if bad.any() else ""
        raise InputError(
            f"As a weight, “{weight}” needs a number of 0 or more in every row{where}."
        )
    return values / values.max()


reported = stage(ReportedTable, "reported")  # the source of every value that people see


@stage
def compared(
    table: Table, selection: Selection, features: Features, *, common_limits: bool
) -> Features:
    """Return the columns in use, then the described ones, for ranking by how they differ."""
    described = [table[name] for name in selection.named("describe")]
    return features.beside(encode(described, selection.rows, common_limits=common_limits))


profiles = stage(profile, "profiles")


@stage
def typical(profiles: Profiles, reported: ReportedTable, clustering: Clustering) -> pd.DataFrame:
    """Return each cluster's typical value, as text, in the columns that shaped them most."""
    shown = profiles.shaping[:MAX_TABLE_COLUMNS]
    return typical_values(reported, shown, clustering.labels, clustering.k)


@stage
def annotations(
    in_use: InUse,
    clustering: Clustering,
    *,
    names: ByName,
    comments: ByName,
    named_before: tuple[Membership, ...],
) -> Annotations:
    return annotations_of(Membership.of(clustering, in_use), names, comments, named_before)


suggested_names = stage(suggest_names, "suggested_names")


@stage
def bare_names(suggested_names: list[str], annotations: Annotations) -> list[str]:
    return annotations.over(suggested_names)


@stage
def names(bare_names: list[str]) -> list[str]:
    return numbered(bare_names)


@stage
def suggested_names_by_k(
    in_use: InUse,
    partitions: PartitionsByK,
    unfitted: Any,
    scan: Scan,
    compared: Features,
    reported: ReportedTable,
    shaping: Features,
) -> dict[Membership, list[str]]:
    """Return the method's clusters for each scanned number, with the names that they would get."""

    def named(k: int) -> tuple[Membership, list[str]]:
        parts = cluster(partitions, k, len(in_use.rows), unfitted)
        traits = profile(compared, reported, shaping, parts)
        return Membership.of(parts, in_use), suggest_names(traits, parts)

    return dict(progress.each("Naming the clusters", named, list(scan.labels)))


@stage
def levels(
    suggested_names_by_k: dict[Membership, list[str]],
    *,
    names: ByName,
    named_before: tuple[Membership, ...],
) -> dict[int, Grouping]:
    """Return the clusters for each scanned number, under the analyst's names if they have any."""
    return {
        len(suggested): Grouping(
            members.labels,
            numbered(annotations_of(members, names, {}, named_before).over(suggested)),
        )
        for members, suggested in suggested_names_by_k.items()
    }


@stage
def typing(
    prepared: Table,
    selection: Selection,
    profiles: Profiles,
    clustering: Clustering,
    labels: Labels,
    *,
    typing_columns: tuple[str, ...],
    rng: Generator,
) -> Typing:
    names = typing_columns or profiles.shaping
    for name in typing_columns:
        if not can_be_asked(prepared[name]):
            raise InputError(
                f"A typing tree asks about numbers and categories, and “{name}” is neither."
            )
    return fit_typing(prepared, names, selection.rows, clustering.labels, labels, rng)


@stage
def typing_rules(typing: Typing) -> list[Rule | None]:
    return [typing.rule(i) for i in range(typing.k)]


@stage
def typing_curve(typing: Typing) -> pd.Series:
    return typing.accuracy_by_columns()


@stage
def differences(
    table: Table,
    field: FieldChoice,
    accounts: Accounts,
    selection: Selection,
    compared: Features,
    reported: ReportedTable,
    weights: np.ndarray | None,
    site_groups: SiteGroups | None,
    profiles: Profiles,
    clustering: Clustering,
    *,
    weight: str | None,
    guide: str | None,
    rng: Generator,
) -> Differences:
    tested = [name for name in selection.testable(table) if name not in (weight, guide)]
    used = [*profiles.shaping, *filter(None, [guide])]
    coded = field.rules.has_coded_answers
    scales = [name for name in meaning(accounts, "scale") if coded or table[name].ordered]
    n_rows = len(clustering.labels)
    independent = np.sort(site_groups.one_each(rng)) if site_groups else np.arange(n_rows)
    weights = np.ones(n_rows) if weights is None else weights
    design = Design(clustering.labels, clustering.k, weights, independent)
    return find_differences(compared, reported, used, tested, scales, design)


@stage
def outcomes(
    table: Table,
    selection: Selection,
    reported: ReportedTable,
    differences: Differences,
    clustering: Clustering,
) -> list[columns.Outcome]:
    """Return the described columns that are results in their own right, and really differ."""
    k = clustering.k
    wanted = set(selection.outcomes(table))
    passing = [n for n in differences.tests.index if n in wanted and differences.passes(n)]
    candidates = (
        replace(outcome, clear=tuple(differences.standing_out(name, outcome.level, k).tolist()))
        for name in passing[: columns.MAX_OUTCOMES]
        for outcome in columns.outcomes(reported[name], clustering.labels, k)
    )
    return [outcome for outcome in candidates if any(outcome.clear)]


@stage
def amount(
    accounts: Accounts,
    reported: ReportedTable,
    profiles: Profiles,
    outcomes: list[columns.Outcome],
    clustering: Clustering,
) -> columns.Outcome | None:
    """Return the total, such as spend, whose shares are worth leading with."""
    names = [n for n in profiles.shaping[:200] if accounts[n].meaning == "amount"]
    used = (columns.outcomes(reported[name], clustering.labels, clustering.k) for name in names)
    candidates = chain(outcomes, chain.from_iterable(used))
    return next((o for o in candidates if o.shares_of_total and not o.is_rate), None)


markers = stage(find_markers, "markers")


@stage
def exceedances(
    table: Table,
    selection: Selection,
    weights: np.ndarray | None,
    clustering: Clustering,
    *,
    thresholds: Mapping[str, float],
    lower_thresholds: Mapping[str, float],
) -> dict[str, columns.Exceedances]:
    """Count the rows over each threshold. A column that is no longer a number is passed over."""
    return {
        name: columns.exceedances(
            table[name],
            selection.rows,
            clustering.labels,
            clustering.k,
            limit,
            weights,
            lower_thresholds.get(name, np.nan),
        )
        for name, limit in thresholds.items()
        if table[name].kind == "number"
    }


@stage
def types_by_cells(typing: Typing, adjustment: Adjustment) -> bool:
    """Return whether the tree's questions can be answered from the cells as they were given."""
    names = typing.root.columns
    unchanged = adjustment.changed_columns.isdisjoint(names)
    return unchanged and all(irregular_cells(typing.table[name]) is not None for name in names)


@stage_by_result
def coordinates(accounts: Accounts, *, coordinates: tuple[str, ...] | None) -> tuple[str, ...]:
    """Return an eastward and a northward column, or none."""
    names = coordinate_columns(accounts)[:2] if coordinates is None else coordinates
    return tuple(names) if len(names) == 2 else ()
