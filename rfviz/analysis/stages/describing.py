"""What each cluster is like."""

from collections.abc import Mapping
from dataclasses import replace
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
from rfviz.assess.description.differences import (
    Design,
    Differences,
    find_differences,
    find_effect_sizes,
)
from rfviz.assess.description.markers import find_markers
from rfviz.assess.description.profiles import Profiles, profile, typical_values
from rfviz.assess.description.survival import find_follow_up, kaplan_meier
from rfviz.assess.structure.site_groups import SiteGroups
from rfviz.assess.structure.suggestion import Scan
from rfviz.assess.typing.questions import can_be_asked, irregular_cells
from rfviz.assess.typing.tool import Rule, Typing, fit_typing
from rfviz.core import progress
from rfviz.core.cluster.clustering import Clustering, cluster
from rfviz.core.cluster.partitions import PartitionsByK
from rfviz.core.forest.growing import Forest
from rfviz.errors import InputError
from rfviz.present.wording import Who
from rfviz.present.wording.doubts import outlier_note, uncertain_sizes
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
from rfviz.text import Noun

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


@stage
def effect_sizes(
    compared: Features, clustering: Clustering, weights: np.ndarray | None
) -> np.ndarray:
    """Return how much each compared column has to do with the clusters, from 0 to 1."""
    weights = np.ones(len(clustering.labels)) if weights is None else weights
    return find_effect_sizes(compared, clustering.labels, clustering.k, weights)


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
def who(annotations: Annotations) -> Who:
    return Who(annotations.names)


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
        # Names do not depend on the order of the columns.
        traits = profile(compared, reported, shaping, parts, np.zeros(compared.n_columns))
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
    effect_sizes: np.ndarray,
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
    return find_differences(compared, reported, used, tested, scales, design, effect_sizes)


@stage
def outcomes(
    table: Table,
    selection: Selection,
    shaping: Features,
    reported: ReportedTable,
    differences: Differences,
    clustering: Clustering,
) -> list[columns.Outcome]:
    """Return the described columns that are results in their own right, and really differ."""
    k = clustering.k
    wanted = set(selection.outcomes(table))
    passing = [n for n in differences.tests.index if n in wanted and differences.passes(n)]
    found: list[columns.Outcome] = []
    for name in passing[: columns.MAX_OUTCOMES]:
        own = columns.outcomes(reported[name], clustering.labels, k)
        if any(one.values == earlier.values for one in own for earlier in found):
            continue  # it is a recoding of an earlier column
        echoes = columns.echoed(reported[name], shaping)
        for outcome in own:
            clear = tuple(differences.standing_out(name, outcome.level, k).tolist())
            found += [replace(outcome, clear=clear, echoes=echoes)] * any(clear)
    return found


@stage
def amount_column(
    table: Table, accounts: Accounts, selection: Selection, *, amount: str | None
) -> str:
    """Return the amount whose shares are given. It does not depend on the clusters."""
    if amount and not columns.can_be_summed(table[amount], selection.rows):
        raise InputError(f"“{amount}” cannot be the amount: it needs exact numbers, none negative.")
    names = [name for name in meaning(accounts, "amount") if selection.roles[name] != "ignore"]
    return (
        columns.main_amount([table[name] for name in names], selection.rows)
        if amount is None
        else amount
    )


@stage
def amount(
    amount_column: str, reported: ReportedTable, clustering: Clustering
) -> columns.Outcome | None:
    if not amount_column:
        return None
    return columns.mean_of(reported[amount_column], clustering.labels, clustering.k, has_total=True)


markers = stage(find_markers, "markers")
follow_up = stage(find_follow_up, "follow_up")
survival_curves = stage(kaplan_meier, "survival_curves")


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


class Cautions:
    """What to know of particular rows before relying on the clusters."""

    def __init__(
        self,
        outliers: dict[int, str],
        forest: Forest,
        clustering: Clustering,
        labels: Labels,
        noun: Noun,
        who: Who,
    ) -> None:
        self.notes = uncertain_sizes(clustering, who)
        if outliers:
            fitted = bool(np.isin(list(outliers), forest.fitted).any())
            self.notes += (outlier_note(labels.of(outliers.values()), noun, were_fitted=fitted),)


cautions = stage(Cautions, "cautions")
