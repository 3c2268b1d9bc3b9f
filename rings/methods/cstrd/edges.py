"""Canny's edges with Devernay's sub-pixel correction, kept where dark turns to light outward."""

from dataclasses import dataclass

import cv2
import numpy as np
from numpy.typing import NDArray

from rings.geometry.ringset import Points
from rings.images.photo import Rgb
from rings.methods.chains.contours import Contours
from rings.methods.chains.web import Radii, sample_curves

CLAHE_CLIP = 10
SIGMA_PX = 3
LOW, HIGH = 5, 20
"""On the difference in grey level between the pixels on either side."""
ANGLE = 30
_FIXED_POINT = 64


def equalised(rgb: Rgb, on_wood: NDArray[np.uint8]) -> NDArray[np.uint8]:
    """Grey, with local contrast evened out. The background takes the wood's mean."""
    grey = cv2.cvtColor(rgb, cv2.COLOR_RGB2GRAY)
    grey[on_wood == 0] = round(cv2.mean(grey, on_wood)[0])
    return np.asarray(cv2.createCLAHE(CLAHE_CLIP).apply(grey), np.uint8)


@dataclass(frozen=True, eq=False)
class Gradient:
    right: NDArray[np.float32]
    down: NDArray[np.float32]

    @classmethod
    def of(cls, grey: NDArray[np.uint8]) -> "Gradient":
        soft = cv2.GaussianBlur(grey.astype(np.float32), (0, 0), SIGMA_PX)
        slopes = (cv2.Sobel(soft, -1, *order, ksize=1) for order in ((1, 0), (0, 1)))
        return cls(*(np.asarray(each, np.float32) for each in slopes))

    def edges(self) -> NDArray[np.bool_]:
        right, down = ((each * _FIXED_POINT).astype(np.int16) for each in (self.right, self.down))
        edges = cv2.Canny(right, down, LOW * _FIXED_POINT, HIGH * _FIXED_POINT, L2gradient=True)
        edges[[0, -1]] = edges[:, [0, -1]] = 0
        return np.asarray(edges > 0)

    def outward(
        self, x: NDArray[np.integer], y: NDArray[np.integer], pith_xy: tuple[float, float]
    ) -> Radii:
        """How fast the grey level rises along the ray."""
        right, down = x - pith_xy[0], y - pith_xy[1]
        return np.asarray(
            (self.right[y, x] * right + self.down[y, x] * down) / (np.hypot(right, down) + 1e-9)
        )

    def size(self, x: NDArray[np.integer], y: NDArray[np.integer]) -> NDArray[np.float32]:
        return np.hypot(self.right[y, x], self.down[y, x])

    def refined(self, pixels_xy: NDArray[np.int32]) -> Points:
        """The top of a parabola through three pixels, along the axis nearer to the gradient."""
        x, y = pixels_xy.T
        across = abs(self.right[y, x]) >= abs(self.down[y, x])
        axis_xy = np.column_stack([across, ~across]).astype(np.int32)
        before, here, after = (self.size(*(pixels_xy + way * axis_xy).T) for way in (-1, 0, 1))
        shift = 0.5 * (before - after) / np.minimum(before - 2 * here + after, -1e-6)
        return np.asarray(pixels_xy + shift.clip(-1, 1)[:, None] * axis_xy, float)


def edge_chains(
    gradient: Gradient, on_wood: NDArray[np.uint8], pith_xy: tuple[float, float]
) -> list[tuple[int, Radii]]:
    edges = gradient.edges() & (on_wood > 0)
    y, x = np.nonzero(edges)
    edges[y, x] = gradient.outward(x, y, pith_xy) > np.cos(np.radians(ANGLE)) * gradient.size(x, y)
    contours = Contours.of(edges)
    forward = contours.headings(pith_xy, reach=2) < 90
    return sample_curves(gradient.refined(contours.pixels_xy), contours.ends, forward, pith_xy)
