"""What the analyst chooses about the sites, as changes to an analysis."""

from collections.abc import Iterable, Sequence
from typing import cast

from rfviz import text
from rfviz.analysis.pipeline import Analysis
from rfviz.errors import InputError
from rfviz.fields.water import stages
from rfviz.fields.water.monitoring.background import within
from rfviz.fields.water.settings import ChemistrySettings, SiteSettings
from rfviz.table.filters import matching
from rfviz.table.options import ByName
from rfviz.table.reading import read_codebook
from rfviz.table.source import Source


class _Settings(ChemistrySettings, SiteSettings):
    pass


def settings_of(analysis: Analysis) -> _Settings:
    """Return the analysis's settings, typed as this field's."""
    return cast(_Settings, analysis.settings)


def with_background(analysis: Analysis, clusters: Sequence[int]) -> Analysis:
    """Return the analysis with these of the present clusters, counted from 0, as background."""
    clustering = analysis.get(stages.clustering)
    if not all(0 <= cluster < clustering.k for cluster in clusters):
        raise InputError(f"Only clusters 1 to {clustering.k} can be background.")
    chosen = {clustering.fingerprint: tuple(sorted(set(clusters)))} if clusters else {}
    return analysis.with_settings(background=chosen, background_where=None)


def with_background_where(analysis: Analysis, where: ByName | None) -> Analysis:
    """Return the analysis with these samples as background. None goes by the file's marks."""
    for name, values in (where or {}).items():
        matching(analysis.get(stages.table)[name], values)  # raises, listing the values there are
    return analysis.with_settings(background={}, background_where=where)


def lines_in(source: Source) -> Iterable[str]:
    """Return the rows of a file of standards, as if they had been pasted."""
    return map("\t".join, read_codebook(source).rows)


def check_background(analysis: Analysis) -> None:
    """Refuse names and dates that pick out no sample."""
    settings = settings_of(analysis)
    if settings.site_names:
        spelled = set(analysis.with_settings(site_names={}).get(stages.samples).site_names)
        if unknown := [f"“{name}”" for name in settings.site_names if name not in spelled]:
            raise InputError(f"No site is called {text.listing(unknown)}.")
    if settings.background_where and analysis.get(stages.background_sites).dropped:
        raise InputError(
            "All the samples named as background are left out by a filter or as checks."
        )
    dates = settings.background_dates
    if any(dates) and not within(analysis.get(stages.samples), *dates).any():
        raise InputError("No sample is dated within --background-dates.")
