"""What rfviz chose for a saved analysis becomes a choice, if it would now choose otherwise.

It then outlasts reading the file again, and is in the command that repeats the analysis.
"""

from dataclasses import replace
from typing import Any

from rfviz.analysis import stages
from rfviz.analysis.pipeline import Analysis
from rfviz.analysis.project.schema import SavedAnalysis
from rfviz.analysis.settings import Settings
from rfviz.analysis.staging import Stage
from rfviz.table.reshaping.logs import plain_customers
from rfviz.table.table import Table


def with_defaults_kept(saved: SavedAnalysis, table: Table) -> Settings:
    """Return the settings under which today's stages come to the saved results."""
    read: dict[Stage[Any], Any] = {stages.as_read: table}
    today = Analysis(table, saved.settings, results=read)
    if today.get(stages.field).name != saved.field.name:
        today = today.with_settings(field=saved.field.name)
    if today.get(stages.visits).replicates != saved.replicates:
        today = today.with_settings(replicates=saved.replicates)
    usual = today.get(stages.suggested_roles)
    kept = {n: was.role for n, was in saved.suggested_roles.items() if usual[n].role != was.role}
    today = today.with_settings(roles={**kept, **saved.settings.roles})
    before, now = saved.selection.suspect, today.get(stages.candidates).suspect
    if now and not before:
        today = today.with_settings(keep_qc_rows=True)
    was, would_be = saved.adjustment, today.get(stages.adjustment)
    if (was.normalisation, was.n_kept) != (would_be.normalisation, would_be.n_kept):
        today = today.with_settings(normalise=was.normalisation, most_variable=was.n_kept)
    if was.levelling.by != today.get(stages.adjustment).levelling.by:
        today = today.with_settings(level_by=was.levelling.by)
    options = saved.settings.read
    if options.one_row_per is None and not table.needs_reshaping and plain_customers(table):
        today = today.with_settings(read=replace(options, one_row_per=""))
    return today.settings
