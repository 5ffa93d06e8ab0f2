import pandas as pd

from rfviz.analysis import stages
from rfviz.analysis.staging import stage
from rfviz.core.cluster.clustering import Clustering
from rfviz.present.blocks import Part, Table, Text
from rfviz.present.csv_text import to_csv
from rfviz.present.outputs import Outputs
from rfviz.present.sections.registry import Section
from rfviz.table import table as tables
from rfviz.table.roles import field_role
from rfviz.table.rules import Rules
from rfviz.ui.blocks import show
from rfviz.ui.extension import Extension, Page


class OrchardRules(Rules):
    def recognise(self, table):
        return "it has apples" if "apples" in table.by_name else ""

    def roles(self, used, accounts):
        return {"apples": field_role("describe", "the harvest, not the tree")}

    def row_word(self, table, ids, visits):
        return "trees"


@stage
def harvest(table: tables.Table, clustering: Clustering, *, crop) -> pd.DataFrame:
    totals = pd.Series(table[crop or "apples"].values).groupby(clustering.numbers).sum()
    return totals.rename_axis("Cluster").reset_index(name="Picked")


def harvest_section(analysis):
    frame = analysis.get(harvest)
    yield Part("Harvest", [Text(f"In all, {frame['Picked'].sum():.0f} were picked."), Table(frame)])


class OrchardOutputs(Outputs):
    @property
    def applies(self):
        return self.analysis.get(stages.field).name == "orchard"

    def sections(self, general, document):
        return [*general, Section(lambda document: harvest_section(document.analysis))]

    def findings(self, *, in_brief=False):
        return ["It was a good year."]

    def files(self):
        return ["harvest.csv"]

    def file(self, name):
        return to_csv(self.analysis.get(harvest))


class OrchardExtension(Extension):
    page = Page("Harvest", "How much was picked?", harvest)

    def draw_page(self, analysis):
        show(harvest_section(analysis))
