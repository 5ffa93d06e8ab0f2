"""Counting the missing values, and filling them."""

from numpy.random import Generator

from rfviz.analysis.staging import stage, stage_by_result
from rfviz.assess.accuracy import measure
from rfviz.core.impute.imputation import Imputation
from rfviz.core.params import DEFAULT_IMPUTER, Imputer
from rfviz.core.published import impute
from rfviz.present.wording.method import imputation_notes
from rfviz.table.features import Features
from rfviz.table.filled_table import filled_table
from rfviz.table.missingness import MissingSummary, count_missing, find_pattern
from rfviz.table.selection import InUse, Response, response
from rfviz.table.table import Column, Table
from rfviz.table.unfillable import Unfillable

unfillable = stage(Unfillable.of, "unfillable")
missing_summary = stage(count_missing, "missing_summary")
missingness = stage(find_pattern, "missingness")


@stage_by_result
def filling_plan(
    table: Table, in_use: InUse, *, imputer: Imputer | None, impute_response: str | None
) -> tuple[Imputer, Column | None]:
    """Return the imputer, and its response if any value is missing."""
    column = table[impute_response] if impute_response else None
    return imputer or DEFAULT_IMPUTER, column if in_use.has_missing else None


@stage
def filling_response(in_use: InUse, filling_plan: tuple[Imputer, Column | None]) -> Response | None:
    column = filling_plan[1]
    return response(column, in_use.rows, "the filling") if column else None


@stage
def imputation(
    features: Features,
    filling_plan: tuple[Imputer, Column | None],
    filling_response: Response | None,
    *,
    rng: Generator,
) -> Imputation[Features]:
    guide = filling_response.as_guide(features.names) if filling_response else None
    return impute(features, filling_plan[0], int(rng.integers(2**32)), guide)


class Filling:
    """What became of every cell without a value, in words."""

    def __init__(
        self,
        imputation: Imputation[Features],
        filling_response: Response | None,
        missing_summary: MissingSummary,
    ) -> None:
        counts = missing_summary.columns["to_fill"].to_numpy()
        guide = filling_response.name if filling_response else None
        self.by_the_imputer = imputation_notes(imputation.imputer, counts, guide)
        self.notes = [*self.by_the_imputer, *missing_summary.notes]


filling = stage(Filling, "filling")


filled = stage(filled_table, "filled")
accuracy = stage(measure, "accuracy")  # of the filling, on hidden values
