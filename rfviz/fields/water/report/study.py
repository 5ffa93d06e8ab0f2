"""One round's judged sites, with the names by which a reader is to know them."""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd

from rfviz import text
from rfviz.analysis.pipeline import Analysis
from rfviz.fields.water import stages
from rfviz.fields.water.figures.series import Panel
from rfviz.fields.water.monitoring.background import Baseline
from rfviz.fields.water.monitoring.places import Places
from rfviz.fields.water.monitoring.sites import Sites
from rfviz.fields.water.monitoring.water_types import WaterTypes, find_water_types
from rfviz.present.document import Document
from rfviz.table.table import Column, with_unit


@dataclass(frozen=True, eq=False)
class Study:
    analysis: Analysis
    with_new_rows: bool = False
    named: bool = True  # otherwise the sites are numbered

    @cached_property
    def sites(self) -> Sites:
        return self.analysis.get(stages.next_sites if self.with_new_rows else stages.sites)

    @cached_property
    def noun(self) -> text.Noun:
        return self.analysis.get(stages.site_noun)

    @cached_property
    def names(self) -> np.ndarray:
        """Per site. Nothing that a reader sees may take a site's name from elsewhere."""
        if self.named:
            return self.sites.samples.site_names
        numbers = range(1, self.sites.samples.n_sites + 1)
        return np.array([f"{self.noun.one.capitalize()} {i}" for i in numbers], object)

    @property
    def cluster_names(self) -> list[str]:
        return Document(self.analysis, "page" if self.named else "report").names

    def listing(self, sites: np.ndarray | Iterable[int], most: int = 8) -> str:
        """List sites, given by position or by a mark for each."""
        return text.listing(self.names[np.asarray(sites)], most)

    def title(self, column: Column) -> str:
        return with_unit(self.sites.label(column.name), column.unit)

    @property
    def baselines(self) -> dict[str, Baseline]:
        return self.sites.background.by_name

    def most_telling(self, site: int) -> list[Column]:
        """Return free product and the analytes that stand out at a site, the most telling first."""
        sites = self.sites
        evidence = sites.evidence
        keys = (-evidence.departure[site], ~sites.levels.is_tracer, ~evidence.raised[site])
        order = [j for j in np.lexsort(keys) if evidence.stands_out[site, j]]
        columns = [sites.samples.analytes[j] for j in order]
        product = sites.samples.product
        return [product, *columns] if product and sites.product["most"][site] > 0 else columns

    def panel(self, site: int, column: Column) -> Panel:
        return Panel(self.sites, site, column, self.title(column))

    @property
    def is_provisional(self) -> bool:
        return self.sites.background.choice.is_proposed

    @property
    def has_history(self) -> bool:
        samples = self.sites.samples
        return len(samples.rows) > samples.n_sites and samples.is_dated

    @cached_property
    def is_new(self) -> np.ndarray:
        """Per sample, whether it is of the round being reported."""
        n_earlier = self.analysis.get(stages.table).n_rows if self.with_new_rows else 0
        return self.sites.samples.rows >= n_earlier

    @cached_property
    def places(self) -> Places | None:
        places = self.analysis.get(stages.places)
        return places and places.padded(self.sites.samples.n_sites)

    @cached_property
    def water_types(self) -> WaterTypes | None:
        return find_water_types(self.sites.samples)

    @cached_property
    def typed_samples(self) -> pd.DataFrame | None:
        """Each sample that has a water type, with its site, date and cluster."""
        if not self.water_types:
            return None
        positions = self.water_types.table.index.to_numpy()
        numbers = pd.Series(self.sites.labels[positions] + 1, positions, dtype="Int64")
        about = {
            "site": self.names[self.sites.samples.sites[positions]],
            "date": self.sites.samples.dates(positions),
            "cluster": numbers.mask(numbers == 0),
        }
        return pd.DataFrame(about, positions).join(self.water_types.table)
