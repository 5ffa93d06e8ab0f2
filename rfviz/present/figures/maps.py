"""The map of the rows, coloured and marked in several ways."""

import textwrap
from collections.abc import Sequence
from typing import Any

import numpy as np
import plotly.graph_objects as go

from rfviz.analysis.assigning import Assignment
from rfviz.core.cluster.clustering import Clustering
from rfviz.core.maps.layout import Map
from rfviz.core.scaling import sample_rows
from rfviz.present.figures import style
from rfviz.present.figures.distributions import wants_log
from rfviz.table.reported import Reported

GLANCE_POINTS = 1_200  # for a map that is small or printed, so stays under WEBGL_FROM
MEDOIDS = "A name points to its cluster's medoid, the most central row."
MOST_NAMED = 12  # clusters; more would hide the map, so they get only their numbers
_REACH = (8, 25, 45, 70, 100, 140)  # pixels from a medoid to its label
WEBGL_FROM = 1_500  # fewer points draw sharper, and print better, as SVG


class Canvas:
    """One map, on which subsets of its rows are drawn. Masks cover all the rows in use."""

    def __init__(self, layout: Map, row_names: np.ndarray | None, n_axes: int = 2) -> None:
        self.layout = layout
        self.row_names = row_names
        self.n_axes = n_axes
        size = float(np.clip(170 / np.sqrt(len(layout.rows)), 4, 10))
        self.size = 0.6 * size if n_axes == 3 else size
        _, spot, counts = np.unique(
            layout.coordinates, axis=0, return_inverse=True, return_counts=True
        )
        self._growth = np.minimum(counts[spot] ** (1 / 3), 4)

    @classmethod
    def thinned(cls, layout: Map, clustering: Clustering, row_names: np.ndarray | None) -> "Canvas":
        return cls(layout.thinned(clustering, GLANCE_POINTS), row_names)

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
            options = {"text": np.array(hover), "customdata": rows, "hoverinfo": "text+name"}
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
        look = {
            "showticklabels": False,
            "zeroline": False,
            "showgrid": self.n_axes == 3,
            "gridcolor": style.FAINT,
        }
        axes = {}
        for i, letter in enumerate("xyz"[: self.n_axes]):
            title = f"{self.layout.name} {i + 1}"
            if len(shares):
                title += f" ({shares[i]:.1%}{' of the differences' if self.n_axes == 2 else ''})"
            axes[f"{letter}axis"] = {"title": title, **look}
        layout = {"scene": {**axes, "camera_center_z": -0.2}} if self.n_axes == 3 else axes
        return style.figure(traces, height, legend_itemsizing="constant", **layout, **options)


def by_cluster(canvas: Canvas, labels: np.ndarray, names: Sequence[str], height: int) -> go.Figure:
    traces = []
    for i, name in enumerate(names):
        symbol = style.SYMBOLS[i // len(style.PALETTE) % len(style.SYMBOLS)]
        traces.append(canvas.points(labels == i, name, color=style.colour(i), symbol=symbol))
    return canvas.figure(traces, height, showlegend=False)


def thumbnail(canvas: Canvas, labels: np.ndarray) -> go.Figure:
    look: dict[str, Any] = {"size": min(canvas.size, 4), "line": {"width": 0}}
    traces = [
        canvas.points(labels == i, "", color=style.colour(i), **look) for i in np.unique(labels)
    ]
    axes = {"xaxis": style.FIXED_AXIS, "yaxis": style.FIXED_AXIS}
    return style.figure(traces, 170, showlegend=False, margin=dict.fromkeys("lrtb", 2), **axes)


def with_names(
    figure: go.Figure, canvas: Canvas, clustering: Clustering, names: Sequence[str], type_size: int
) -> go.Figure:
    """Write each cluster's name beside its medoid, where it hides little."""
    layout = canvas.layout
    anchors = {}
    for i, medoid in enumerate(clustering.medoids):
        members = layout.coordinates[clustering.labels[layout.rows] == i]
        # A UMAP of an earlier release drew a sample, which may lack the medoid.
        middle = [np.median(members, axis=0)] if len(members) else []
        for point in [*layout.coordinates[layout.rows == medoid], *middle][:1]:
            anchors[i] = point[: canvas.n_axes]
    # A titled legend means that the colours are a column's.
    edges = (
        [style.GREY] * len(names) if figure.layout.legend.title.text else style.colours(len(names))
    )
    is_named = len(names) <= MOST_NAMED
    lines = [
        style.lines(names[i], 22, 3 if len(names) < 7 else 2) if is_named else [str(i + 1)]
        for i in anchors
    ]
    boxes = np.array([(0.52 * max(map(len, x)) + 1, 1.3 * len(x) + 0.8) for x in lines]) * type_size
    low, span = layout.coordinates[:, :2].min(axis=0), np.ptp(layout.coordinates[:, :2], axis=0)
    size = np.array([1.15, 0.85]) * figure.layout.height  # of the plot, at its smallest

    def in_pixels(points: np.ndarray) -> np.ndarray:
        return ((points[:, :2] - low) / np.where(span, span, 1) * 0.9 + 0.05) * size

    dots = in_pixels(
        layout.coordinates[sample_rows(len(layout.rows), 400, np.random.default_rng(0))]
    )
    offsets = label_offsets(in_pixels(np.array(list(anchors.values()))), boxes, dots, size)
    offsets *= 1 if canvas.n_axes == 2 else 0.5  # they were chosen for the flat map
    labels = [
        {
            **dict(zip("xyz", point.tolist(), strict=False)),
            **style.boxed("<br>".join(style.plain_all(words)), edges[i], type_size),
            "name": str(clustering.medoids[i]),
            "captureevents": True,
            "ax": offset[0],
            "ay": -offset[1],
            "arrowhead": 6,
            "arrowwidth": 1.2,
            "arrowcolor": style.GREY,
        }
        for (i, point), words, offset in zip(anchors.items(), lines, offsets, strict=True)
    ]
    figure.layout["scene.annotations" if canvas.n_axes == 3 else "annotations"] = labels
    return figure


def label_offsets(
    anchors: np.ndarray, boxes: np.ndarray, dots: np.ndarray, size: np.ndarray
) -> np.ndarray:
    """Return where each label goes from its anchor: off the others, inside, near, and off dots."""
    angles = np.tile(np.linspace(0, 2 * np.pi, 12, endpoint=False), len(_REACH))
    directions = np.column_stack([np.sin(angles), np.cos(angles)])
    reach = np.repeat(_REACH, 12)
    centres, sizes = anchors, np.full(anchors.shape, 10.0)  # of all that no label may cover
    for anchor, box in zip(anchors, boxes, strict=True):
        tried = anchor + directions * (box / 2 + reach[:, None])
        tried = tried.clip(box / 2, np.maximum(size - box / 2, box / 2))
        clashes = _within(tried, centres, (box + sizes) / 2 + 2).sum(axis=1)
        hidden = _within(tried, dots, box[None] / 2).mean(axis=1)
        centres = np.vstack([centres, tried[np.argmin(clashes + np.sqrt(hidden) + reach / 1_500)]])
        sizes = np.vstack([sizes, box])
    return centres[len(anchors) :] - anchors


def _within(points: np.ndarray, others: np.ndarray, reach: np.ndarray) -> np.ndarray:
    across, down = (abs(points[:, [i]] - others[:, i]) < reach[:, i] for i in range(2))
    return across & down


def by_column(canvas: Canvas, column: Reported, height: int) -> go.Figure:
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
    title = style.plain(column.variable.title, 40)
    shown = column.has_levels or bool(missing.any())
    figure = canvas.figure(traces, height, showlegend=shown, legend_title_text=title)
    # Rows that are not selected must still show their colour.
    return figure.update_traces(unselected_marker_opacity=0.35) if canvas.n_axes == 2 else figure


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
    colorbar["title"] = {"text": style.plain(variable.title, 40), "side": "right"}
    marker = {"color": shades, "colorscale": style.SHADES, "colorbar": colorbar}
    hover = list(map(variable.show, drawn))
    return canvas.points(~column.missing, variable.title, hover, **marker).update(showlegend=False)


def with_new_rows(
    canvas: Canvas,
    clustering: Clustering,
    names: Sequence[str],
    assignment: Assignment,
    positions: np.ndarray,
    row_names: np.ndarray,
) -> go.Figure:
    """Draw new rows over the fitted ones. `row_names` cover the whole new table."""
    traces = [
        canvas.points(clustering.labels == i, name, color=style.colour(i), opacity=0.2)
        for i, name in enumerate(names)
    ]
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
