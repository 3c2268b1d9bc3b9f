"""How far the wood reaches along each ray, and where the frame or a saw has cut it short."""

from dataclasses import dataclass

import cv2
import numpy as np
from numpy.typing import NDArray

from rings.geometry.rays import even_angles, radii_on_rays
from rings.geometry.ringset import Points
from rings.images.photo import Box
from rings.preprocessing.unrolling import ray_directions, smooth_closed

RAYS = 512
OUTLINE_POINTS = 1024
STRAIGHT_WITHIN = 0.012
SAWN_LENGTH = 0.5
"""An edge that is straight for this share of the wood's length was sawn, not grown."""
CUT_MARGIN = 0.015


@dataclass(frozen=True, eq=False)
class Extent:
    """Radii are on `RAYS` evenly spaced rays from the pith."""

    edge_px: NDArray[np.float64]
    """The wood's rough edge, continued where it was cut away."""
    seen_from_px: NDArray[np.float64]
    seen_to_px: NDArray[np.float64]


def measure_extent(wood_xy: Points, pith_xy: tuple[float, float], frame: Box) -> Extent:
    wood_xy = _evenly_spaced(wood_xy)
    length_px = float(np.ptp(wood_xy, axis=0).max())
    left, top, right, bottom = np.subtract(frame, 0.5)
    # A cut keeps the side where `outward @ xy <= limit`.
    cuts = list(zip(ray_directions(4), (right, bottom, -left, -top), strict=True))
    for outward, limit in _saw_cuts(wood_xy, length_px):
        along_frame = any(
            outward @ side > 0.999 and at - limit < CUT_MARGIN * length_px for side, at in cuts[:4]
        )
        if not along_frame:
            cuts.append((outward, limit - CUT_MARGIN * length_px))

    directions = ray_directions(RAYS)
    seen_from, seen_to = np.zeros(RAYS), np.full(RAYS, np.inf)
    for outward, limit in cuts:
        approach = directions @ outward + 1e-9
        meeting_px = (limit - outward @ pith_xy) / approach
        seen_to = np.where(approach > 0, np.minimum(seen_to, meeting_px), seen_to)
        seen_from = np.where(approach < 0, np.maximum(seen_from, meeting_px), seen_from)

    # The hull bridges cracks, chips and whatever wood the locator missed.
    hull_xy = cv2.convexHull(wood_xy.astype(np.float32))[:, 0].astype(float)
    reach_px = np.nan_to_num(radii_on_rays(hull_xy, pith_xy, even_angles(RAYS)))
    grown = (reach_px > seen_from) & (reach_px < seen_to - 2 * CUT_MARGIN * length_px)
    if grown.mean() < 0.85:
        # Beside a cut, an edge that runs aslant the rays is more of the cut.
        slant = np.gradient(smooth_closed(np.log(reach_px + 1), 0.004), 2 * np.pi / RAYS)
        grown &= smooth_closed(1.0 * (~grown | (abs(slant) > 0.5)), 0.006) < 0.1
    edge_px = np.full(RAYS, reach_px.max())
    if grown.mean() > 0.02:
        edge_px = np.interp(np.arange(RAYS), np.flatnonzero(grown), reach_px[grown], period=RAYS)
    return Extent(smooth_closed(np.maximum(edge_px, reach_px), 0.012), seen_from, seen_to)


def _evenly_spaced(polygon_xy: Points) -> Points:
    corners = np.r_[polygon_xy, polygon_xy[:1]] @ [1, 1j]
    along = np.r_[0, np.cumsum(abs(np.diff(corners)))]
    points = np.interp(np.linspace(0, along[-1], OUTLINE_POINTS, endpoint=False), along, corners)
    return np.column_stack([points.real, points.imag])


def _saw_cuts(outline_xy: Points, length_px: float) -> list[tuple[Points, float]]:
    """Lay a straightedge against the outline from every side, and see how much of it touches."""
    directions = ray_directions(360)
    spacing_px = np.hypot(*np.diff(outline_xy, axis=0).T).mean()
    heights = directions @ outline_xy.T
    limits = heights.max(axis=1)
    touching_px = (heights > limits[:, None] - STRAIGHT_WITHIN * length_px).sum(axis=1) * spacing_px
    cuts = []
    while touching_px.max() > SAWN_LENGTH * length_px:
        best = int(touching_px.argmax())
        cuts.append((directions[best], float(limits[best])))
        touching_px[directions @ directions[best] > 0.9] = 0
    return cuts
