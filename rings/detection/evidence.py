"""Run the ring network over an unrolled disc, at a resolution that suits its rings."""

from collections.abc import Callable
from dataclasses import dataclass, replace

import cv2
import numpy as np
from numpy.typing import NDArray

from rings.detection.channels import RingChannel
from rings.detection.result import BoundaryMap
from rings.geometry.rays import TURN, radii_on_rays
from rings.geometry.ringset import Points
from rings.images.photo import Box, Photo
from rings.preprocessing.disc_finder import box_around
from rings.preprocessing.locating import LocatedDisc
from rings.preprocessing.unrolling import (
    REACH,
    Web,
    network_input,
    ray_directions,
    resample_closed,
    smooth_closed,
    wood_levels,
)

RingNetwork = Callable[[NDArray[np.float32]], NDArray[np.float32]]

FEWEST_STEPS, USUAL_STEPS, MOST_STEPS = 384, 1024, 6000
STEPS_PER_PX = 2.2
"""Finer steps than this find nothing more in a picture."""
NARROW_RING_STEPS = 7
CONTEXT_ANGLES = 32
PIECE_PIXELS = 1_500_000
THICKEST_BARK_SHARE = 0.3
SMOOTHING_STEPS = 3
LARGEST_MAP_PX = 8192


@dataclass(frozen=True, eq=False)
class Evidence:
    web: Web
    probability: NDArray[np.float32]
    """(RingChannel, angles, steps)."""
    seen: NDArray[np.bool_]
    """(angles, steps): false outside the frame and beyond a saw cut."""

    @property
    def turns(self) -> NDArray[np.float64]:
        return np.linspace(0, 1, len(self.seen), endpoint=False)

    def smoothed(self, steps: NDArray[np.float64]) -> NDArray[np.float64]:
        """Rays crowd together near the pith, where a curve would otherwise be jagged."""
        return smooth_closed(steps, min(SMOOTHING_STEPS / (TURN * steps.mean()), 0.04))

    def curve_xy(self, steps: NDArray[np.float64]) -> Points:
        return np.column_stack(self.web.to_image(self.turns, steps)).astype(float)

    def boundary_map(self) -> BoundaryMap:
        """Roll the boundary probabilities up into a picture of the disc."""
        rim_xy = self.web.pith_xy + REACH * self.web.edge_px[:, None] * ray_directions(
            len(self.web.edge_px)
        )
        origin, size = rim_xy.min(axis=0), np.ptp(rim_xy, axis=0)
        px = max(float(self.web.edge_px.mean()) / self.web.steps, size.max() / LARGEST_MAP_PX)
        ridges = cv2.convertScaleAbs(self.probability[RingChannel.BOUNDARY] * self.seen, alpha=255)
        closed = np.vstack([ridges, ridges[:1]])
        per_px = np.float32(1 / self.web.step_px(np.linspace(0, 1, 16 * len(ridges) + 1)))
        right, down = (
            np.arange(start, start + length, px, dtype=np.float32)
            for start, length in zip(origin - self.web.pith_xy, size, strict=True)
        )
        strips = []
        for rows in np.array_split(down, len(down) // 256 + 1):
            x, y = np.meshgrid(right, rows)
            row = (np.arctan2(-y, -x) + np.float32(np.pi)) * np.float32(len(ridges) / (2 * np.pi))
            steps = cv2.magnitude(x, y) * per_px[(row * 16).astype(np.int32)]
            strips.append(cv2.remap(closed, steps, row, cv2.INTER_LINEAR))
        return BoundaryMap(np.vstack(strips), (float(origin[0]), float(origin[1])), px)


def gather_evidence(network: RingNetwork, photo: Photo, disc: LocatedDisc) -> Evidence:
    extent = disc.extent
    radius_px = float(extent.edge_px.mean())
    finest = int(np.clip(STEPS_PER_PX * radius_px, FEWEST_STEPS, MOST_STEPS))
    web = Web(disc.pith_xy, extent.edge_px, min(finest, USUAL_STEPS))
    reader = _Reader(network, photo, disc.frame, web)
    if finest > 1.2 * web.steps:
        probed = min(finest, max(int(1.5 * radius_px), 1500))
        web = replace(web, steps=int(np.clip(reader.steps_needed(probed), web.steps, probed)))

    angles = 64 * int(np.clip(web.steps / 64, 10, 32))
    probability = reader.whole(web.steps, angles)
    turns = np.linspace(0, 1, angles // 2, endpoint=False)
    seen_from, seen_to = (
        np.float32(resample_closed(np.clip(limit_px, -1e6, 1e6), turns) / web.step_px(turns))[
            :, None
        ]
        for limit_px in (extent.seen_from_px, extent.seen_to_px - 1)
    )
    steps = np.arange(probability.shape[2], dtype=np.float32)
    if disc.outline_given:
        # A person's outline is a fence that the wood stays inside, and that the network may not move far.
        fence = np.nan_to_num(radii_on_rays(disc.outline_xy, web.pith_xy, TURN * turns))
        fence = (fence / web.step_px(turns))[:, None]
        probability *= steps <= fence + 1
        probability[RingChannel.WOOD][steps < fence * (1 - THICKEST_BARK_SHARE)] = 1
    return Evidence(web, probability, (steps >= seen_from) & (steps <= seen_to))


class _Reader:
    """The disc's pixels, ready to be unrolled and shown to the network."""

    def __init__(self, network: RingNetwork, photo: Photo, frame: Box, web: Web) -> None:
        rim_xy = web.pith_xy + web.edge_px[:, None] * ray_directions(len(web.edge_px))
        left, top, right, bottom = box = box_around(rim_xy, 0.07, frame)
        self.network = network
        self.rgb = photo.read_rgb(2 * MOST_STEPS, box)
        scale = np.divide(self.rgb.shape[1::-1], (right - left, bottom - top))
        x, y = np.add(web.pith_xy, (0.5 - left, 0.5 - top)) * scale - 0.5
        self.web = Web((x, y), web.edge_px * scale.mean(), web.steps)
        self.levels = wood_levels(self.rgb, self.web)

    def steps_needed(self, steps: int) -> float:
        """Read a few thin sectors finely, and return the steps that their narrow rings need."""
        sectors = [start + np.arange(32) / min(steps, 2048) for start in (0.1, 0.43, 0.77)]
        gaps = []
        for sector in self._probability(self.rgb, replace(self.web, steps=steps), sectors):
            for ray in sector[RingChannel.BOUNDARY, 4:-4]:
                crests = (ray[1:-1] > 0.35) & (ray[1:-1] >= ray[2:]) & (ray[1:-1] > ray[:-2])
                gaps.extend(np.diff(np.flatnonzero(crests)))
        return steps * NARROW_RING_STEPS / float(np.percentile(gaps, 8)) if gaps else 0

    def whole(self, steps: int, angles: int) -> NDArray[np.float32]:
        rgb, web = self.rgb, replace(self.web, steps=steps)
        shrink = steps / web.edge_px.mean()
        if shrink < 0.65:
            # Steps that skip pixels would alias.
            rgb = np.asarray(cv2.resize(rgb, None, None, shrink, shrink, cv2.INTER_AREA), np.uint8)
            x, y = ((value + 0.5) * shrink - 0.5 for value in web.pith_xy)
            web = Web((x, y), web.edge_px * shrink, steps)
        piece = 32 * (PIECE_PIXELS // (32 * steps))
        parts = []
        for start in range(0, angles, piece):
            # Each pair of rays gives one row, so they straddle that row's angle.
            rays = (
                np.arange(start - CONTEXT_ANGLES, min(start + piece, angles) + CONTEXT_ANGLES) - 0.5
            )
            (part,) = self._probability(rgb, web, [rays / angles])
            parts.append(part[:, CONTEXT_ANGLES // 2 : -CONTEXT_ANGLES // 2])
        return np.concatenate(parts, axis=1)

    def _probability(
        self, rgb: NDArray[np.uint8], web: Web, sectors: list[NDArray[np.float64]]
    ) -> NDArray[np.float32]:
        steps = np.arange(32 * np.ceil(web.steps * REACH / 32))
        inputs = [
            network_input(web.unroll(rgb, turns, steps), self.levels, steps / web.steps)
            for turns in sectors
        ]
        return np.asarray(0.5 + 0.5 * np.tanh(0.5 * self.network(np.stack(inputs))), np.float32)
