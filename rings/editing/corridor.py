"""The room that a boundary has between its neighbours, and keeping it there."""

from dataclasses import dataclass, replace

import numpy as np
import shapely
from scipy.ndimage import gaussian_filter1d

from rings.editing.curves import is_star_shaped
from rings.errors import RingsError
from rings.geometry.crossing import with_outline_of
from rings.geometry.rays import TURN, even_angles, points_on_rays, radii_on_rays
from rings.geometry.ringset import Boundary, Points

GRID_PX = 0.001
"""Results lie on this grid, so that rounding them for storage cannot tangle them."""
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
    boundary = replace(boundary, points_xy=np.round(boundary.points_xy, 3))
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
        boundary = with_outline_of(boundary, shapely.orient_polygons(area))
    if corridor.frame_wh is None:
        return boundary
    centre = (np.array(corridor.frame_wh) - 1) / 2
    unseen = (np.abs(boundary.points_xy - centre) > centre + 0.5).any(axis=1)
    return replace(boundary, estimated=boundary.estimated | unseen)


def open_limit(corridor: Corridor, held_xy: Points) -> Points:
    """Stand in for a missing outer neighbour: the best known shape, grown to hold some places."""
    pith_xy, angles = corridor.pith_xy, even_angles()
    if corridor.inner_xy is not None and not is_star_shaped(corridor.inner_xy, pith_xy):
        inner = shapely.Polygon(corridor.inner_xy)
        width_px = 2 * shapely.distance(inner, shapely.points(held_xy)).max() + inner.length / 100
        return np.asarray(shapely.get_coordinates(_filled(inner.buffer(width_px)).exterior)[:-1])
    known = [each for each in (corridor.outline_xy, corridor.inner_xy) if each is not None]
    radii = np.ones(len(angles))
    if known:
        radii = np.nan_to_num(radii_on_rays(known[0], pith_xy, angles), nan=1)
        radii = gaussian_filter1d(np.maximum(radii, 1), 3, mode="wrap")
    x, y = (np.vstack([held_xy, *known]) - pith_xy).T
    growth = (np.hypot(x, y) / np.interp(np.arctan2(y, x), angles, radii, period=TURN)).max()
    spare = 1.3 if corridor.outline_xy is None else 1.05
    return points_on_rays(radii * growth * spare, pith_xy, angles)


def _filled(area: shapely.Geometry) -> shapely.Polygon:
    """The largest piece of an area, without holes."""
    parts = shapely.get_parts(shapely.set_precision(area, GRID_PX))
    pieces = [each for each in parts if isinstance(each, shapely.Polygon)]
    largest = max(pieces, key=lambda piece: piece.area, default=shapely.Polygon())
    if largest.is_empty:
        raise GestureError("That line encloses nothing.")
    return shapely.Polygon(largest.exterior)
