"""Coarse rings that a page can draw over a thumbnail without loading the boundaries."""

from typing import Any

import numpy as np

from rings.geometry.ringset import BoundaryKind, RingSet

MAX_RINGS = 60  # More merge into one colour at a thumbnail's size.
MAX_POINTS = 48


def sketch_of(ring_set: RingSet) -> dict[str, Any]:
    """An SVG `path`, and the `box_xyxy` around it, in image pixels."""
    rings = [each.points_xy for each in ring_set.boundaries if each.kind is BoundaryKind.YEAR_END]
    if not rings:
        return {}
    path = ""
    for ring in (rings[index] for index in _spread(len(rings), MAX_RINGS)):
        points_xy = np.rint(ring[_spread(len(ring), MAX_POINTS)]).astype(int)
        steps_xy = np.diff(points_xy, axis=0, prepend=0).ravel().tolist()
        path += f"M{steps_xy[0]} {steps_xy[1]}l{' '.join(map(str, steps_xy[2:]))}z"
    box_xyxy = [*rings[-1].min(axis=0), *rings[-1].max(axis=0)]
    return {"path": path.replace(" -", "-"), "box_xyxy": [round(edge) for edge in box_xyxy]}


def _spread(count: int, limit: int) -> list[int]:
    return np.linspace(0, count - 1, min(count, limit)).round().astype(int).tolist()
