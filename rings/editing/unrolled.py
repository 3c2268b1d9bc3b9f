"""The disc unrolled so that every boundary is a straight line."""

from dataclasses import dataclass
from itertools import pairwise

import cv2
import numpy as np
from numpy.typing import NDArray

from rings.editing.band import Band
from rings.editing.corridor import Corridor, open_limit
from rings.editing.curves import circle
from rings.editing.picture import Picture
from rings.geometry.polygon import equivalent_radius_px
from rings.geometry.ringset import Points, RingSet
from rings.images.photo import Rgb

ROWS = 360
SAMPLES_PER_ROW = 2
MOST_COLUMNS = 4096


@dataclass(frozen=True, eq=False)
class Unrolled:
    """Rows go round, clockwise from three o'clock. Columns go out, by equivalent radius."""

    rgb: Rgb
    edges: NDArray[np.float64]
    """Columns from the picture's left edge: of the pith, each boundary, and the right edge."""
    bands: tuple[Band, ...]
    """Where the wood between two edges lies in the image."""


def unroll(picture: Picture, ring_set: RingSet, outline_xy: Points | None = None) -> Unrolled:
    """A ring that was missed shows as a streak between two lines; a wrong one, as a bend."""
    pith_xy = ring_set.pith_xy
    curves = [circle(pith_xy, 0.01), *(each.points_xy for each in ring_set.boundaries)]
    if outline_xy is None and not ring_set.boundaries:
        curves.append(circle(pith_xy, max(picture.rgb.shape) * picture.image_px_per_px / 2))
    else:
        last_xy = curves[-1] if ring_set.boundaries else None
        curves.append(open_limit(Corridor(pith_xy, last_xy, None, outline_xy), curves[-1]))
    radii = np.maximum.accumulate([equivalent_radius_px(each) for each in curves])
    width = int(np.clip(radii[-1] / picture.image_px_per_px, 64, MOST_COLUMNS))
    edges = (radii - radii[0]) / (radii[-1] - radii[0]) * width

    bands = tuple(
        _from_three_o_clock(Band.between(*pair, pith_xy, ROWS * SAMPLES_PER_ROW), pith_xy)
        for pair in pairwise(curves)
    )
    centres = np.arange(width) + 0.5
    xy = np.empty((ROWS * SAMPLES_PER_ROW, width, 2), np.float32)
    for band, (left, right) in zip(bands, pairwise(edges), strict=True):
        columns = slice(*np.searchsorted(centres, [left, right]))
        shares = (centres[columns, None] - left) / max(right - left, 1e-9)
        xy[:, columns] = band.inner_xy[:, None] + shares * (band.outer_xy - band.inner_xy)[:, None]
    xy -= picture.origin_xy
    xy /= picture.image_px_per_px
    fine = cv2.remap(picture.rgb, xy[..., 0], xy[..., 1], cv2.INTER_LINEAR)
    rgb = cv2.resize(fine, (width, ROWS), interpolation=cv2.INTER_AREA)
    return Unrolled(np.asarray(rgb, np.uint8), edges, bands)


def _from_three_o_clock(band: Band, pith_xy: tuple[float, float]) -> Band:
    x, y = (band.outer_xy - pith_xy).T
    return band.starting_at(int(np.argmin(np.abs(np.arctan2(y, x)))))
