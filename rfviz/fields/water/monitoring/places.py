"""Where the sites are: in metres for a map to scale, and as GeoJSON."""

import json
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from rfviz.errors import InputError
from rfviz.fields.water.monitoring.samples import Samples
from rfviz.table.table import Column

_METRES_A_DEGREE = 111_195  # of latitude, on a sphere of the earth's mean radius
_LENGTHS = {"m", "km", "ft", "feet", "metres", "meters"}


@dataclass(frozen=True, eq=False)
class Places:
    """Each site's coordinates; NaN for one that has none."""

    east: np.ndarray
    north: np.ndarray
    in_degrees: bool
    unit: str  # of `offsets`

    @property
    def known(self) -> np.ndarray:
        return ~np.isnan(self.east + self.north)

    def padded(self, n_sites: int) -> "Places":
        """Return the places, with NaN for the sites that a later round has added."""
        added = np.full(n_sites - len(self.east), np.nan)
        return replace(self, east=np.append(self.east, added), north=np.append(self.north, added))

    @property
    def offsets(self) -> tuple[np.ndarray, np.ndarray]:
        """The distances east and north of the sites' middle, which give no coordinates away."""
        east, north = (values - np.median(values[self.known]) for values in (self.east, self.north))
        if not self.in_degrees:
            return east, north
        narrowing = np.cos(np.radians(np.median(self.north[self.known])))
        return ((east + 180) % 360 - 180) * narrowing * _METRES_A_DEGREE, north * _METRES_A_DEGREE


def find_places(samples: Samples, east: Column, north: Column) -> Places | None:
    """Return each site's latest coordinates, or None if no site has any."""
    for column in (east, north):
        if column.kind != "number":
            raise InputError(f"As a coordinate, “{column.name}” needs numbers.")
    x, y = east.values[samples.rows], north.values[samples.rows]
    last = samples.latest(np.isfinite(x + y) & ((x != 0) | (y != 0)))  # 0, 0 stands for unknown
    if (last < 0).all():
        return None
    x, y = (np.where(last < 0, np.nan, values[last]) for values in (x, y))
    on_earth = (np.abs(x) <= 360) & (np.abs(y) <= 90)
    named = "lat" in north.name.lower() or "°" in north.unit
    if in_degrees := bool(named and on_earth[last >= 0].mean() > 0.5):
        x, y = (np.where(on_earth, values, np.nan) for values in (x, y))
    # The brackets of a heading may hold a datum, not a unit.
    unit = east.unit if east.unit in _LENGTHS else "m" if "utm" in east.name.lower() else ""
    return Places(x, y, in_degrees, "m" if in_degrees else unit)


def geojson(places: Places, sites: pd.DataFrame) -> bytes:
    """Return a point for each site that has a place, with its row of `sites` as properties."""
    sites = sites[places.known[sites.index]]
    features = []
    for i, record in zip(sites.index, json.loads(sites.to_json(orient="records")), strict=True):
        longitude = places.east[i] - 360 * (places.east[i] > 180)
        point = {"type": "Point", "coordinates": [longitude, places.north[i]]}
        features.append({"type": "Feature", "geometry": point, "properties": record})
    collection = {"type": "FeatureCollection", "features": features}
    return json.dumps(collection, ensure_ascii=False).encode()
