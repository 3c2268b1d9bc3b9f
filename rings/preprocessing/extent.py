"""How far the wood reaches along each ray, and where the frame or a saw has cut it short."""

from dataclasses import dataclass

import cv2
import numpy as np
from numpy.typing import NDArray

from rings.geometry.ringset import Points
from rings.images.photo import Box
from rings.preprocessing.unrolling import ray_directions, smooth_closed

RAYS = 512
STRAIGHT_WITHIN = 0.008
SAWN_LENGTH = 0.5
"""An edge that is straight for this share of the wood's length was sawn, not grown."""
CUT_MARGIN = 0.012


@dataclass(frozen=True, eq=False)
class Extent:
    """Radii are on `RAYS` evenly spaced rays from the pith."""

    edge_px: NDArray[np.float64]
    """The wood's rough edge, continued where it was cut away."""
    seen_from_px: NDArray[np.float64]
    seen_to_px: NDArray[np.float64]


def measure_extent(wood_xy: Points, pith_xy: tuple[float, float], frame: Box) -> Extent:
    length_px = float(np.ptp(wood_xy, axis=0).max())
    left, top, right, bottom = np.subtract(frame, 0.5)
    corners = np.array([[left, top], [right, top], [right, bottom], [left, bottom]])
    cuts = [(corners[side - 1], corners[side], 0.0) for side in range(4)]
    simple = cv2.approxPolyDP(np.float32(wood_xy), STRAIGHT_WITHIN * length_px, True)[:, 0]
    for start, end in zip(simple, np.roll(simple, -1, axis=0), strict=True):
        along_frame = abs(np.array([start, end])[:, None] - corners[::2]) < CUT_MARGIN * length_px
        if np.hypot(*(end - start)) > SAWN_LENGTH * length_px and not along_frame.all(axis=0).any():
            cuts.append((start, end, CUT_MARGIN * length_px))

    directions = ray_directions(RAYS)
    seen_from, seen_to = np.zeros(RAYS), np.full(RAYS, np.inf)
    for start, end, margin_px in cuts:
        outward = (end - start)[::-1] * (1, -1) / np.hypot(*(end - start))
        outward *= np.sign(outward @ (start - wood_xy.mean(axis=0)))
        approach = directions @ outward + 1e-9
        meeting_px = (outward @ (start - pith_xy) - margin_px) / approach
        seen_to = np.where(approach > 0, np.minimum(seen_to, meeting_px), seen_to)
        seen_from = np.where(approach < 0, np.maximum(seen_from, meeting_px), seen_from)

    reach_px = _farthest(wood_xy - pith_xy)
    grown = (reach_px > seen_from) & (reach_px < seen_to - CUT_MARGIN * length_px)
    if grown.mean() < 0.85:
        # Beside a cut, an edge that runs aslant the rays is more of the cut.
        slant = np.gradient(smooth_closed(np.log(reach_px + 1), 0.004), 2 * np.pi / RAYS)
        grown &= smooth_closed(1.0 * (~grown | (abs(slant) > 0.5)), 0.006) < 0.1
    edge_px = np.full(RAYS, reach_px.max())
    if grown.mean() > 0.02:
        edge_px = np.interp(np.arange(RAYS), np.flatnonzero(grown), reach_px[grown], period=RAYS)
    return Extent(smooth_closed(np.maximum(edge_px, reach_px), 0.012), seen_from, seen_to)


def _farthest(offsets_xy: Points) -> NDArray[np.float64]:
    """A polygon's farthest point on each ray from the origin; 0 on a ray that misses it."""
    corners = offsets_xy @ [1, 1j]
    places = np.arange(0, len(corners), len(corners) / (64 * RAYS))
    dense = np.interp(places, np.arange(len(corners)), corners, period=len(corners))
    reach = np.zeros(RAYS)
    np.maximum.at(
        reach, np.round(np.angle(dense) / (2 * np.pi) * RAYS).astype(int) % RAYS, abs(dense)
    )
    # Open cracks and chips are narrow notches, which the rings do not follow.
    closed = cv2.morphologyEx(np.tile(reach, 3), cv2.MORPH_CLOSE, np.ones((RAYS // 32 + 1, 1)))
    return np.asarray(closed.ravel()[RAYS:-RAYS], float)
