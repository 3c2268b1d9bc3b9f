"""A picture of a disc with its rings drawn on."""

import cv2
import numpy as np
from numpy.typing import NDArray

from rings.geometry.ringset import Boundary, BoundaryKind, Points, RingSet
from rings.images.photo import Photo, Rgb

# Blues stand out on wood of any colour, also for people who cannot tell red from green.
KIND_RGB = {
    BoundaryKind.PITH: (255, 255, 255),
    BoundaryKind.YEAR_END: (0, 90, 255),
    BoundaryKind.FALSE_RING: (150, 150, 150),
    BoundaryKind.EARLYWOOD_END: (0, 200, 200),
}
ESTIMATED_RGB = (230, 0, 200)
_SUBPIXEL_BITS = 4


def draw_overlay(photo: Photo, ring_set: RingSet, long_side_px: int = 2000) -> Rgb:
    """The photo, reduced, with boundaries by kind, estimated arcs in magenta and the pith."""
    rgb = photo.read_rgb(long_side_px).copy()
    scale_xy = np.array([rgb.shape[1] / photo.width, rgb.shape[0] / photo.height])
    # Lines stay thinner than the rings between them.
    thickness = 2 if max(rgb.shape) >= max(1200, 40 * len(ring_set.boundaries)) else 1

    def draw(line_xy: Points, colour: tuple[int, int, int]) -> None:
        fixed = np.round(((line_xy + 0.5) * scale_xy - 0.5) * 2**_SUBPIXEL_BITS).astype(np.int32)
        cv2.polylines(rgb, [fixed], False, colour, thickness, cv2.LINE_AA, _SUBPIXEL_BITS)

    for boundary in ring_set.boundaries:
        for arc in _arcs(boundary):
            colour = ESTIMATED_RGB if boundary.estimated[arc[0]] else KIND_RGB[boundary.kind]
            draw(boundary.points_xy[arc], colour)
    for arm_xy in np.eye(2) * max(photo.width, photo.height) / 250:
        draw(np.array([ring_set.pith_xy - arm_xy, ring_set.pith_xy + arm_xy]), (220, 0, 0))
    return rgb


def _arcs(boundary: Boundary) -> list[NDArray[np.intp]]:
    """The point indices of each stretch that is all seen or all estimated, with its end point."""
    count = len(boundary.points_xy)
    runs = np.split(np.arange(count), np.flatnonzero(np.diff(boundary.estimated)) + 1)
    return [np.append(run, (run[-1] + 1) % count) for run in runs]
