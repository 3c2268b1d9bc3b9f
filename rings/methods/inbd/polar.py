"""Polar grids that start at one boundary, and the next boundary as read from one.

A boundary is its radii on evenly spaced rays. A grid is (angles, steps).
"""

from dataclasses import dataclass

import cv2
import numpy as np
from numpy.typing import NDArray

from rings.geometry.rays import TURN
from rings.images.photo import Rgb
from rings.methods.canvas import WHITE
from rings.methods.inbd.channels import GRID_CHANNELS, Segment
from rings.preprocessing.unrolling import resample_closed

Radii = NDArray[np.float64]
Grid = NDArray[np.float32]

STEPS = 256
REACH_FACTOR, REACH_PERCENTILE = 1.5, 95
LEAST_REACH_PX = 10
LINE_PROBABILITY = 0.2
OWN_LINE_PX = 2
"""A boundary line that begins this near the start is the start's own."""
VISIBLE_WIDTH_PX, LEAST_RING_SHARE = 2.5, 0.1
"""A ring is at least so wide on this share of the circle."""
ANGLE_MULTIPLE, FEWEST_ANGLES = 32, 128
"""The network halves its input five times."""


def angle_count(mean_radius_px: float, density: float) -> int:
    """With a `density` of 2 pi, neighbouring rays start one pixel apart on every ring."""
    return max(ANGLE_MULTIPLE * round(density * mean_radius_px / ANGLE_MULTIPLE), FEWEST_ANGLES)


def on_rays(radii_px: NDArray[np.floating], count: int) -> Radii:
    return resample_closed(radii_px, np.arange(count) / count)


@dataclass(frozen=True, eq=False)
class Scene:
    """The picture and the segmentation network's view of it, about an origin."""

    rgb: Rgb
    levels: NDArray[np.float32]
    """From `wood_levels`."""
    segments: NDArray[np.uint8]
    """(rows, columns, Segment), 255 for certain."""
    origin_xy: tuple[float, float]

    def places(self, radii_px: Grid) -> tuple[Grid, Grid]:
        heading = np.exp(1j * TURN * np.arange(len(radii_px)) / len(radii_px))
        offsets = radii_px * heading.astype(np.complex64)[:, None]
        return offsets.real + self.origin_xy[0], offsets.imag + self.origin_xy[1]

    def segments_along(self, start_px: Radii, distances_px: NDArray[np.number]) -> Grid:
        """Probabilities (angles, distances, Segment), going outward from `start_px`."""
        return self._segments_at(
            *self.places((start_px[:, None] + distances_px).astype(np.float32))
        )

    def reach_px(self, start_px: Radii) -> float:
        """How far the grid must extend to hold the next ring nearly everywhere."""
        seen = self.segments_along(on_rays(start_px, 128), np.arange(len(self.rgb) // 3))
        line = seen[..., Segment.BOUNDARY] > LINE_PROBABILITY
        stops = (line & ~np.roll(line, 1, axis=1)) | (seen[..., Segment.BACKGROUND] > 0.5)
        stops[:, : OWN_LINE_PX + 1], stops[:, -1] = False, True
        nearest_px = np.percentile(stops.argmax(axis=1) + 1, REACH_PERCENTILE)
        return max(REACH_FACTOR * float(nearest_px), LEAST_REACH_PX)

    def grid(self, start_px: Radii, reach_px: float) -> Grid:
        """The network's input (angles, STEPS, GRID_CHANNELS)."""
        radii_px = start_px.astype(np.float32)[:, None] + step_distances_px(reach_px)
        x, y = self.places(radii_px)
        rgb = cv2.remap(self.rgb, x, y, cv2.INTER_LINEAR, borderValue=(WHITE,) * 3)
        grid = np.empty((len(start_px), STEPS, GRID_CHANNELS), np.float32)
        grid[..., :3] = cv2.LUT(rgb, self.levels)
        # The two masks matter most, so they get the wider range.
        grid[..., 3:5] = 6 * self._segments_at(x, y)[..., : Segment.CENTRE]
        grid[..., 5] = 4 * (radii_px - radii_px.min()) / np.ptp(radii_px) - 2
        return grid

    def _segments_at(self, x: Grid, y: Grid) -> Grid:
        sampled = cv2.remap(self.segments, x, y, cv2.INTER_LINEAR, borderValue=(255, 0, 0))
        return np.asarray(sampled * np.float32(1 / 255))


def step_distances_px(reach_px: float) -> Grid:
    return np.arange(STEPS, dtype=np.float32) * np.float32(reach_px / STEPS)


def next_boundary(
    logits: Grid, start_px: Radii, reach_px: float
) -> tuple[Radii, NDArray[np.bool_]]:
    """Return the end of the ring that `logits` mark, and the rays on which it was unambiguous.

    A ray is unambiguous if it is positive up to one step and negative from there on. With no
    positive step the ring has wedged out. The other rays are interpolated round the circle.
    """
    inside = logits > 0
    width_steps = inside.sum(axis=1)
    clear = (width_steps == inside.argmin(axis=1)) & (width_steps < logits.shape[1])
    if not clear.any():
        return start_px, clear
    rays = np.arange(len(logits))
    widths_px = np.maximum(width_steps - 0.5, 0) * reach_px / logits.shape[1]
    return start_px + np.interp(rays, rays[clear], widths_px[clear], period=len(rays)), clear
