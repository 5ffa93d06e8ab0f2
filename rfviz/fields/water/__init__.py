"""Water and soil: chemistry, and which sites differ from background."""

from rfviz.fields.field import Field
from rfviz.fields.water.settings import ChemistrySettings, SiteFlags, SiteSettings

WATER = Field(
    "water",
    "Water or soil",
    "water or soil chemistry",
    rules_class=f"{__name__}.rules:WaterRules",
    outputs_class=f"{__name__}.outputs:WaterOutputs",
    extension_class=f"{__name__}.views:WaterExtension",
    table_settings=ChemistrySettings,
    result_settings=SiteSettings,
    flags=SiteFlags,
    files=("sites.csv", "background.csv", "exceedances.csv", "trends.csv", "sites.geojson"),
)
