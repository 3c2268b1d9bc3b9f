"""The picture that the published methods work on: the disc alone, on white, at a fixed size."""

from dataclasses import dataclass

import cv2
import numpy as np
from numpy.typing import ArrayLike, NDArray
from PIL import Image

from rings.geometry.ringset import Points
from rings.images.photo import Box, Photo, Rgb

CANVAS_PX = 1504
MARGIN_PX = 50
"""Around the disc, in pixels of the photo."""
WHITE = 255
_SUBPIXEL_BITS = 4


@dataclass(frozen=True, eq=False)
class Canvas:
    """The centre of `rgb[row, column]` is at `origin_xy + (column, row) * image_px_per_px`."""

    rgb: Rgb
    with_background: Rgb
    origin_xy: tuple[float, float]
    image_px_per_px: float

    def to_canvas(self, points_xy: ArrayLike) -> Points:
        return np.asarray(np.subtract(points_xy, self.origin_xy) / self.image_px_per_px)

    def to_image(self, points_xy: ArrayLike) -> Points:
        return np.asarray(np.multiply(points_xy, self.image_px_per_px) + self.origin_xy)


def make_canvas(photo: Photo, outline_xy: Points, frame: Box, size_px: int = CANVAS_PX) -> Canvas:
    """Crop to the outline and a margin, resize with Lanczos, and pad to a square."""
    low = np.floor(np.maximum(outline_xy.min(axis=0), frame[:2])) - MARGIN_PX
    high = np.ceil(np.minimum(outline_xy.max(axis=0), frame[2:])) + MARGIN_PX
    px = float((high - low).max() / size_px)
    left, top = np.maximum(low, frame[:2]).astype(int).tolist()
    right, bottom = np.minimum(high, frame[2:]).astype(int).tolist()
    # A huge scan is streamed down to twice the size, and Lanczos takes the last step.
    source = Image.fromarray(photo.read_rgb(2 * size_px, (left, top, right, bottom)))

    # Only canvas pixels that lie wholly in the frame are filled, from their exact place in it.
    first = np.ceil(((left, top) - low) / px - 1e-6).astype(int)
    end = np.floor(((right, bottom) - low) / px + 1e-6).astype(int)
    rgb = np.full((size_px, size_px, 3), WHITE, np.uint8)
    if (end > first).all():
        shares = (np.array([first, end]) * px + low - (left, top)) / (right - left, bottom - top)
        box = tuple((shares.clip(0, 1) * source.size).ravel())
        part = source.resize(tuple(end - first), Image.Resampling.LANCZOS, box)
        rgb[first[1] : end[1], first[0] : end[0]] = np.asarray(part)

    origin_xy = low + (px - 1) / 2
    inside = mask_of((outline_xy - origin_xy) / px, size_px)
    on_white = np.asarray(cv2.copyTo(rgb, inside, np.full_like(rgb, WHITE)), np.uint8)
    return Canvas(on_white, rgb, (float(origin_xy[0]), float(origin_xy[1])), px)


def mask_of(polygon_xy: Points, size_px: int) -> NDArray[np.uint8]:
    corners = np.round(polygon_xy * 2**_SUBPIXEL_BITS).astype(np.int32)
    blank = np.zeros((size_px, size_px), np.uint8)
    return np.asarray(cv2.fillPoly(blank, [corners], 1, shift=_SUBPIXEL_BITS), np.uint8)
