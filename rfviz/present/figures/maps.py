"""The map of the rows, coloured and marked in several ways."""

import textwrap
from collections.abc import Sequence
from typing import Any

import numpy as np
import plotly.graph_objects as go

from rfviz.analysis.assigning import Assignment
from rfviz.core.cluster.clustering import Clustering
from rfviz.core.maps.layout import Map
from rfviz.present.figures import style
from rfviz.present.figures.distributions import wants_log
from rfviz.table.reported import Reported

MAX_POINTS = 10_000
GLANCE_POINTS = 1_200  # for a map that is redrawn often or printed, so stays under WEBGL_FROM
MEDOIDS = "A pin marks a cluster's medoid, its most central row."
_PIN_HEAD = 25  # pixels
WEBGL_FROM = 1_500  # fewer points draw sharper, and print better, as SVG


class Canvas:
    """One map, on which subsets of its rows are drawn. Masks cover all the rows in use."""

    def __init__(self, layout: Map, row_names: np.ndarray | None, n_axes: int = 2) -> None:
        self.layout = layout
        self.row_names = row_names
        self.n_axes = n_axes
        size = float(np.clip(150 / np.sqrt(len(layout.rows)), 3.5, 9))
        self.size = 0.6 * size if n_axes == 3 else size
        _, spot, counts = np.unique(
            layout.coordinates, axis=0, return_inverse=True, return_counts=True
        )
        self._growth = np.minimum(counts[spot] ** (1 / 3), 4)

    @classmethod
    def thinned(
        cls,
        layout: Map,
        clustering: Clustering,
        row_names: np.ndarray | None,
        most: int = GLANCE_POINTS,
    ) -> "Canvas":
        return cls(layout.thinned(clustering, most), row_names)

    @property
    def about(self) -> str:
        piles = "; identical rows make one larger dot" if self._growth.max() > 1.5 else ""
        return f"Each dot is a row, and similar rows lie close together{piles}."

    def points(
        self, mask: np.ndarray, name: str, extra: Sequence[str] | None = None, **marker: Any
    ) -> Any:
        """Return a trace of the rows in `mask`. `extra` adds to the hover text of those drawn."""
        drawn = mask[self.layout.rows]
        rows = self.layout.rows[drawn]
        coordinates = self.layout.coordinates[drawn].astype("f4")
        options: dict[str, Any] = {"hoverinfo": "name"}
        if self.row_names is not None:
            hover = style.plain_all(self.row_names[rows], 50)
            if extra is not None:
                hover = [f"{row}: {style.plain(x)}" for row, x in zip(hover, extra, strict=True)]
            options = {"text": hover, "customdata": rows.tolist(), "hoverinfo": "text+name"}
        growth = self._growth[drawn].astype("f4")
        size: Any = self.size
        if (growth > 1).any() and "size" not in marker:
            size = self.size * growth
            # Plotly outlines markers of several sizes in white, unless they are open ones.
            marker.setdefault("line", {"width": int("open" in marker.get("symbol", ""))})
        flat = go.Scattergl if len(self.layout.rows) >= WEBGL_FROM else go.Scatter
        return (go.Scatter3d if self.n_axes == 3 else flat)(
            **dict(zip("xyz", coordinates.T[: self.n_axes], strict=False)),
            **options,
            mode="markers",
            name=style.plain(name, 40),
            marker={"size": size, "opacity": 0.8, **marker},
        )

    def figure(self, traces: list[Any], height: int, **options: Any) -> go.Figure:
        shares = self.layout.axis_shares
        look = {"showticklabels": False, "zeroline": False, "showgrid": self.n_axes == 3}
        axes = {}
        for i, letter in enumerate("xyz"[: self.n_axes]):
            title = f"{self.layout.name} {i + 1}"
            if len(shares):
                title += f" ({shares[i]:.1%}{' of the differences' if self.n_axes == 2 else ''})"
            axes[f"{letter}axis"] = {"title": title, **look}
        layout = {"scene": {**axes, "camera_center_z": -0.2}} if self.n_axes == 3 else axes
        return style.figure(traces, height, legend_itemsizing="constant", **layout, **options)


def by_cluster(
    canvas: Canvas, clustering: Clustering, names: Sequence[str], height: int = 470
) -> go.Figure:
    """Colour the rows by cluster, and pin each cluster's number on its medoid."""
    traces = []
    for i, name in enumerate(names):
        symbol = style.SYMBOLS[i // len(style.PALETTE) % len(style.SYMBOLS)]
        members = clustering.labels == i
        traces.append(canvas.points(members, name, color=style.colour(i), symbol=symbol))
    # UMAP draws a sample, which may lack a medoid.
    points = {
        i: point
        for i, medoid in enumerate(clustering.medoids)
        for point in canvas.layout.coordinates[canvas.layout.rows == medoid]
    }
    offsets = _pins(np.array(list(points.values())), canvas.layout.coordinates, height)
    badges = [
        {
            **dict(zip("xyz", point[: canvas.n_axes].tolist(), strict=False)),
            "text": f"<b>\u2009{i + 1}\u2009</b>",
            "ax": offset[0],
            "ay": -offset[1],
            "arrowhead": 6,
            "arrowwidth": 1.2,
            "arrowcolor": style.GREY,
            "bgcolor": "white",
            "bordercolor": style.colour(i),
            "borderwidth": 2,
            "borderpad": 1,
            "font": {"color": style.INK, "size": 11},
        }
        for (i, point), offset in zip(points.items(), offsets, strict=True)
    ]
    where = "scene_annotations" if canvas.n_axes == 3 else "annotations"
    return canvas.figure(traces, height, **{where: badges})


def _pins(points: np.ndarray, everything: np.ndarray, height: int) -> list[np.ndarray]:
    """Return the offset in pixels from each medoid to the nearest spot that no other pin covers."""
    if not len(points):
        return []
    size = np.array([1.4, 0.7]) * height  # of the plot, at its smallest
    span = np.ptp(everything[:, :2], axis=0)
    pixels = (points[:, :2] - everything[:, :2].min(axis=0)) / np.where(span, span, 1) * size
    angles = np.linspace(0.5, 0.5 + 2 * np.pi, 12, endpoint=False)
    circle = np.column_stack([np.sin(angles), np.cos(angles)])
    spots = np.vstack([radius * circle for radius in (26, 48, 70, 92)])
    heads: list[np.ndarray] = []
    for pixel in pixels:
        tried = pixel + spots
        room = np.abs(tried[:, None] - np.array([*heads, (-1e9, -1e9)])).max(axis=2).min(axis=1)
        inside = ((tried > -12) & (tried < size + 12)).all(axis=1)
        heads.append(tried[np.argmax(np.minimum(room, _PIN_HEAD) * inside)])
    return list(heads - pixels)


def by_column(canvas: Canvas, column: Reported, height: int = 470) -> go.Figure:
    """Colour the rows by a column's commonest levels, or shade them by its numbers."""
    values = column.values
    missing = column.missing
    show = column.variable.show
    traces = [canvas.points(missing, "Missing", **style.HOLLOW)] if missing.any() else []
    if column.has_levels:
        distinct, counts = np.unique(values[~missing], return_counts=True)
        common = distinct[np.argsort(-counts, kind="stable")[: len(style.PALETTE) - 1]]
        for i, level in enumerate(common if column.variable.is_nominal else np.sort(common)):
            traces.append(canvas.points(values == level, show(level), color=style.colour(i)))
        if (rest := ~missing & ~np.isin(values, common)).any():
            hover = list(map(show, values[canvas.layout.rows][rest[canvas.layout.rows]]))
            traces.insert(0, canvas.points(rest, "Others", hover, color=style.GREY))
    else:
        traces.append(_shaded(canvas, column))
    return canvas.figure(traces, height, showlegend=True)


def _shaded(canvas: Canvas, column: Reported) -> Any:
    variable = column.variable
    drawn = column.values[canvas.layout.rows][~column.missing[canvas.layout.rows]]
    log = wants_log(column)
    shades = np.log10(drawn) if log else drawn
    ticks = np.linspace(shades.min() / 2, shades.max() / 2, 5) * 2 if len(drawn) else shades
    labels = [
        variable.show(round(v) if variable.is_date or variable.is_year else float(f"{v:.3g}"))
        for v in (10**ticks if log else ticks)
    ]
    colorbar = {"tickvals": ticks, "ticktext": style.plain_all(labels), "thickness": 14}
    marker = {"color": shades, "colorscale": style.SHADES, "colorbar": colorbar}
    return canvas.points(~column.missing, variable.title, list(map(variable.show, drawn)), **marker)


def _backdrop(
    canvas: Canvas, clustering: Clustering, names: Sequence[str], opacity: float
) -> list[Any]:
    """Return the clusters' rows, faded and with no place in the legend."""
    traces = (
        canvas.points(clustering.labels == i, name, color=style.colour(i), opacity=opacity)
        for i, name in enumerate(names)
    )
    return [trace.update(showlegend=False) for trace in traces]


def with_doubts(
    canvas: Canvas,
    clustering: Clustering,
    names: Sequence[str],
    borderline: np.ndarray,
    outlying: np.ndarray,
) -> go.Figure:
    look: dict[str, Any] = {"size": canvas.size + 3, "color": style.ALERT, "opacity": 1}
    marks = [
        canvas.points(borderline, "Borderline", symbol="circle-open", **look),
        canvas.points(outlying, "Outlier", symbol="x", **look),
    ]
    return canvas.figure([*_backdrop(canvas, clustering, names, 0.4), *marks], 360, showlegend=True)


def with_rows(
    canvas: Canvas, clustering: Clustering, names: Sequence[str], rows: Sequence[int]
) -> go.Figure:
    """Ring the selected rows, and boldly if there is only one."""
    size, width = (20, 3) if len(rows) == 1 else (canvas.size + 3, 1)
    look: dict[str, Any] = {"symbol": "circle-open", "color": style.ALERT, "opacity": 1}
    selected = np.isin(np.arange(len(clustering.labels)), rows)
    ring = canvas.points(selected, "Selected", size=size, line={"width": width}, **look)
    traces = [*_backdrop(canvas, clustering, names, 0.7), ring]
    return canvas.figure(traces, 300, showlegend=False).update_traces(unselected_marker_opacity=0.7)


def with_new_rows(
    canvas: Canvas,
    clustering: Clustering,
    names: Sequence[str],
    assignment: Assignment,
    positions: np.ndarray,
    row_names: np.ndarray,
) -> go.Figure:
    """Draw new rows over the fitted ones. `row_names` cover the whole new table."""
    traces = _backdrop(canvas, clustering, names, 0.2)
    flagged = assignment.flagged
    shuffled = np.random.default_rng(0).permutation(len(flagged))
    # Flagged rows are drawn on top, and have their own quota so that they are not thinned out.
    for is_flagged, most in ((False, 1_000), (True, 500)):
        drawn = shuffled[flagged[shuffled] == is_flagged][:most]
        look = {"symbol": "circle", "size": 10, "line": {"color": style.INK, "width": 1}}
        if is_flagged:
            look = {"symbol": "x", "size": 14, "line": {"color": style.ALERT, "width": 2}}
        for i, name in enumerate(names):
            members = drawn[assignment.labels[drawn] == i]
            rows = assignment.rows[members]
            lines = [[row_names[row], *textwrap.wrap(assignment.unusual[row])] for row in rows]
            hover = ["<br>".join(style.plain_all(line)) for line in lines]
            x, y = positions[members, :2].T
            traces.append(style.named_dots(x, y, name, hover, color=style.colour(i), **look))
    return canvas.figure(traces, 340, showlegend=False)
