"""The room that a boundary has between its neighbours, and keeping it there."""

from dataclasses import dataclass, replace

import numpy as np
import shapely
from scipy.spatial import KDTree

from rings.editing.curves import turns_like_rays
from rings.errors import RingsError
from rings.geometry.ringset import Boundary, Points

LEAST_OWN_SHARE = 2e-5
"""A ring with less of its area between it and a neighbour is that neighbour again."""


class GestureError(RingsError):
    """A gesture gives no usable boundary."""


@dataclass(frozen=True, eq=False)
class Corridor:
    pith_xy: tuple[float, float]
    inner_xy: Points | None = None
    outer_xy: Points | None = None
    outline_xy: Points | None = None
    """The disc's edge: a hint at the shape of the outermost ring, and not a limit."""
    frame_wh: tuple[int, int] | None = None
    """The image's size. Arcs outside it are marked as estimated."""


def fit(boundary: Boundary, corridor: Corridor) -> Boundary:
    """Untangle a boundary and stop it at its neighbours, so that it touches and never crosses."""
    drawn = shapely.Polygon(boundary.points_xy)
    area = drawn if drawn.is_valid else _filled(shapely.make_valid(drawn, method="structure"))
    if not shapely.contains_xy(area, *corridor.pith_xy):
        raise GestureError("A ring must go round the pith.")
    inner, outer = (
        None if each is None else shapely.make_valid(shapely.Polygon(each), method="structure")
        for each in (corridor.inner_xy, corridor.outer_xy)
    )
    if inner is not None and not area.covers(inner):
        area = _filled(area | inner)
    if outer is not None and not outer.covers(area):
        area = _filled(area & outer)
    for neighbour in (inner, outer):
        if neighbour is not None and abs(area.area - neighbour.area) <= LEAST_OWN_SHARE * area.area:
            raise GestureError(
                "That would lie on its neighbour all the way round. "
                "For a year with no wood at all, insert an absent year."
            )
    if area is not drawn:
        boundary = _along(boundary, shapely.get_coordinates(area.exterior)[:-1])
    if corridor.frame_wh is None:
        return boundary
    centre = (np.array(corridor.frame_wh) - 1) / 2
    unseen = (np.abs(boundary.points_xy - centre) > centre + 0.5).any(axis=1)
    return replace(boundary, estimated=boundary.estimated | unseen)


def _filled(area: shapely.Geometry) -> shapely.Polygon:
    """The largest piece of an area, without holes."""
    pieces = [each for each in shapely.get_parts(area) if isinstance(each, shapely.Polygon)]
    largest = max(pieces, key=lambda piece: piece.area, default=shapely.Polygon())
    if largest.is_empty:
        raise GestureError("That line encloses nothing.")
    return shapely.Polygon(largest.exterior)


def _along(boundary: Boundary, points_xy: Points) -> Boundary:
    """The boundary on new points, each as sure as the nearest old one."""
    if not turns_like_rays(points_xy):
        points_xy = points_xy[::-1]
    nearest = KDTree(boundary.points_xy).query(points_xy)[1]
    return replace(
        boundary,
        points_xy=points_xy,
        confidence=boundary.confidence[nearest],
        estimated=boundary.estimated[nearest],
    )
