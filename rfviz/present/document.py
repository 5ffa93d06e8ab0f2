"""What sections draw on. This is the one place that keeps single rows out of a document."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import PurePath
from typing import Literal, TypeVar

import numpy as np
import pandas as pd

from rfviz.analysis import stages
from rfviz.analysis.pipeline import Analysis
from rfviz.analysis.settings import ReportOptions, Settings
from rfviz.analysis.staging import Stage
from rfviz.assess.description.markers import Markers
from rfviz.assess.description.survival import Curves
from rfviz.forms import RowsWhere, forms_of
from rfviz.present.outputs import Outputs, outputs_of
from rfviz.present.summary import Summary, summarise
from rfviz.present.wording.differences import difference_table
from rfviz.present.wording.outcomes import exceedance_table
from rfviz.table.filters import matching
from rfviz.table.meanings.filing import may_name_rows
from rfviz.table.reported import Reported

Result = TypeVar("Result")
Medium = Literal["page", "report", "deck", "workbook"]

FEWEST_TESTED = 20
FEWEST_SHOWN = 3  # the typical values of a smaller cluster are in effect a single row's


@dataclass(frozen=True, eq=False)
class Document:
    """An analysis as one medium may show it."""

    analysis: Analysis
    medium: Medium
    with_new_rows: bool = False

    def get(self, stage: Stage[Result]) -> Result:
        return self.analysis.get(stage)

    @property
    def is_presented(self) -> bool:
        """Whether it is for an audience, and not for the analyst's own work."""
        return self.medium in ("report", "deck")

    @property
    def is_private(self) -> bool:
        """Whether it may show no single row."""
        return self.is_presented and not self.analysis.settings.report.single_rows

    def shows(self, section: str) -> bool:
        chosen = set(self.analysis.settings.report.sections)
        if chosen == set(ReportOptions.sections):
            chosen -= self.get(stages.field).rules.spared
        return not (section and self.is_presented) or section in chosen

    @property
    def has_a_tested_tree(self) -> bool:
        """Whether there is a typing tree, and enough rows were held back to say how good it is."""
        tool = self.get(stages.typing)
        return bool(tool.root.branches) and len(tool.test_rows) >= FEWEST_TESTED

    @cached_property
    def outputs(self) -> Outputs:
        return outputs_of(self.analysis, self.with_new_rows, named=not self.is_private)

    @property
    def default_title(self) -> str:
        return f"{self.outputs.subject} in {PurePath(self.analysis.data.name).stem}"

    @property
    def title(self) -> str:
        return self.analysis.settings.report.title or self.default_title

    @property
    def names(self) -> list[str]:
        """The clusters' names. A suggested one would describe a hidden cluster's rows."""
        names = list(self.get(stages.names))
        for i in np.flatnonzero(self._hidden):
            names[i] = f"{i + 1}. {self.get(stages.annotations).names[i] or 'Too few to describe'}"
        return names

    @property
    def labels(self) -> np.ndarray:
        return self.get(stages.clustering).labels

    def sample_note(self, drawn: np.ndarray) -> str:
        """Say how many rows a picture has, unless it has them all."""
        return f"{len(drawn):,} of the rows are drawn." if len(drawn) < len(self.labels) else ""

    @property
    def row_names(self) -> np.ndarray | None:
        return None if self.is_private else self.get(stages.row_names)

    @cached_property
    def _hidden(self) -> np.ndarray:
        """Per cluster, whether it is too small to be described."""
        return (self.get(stages.clustering).sizes < FEWEST_SHOWN) & self.is_private

    @cached_property
    def summary(self) -> Summary:
        """The summary. A page has the stability only once it is known; the others wait for it."""
        if self.medium != "page":
            self.get(stages.stability)
        summary = summarise(self.analysis)
        if self.is_presented:
            summary = self._without_unwanted_outcomes(summary)
        if not (self.shows("typing") and self.has_a_tested_tree):
            summary = replace(summary, clusters=[replace(c, rule=None) for c in summary.clusters])
        return self._without_single_rows(summary) if self.is_private else summary

    def _without_unwanted_outcomes(self, summary: Summary) -> Summary:
        if not self.shows("outcomes"):
            is_used = (
                summary.amount and self.get(stages.selection).roles[summary.amount.column] == "use"
            )
            return replace(
                summary, outcomes=[], survival=None, amount=summary.amount if is_used else None
            )
        defining = self.outputs.defining_columns()
        return replace(summary, outcomes=[o for o in summary.outcomes if o.column not in defining])

    def _without_single_rows(self, summary: Summary) -> Summary:
        """Return the summary without its medoids, or any figure of the hidden clusters."""
        hidden = self._hidden
        cards = [replace(card, medoid="") for card in summary.clusters]
        if not hidden.any():
            return replace(summary, clusters=cards)
        for i in np.flatnonzero(hidden):
            cards[i] = replace(cards[i], name=self.names[i], traits=[], rule=None)
        masked = (
            replace(o, values=tuple(np.where(hidden, np.nan, o.values)), shares_of_total=None)
            for o in summary.outcomes
        )
        typical = summary.typical.copy()
        typical.iloc[:, np.flatnonzero(hidden)] = ""
        return replace(
            summary,
            clusters=cards,
            typical=typical,
            effects=summary.effects.mul(~hidden),
            outcomes=[outcome for outcome in masked if not np.isnan(outcome.values).all()],
            amount=None,
        )

    def column(self, name: str) -> Reported:
        column = self.analysis.column(name)
        return column.hiding(self._hidden[self.labels]) if self._hidden.any() else column

    def differences(self, names: Sequence[str]) -> pd.DataFrame:
        """Return these columns by cluster, in words."""
        every = self.get(stages.differences)
        chosen = replace(every, table=every.table[every.table["column"].isin(names)])
        words = difference_table(chosen, self.get(stages.reported), self.names, len(names))
        words.iloc[:, 1 + np.flatnonzero(self._hidden)] = ""
        return words

    def exceedances(self, name: str) -> pd.DataFrame:
        """Return each cluster's counts over the column's threshold."""
        return exceedance_table(self.get(stages.exceedances)[name], self.names)[~self._hidden]

    @property
    def markers(self) -> Markers | None:
        return None if self._hidden.any() else self.get(stages.markers)

    @property
    def survival(self) -> Curves | None:
        return None if self._hidden.any() else self.get(stages.survival_curves)

    @cached_property
    def withheld(self) -> set[str]:
        """The columns whose values may not be given, as they point to rows."""
        if not self.is_private:
            return set()
        table = self.get(stages.table)
        roles = self.get(stages.selection).roles

        def points_to_rows(name: str, values: Sequence[str]) -> bool:
            rare = any(matching(table[name], [value]).sum() < FEWEST_SHOWN for value in values)
            return rare or roles[name] == "id" or may_name_rows(table[name])

        filters = [name for name, form in forms_of(Settings).items() if isinstance(form, RowsWhere)]
        picked = (getattr(self.analysis.settings, name) or {} for name in filters)
        names = {name for where in picked for name in where if points_to_rows(name, where[name])}
        return names | self.outputs.identifying_columns()
