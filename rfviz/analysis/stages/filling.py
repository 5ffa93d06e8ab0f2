"""Counting the gaps, and filling them."""

from dataclasses import dataclass

from rfviz.analysis.settings import DEFAULT_IMPUTER, Imputer
from rfviz.analysis.stages.reading import (
    adjustment,
    computed,
    features,
    in_use,
    labels,
    row_names,
    selection,
    skips,
    sums,
    table,
)
from rfviz.analysis.staging import Inputs, stage
from rfviz.assess.accuracy import ColumnAccuracy, measure
from rfviz.core import progress
from rfviz.core.impute.imputation import Imputation, impute
from rfviz.table.filled_table import filled_table
from rfviz.table.missingness import GapAccount, Missingness, account_for_gaps, summarise
from rfviz.table.selection import check_size, response
from rfviz.table.table import Column, Table
from rfviz.table.unfillable import Unfillable


@stage(table, skips)
def unfillable(given: Inputs) -> Unfillable:
    return Unfillable.of(given[table], given[skips])


@stage(table, computed, sums, selection, unfillable)
def gap_account(given: Inputs) -> GapAccount:
    return account_for_gaps(
        given[table], given[computed], given[sums], given[selection], given[unfillable]
    )


@stage(in_use, row_names, labels)
def missingness(given: Inputs) -> Missingness:
    used = given[in_use]
    check_size(len(used.rows), [column.name for column in used.columns])
    return summarise(used.columns, used.rows, given[row_names], given[labels])


@stage(table, in_use, "imputer", "impute_response", by_result=True)
def filling_plan(given: Inputs) -> tuple[Imputer, Column | None]:
    """The imputer, and its response if there are gaps to fill."""
    imputer, name = given.settings.imputer, given.settings.impute_response
    column = given[table][name] if name else None
    return imputer or DEFAULT_IMPUTER, column if given[in_use].has_gaps else None


@stage(in_use, features, filling_plan, "seed")
def imputation(given: Inputs) -> Imputation:
    imputer, column = given[filling_plan]
    classes = response(column, given[in_use].rows, "the filling of gaps") if column else None
    return impute(given[features], imputer, int(given.rng().integers(2**32)), classes)


@dataclass(frozen=True)
class Filling:
    """What became of every cell without a value."""

    by_the_imputer: list[str]
    otherwise: tuple[str, ...]

    @property
    def notes(self) -> list[str]:
        return [*self.by_the_imputer, *self.otherwise]


@stage(imputation, gap_account)
def filling(given: Inputs) -> Filling:
    account = given[gap_account]
    return Filling(given[imputation].in_words(account.columns["to_fill"].to_numpy()), account.notes)


@stage(computed, selection, imputation, adjustment, sums, unfillable)
def filled(given: Inputs) -> Table:
    return filled_table(
        given[computed],
        given[selection].rows,
        given[imputation],
        given[adjustment],
        given[sums],
        given[unfillable],
    )


@stage(imputation, "seed")
def accuracy(given: Inputs) -> dict[str, ColumnAccuracy]:
    (result,) = progress.each(
        "Testing the filling on hidden values",
        lambda rng: measure(given[imputation], rng),
        [given.rng()],
    )
    return result
