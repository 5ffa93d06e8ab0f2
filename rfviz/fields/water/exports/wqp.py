"""The Water Quality Portal's results, in its older profile and in the one that USGS serves."""

from collections.abc import Sequence

import numpy as np

from rfviz.table.options import Pivot
from rfviz.table.table import Column
from rfviz.text import letters

# Each part's name in either profile, as `letters` leaves it.
_NAMES = {
    "names": "characteristicname resultcharacteristic",
    "values": "resultmeasurevalue resultmeasure",
    "units": "resultmeasuremeasureunitcode resultmeasureunit",
    "flags": "resultdetectionconditiontext resultresultdetectioncondition",
    "limits": "detectionquantitationlimitmeasuremeasurevalue detectionlimitmeasurea",
    "limit_units": "detectionquantitationlimitmeasuremeasureunitcode detectionlimitmeasureunita",
}
_SITE_AND_DAY = ("monitoringlocationidentifier locationidentifier", "activitystartdate")
_ACTIVITY = "activityidentifier activityactivityidentifier"
_VISIT = (
    "activitystarttimetime activitystarttime",
    "activitytypecode",
    "activitymedianame activitymedia",
    "activitydepthheightmeasuremeasurevalue activitydepthheightmeasure",
)


def pivot(columns: Sequence[Column]) -> Pivot | None:
    by_letters = {letters(column.name): column for column in columns}

    def named(spellings: str) -> Column | None:
        return next((by_letters[s] for s in spellings.split() if s in by_letters), None)

    parts = {part: column.name for part, names in _NAMES.items() if (column := named(names))}
    if not {"names", "values"} <= parts.keys():
        return None
    # An activity is a sample, except where a provider has made one for every result.
    activity = named(_ACTIVITY)
    is_sample = activity and len(np.unique(activity.values)) < 0.8 * len(activity.values)
    others = [activity] if is_sample else map(named, _VISIT)
    keys = tuple(c.name for c in (*map(named, _SITE_AND_DAY), *others) if c and not c.missing.all())
    return Pivot(keys, **parts) if keys else None  # type: ignore[arg-type]
