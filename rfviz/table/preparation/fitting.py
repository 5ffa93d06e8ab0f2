"""Fitting the adjustments that were asked for, or that the field makes unasked."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

from rfviz.errors import InputError
from rfviz.table.meanings.account import Accounts
from rfviz.table.options import Derived, Normalisation, Role
from rfviz.table.preparation import expression
from rfviz.table.preparation.adjusting import Adjustment
from rfviz.table.preparation.batch_correction import batch_column, fit_batch_correction
from rfviz.table.preparation.quotient import fit_quotient
from rfviz.table.reasons import Cause, Reason
from rfviz.table.rules import FieldChoice
from rfviz.table.selection import Selection
from rfviz.table.table import Column, Table
from rfviz.table.visits import Visits

_CLEAR_BATCHES = 0.2  # of the columns differ between them, where chance would give 0.001


def fit_adjustment(
    table: Table,
    field: FieldChoice,
    accounts: Accounts,
    candidates: Selection,
    visits: Visits,
    normalise: Normalisation | None,
    most_variable: int | None,
    level_by: str | None,
    derived: Sequence[Derived],
) -> Adjustment:
    """Fit the normalising, the choice of features and the levelling, in that order."""
    rules = field.rules
    rows = candidates.rows
    used = [table[name] for name in candidates.named("use")]
    ratios = {new.name for new in derived if new.operation == "ratio"}
    amounts = [column for column in used if column.name not in ratios]  # a ratio has no dilution
    usual, usual_most = rules.preparation(amounts)
    kind = normalise or usual
    adjustment = Adjustment()
    if kind == "quotient":
        division = fit_quotient(amounts, rows, asked=bool(normalise), of_one_kind=rules.of_one_kind)
        adjustment = Adjustment(division, divided_unasked=bool(division.columns) and not normalise)
    most = usual_most if most_variable is None else most_variable
    adjustment = _with_features(adjustment, kind, most, table, candidates)

    asked = level_by is not None
    if not (by := level_by if asked else rules.batch(table, accounts)):
        return adjustment
    gone = {by, *adjustment.at_the_floor, *adjustment.less_variable}
    adjusted = adjustment.applied(table.by_name, None)
    numbers = [adjusted[c.name] for c in used if c.kind == "number" and c.name not in gone]
    batches = batch_column(table, by)
    if numbers and not batches.missing[rows].all():
        levelling, differing = fit_batch_correction(
            batches,
            numbers,
            rows,
            is_site=by == visits.site,
            are_logs=bool(adjustment.logs.columns),
        )
        if asked or differing >= _CLEAR_BATCHES:
            return replace(adjustment, levelling=levelling, levelled_unasked=not asked)
    elif asked:
        raise InputError(f"Levelling by “{by}” needs values in it, and numbers in use.")
    return adjustment


def _with_features(
    adjustment: Adjustment, kind: Normalisation, most: int, table: Table, candidates: Selection
) -> Adjustment:
    """Add the logarithms, and leave out the features that have least to say."""

    def is_feature(column: Column) -> bool:
        is_number = expression.is_count(column) if kind == "counts" else column.kind == "number"
        return is_number and column.part not in ("derived", "annotation")

    features = list(filter(is_feature, (table[name] for name in candidates.named("use"))))
    logs = adjustment.logs
    if kind in ("counts", "array", "log2"):
        logs = expression.fit_log_scale(kind, features, candidates.rows)
    if not logs.summed and not 0 < most < len(features):
        return replace(adjustment, logs=logs)
    divided = adjustment.applied({column.name: column for column in features}, None)
    low, flat = expression.least_informative(list(divided.values()), logs, candidates.rows, most)
    gone = {*low, *flat} - set(candidates.because(Cause.CHOSEN))
    return replace(
        adjustment,
        logs=replace(logs, columns=tuple(name for name in logs.columns if name not in gone)),
        at_the_floor=tuple(name for name in low if name in gone),
        less_variable=tuple(name for name in flat if name in gone),
        n_kept=len(features) - len(gone),
    )


def narrowed(candidates: Selection, adjustment: Adjustment) -> Selection:
    """Return the selection without the features that the adjustment leaves out."""
    reasons = dict.fromkeys(adjustment.at_the_floor, Reason(Cause.AT_THE_FLOOR))
    reasons |= dict.fromkeys(adjustment.less_variable, Reason(Cause.LESS_VARIABLE))
    roles: Mapping[str, Role] = dict.fromkeys(reasons, "ignore")
    return replace(
        candidates, roles={**candidates.roles, **roles}, reasons=candidates.reasons | reasons
    )
